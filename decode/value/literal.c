#include "value/literal.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "base/hex.h"
#include "value/calendar.h"
#include "value/numeral.h"
#include "value/reading.h"
#include "value/scalar/period.h"

#define HALF_FRACTION_BITS 10
#define HALF_MIN_EXPONENT (-14)
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define HALF_SIGN 0x8000

/* Where a value goes: zeroed bytes, as many as it is to have. */
struct target {
    uint8_t *bytes;
    size_t size;
};

static bool put_integer(struct target out, __int128 value)
{
    int64_t most = out.size == sizeof(int32_t) ? INT32_MAX : INT64_MAX;
    memcpy(out.bytes, &value, out.size);
    return value >= -most - 1 && value <= most;
}

static bool parse_boolean(struct span text, struct target out)
{
    out.bytes[0] = text_is_word(text, "true");
    return out.bytes[0] || text_is_word(text, "false");
}

/* Sets a little-endian number to number * factor + addend. False if that does not fit. */
static bool multiply_add(struct target number, unsigned factor, unsigned addend)
{
    for (size_t i = 0; i < number.size; i++, addend >>= 8) {
        addend += number.bytes[i] * factor;
        number.bytes[i] = (uint8_t)addend;
    }
    return addend == 0;
}

/* Integers and decimals, as little-endian two's complement. */
static bool parse_exact(const struct type *type, struct span text, struct target out)
{
    struct numeral numeral;
    if (!numeral_parse(text, &numeral) || !out.size || out.size > MAX_DECIMAL_BYTES)
        return false;
    int64_t written = (int64_t)(numeral.whole.size + numeral.fraction.size);
    int64_t kept = written + numeral.exponent + (type->kind == TYPE_DECIMAL ? type->scale : 0);
    bool zero = true;
    for (int64_t i = 0; i < (zero ? written : MAX(written, kept)); i++) {
        unsigned digit = numeral_digit(&numeral, (size_t)i);
        zero &= digit == 0;
        if (i < kept ? !zero && !multiply_add(out, 10, digit) : digit != 0)
            return false;
    }
    bool negative = numeral.negative && !zero;
    if (type->kind == TYPE_UNSIGNED)
        return !negative;
    if (negative) {
        for (size_t i = 0; i < out.size; i++)
            out.bytes[i] = (uint8_t)~out.bytes[i];
        multiply_add(out, 1, 1);
    }
    return out.bytes[out.size - 1] >> 7 == negative;
}

static bool parse_decimal(const struct type *type, struct span text, struct target out)
{
    if (!parse_exact(type, text, out))
        return false;
    if (type->physical == PHYSICAL_INT32 || type->physical == PHYSICAL_INT64)
        return true;
    /* In bytes, it is big-endian. */
    for (uint8_t *low = out.bytes, *high = low + out.size - 1; low < high; low++, high--) {
        uint8_t byte = *low;
        *low = *high;
        *high = byte;
    }
    return true;
}

static uint16_t nearest_half(double value)
{
    if (isnan(value))
        return HALF_NAN;
    double magnitude = MIN(fabs(value), 0x1p16);
    int exponent = magnitude < ldexp(1, HALF_MIN_EXPONENT) ? HALF_MIN_EXPONENT : ilogb(magnitude);
    /* The leading bit, and any carry out of the fraction, add to the exponent field. */
    long bits = ((long)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) +
                lrint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}

/* `text` has a NUL after it. It is rounded to the nearest value, but never to infinity. */
static bool parse_float(struct span text, locale_t c_locale, struct target out)
{
    struct numeral numeral;
    struct cursor cursor = cursor_over(text);
    read_sign(&cursor);
    struct span word = cursor_rest(&cursor);
    bool is_named =
        text_is_word(word, "nan") || text_is_word(word, "inf") || text_is_word(word, "infinity");
    if (!is_named && !numeral_parse(text, &numeral))
        return false;

    if (out.size == sizeof(float)) {
        float value = strtof_l((const char *)text.data, NULL, c_locale);
        memcpy(out.bytes, &value, sizeof value);
        return is_named || isfinite(value);
    }
    double value = strtod_l((const char *)text.data, NULL, c_locale);
    if (out.size == sizeof(double)) {
        memcpy(out.bytes, &value, sizeof value);
        return is_named || isfinite(value);
    }
    uint16_t half = nearest_half(value);
    memcpy(out.bytes, &half, sizeof half);
    return is_named || (half & HALF_INFINITY) != HALF_INFINITY;
}

static bool put_in_units(struct target out, __int128 nanos, int64_t nanos_per_unit)
{
    return nanos % nanos_per_unit == 0 && put_integer(out, nanos / nanos_per_unit);
}

static bool parse_time(const struct type *type, struct span text, struct target out)
{
    int64_t nanos;
    return literal_parse_time(text, &nanos) &&
           put_in_units(out, nanos, NANOS_PER_SECOND / unit_per_second(type->unit));
}

static bool parse_moment(const struct type *type, struct span text, struct target out)
{
    struct moment moment;
    if (!literal_parse_moment(text, &moment))
        return false;
    int64_t seconds = moment.seconds - moment.offset;
    if (type->physical == PHYSICAL_INT96) {
        instant_to_int96((struct instant){seconds, moment.nanos}, out.bytes);
        return instant_from_int96(out.bytes).seconds == seconds;
    }
    return put_in_units(out, (__int128)seconds * NANOS_PER_SECOND + moment.nanos,
                        type->kind == TYPE_DATE ? (int64_t)SECONDS_PER_DAY * NANOS_PER_SECOND
                                                : NANOS_PER_SECOND / unit_per_second(type->unit));
}

