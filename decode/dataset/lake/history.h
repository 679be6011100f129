/* The table behind _versions/history.csv. */
#pragma once

#include "table/table.h"

#define HISTORY_NO_TIME INT64_MIN

struct history_line {
    int64_t version;
    int64_t millis;        /* since 1970, or HISTORY_NO_TIME */
    struct span operation; /* `data` is NULL if the log does not say */
    bool current;
};

typedef enum status history_line_fn(void *context, struct history_line line, struct error *error);

/* Adds a line to a `struct buffer` of rows. */
MUST_CHECK history_line_fn history_append;

/* A table of a copy of such rows. It cannot name its sources. */
MUST_CHECK enum status history_table_new(struct cache *cache, struct span rows,
                                         struct table **table, struct error *error);

/* Reads a version's name: a number as history.csv prints it, and in no other spelling. */
bool history_parse_version(const char *name, int64_t *version);
