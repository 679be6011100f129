/* Failures that carry their context. Failing allocates nothing. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"

enum status {
    OK = 0,
    /* The data's fault: the same request will fail again. */
    ERR_CORRUPT,
    ERR_UNSUPPORTED,
    ERR_LIMIT,
    /* The request's fault. */
    ERR_NOT_FOUND, /* no such path, or a mistake in a step */
    ERR_USAGE,
    ERR_DENIED,
    /* The moment's fault: never remembered. */
    ERR_IO,
    ERR_CHANGED, /* the source is no longer the one that was opened */
    ERR_MEMORY,
    ERR_CANCELLED,
    /* No fault: a scan tries again with fewer rows, so this never leaves one. */
    ERR_BATCH_FULL,
};

struct error {
    enum status status;
    int system_code; /* errno, or 0 if no system call failed */
    char text[1024]; /* "file: column: row group: cause"; may hold users' raw bytes */
};

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        enum status try_status_ = (call);                                                          \
        if (UNLIKELY(try_status_ != OK))                                                           \
            return try_status_;                                                                    \
    } while (0)

void error_describe(struct error *error, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4) __attribute__((cold));

/* Fills `error` and yields `code`. A macro, so that analysers can see that it is not OK. */
#define FAIL(error, code, ...) (error_describe(error, code, __VA_ARGS__), (enum status)(code))

static inline enum status error_memory(struct error *error)
{
    return FAIL(error, ERR_MEMORY, "out of memory");
}

void error_describe_system(struct error *error, int code, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* The status of an error that has been filled. It tells analysers that this is never OK. */
static inline enum status error_status(const struct error *error)
{
    if (error->status == OK)
        __builtin_unreachable();
    return error->status;
}

/* Describes a failed system call as "<format>: <strerror>". Never yields ERR_NOT_FOUND. */
#define error_system(error, ...) (error_describe_system(error, __VA_ARGS__), error_status(error))

/* Puts "<format>: " before the text, for what only this layer knows. Yields the same status. */
#define error_prefix(error, ...) (error_add_context(error, __VA_ARGS__), error_status(error))

static inline bool status_is_lasting(enum status status)
{
    return status == ERR_CORRUPT || status == ERR_UNSUPPORTED || status == ERR_LIMIT;
}