/* Reads a number and the letter after it. `per_whole` is 1, or 1000 for seconds. */
static int64_t read_interval_part(struct cursor *text, int64_t per_whole, const char *letter)
{
    const int most_digits = 10;
    int sign = read_sign(text);
    int64_t whole = read_number(text, most_digits, 0, UINT32_MAX);
    int64_t fraction = read_nanos(text) * per_whole;
    if (fraction % NANOS_PER_SECOND)
        cursor_fail(text);
    read_expect(text, letter);
    return sign * (whole * per_whole + fraction / NANOS_PER_SECOND);
}

static bool parse_interval(const struct type *type, struct span text, struct target out)
{
    struct cursor cursor = cursor_over(text);
    int64_t parts[3];
    read_expect(&cursor, "P");
    parts[0] = read_interval_part(&cursor, 1, "M");
    parts[1] = read_interval_part(&cursor, 1, "D");
    read_expect(&cursor, "T");
    parts[2] = read_interval_part(&cursor, 1000, "S");

    bool fits = read_all(&cursor);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t kept = 0;
        if (i * sizeof(int32_t) < out.size) {
            memcpy(out.bytes + i * sizeof(int32_t), &parts[i], sizeof(int32_t));
            kept = type->signed_parts ? (int32_t)parts[i] : (int64_t)(uint32_t)parts[i];
        }
        fits &= kept == parts[i];
    }
    return fits;
}

static bool parse_period(const struct type *type, struct span text, struct target out)
{
    int64_t ordinal;
    return period_parse(type->frequency, text, &ordinal) && put_integer(out, ordinal);
}

static bool parse_uuid(struct span text, struct target out)
{
    struct cursor cursor = cursor_over(text);
    for (size_t i = 0; i < out.size; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            read_if(&cursor, "-");
        if (!hex_decode(cursor_take(&cursor, 2), out.bytes + i))
            return false;
    }
    return read_all(&cursor);
}

static bool parse_bytes(struct span text, struct target out)
{
    memcpy(out.bytes, text.data, MIN(text.size, out.size));
    return text.size == out.size;
}

/* Returns NULL, or what the text should have been. */
static const char *parse(const struct type *type, struct span text, locale_t c_locale,
                         struct target out)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return parse_boolean(text, out) ? NULL : "true or false";
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
        return parse_exact(type, text, out) ? NULL : "an integer";
    case TYPE_FLOAT:
        return parse_float(text, c_locale, out) ? NULL : "a number";
    case TYPE_DECIMAL:
        return parse_decimal(type, text, out) ? NULL : "a decimal";
    case TYPE_DATE:
        return parse_moment(type, text, out) ? NULL : "a date such as 2024-02-29";
    case TYPE_TIME:
        return parse_time(type, text, out) ? NULL : "a time such as 13:05:09";
    case TYPE_TIMESTAMP:
        return parse_moment(type, text, out) ? NULL : "a timestamp such as 2024-02-29 13:05:09";
    case TYPE_INTERVAL:
        return parse_interval(type, text, out) ? NULL : "an interval such as P11M4DT60.5S";
    case TYPE_PERIOD:
        return parse_period(type, text, out) ? NULL : "a period";
    case TYPE_UUID:
        return parse_uuid(text, out) ? NULL : "a UUID";
    case TYPE_STRING:
    case TYPE_BINARY:
    case TYPE_JSON_TEXT:
        return parse_bytes(text, out) ? NULL : "bytes of a length";
    case TYPE_BSON:
    case TYPE_GEOMETRY:
        break;
    }
    return "a document";
}

static size_t size_of_value(const struct type *type, struct span text)
{
    if (type->physical != PHYSICAL_BYTE_ARRAY)
        return type_width(type);
    if (type->kind != TYPE_DECIMAL)
        return text.size;
    /* Two digits always fit a byte. */
    size_t digits = MAX((size_t)MAX(type->precision, 0), text.size + (size_t)MAX(type->scale, 0));
    return MIN(digits / 2 + 1, MAX_DECIMAL_BYTES);
}

enum status literal_parse(const struct type *type, struct span text, struct arena *arena,
                          const void **value, struct error *error)
{
    size_t size = size_of_value(type, text);
    struct target out = {arena_zeroed(arena, size, 1), size};
    struct span *array = ARENA_ARRAY(arena, struct span, 1);
    struct span terminated = arena_copy(arena, text);
    if (!out.bytes || !array || !terminated.data)
        return arena_error(arena, error);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return error_memory(error);
    const char *expected = parse(type, terminated, c_locale, out);
    freelocale(c_locale);
    if (expected)
        return FAIL(error, ERR_CORRUPT,
                    "found \"%.*s\", expected %s that the column's type can hold",
                    SPAN_PRINT(terminated), expected);
    *array = (struct span){out.bytes, out.size};
    *value = type->physical == PHYSICAL_BYTE_ARRAY ? (const void *)array : out.bytes;
    return OK;
}
