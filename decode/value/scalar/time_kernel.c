/*
 * Dates, times and timestamps, which are all parts of one text. Its fields are summed into groups
 * that have a zero for each separator; the groups are spelt, and their digits added to PATTERN.
 */
#include "value/scalar/digits.h"
#include "value/scalar/reals.h"
#include "value/scalar/slots.h"
#include "value/scalar/time_text.h"

static const char PATTERN[] = "0000-00-00 00:00:00.000000000000";

#define DATE_SIZE 10
#define TIME_START 11
#define TIME_SIZE 8

#define DATE_WORDS 2
#define MILLIS_WORDS 3
#define NANOS_WORDS 4

/* The days whose year PATTERN has room for, 0000-01-01 to 9999-12-31. All others are far. */
#define FIRST_NEAR_DAY (-719528)
#define NEAR_DAYS 3652425
#define FAR_DAY (1 << 30)

/* A chunk's values on the clock that they are shown in. */
struct clocks {
    int32_t days[CHUNK_VALUES];     /* since 1970; one far day may stand for another */
    uint32_t seconds[CHUNK_VALUES]; /* since midnight */
    uint32_t nanos[CHUNK_VALUES];
    uint32_t sizes[CHUNK_VALUES];
    int32_t offsets[CHUNK_VALUES]; /* only for a type that shows them */
    size_t count;
    int words; /* how much of PATTERN the chunk needs */
    bool any_far;
} LANES_ALIGNED;

/* Sets the days and what is left of them, in the type's own unit. */
static ALWAYS_INLINE void split_days(const uint8_t *units, int64_t per_second,
                                     struct clocks *clocks, int64_t *rests)
{
    for (size_t i = 0, count = clocks->count; i < count; i += LANES) {
        lanes rest = lanes_load(units + i * sizeof(int64_t));
        lanes days = lanes_divide(&rest, per_second * SECONDS_PER_DAY);
        lanes_store_u32(clocks->days + i,
                        lanes_max(lanes_of(-FAR_DAY), lanes_min(days, lanes_of(FAR_DAY))));
        lanes_store(rests + i, rest);
    }
}

static ALWAYS_INLINE void split_seconds(const int64_t *rests, int64_t per_second,
                                        struct clocks *clocks)
{
    /* Measured from the middle of a second, the nearest quotient is the one below. */
    double middle = (double)(per_second - 1) / 2;
    for (size_t i = 0, count = clocks->count; i < count; i += LANES) {
        lanes rest = lanes_load(rests + i);
        lanes seconds =
            reals_round_product(reals_of(rest) - middle, 1 / (double)per_second).integer;
        rest -= lanes_multiply(seconds, (uint32_t)per_second);
        lanes_store_u32(clocks->seconds + i, seconds);
        lanes_store_u32(clocks->nanos + i,
                        lanes_multiply(rest, (uint32_t)(NANOS_PER_SECOND / per_second)));
    }
}

/* As instant_of_value(), but for the INT96 values that Spark wrapped, which are far either way. */
static void split_values(const struct scalar_chunk *chunk, struct clocks *restrict clocks)
{
    const uint8_t *values = chunk->values;
    size_t count = chunk->count;
    enum physical_type physical = chunk->type->physical;
    int64_t units[CHUNK_VALUES] LANES_ALIGNED;
    lanes_clear_last(units, count);
    for (size_t i = 0; physical == PHYSICAL_INT32 && i < count; i++)
        units[i] = load_i32(values, i);
    for (size_t i = 0; physical == PHYSICAL_INT96 && i < count; i++)
        units[i] = load_i64(values + i * INT96_SIZE, 0);

    int64_t per_second =
        unit_per_second(physical == PHYSICAL_INT96 ? UNIT_NANOS : chunk->type->unit);
    split_days(physical == PHYSICAL_INT64 ? values : (const uint8_t *)units, per_second, clocks,
               units);
    split_seconds(units, per_second, clocks);
    for (size_t i = 0; physical == PHYSICAL_INT96 && i < count; i++)
        clocks->days[i] =
            (int32_t)((uint32_t)clocks->days[i] + load_u32(values, 3 * i + 2) - JULIAN_DAY_OF_1970);
}

