#include "dataset/lake/history.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/common.h"
#include "dataset/lake/json_type.h"
#include "table/memory/memory_table.h"
#include "table/memory/packing.h"

enum status history_append(void *rows, struct history_line line, struct error *error)
{
    packing_append_word(rows, &line.version);
    packing_append_word(rows, line.millis == HISTORY_NO_TIME ? NULL : &line.millis);
    packing_append(rows, line.operation);
    packing_append(rows, (struct span){&(uint8_t){line.current}, 1});
    return buffer_check(rows, error);
}

static enum status fill(const struct memory_table *history, struct packed_rows *rows,
                        struct memory_limit *limit, struct error *error)
{
    (void)limit;
    struct buffer copy = {0};
    buffer_append_span(&copy, *(const struct span *)history->context);
    return packed_rows_take(rows, &copy, error);
}

enum status history_table_new(struct cache *cache, struct span rows, struct table **table,
                              struct error *error)
{
    static const struct memory_table_ops ops = {.fill = fill};
    const struct memory_column columns[] = {
        {"version", TYPE_OF_INT64, false},
        {"timestamp", TYPE_OF_TIMESTAMP(UNIT_MILLIS, true), true},
        {"operation", TYPE_OF_STRING, true},
        {"current", {.kind = TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN}, false},
    };
    struct memory_table history = {.table.cache = cache, .ops = &ops};
    digest_add_text(&history.table.id, "history");
    digest_add_span(&history.table.id, rows);
    history.context = constant_of_bytes(rows, &history.table.arena);
    if (history.context && memory_schema_make(columns, COUNT_OF(columns), &history.table.arena,
                                              &history.schema, error) == OK)
        return memory_table_new(&history, table, error);
    arena_release(&history.table.arena);
    return error_memory(error);
}

bool history_parse_version(const char *name, int64_t *version)
{
    char spelling[sizeof "-9223372036854775808"];
    *version = strtoll(name, NULL, 10);
    snprintf(spelling, sizeof spelling, "%" PRId64, *version);
    return strcmp(name, spelling) == 0;
}
