#include "sheet/xstring.h"

#include <ctype.h>

#include "base/byte_mask.h"

/* A byte that is not valid text becomes four characters. */
#define SURELY_FITS_BYTES (XSTRING_MAX_UNITS / 4)

/* Whether it holds `_x0` or the like, or what may be U+FFFE or U+FFFF. */
static ALWAYS_INLINE bool holds_awkward(struct span text)
{
    for (size_t at = 0; at + 2 < text.size; at += MASK_BYTES) {
        byte_vector first = bytes_load(text.data + at);
        byte_vector second = bytes_load(text.data + at + 1);
        uint64_t starts =
            (mask_equal(first, bytes_splat('_')) & mask_equal(second, bytes_splat('x'))) |
            (mask_equal(first, bytes_splat(0xef)) & mask_equal(second, bytes_splat(0xbf)));
        for (; UNLIKELY(starts); starts &= starts - 1) {
            size_t third = at + (size_t)__builtin_ctzll(starts) + 2;
            if (third < text.size && (isxdigit(text.data[third]) || text.data[third] >= 0xbe))
                return true;
        }
    }
    return false;
}

static size_t find_awkward(const struct span *texts, size_t count, uint32_t *found)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(texts[i].size > SURELY_FITS_BYTES || holds_awkward(texts[i])))
            found[total++] = (uint32_t)i;
    }
    return total;
}

KERNEL_DEFINE(xstring_kernels) = {find_awkward};
