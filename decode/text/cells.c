#include "text/cells.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "value/json.h"

static const struct type json_text = {.kind = TYPE_JSON_TEXT, .physical = PHYSICAL_BYTE_ARRAY};

/* Every entry's cell and length, then null's. The text follows in the same allocation. */
struct written_dictionary {
    const uint32_t *sizes; /* null's is 0 */
    struct span cells[];
};

struct dictionary_request {
    const struct cell_job *job;
    const struct vector *vector;
};

static enum status write_cells(const struct cell_job *job, const struct type *type,
                               const void *values, size_t count, struct arena *arena,
                               struct span **cells, struct error *error)
{
    *cells = ARENA_ARRAY(arena, struct span, count + 1);
    if (!*cells)
        return arena_error(arena, error);
    (*cells)[count] = job->null;
    if (count == 0)
        return OK;
    return job->style->dialect->write(job->style, type, values, count, arena, *cells, error);
}

/* Packs the text, which then owes nothing to the page and takes few cache lines. */
static enum status pack_dictionary(const struct span *cells, size_t count,
                                   struct cache_value *value, struct error *error)
{
    size_t bytes = sizeof(struct written_dictionary) + count * (sizeof *cells + sizeof(uint32_t)) +
                   join_cell_bytes(cells, NULL, count) + SLACK;
    struct written_dictionary *packed = malloc(bytes);
    if (!packed)
        return error_memory(error);
    uint32_t *sizes = (uint32_t *)&packed->cells[count];
    uint8_t *text = (uint8_t *)&sizes[count];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = (uint32_t)cells[i].size;
        packed->cells[i] = (struct span){text, cells[i].size};
        text = mempcpy(text, cells[i].data, cells[i].size);
    }
    sizes[count - 1] = 0;
    packed->sizes = sizes;
    *value = (struct cache_value){packed, bytes, free};
    return OK;
}

static enum status fill_dictionary(void *context, struct cache_value *value, struct error *error)
{
    const struct dictionary_request *request = context;
    const struct vector *vector = request->vector;
    struct arena arena = {.limit = MAX_ROW_BYTES};
    struct span *cells;
    enum status status = write_cells(request->job, &vector->field->type, vector->values,
                                     vector->entries, &arena, &cells, error);
    if (status == OK)
        status = pack_dictionary(cells, vector->entries + 1, value, error);
    arena_release(&arena);
    return status;
}

void dictionary_text_leave(struct dictionary_text *dictionary, struct cache *cache,
                           enum cache_hint hint)
{
    if (dictionary->entry)
        cache_release(&dictionary->entry, hint);
    else if (hint == CACHE_SPENT && !digest_equal(dictionary->id, (struct digest){0}))
        cache_spend(cache, dictionary->key);
    dictionary->id = (struct digest){0};
}

static enum status pin_dictionary(const struct cell_job *job, const struct vector *vector,
                                  struct dictionary_text *dictionary, struct error *error)
{
    if (dictionary->entry && digest_equal(dictionary->id, vector->dictionary))
        return OK;
    if (!digest_equal(dictionary->id, vector->dictionary))
        dictionary_text_leave(dictionary, job->cache, job->hint);
    dictionary->id = vector->dictionary;

    /* A lake's schema may give the same stored values another type. */
    struct cache_key key = {vector->dictionary, job->null.size, 0};
    digest_add_digest(&key.owner, job->style->id);
    type_add_to_digest(&vector->field->type, &key.owner);
    dictionary->key = key;
    return cache_get(job->cache, key, fill_dictionary, &(struct dictionary_request){job, vector},
                     &dictionary->entry, error);
}

static bool is_costly(const struct type *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_JSON_TEXT || type->kind == TYPE_BSON ||
           type->kind == TYPE_GEOMETRY;
}

static enum status measure_cells(const struct cell_job *job, const struct type *type,
                                 const struct vector *vector, struct cell_result *result,
                                 bool *done, struct error *error)
{
    uint32_t *sizes = ARENA_ARRAY(job->arena, uint32_t, vector->entries + 1);
    if (!sizes)
        return arena_error(job->arena, error);
    sizes[vector->entries] = 0;
    TRY(job->style->dialect->measure(job->style, type, vector->values, vector->entries, job->arena,
                                     sizes, done, error));
    if (*done)
        result->bytes = join_sum_sizes(sizes, vector->slots, vector->rows);
    return OK;
}

enum status cells_make(const struct cell_job *job, struct vector vector,
                       struct dictionary_text *dictionary, struct cell_result *result,
                       struct error *error)
{
    *result = (struct cell_result){.nulls = vector_null_count(&vector)};
    if (vector_has_dictionary(&vector)) {
        TRY(pin_dictionary(job, &vector, dictionary, error));
        const struct written_dictionary *written = cache_data(dictionary->entry);
        result->text = (struct column_text){written->cells, vector.slots};
        result->bytes = join_sum_sizes(written->sizes, vector.slots, vector.rows);
        return OK;
    }

    TRY(vector_trim(&vector, job->arena, error));
    const struct type *type = &vector.field->type;
    if (vector.field->shape != SHAPE_LEAF) {
        struct span *json = ARENA_ARRAY(job->arena, struct span, vector.entries);
        if (!json)
            return arena_error(job->arena, error);
        TRY(json_write(&vector, &job->style->options.scalar, job->arena, json, error));
        type = &json_text;
        vector.values = json;
    }
    bool measured = false;
    if (job->lengths_only && job->style->dialect->measure && vector.entries)
        TRY(measure_cells(job, type, &vector, result, &measured, error));
    result->costly = is_costly(type);
    if (measured)
        return OK;

    struct span *cells;
    TRY(write_cells(job, type, vector.values, vector.entries, job->arena, &cells, error));
    result->text = (struct column_text){cells, vector.slots};
    result->bytes =
        join_cell_bytes(cells, vector.slots, vector.rows) - result->nulls * job->null.size;
    return OK;
}
