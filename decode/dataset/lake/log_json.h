/* The JSON of logs and metadata, through jansson. Every getter takes NULL for its object. */
#pragma once

#include "base/arena.h"
#include "base/json_parse.h"

/* The caller owns `*json`, which is NULL after a failure. */
MUST_CHECK enum status log_json_parse(struct span text, json_t **json, struct error *error);

/* The next of several documents, or NULL once only white space is left. */
MUST_CHECK enum status log_json_next(struct cursor *cursor, json_t **json, struct error *error);

/* A member that is a string with no NUL in it, or NULL. */
const char *log_json_text(const json_t *object, const char *key);

/* A member that is an integer, or `otherwise`. */
int64_t log_json_integer(const json_t *object, const char *key, int64_t otherwise);

/* A member that is there and not null, or NULL. */
json_t *log_json_member(const json_t *object, const char *key);

/* Copies a string into `arena`. `what` names it in the message if it is something else. */
MUST_CHECK enum status log_json_copy(const json_t *value, const char *what, struct arena *arena,
                                     struct span *copy, struct error *error);

/* A member that must be a field id. */
MUST_CHECK enum status log_json_field_id(const json_t *object, const char *key, int32_t *id,
                                         struct error *error);
