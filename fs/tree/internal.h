/* What the files of tree/ share. */
#pragma once

#include <locale.h>

#include "base/place.h"
#include "fs/tree/faults.h"
#include "fs/tree/tree.h"
#include "sheet/sheet.h"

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
    locale_t unicode;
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

static inline enum status lister_add(const struct lister *lister, const char *name, bool is_folder,
                                     struct error *error)
{
    return lister->visit(lister->context, name, is_folder, error);
}

/* The real file at a path whose folder is real, if the caller has the rights `wanted` there. */
MUST_CHECK enum status call_find(const struct call *call, const char *path, int wanted,
                                 struct place *place);

/* The same for a source that was there before. Failures name it. */
MUST_CHECK enum status call_find_source(const struct call *call, const char *path, int wanted,
                                        struct place *place);

/* Splits "stem.csv" and its kin. */
bool format_split(const char *name, struct span *stem, enum format *format);

/* Each kind of folder, in folder.c and the *_folder.c files. */
typedef enum status lookup_fn(const struct call *call, struct node *folder, const char *name,
                              struct node **child);
typedef enum status list_fn(const struct call *call, struct node *folder,
                            const struct lister *lister);

lookup_fn folder_lookup, versions_lookup, control_lookup, table_folder_lookup, step_lookup,
    columns_lookup, sheets_lookup;
list_fn folder_list, versions_list, control_list, table_folder_list, columns_list, sheets_list;

/* Each kind of file. `label` names it in progress reports. */
typedef enum status content_fn(const struct call *call, const struct node *file,
                               struct table *table, const char *label, struct content **content);

content_fn table_text_content, column_content, sheet_content;

MUST_CHECK enum status description_content(const struct call *call, const struct node *file,
                                           struct table *table, struct content **content);
MUST_CHECK enum status history_content(const struct call *call, const struct node *file,
                                       struct content **content);

/* Takes a new table folder, and passes it on unless its step or version does not exist. */
MUST_CHECK enum status table_folder_confirm(const struct call *call, struct node *folder,
                                            struct node **confirmed);

MUST_CHECK enum status control_new(struct node *root, struct node **folder, struct error *error);
