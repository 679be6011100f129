#include "fs/tree/tree.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/listing.h"
#include "fs/tree/tables.h"

static const struct dialect *const dialects[FORMAT_COUNT] = {
    [FORMAT_CSV] = &dialect_csv,
    [FORMAT_TSV] = &dialect_tsv,
    [FORMAT_TXT] = &dialect_txt,
    [FORMAT_JSONL] = &dialect_jsonl,
};

static const struct {
    lookup_fn *lookup;
    list_fn *list; /* NULL if nothing in it is listed */
} folder_kinds[] = {
    [NODE_FOLDER] = {folder_lookup, folder_list},
    [NODE_VERSIONS] = {versions_lookup, versions_list},
    [NODE_CONTROL] = {control_lookup, control_list},
    [NODE_STEP] = {step_lookup, NULL},
    [NODE_COLUMNS] = {columns_lookup, columns_list},
    [NODE_SHEETS] = {sheets_lookup, sheets_list},
    [NODE_FILES] = {files_lookup, files_list},
    [NODE_VALUES] = {values_lookup, values_list},
    [NODE_FILE_TABLE] = {table_folder_lookup, table_folder_list},
    [NODE_ALL_TABLE] = {table_folder_lookup, table_folder_list},
    [NODE_VERSION_TABLE] = {table_folder_lookup, table_folder_list},
    [NODE_STEP_TABLE] = {table_folder_lookup, table_folder_list},
};

const char *format_name(enum format format)
{
    return dialects[format]->name;
}

bool format_split(const char *name, struct span *stem, enum format *format)
{
    const char *dot = strrchr(name, '.');
    for (enum format known = 0; dot && known < FORMAT_COUNT; known++) {
        if (strcmp(dot + 1, format_name(known)) == 0) {
            *stem = (struct span){(const uint8_t *)name, (size_t)(dot - name)};
            *format = known;
            return true;
        }
    }
    return false;
}

enum status format_list(const struct call *call, const char *stem, const struct lister *lister)
{
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!tree_lists_format(call->tree, format))
            continue;
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%s.%s", stem, format_name(format));
        TRY(lister_add(lister, name, S_IFREG, call->error));
    }
    return OK;
}

void request_release(struct request *request)
{
    cache_release(&request->base_entry, CACHE_KEEP);
    node_release(&request->base);
}

static enum status set_up(struct tree *tree, struct error *error)
{
    const struct tree_options *options = &tree->options;
    tree->faults = faults_new(options->logs_faults);
    if (!tree->faults)
        return error_memory(error);
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        TRY(style_new(dialects[format], &options->text, &tree->styles[format], error));
    TRY(sheets_new(&options->text, options->sheet_rows, &tree->sheets, error));
    TRY(engine_new(&options->engine, &tree->engine, error));
    tree->cache = tree->engine->cache;
    return OK;
}

enum status tree_new(const struct tree_options *options, struct tree **tree, struct error *error)
{
    struct tree *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->options = *options;
    enum status status = set_up(made, error);
    if (status == OK)
        *tree = made;
    else
        tree_free(made);
    return status;
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    engine_free(tree->engine);
    sheets_free(tree->sheets);
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        style_free(tree->styles[format]);
    faults_free(tree->faults);
    free(tree);
}

struct engine *tree_engine(const struct tree *tree)
{
    return tree->engine;
}

bool tree_lists_format(const struct tree *tree, enum format format)
{
    return tree->options.listed[format];
}

enum status call_find(const struct call *call, const char *path, int wanted, struct place *place)
{
    struct place_query query = {
        .path = path, .in_real_folder = true, .user = call->request->user, .wanted = wanted};
    return place_find(&query, place, call->error);
}

/* A link that leads nowhere is a broken table, but a name that has gone is none at all. */
enum status call_find_source(const struct call *call, const char *path, int wanted,
                             struct place *place)
{
    if (call_find(call, path, wanted, place) == OK)
        return OK;
    if (call->error->system_code == ENOENT && !file_facts_of_link(path, &place->facts))
        return FAIL(call->error, ERR_NOT_FOUND, "%s: no longer there", path);
    return error_prefix(call->error, "%s", path);
}

enum status link_new(const struct call *call, struct node *folder, const char *name,
                     const char *target, struct node **link)
{
    char dotted[NAME_MAX + 1];
    snprintf(dotted, sizeof dotted, ".%s", name);
    struct node_plan plan = {.kind = NODE_LINK, .name = name, .detail = target ? target : dotted};
    return node_new(folder, &plan, link, call->error);
}

