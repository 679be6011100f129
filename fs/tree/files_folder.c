/* files/: a folder for each binary or string column, with a file for each of its values. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/listing.h"
#include "fs/tree/tables.h"
#include "table/step.h"
#include "table/value_files.h"

#define LEAST_NAME_DIGITS 6

static bool is_binary(const struct field *column)
{
    return column->shape == SHAPE_LEAF && column->type.kind == TYPE_BINARY;
}

bool files_are_listed(const struct field *schema)
{
    for (size_t i = 0; schema->shape == SHAPE_STRUCT && i < schema->child_count; i++) {
        if (files_are_listed(&schema->children[i]))
            return true;
    }
    return is_binary(schema);
}

static void close_column(struct value_files *files)
{
    value_files_release(files);
    table_release(&files->table);
}

/* Sets `files->table`. Start from zero, and close it whatever the result. */
static enum status select_column(const struct call *call, const char *name,
                                 struct value_files *files)
{
    size_t index = 0;
    TRY(columns_find(call, span_of(name), &index));
    TRY(step_columns(call->held->table, index, 1, &files->table, call->error));
    TRY(table_prepare(files->table, call->error));
    const struct field *column = files->table->schema.children;
    if (value_files_suit(column))
        return OK;
    return FAIL(call->error, ERR_NOT_FOUND, "\"%s\" is not a binary or string column%s", name,
                column->shape == SHAPE_LEAF ? "" : "; each/ makes rows of a list's elements");
}

static enum status open_column(const struct call *call, const struct node *folder,
                               struct value_files *files)
{
    TRY(select_column(call, folder->name, files));
    return value_files_open(files, call->error);
}

enum status files_lookup(const struct call *call, struct node *folder, const char *name,
                         struct node **child)
{
    struct value_files files = {0};
    TRY(tables_prepared(call, folder));
    enum status status = select_column(call, name, &files);
    close_column(&files);
    struct node_plan plan = {.kind = NODE_VALUES, .name = name, .facts = &call->held->facts};
    return status == OK ? node_new(folder, &plan, child, call->error) : status;
}

enum status files_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    const struct column_names *names;
    TRY(tables_prepared(call, folder));
    TRY(columns_get_names(call, &names));
    const struct field *schema = &call->held->table->schema;
    struct arena arena = {0};
    const struct field *columns = NULL;
    size_t count = 0;
    enum status status = field_flatten(schema, schema, &arena, &columns, &count, call->error);
    for (size_t i = 0; status == OK && i < count; i++) {
        if (is_binary(&columns[i]))
            status = lister_add(lister, names->names[i], S_IFDIR, call->error);
    }
    arena_release(&arena);
    return status;
}

/* A name is a row's number, padded in any way, and then nothing or the file's extension. */
static enum status find_value(const struct call *call, struct value_files *files, const char *name,
                              struct value_file *file)
{
    const char *rest = name + strspn(name, DIGITS);
    uint64_t number = rest > name ? strtoull(name, NULL, 10) : 0;
    if (number == 0 || number > files->rows || (*rest && *rest != '.'))
        return FAIL(call->error, ERR_NOT_FOUND,
                    "no file \"%s\"; files are named by their rows, of which there are %" PRIu64,
                    name, files->rows);
    TRY(value_files_find(files, number - 1, file, call->error));
    if (!file->extension)
        return FAIL(call->error, ERR_NOT_FOUND, "row %" PRIu64 " is null", number);
    if (*rest && strcmp(rest + 1, file->extension) != 0)
        return FAIL(call->error, ERR_NOT_FOUND, "row %" PRIu64 " is a .%s file", number,
                    file->extension);
    return OK;
}

enum status values_lookup(const struct call *call, struct node *folder, const char *name,
                          struct node **child)
{
    struct value_files files = {0};
    struct value_file file = {0};
    TRY(tables_prepared(call, folder));
    enum status status = open_column(call, folder, &files);
    if (status == OK)
        status = find_value(call, &files, name, &file);
    close_column(&files);
    call->held->facts.source_bytes = file.size;
    return status == OK ? tables_new_file(call, folder, NODE_VALUE, name, child) : status;
}

static enum status list_values(const struct call *call, struct value_files *files,
                               const struct lister *lister)
{
    struct list_page all = {.most = UINT64_MAX};
    struct list_page *page = call->request->page ? call->request->page : &all;
    int digits = MAX(snprintf(NULL, 0, "%" PRIu64, files->rows), LEAST_NAME_DIGITS);
    for (uint64_t listed = 0; page->place < files->rows && listed < page->most;) {
        struct value_file file;
        TRY(value_files_find(files, page->place++, &file, call->error));
        if (!file.extension)
            continue;
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%0*" PRIu64 ".%s", digits, page->place, file.extension);
        TRY(lister_add(lister, name, S_IFREG, call->error));
        listed++;
    }
    return OK;
}

enum status values_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct value_files files = {0};
    TRY(tables_prepared(call, folder));
    enum status status = open_column(call, folder, &files);
    if (status == OK)
        status = list_values(call, &files, lister);
    close_column(&files);
    return status;
}

enum status value_content(const struct call *call, const struct node *file,
                          struct content **content)
{
    struct value_files files = {0};
    struct value_file value = {0};
    struct buffer bytes = {0};
    enum status status = open_column(call, file->parent, &files);
    if (status == OK)
        status = find_value(call, &files, file->name, &value);
    if (status == OK)
        status = value_files_read(&files, value, &bytes, call->error);
    if (status == OK)
        status = content_from_buffer(&bytes, content, call->error);
    buffer_release(&bytes);
    close_column(&files);
    return status;
}
