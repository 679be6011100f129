/*
 * Dates, times, timestamps and intervals.
 *
 * The first three are parts of one text. Its fields are summed into groups that have a zero for
 * each separator; the groups are spelt, and the digits added to the bytes of PATTERN.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "value/calendar.h"
#include "value/digits.h"
#include "value/zone.h"

static const char PATTERN[] = "0000-00-00 00:00:00.000000000000";
static const char OFFSET_PATTERN[] = "00:00:00";

#define DATE_SIZE 10
#define TIME_START 11
#define TIME_SIZE 8
#define MINUTES_OFFSET_SIZE 6 /* +01:00 */
#define SECONDS_OFFSET_SIZE 9 /* +00:09:21 */
#define LONGEST_TEXT 48       /* +292278994-08-17 07:12:55.807000000+00:09:21 */
#define LONGEST_INTERVAL 40   /* P4294967295M4294967295DT4294967.295S */

/* The days that have a year of four digits, 0000-01-01 to 9999-12-31. */
#define FIRST_PLAIN_DAY (-719528)
#define PLAIN_DAYS 3652425

/* A chunk's values on the clock that they are shown in. */
struct clocks {
    uint32_t days[CHUNK_VALUES];    /* since FIRST_PLAIN_DAY; PLAIN_DAYS if not plain */
    uint32_t seconds[CHUNK_VALUES]; /* since midnight */
    uint32_t nanos[CHUNK_VALUES];
    int32_t offsets[CHUNK_VALUES]; /* only with a zone */
} __attribute__((aligned(sizeof(lanes))));

static bool has_offset(const struct type *type)
{
    return type->kind == TYPE_TIMESTAMP && type->utc && type->physical != PHYSICAL_INT96;
}

static const struct time_zone *zone_of(const struct chunk *chunk)
{
    return has_offset(chunk->type) ? chunk->options->zone : NULL;
}

static ALWAYS_INLINE void read_clocks_as(const struct chunk *chunk, struct type type,
                                         const struct time_zone *zone, struct clocks *clocks)
{
    for (size_t i = 0; i < chunk->count; i++) {
        struct instant instant = instant_of_value(&type, chunk->values, i);
        if (zone) {
            clocks->offsets[i] = zone_offset(zone, instant.seconds);
            instant.seconds += clocks->offsets[i];
        }
        uint64_t days =
            (uint64_t)(floor_divide(instant.seconds, SECONDS_PER_DAY) - FIRST_PLAIN_DAY);
        clocks->days[i] = (uint32_t)MIN(days, PLAIN_DAYS);
        clocks->seconds[i] = (uint32_t)floor_modulo(instant.seconds, SECONDS_PER_DAY);
        clocks->nanos[i] = instant.nanos;
    }
}

static void read_clocks(const struct chunk *chunk, struct clocks *clocks)
{
    read_clocks_as(chunk, *chunk->type, zone_of(chunk), clocks);
}

/* Whether PATTERN has room for the value: a year of four digits, or a time within its day. */
static ALWAYS_INLINE bool is_plain(enum type_kind kind, uint32_t days)
{
    return kind == TYPE_TIME ? days == -FIRST_PLAIN_DAY : days < PLAIN_DAYS;
}

static bool all_plain(const struct chunk *chunk, const struct clocks *clocks)
{
    unsigned odd = 0;
    for (size_t i = 0; i < chunk->count; i++)
        odd |= !is_plain(chunk->type->kind, clocks->days[i]);
    return !odd;
}

/* The point and the digits after it, less trailing zeros. */
static ALWAYS_INLINE uint32_t fraction_size(uint32_t nanos)
{
    /*
     * Multiplying by the inverse of 5, modulo 2^32, divides the multiples of 5 and leaves all other
     * numbers above those quotients. Rotating does the same for 2.
     */
    const uint32_t inverse_of_5 = 0xcccccccd;
    uint32_t size = nanos ? 1 + NANO_DIGITS : NANO_DIGITS - 1;
#pragma GCC unroll 8
    for (unsigned zeros = 1; zeros < NANO_DIGITS; zeros++) {
        nanos *= inverse_of_5;
        size -= (nanos >> zeros | nanos << (32 - zeros)) <=
                (uint32_t)(UINT32_MAX / powers_of_ten[zeros]);
    }
    return size;
}

