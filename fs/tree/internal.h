/* What the files of tree/ share. */
#pragma once

#include "base/place.h"
#include "fs/tree/faults.h"
#include "fs/tree/tree.h"
#include "sheet/sheet.h"

#define TABLE_STEM "table"
#define ALL_NAME "_all"
#define CONTROL_NAME ".parquetfs"
#define VERSIONS_NAME "_versions"

struct tree {
    struct tree_options options;
    struct engine *engine;
    struct cache *cache;
    struct style *styles[FORMAT_COUNT];
    struct sheets *sheets;
    struct faults *faults;
};

/* The arguments that every step of a lookup or a listing needs. */
struct call {
    struct tree *tree;
    struct request *request;
    struct error *error;
};

struct lister {
    tree_entry_fn *visit;
    void *context;
};

static inline enum status lister_add(const struct lister *lister, const char *name, mode_t type,
                                     struct error *error)
{
    return lister->visit(lister->context, name, type, error);
}

/* The real file at a path whose folder is real, if the caller has the rights `wanted` there. */
MUST_CHECK enum status call_find(const struct call *call, const char *path, int wanted,
                                 struct place *place);

/* The same for a source that was there before. Failures name it. */
MUST_CHECK enum status call_find_source(const struct call *call, const char *path, int wanted,
                                        struct place *place);

/*
 * Tools that walk a tree do not follow links, so all but one copy of each row is listed as a link.
 * Its target has the same name after a dot, unless `target` is given, and is not listed.
 */
MUST_CHECK enum status link_new(const struct call *call, struct node *folder, const char *name,
                                const char *target, struct node **link);

static inline const char *link_name_of(const char *target)
{
    return target + (target[0] == '.');
}

/* Splits "stem.csv" and its kin. */
bool format_split(const char *name, struct span *stem, enum format *format);

/* Each kind of folder, in folder.c and the *_folder.c files. */
typedef enum status lookup_fn(const struct call *call, struct node *folder, const char *name,
                              struct node **child);
typedef enum status list_fn(const struct call *call, struct node *folder,
                            const struct lister *lister);

lookup_fn folder_lookup, versions_lookup, control_lookup, table_folder_lookup, step_lookup,
    columns_lookup, sheets_lookup, files_lookup, values_lookup;
list_fn folder_list, versions_list, control_list, table_folder_list, columns_list, sheets_list,
    files_list, values_list;

/* Each kind of file. `label` names it in progress reports. */
typedef enum status content_fn(const struct call *call, const struct node *file,
                               struct table *table, const char *label, struct content **content);

content_fn table_text_content, column_content, sheet_content;

MUST_CHECK enum status description_content(const struct call *call, const struct node *file,
                                           struct table *table, struct content **content);
MUST_CHECK enum status value_content(const struct call *call, const struct node *file,
                                     struct table *table, struct content **content);
MUST_CHECK enum status source_file_content(const struct call *call, const struct node *file,
                                           struct content **content);
MUST_CHECK enum status history_content(const struct call *call, const struct node *file,
                                       struct content **content);

/* Pins the `struct column_names` of a prepared table. */
MUST_CHECK enum status columns_pin_names(const struct call *call, struct table *table,
                                         struct cache_entry **entry);

/* Whether a table has a binary column. */
bool files_are_listed(const struct field *schema);

void readme_write(const struct field *schema, struct buffer *out);
MUST_CHECK enum status sql_schema_write(const struct call *call, const char *title,
                                        const struct field *schema, struct buffer *out);

/* A folder that stands in for the files of the real one above it, if the caller may enter that. */
MUST_CHECK enum status folder_new_stand_in(const struct call *call, struct node *parent,
                                           enum node_kind kind, const char *name,
                                           struct node **child);

/* The real folder that a node is made from, if the caller has the rights `wanted` there. */
MUST_CHECK enum status folder_enter(const struct call *call, const struct node *node, int wanted,
                                    struct place *place);

MUST_CHECK enum status control_new(struct node *root, struct node **folder, struct error *error);
