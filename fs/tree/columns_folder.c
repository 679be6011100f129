/* columns/: a file for each column of the table's CSV. */

#include <stdio.h>

#include "fs/tree/column_names.h"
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

enum status columns_pin_names(const struct call *call, struct table *table,
                              struct cache_entry **entry)
{
    struct cache_key key = {&cached_names, .owner = table->id};
    return cache_get(call->tree->cache, key, &table->schema, entry, call->error);
}

static enum status find_column(const struct call *call, struct table *table, const char *name,
                               size_t *index)
{
    struct cache_entry *entry;
    TRY(columns_pin_names(call, table, &entry));
    struct span stem;
    enum format format;
    bool found =
        format_split(name, &stem, &format) && column_names_find(cache_data(entry), stem, index);
    cache_release(&entry, CACHE_KEEP);
    if (!found)
        return FAIL(call->error, ERR_NOT_FOUND,
                    "no such column file; schema.txt lists the columns");
    return OK;
}

enum status columns_lookup(const struct call *call, struct node *folder, const char *name,
                           struct node **child)
{
    struct span stem;
    enum format format;
    if (!format_split(name, &stem, &format))
        return FAIL(call->error, ERR_NOT_FOUND,
                    "a column's file name ends in .csv, .tsv, .txt or .jsonl");

    struct held_table held = {0};
    size_t index;
    enum status status = tables_prepared(call, folder, &held);
    if (status == OK)
        status = find_column(call, held.table, name, &index);
    status = tables_excuse(call, &held, status);
    if (status == OK)
        status = tables_new_file(call, folder, &held, NODE_COLUMN_TEXT, name, child);
    held_table_release(&held);
    return status;
}

static enum status list_names(const struct call *call, const struct column_names *names,
                              const struct lister *lister)
{
    for (size_t i = 0; i < names->count; i++) {
        for (enum format format = 0; format < FORMAT_COUNT; format++) {
            if (!call->tree->options.listed[format])
                continue;
            char name[NAME_MAX + 1];
            snprintf(name, sizeof name, "%s.%s", names->names[i], format_name(format));
            TRY(lister_add(lister, name, S_IFREG, call->error));
        }
    }
    return OK;
}

enum status columns_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct held_table held = {0};
    struct cache_entry *entry = NULL;
    enum status status = tables_prepared(call, folder, &held);
    if (status == OK)
        status = columns_pin_names(call, held.table, &entry);
    if (status == OK)
        status = list_names(call, cache_data(entry), lister);
    cache_release(&entry, CACHE_KEEP);
    held_table_release(&held);
    return status;
}

enum status column_content(const struct call *call, const struct node *file, struct table *table,
                           const char *label, struct content **content)
{
    size_t index = 0;
    struct table *column;
    TRY(find_column(call, table, file->name, &index));
    TRY(step_columns(table, index, 1, &column, call->error));
    enum status status = table_text_content(call, file, column, label, content);
    table_release(&column);
    return status;
}
