#include "../support.h"

#include "dataset/lake/deletion_vector.h"

#define CONTAINER_ROWS 65536
#define ROWS 600000
#define HEADER_BYTES 16
#define MUTATIONS 1000

/* A letter for each container: array, largest array, bitset, or runs. Four bring offsets. */
static const char *const layouts[] = {"", "ab", "l", "abr", "rbar", "aaaaaaaar"};

static bool is_deleted(const char *layout, uint32_t row)
{
    uint32_t low = row % CONTAINER_ROWS;
    switch (layout[MIN(row / CONTAINER_ROWS, strlen(layout))]) {
    case 'a':
        return low % 5000 == 3;
    case 'l':
        return low % 16 == 15;
    case 'b':
        return low % 16 == 15 || low == 0;
    case 'r':
        return low == 7 || low >= CONTAINER_ROWS - 1000;
    default:
        return false;
    }
}

static void put(struct buffer *bytes, uint64_t number, size_t size)
{
    buffer_append(bytes, &number, size);
}

/* Returns its cardinality. */
static uint32_t put_container(struct buffer *bytes, const char *layout, uint32_t key)
{
    uint8_t bitset[CONTAINER_ROWS / 8] = {0};
    uint32_t count = 0;
    for (uint32_t low = 0; low < CONTAINER_ROWS; low++) {
        if (!is_deleted(layout, key * CONTAINER_ROWS + low))
            continue;
        count++;
        bitset[low / 8] |= 1 << low % 8;
        if (strchr("al", layout[key]))
            put(bytes, low, 2);
    }
    if (layout[key] == 'b')
        buffer_append(bytes, bitset, sizeof bitset);
    if (layout[key] == 'r')
        buffer_append(bytes, (const uint16_t[]){2, 7, 0, CONTAINER_ROWS - 1000, 999}, 10);
    return count;
}

static struct buffer make_vector(const char *layout, uint64_t *cardinality)
{
    size_t count = strlen(layout);
    uint64_t run_flags = 0;
    for (size_t key = 0; key < count; key++)
        run_flags |= (uint64_t)(layout[key] == 'r') << key;

    struct buffer bytes = {0};
    buffer_append(&bytes, "\xd1\xd3\x39\x64\1\0\0\0\0\0\0\0\0\0\0\0", HEADER_BYTES);
    if (run_flags)
        put(&bytes, 12347 | (count - 1) << 16 | run_flags << 32, 4 + (count + 7) / 8);
    else
        put(&bytes, 12346 | count << 32, 8);

    struct buffer offsets = {0};
    struct buffer containers = {0};
    size_t start = bytes.size - HEADER_BYTES + 8 * count;
    *cardinality = 0;
    for (uint32_t key = 0; key < count; key++) {
        if (!run_flags || count >= 4)
            put(&offsets, start + containers.size, 4);
        uint32_t members = put_container(&containers, layout, key);
        put(&bytes, key | (members - 1) << 16, 4);
        *cardinality += members;
    }
    buffer_append_span(&bytes, buffer_span(&offsets));
    buffer_append_span(&bytes, buffer_span(&containers));
    buffer_release(&offsets);
    buffer_release(&containers);
    return bytes;
}

static bool has_row(const struct row_set *rows, uint32_t row)
{
    return row / 8 < rows->words.size && rows->words.data[row / 8] >> row % 8 & 1;
}

static void every_container_is_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        uint64_t cardinality;
        struct buffer bytes = make_vector(layouts[i], &cardinality);
        struct row_set rows = {.file_rows = ROWS};
        struct error error;
        assert_int_equal(deletion_vector_decode(buffer_span(&bytes), cardinality, &rows, &error),
                         OK);
        for (uint32_t row = 0; row < ROWS; row++)
            assert_int_equal(has_row(&rows, row), is_deleted(layouts[i], row));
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
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        uint64_t cardinality;
        struct buffer sound = make_vector(layouts[i], &cardinality);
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
