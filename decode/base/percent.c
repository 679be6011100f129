#include "base/percent.h"

#include "base/hex.h"

#define ASCII_DELETE 0x7f

void percent_encode(struct span text, struct buffer *out)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        bool control = byte < ' ' || byte == ASCII_DELETE;
        if (control || byte == '/' || byte == '%' || (byte == '.' && i == 0))
            buffer_printf(out, "%%%02X", byte);
        else
            buffer_append_byte(out, byte);
    }
}

size_t percent_decode(struct span text, uint8_t *out)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '%' && text.size - i > 2 &&
            hex_decode((struct span){text.data + i + 1, 2}, &byte))
            i += 2;
        out[size++] = byte;
    }
    return size;
}
