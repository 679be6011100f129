/* A place in the tree. Immutable once returned, counted, and small: it holds no table. */
#pragma once

#include <limits.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/file_facts.h"

enum node_kind {
    /* Folders. They stay the same node while their sources change. */
    NODE_FOLDER,   /* mirrors a real folder, which may be a lake */
    NODE_VERSIONS, /* _versions */
    NODE_CONTROL,  /* .parquetfs */
    NODE_STEP,     /* rows, select, where */
    NODE_COLUMNS,
    NODE_SHEETS,
    NODE_FILES,
    NODE_VALUES, /* files/COLUMN */
    /* Table folders. */
    NODE_FILE_TABLE,
    NODE_ALL_TABLE,
    NODE_VERSION_TABLE,
    NODE_STEP_TABLE,
    /* A symbolic link, which tools that walk the tree pass by. */
    NODE_LINK,
    /* Files of a table. A changed source makes another node. */
    NODE_TABLE_TEXT,
    NODE_COLUMN_TEXT,
    NODE_SHEET,
    NODE_VALUE,
    NODE_SCHEMA,
    NODE_METADATA,
    NODE_README,
    NODE_SQL_SCHEMA,
    /* Other files. */
    NODE_SOURCE_FILE, /* one of the source that is not Parquet */
    NODE_HISTORY,
    NODE_ERRORS,
    NODE_STATUS,
};

struct node_facts {
    uid_t owner;
    gid_t group;
    mode_t mode; /* as the mount shows it, with the type */
    struct timespec modified;
    uint64_t source_bytes; /* UINT64_MAX unless the source is one file; a NODE_VALUE's size */
};

/* One version of a table folder's rows, and of the file or data set below its steps. */
struct version {
    struct digest table;
    struct digest base;
};

struct node {
    struct node *parent; /* retained; NULL for the root */
    atomic_uint references;
    enum node_kind kind;
    struct digest id; /* equal ids mean the same folder, or files of the same bytes */
    struct node_facts facts;
    struct version version; /* files of a table */
    bool is_provisional;    /* see struct request */
    /*
     * NODE_FOLDER: its real path. NODE_FILE_TABLE, NODE_SOURCE_FILE: its path, of which only the
     * last name may be a link. NODE_LINK: its target. NODE_ERRORS, NODE_STATUS: the text. Otherwise
     * empty.
     */
    const char *detail;
    char name[];
};

/* What a new node is made from. `facts` are the source's; NULL copies the parent's. */
struct node_plan {
    enum node_kind kind;
    const char *name;
    const char *detail; /* may be NULL */
    const struct node_facts *facts;
    struct version version;
};

MUST_CHECK enum status node_new(struct node *parent, const struct node_plan *plan,
                                struct node **node, struct error *error);
struct node *node_retain(struct node *node);
/* Clears the pointer. NULL is fine. */
void node_release(struct node **node);

struct node_facts node_facts_of(const struct file_facts *source);

/* The source's facts with the mode that a node of this kind shows for them. */
struct node_facts node_facts_shown(enum node_kind kind, struct node_facts source);

/* The mirrored folder or file that the node is, or is made from. */
const struct node *node_origin(const struct node *node);

/* Its path from the root, for messages; cut at the start if it is too long. */
const char *node_path(const struct node *node, char room[PATH_MAX]);

static inline bool node_is_folder(const struct node *node)
{
    return node->kind < NODE_LINK;
}

static inline bool node_is_file(const struct node *node)
{
    return node->kind > NODE_LINK;
}

static inline bool node_is_table(const struct node *node)
{
    return node->kind >= NODE_FILE_TABLE && node->kind <= NODE_STEP_TABLE;
}
