#include <fenv.h>
#include <float.h>
#include <math.h>

#include "scalar_support.h"

static const struct type halves = {.kind = TYPE_FLOAT, .physical = PHYSICAL_FIXED, .length = 2};
static const struct type singles = {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT};
static const struct type doubles = {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE};

static void known_answers(void **state)
{
    (void)state;
    static const char *const of_doubles[] = {
        "8.57",
        "1.0",
        "0.0",
        "-0.0",
        "0.0001",
        "9.999e-05",
        "1e-05",
        "1e+16",
        "9999999999999998.0",
        "4503599627370496.0",
        "1e+23",
        "5e-324",
        "-2.2250738585072014e-308",
        "1.7976931348623157e+308",
        "0.30000000000000004",
        "-0.00012345678901234567",
        "1e+100",
        "nan",
        "inf",
        "-inf",
    };
    for (size_t i = 0; i < COUNT_OF(of_doubles); i++)
        assert_text(doubles, &(double){strtod(of_doubles[i], NULL)}, of_doubles[i]);
    static const char *const of_singles[] = {
        "0.1",           "-0.0", "16777216.0", "1000000000000000.0", "1e+16", "1e-45",
        "3.4028235e+38", "nan",  "-inf",
    };
    for (size_t i = 0; i < COUNT_OF(of_singles); i++)
        assert_text(singles, &(float){strtof(of_singles[i], NULL)}, of_singles[i]);
    assert_text(singles, &(float){2097152.25F}, "2097152.2");
    assert_text(singles, &(float){2097152.75F}, "2097152.8");
    assert_integer(doubles, -1, "nan");
    assert_integer(halves, 0x7bff, "65500.0");
    assert_integer(halves, 0x0001, "6e-08");
    assert_integer(halves, 0x2e66, "0.1");
}

static double value_of(const struct type *type, uint64_t bits)
{
    if (type != &halves)
        return type == &doubles ? load_double(&bits, 0) : load_float(&bits, 0);
    int exponent = (int)(bits >> 10 & 31);
    int fraction = (int)(bits & 1023);
    double magnitude = ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 & 1 ? -magnitude : magnitude;
}

static bool reads_back(const struct type *type, const char *text, double value)
{
    double read = type == &singles ? strtof(text, NULL) : strtod(text, NULL);
    if (type == &halves && read != 0) {
        int step = MAX(ilogb(read), -14) - 10;
        read = ldexp(nearbyint(ldexp(read, -step)), step);
    }
    return read == value;
}

/* Below a power of two the nearest text may not read back, while the next one up does. */
static bool print_digits(const struct type *type, double value, int digits, expected_text text)
{
    snprintf(text, sizeof(expected_text), "%.*e", digits - 1, value);
    if (reads_back(type, text, value))
        return true;
    fesetround(value > 0 ? FE_UPWARD : FE_DOWNWARD);
    snprintf(text, sizeof(expected_text), "%.*e", digits - 1, value);
    fesetround(FE_TONEAREST);
    return reads_back(type, text, value);
}

static void print_shortest(const struct type *type, double value, expected_text text)
{
    if (!isfinite(value)) {
        snprintf(text, sizeof(expected_text), "%f", isnan(value) ? NAN : value);
        return;
    }
    int digits = DBL_DECIMAL_DIG;
    for (int step = 16; step; step /= 2)
        if (digits > step && print_digits(type, value, digits - step, text))
            digits -= step;
    assert_true(print_digits(type, value, digits, text));

    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent >= -4 && exponent < 16) {
        /* Rounding to 17 digits, and an integer below 10^16, both survive a long double. */
        int places = digits - 1 - exponent;
        snprintf(text, sizeof(expected_text), places > 0 ? "%.*Lf" : "%.*Lf.0", MAX(places, 0),
                 strtold(text, NULL));
    }
}

static void assert_like_libc(const struct type *type, size_t batches, uint64_t (*make)(size_t))
{
    uint8_t values[BATCH * sizeof(double)];
    static expected_text texts[BATCH];
    size_t width = type_width(type);
    for (size_t batch = 0; batch < batches; batch++) {
        for (size_t i = 0; i < BATCH; i++) {
            uint64_t bits = make(batch * BATCH + i);
            memcpy(values + i * width, &bits, width);
            print_shortest(type, value_of(type, bits), texts[i]);
        }
        assert_batch(*type, &default_options, values, texts);
    }
}

static uint64_t counting(size_t index)
{
    return index % 32768 | (random_u64() & 32768);
}

static uint64_t any_bits(size_t index)
{
    (void)index;
    return random_u64();
}

static uint64_t around_double_powers(size_t index)
{
    return ((uint64_t)(index / 3) << 52) + index % 3 - 1;
}

static uint64_t around_single_powers(size_t index)
{
    return ((uint64_t)(index / 3) << 23) + index % 3 - 1;
}

/* Short decimals, and short binary fractions and large integers, where the ties are. */
static double ordinary(size_t index)
{
    double digits = (double)random_up_to_bits(53);
    int exponent = (int)(random_u64() % 24);
    return index % 2 ? digits / pow(10, exponent) : ldexp(digits, 3 * exponent - 50);
}

static uint64_t ordinary_double(size_t index)
{
    return load_u64(&(double){ordinary(index)}, 0);
}

static uint64_t ordinary_single(size_t index)
{
    return load_u32(&(float){(float)ordinary(index)}, 0);
}

static void every_half(void **state)
{
    (void)state;
    assert_like_libc(&halves, 32768 / BATCH + 1, counting);
}

static void sampled_singles(void **state)
{
    (void)state;
    assert_like_libc(&singles, 1, around_single_powers);
    assert_like_libc(&singles, 10, any_bits);
    assert_like_libc(&singles, 20, ordinary_single);
}

static void sampled_doubles(void **state)
{
    (void)state;
    assert_like_libc(&doubles, 6, around_double_powers);
    assert_like_libc(&doubles, 1, counting);
    assert_like_libc(&doubles, 10, any_bits);
    assert_like_libc(&doubles, 30, ordinary_double);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers),
        cmocka_unit_test(every_half),
        cmocka_unit_test(sampled_singles),
        cmocka_unit_test(sampled_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
