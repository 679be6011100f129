#include "table/steps/binary_literal.h"

#include "base/base64.h"
#include "base/hex.h"

static size_t decode_escapes(struct span text, uint8_t *out)
{
    const size_t escape_size = strlen("\\x0a");
    size_t size = 0;
    for (size_t i = 0; i < text.size; size++) {
        const uint8_t *at = text.data + i;
        if (text.size - i >= escape_size && at[0] == '\\' && at[1] == 'x' &&
            hex_decode((struct span){at + 2, 2}, out + size))
            i += escape_size;
        else
            out[size] = text.data[i++];
    }
    return size;
}

enum status binary_literal_decode(struct span text, enum binary_format format, struct arena *arena,
                                  struct span *bytes, struct error *error)
{
    uint8_t *out = arena_alloc(arena, text.size, 1);
    if (!out)
        return arena_error(arena, error);
    size_t size = 0;
    switch (format) {
    case BINARY_ESCAPED:
        size = decode_escapes(text, out);
        break;
    case BINARY_HEX:
        if (!hex_decode(text, out))
            return FAIL(error, ERR_USAGE, "pairs of hexadecimal digits");
        size = text.size / 2;
        break;
    case BINARY_BASE64:
        if (!base64_decode(text, out, &size))
            return FAIL(error, ERR_USAGE, "base64");
        break;
    }
    *bytes = (struct span){out, size};
    return OK;
}
