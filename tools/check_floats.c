/*
 * Proves in integer arithmetic that the text of floats reads back exactly, is the shortest that
 * does, is the closest of those, and is laid out as Python's repr. Negative values, and all CPU
 * levels, must give the same text.
 *
 *     ninja -C build tools/check_floats
 *     build/tools/check_floats floats [PART PARTS]     all 2^32, in a few minutes
 *     build/tools/check_floats doubles [PART PARTS]    10^8 of them, always the same
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/digest.h"
#include "value/scalar.h"

#define BATCH 2048
#define MAX_LIMBS 24
#define MAX_TEXT 64

typedef unsigned __int128 uint128;

struct format {
    const char *name;
    struct type type;
    int fraction_bits;
    int top_exponent;
    uint64_t count;
    uint64_t (*bits_of)(uint64_t index); /* without a sign */
};

/* digits * 10^exponent, where the digits do not end in a zero. */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* 10^exponent and 2^q, both multiplied by what makes them integers. */
struct units {
    int exponent;
    int q;
    size_t limbs;
    uint64_t decimal[MAX_LIMBS];
    uint64_t binary[MAX_LIMBS];
};

/* Multiplies one of the two units by base^count. */
static void scale_unit(struct units *units, uint64_t *unit, uint64_t base, int count)
{
    while (count > 0) {
        uint64_t factor = 1;
        for (; count > 0 && factor <= UINT64_MAX / 8; count--)
            factor *= base;
        uint128 carry = 0;
        for (size_t i = 0; i < units->limbs; i++, carry >>= 64) {
            carry += (uint128)unit[i] * factor;
            unit[i] = (uint64_t)carry;
        }
        if (carry && units->limbs == MAX_LIMBS)
            abort();
        if (carry)
            unit[units->limbs++] = (uint64_t)carry;
    }
}

static const struct units *units_for(int exponent, int q)
{
    static struct units recent[4096];
    struct units *units = &recent[(unsigned)(q * 8 + exponent) % COUNT_OF(recent)];
    if (units->limbs && units->exponent == exponent && units->q == q)
        return units;
    *units = (struct units){exponent, q, 1, {1}, {1}};
    scale_unit(units, exponent > 0 ? units->decimal : units->binary, 5, abs(exponent));
    scale_unit(units, exponent > q ? units->decimal : units->binary, 2, abs(exponent - q));
    return units;
}

/* The sign of a * 10^exponent - b * 2^q. */
static int compare(const struct units *units, uint64_t a, uint64_t b)
{
    __int128 carry = 0;
    bool differs = false;
    for (size_t i = 0; i < units->limbs; i++, carry >>= 64) {
        carry += (__int128)((uint128)units->decimal[i] * a - (uint128)units->binary[i] * b);
        differs |= (uint64_t)carry != 0;
    }
    return carry < 0 ? -1 : carry > 0 || differs;
}

static bool is_best(struct decimal decimal, uint64_t c, int q, bool lopsided)
{
    /* In quarters, so that the ends of the interval that reads back as c * 2^q are integers. */
    const struct units *units = units_for(decimal.exponent, q);
    int open = (int)(c % 2);
#define TOO_LOW(digits) (compare(units, 4 * (digits), 4 * c - 2 + lopsided) < open)
#define TOO_HIGH(digits) (compare(units, 4 * (digits), 4 * c + 2) > -open)
    uint64_t digits = decimal.digits;
    uint64_t shorter = digits / 10 * 10;
    if (TOO_LOW(digits) || TOO_HIGH(digits) || !TOO_LOW(shorter) || !TOO_HIGH(shorter + 10))
        return false;
    /* A neighbour that is nearer, or as near and even, must not read back. */
    int odd = (int)(digits % 2);
    return (compare(units, 2 * digits - 1, 2 * c) <= -odd || TOO_LOW(digits - 1)) &&
           (compare(units, 2 * digits + 1, 2 * c) >= odd || TOO_HIGH(digits + 1));
}

