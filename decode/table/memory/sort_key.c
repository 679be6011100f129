#include "table/memory/sort_key.h"

#include "value/numeral.h"
#include "value/plain_text.h"

/* A key starts with one of the last two. The first ends a list, so the shorter comes first. */
#define MARK_END 0
#define MARK_VALUE 1
#define MARK_NULL UINT8_MAX
/* Within bytes, MARK_END and this byte are written as this byte and one more than themselves. */
#define ESCAPE 1

#define DAYS_PER_MONTH 30
#define MILLIS_PER_DAY ((int64_t)SECONDS_PER_DAY * 1000)
#define INTERVAL_KEY_BYTES 9

/* Texts that may be numbers are in this order first. */
enum text_class {
    CLASS_MINUS_INFINITY = 1,
    CLASS_NEGATIVE,
    CLASS_ZERO,
    CLASS_POSITIVE,
    CLASS_OTHER, /* with "inf" before "nan" */
};

typedef unsigned __int128 uint128;

bool sort_key_is_bytes(const struct type *type)
{
    return (type->kind == TYPE_STRING && !type_may_be_numeral(type)) || type->kind == TYPE_BINARY ||
           type->kind == TYPE_UUID;
}

/* Writes 16 bytes, of which the first `width` count. */
static ALWAYS_INLINE uint8_t *put_big_endian(uint128 number, size_t width, uint8_t *out)
{
    number <<= 128 - 8 * width;
    const uint64_t words[] = {__builtin_bswap64((uint64_t)(number >> 64)),
                              __builtin_bswap64((uint64_t)number)};
    memcpy(out, words, sizeof words);
    return out + width;
}

static enum status write_ranks(const struct row_encoder *encoder, const struct vector *vector,
                               struct span *keys)
{
    const struct type type = vector->field->type;
    const struct rank_range limits = rank_limits(&type);
    size_t width = type_width(&type);
    uint8_t *out = arena_alloc(encoder->arena, vector->entries * (1 + width) + SLACK, 1);
    if (!out)
        return arena_error(encoder->arena, encoder->error);
    for (size_t i = 0, count = vector->entries; i < count; i++) {
        rank_t rank = sort_rank_of(&type, limits, (const uint8_t *)vector->values + i * width);
        keys[i] = (struct span){out, 1 + width};
        *out++ = MARK_VALUE;
        out = put_big_endian((uint128)rank - (uint128)limits.low, width, out);
    }
    return OK;
}

static size_t count_escapes(struct span bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < bytes.size; i++)
        count += bytes.data[i] <= ESCAPE;
    return count;
}

static uint8_t *put_escaped(struct span bytes, bool has_escapes, uint8_t *out)
{
    if (!has_escapes)
        out = row_copy(out, bytes);
    for (size_t i = 0; has_escapes && i < bytes.size; i++) {
        if (bytes.data[i] <= ESCAPE)
            *out++ = ESCAPE;
        *out++ = (uint8_t)(bytes.data[i] + (bytes.data[i] <= ESCAPE));
    }
    *out++ = MARK_END;
    return out;
}

/* Writes at most as many bytes as the text has, and 6. */
static uint8_t *put_numeral(struct span text, uint8_t *out)
{
    struct numeral numeral;
    if (!numeral_parse(text, &numeral)) {
        *out++ = span_is(text, "-inf") ? CLASS_MINUS_INFINITY : CLASS_OTHER;
        return out;
    }
    size_t written = numeral.whole.size + numeral.fraction.size;
    size_t first = 0;
    size_t end = written;
    while (first < end && numeral_digit(&numeral, first) == 0)
        first++;
    while (first < end && numeral_digit(&numeral, end - 1) == 0)
        end--;
    *out++ = first == end ? CLASS_ZERO : numeral.negative ? CLASS_NEGATIVE : CLASS_POSITIVE;
    if (first == end)
        return out;

    uint8_t *start = out;
    int64_t magnitude = (int64_t)(written - first) + numeral.exponent;
    out = put_big_endian((uint128)(magnitude - INT32_MIN), sizeof(int32_t), out);
    for (size_t i = first; i < end; i++)
        *out++ = (uint8_t)('0' + numeral_digit(&numeral, i));
    *out++ = MARK_END;
    if (numeral.negative)
        sort_key_invert(start, (size_t)(out - start));
    return out;
}

/* By its length, with months of 30 days. */
static uint8_t *put_interval(const struct type *type, struct span interval, uint8_t *out)
{
    const int64_t part_millis[] = {MILLIS_PER_DAY * DAYS_PER_MONTH, MILLIS_PER_DAY, 1};
    rank_t millis = (rank_t)1 << (8 * INTERVAL_KEY_BYTES - 1);
    for (size_t i = 0; i < COUNT_OF(part_millis); i++)
        millis +=
            (rank_t)part_millis[i] *
            (type->signed_parts ? load_i32(interval.data, i) : (int64_t)load_u32(interval.data, i));
    return put_big_endian((uint128)millis, INTERVAL_KEY_BYTES, out);
}

