#include "table/steps/skipping.h"

#include <malloc.h>
#include <stdlib.h>

#include "parquet/bloom.h"
#include "parquet/page_index.h"
#include "table/steps/selector.h"

/* Dictionary entries that are judged at a time: the first match ends the search. */
#define DICTIONARY_STEP 512

struct stretch {
    uint64_t first; /* positions in the file */
    uint64_t end;
};

/* In order, and not touching. */
struct candidates {
    size_t count;
    struct stretch stretches[];
};

/* The work on one row group. */
struct survey {
    const struct skipping *skipping;
    const struct predicate *predicate;
    const struct leaf *leaf;
    const struct row_group *group;
    const struct chunk *chunk;
    struct scan *scan;
};

static bool is_byte_string(const struct type *type)
{
    return type->kind == TYPE_STRING || type->kind == TYPE_BINARY;
}

const struct field *skipping_column(const struct footer *footer, const struct field *field,
                                    const struct predicate *predicate)
{
    /* If no element of any list matches then no picked one does; but picking makes new nulls. */
    const struct field *column =
        predicate->condition->relation == RELATION_IS_NULL ? field : selector_picked_from(field);
    if (column->origin != ORIGIN_FILE || column->shape != SHAPE_LEAF)
        return NULL;
    /* A lake's schema may relabel a column, but the file's summaries are in the file's order. */
    const struct type *stored = &footer->leaves[column->stored.leaf].type;
    bool same_order = stored->kind == column->type.kind ||
                      (is_byte_string(stored) && is_byte_string(&column->type));
    return same_order ? column : NULL;
}

static rank_t rank_of_bound(const struct type *type, struct span bound)
{
    struct ranked_value value = {0};
    memcpy(value.bytes, bound.data, bound.size);
    return rank_of(type, value.bytes);
}

static bool ranks_may_match(const struct predicate *predicate, const struct type *type,
                            const struct statistics *statistics)
{
    struct rank_range held = {rank_of_bound(type, statistics->min),
                              rank_of_bound(type, statistics->max)};
    struct rank_range limits = rank_limits(type);
    bool is_nan = held.low < limits.low || held.high > limits.high;
    if (is_nan || held.high < held.low)
        return true;
    if (!predicate->outside)
        return held.low <= predicate->range.high && predicate->range.low <= held.high;

    /* Bounds leave out NaNs, which lie outside every range. */
    bool may_hold_nan = type->kind == TYPE_FLOAT && statistics->nan_count != 0;
    return may_hold_nan || !rank_is_within(held.low, predicate->range) ||
           !rank_is_within(held.high, predicate->range);
}

static bool bytes_may_match(const struct predicate *predicate, const struct statistics *statistics)
{
    enum relation relation = predicate->condition->relation;
    if (relation == RELATION_UNEQUAL || span_compare(statistics->min, statistics->max) > 0)
        return true;
    /* A maximum may have been cut short and not rounded up, so it only bounds beginnings. */
    struct span beginning = predicate->bytes;
    beginning.size = MIN(beginning.size, statistics->max.size);
    bool above_all = span_compare(beginning, statistics->max) > 0;
    int least = span_compare(statistics->min, predicate->bytes);

    if (relation & RELATION_LESS)
        return relation_accepts(relation, least);
    return !above_all && (relation & RELATION_GREATER || least <= 0);
}

static bool statistics_may_match(const struct survey *survey, struct statistics statistics,
                                 uint64_t value_count)
{
    const struct predicate *predicate = survey->predicate;
    bool has_values = statistics.min.data != NULL;
    statistics_keep_reliable(&survey->skipping->file->footer, survey->leaf, survey->chunk,
                             &statistics);
    if (predicate->condition->relation == RELATION_IS_NULL)
        return statistics.null_count != 0;
    if (!has_values && statistics.null_count > 0 && (uint64_t)statistics.null_count == value_count)
        return false;
    if (statistics.min.data && predicate->method == BY_RANK)
        return ranks_may_match(predicate, &survey->leaf->type, &statistics);
    if (statistics.min.data && predicate->method == BY_BYTES)
        return bytes_may_match(predicate, &statistics);
    return true;
}

/* A Bloom filter knows bytes, so it serves where just one string of them can match. */
static enum status consult_bloom(const struct survey *survey, bool *absent, struct error *error)
{
    const struct predicate *predicate = survey->predicate;
    const struct type *type = &survey->leaf->type;
    struct source *source = survey->skipping->file->source;
    if (predicate->method == BY_BYTES && predicate->condition->relation == RELATION_EQUAL)
        return bloom_rules_out(source, survey->chunk, predicate->bytes, absent, error);

    rank_t rank = predicate->range.low;
    if (predicate->method != BY_RANK || predicate->outside || predicate->range.high != rank ||
        type->physical == PHYSICAL_BOOLEAN || type->physical == PHYSICAL_INT96 ||
        (type->kind == TYPE_FLOAT && rank == 0))
        return OK;
    struct ranked_value value = rank_to_value(type, rank);
    return bloom_rules_out(source, survey->chunk, type_bytes(type, value.bytes, 0), absent, error);
}

