#include "value/zone_names.h"

#include <pthread.h>
#include <stdio.h>

#include "base/buffer.h"
#include "value/reading.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer loaded; /* an array of pointers to zones */

static bool is_utc(struct span name)
{
    return text_is_word(name, "UTC") || span_is(name, "Etc/UTC") || span_is(name, "GMT") ||
           span_is(name, "Z");
}

static bool parse_offset(struct span name, int32_t *minutes)
{
    struct cursor in = cursor_over(name);
    struct cursor prefixed = in;
    if (is_utc(cursor_take(&prefixed, strlen("UTC"))))
        in = prefixed;
    if (read_at_digit(&in))
        return false;
    int sign = read_sign(&in);
    int64_t size = read_number(&in, 2, 0, 23) * 60;
    if (read_if(&in, ":") || in.left)
        size += read_number(&in, 2, 0, 59);
    *minutes = (int32_t)(sign * size);
    return read_all(&in);
}

/* So that files cannot fill memory with ever new spellings of one path. */
static bool is_plain_path(const char *name)
{
    return name[0] != '/' && !strchr(name, '.') && !strstr(name, "//");
}

/* `minutes` is 0 for a zone of the database. */
static enum status find_or_load(const char *name, int32_t minutes, const struct time_zone **zone,
                                struct error *error)
{
    const struct time_zone *const *zones = (const void *)loaded.data;
    for (size_t i = 0; i < loaded.size / sizeof(void *); i++) {
        if (strcmp(zone_name(zones[i]), name) == 0) {
            *zone = zones[i];
            return OK;
        }
    }
    loaded.failed = false;
    if (!buffer_reserve(&loaded, sizeof(void *)))
        return error_memory(error);
    struct time_zone *made = NULL;
    TRY(minutes ? zone_new_fixed(name, minutes * SECONDS_PER_MINUTE, &made, error)
                : zone_load(name, &made, error));
    buffer_append(&loaded, (const void *)&made, sizeof(void *));
    *zone = made;
    return OK;
}

enum status zone_find(struct span name, const struct time_zone **zone, struct error *error)
{
    int32_t minutes = 0;
    bool is_offset = parse_offset(name, &minutes);
    if (is_offset ? minutes == 0 : is_utc(name)) {
        *zone = NULL;
        return OK;
    }
    char text[ZONE_NAME_ROOM];
    if (is_offset)
        snprintf(text, sizeof text, "%c%02d:%02d", minutes < 0 ? '-' : '+',
                 MAX(minutes, -minutes) / 60, MAX(minutes, -minutes) % 60);
    else
        snprintf(text, sizeof text, "%.*s", SPAN_PRINT(name));
    if (!is_offset && (!span_is(name, text) || !is_plain_path(text)))
        return FAIL(error, ERR_USAGE, "unknown time zone \"%s\"", text);

    pthread_mutex_lock(&lock);
    enum status status = find_or_load(text, is_offset ? minutes : 0, zone, error);
    pthread_mutex_unlock(&lock);
    return status;
}
