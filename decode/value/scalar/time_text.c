#include "value/scalar/time_text.h"

#include <stdlib.h>

#include "value/scalar/digits.h"
#include "value/zone.h"

#define LONGEST_INTERVAL 40 /* P4294967295M4294967295DT4294967.295S, with room to work */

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
    if (nanos)
        put_field(out, '.', nanos, NANO_DIGITS);
    return out + time_fraction_size(nanos);
}

/* A TIME outside the day is a duration: fastparquet stores those, and DuckDB has 24:00:00. */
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

uint8_t *time_put_offset(uint8_t *out, int32_t offset)
{
    *out = offset < 0 ? '-' : '+';
    put_duration(out + 1, (struct instant){abs(offset), 0});
    return out + time_offset_size(offset);
}

static uint8_t *put_far_moment(uint8_t *out, const struct chunk *chunk, struct instant instant)
{
    const struct time_zone *zone = time_has_offset(chunk->type) ? chunk->options->zone : NULL;
    int32_t offset = zone ? zone_offset(zone, instant.seconds) : 0;
    int64_t seconds = instant.seconds + offset;
    struct date date = date_from_days(floor_divide(seconds, SECONDS_PER_DAY));
    out = put_field(out, date.year < 0 ? '-' : '+', (uint64_t)labs(date.year), 4);
    out = put_field(out, '-', date.month, 2);
    out = put_field(out, '-', date.day, 2);
    if (chunk->type->kind == TYPE_DATE)
        return out;
    *out++ = ' ';
    out =
        put_duration(out, (struct instant){floor_modulo(seconds, SECONDS_PER_DAY), instant.nanos});
    return time_has_offset(chunk->type) ? time_put_offset(out, offset) : out;
}

struct span time_write_far(const struct chunk *chunk, size_t index, uint8_t *out)
{
    struct instant instant = instant_of_value(chunk->type, chunk->values, index);
    uint8_t *end = chunk->type->kind == TYPE_TIME ? put_duration(out, instant)
                                                  : put_far_moment(out, chunk, instant);
    return (struct span){out, (size_t)(end - out)};
}

enum status time_write_intervals(const struct chunk *chunk, struct span *cells)
{
    uint8_t *out = arena_alloc(chunk->arena, chunk->count, LONGEST_INTERVAL);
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