static enum status consult_dictionary(const struct survey *survey, struct arena *scratch,
                                      bool *absent, struct error *error)
{
    const struct skipping *skipping = survey->skipping;
    if (!survey->chunk->only_dictionary || survey->predicate->method == BY_PRESENCE)
        return OK;
    const void *values = NULL;
    size_t count = 0;
    TRY(scan_read_dictionary(survey->scan, skipping->group, skipping->column->stored.leaf, &values,
                             &count, error));

    uint8_t verdicts[DICTIONARY_STEP + 1];
    for (size_t done = 0; done < count; done += DICTIONARY_STEP) {
        struct vector some = {
            .field = skipping->column,
            .entries = MIN(count - done, DICTIONARY_STEP),
            .values = (const uint8_t *)values + done * type_width(&skipping->column->type),
        };
        arena_reset(scratch);
        TRY(judge_entries(skipping->judge, &some, scratch, verdicts, error));
        if (memchr(verdicts, 1, some.entries))
            return OK;
    }
    *absent = count > 0;
    return OK;
}

static void add_stretch(struct candidates *candidates, uint64_t first, uint64_t rows)
{
    if (candidates->count && candidates->stretches[candidates->count - 1].end == first)
        candidates->stretches[candidates->count - 1].end += rows;
    else
        candidates->stretches[candidates->count++] = (struct stretch){first, first + rows};
}

/* The caller frees `*found`, even after a failure. */
static enum status find_candidates(const struct survey *survey, struct arena *scratch,
                                   struct candidates **found, struct error *error)
{
    const struct row_group *group = survey->group;
    bool absent = false;
    TRY(consult_bloom(survey, &absent, error));

    struct page_summary *pages = NULL;
    size_t page_count = 0;
    if (!absent && !survey->leaf->max_repetition)
        TRY(page_index_read(survey->skipping->file->source, survey->leaf, survey->chunk,
                            group->rows, scratch, &pages, &page_count, error));

    struct candidates *candidates = *found =
        calloc(1, sizeof *candidates + (page_count / 2 + 1) * sizeof(struct stretch));
    if (!candidates)
        return error_memory(error);
    if (!absent && !page_count)
        add_stretch(candidates, group->first_row, group->rows);
    for (size_t i = 0; i < page_count; i++) {
        if (statistics_may_match(survey, pages[i].statistics, pages[i].rows))
            add_stretch(candidates, group->first_row + pages[i].first_row, pages[i].rows);
    }

    if (candidates->count)
        TRY(consult_dictionary(survey, scratch, &absent, error));
    if (absent)
        candidates->count = 0;
    return OK;
}

static enum status fill_candidates(void *survey, struct cache_value *value, struct error *error)
{
    struct arena scratch = {0};
    struct candidates *candidates = NULL;
    enum status status = find_candidates(survey, &scratch, &candidates, error);
    arena_release(&scratch);
    if (status != OK) {
        free(candidates);
        return status;
    }
    *value = (struct cache_value){candidates, malloc_usable_size(candidates)};
    return OK;
}

static const struct cache_type cached_candidates = {fill_candidates, free};

/* Leaves `candidates` NULL if the footer alone rules the group out. */
static enum status enter_group(struct skipping *skipping, struct scan *scan, size_t group,
                               struct error *error)
{
    const struct footer *footer = &skipping->file->footer;
    uint32_t leaf = skipping->column->stored.leaf;
    struct survey survey = {
        .skipping = skipping,
        .predicate = &skipping->judge->predicate,
        .leaf = &footer->leaves[leaf],
        .group = &footer->groups[group],
        .chunk = &footer->groups[group].chunks[leaf],
        .scan = scan,
    };
    skipping_release(skipping);
    skipping->group = group;

    struct statistics statistics;
    if (statistics_read(survey.leaf, survey.chunk, &statistics) &&
        !statistics_may_match(&survey, statistics, survey.chunk->value_count))
        return OK;

    struct cache_key key = {&cached_candidates, skipping->file->id, .major = group};
    digest_add_digest(&key.owner, skipping->id);
    return cache_get(skipping->file->cache, key, &survey, &skipping->candidates, error);
}

/* The first stretch that ends after `row`, or NULL. */
static const struct stretch *next_stretch(const struct candidates *candidates, uint64_t row)
{
    size_t low = 0;
    size_t high = candidates->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (candidates->stretches[middle].end <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low < candidates->count ? &candidates->stretches[low] : NULL;
}

enum status skipping_narrow(struct skipping *skipping, struct scan *scan, uint64_t *first,
                            uint64_t *end, struct error *error)
{
    if (!skipping->candidates || skipping->group != scan_group(scan))
        TRY(enter_group(skipping, scan, scan_group(scan), error));
    const struct stretch *next =
        skipping->candidates ? next_stretch(cache_data(skipping->candidates), *first) : NULL;
    if (!next || next->first >= *end) {
        *first = *end;
    } else {
        *first = MAX(*first, next->first);
        *end = MIN(*end, next->end);
    }
    return OK;
}

void skipping_release(struct skipping *skipping)
{
    cache_release(&skipping->candidates, CACHE_KEEP);
}
