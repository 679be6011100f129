/* Targets for Delta Lake and Iceberg. */
#include "dataset/dataset.h"
#include "dataset/iceberg/avro.h"
#include "dataset/lake/deletion_vector.h"
#include "fuzz.h"

#define MOST_FILES 16
#define FILE_ROWS (1 << 20)

/* The input is an Avro container file. */
void fuzz_avro(struct span input)
{
    struct avro_memo memo = {0};
    struct avro_reader reader;
    struct error error;
    if (avro_open(&reader, input, &memo, &error) == OK) {
        struct buffer numbers = {0};
        for (const struct avro_value *record;
             avro_next(&reader, &record, &error) == OK && record;) {
            const struct avro_value *array = avro_field(record, "y");
            numbers.size = 0;
            if (array && avro_integers(array, &numbers, &error) != OK)
                break;
        }
        buffer_release(&numbers);
    }
    avro_release(&reader);
    arena_release(&memo.arena);
}

/* The input is a cardinality in four bytes, and a deletion vector without its frame. */
void fuzz_vector(struct span input)
{
    struct cursor in = cursor_over(input);
    uint64_t cardinality = cursor_u32(&in);
    struct row_set rows = {.file_rows = FILE_ROWS};
    struct error error;
    if (deletion_vector_decode(cursor_rest(&in), cardinality, &rows, &error) == OK) {
        for (size_t i = 0; i < rows.words.size; i++)
            cardinality -= (uint64_t)__builtin_popcount(rows.words.data[i]);
        REQUIRE(cardinality == 0);
    }
    buffer_release(&rows.words);
}

/* The input is a table's files with SEPARATOR between them: each a line of its name, then bytes. */
void fuzz_lake(struct span input)
{
    const char *folder = fuzz_empty_folder();
    struct cursor in = cursor_over(input);
    for (unsigned files = 0; in.left && files < MOST_FILES; files++) {
        struct span name = fuzz_take_until(&in, "\n");
        fuzz_write(folder, name, fuzz_take_until(&in, SEPARATOR));
    }

    struct cache *cache = cache_new(budget_make(MIB, 0, 1));
    struct table *table = NULL;
    struct table *history = NULL;
    struct error error;
    REQUIRE(cache);
    if (dataset_open(cache, (struct dataset_address){.folder = folder}, &table, &error) == OK)
        fuzz_read_table(table);
    if (dataset_history(cache, folder, &history, &error) == OK)
        fuzz_read_table(history);
    table_release(&history);
    table_release(&table);
    cache_free(cache);
}
