#include "view/survey.h"

#include <stdlib.h>

/* Bounds the memory of stretches that are done but wait for a slow one before them. */
#define MOST_STRETCHES 256
#define UNOPENED_PART_BYTES (256 * KIB)

static struct stretch *stretch_at(const struct link *link)
{
    return CONTAINER_OF(link, struct stretch, link);
}

static void stretch_free(struct stretch *stretch)
{
    buffer_release(&stretch->blocks);
    buffer_release(&stretch->entries);
    free(stretch);
}

static void free_all(struct link *list)
{
    for (struct link *link = list->next; link != list;) {
        struct stretch *stretch = stretch_at(link);
        link = link->next;
        stretch_free(stretch);
    }
}

void survey_init(struct survey *survey)
{
    *survey = (struct survey){0};
    list_init(&survey->stretches);
    list_init(&survey->unsaved);
}

void survey_release(struct survey *survey)
{
    free_all(&survey->stretches);
    free_all(&survey->unsaved);
    buffer_release(&survey->blocks);
    buffer_release(&survey->entries);
}

size_t survey_find(const struct survey *survey, uint64_t offset)
{
    size_t low = 0, high;
    const struct block *blocks = survey_blocks(survey, &high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blocks[middle].offset + blocks[middle].bytes <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool survey_is_complete(const struct survey *survey)
{
    return survey->next_part == survey->part_count && survey->stretch_count == 0;
}

const struct error *survey_failure(const struct survey *survey)
{
    if (survey->stretch_count == 0)
        return NULL;
    const struct stretch *first = stretch_at(survey->stretches.next);
    return first->state == STRETCH_FAILED ? &first->failure : NULL;
}

void survey_forgive(struct survey *survey)
{
    for (struct link *link = survey->stretches.next; link != &survey->stretches;
         link = link->next) {
        struct stretch *stretch = stretch_at(link);
        if (stretch->state == STRETCH_FAILED && !status_is_lasting(stretch->failure.status))
            stretch->state = STRETCH_WAITING;
    }
}

/* Gives the first waiting stretch, or NULL for a new one on the next part. */
static bool find_work(const struct survey *survey, uint64_t horizon, struct stretch **waiting,
                      uint64_t *offset)
{
    *waiting = NULL;
    *offset = survey->known_bytes;
    if (survey->stretch_count >= MOST_STRETCHES)
        horizon = MIN(horizon, survey->known_bytes + 1);
    for (struct link *link = survey->stretches.next; link != &survey->stretches;
         link = link->next) {
        struct stretch *stretch = stretch_at(link);
        if (stretch->state == STRETCH_FAILED)
            return false;
        *offset += stretch->found_bytes + stretch->expected_bytes;
        if (stretch->state == STRETCH_WAITING) {
            *waiting = stretch;
            return *offset < horizon;
        }
    }
    return survey->next_part < survey->part_count && survey->stretch_count < MOST_STRETCHES &&
           *offset < horizon;
}

bool survey_has_work(const struct survey *survey, uint64_t horizon)
{
    struct stretch *waiting;
    uint64_t offset;
    return find_work(survey, horizon, &waiting, &offset);
}

enum status survey_claim(struct survey *survey, uint64_t horizon, struct stretch **stretch,
                         uint64_t *offset, struct error *error)
{
    struct stretch *found;
    *stretch = NULL;
    if (!find_work(survey, horizon, &found, offset))
        return OK;
    if (!found) {
        found = calloc(1, sizeof *found);
        if (!found)
            return error_memory(error);
        found->part = (uint32_t)survey->next_part++;
        found->ends_part = true;
        list_append(&survey->stretches, &found->link);
        survey->stretch_count++;
    }
    /* Until it is split, a stretch known to be long keeps readers' work from going past it. */
    found->state = STRETCH_RUNNING;
    found->expected_bytes = found->opened ? 64 * MIB : UNOPENED_PART_BYTES;
    *stretch = found;
    return OK;
}

void survey_split(struct survey *survey, struct stretch *stretch, uint64_t row)
{
    struct stretch *rest = row < stretch->end_row ? calloc(1, sizeof *rest) : NULL;
    if (!rest)
        return;
    rest->part = stretch->part;
    rest->opened = true;
    rest->ends_part = stretch->ends_part;
    rest->first_row = row;
    rest->end_row = stretch->end_row;
    stretch->ends_part = false;
    stretch->end_row = row;
    list_insert_after(&stretch->link, &rest->link);
    survey->stretch_count++;
}

/* A shortage must not stick to a survey, which outlives the request. */
static bool append_or_not(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        buffer_append(buffer, data, size);
    bool appended = !buffer->failed;
    buffer->failed = false;
    return appended;
}

/* Moves the first stretch's findings to the known ones. */
static bool absorb(struct survey *survey, struct stretch *stretch)
{
    size_t first;
    survey_blocks(survey, &first);
    if (!append_or_not(&survey->blocks, stretch->blocks.data, stretch->blocks.size))
        return false;
    size_t count;
    struct block *blocks = survey_blocks(survey, &count);
    for (size_t i = first; i < count; i++) {
        blocks[i].part = stretch->part;
        blocks[i].offset = survey->known_bytes;
        survey->known_bytes += blocks[i].bytes;
    }
    /* Entries that find no memory only cost the part its record. */
    if (stretch->entries.size)
        buffer_append_span(&survey->entries, buffer_span(&stretch->entries));
    survey->entries.failed |= stretch->entries.failed;
    survey->scanned_rows += stretch->scanned_rows;
    stretch->blocks.size = stretch->entries.size = 0;
    stretch->found_bytes = stretch->scanned_rows = 0;
    return true;
}

static void retire(struct survey *survey, struct stretch *stretch)
{
    list_remove(&stretch->link);
    survey->stretch_count--;
    if (!stretch->ends_part) {
        stretch_free(stretch);
        return;
    }
    buffer_release(&stretch->entries);
    stretch->entries = survey->entries;
    stretch->scanned_rows = survey->scanned_rows;
    survey->entries = (struct buffer){0};
    survey->scanned_rows = 0;
    if (stretch->recorded || stretch->entries.failed) {
        stretch_free(stretch);
        return;
    }
    list_append(&survey->unsaved, &stretch->link);
    survey->saving++;
}

static void commit(struct survey *survey)
{
    for (struct link *link = survey->stretches.next; link != &survey->stretches;) {
        struct stretch *first = stretch_at(link);
        link = link->next;
        bool absorbed = absorb(survey, first);
        if (!absorbed && first->state == STRETCH_DONE) {
            first->state = STRETCH_FAILED;
            error_memory(&first->failure);
        }
        if (first->state != STRETCH_DONE)
            return;
        retire(survey, first);
    }
}

bool survey_add(struct survey *survey, struct stretch *stretch, const struct block *blocks,
                size_t count, struct span entries)
{
    if (!append_or_not(&stretch->blocks, blocks, count * sizeof *blocks))
        return false;
    if (entries.size)
        buffer_append_span(&stretch->entries, entries);
    for (size_t i = 0; i < count; i++) {
        stretch->found_bytes += blocks[i].bytes;
        stretch->expected_bytes -= MIN(blocks[i].bytes, stretch->expected_bytes);
    }
    commit(survey);
    return true;
}

void survey_yield(struct survey *survey, struct stretch *stretch, enum status status)
{
    stretch->expected_bytes = 0;
    if (status != OK && status != ERR_CANCELLED)
        stretch->state = STRETCH_FAILED;
    else if (stretch->opened && stretch->first_row == stretch->end_row)
        stretch->state = STRETCH_DONE;
    else
        stretch->state = STRETCH_WAITING;
    commit(survey);
}

struct stretch *survey_take_unsaved(struct survey *survey)
{
    if (list_is_empty(&survey->unsaved))
        return NULL;
    struct stretch *stretch = stretch_at(survey->unsaved.next);
    list_remove(&stretch->link);
    return stretch;
}

void survey_saved(struct survey *survey, struct stretch *stretch)
{
    stretch_free(stretch);
    survey->saving--;
}
