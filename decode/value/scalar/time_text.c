#include "value/scalar/time_text.h"

#include <stdlib.h>

#define LONGEST_INTERVAL 48 /* P-2147483648M-2147483648DT-2147483.648S, with room to work */

static uint8_t *put_fraction(uint8_t *out, uint32_t nanos)
{
    if (nanos)
        time_put_field(out, '.', nanos, NANO_DIGITS);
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
    out = time_put_number(out, seconds / SECONDS_PER_HOUR, 2);
    out = time_put_field(out, ':', seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE, 2);
    out = time_put_field(out, ':', seconds % SECONDS_PER_MINUTE, 2);
    return put_fraction(out, instant.nanos);
}

uint8_t *time_put_offset(uint8_t *out, int32_t offset)
{
    *out = offset < 0 ? '-' : '+';
    put_duration(out + 1, (struct instant){abs(offset), 0});
    return out + time_offset_size(offset);
}

static uint8_t *put_far_moment(uint8_t *out, const struct scalar_chunk *chunk,
                               struct instant instant)
{
    const struct time_zone *zone = scalar_zone(chunk->type, chunk->options);
    int32_t offset = zone ? zone_offset(zone, instant.seconds) : 0;
    int64_t seconds = instant.seconds + offset;
    struct date date = date_from_days(floor_divide(seconds, SECONDS_PER_DAY));
    out = time_put_field(out, date.year < 0 ? '-' : '+', (uint64_t)labs(date.year), 4);
    out = time_put_field(out, '-', date.month, 2);
    out = time_put_field(out, '-', date.day, 2);
    if (chunk->type->kind == TYPE_DATE)
        return out;
    *out++ = ' ';
    out =
        put_duration(out, (struct instant){floor_modulo(seconds, SECONDS_PER_DAY), instant.nanos});
    return time_has_offset(chunk->type) ? time_put_offset(out, offset) : out;
}

struct span time_write_far(const struct scalar_chunk *chunk, size_t index, uint8_t *out)
{
    struct instant instant = instant_of_value(chunk->type, chunk->values, index);
    if (labs(instant.seconds) == INFINITE_SECONDS) {
        char *end = stpcpy((char *)out, instant.seconds < 0 ? "-infinity" : "infinity");
        return (struct span){out, (size_t)(end - (char *)out)};
    }
    uint8_t *end = chunk->type->kind == TYPE_TIME ? put_duration(out, instant)
                                                  : put_far_moment(out, chunk, instant);
    return (struct span){out, (size_t)(end - out)};
}

/* Of months, days and milliseconds. */
static int64_t interval_part(const struct type *type, struct span value, size_t part)
{
    if (part * sizeof(int32_t) >= value.size)
        return 0;
    return type->signed_parts ? load_i32(value.data, part) : (int64_t)load_u32(value.data, part);
}

static uint8_t *put_part(uint8_t *out, char before, int64_t count, int64_t per_whole)
{
    *out++ = (uint8_t)before;
    *out = '-';
    return time_put_number(out + (count < 0), (uint64_t)(labs(count) / per_whole), 1);
}

enum status time_write_intervals(const struct scalar_chunk *chunk, struct span *cells)
{
    uint8_t *out = arena_alloc(chunk->arena, chunk->count, LONGEST_INTERVAL);
    if (!out)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++) {
        struct span value = type_bytes(chunk->type, chunk->values, i);
        int64_t millis = interval_part(chunk->type, value, 2);
        const uint8_t *start = out;
        out = put_part(out, 'P', interval_part(chunk->type, value, 0), 1);
        out = put_part(out, 'M', interval_part(chunk->type, value, 1), 1);
        *out++ = 'D';
        out = put_part(out, 'T', millis, 1000);
        out = put_fraction(out, instant_from_units(labs(millis), UNIT_MILLIS).nanos);
        *out++ = 'S';
        cells[i] = (struct span){start, (size_t)(out - start)};
    }
    return OK;
}
