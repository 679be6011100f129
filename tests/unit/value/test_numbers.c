#include <inttypes.h>

#include "scalar_support.h"

static const struct type int32 = {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT32};
static const struct type int64 = {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT64};
static const struct type uint32 = {.kind = TYPE_UNSIGNED, .physical = PHYSICAL_INT32};
static const struct type uint64 = {.kind = TYPE_UNSIGNED, .physical = PHYSICAL_INT64};

static struct type decimal(enum physical_type physical, size_t length, int scale)
{
    return (struct type){
        .kind = TYPE_DECIMAL, .physical = physical, .length = (uint32_t)length, .scale = scale};
}

static void integers_at_their_limits(void **state)
{
    (void)state;
    assert_integer(int32, 0, "0");
    assert_integer(int32, INT32_MIN, "-2147483648");
    assert_integer(uint32, -1, "4294967295");
    assert_integer(int64, INT64_MIN, "-9223372036854775808");
    assert_integer(int64, INT64_MAX, "9223372036854775807");
    assert_integer(uint64, -1, "18446744073709551615");
}

/* Estimated quotients are most at risk next to a multiple of the divisor. */
static void integers_next_to_round_numbers(void **state)
{
    (void)state;
    uint64_t values[BATCH];
    static expected_text texts[BATCH];
    for (uint64_t power = 1, digits = 1; digits <= 20; digits++, power *= 10) {
        for (size_t i = 0; i < BATCH; i++) {
            uint64_t factor = i < 3 ? 1 : random_up_to_bits(64) % (UINT64_MAX / power);
            values[i] = factor * power + i % 3 - 1;
            snprintf(texts[i], sizeof texts[i], "%" PRIu64, values[i]);
        }
        assert_batch(uint64, &default_options, values, texts);
        for (size_t i = 0; i < 3; i++)
            assert_text(uint64, &values[i], texts[i]);
    }
}

static void random_integers_match_printf(void **state)
{
    (void)state;
    int64_t wide[BATCH];
    int32_t narrow[BATCH];
    static expected_text texts[BATCH];
    for (unsigned bits = 1; bits < 64; bits++) {
        for (int signs = 1; signs <= 2; signs++) {
            for (size_t i = 0; i < BATCH; i++) {
                wide[i] = (int64_t)(random_up_to_bits(bits) ^ -(random_u64() % (unsigned)signs));
                narrow[i] = (int32_t)wide[i];
                snprintf(texts[i], sizeof texts[i], "%" PRId64, wide[i]);
            }
            assert_batch(int64, &default_options, wide, texts);
            if (bits < 32)
                assert_batch(int32, &default_options, narrow, texts);
        }
    }
}

static void assert_decimal(const char *hex, int scale, const char *expected)
{
    struct arena arena = {0};
    struct span bytes = from_hex(&arena, hex);
    assert_text(decimal(PHYSICAL_BYTE_ARRAY, 0, scale), &bytes, expected);
    assert_text(decimal(PHYSICAL_FIXED, bytes.size, scale), bytes.data, expected);
    arena_release(&arena);
}

static void known_decimals(void **state)
{
    (void)state;
    assert_integer(decimal(PHYSICAL_INT32, 0, 2), -5, "-0.05");
    assert_integer(decimal(PHYSICAL_INT32, 0, 2), 1230, "12.30");
    assert_integer(decimal(PHYSICAL_INT64, 0, 18), INT64_MIN, "-9.223372036854775808");
    assert_integer(decimal(PHYSICAL_INT32, 0, 25), -1, "-0.0000000000000000000000001");
    assert_decimal("", 2, "0.00");
    assert_decimal("", 30, "0.000000000000000000000000000000");
    assert_decimal("80", 0, "-128");
    assert_decimal("008000000000000000", 0, "9223372036854775808");
    assert_decimal("ff7fffffffffffffff", 0, "-9223372036854775809");
    assert_decimal("80000000000000000000000000000000", 0,
                   "-170141183460469231731687303715884105728");
    assert_decimal("0100000000000000000000000000000000", 1,
                   "34028236692093846346337460743176821145.6");
    assert_decimal("ffffffffffffffffffffffffffffffffffffffff", 3, "-0.001");
    assert_decimal(
        "8000000000000000000000000000000000000000000000000000000000000000", 38,
        "-578960446186580977117854925043439539266.34992332820282019728792003956564819968");
}

