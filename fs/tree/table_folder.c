/* A table folder, its steps and its own files. */

#include <stdio.h>

#include "fs/tree/tables.h"
#include "table/step.h"
#include "text/describe.h"
#include "view/view.h"

#define TABLE_STEM "table"
#define ERRORS_NAME "error.txt"
/* Steps nest as calls do, and this keeps a path from using up the stack. */
#define MAX_STEPS 64

static const struct {
    const char *name;
    enum node_kind kind;
    bool is_folder;
} fixed_entries[] = {
    {"schema.txt", NODE_SCHEMA, false},
    {"metadata.json", NODE_METADATA, false},
    {"columns", NODE_COLUMNS, true},
    {"sheets", NODE_SHEETS, true},
};

static enum status new_folder(const struct call *call, struct node *parent, enum node_kind kind,
                              const char *name, struct node **child)
{
    struct node_facts facts = tree_facts(call->tree, parent);
    struct node_plan plan = {.kind = kind, .name = name, .facts = &facts};
    return node_new(parent, &plan, child, call->error);
}

static enum status lookup_file(const struct call *call, struct node *folder, enum node_kind kind,
                               const char *name, struct node **child)
{
    struct held_table held = {0};
    enum status status = tables_excuse(call, &held, tables_current(call, folder, &held));
    if (status == OK)
        status = tables_new_file(call, folder, &held, kind, name, child);
    held_table_release(&held);
    return status;
}

static enum status lookup_errors(const struct call *call, struct node *folder, struct node **child)
{
    struct held_table held = {0};
    struct buffer text = {0};
    enum status status = tables_excuse(call, &held, tables_prepared(call, folder, &held));
    if (status == OK) {
        faults_describe(call->tree->faults, held.version.table, &text);
        struct node_plan plan = {.kind = NODE_ERRORS,
                                 .name = ERRORS_NAME,
                                 .detail = buffer_string(&text),
                                 .facts = &held.facts};
        if (!plan.detail)
            status = error_memory(call->error);
        else if (text.size == 0)
            status = FAIL(call->error, ERR_NOT_FOUND,
                          "no fault is known; `parquetfs check` looks at every value");
        else
            status = node_new(folder, &plan, child, call->error);
    }
    buffer_release(&text);
    held_table_release(&held);
    return status;
}

enum status table_folder_lookup(const struct call *call, struct node *folder, const char *name,
                                struct node **child)
{
    struct span stem;
    enum format format;
    if (format_split(name, &stem, &format) && span_is(stem, TABLE_STEM))
        return lookup_file(call, folder, NODE_TABLE_TEXT, name, child);
    if (strcmp(name, ERRORS_NAME) == 0)
        return lookup_errors(call, folder, child);
    if (step_is_name(name))
        return new_folder(call, folder, NODE_STEP, name, child);

    for (size_t i = 0; i < COUNT_OF(fixed_entries); i++) {
        if (strcmp(name, fixed_entries[i].name) != 0)
            continue;
        return fixed_entries[i].is_folder
                   ? new_folder(call, folder, fixed_entries[i].kind, name, child)
                   : lookup_file(call, folder, fixed_entries[i].kind, name, child);
    }
    return FAIL(call->error, ERR_NOT_FOUND,
                "a table folder has no \"%s\"; it has table.csv (or .tsv, .txt, .jsonl), "
                "schema.txt, metadata.json, columns/, sheets/, rows/, select/ and where/",
                name);
}

static enum status list_texts(const struct call *call, const struct lister *lister)
{
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!call->tree->options.listed[format])
            continue;
        char name[NAME_MAX];
        snprintf(name, sizeof name, TABLE_STEM ".%s", format_name(format));
        TRY(lister_add(lister, name, false, call->error));
    }
    return OK;
}

static enum status list_rest(const struct call *call, const struct held_table *held, bool broken,
                             const struct lister *lister)
{
    for (size_t i = 0; i < COUNT_OF(fixed_entries) && !broken; i++)
        TRY(lister_add(lister, fixed_entries[i].name, fixed_entries[i].is_folder, call->error));

    struct buffer text = {0};
    faults_describe(call->tree->faults, held->version.table, &text);
    bool has_faults = text.size > 0;
    buffer_release(&text);
    return has_faults ? lister_add(lister, ERRORS_NAME, false, call->error) : OK;
}

enum status table_folder_list(const struct call *call, struct node *folder,
                              const struct lister *lister)
{
    TRY(list_texts(call, lister));
    if (call->tree->options.list_table_only)
        return OK;

    /* One footer is worth reading to show error.txt at once; all those of a data set are not. */
    struct held_table held = {0};
    enum status found = folder->kind == NODE_FILE_TABLE ? tables_prepared(call, folder, &held)
                                                        : tables_current(call, folder, &held);
    enum status status = tables_excuse(call, &held, found);
    if (status == OK)
        status = list_rest(call, &held, found != OK, lister);
    held_table_release(&held);
    return status;
}

enum status table_folder_confirm(const struct call *call, struct node *folder,
                                 struct node **confirmed)
{
    struct held_table held = {0};
    enum status status = tables_excuse(call, &held, tables_current(call, folder, &held));
    held_table_release(&held);
    if (status == OK)
        *confirmed = folder;
    else
        node_release(&folder);
    return status;
}

enum status step_lookup(const struct call *call, struct node *folder, const char *name,
                        struct node **child)
{
    size_t steps = 0;
    for (const struct node *above = folder; above; above = above->parent)
        steps += above->kind == NODE_STEP;
    if (steps > MAX_STEPS)
        return FAIL(call->error, ERR_NOT_FOUND, "a path may have at most %d steps", MAX_STEPS);

    struct node *table;
    TRY(new_folder(call, folder, NODE_STEP_TABLE, name, &table));
    return table_folder_confirm(call, table, child);
}

enum status table_text_content(const struct call *call, const struct node *file,
                               struct table *table, const char *label, struct content **content)
{
    struct span stem;
    enum format format = FORMAT_CSV;
    format_split(file->name, &stem, &format);
    return view_new(call->tree->engine, table, call->tree->styles[format], label, content,
                    call->error);
}

enum status description_content(const struct call *call, const struct node *file,
                                struct table *table, struct content **content)
{
    struct buffer text = {0};
    enum status status = file->kind == NODE_SCHEMA ? describe_schema(table, &text, call->error)
                                                   : describe_metadata(table, &text, call->error);
    if (status == OK)
        status = content_from_buffer(&text, content, call->error);
    buffer_release(&text);
    return status;
}
