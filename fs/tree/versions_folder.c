/* _versions/: a lake's history, and a table folder for each version. */

#include <inttypes.h>
#include <stdio.h>

#include "dataset/dataset.h"
#include "fs/tree/tables.h"

#define HISTORY_NAME "history.csv"

/* The history changes with the files that it is read from. */
static enum status add_to_version(void *context, const char *path, const struct file_facts *facts,
                                  struct error *error)
{
    (void)error;
    if (facts)
        digest_add_digest(context, file_version(path, facts));
    else
        digest_add_text(context, path);
    return OK;
}

static enum status check_history(const struct call *call, const char *lake, struct digest *version)
{
    if (call->request->user &&
        dataset_visit_history_sources(lake, tables_check_source, (void *)call, call->error) != OK)
        return access_refuse(call->error);
    return dataset_visit_history_sources(lake, add_to_version, version, call->error);
}

static enum status lookup_history(const struct call *call, struct node *folder, struct node **child)
{
    struct place place;
    TRY(folder_enter(call, folder, R_OK | X_OK, &place));
    struct node_facts facts = node_facts_of(&place.facts);
    struct node_plan plan = {.kind = NODE_HISTORY, .name = HISTORY_NAME, .facts = &facts};
    enum status status = check_history(call, place.path, &plan.version.table);
    if (status != OK && !tree_is_fault(call->error))
        return status;
    return node_new(folder, &plan, child, call->error);
}

enum status history_content(const struct call *call, const struct node *file,
                            struct content **content)
{
    const char *lake = node_origin(file)->detail;
    struct table *table = NULL;
    struct digest version = {0};
    enum status status = dataset_history(call->tree->cache, lake, &table, call->error);
    if (status == OK)
        status = check_history(call, lake, &version);
    if (status == OK && !digest_equal(version, file->version.table))
        status =
            FAIL(call->error, ERR_CHANGED, "%s: changed while it was being read; try again", lake);
    if (status == OK)
        status = table_view_new(call, file, table, content);
    table_release(&table);
    return status;
}

enum status versions_lookup(const struct call *call, struct node *folder, const char *name,
                            struct node **child)
{
    if (strcmp(name, HISTORY_NAME) == 0)
        return lookup_history(call, folder, child);

    /* Looking for the version would make `ls -l` replay the log for each, so a link may dangle. */
    int64_t number;
    if (!call->tree->options.list_table_only && history_parse_version(name, &number))
        return link_new(call, folder, name, NULL, child);

    struct node *version;
    TRY(folder_new_stand_in(call, folder, NODE_VERSION_TABLE, name, &version));
    enum status status = tables_excuse(call, tables_current(call, version));
    if (status == OK)
        *child = version;
    else
        node_release(&version);

    /* Which versions exist is the log's secret. */
    struct error ignored;
    if (status == ERR_NOT_FOUND && call->request->user &&
        dataset_visit_history_sources(node_origin(folder)->detail, tables_check_source,
                                      (void *)call, &ignored) != OK)
        return access_refuse(call->error);
    return status;
}

static enum status list_version(void *lister, struct history_line line, struct error *error)
{
    char name[sizeof "-9223372036854775808"];
    snprintf(name, sizeof name, "%" PRId64, line.version);
    return lister_add(lister, name, S_IFLNK, error);
}

/* If the log is broken or secret, reading history.csv says so. */
enum status versions_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct place place;
    TRY(folder_enter(call, folder, R_OK | X_OK, &place));
    TRY(lister_add(lister, HISTORY_NAME, S_IFREG, call->error));
    if (call->tree->options.list_table_only)
        return OK;
    struct digest version = {0};
    enum status status = check_history(call, place.path, &version);
    if (status == OK)
        status = dataset_visit_history(call->tree->cache, place.path, list_version, (void *)lister,
                                       call->error);
    return status == OK || status == ERR_DENIED || tree_is_fault(call->error) ? OK : status;
}
