/* ZIP64, which no other test has the time to reach. */
#include "../support.h"

#include "sheet/zip.h"

#define LARGE ((uint64_t)5 << 30)
#define LOCAL_BYTES 30
#define CENTRAL_BYTES 46
#define END_BYTES 22
#define LOCATOR_BYTES 20

static void small_archives_have_no_zip64(void **state)
{
    (void)state;
    struct zip zip = {0};
    zip_add(&zip, "a", SPAN_LITERAL("123456789"));
    zip_finish(&zip);
    assert_int_equal(zip_size(&zip), LOCAL_BYTES + 1 + 9 + CENTRAL_BYTES + 1 + END_BYTES);
    assert_int_equal(load_u32(zip.bytes.data + 14, 0), 0xcbf43926);
    buffer_release(&zip.bytes);
}

static void check_central_header(const uint8_t *header, uint64_t size, uint64_t offset)
{
    assert_memory_equal(header, "PK\1\2", 4);
    assert_int_equal(load_u64(header + 20, 0), UINT64_MAX);
    assert_int_equal(load_u32(header + 42, 0), UINT32_MAX);
    const uint8_t *field = header + CENTRAL_BYTES + 1;
    assert_memory_equal(field, "\1\0\30\0", 4);
    assert_memory_equal(field + 4, ((uint64_t[]){size, size, offset}), 24);
}

static void large_sizes_and_offsets_take_zip64(void **state)
{
    (void)state;
    struct zip zip = {0};
    zip_begin_entry(&zip, "a", LARGE, LARGE, 0);
    zip_skip(&zip, LARGE);
    uint64_t second = zip_size(&zip);
    zip_add(&zip, "b", SPAN_LITERAL("x"));
    zip_finish(&zip);
    assert_memory_equal(zip.bytes.data + LOCAL_BYTES + 1 + 4, ((uint64_t[]){LARGE, LARGE}), 16);

    const uint8_t *locator = zip.bytes.data + zip.bytes.size - END_BYTES - LOCATOR_BYTES;
    assert_memory_equal(locator, "PK\6\7", 4);
    const uint8_t *record = zip.bytes.data + (load_u64(locator + 8, 0) - LARGE);
    assert_memory_equal(record, "PK\6\6", 4);
    assert_int_equal(load_u64(record + 32, 0), 2);
    const uint8_t *directory = zip.bytes.data + (load_u64(record + 48, 0) - LARGE);
    check_central_header(directory, LARGE, 0);
    check_central_header(directory + load_u64(record + 40, 0) / 2, 1, second);
    buffer_release(&zip.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_archives_have_no_zip64),
        cmocka_unit_test(large_sizes_and_offsets_take_zip64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
