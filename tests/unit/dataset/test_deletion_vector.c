#include "../support.h"

#include <roaring/roaring.h>

#include "dataset/lake/deletion_vector.h"

#define ROWS 200000
#define HEADER_BYTES 16
#define MUTATIONS 3000

/* An array, a bitset and then, if `with_runs`, a run container. */
static bool is_deleted(uint32_t row, bool with_runs)
{
    if (row < 1 << 16)
        return row % 5000 == 3;
    return row < 2 << 16 ? row % 13 == 0 : with_runs && row >= 140000 && row < 141000;
}

static struct buffer make_vector(bool with_runs, uint64_t *cardinality)
{
    roaring_bitmap_t *bitmap = roaring_bitmap_create();
    for (uint32_t row = 0; row < ROWS; row++) {
        if (is_deleted(row, with_runs))
            roaring_bitmap_add(bitmap, row);
    }
    roaring_bitmap_run_optimize(bitmap);
    *cardinality = roaring_bitmap_get_cardinality(bitmap);

    struct buffer bytes = {0};
    buffer_append(&bytes, "\xd1\xd3\x39\x64\1\0\0\0\0\0\0\0\0\0\0\0", HEADER_BYTES);
    char *room = (char *)buffer_reserve(&bytes, roaring_bitmap_portable_size_in_bytes(bitmap));
    bytes.size += roaring_bitmap_portable_serialize(bitmap, room);
    roaring_bitmap_free(bitmap);
    return bytes;
}

static bool has_row(const struct row_set *rows, uint32_t row)
{
    return row / 8 < rows->words.size && rows->words.data[row / 8] >> row % 8 & 1;
}

static void every_container_is_read(void **state)
{
    (void)state;
    for (int with_runs = 0; with_runs < 2; with_runs++) {
        uint64_t cardinality;
        struct buffer bytes = make_vector(with_runs, &cardinality);
        struct row_set rows = {.file_rows = ROWS};
        struct error error;
        assert_int_equal(deletion_vector_decode(buffer_span(&bytes), cardinality, &rows, &error),
                         OK);
        for (uint32_t row = 0; row < ROWS; row++)
            assert_int_equal(has_row(&rows, row), is_deleted(row, with_runs));
        buffer_release(&rows.words);
        buffer_release(&bytes);
    }
}

static uint64_t count_rows(const struct row_set *rows)
{
    uint64_t count = 0;
    for (size_t i = 0; i < rows->words.size / sizeof(uint64_t); i++)
        count += (uint64_t)__builtin_popcountll(load_u64(rows->words.data, i));
    return count;
}

/* The headers, the array and the runs lie near the two ends. */
static void damage_is_refused_or_leaves_a_whole_set(void **state)
{
    (void)state;
    for (int with_runs = 0; with_runs < 2; with_runs++) {
        uint64_t cardinality;
        struct buffer sound = make_vector(with_runs, &cardinality);
        for (int round = 0; round < MUTATIONS; round++) {
            size_t size = random_below(4) ? sound.size : 1 + random_below(sound.size - 1);
            uint8_t *bytes = malloc(size);
            memcpy(bytes, sound.data, size);
            size_t at = random_below(MIN(size, 80));
            bytes[random_below(4) ? at : size - 1 - at % 8] = (uint8_t)random_u64();

            struct row_set rows = {.file_rows = ROWS};
            struct error error;
            enum status status =
                deletion_vector_decode((struct span){bytes, size}, cardinality, &rows, &error);
            assert_int_equal(status, status == OK && size == sound.size ? OK : ERR_CORRUPT);
            assert_true(status != OK || count_rows(&rows) == cardinality);
            buffer_release(&rows.words);
            free(bytes);
        }
        buffer_release(&sound);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_is_read),
        cmocka_unit_test(damage_is_refused_or_leaves_a_whole_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
