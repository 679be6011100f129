#include "parquet/levels.h"

#include "base/byte_mask.h"

static size_t count_level(const uint8_t *levels, size_t count, uint8_t level)
{
    size_t matches = 0;
    for (size_t at = 0; at < count; at += MASK_BYTES) {
        uint64_t equal = mask_equal(bytes_load(levels + at), bytes_splat(level));
        if (count - at < MASK_BYTES)
            equal &= mask_first(count - at);
        matches += (size_t)__builtin_popcountll(equal);
    }
    return matches;
}

/* Where every level is a row, the work goes by the value, so long runs of nulls cost little. */
static void spread_rows(const uint8_t *definition, size_t count, uint8_t defined,
                        const uint32_t *restrict indices, uint32_t null, uint32_t *restrict slots)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = null;
    for (size_t at = 0; at < count; at += MASK_BYTES) {
        uint64_t present = mask_equal(bytes_load(definition + at), bytes_splat(defined));
        if (count - at < MASK_BYTES)
            present &= mask_first(count - at);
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

/* Each level writes its slot and offset, and moves on only if it counts, so nothing branches. */
static struct level_shape group(struct levels levels, struct level_scope scope,
                                struct stored_levels stored, uint32_t *restrict slots,
                                uint32_t *restrict offsets)
{
    const uint8_t *restrict definition = levels.definition;
    const uint8_t *restrict repetition = levels.repetition;
    uint32_t rows = 0, entries = 0, elements = 0;
    bool in_list = false, broken = false;
    for (size_t i = 0; i < levels.count; i++) {
        bool starts = (repetition[i] <= scope.repetition) & (definition[i] >= scope.definition);
        bool present = starts & (definition[i] >= stored.defined);
        bool has_element = definition[i] >= stored.has_element;
        slots[rows] = entries | ((uint32_t)present - 1);
        offsets[entries] = elements;
        rows += starts;
        entries += present;
        elements += (repetition[i] <= stored.repeated) & has_element;
        broken |= (repetition[i] == stored.repeated) & !(in_list & has_element);
        in_list = has_element;
    }
    offsets[entries] = elements;
    for (size_t row = 0; entries < rows && row < rows; row++)
        slots[row] = MIN(slots[row], entries);
    return (struct level_shape){rows, entries, elements, broken};
}

KERNEL_DEFINE(levels_kernels) = {count_level, spread, group};
