/*
 * The tree that users see: one resolver and one lister for the mount and for the commands.
 * Thread-safe. Nothing here keeps a source open, and only tree_list() of sheets/, and files/,
 * decode.
 */
#pragma once

#include "base/access.h"
#include "fs/tree/node.h"
#include "text/dialect.h"
#include "view/content.h"
#include "view/engine.h"

struct tree;

/* The text formats, in the order in which they are listed. */
enum format {
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_TXT,
    FORMAT_JSONL,
    FORMAT_COUNT,
};

struct tree_options {
    struct engine_options engine;
    struct text_options text;
    uint64_t sheet_rows;       /* 0 for the default */
    bool listed[FORMAT_COUNT]; /* the others can be opened but are not listed */
    bool list_table_only;
    bool logs_faults;           /* a command leaves this off, and prints each failure itself */
    const char *working_folder; /* a command's SOURCE, for the tables below it; may be NULL */
};

/* A part of the listing of a NODE_VALUES, which may be too long to make at once. */
struct list_page {
    uint64_t place; /* 0 at the start; moves on to what follows each entry before that is visited */
    uint64_t most;  /* entries */
};

/* Who is asking. Set `user` and zero the rest. One thread uses it at a time. */
struct request {
    const struct user *user; /* whose rights to check at the source; NULL for our own */
    struct list_page *page;  /* optional */

    /*
     * If a table's version is slow to find, a lookup gives a provisional file. Its content does the
     * waiting, and then fails with ERR_CHANGED, after which a lookup is quick.
     */
    bool is_hurried;

    /* A request sees one version of a table, however many calls it makes. */
    struct node *base;
    struct cache_entry *base_entry;
};

void request_release(struct request *request);

/* The extension, without the dot. */
const char *format_name(enum format format);

/* What `options` points to must outlive the tree. Starts no threads. */
MUST_CHECK enum status tree_new(const struct tree_options *options, struct tree **tree,
                                struct error *error);
/* Every request and content must have been released. */
void tree_free(struct tree *tree);

struct engine *tree_engine(const struct tree *tree);
bool tree_lists_format(const struct tree *tree, enum format format);

/* The top of a tree: a mirrored folder, or the table folder of a file of any name. */
MUST_CHECK enum status tree_root(const char *source, struct node **root, struct error *error);

/*
 * Follows a path that starts among real files and may go on into the tree, such as
 * data/trips.parquet/table.csv. Failures name the path.
 */
MUST_CHECK enum status tree_resolve(struct tree *tree, const char *path, struct request *request,
                                    struct node **node, struct error *error);

/*
 * A child of a folder, listed or not. Every name that a table could have exists in one that is
 * broken, and fails when it is read, so that a glob cannot skip it.
 */
MUST_CHECK enum status tree_lookup(struct tree *tree, struct node *folder, const char *name,
                                   struct request *request, struct node **child,
                                   struct error *error);

/* Replaces `*node` by what the relative `path` leads to from there, following links. */
MUST_CHECK enum status tree_descend(struct tree *tree, struct node **node, const char *path,
                                    struct request *request, struct error *error);

/* `type` is S_IFDIR, S_IFREG or S_IFLNK; or 0 if only a lookup can tell. */
typedef enum status tree_entry_fn(void *context, const char *name, mode_t type,
                                  struct error *error);

MUST_CHECK enum status tree_list(struct tree *tree, struct node *folder, struct request *request,
                                 tree_entry_fn *visit, void *context, struct error *error);

/* Owner, mode and times as the source has them now. A file keeps those of its version. */
struct node_facts tree_facts(struct tree *tree, const struct node *node);

/* The source's ACL, with the rights that the node's mode would show. */
void tree_acl(struct tree *tree, const struct node *node, struct acl *acl);

/* The bytes of a file node, or ERR_CHANGED if its version is gone. */
MUST_CHECK enum status tree_content(struct tree *tree, struct node *file, struct request *request,
                                    struct content **content, struct error *error);

/* Whether a failure says something about a table, rather than about a request or a moment. */
bool tree_is_fault(const struct error *error);

/* Logs a failure once. If it is a fault and `node` is a table's file, it goes to error.txt. */
void tree_report(struct tree *tree, const struct node *node, const struct error *error);

/* Says that a file was sized, so that faults which can be mended leave its error.txt. */
void tree_report_sound(struct tree *tree, const struct node *file);
