#include "table/steps/skipping.h"

#include <malloc.h>
#include <stdlib.h>

#include "base/search.h"
#include "parquet/bloom.h"
#include "parquet/page_index.h"
#include "table/steps/pick.h"
#include "table/steps/selector.h"

/* Dictionary entries that are tested at a time: the first match ends the search. */
#define DICTIONARY_STEP 512

/* In order, and not touching. */
struct candidates {
    size_t count;
    struct row_range ranges[];
};

/* The work on one row group. */
struct chunk_probe {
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

static const struct field *find_column(const struct footer *footer, const struct term *term)
{
    /* If no element of any list matches then no picked one does; but picking makes new nulls. */
    const struct field *column = &term->field;
    if (term->predicate.condition->relation != RELATION_IS_NULL) {
        column = selector_picked_from(column);
        for (size_t level = 0; level < term->depth && column->origin == ORIGIN_FILE; level++)
            column = selector_picked_from(pick_element_of(column));
    }
    if (column->origin != ORIGIN_FILE || column->shape != SHAPE_LEAF)
        return NULL;
    /* A lake's schema may relabel a column, but the file's summaries are in the file's order. */
    const struct type *stored = &footer->leaves[column->stored.leaf].type;
    bool same_order = stored->kind == column->type.kind ||
                      (is_byte_string(stored) && is_byte_string(&column->type));
    return same_order ? column : NULL;
}

void skipping_init(struct skipping *skipping, const struct parquet_file *file,
                   const struct term *term, struct regex_matcher **matcher, struct digest id)
{
    *skipping = (struct skipping){
        file, find_column(&file->footer, term), &term->predicate, matcher, id, .group = SIZE_MAX};
}

static bool ranks_may_match(const struct predicate *predicate, const struct type *type,
                            const struct statistics *statistics)
{
    struct rank_range held = {rank_of_span(type, statistics->min),
                              rank_of_span(type, statistics->max)};
    struct rank_range limits = rank_limits(type);
    bool is_nan = held.low < limits.low || held.high > limits.high;
    if (is_nan || held.high < held.low)
        return true;

    /* Bounds leave out NaNs. */
    bool may_hold_nan = type->kind == TYPE_FLOAT && statistics->nan_count != 0;
    bool may_be_within = false;
    bool all_are_within = false;
    for (size_t i = 0; i < predicate->count; i++) {
        struct rank_range range = predicate->ranges[i];
        may_be_within |= rank_is_within(range.low, limits)
                             ? held.low <= range.high && range.low <= held.high
                             : may_hold_nan;
        all_are_within |= rank_is_within(held.low, range) && rank_is_within(held.high, range);
    }
    if (relation_is_negated(predicate->condition->relation))
        return may_hold_nan || !all_are_within;
    return may_be_within;
}

static bool literal_may_match(enum relation relation, struct span literal,
                              const struct statistics *statistics)
{
    /* A maximum may have been cut short and not rounded up, so it only bounds beginnings. */
    struct span beginning = {literal.data, MIN(literal.size, statistics->max.size)};
    bool above_all = span_compare(beginning, statistics->max) > 0;
    int least = span_compare(statistics->min, literal);

    if (relation & RELATION_LESS)
        return relation_accepts(relation, least);
    return !above_all && (relation & RELATION_GREATER || least <= 0);
}

static bool bytes_may_match(const struct predicate *predicate, const struct statistics *statistics)
{
    enum relation relation = predicate->condition->relation;
    bool may = relation == RELATION_UNEQUAL || span_compare(statistics->min, statistics->max) > 0;
    for (size_t i = 0; !may && i < predicate->count; i++)
        may = literal_may_match(relation, predicate->bytes[i], statistics);
    return may;
}

static bool statistics_may_match(const struct chunk_probe *probe, struct statistics statistics,
                                 uint64_t value_count)
{
    const struct predicate *predicate = probe->predicate;
    bool has_values = statistics.min.data != NULL;
    statistics_keep_reliable(&probe->skipping->file->footer, probe->leaf, probe->chunk,
                             &statistics);
    if (predicate->condition->relation == RELATION_IS_NULL)
        return statistics.null_count != 0;
    if (!has_values && statistics.null_count > 0 && (uint64_t)statistics.null_count == value_count)
        return false;
    if (statistics.min.data && predicate->method == BY_RANK)
        return ranks_may_match(predicate, &probe->leaf->type, &statistics);
    if (statistics.min.data && predicate->method == BY_BYTES)
        return bytes_may_match(predicate, &statistics);
    return true;
}

/* Whether just one string of bytes has a rank in the range. */
static bool is_one_value(const struct type *type, struct rank_range range)
{
    return range.low == range.high && type->physical != PHYSICAL_BOOLEAN &&
           type->physical != PHYSICAL_INT96 && (type->kind != TYPE_FLOAT || range.low != 0);
}

/* A Bloom filter knows bytes, so it serves where those that match can be listed. */
static enum status consult_bloom(const struct chunk_probe *probe, bool *absent, struct error *error)
{
    const struct predicate *predicate = probe->predicate;
    const struct type *type = &probe->leaf->type;
    struct source *source = probe->skipping->file->source;
    *absent = predicate->condition->relation == RELATION_EQUAL && !predicate_reads_text(predicate);
    for (size_t i = 0; *absent && i < predicate->count; i++) {
        if (predicate->method == BY_BYTES) {
            TRY(bloom_rules_out(source, probe->chunk, predicate->bytes[i], absent, error));
        } else if (is_one_value(type, predicate->ranges[i])) {
            struct ranked_value value = rank_to_value(type, predicate->ranges[i].low);
            TRY(bloom_rules_out(source, probe->chunk, type_bytes(type, value.bytes, 0), absent,
                                error));
        } else {
            *absent = false;
        }
    }
    return OK;
}

static enum status consult_dictionary(const struct chunk_probe *probe, struct arena *scratch,
                                      bool *absent, struct error *error)
{
    const struct skipping *skipping = probe->skipping;
    if (!probe->chunk->only_dictionary || probe->predicate->method == BY_PRESENCE)
        return OK;
    const void *values = NULL;
    size_t count = 0;
    TRY(scan_read_dictionary(probe->scan, skipping->group, skipping->column->stored.leaf, &values,
                             &count, error));

    uint8_t passes[DICTIONARY_STEP + 1];
    for (size_t done = 0; done < count; done += DICTIONARY_STEP) {
        struct vector some = {
            .field = skipping->column,
            .entries = MIN(count - done, DICTIONARY_STEP),
            .values = (const uint8_t *)values + done * type_width(&skipping->column->type),
        };
        arena_reset(scratch);
        TRY(predicate_evaluate(skipping->predicate, skipping->matcher, &some, scratch, passes,
                               error));
        if (memchr(passes, 1, some.entries))
            return OK;
    }
    *absent = count > 0;
    return OK;
}

static void add_range(struct candidates *candidates, uint64_t first, uint64_t rows)
{
    if (candidates->count && candidates->ranges[candidates->count - 1].end == first)
        candidates->ranges[candidates->count - 1].end += rows;
    else
        candidates->ranges[candidates->count++] = (struct row_range){first, first + rows};
}

/* The caller frees `*found`, even after a failure. */
static enum status find_candidates(const struct chunk_probe *probe, struct arena *scratch,
                                   struct candidates **found, struct error *error)
{
    const struct row_group *group = probe->group;
    bool absent = false;
    TRY(consult_bloom(probe, &absent, error));

