#include "dataset/lake/history.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/lake/json_type.h"
#include "value/escape.h"
#include "value/scalar.h"

static struct escaping csv_escaping;

static const char *double_quote(uint8_t byte, char scratch[8])
{
    (void)scratch;
    return byte == '"' ? "\"\"" : NULL;
}

static void init_escaping(void)
{
    const struct escape_rules rules = {
        .replace = double_quote, .quote_for = ",\"\r\n", .quote_empty = true};
    escaping_init(&csv_escaping, &rules, false);
}

static enum status append_time(struct buffer *out, int64_t millis, struct error *error)
{
    static const struct type type = TYPE_OF_TIMESTAMP(UNIT_MILLIS, true);
    const int64_t padded[1 + SLACK / sizeof(int64_t)] = {millis};
    struct arena arena = {0};
    struct span text;
    enum status status =
        scalar_write(&type, &(struct scalar_options){0}, padded, 1, &arena, &text, error);
    if (status == OK)
        buffer_append_span(out, text);
    arena_release(&arena);
    return status;
}

enum status history_append(struct buffer *out, struct history_line line, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_escaping);

    buffer_printf(out, "%" PRId64 ",", line.version);
    if (line.millis != HISTORY_NO_TIME)
        TRY(append_time(out, line.millis, error));
    buffer_append_byte(out, ',');
    if (line.operation.data)
        escape_append(&csv_escaping, line.operation, out);
    buffer_append_text(out, line.current ? ",true\n" : ",false\n");
    return buffer_check(out, error);
}

bool history_parse_version(const char *name, int64_t *version)
{
    char spelling[sizeof "-9223372036854775808"];
    *version = strtoll(name, NULL, 10);
    snprintf(spelling, sizeof spelling, "%" PRId64, *version);
    return strcmp(name, spelling) == 0;
}
