#include "text/cells.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "value/json.h"

static const struct field json_text = {
    .shape = SHAPE_LEAF, .type = {.kind = TYPE_JSON_TEXT, .physical = PHYSICAL_BYTE_ARRAY}};

/* The text of every entry, then of null. What it points to follows in the same allocation. */
struct written_dictionary {
    struct column_text text;
    size_t common_size; /* if all entries have the same; else SIZE_MAX */
};

struct dictionary_request {
    const struct cell_job *job;
    const struct vector *vector;
    struct span glue_after;
};

/* A cell for each entry, and then null's. */
static enum status write_cells(const struct cell_job *job, const struct vector *vector,
                               struct arena *arena, struct span **cells, struct error *error)
{
    const struct style *style = job->style;
    const struct field *field = vector->field;
    size_t count = vector->entries;
    *cells = ARENA_ARRAY(arena, struct span, count + 1);
    if (!*cells)
        return arena_error(arena, error);
    (*cells)[count] = job->null;
    if (count == 0)
        return OK;
    if (field->shape == SHAPE_LEAF)
        return style->dialect->write(style, &field->type, vector->values, count, arena, *cells,
                                     error);
    return style->dialect->write_collections(style, vector, arena, *cells, error);
}

static void pack_long(struct column_text *text, size_t count, struct span *memory)
{
    uint8_t *end = (uint8_t *)&memory[count];
    for (size_t i = 0; i < count; i++) {
        memory[i] = (struct span){end, text->cells[i].size};
        end = mempcpy(end, text->cells[i].data, text->cells[i].size);
    }
    text->cells = memory;
}

/* Packs the text, which then owes nothing to the page and takes few cache lines. */
static enum status pack_dictionary(const struct span *cells, size_t count, struct span glue_after,
                                   struct cache_value *value, struct error *error)
{
    struct column_text all = join_column(cells, NULL, count);
    bool is_short = all.longest <= LONGEST_PADDED_CELL;
    size_t bytes =
        sizeof(struct written_dictionary) + SLACK +
        (is_short ? join_pad_bytes(&all, count, glue_after) : count * sizeof *cells + all.bytes);
    struct written_dictionary *packed = malloc(bytes);
    if (!packed)
        return error_memory(error);
    *packed = (struct written_dictionary){all, cells[0].size};
    if (is_short) {
        join_pad(&packed->text, count, glue_after, (uint8_t *)(packed + 1));
        packed->text.cells = NULL;
    } else {
        pack_long(&packed->text, count, (struct span *)(packed + 1));
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (cells[i].size != packed->common_size)
            packed->common_size = SIZE_MAX;
    }
    *value = (struct cache_value){packed, bytes};
    return OK;
}

static enum status fill_dictionary(void *context, struct cache_value *value, struct error *error)
{
    const struct dictionary_request *request = context;
    const struct vector *vector = request->vector;
    struct arena arena = {.limit = MAX_ROW_BYTES};
    struct span *cells;
    enum status status = write_cells(request->job, vector, &arena, &cells, error);
    if (status == OK)
        status = pack_dictionary(cells, vector->entries + 1, request->glue_after, value, error);
    arena_release(&arena);
    return status;
}

static const struct cache_type cached_dictionary_text = {fill_dictionary, free};

static enum status pin_dictionary(const struct cell_job *job, const struct vector *vector,
                                  struct span glue_after, struct dictionary_text *dictionary,
                                  struct error *error)
{
    if (!digest_equal(dictionary->id, vector->dictionary))
        dictionary_text_release(dictionary);
    dictionary->id = vector->dictionary;
    dictionary->share = job->share;
    if (dictionary->entry)
        return OK;

    /* A lake's schema may give the same stored values another type. */
    struct cache_key key = {&cached_dictionary_text, vector->dictionary, job->null.size, 0};
    digest_add_digest(&key.owner, job->style->id);
    digest_add_span(&key.owner, glue_after);
    type_add_to_digest(&vector->field->type, &key.owner);
    return cache_get(job->cache, key, &(struct dictionary_request){job, vector, glue_after},
                     &dictionary->entry, error);
}

