#include "parquet/levels.h"

#include "base/byte_mask.h"

/* Which of a vector of levels are `least` or more. */
static ALWAYS_INLINE uint64_t mask_from(const uint8_t *levels, uint8_t least)
{
    byte_vector sign = bytes_splat(0x80);
    return ~mask_below(bytes_load(levels) ^ sign, bytes_splat(least) ^ sign);
}

static ALWAYS_INLINE uint64_t mask_level(const uint8_t *levels, uint8_t level)
{
    return mask_equal(bytes_load(levels), bytes_splat(level));
}

static ALWAYS_INLINE uint64_t mask_up_to(const uint8_t *levels, uint8_t most)
{
    return ~mask_from(levels, most) | mask_level(levels, most);
}

static size_t count_from(const uint8_t *levels, size_t count, uint8_t least)
{
    size_t matches = 0;
    for (size_t at = 0; at < count; at += MASK_BYTES)
        matches += mask_count(mask_from(levels + at, least) & mask_within(count - at));
    return matches;
}

/* Where every level is a row, the work goes by the value, so long runs of nulls cost little. */
static void spread_rows(const uint8_t *definition, size_t count, uint8_t defined,
                        const uint32_t *restrict indices, uint32_t null, uint32_t *restrict slots)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = null;
    for (size_t at = 0; at < count; at += MASK_BYTES) {
        uint64_t present = mask_level(definition + at, defined) & mask_within(count - at);
        for (; present; present &= present - 1)
            slots[at + (size_t)__builtin_ctzll(present)] = *indices++;
    }
}

static size_t spread(const uint8_t *restrict definition, size_t count, uint8_t in_scope,
                     uint8_t defined, const uint32_t *restrict indices, uint32_t null,
                     uint32_t *restrict slots)
{
    if (in_scope == 0) {
        spread_rows(definition, count, defined, indices, null, slots);
        return count;
    }
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        bool present = definition[i] == defined;
        uint32_t index = *indices;
        slots[rows] = present ? index : null;
        indices += present;
        rows += definition[i] >= in_scope;
    }
    return rows;
}

/* The work goes by the row, so the elements of long lists cost little. */
static struct level_shape group(struct levels levels, struct level_scope scope,
                                struct stored_levels stored, uint32_t *restrict slots,
                                uint32_t *restrict offsets)
{
    uint32_t rows = 0, entries = 0, elements = 0;
    uint64_t in_list = 0, broken = 0;
    for (size_t at = 0; at < levels.count; at += MASK_BYTES) {
        const uint8_t *definition = levels.definition + at, *repetition = levels.repetition + at;
        uint64_t within = mask_within(levels.count - at);
        uint64_t starts = mask_up_to(repetition, scope.repetition) &
                          mask_from(definition, scope.definition) & within;
        uint64_t present = mask_from(definition, stored.defined);
        uint64_t has_element = mask_from(definition, stored.has_element) & within;
        uint64_t new_element = mask_up_to(repetition, stored.repeated) & has_element;
        broken |= mask_level(repetition, stored.repeated) & within &
                  ~(has_element & (has_element << 1 | in_list));
        in_list = has_element >> (MASK_BYTES - 1);
        for (; starts; starts &= starts - 1) {
            size_t level = (size_t)__builtin_ctzll(starts);
            uint32_t is_present = present >> level & 1;
            slots[rows++] = entries | (is_present - 1);
            offsets[entries] = elements + (uint32_t)mask_count(new_element & mask_first(level));
            entries += is_present;
        }
        elements += (uint32_t)mask_count(new_element);
    }
    offsets[entries] = elements;
    for (size_t row = 0; entries < rows && row < rows; row++)
        slots[row] = MIN(slots[row], entries);
    return (struct level_shape){rows, entries, elements, broken != 0};
}

KERNEL_DEFINE(levels_kernels) = {count_from, spread, group};