/* A user may hold a folder open that they could no longer reach. */
static enum status check_table_reachable(const struct call *call, const struct node *node)
{
    if (!call->request->user || node->kind == NODE_FOLDER)
        return OK;
    struct place place;
    enum status status = call_find(call, node_origin(node)->detail, R_OK, &place);
    return status == OK || tree_is_fault(call->error) ? OK : status;
}

static enum status end_call(const struct call *call, enum status status)
{
    held_table_release(call->held);
    return status;
}

enum status tree_lookup(struct tree *tree, struct node *folder, const char *name,
                        struct request *request, struct node **child, struct error *error)
{
    const struct call call = {tree, request, error, &(struct held_table){0}};
    if (!node_is_folder(folder))
        return FAIL(error, ERR_NOT_FOUND, "%s is not a folder", folder->name);
    if (!folder->parent && strcmp(name, CONTROL_NAME) == 0)
        return control_new(folder, child, error);
    TRY(check_table_reachable(&call, folder));
    return end_call(&call, folder_kinds[folder->kind].lookup(&call, folder, name, child));
}

enum status tree_list(struct tree *tree, struct node *folder, struct request *request,
                      tree_entry_fn *visit, void *context, struct error *error)
{
    const struct call call = {tree, request, error, &(struct held_table){0}};
    const struct lister lister = {visit, context};
    TRY(check_table_reachable(&call, folder));
    list_fn *list = folder_kinds[folder->kind].list;
    return list ? end_call(&call, list(&call, folder, &lister)) : OK;
}

static bool find_origin(struct tree *tree, const struct node *node, struct place *place)
{
    struct error ignored;
    struct request own = {0};
    const struct call call = {tree, &own, &ignored, NULL};
    return node->kind != NODE_CONTROL && node->kind != NODE_STATUS &&
           call_find(&call, node_origin(node)->detail, 0, place) == OK;
}

struct node_facts tree_facts(struct tree *tree, const struct node *node)
{
    struct place place;
    if (!node_is_folder(node) || !find_origin(tree, node, &place))
        return node->facts;
    return node_facts_shown(node->kind, node_facts_of(&place.facts));
}

void tree_acl(struct tree *tree, const struct node *node, struct acl *acl)
{
    struct place place;
    if (!find_origin(tree, node, &place) || !acl_read(place.path, acl)) {
        acl->count = 0;
        return;
    }
    for (size_t i = 0; i < acl->count; i++) {
        struct node_facts facts = {.mode = (place.facts.mode & S_IFMT) | acl->entries[i].rights};
        acl->entries[i].rights = node_facts_shown(node->kind, facts).mode & S_IRWXO;
    }
}

/* The text was checked against the rights of whoever looked it up. */
static enum status detail_content(const struct call *call, const struct node *file,
                                  struct content **content)
{
    if (call->request->user) {
        struct node *again;
        TRY(tree_lookup(call->tree, file->parent, file->name, call->request, &again, call->error));
        node_release(&again);
    }
    struct buffer text = {0};
    buffer_append_text(&text, file->detail);
    return content_from_buffer(&text, content, call->error);
}

enum status tree_content(struct tree *tree, struct node *file, struct request *request,
                         struct content **content, struct error *error)
{
    static content_fn *const makers[] = {
        [NODE_TABLE_TEXT] = table_text_content,
        [NODE_COLUMN_TEXT] = column_content,
        [NODE_SHEET] = sheet_content,
        [NODE_VALUE] = value_content,
        [NODE_SCHEMA] = description_content,
        [NODE_METADATA] = description_content,
        [NODE_README] = description_content,
        [NODE_SQL_SCHEMA] = description_content,
        [NODE_SOURCE_FILE] = source_file_content,
        [NODE_HISTORY] = history_content,
        [NODE_ERRORS] = detail_content,
        [NODE_STATUS] = detail_content,
    };
    const struct call call = {tree, request, error, &(struct held_table){0}};
    enum status status = file->kind < NODE_SOURCE_FILE ? tables_of_file(&call, file) : OK;
    return end_call(&call, status == OK ? makers[file->kind](&call, file, content) : status);
}

bool tree_is_fault(const struct error *error)
{
    return status_is_lasting(error->status) || error_is_absence(error) ||
           error->system_code == EACCES || error->system_code == EPERM;
}

void tree_report(struct tree *tree, const struct node *node, const struct error *error)
{
    faults_add(tree->faults, tree_is_fault(error) ? node->version : (struct version){0}, error);
}

void tree_report_sound(struct tree *tree, const struct node *file)
{
    if (file->kind == NODE_TABLE_TEXT)
        faults_mend(tree->faults, file->version.table);
}