/* Moves the clocks to the zone, if there is one, and adds the offsets to their sizes. */
static void find_offsets(const struct time_zone *zone, struct clocks *clocks)
{
    size_t count = clocks->count;
    if (!zone) {
        for (size_t i = 0; i < count; i++) {
            clocks->offsets[i] = 0;
            clocks->sizes[i] += time_offset_size(0);
        }
        return;
    }
    for (size_t i = 0; i < count; i++)
        clocks->offsets[i] =
            zone_offset(zone, (int64_t)clocks->days[i] * SECONDS_PER_DAY + clocks->seconds[i]);
    /* No offset reaches two days, so this sum needs no sign. */
    for (size_t i = 0; i < count; i++) {
        uint32_t seconds =
            clocks->seconds[i] + (uint32_t)(clocks->offsets[i] + 2 * SECONDS_PER_DAY);
        clocks->days[i] += (int32_t)(seconds / SECONDS_PER_DAY) - 2;
        clocks->seconds[i] = seconds % SECONDS_PER_DAY;
        clocks->sizes[i] += time_offset_size(clocks->offsets[i]);
    }
}

static void find_sizes(enum type_kind kind, struct clocks *clocks)
{
    size_t count = clocks->count;
    uint32_t any_nanos = 0;
    for (size_t i = 0; kind != TYPE_DATE && i < count; i++)
        any_nanos |= clocks->nanos[i];
    uint32_t whole = kind == TYPE_DATE   ? DATE_SIZE
                     : kind == TYPE_TIME ? TIME_SIZE
                                         : TIME_START + TIME_SIZE;
    uint32_t longest_fraction = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t fraction = any_nanos ? time_fraction_size(clocks->nanos[i]) : 0;
        longest_fraction = MAX(longest_fraction, fraction);
        clocks->sizes[i] = whole + fraction;
    }
    bool fine = TIME_START + TIME_SIZE + longest_fraction >= MILLIS_WORDS * WORD_DIGITS;
    clocks->words = kind == TYPE_DATE ? DATE_WORDS : fine ? NANOS_WORDS : MILLIS_WORDS;
}

static ALWAYS_INLINE bool is_far(enum type_kind kind, int32_t days)
{
    return kind == TYPE_TIME ? days != 0 : (uint32_t)days - (uint32_t)FIRST_NEAR_DAY >= NEAR_DAYS;
}

static void read_clocks(const struct scalar_chunk *chunk, struct clocks *clocks)
{
    enum type_kind kind = chunk->type->kind;
    size_t count = clocks->count = chunk->count;
    if (kind == TYPE_DATE)
        memcpy(clocks->days, chunk->values, count * sizeof(int32_t));
    else
        split_values(chunk, clocks);
    find_sizes(kind, clocks);
    if (time_has_offset(chunk->type))
        find_offsets(scalar_zone(chunk->type, chunk->options), clocks);
    /* In any other unit, the infinities are far already. */
    if (chunk->type->infinities && chunk->type->unit == UNIT_NANOS) {
        for (size_t i = 0; i < count; i++)
            clocks->days[i] =
                is_infinite(chunk->type, load_i64(chunk->values, i)) ? FAR_DAY : clocks->days[i];
    }
    unsigned any_far = 0;
    for (size_t i = 0; i < count; i++)
        any_far |= is_far(kind, clocks->days[i]);
    clocks->any_far = any_far;
}

