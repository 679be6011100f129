#include "table/memory/column_summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "table/memory/conform.h"
#include "table/memory/packing.h"
#include "table/memory/sort_key.h"
#include "value/plain_text.h"

#define MOST_EXACT_VALUES 10000
#define ESTIMATE_DIGITS_LIMIT 1000
/* Of a longer value, this much is kept and shown, and a digest tells it from others. */
#define LONGEST_TEXT 1024
#define LONGEST_BINARY 64

void column_summary_init(struct column_summary *summary, const struct field *column,
                         const struct scalar_options *options)
{
    const struct type *type = &column->type;
    bool is_document =
        column->shape != SHAPE_LEAF || type->kind == TYPE_BSON || type->kind == TYPE_GEOMETRY;
    *summary = (struct column_summary){
        .options = options,
        .value = {.name = column->name, .type = is_document ? TYPE_OF_STRING : *type},
        .has_order = !is_document && type->kind != TYPE_JSON_TEXT,
    };
    type = &summary->value.type;
    summary->has_distribution = distribution_suits(type) || type->kind == TYPE_FLOAT ||
                                type->kind == TYPE_DECIMAL || type_may_be_numeral(type);
    summary->distribution =
        distribution_of(distribution_suits(type) ? type : &conform_nearest_double.type);
}

void column_summary_release(struct column_summary *summary)
{
    buffer_release(&summary->least.key);
    buffer_release(&summary->least.text);
    buffer_release(&summary->greatest.key);
    buffer_release(&summary->greatest.text);
    buffer_release(&summary->top);
    group_counts_release(&summary->counts);
    free(summary->sketch);
    *summary = (struct column_summary){0};
}

size_t column_summary_guess_bytes(size_t value_bytes)
{
    const size_t group_and_slots = 64;
    return MOST_EXACT_VALUES * (MIN(value_bytes, LONGEST_TEXT) + group_and_slots);
}

static size_t longest_kept(const struct type *type)
{
    if (type->physical != PHYSICAL_BYTE_ARRAY || type->kind == TYPE_DECIMAL)
        return SIZE_MAX;
    return type->kind == TYPE_BINARY ? LONGEST_BINARY : LONGEST_TEXT;
}

static enum status shorten(struct vector *vector, size_t longest, struct arena *arena,
                           struct error *error)
{
    TRY(vector_compact(vector, arena, vector, error));
    struct span *values = ARENA_ARRAY(arena, struct span, vector->entries);
    if (!values)
        return arena_error(arena, error);
    for (size_t i = 0; i < vector->entries; i++) {
        values[i] = ((const struct span *)vector->values)[i];
        if (values[i].size <= longest)
            continue;
        struct digest digest = {0};
        digest_add_span(&digest, values[i]);
        uint8_t *kept = arena_alloc(arena, longest + sizeof digest, 1);
        if (!kept)
            return arena_error(arena, error);
        memcpy(mempcpy(kept, values[i].data, longest), &digest, sizeof digest);
        values[i] = (struct span){kept, longest + sizeof digest};
    }
    vector->values = values;
    return OK;
}

enum status column_summary_conform(const struct column_summary *summary, struct vector *vector,
                                   struct arena *arena, struct error *error)
{
    TRY(conform_leaf(vector, &summary->value, summary->options, arena, error));
    size_t longest = longest_kept(&summary->value.type);
    if (longest == SIZE_MAX)
        return OK;
    const struct span *values = vector->values;
    bool by_row = vector->entries > vector->rows;
    for (size_t i = 0; i < MIN(vector->entries, vector->rows); i++) {
        size_t entry = by_row ? vector->slots[i] : i;
        if (entry < vector->entries && values[entry].size > longest)
            return shorten(vector, longest, arena, error);
    }
    return OK;
}

/* From here on, `values` are vectors with an entry for each value that counts. */

static struct vector one_value(const struct vector *values, size_t index)
{
    const uint8_t *value =
        (const uint8_t *)values->values + index * type_width(&values->field->type);
    return (struct vector){.field = values->field, .rows = 1, .entries = 1, .values = value};
}

static enum status set_text(const struct column_summary *summary, struct vector value,
                            struct arena *scratch, struct buffer *out, struct error *error)
{
    const struct type *type = &summary->value.type;
    struct span bytes = type_bytes(type, value.values, 0);
    bool is_cut = bytes.size > longest_kept(type);
    if (is_cut) {
        /* Its last character may have lost its end. */
        bytes.size = longest_kept(type) - (type->kind != TYPE_BINARY);
        while (type->kind != TYPE_BINARY && bytes.size &&
               utf8_is_continuation(bytes.data[bytes.size]))
            bytes.size--;
        value.values =
            arena_copy(scratch, (struct span){(const uint8_t *)&bytes, sizeof bytes}).data;
        if (!value.values)
            return arena_error(scratch, error);
    }
    struct span *text = NULL;
    TRY(plain_text_of_entries(&value, summary->options, scratch, &text, error));
    out->size = 0;
    buffer_append_span(out, *text);
    buffer_append_text(out, is_cut ? "…" : "");
    return buffer_check(out, error);
}