static ALWAYS_INLINE uint32_t offset_size(int32_t offset)
{
    return offset % SECONDS_PER_MINUTE ? SECONDS_OFFSET_SIZE : MINUTES_OFFSET_SIZE;
}

/* The sizes of plain values, without their offsets. */
static void size_clocks(const struct chunk *chunk, const struct clocks *clocks,
                        uint32_t *restrict sizes)
{
    enum type_kind kind = chunk->type->kind;
    uint32_t whole = kind == TYPE_TIME ? TIME_SIZE : TIME_START + TIME_SIZE;
    for (size_t i = 0, count = chunk->count; i < count; i++)
        sizes[i] = kind == TYPE_DATE ? DATE_SIZE : whole + fraction_size(clocks->nanos[i]);
}

static void write_clocks(const struct chunk *chunk, const struct clocks *clocks, uint8_t *slots,
                         size_t slot_size, struct span *cells)
{
    size_t count = chunk->count;
    uint32_t groups[MAX_WORDS][CHUNK_VALUES];
    uint32_t sizes[CHUNK_VALUES];
    size_clocks(chunk, clocks, sizes);
    for (size_t i = 0; i < count; i++) {
        struct date date = date_from_march(
            clocks->days[i] + (DAYS_PER_ERA + FIRST_PLAIN_DAY + DAYS_FROM_MARCH_OF_YEAR_0));
        uint32_t minutes = clocks->seconds[i] / SECONDS_PER_MINUTE;
        groups[0][i] = ((uint32_t)date.year - YEARS_PER_ERA) * 10000 + date.month * 10;
        groups[1][i] = date.day * 1000000 + minutes / 60 * 1000 + minutes % 60;
        groups[2][i] = clocks->seconds[i] % SECONDS_PER_MINUTE * 100000 + clocks->nanos[i] / 100000;
        groups[3][i] = clocks->nanos[i] % 100000 * 1000;
    }
    lanes start = lanes_of(chunk->type->kind == TYPE_TIME ? TIME_START : 0);
    for (size_t i = 0; i < count; i += LANES, slots += slot_size * LANES) {
        lanes words[MAX_WORDS];
        for (size_t word = 0; word < MAX_WORDS; word++)
            words[word] = digits_spell(lanes_load_u32(groups[word] + i)) | load_i64(PATTERN, word);
        slots_store(slots, slot_size, words, MAX_WORDS);
        cells_store(cells + i, count - i, slots, slot_size, start, lanes_load_u32(sizes + i));
    }
}

static void append_offsets(const struct chunk *chunk, const struct clocks *clocks, uint8_t *slots,
                           size_t slot_size, struct span *cells)
{
    for (size_t i = 0; i < chunk->count; i++) {
        int32_t offset = zone_of(chunk) ? clocks->offsets[i] : 0;
        uint32_t seconds = (uint32_t)abs(offset);
        uint32_t group = seconds / 3600 * 1000000 + seconds / 60 % 60 * 1000 + seconds % 60;
        int64_t word = digits_spell(lanes_of(group))[0] | load_i64(OFFSET_PATTERN, 0);
        uint8_t *end = slots + i * slot_size + cells[i].size;
        *end = offset < 0 ? '-' : '+';
        memcpy(end + 1, &word, sizeof word);
        cells[i].size += offset_size(offset);
    }
}

static uint8_t *put_number(uint8_t *out, uint64_t number, int fewest_digits)
{
    int digits = MAX(digits_count(number), fewest_digits);
    for (int i = digits; i--; number /= 10)
        out[i] = (uint8_t)('0' + number % 10);
    return out + digits;
}

static uint8_t *put_field(uint8_t *out, char before, uint64_t number, int fewest_digits)
{
    *out = (uint8_t)before;
    return put_number(out + 1, number, fewest_digits);
}

static uint8_t *put_fraction(uint8_t *out, uint32_t nanos)
{
    put_field(out, '.', nanos, NANO_DIGITS);
    return out + fraction_size(nanos);
}

