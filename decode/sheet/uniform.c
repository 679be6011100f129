#include "sheet/uniform.h"

#include <stdlib.h>

#include "sheet/cell_value.h"
#include "sheet/column_walk.h"
#include "value/plain_text.h"

/* Fewer are read again as quickly as they are looked up. */
#define LEAST_STORED_ROWS 65536

struct uniform_table {
    struct table table;
    const struct style *style;
    struct store *store;
    struct derivation to_text;
    struct arena arena;
    struct cache_entry *is_text; /* a byte for each column */
};

struct text_search {
    struct column_walk walk;
    const struct uniform_table *uniform;
    uint8_t *is_text;
};

static struct uniform_table *uniform_of(struct table *table)
{
    return CONTAINER_OF(table, struct uniform_table, table);
}

static bool is_typed(const struct field *field)
{
    return field->shape == SHAPE_LEAF && cell_kind_of(&field->type) != CELL_KIND_TEXT;
}

static bool is_undecided(struct column_walk *walk, size_t column, const struct field *field)
{
    const struct text_search *search = CONTAINER_OF(walk, struct text_search, walk);
    const struct type *shared = &search->uniform->table.schema.children[column].type;
    const struct scalar_options *options = &search->uniform->style->options.scalar;
    /* The files of a folder may disagree, and a cell does not say which zone's clock it shows. */
    search->is_text[column] |= !is_typed(field) ||
                               cell_kind_of(&field->type) != cell_kind_of(shared) ||
                               scalar_zone(&field->type, options) != scalar_zone(shared, options);
    return !search->is_text[column] && !cell_holds_any(&field->type);
}

static enum status try_values(struct column_walk *walk, size_t column, const struct vector *vector,
                              struct arena *arena, struct error *error)
{
    const struct text_search *search = CONTAINER_OF(walk, struct text_search, walk);
    bool held = false;
    TRY(cell_holds(&vector->field->type, &search->uniform->style->options.scalar, vector->values,
                   vector->entries, arena, &held, error));
    search->is_text[column] = !held;
    return OK;
}

/* The key of the stored choice covers what those of its parts' stored sizes do. */
static enum status find_stored_key(const struct uniform_table *uniform, struct digest *key,
                                   bool *is_stored, struct error *error)
{
    struct table *input = uniform->table.input;
    *key = uniform->style->id;
    field_add_to_digest(&input->schema, key);
    uint64_t rows = 0;
    bool in_memory = false;
    for (size_t i = 0; uniform->store->folder && i < input->part_count; i++) {
        TRY(waiter_check(error));
        struct part part;
        enum status status = table_open_part(input, i, &part, error);
        if (status == OK && part.first_row < part.end_row) {
            part_add_rows_to_digest(&part, key);
            field_add_to_digest(&part.root, key);
            rows += part.end_row - part.first_row;
            in_memory |= part_is_in_memory(&part);
        }
        part_release(&part);
        TRY(status);
    }
    *is_stored = rows >= LEAST_STORED_ROWS && !in_memory;
    return OK;
}

static enum status search_text_columns(const struct uniform_table *uniform, uint8_t *is_text,
                                       struct error *error)
{
    size_t count = uniform->table.schema.child_count;
    struct digest key;
    bool is_stored = false;
    TRY(find_stored_key(uniform, &key, &is_stored, error));
    struct buffer stored = {0};
    bool known = is_stored && store_load(uniform->store, key, &stored) && stored.size == count;
    if (known)
        memcpy(is_text, stored.data, count);
    buffer_release(&stored);
    if (known)
        return OK;

    struct text_search search = {{is_undecided, try_values}, uniform, is_text};
    TRY(column_walk_run(&search.walk, uniform->table.input, error));
    if (is_stored)
        store_save(uniform->store, key, (struct span){is_text, count});
    return OK;
}

static enum status find_text_columns(void *context, struct cache_value *value, struct error *error)
{
    const struct uniform_table *uniform = context;
    size_t count = uniform->table.schema.child_count;
    uint8_t *is_text = calloc(count + 1, 1);
    enum status status =
        is_text ? search_text_columns(uniform, is_text, error) : error_memory(error);
    if (status == OK)
        *value = (struct cache_value){is_text, count};
    else
        free(is_text);
    return status;
}

static enum status flatten(const struct table *table, struct field *root, struct arena *arena,
                           struct error *error)
{
    return field_flatten(&table->input->schema, root, arena, &root->children, &root->child_count,
                         error);
}

static enum status prepare(struct table *table, struct error *error)
{
    static const struct cache_type cached_text_columns = {find_text_columns, free};
    struct uniform_table *uniform = uniform_of(table);
    arena_reset(&uniform->arena);
    TRY(flatten(table, &table->schema, &uniform->arena, error));
    table->memory = sizeof *uniform + uniform->arena.reserved;
    return cache_get(table->cache, (struct cache_key){&cached_text_columns, .owner = table->id},
                     uniform, &uniform->is_text, error);
}

static enum status make_text(const struct field *field, const struct vector *input,
                             struct arena *arena, struct vector *out, struct error *error)
{
    const struct uniform_table *uniform =
        CONTAINER_OF(field->derivation, const struct uniform_table, to_text);
    struct vector used = *input;
    struct span *texts = NULL;
    TRY(vector_trim(&used, arena, error));
    TRY(plain_text_of_entries(&used, &uniform->style->options.scalar, arena, &texts, error));
    *out = (struct vector){field, used.rows, used.entries, used.slots, .values = texts};
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct uniform_table *uniform = uniform_of(table);
    TRY(table_open_part(table->input, index, part, error));
    if (part->first_row == part->end_row) {
        part->root = table->schema;
        return OK;
    }
    TRY(flatten(table, &part->root, &part->arena, error));
    const uint8_t *is_text = cache_data(uniform->is_text);
    for (size_t i = 0; i < part->root.child_count; i++) {
        struct field *column = (struct field *)&part->root.children[i]; /* the part's own copy */
        if (is_text[i] && is_typed(column))
            TRY(field_derive(column, &uniform->to_text, TYPE_OF_STRING, &part->arena, error));
    }
    return OK;
}

static void destroy(struct table *table)
{
    struct uniform_table *uniform = uniform_of(table);
    cache_release(&uniform->is_text, CACHE_KEEP);
    arena_release(&uniform->arena);
    free(uniform);
}

enum status uniform_table_new(struct table *input, const struct style *style, struct store *store,
                              struct table **table, struct error *error)
{
    static const struct table_ops ops = {
        .prepare = prepare,
        .open_part = open_part,
        .destroy = destroy,
    };
    struct uniform_table *uniform = calloc(1, sizeof *uniform);
    if (!uniform)
        return error_memory(error);
    struct digest id = input->id;
    digest_add_text(&id, "uniform");
    digest_add_digest(&id, style->id);
    table_init(&uniform->table, &ops, input->cache, id, input);
    uniform->style = style;
    uniform->store = store;
    uniform->to_text = (struct derivation){"text", make_text};
    *table = &uniform->table;
    return OK;
}