/* Takes any text: lay_out() shows whether it was well formed. */
static struct decimal parse(struct span text)
{
    struct decimal decimal = {0, 0};
    bool in_fraction = false;
    size_t at = 0;
    for (; at < text.size && text.data[at] != 'e'; at++) {
        if (text.data[at] == '.') {
            in_fraction = true;
        } else {
            decimal.digits = decimal.digits * 10 + text.data[at] - '0';
            decimal.exponent -= in_fraction;
        }
    }
    int exponent = 0;
    for (size_t i = at + 2; i < MIN(text.size, at + 5); i++)
        exponent = exponent * 10 + text.data[i] - '0';
    decimal.exponent += exponent && text.data[at + 1] == '-' ? -exponent : exponent;
    for (; decimal.digits && decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

/* Writes backwards from `end`. */
static struct span lay_out(struct decimal decimal, uint8_t *end)
{
    int first = decimal.exponent; /* the place of the first digit */
    for (uint64_t power = 10; power <= decimal.digits; power *= 10)
        first++;
    uint8_t *at = end;
    int last = MIN(decimal.exponent, -1);
    if (first < -4 || first > 15) {
        for (int rest = abs(first); rest || end - at < 2; rest /= 10)
            *--at = (uint8_t)('0' + rest % 10);
        *--at = first < 0 ? '-' : '+';
        *--at = 'e';
        last = decimal.exponent -= first;
        first = 0;
    }
    for (int place = last; place <= MAX(first, 0); place++) {
        if (place == 0 && last < 0)
            *--at = '.';
        *--at = (uint8_t)('0' + (place < decimal.exponent ? 0 : decimal.digits % 10));
        if (place >= decimal.exponent)
            decimal.digits /= 10;
    }
    return (struct span){at, (size_t)(end - at)};
}

static bool is_right(const struct format *format, uint64_t bits, struct span text)
{
    uint64_t hidden_bit = (uint64_t)1 << format->fraction_bits;
    uint64_t fraction = bits & (hidden_bit - 1);
    int exponent = (int)(bits >> format->fraction_bits);
    if (exponent == format->top_exponent)
        return span_is(text, fraction ? "nan" : "inf");
    if (!bits)
        return span_is(text, "0.0");
    struct decimal decimal = parse(text);
    int q = MAX(exponent, 1) - format->top_exponent / 2 - format->fraction_bits;
    uint8_t room[MAX_TEXT];
    return decimal.digits && decimal.digits < UINT64_MAX / 128 &&
           span_equal(text, lay_out(decimal, room + sizeof room)) &&
           is_best(decimal, exponent ? fraction | hidden_bit : fraction, q,
                   !fraction && exponent > 1);
}

static void write_batch(const struct format *format, const uint64_t *bits, size_t count,
                        bool negative, struct arena *arena, struct span *cells)
{
    static uint8_t values[sizeof(uint64_t[BATCH]) + SLACK];
    size_t width = type_width(&format->type);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * width, &(uint64_t){bits[i] | (uint64_t)negative << (8 * width - 1)},
               sizeof *bits);
    struct error error;
    if (scalar_write(&format->type, &(struct scalar_options){0}, values, count, arena, cells,
                     &error) != OK) {
        fprintf(stderr, "%s\n", error.text);
        exit(EXIT_FAILURE);
    }
}

static bool report(uint64_t bits, struct span text)
{
    printf("%#" PRIx64 " on %s: %.*s is wrong\n", bits, cpu_level_name(cpu_level),
           SPAN_PRINT(text));
    return false;
}

static bool is_same(struct span proven, struct span text, bool negative)
{
    if (!negative || proven.data[0] == 'n')
        return span_equal(proven, text);
    return text.size && text.data[0] == '-' &&
           span_equal(proven, (struct span){text.data + 1, text.size - 1});
}

static bool check_batch(const struct format *format, const uint64_t *bits, size_t count,
                        struct arena *arena)
{
    struct span proven[BATCH];
    struct span cells[BATCH];
    enum cpu_level best = cpu_level = cpu_detect();
    write_batch(format, bits, count, false, arena, proven);
    for (size_t i = 0; i < count; i++)
        if (!is_right(format, bits[i], proven[i]))
            return report(bits[i], proven[i]);
    /* The best level goes on with the negative values; each of the others takes one sign. */
    for (cpu_level = CPU_BASELINE; cpu_level <= best; cpu_level++) {
        bool negative = (best - cpu_level) % 2 == 0;
        write_batch(format, bits, count, negative, arena, cells);
        for (size_t i = 0; i < count; i++)
            if (!is_same(proven[i], cells[i], negative))
                return report(bits[i], cells[i]);
    }
    return true;
}

static uint64_t every_float(uint64_t index)
{
    return index;
}

/* Batches of any bits, of everyday sizes, of short decimals, and of few bits, where ties are. */
static uint64_t sampled_double(uint64_t index)
{
    struct digest random = {0};
    digest_add_number(&random, index);
    uint64_t kind = index / BATCH % 4;
    if (kind == 0)
        return random.low >> 1;
    double digits = (double)(random.low >> (kind == 1 ? 11 : 11 + random.high % 53));
    int size = (int)(random.high >> 58); /* 0 to 63 */
    double value = kind == 1   ? ldexp(digits, -size)
                   : kind == 2 ? digits / pow(10, size % 23)
                               : ldexp(digits, 2 * size - 80);
    return load_u64(&value, 0);
}

static const struct format formats[] = {
    {"floats",
     {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT},
     23,
     0xff,
     (uint64_t)1 << 31,
     every_float},
    {"doubles",
     {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
     52,
     0x7ff,
     100000000,
     sampled_double},
};

static bool check_range(const struct format *format, uint64_t first, uint64_t end)
{
    struct arena arena = {0};
    bool right = true;
    for (uint64_t at = first; right && at < end; at += BATCH) {
        uint64_t bits[BATCH];
        size_t count = MIN(end - at, BATCH);
        for (size_t i = 0; i < count; i++)
            bits[i] = format->bits_of(at + i);
        right = check_batch(format, bits, count, &arena);
        arena_reset(&arena);
    }
    arena_release(&arena);
    if (right)
        printf("%" PRIu64 " %s and their negatives are right\n", end - first, format->name);
    return right;
}

int main(int argc, char **argv)
{
    uint64_t part = argc == 4 ? strtoul(argv[2], NULL, 10) : 1;
    uint64_t parts = argc == 4 ? strtoul(argv[3], NULL, 10) : 1;
    bool well_formed =
        (argc == 2 || argc == 4) && part >= 1 && part <= parts && parts <= UINT32_MAX;
    for (size_t i = 0; well_formed && i < COUNT_OF(formats); i++) {
        const struct format *format = &formats[i];
        if (strcmp(argv[1], format->name) == 0)
            return check_range(format, format->count * (part - 1) / parts,
                               format->count * part / parts)
                       ? EXIT_SUCCESS
                       : EXIT_FAILURE;
    }
    fprintf(stderr, "usage: check_floats floats|doubles [PART PARTS], parts counting from 1\n");
    return EXIT_FAILURE;
}
