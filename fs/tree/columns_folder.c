/* columns/: a file for each column of the table's CSV. */

#include "fs/tree/tables.h"
#include "table/step.h"

static void destroy_names(void *names)
{
    column_names_free(names);
}

static enum status fill_names(void *schema, struct cache_value *value, struct error *error)
{
    struct column_names *names;
    const struct name_rules rules = {MAX_FILE_STEM_BYTES, .is_file_name = true};
    TRY(column_names_new(schema, &rules, &names, error));
    *value = (struct cache_value){names, sizeof *names + names->arena.reserved};
    return OK;
}

static const struct cache_type cached_names = {fill_names, destroy_names};

enum status columns_get_names(const struct call *call, const struct column_names **names)
{
    struct held_table *held = call->held;
    struct cache_key key = {&cached_names, .owner = held->table->id};
    if (!held->column_names)
        TRY(cache_get(call->tree->cache, key, &held->table->schema, &held->column_names,
                      call->error));
    *names = cache_data(held->column_names);
    return OK;
}

enum status columns_find(const struct call *call, struct span name, size_t *index)
{
    const struct column_names *names;
    TRY(columns_get_names(call, &names));
    return column_names_find(names, name, index)
               ? OK
               : FAIL(call->error, ERR_NOT_FOUND,
                      "no column \"%.*s\"; schema.txt lists the columns", SPAN_PRINT(name));
}

static enum status take_stem(const struct call *call, const char *name, struct span *stem)
{
    enum format format;
    return format_split(name, stem, &format)
               ? OK
               : FAIL(call->error, ERR_NOT_FOUND,
                      "a column's file name ends in .csv, .tsv, .txt or .jsonl");
}

enum status columns_lookup(const struct call *call, struct node *folder, const char *name,
                           struct node **child)
{
    struct span stem;
    size_t index;
    TRY(take_stem(call, name, &stem));
    enum status status = tables_prepared(call, folder);
    TRY(tables_excuse(call, status == OK ? columns_find(call, stem, &index) : status));
    return tables_new_file(call, folder, NODE_COLUMN_TEXT, name, child);
}

enum status columns_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    const struct column_names *names;
    TRY(tables_prepared(call, folder));
    TRY(columns_get_names(call, &names));
    for (size_t i = 0; i < names->count; i++)
        TRY(format_list(call, names->names[i], lister));
    return OK;
}

enum status column_content(const struct call *call, const struct node *file,
                           struct content **content)
{
    struct span stem;
    size_t index = 0;
    struct table *column;
    TRY(take_stem(call, file->name, &stem));
    TRY(columns_find(call, stem, &index));
    TRY(step_columns(call->held->table, index, 1, &column, call->error));
    enum status status = table_view_new(call, file, column, content);
    table_release(&column);
    return status;
}