    struct page_summary *pages = NULL;
    size_t page_count = 0;
    if (!absent && !probe->leaf->max_repetition)
        TRY(page_index_read(probe->skipping->file->source, probe->leaf, probe->chunk, group->rows,
                            scratch, &pages, &page_count, error));

    struct candidates *candidates = *found =
        calloc(1, sizeof *candidates + (page_count / 2 + 1) * sizeof(struct row_range));
    if (!candidates)
        return error_memory(error);
    if (!absent && !page_count)
        add_range(candidates, group->first_row, group->rows);
    for (size_t i = 0; i < page_count; i++) {
        if (statistics_may_match(probe, pages[i].statistics, pages[i].rows))
            add_range(candidates, group->first_row + pages[i].first_row, pages[i].rows);
    }

    if (candidates->count)
        TRY(consult_dictionary(probe, scratch, &absent, error));
    if (absent)
        candidates->count = 0;
    return OK;
}

static enum status fill_candidates(void *probe, struct cache_value *value, struct error *error)
{
    struct arena scratch = {0};
    struct candidates *candidates = NULL;
    enum status status = find_candidates(probe, &scratch, &candidates, error);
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
static enum status enter_group(struct skipping *skipping, struct scan *scan, struct error *error)
{
    size_t group = scan_group(scan);
    const struct footer *footer = &skipping->file->footer;
    uint32_t leaf = skipping->column->stored.leaf;
    struct chunk_probe probe = {
        .skipping = skipping,
        .predicate = skipping->predicate,
        .leaf = &footer->leaves[leaf],
        .group = &footer->groups[group],
        .chunk = &footer->groups[group].chunks[leaf],
        .scan = scan,
    };
    skipping_release(skipping);
    skipping->group = group;

    struct statistics statistics;
    if (statistics_read(probe.leaf, probe.chunk, &statistics) &&
        !statistics_may_match(&probe, statistics, probe.chunk->value_count))
        return OK;

    struct cache_key key = {&cached_candidates, skipping->file->id, .major = group};
    digest_add_digest(&key.owner, skipping->id);
    return cache_get(skipping->file->cache, key, &probe, &skipping->candidates, error);
}

/* The first range that ends after `row`, or NULL. */
static const struct row_range *next_range(const struct candidates *candidates, uint64_t row)
{
    size_t passed = count_below_strided(&candidates->ranges->end, sizeof *candidates->ranges,
                                        candidates->count, row + 1);
    return passed < candidates->count ? &candidates->ranges[passed] : NULL;
}

enum status skipping_narrow(struct skipping *skipping, struct scan *scan, struct row_range *rows,
                            struct error *error)
{
    if (skipping->group != scan_group(scan) && enter_group(skipping, scan, error) != OK) {
        skipping->group = SIZE_MAX;
        return error_status(error);
    }
    const struct row_range *next =
        skipping->candidates ? next_range(cache_data(skipping->candidates), rows->first) : NULL;
    if (!next || next->first >= rows->end)
        rows->first = rows->end;
    else
        *rows = (struct row_range){MAX(rows->first, next->first), MIN(rows->end, next->end)};
    return OK;
}

void skipping_release(struct skipping *skipping)
{
    cache_release(&skipping->candidates, CACHE_KEEP);
}
