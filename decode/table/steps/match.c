#include "table/steps/match.h"

#include <stdlib.h>

#include "table/steps/skipping.h"
#include "value/plain_text.h"

struct match {
    struct filter filter;
    struct field field;
    struct judge judge;
    struct digest id;
    struct cache *cache;
    struct skipping skipping;

    struct digest dictionary;
    struct cache_entry *dictionary_verdicts; /* for that dictionary's entries, or NULL */
};

struct dictionary_job {
    struct judge *judge;
    const struct vector *vector;
};

static struct match *match_of(struct filter *filter)
{
    return CONTAINER_OF(filter, struct match, filter);
}

static enum status fill_verdicts(void *context, struct cache_value *value, struct error *error)
{
    const struct dictionary_job *job = context;
    size_t size = job->vector->entries + 1;
    uint8_t *verdicts = malloc(size);
    if (!verdicts)
        return error_memory(error);
    struct arena scratch = {0};
    enum status status = judge_entries(job->judge, job->vector, &scratch, verdicts, error);
    arena_release(&scratch);
    if (status != OK) {
        free(verdicts);
        return status;
    }
    *value = (struct cache_value){verdicts, size};
    return OK;
}

static const struct cache_type cached_verdicts = {fill_verdicts, free};

static enum status judge_dictionary(struct match *match, const struct vector *vector,
                                    const uint8_t **verdicts, struct error *error)
{
    if (!match->dictionary_verdicts || !digest_equal(match->dictionary, vector->dictionary)) {
        cache_release(&match->dictionary_verdicts, CACHE_KEEP);
        match->dictionary = vector->dictionary;
        struct cache_key key = {&cached_verdicts, .owner = vector->dictionary};
        digest_add_digest(&key.owner, match->id);
        struct dictionary_job job = {&match->judge, vector};
        TRY(cache_get(match->cache, key, &job, &match->dictionary_verdicts, error));
    }
    *verdicts = cache_data(match->dictionary_verdicts);
    return OK;
}

/* Makes null the rows that earlier filters have dropped, so that their text is not made. */
static enum status blank_dropped(struct vector *vector, const uint8_t *keep, struct arena *arena,
                                 struct error *error)
{
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, vector->rows);
    if (!slots)
        return arena_error(arena, error);
    for (size_t row = 0; row < vector->rows; row++)
        slots[row] = (uint32_t)(keep[row] ? vector_entry(vector, row) : vector->entries);
    vector->slots = slots;
    return OK;
}

/* Entries that this batch alone has a use for. It may first drop those that need no verdict. */
static enum status judge_batch(struct match *match, struct vector *vector, const uint8_t *keep,
                               struct arena *arena, const uint8_t **verdicts, struct error *error)
{
    bool thin_out = predicate_reads_text(&match->judge.predicate) && memchr(keep, 0, vector->rows);
    if (thin_out)
        TRY(blank_dropped(vector, keep, arena, error));
    if (thin_out || vector->entries > vector->rows) {
        struct vector sparse = *vector;
        TRY(vector_compact(&sparse, arena, vector, error));
    }
    uint8_t *made = arena_alloc(arena, vector->entries + 1, 1);
    if (!made)
        return arena_error(arena, error);
    *verdicts = made;
    return judge_entries(&match->judge, vector, arena, made, error);
}

static enum status apply(struct filter *filter, struct scan *scan, uint64_t first, size_t count,
                         uint8_t *keep, struct error *error)
{
    (void)first;
    struct match *match = match_of(filter);
    struct vector vector;
    TRY(scan_read_unfiltered(scan, &match->field, &vector, error));

    const uint8_t *verdicts = NULL;
    if (vector_has_dictionary(&vector))
        TRY(judge_dictionary(match, &vector, &verdicts, error));
    else
        TRY(judge_batch(match, &vector, keep, scan_arena(scan), &verdicts, error));

    if (vector.slots) {
        for (size_t row = 0; row < count; row++)
            keep[row] &= verdicts[vector.slots[row]];
    } else {
        for (size_t row = 0; row < count; row++)
            keep[row] &= verdicts[row];
    }
    return OK;
}

static enum status narrow(struct filter *filter, struct scan *scan, uint64_t *first, uint64_t *end,
                          struct error *error)
{
    return skipping_narrow(&match_of(filter)->skipping, scan, first, end, error);
}

static void release(struct filter *filter)
{
    struct match *match = match_of(filter);
    cache_release(&match->dictionary_verdicts, CACHE_KEEP);
    skipping_release(&match->skipping);
    judge_release(&match->judge);
}

static struct digest identify(const struct field *field, const struct predicate *predicate)
{
    const struct condition *condition = predicate->condition;
    struct digest id = {0};
    digest_add_text(&id, "where");
    field_add_to_digest(field, &id);
    digest_add_number(&id, condition->relation);
    digest_add_number(&id, predicate->method);
    digest_add_span(&id, condition->literal);
    scalar_options_add_to_digest(condition->options, &id);
    return id;
}

static enum status match_constant(struct part *part, const struct field *field,
                                  const struct predicate *predicate, struct error *error)
{
    struct judge judge = {.predicate = *predicate};
    struct vector value = {
        .field = field, .entries = field->constant ? 1 : 0, .values = field->constant};
    uint8_t verdicts[2];
    enum status status = judge_entries(&judge, &value, &part->arena, verdicts, error);
    judge_release(&judge);
    if (status == OK && !verdicts[0])
        part->end_row = part->first_row;
    return status;
}

/* Row numbers count from 1, and positions from 0. */
static void match_row_numbers(struct part *part, struct rank_range numbers)
{
    rank_t first = MAX(numbers.low - 1, (rank_t)part->first_row);
    rank_t end = MIN(numbers.high, (rank_t)part->end_row);
    if (first < end)
        part->first_row = (uint64_t)first;
    part->end_row = first < end ? (uint64_t)end : part->first_row;
}

enum status part_match(struct part *part, const struct field *field,
                       const struct predicate *predicate, bool skip, struct error *error)
{
    if (field->origin == ORIGIN_CONSTANT && (!field->constant || field->shape == SHAPE_LEAF))
        return match_constant(part, field, predicate, error);
    if (skip && field->origin == ORIGIN_ROW_NUMBER && predicate->method == BY_RANK &&
        !predicate->outside) {
        match_row_numbers(part, predicate->range);
        return OK;
    }

    struct match *match = ARENA_ARRAY(&part->arena, struct match, 1);
    if (!match)
        return arena_error(&part->arena, error);
    *match = (struct match){
        .filter = {.apply = apply, .release = release},
        .field = *field,
        .judge = {.predicate = *predicate},
        .id = identify(field, predicate),
        .cache = part_cache(part),
    };
    const struct field *column =
        part->file ? skipping_column(&part->file->footer, &match->field, predicate) : NULL;
    if (skip && column) {
        match->skipping = (struct skipping){part->file, column, &match->judge, .id = match->id};
        match->filter.narrow = narrow;
    }
    part_add_filter(part, &match->filter, match->id);
    return OK;
}
