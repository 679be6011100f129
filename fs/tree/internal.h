/* What the files of tree/ share. */
#pragma once

#include "base/place.h"
#include "fs/tree/column_names.h"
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

/* A table that is pinned in the cache; see tables.h. */
struct held_table {
    struct cache_entry *entry;
    struct table *table;
    struct cache_entry *column_names; /* or NULL until they are asked for */
    /* These are set even if the table is broken. */
    struct version version;
    struct node_facts facts;
};

/* The arguments that every step of a lookup or a listing needs. */
struct call {
    struct tree *tree;
    struct request *request;
    struct error *error;
    struct held_table *held; /* starts zeroed, and is released when the call ends */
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

/* Each kind of file. Those of a table find it in call->held, prepared. */
typedef enum status content_fn(const struct call *call, const struct node *file,
                               struct content **content);

content_fn table_text_content, column_content, sheet_content, value_content, description_content,
    source_file_content, history_content;

/* A view of `table`, in the format that the file's name gives. */
MUST_CHECK enum status table_view_new(const struct call *call, const struct node *file,
                                      struct table *table, struct content **content);

/* The file names of the held table's columns. They outlive tables, so do not use `columns`. */
MUST_CHECK enum status columns_get_names(const struct call *call,
                                         const struct column_names **names);

/* The position among them of a name without its extension, or ERR_NOT_FOUND. */
MUST_CHECK enum status columns_find(const struct call *call, struct span name, size_t *index);

/* Lists "stem.csv" and its kin, in the formats that the user has chosen. */
MUST_CHECK enum status format_list(const struct call *call, const char *stem,
                                   const struct lister *lister);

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