/* The groups are YYYY0MM0, DD0hh0mm, 0ss0ffff and fffff000. */
static ALWAYS_INLINE void write_words(const struct clocks *clocks, int count, int start,
                                      uint8_t *slots, size_t slot_size, struct span *cells)
{
    size_t values = clocks->count;
    uint32_t groups[NANOS_WORDS][CHUNK_VALUES] LANES_ALIGNED;
    for (size_t i = 0; i < values; i++) {
        /* An era is added, as January of the year 0 comes before its March. */
        struct date date =
            date_from_march((uint32_t)clocks->days[i] + DAYS_FROM_MARCH_OF_YEAR_0 + DAYS_PER_ERA);
        groups[0][i] = ((uint32_t)date.year - YEARS_PER_ERA) * 10000 + date.month * 10;
        groups[1][i] = date.day * 1000000;
    }
    for (size_t i = 0; count > DATE_WORDS && i < values; i++) {
        uint16_t minutes = (uint16_t)(clocks->seconds[i] / 4) / (SECONDS_PER_MINUTE / 4);
        groups[1][i] += (uint16_t)(minutes + minutes / 60 * (1000 - 60));
        groups[2][i] = (clocks->seconds[i] - minutes * SECONDS_PER_MINUTE) * 100000 +
                       clocks->nanos[i] / 100000;
        groups[3][i] = clocks->nanos[i] % 100000 * 1000;
    }
    for (size_t i = 0; i < values; i += LANES, slots += slot_size * LANES) {
        lanes words[NANOS_WORDS];
        for (int word = 0; word < count; word++)
            words[word] =
                digits_spell(lanes_load_u32(groups[word] + i)) | load_i64(PATTERN, (size_t)word);
        slots_store(slots, slot_size, words, count);
        cells_store(cells + i, values - i, slots, slot_size, lanes_of(start),
                    lanes_load_u32(clocks->sizes + i));
    }
}

/* A chunk has few offsets, so each is spelt once and kept. */
static void append_offsets(const struct clocks *clocks, uint8_t *slots, size_t slot_size)
{
    struct spelt_offset {
        int32_t offset;
        uint8_t size;
        uint8_t text[TIME_OFFSET_LONGEST];
    } known[8];
    for (size_t i = 0; i < COUNT_OF(known); i++)
        known[i] = (struct spelt_offset){.offset = INT32_MIN};
    for (size_t i = 0, count = clocks->count; i < count; i++, slots += slot_size) {
        int32_t offset = clocks->offsets[i];
        struct spelt_offset *spelt = &known[(uint32_t)offset / 1024 % COUNT_OF(known)];
        if (UNLIKELY(spelt->offset != offset)) {
            spelt->offset = offset;
            spelt->size = (uint8_t)(time_put_offset(spelt->text, offset) - spelt->text);
        }
        memcpy(slots + clocks->sizes[i] - spelt->size, spelt->text, sizeof spelt->text);
    }
}

static enum status rewrite_far_values(const struct scalar_chunk *chunk, const struct clocks *clocks,
                                      struct span *cells)
{
    for (size_t i = 0; i < chunk->count; i++) {
        if (!is_far(chunk->type->kind, clocks->days[i]))
            continue;
        uint8_t *text = arena_alloc(chunk->arena, TIME_TEXT_LONGEST, 1);
        if (!text)
            return arena_error(chunk->arena, chunk->error);
        cells[i] = time_write_far(chunk, i, text);
    }
    return OK;
}

static enum status write_times(const struct scalar_chunk *chunk, struct span *cells)
{
    struct clocks clocks;
    read_clocks(chunk, &clocks);
    bool has_offset = time_has_offset(chunk->type);
    /* An offset fits in one more word and the last byte of the others, which is always free. */
    size_t slot_size = (size_t)(clocks.words + has_offset) * WORD_DIGITS;
    uint8_t *slots = slots_new(chunk, slot_size);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);

    int start = chunk->type->kind == TYPE_TIME ? TIME_START : 0;
    if (clocks.words == DATE_WORDS)
        write_words(&clocks, DATE_WORDS, start, slots, slot_size, cells);
    else if (clocks.words == MILLIS_WORDS)
        write_words(&clocks, MILLIS_WORDS, start, slots, slot_size, cells);
    else
        write_words(&clocks, NANOS_WORDS, start, slots, slot_size, cells);
    if (has_offset)
        append_offsets(&clocks, slots, slot_size);
    return clocks.any_far ? rewrite_far_values(chunk, &clocks, cells) : OK;
}

static enum status measure_times(const struct scalar_chunk *chunk, uint32_t *sizes)
{
    struct clocks clocks;
    read_clocks(chunk, &clocks);
    if (clocks.any_far)
        return chunk_measure_text(chunk, write_times, sizes);
    memcpy(sizes, clocks.sizes, clocks.count * sizeof *sizes);
    return OK;
}

KERNEL_DEFINE(time_kernels) = {write_times, measure_times};