/* Keeps the value if its key differs from the one so far in the direction of `sign`. */
static enum status offer(const struct column_summary *summary, struct vector value, int sign,
                         struct extreme *extreme, struct arena *scratch, struct error *error)
{
    const struct row_encoder encoder = {&sort_key_code, summary->options, scratch, error};
    struct coded_column key;
    TRY(row_encode_column(&encoder, value, &summary->value, &key));
    if (extreme->key.size && span_compare(key.codes[0], buffer_span(&extreme->key)) * sign <= 0)
        return OK;
    extreme->key.size = 0;
    buffer_append_span(&extreme->key, key.codes[0]);
    TRY(buffer_check(&extreme->key, error));
    return set_text(summary, value, scratch, &extreme->text, error);
}

/* Finds the first least and greatest of values that have ranks, and sketches them if asked. */
static void scan_ranks(const struct vector *values, struct distinct_sketch *sketch, size_t ends[2])
{
    const struct type type = values->field->type;
    const struct rank_range limits = rank_limits(&type);
    struct rank_range range = {0};
    for (size_t i = 0, width = type_width(&type), count = values->entries; i < count; i++) {
        rank_t rank = sort_rank_of(&type, limits, (const uint8_t *)values->values + i * width);
        if (i == 0 || rank < range.low)
            range.low = rank, ends[0] = i;
        if (i == 0 || rank > range.high)
            range.high = rank, ends[1] = i;
        if (sketch)
            distinct_sketch_add(sketch,
                                hash_bytes((struct span){(const uint8_t *)&rank, sizeof rank}));
    }
}

/* The same for values in the order of their bytes. */
static void scan_bytes(const struct type *type, const void *values, size_t count,
                       struct distinct_sketch *sketch, size_t ends[2])
{
    struct span least = type_bytes(type, values, 0);
    struct span greatest = least;
    for (size_t i = 0; i < count; i++) {
        struct span value = type_bytes(type, values, i);
        if (sort_key_compare(value, least) < 0)
            least = value, ends[0] = i;
        else if (sort_key_compare(value, greatest) > 0)
            greatest = value, ends[1] = i;
        if (sketch)
            distinct_sketch_add(sketch, hash_bytes(value));
    }
}

static enum status find_ends(const struct column_summary *summary, const struct vector *values,
                             struct distinct_sketch *sketch, struct arena *scratch, size_t ends[2],
                             struct error *error)
{
    const struct type *type = &summary->value.type;
    ends[0] = ends[1] = 0;
    if (rank_exists(type)) {
        scan_ranks(values, sketch, ends);
    } else if (sort_key_is_bytes(type)) {
        scan_bytes(type, values->values, values->entries, sketch, ends);
    } else {
        const struct row_encoder encoder = {&sort_key_code, summary->options, scratch, error};
        struct coded_column keys;
        TRY(row_encode_column(&encoder, *values, &summary->value, &keys));
        scan_bytes(&TYPE_OF_STRING, keys.codes, keys.entries, sketch, ends);
    }
    return OK;
}

/* Converts values to the distribution's type, or else finds that the column has none. */
static enum status make_numbers(struct column_summary *summary, struct vector *values,
                                struct arena *scratch, struct error *error)
{
    if (distribution_suits(&summary->value.type))
        return OK;
    enum status status =
        conform_leaf(values, &conform_nearest_double, summary->options, scratch, error);
    summary->has_distribution = status == OK;
    return status == ERR_UNSUPPORTED ? OK : status;
}

static enum status add_values(struct column_summary *summary, struct vector values,
                              struct arena *scratch, struct error *error)
{
    values.rows = values.entries;
    values.slots = NULL;
    if (!values.entries)
        return OK;
    size_t ends[2];
    TRY(find_ends(summary, &values, summary->sketch, scratch, ends, error));
    if (summary->has_order) {
        TRY(offer(summary, one_value(&values, ends[0]), -1, &summary->least, scratch, error));
        TRY(offer(summary, one_value(&values, ends[1]), 1, &summary->greatest, scratch, error));
    }
    if (summary->has_distribution)
        TRY(make_numbers(summary, &values, scratch, error));
    if (summary->has_distribution)
        distribution_widen(&summary->distribution, values.values, values.entries);
    return OK;
}

/* The distinct values so far that are not null, and how often each has occurred. */
static enum status list_values(struct column_summary *summary, struct arena *scratch,
                               struct vector *values, uint64_t **weights, struct error *error)
{
    group_counts_finish(&summary->counts);
    struct span *packed = ARENA_ARRAY(scratch, struct span, summary->counts.count);
    *weights = ARENA_ARRAY(scratch, uint64_t, summary->counts.count);
    if (!packed || !*weights)
        return arena_error(scratch, error);
    size_t count = 0;
    for (const struct value_group *group = NULL;
         (group = group_counts_next(&summary->counts, group));) {
        const uint8_t *key = group->key;
        packed[count] = packing_take(&key);
        (*weights)[count] = group->count;
        count += packed[count].data != NULL;
    }
    return packing_unpack(&summary->value, packed, count, scratch, values, error);
}

