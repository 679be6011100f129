#include "scalar_support.h"

static const struct type binary = {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY};
static const struct scalar_options hex = {.binary = BINARY_HEX};
static const struct scalar_options base64 = {.binary = BINARY_BASE64};

static void booleans(void **state)
{
    (void)state;
    const struct type type = {.kind = TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN};
    assert_texts(type, &default_options, (uint8_t[]){1, 0}, 2, (const char *[]){"true", "false"});
}

static void strings_stay_as_they_are(void **state)
{
    (void)state;
    const struct type fixed = {.kind = TYPE_STRING, .physical = PHYSICAL_FIXED, .length = 2};
    assert_texts(fixed, &hex, "ab\xff,", 2, (const char *[]){"ab", "\xff,"});
    assert_text(binary, &SPAN_LITERAL("a\n"), "a\n");
}

static void uuids(void **state)
{
    (void)state;
    struct arena arena = {0};
    const struct type type = {.kind = TYPE_UUID, .physical = PHYSICAL_FIXED, .length = 16};
    struct span bytes =
        from_hex(&arena, "00112233445566778899aabbccddeeff0123456789abcdeffedcba9876543210");
    const char *const texts[] = {"00112233-4455-6677-8899-aabbccddeeff",
                                 "01234567-89ab-cdef-fedc-ba9876543210"};
    assert_texts(type, &hex, bytes.data, 2, texts);
    arena_release(&arena);
}

static void base64_pads_and_ignores_what_follows(void **state)
{
    (void)state;
    static const uint8_t bytes[SLACK + 8] = "foobar\xfb\xff";
    const struct span values[] = {{bytes, 0}, {bytes, 1}, {bytes, 2},
                                  {bytes, 3}, {bytes, 4}, {bytes, 8}};
    const char *const texts[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmFy+/8="};
    assert_texts(binary, &base64, values, COUNT_OF(values), texts);
}

static void random_hex_matches_printf(void **state)
{
    (void)state;
    static uint8_t bytes[BATCH + 60 + SLACK];
    static expected_text texts[BATCH];
    struct span values[BATCH];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_u64();
    for (size_t i = 0; i < BATCH; i++) {
        values[i] = (struct span){bytes + i, random_u64() % 60};
        for (size_t byte = 0; byte < values[i].size; byte++)
            snprintf(texts[i] + 2 * byte, 3, "%02x", values[i].data[byte]);
    }
    assert_batch(binary, &hex, values, texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(booleans),
        cmocka_unit_test(strings_stay_as_they_are),
        cmocka_unit_test(uuids),
        cmocka_unit_test(base64_pads_and_ignores_what_follows),
        cmocka_unit_test(random_hex_matches_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
