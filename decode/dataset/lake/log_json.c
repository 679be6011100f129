#include "dataset/lake/log_json.h"

#include <errno.h>

static enum status load(struct span text, size_t flags, json_t **json, size_t *used,
                        struct error *error)
{
    json_error_t details;
    errno = 0;
    /* Binary partition values may hold NUL. */
    *json = json_loadb(text.size ? (const char *)text.data : "", text.size, flags | JSON_ALLOW_NUL,
                       &details);
    /* jansson reports some failed allocations as faults of syntax, and overlooks others. */
    if (errno == ENOMEM) {
        json_decref(*json);
        *json = NULL;
        return error_memory(error);
    }
    if (!*json)
        return FAIL(error, ERR_CORRUPT, "not valid JSON: %s", details.text);
    *used = (size_t)details.position;
    return OK;
}

enum status log_json_parse(struct span text, json_t **json, struct error *error)
{
    size_t used;
    return load(text, 0, json, &used, error);
}

enum status log_json_next(struct cursor *cursor, json_t **json, struct error *error)
{
    while (cursor->left && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor_take(cursor, 1);
    *json = NULL;
    size_t used = 0;
    if (cursor->left)
        TRY(load((struct span){cursor->at, cursor->left}, JSON_DISABLE_EOF_CHECK, json, &used,
                 error));
    cursor_take(cursor, used);
    return OK;
}

struct span log_json_span(const json_t *value)
{
    return (struct span){(const uint8_t *)json_string_value(value), json_string_length(value)};
}

const char *log_json_text(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

int64_t log_json_integer(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

json_t *log_json_member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

enum status log_json_copy(const json_t *value, const char *what, struct arena *arena,
                          struct span *copy, struct error *error)
{
    if (!json_is_string(value))
        return FAIL(error, ERR_CORRUPT, "%s is missing or not a string", what);
    *copy = arena_copy(arena, log_json_span(value));
    return copy->data ? OK : arena_error(arena, error);
}

enum status log_json_field_id(const json_t *object, const char *key, int32_t *id,
                              struct error *error)
{
    int64_t number = log_json_integer(object, key, INT64_MAX);
    if (number <= INT32_MIN || number > INT32_MAX)
        return FAIL(error, ERR_CORRUPT, "%s is missing or not a field id", key);
    *id = (int32_t)number;
    return OK;
}