static bool is_costly(const struct field *field)
{
    enum type_kind kind = field->type.kind;
    return field->shape != SHAPE_LEAF || kind == TYPE_FLOAT || kind == TYPE_JSON_TEXT ||
           kind == TYPE_BSON || kind == TYPE_GEOMETRY;
}

/* Makes a leaf of JSON out of a nested vector, unless the dialect takes that as it is. */
static enum status flatten(const struct cell_job *job, struct vector *vector, struct error *error)
{
    enum shape shape = vector->field->shape;
    if (shape == SHAPE_LEAF ||
        (job->style->dialect->write_collections && (shape == SHAPE_LIST || shape == SHAPE_MAP)))
        return OK;
    struct span *json = ARENA_ARRAY(job->arena, struct span, vector->entries);
    if (!json)
        return arena_error(job->arena, error);
    TRY(json_write(vector, &job->style->options.scalar, job->arena, json, error));
    vector->field = &json_text;
    vector->values = json;
    return OK;
}

static enum status measure_cells(const struct cell_job *job, const struct vector *vector,
                                 struct cell_result *result, bool *done, struct error *error)
{
    uint32_t *sizes = ARENA_ARRAY(job->arena, uint32_t, vector->entries + 1);
    if (!sizes)
        return arena_error(job->arena, error);
    sizes[vector->entries] = 0;
    TRY(job->style->dialect->measure(job->style, &vector->field->type, vector->values,
                                     vector->entries, job->arena, sizes, done, error));
    if (*done)
        result->bytes = join_sum_sizes(sizes, vector->slots, vector->rows);
    return OK;
}

static void note_nulls(const struct cell_job *job, const struct vector *vector,
                       struct cell_result *result)
{
    result->text.nulls = result->nulls;
    result->text.null_slot = (uint32_t)vector->entries;
    result->bytes = result->text.bytes - result->nulls * job->null.size;
}

static void use_dictionary(const struct cell_job *job, const struct written_dictionary *written,
                           const struct vector *vector, struct cell_result *result)
{
    struct column_text *text = &result->text;
    *text = written->text;
    text->slots = vector->slots;
    if (written->common_size != SIZE_MAX)
        text->bytes =
            (vector->rows - result->nulls) * written->common_size + result->nulls * job->null.size;
    else if (text->padded)
        text->bytes = join_sum_short_sizes(text->padded_sizes, vector->slots, vector->rows);
    else
        *text = join_column(text->cells, vector->slots, vector->rows);
    note_nulls(job, vector, result);
}

enum status cells_make(const struct cell_job *job, struct vector vector, struct span glue_after,
                       struct dictionary_text *dictionary, struct cell_result *result,
                       struct error *error)
{
    *result = (struct cell_result){.nulls = vector_null_count(&vector)};
    if (vector_has_dictionary(&vector) && vector.slots) {
        TRY(pin_dictionary(job, &vector, glue_after, dictionary, error));
        use_dictionary(job, cache_data(dictionary->entry), &vector, result);
        return OK;
    }

    /* A chunk that gives up its dictionary never comes back to it. */
    if (result->nulls < vector.rows)
        cache_release(&dictionary->entry, job->share.part ? CACHE_SPENT : CACHE_KEEP);
    TRY(vector_trim(&vector, job->arena, error));
    TRY(flatten(job, &vector, error));
    bool measured = false;
    if (job->lengths_only && job->style->dialect->measure && vector.field->shape == SHAPE_LEAF &&
        vector.entries)
        TRY(measure_cells(job, &vector, result, &measured, error));
    result->costly = is_costly(vector.field);
    if (measured)
        return OK;

    struct span *cells;
    TRY(write_cells(job, &vector, job->arena, &cells, error));
    result->text = join_column(cells, vector.slots, vector.rows);
    note_nulls(job, &vector, result);
    return OK;
}
