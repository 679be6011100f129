/* A table folder, its steps and its own files. */

#include "fs/tree/sheet_names.h"
#include "fs/tree/tables.h"
#include "table/step.h"
#include "text/describe.h"
#include "view/view.h"

#define SUMMARY_NAME "summary.csv"
#define ERRORS_NAME "error.txt"
/* Steps nest as calls do, and this keeps a path from using up the stack. */
#define MAX_STEPS 64

/*
 * These are listed as links. The folders repeat the table's rows, and the descriptions would make
 * `grep -r` open five files for one, and find the values that are also statistics twice.
 */
static const struct {
    const char *name;
    enum node_kind kind;
} linked_entries[] = {
    {"README.txt", NODE_README},     {"schema.txt", NODE_SCHEMA},
    {"schema.sql", NODE_SQL_SCHEMA}, {"metadata.json", NODE_METADATA},
    {"columns", NODE_COLUMNS},       {"sheets", NODE_SHEETS},
    {"files", NODE_FILES},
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
    struct waiter hurry = waiter_for(2 * WAITER_POLL_NS);
    struct waiter *patient = call->request->is_hurried ? waiter_swap(&hurry) : NULL;
    enum status status = tables_excuse(call, tables_current(call, folder));
    if (call->request->is_hurried)
        waiter_swap(patient);

    bool is_late = status == ERR_CANCELLED && hurry.gone;
    TRY(is_late ? OK : status);
    TRY(tables_new_file(call, folder, kind, name, child));
    (*child)->is_provisional = is_late;
    return OK;
}

/* Whoever may not read the table gets no further at a link or a step than at a file. */
static enum status check_readable(const struct call *call, struct node *folder)
{
    enum status status =
        call->request->user ? tables_excuse(call, tables_current(call, folder)) : OK;
    return status == ERR_NOT_FOUND ? OK : status;
}

static enum status lookup_link(const struct call *call, struct node *folder, const char *name,
                               const char *target, struct node **child)
{
    TRY(check_readable(call, folder));
    return link_new(call, folder, name, target, child);
}

static bool is_mistake(const struct node *folder, enum status status)
{
    return status == ERR_NOT_FOUND && folder->kind == NODE_STEP_TABLE;
}

static enum status lookup_errors(const struct call *call, struct node *folder, struct node **child)
{
    struct buffer text = {0};
    enum status status = tables_excuse(call, tables_prepared(call, folder));
    if (status == OK)
        faults_describe(call->tree->faults, call->held->version.table, &text);
    else if (is_mistake(folder, status))
        faults_append_line(call->error->text, &text);
    else
        return status;

    struct node_plan plan = {.kind = NODE_ERRORS,
                             .name = ERRORS_NAME,
                             .detail = buffer_string(&text),
                             .facts = &call->held->facts};
    if (!plan.detail)
        status = error_memory(call->error);
    else if (text.size == 0)
        status = FAIL(call->error, ERR_NOT_FOUND,
                      "no fault is known; `parquetfs check` looks at every value");
    else
        status = node_new(folder, &plan, child, call->error);
    buffer_release(&text);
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
    if (strcmp(name, SUMMARY_NAME) == 0)
        return lookup_link(call, folder, name, "summary/table.csv", child);
    if (step_is_name(name))
        return step_has_argument(name) ? new_folder(call, folder, NODE_STEP, name, child)
                                       : step_lookup(call, folder, name, child);

    for (size_t i = 0; i < COUNT_OF(linked_entries); i++) {
        enum node_kind kind = linked_entries[i].kind;
        if (strcmp(name, linked_entries[i].name) == 0 && !call->tree->options.list_table_only)
            return lookup_link(call, folder, name, NULL, child);
        if (strcmp(link_name_of(name), linked_entries[i].name) == 0)
            return kind < NODE_LINK ? new_folder(call, folder, kind, name, child)
                                    : lookup_file(call, folder, kind, name, child);
    }
    bool follows_argument = folder->parent && folder->parent->kind == NODE_STEP;
    return FAIL(call->error, ERR_NOT_FOUND,
                "a table folder has no \"%s\"; it has table.csv, sheets/, and a README.txt that "
                "names the rest%s",
                name, follows_argument ? ". Within a step, write / as %2F" : "");
}

static enum status list_rest(const struct call *call, bool broken, const struct lister *lister)
{
    for (size_t i = 0; i < COUNT_OF(linked_entries) && !broken; i++) {
        if (linked_entries[i].kind != NODE_FILES || files_are_listed(&call->held->table->schema))
            TRY(lister_add(lister, linked_entries[i].name, S_IFLNK, call->error));
    }
    if (!broken)
        TRY(lister_add(lister, SUMMARY_NAME, S_IFLNK, call->error));

    struct buffer text = {0};
    faults_describe(call->tree->faults, call->held->version.table, &text);
    bool has_faults = text.size > 0;
    buffer_release(&text);
    return has_faults ? lister_add(lister, ERRORS_NAME, S_IFREG, call->error) : OK;
}

enum status table_folder_list(const struct call *call, struct node *folder,
                              const struct lister *lister)
{
    bool is_brief = call->tree->options.list_table_only;
    if (is_brief && folder->kind != NODE_STEP_TABLE)
        return format_list(call, TABLE_STEM, lister);

    /* The columns say whether files/ is listed. */
    enum status status = tables_prepared(call, folder);
    if (is_mistake(folder, status))
        return lister_add(lister, ERRORS_NAME, S_IFREG, call->error);
    TRY(tables_excuse(call, status));
    TRY(format_list(call, TABLE_STEM, lister));
    return is_brief ? OK : list_rest(call, status != OK, lister);
}

enum status step_lookup(const struct call *call, struct node *folder, const char *name,
                        struct node **child)
{
    size_t steps = 0;
    for (const struct node *above = folder; above; above = above->parent)
        steps += above->kind == NODE_STEP_TABLE;
    if (steps >= MAX_STEPS)
        return FAIL(call->error, ERR_NOT_FOUND, "a path may have at most %d steps", MAX_STEPS);

    TRY(check_readable(call, folder));
    return new_folder(call, folder, NODE_STEP_TABLE, name, child);
}

enum status table_view_new(const struct call *call, const struct node *file, struct table *table,
                           struct content **content)
{
    char path[PATH_MAX];
    struct span stem;
    enum format format = FORMAT_CSV;
    format_split(file->name, &stem, &format);
    return view_new(call->tree->engine, table, call->tree->styles[format], node_path(file, path),
                    content, call->error);
}

enum status table_text_content(const struct call *call, const struct node *file,
                               struct content **content)
{
    return table_view_new(call, file, call->held->table, content);
}

static enum status write_description(const struct call *call, const struct node *file,
                                     struct buffer *out)
{
    struct table *table = call->held->table;
    char title[NAME_MAX + 1];
    switch (file->kind) {
    case NODE_SCHEMA:
        return describe_schema(table, out, call->error);
    case NODE_METADATA:
        return describe_metadata(table, out, call->error);
    case NODE_README:
        readme_write(&table->schema, out);
        return OK;
    default:
        sheet_title(node_origin(file)->detail, title);
        return sql_schema_write(call, title, &table->schema, out);
    }
}

enum status description_content(const struct call *call, const struct node *file,
                                struct content **content)
{
    struct buffer text = {0};
    enum status status = write_description(call, file, &text);
    if (status == OK)
        status = content_from_buffer(&text, content, call->error);
    buffer_release(&text);
    return status;
}