/* A TIME outside the day is a duration: fastparquet stores those, and DuckDB 24:00:00. */
static uint8_t *put_duration(uint8_t *out, struct instant instant)
{
    if (instant.seconds < 0) {
        *out++ = '-';
        instant.seconds = -instant.seconds - (instant.nanos > 0);
        instant.nanos = (NANOS_PER_SECOND - instant.nanos) % NANOS_PER_SECOND;
    }
    uint64_t seconds = (uint64_t)instant.seconds;
    out = put_number(out, seconds / SECONDS_PER_HOUR, 2);
    out = put_field(out, ':', seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE, 2);
    out = put_field(out, ':', seconds % SECONDS_PER_MINUTE, 2);
    return put_fraction(out, instant.nanos);
}

/* A date with a signed year, and then what followed the date in `cell`. */
static uint8_t *put_far_date(uint8_t *out, int64_t seconds, struct span cell)
{
    struct date date = date_from_days(floor_divide(seconds, SECONDS_PER_DAY));
    out = put_field(out, date.year < 0 ? '-' : '+', (uint64_t)labs(date.year), 4);
    out = put_field(out, '-', date.month, 2);
    out = put_field(out, '-', date.day, 2);
    return mempcpy(out, cell.data + DATE_SIZE, cell.size - DATE_SIZE);
}

static enum status rewrite_odd_values(const struct chunk *chunk, const struct clocks *clocks,
                                      struct span *cells)
{
    for (size_t i = 0; i < chunk->count; i++) {
        if (is_plain(chunk->type->kind, clocks->days[i]))
            continue;
        uint8_t *text = arena_alloc(chunk->arena, LONGEST_TEXT, 1);
        if (!text)
            return arena_error(chunk->arena, chunk->error);
        struct instant instant = instant_of_value(chunk->type, chunk->values, i);
        instant.seconds += zone_of(chunk) ? clocks->offsets[i] : 0;
        uint8_t *end = chunk->type->kind == TYPE_TIME
                           ? put_duration(text, instant)
                           : put_far_date(text, instant.seconds, cells[i]);
        cells[i] = (struct span){text, (size_t)(end - text)};
    }
    return OK;
}

static enum status write_times(const struct chunk *chunk, struct span *cells)
{
    size_t slot_size = (size_t)(MAX_WORDS + has_offset(chunk->type)) * WORD_DIGITS;
    uint8_t *slots = slots_new(chunk, slot_size);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);
    struct clocks clocks;
    read_clocks(chunk, &clocks);
    write_clocks(chunk, &clocks, slots, slot_size, cells);
    if (has_offset(chunk->type))
        append_offsets(chunk, &clocks, slots, slot_size, cells);
    return all_plain(chunk, &clocks) ? OK : rewrite_odd_values(chunk, &clocks, cells);
}

static enum status measure_times(const struct chunk *chunk, uint32_t *sizes)
{
    struct clocks clocks;
    read_clocks(chunk, &clocks);
    if (!all_plain(chunk, &clocks))
        return chunk_measure_text(chunk, write_times, sizes);
    size_clocks(chunk, &clocks, sizes);
    for (size_t i = 0; has_offset(chunk->type) && i < chunk->count; i++)
        sizes[i] += offset_size(zone_of(chunk) ? clocks.offsets[i] : 0);
    return OK;
}

static enum status write_intervals(const struct chunk *chunk, struct span *cells)
{
    uint8_t *out = slots_new(chunk, LONGEST_INTERVAL);
    if (!out)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint8_t *fields = type_bytes(chunk->type, chunk->values, i).data;
        struct instant time = instant_from_units(load_u32(fields, 2), UNIT_MILLIS);
        const uint8_t *start = out;
        out = put_field(out, 'P', load_u32(fields, 0), 1);
        out = put_field(out, 'M', load_u32(fields, 1), 1);
        *out++ = 'D';
        out = put_field(out, 'T', (uint64_t)time.seconds, 1);
        out = put_fraction(out, time.nanos);
        *out++ = 'S';
        cells[i] = (struct span){start, (size_t)(out - start)};
    }
    return OK;
}

KERNEL_DEFINE(time_kernels) = {write_times, measure_times, write_intervals};