/* The other way round from the code under test: doubles decimal digits once for each bit. */
static void spell_by_doubling(struct span bytes, int scale, char *out)
{
    uint8_t digits[sizeof(expected_text)] = {0};
    bool negative = bytes.data[0] >> 7;
    for (size_t bit = 0; bit <= 8 * bytes.size; bit++) {
        bool last = bit == 8 * bytes.size; /* adds the one that completes a negation */
        int carry = last ? negative : (bytes.data[bit / 8] >> (7 - bit % 8) & 1) ^ negative;
        for (size_t i = 0; i < 3 * bytes.size; i++, carry /= 10) {
            carry += digits[i] * (last ? 1 : 2);
            digits[i] = (uint8_t)(carry % 10);
        }
    }
    int top = sizeof digits - 1;
    while (top > scale && !digits[top])
        top--;
    if (negative)
        *out++ = '-';
    for (int i = top; i >= 0; i--) {
        *out++ = (char)('0' + digits[i]);
        if (i == scale && scale)
            *out++ = '.';
    }
    *out = '\0';
}

static void assert_random_decimals(size_t length, size_t most_used, int scale)
{
    static uint8_t fixed[BATCH * 40 + SLACK];
    static expected_text texts[BATCH];
    struct span trimmed[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        size_t used = 1 + random_u64() % most_used;
        uint8_t *start = fixed + (i + 1) * length - used;
        for (size_t byte = 0; byte < used; byte++)
            start[byte] = (uint8_t)random_u64();
        memset(fixed + i * length, start[0] >> 7 ? 0xff : 0, length - used);
        trimmed[i] = (struct span){start, used};
        spell_by_doubling(trimmed[i], scale, texts[i]);
    }
    assert_batch(decimal(PHYSICAL_FIXED, length, scale), &default_options, fixed, texts);
    assert_batch(decimal(PHYSICAL_BYTE_ARRAY, 0, scale), &default_options, trimmed, texts);
}

static void random_decimals_of_every_length(void **state)
{
    (void)state;
    for (size_t length = 1; length <= 33; length++) {
        assert_random_decimals(length, length, (int)(random_u64() % (3 * length)));
        assert_random_decimals(length, MIN(length, 1 + length % 9), (int)length - 1);
    }
    for (int scale = 0; scale <= 40; scale++)
        assert_random_decimals(16, scale % 2 ? 16 : 1 + (size_t)scale / 2 % 9, scale);
}

static enum status write_one(struct type type, const void *value, size_t *size)
{
    struct arena arena = {0};
    struct error error;
    struct span cell = {0};
    enum status status = scalar_write(&type, &default_options, value, 1, &arena, &cell, &error);
    *size = cell.size;
    arena_release(&arena);
    return status;
}

static void decimals_have_limits(void **state)
{
    (void)state;
    static uint8_t bytes[MAX_DECIMAL_BYTES + 1 + SLACK] = {0, 0x7f};
    size_t size;
    struct type type = decimal(PHYSICAL_FIXED, MAX_DECIMAL_BYTES + 1, MAX_DECIMAL_SCALE);
    assert_int_equal(write_one(type, bytes, &size), OK);
    assert_int_equal(size, 1234);
    bytes[0] = 1;
    assert_int_equal(write_one(type, bytes, &size), ERR_LIMIT);
    assert_int_equal(write_one(decimal(PHYSICAL_INT32, 0, INT32_MAX), bytes, &size), ERR_LIMIT);
    assert_int_equal(write_one(decimal(PHYSICAL_INT32, 0, -1), bytes, &size), ERR_CORRUPT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_at_their_limits),
        cmocka_unit_test(integers_next_to_round_numbers),
        cmocka_unit_test(random_integers_match_printf),
        cmocka_unit_test(known_decimals),
        cmocka_unit_test(random_decimals_of_every_length),
        cmocka_unit_test(decimals_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
