#include "dataset/lake/log_json.h"

#include "base/waiter.h"

enum status log_json_parse(struct span text, json_t **json, struct error *error)
{
    struct cursor cursor = cursor_over(text);
    *json = NULL;
    return json_parse(&cursor, JSON_ALLOW_NUL, json, error);
}

enum status log_json_next(struct cursor *cursor, json_t **json, struct error *error)
{
    while (cursor->left && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor_take(cursor, 1);
    *json = NULL;
    TRY(waiter_check(error));
    /* Binary partition values may hold NUL. */
    return cursor->left ? json_parse(cursor, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, json, error)
                        : OK;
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
    *copy = arena_copy(arena, json_span(value));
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
