/* The text of _versions/history.csv. */
#pragma once

#include "base/buffer.h"

#define HISTORY_HEADER "version,timestamp,operation,current\n"
#define HISTORY_NO_TIME INT64_MIN

struct history_line {
    int64_t version;
    int64_t millis;        /* since 1970, or HISTORY_NO_TIME */
    struct span operation; /* `data` is NULL if the log does not say */
    bool current;
};

typedef enum status history_line_fn(void *context, struct history_line line, struct error *error);

MUST_CHECK enum status history_append(struct buffer *out, struct history_line line,
                                      struct error *error);

/* Reads a version's name: a number as history.csv prints it, and in no other spelling. */
bool history_parse_version(const char *name, int64_t *version);
