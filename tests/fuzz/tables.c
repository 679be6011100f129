/* Targets that read whole tables. */
#include "fuzz.h"
#include "table/step.h"
#include "text/describe.h"

#define CACHE_BYTES MIB

static void check_descriptions(struct table *table)
{
    struct buffer text = {0};
    struct error error;
    if (describe_schema(table, &text, &error) == OK &&
        describe_metadata(table, &text, &error) == OK)
        fuzz_check_text(buffer_span(&text));
    buffer_release(&text);
}

/* Filters are what reads statistics, page indexes and Bloom filters. */
static void read_filtered(struct table *table)
{
    static const char *const conditions[] = {"a=2", "a>2", "a=", "a={1,3}", "*=2", "*~2"};
    static const struct scalar_options defaults;
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        struct table *filtered;
        struct error error;
        if (step_apply(table, "where", conditions[i], &defaults, &filtered, &error) != OK)
            continue;
        fuzz_read_table(filtered);
        table_release(&filtered);
    }
}

/* The input is a Parquet file. */
void fuzz_file(struct span input)
{
    struct cache *cache = cache_new(budget_make(CACHE_BYTES, 0, 1));
    REQUIRE(cache);
    struct table *table = fuzz_file_table(cache, input);
    struct error error;
    if (table_prepare(table, &error) == OK) {
        fuzz_read_table(table);
        read_filtered(table);
        check_descriptions(table);
    }
    table_release(&table);
    cache_free(cache);
}