static size_t count_distinct(const struct column_summary *summary)
{
    return summary->counts.count - (summary->nulls > 0);
}

enum status column_summary_add(struct column_summary *summary, struct vector vector,
                               struct arena *scratch, struct error *error)
{
    summary->nulls += vector_null_count(&vector);
    if (summary->sketch) {
        TRY(vector_compact(&vector, scratch, &vector, error));
        return add_values(summary, vector, scratch, error);
    }
    const struct field row = {.children = &summary->value, .child_count = 1};
    TRY(group_counts_add(&summary->counts, &vector, &row, vector.rows, summary->options, scratch,
                         error));
    if (count_distinct(summary) <= MOST_EXACT_VALUES)
        return OK;

    summary->sketch = calloc(1, sizeof *summary->sketch);
    if (!summary->sketch)
        return error_memory(error);
    uint64_t *weights = NULL;
    TRY(list_values(summary, scratch, &vector, &weights, error));
    TRY(add_values(summary, vector, scratch, error));
    group_counts_release(&summary->counts);
    return OK;
}

enum status column_summary_add_again(struct column_summary *summary, struct vector vector,
                                     struct arena *scratch, struct error *error)
{
    TRY(vector_compact(&vector, scratch, &vector, error));
    TRY(make_numbers(summary, &vector, scratch, error));
    if (summary->has_distribution)
        distribution_add(&summary->distribution, vector.values, NULL, vector.entries);
    return OK;
}

/* The least of the most frequent values, which count/ too would put first. */
static enum status find_top(struct column_summary *summary, struct vector values,
                            const uint64_t *weights, struct arena *scratch, struct error *error)
{
    uint32_t *tied = ARENA_ARRAY(scratch, uint32_t, values.entries);
    if (!tied)
        return arena_error(scratch, error);
    size_t count = 0;
    for (size_t i = 0; i < values.entries; i++) {
        if (weights[i] > summary->top_count)
            summary->top_count = weights[i], count = 0;
        if (weights[i] == summary->top_count)
            tied[count++] = (uint32_t)i;
    }
    size_t ends[2];
    TRY(vector_take(&values, tied, count, scratch, &values, error));
    TRY(vector_compact(&values, scratch, &values, error));
    TRY(find_ends(summary, &values, NULL, scratch, ends, error));
    return set_text(summary, one_value(&values, ends[0]), scratch, &summary->top, error);
}

static enum status finish_exact(struct column_summary *summary, struct arena *scratch,
                                struct error *error)
{
    struct vector values;
    uint64_t *weights = NULL;
    TRY(list_values(summary, scratch, &values, &weights, error));
    TRY(add_values(summary, values, scratch, error));
    TRY(find_top(summary, values, weights, scratch, error));
    if (summary->has_distribution)
        TRY(make_numbers(summary, &values, scratch, error));
    if (summary->has_distribution)
        distribution_add(&summary->distribution, values.values, weights, values.entries);
    return OK;
}

static void append_distinct(const struct column_summary *summary, struct buffer *row)
{
    char text[sizeof "~18446744073709551615"];
    if (summary->sketch) {
        double estimate = MAX(distinct_sketch_estimate(summary->sketch), MOST_EXACT_VALUES);
        uint64_t unit = 1;
        while (estimate >= ESTIMATE_DIGITS_LIMIT * (double)unit)
            unit *= 10;
        snprintf(text, sizeof text, "~%" PRIu64, (uint64_t)llround(estimate / (double)unit) * unit);
    } else {
        snprintf(text, sizeof text, "%zu", count_distinct(summary));
    }
    packing_append(row, span_of(text));
}

enum status column_summary_finish(struct column_summary *summary, struct arena *scratch,
                                  struct buffer *row, struct error *error)
{
    if (!summary->sketch && count_distinct(summary))
        TRY(finish_exact(summary, scratch, error));
    double mean = 0;
    bool has_mean = summary->has_distribution && distribution_mean(&summary->distribution, &mean);
    struct buffer histogram = {0};
    if (summary->has_distribution)
        distribution_draw(&summary->distribution, &histogram);

    /* A buffer that was never written has no data, and so gives null. */
    packing_append_word(row, &summary->nulls);
    append_distinct(summary, row);
    packing_append(row, buffer_span(&summary->least.text));
    packing_append(row, buffer_span(&summary->greatest.text));
    packing_append_word(row, has_mean ? &mean : NULL);
    packing_append(row, buffer_span(&summary->top));
    packing_append_word(row, summary->top_count ? &summary->top_count : NULL);
    packing_append(row, buffer_span(&histogram));
    row->failed |= histogram.failed;
    buffer_release(&histogram);
    return buffer_check(row, error);
}