/* Even after a length or a number, a key has the value's bytes, so that no two values tie. */
static enum status write_bytes(const struct row_encoder *encoder, const struct type *type,
                               const void *values, size_t count, bool as_numerals,
                               struct span *keys)
{
    bool as_intervals = type->kind == TYPE_INTERVAL;
    size_t bytes = 0;
    size_t escapes = 0;
    for (size_t i = 0; i < count; i++) {
        struct span value = type_bytes(type, values, i);
        bytes += value.size + ROW_CODE_FRAME_BYTES;
        escapes += count_escapes(value);
    }
    uint8_t *out = arena_alloc(encoder->arena,
                               (as_numerals || as_intervals ? 2 : 1) * bytes + escapes + SLACK, 1);
    if (!out)
        return arena_error(encoder->arena, encoder->error);
    for (size_t i = 0; i < count; i++) {
        struct span value = type_bytes(type, values, i);
        uint8_t *start = out;
        *out++ = MARK_VALUE;
        if (as_numerals)
            out = put_numeral(type_numeral_in(type, value), out);
        else if (as_intervals)
            out = put_interval(type, value, out);
        out = put_escaped(value, escapes > 0, out);
        keys[i] = (struct span){start, (size_t)(out - start)};
    }
    return OK;
}

static enum status write_leaves(const struct row_encoder *encoder, const struct vector *vector,
                                struct span *keys)
{
    const struct type *type = &vector->field->type;
    if (rank_exists(type))
        return write_ranks(encoder, vector, keys);
    if (sort_key_is_bytes(type) || type->kind == TYPE_INTERVAL)
        return write_bytes(encoder, type, vector->values, vector->entries, false, keys);
    struct span *texts = NULL;
    TRY(plain_text_of_entries(vector, encoder->options, encoder->arena, &texts, encoder->error));
    const struct type *as_text = type_may_be_numeral(type) ? type : &TYPE_OF_STRING;
    return write_bytes(encoder, as_text, texts, vector->entries, true, keys);
}

static uint8_t *frame(struct span contents, uint8_t *out)
{
    *out++ = MARK_VALUE;
    out = row_copy(out, contents);
    *out++ = MARK_END;
    return out;
}

const struct row_code sort_key_code = {MARK_NULL, write_leaves, frame};

static uint8_t bound_byte(struct sort_bound bound, size_t index)
{
    return bound.descending ? (uint8_t)~bound.key[1 + index] : bound.key[1 + index];
}

rank_t sort_bound_rank(struct sort_bound bound, const struct type *type)
{
    uint128 above_low = 0;
    for (size_t i = 0; i < type_width(type); i++)
        above_low = above_low << 8 | bound_byte(bound, i);
    return (rank_t)(above_low + (uint128)rank_limits(type).low);
}

/* NaN lies outside the limits, so it passes only a test of what is not below a rank. */
static void screen_ranks(const struct vector *vector, struct sort_bound bound, uint8_t *within)
{
    const struct type *type = &vector->field->type;
    struct rank_range range = rank_limits(type);
    rank_t rank = sort_bound_rank(bound, type);
    if (bound.descending ? rank == range.low : rank > range.high) {
        memset(within, 1, vector->entries);
        return;
    }
    range.high = rank - bound.descending;
    rank_test(type, range, bound.descending, vector->values, vector->entries, within);
}

static enum status screen_bytes(const struct vector *vector, struct sort_bound bound,
                                struct arena *arena, uint8_t *within, struct error *error)
{
    uint8_t *bytes = arena_alloc(arena, bound.size, 1);
    if (!bytes)
        return arena_error(arena, error);
    struct span limit = {bytes, 0};
    for (size_t i = 0; bound_byte(bound, i) != MARK_END; i++)
        bytes[limit.size++] =
            bound_byte(bound, i) == ESCAPE ? bound_byte(bound, ++i) - 1 : bound_byte(bound, i);

    for (size_t i = 0, count = vector->entries; i < count; i++) {
        int order = sort_key_compare(type_bytes(&vector->field->type, vector->values, i), limit);
        within[i] = bound.descending ? order >= 0 : order <= 0;
    }
    return OK;
}

enum status sort_key_screen(const struct vector *vector, struct sort_bound bound,
                            struct arena *arena, uint8_t *within, struct error *error)
{
    const struct type *type = &vector->field->type;
    if (sort_key_is_bytes(type))
        return screen_bytes(vector, bound, arena, within, error);
    if (rank_exists(type))
        screen_ranks(vector, bound, within);
    else
        memset(within, 1, vector->entries);
    return OK;
}
