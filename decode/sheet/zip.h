/* A ZIP archive, with ZIP64 only where a size calls for it. */
#pragma once

#include "base/buffer.h"

/* Zeroed at first, but for `deflates`. */
struct zip {
    bool deflates;       /* all of its entries; else they are stored */
    struct buffer bytes; /* the archive, less what zip_skip() stands for */
    struct buffer directory;
    uint64_t skipped;
    uint16_t entries;
};

/* Starts an entry of `size` bytes. The caller then appends or skips `kept` bytes. */
void zip_begin_entry(struct zip *zip, const char *name, uint64_t size, uint64_t kept, uint32_t crc);

/* Appends `data`, of less than 4 GiB, as the next slice of a deflated entry. */
void zip_deflate(struct span data, bool is_last, struct buffer *out);

/* Counts bytes that belong here in the archive but are kept elsewhere. */
static inline void zip_skip(struct zip *zip, uint64_t size)
{
    zip->skipped += size;
}

/* The length of the archive so far. */
static inline uint64_t zip_size(const struct zip *zip)
{
    return zip->bytes.size + zip->skipped;
}

/* Adds a whole entry. */
void zip_add(struct zip *zip, const char *name, struct span data);

/* Ends the archive. Only `bytes` is then left to release, and to check. */
void zip_finish(struct zip *zip);

/* Continues a CRC-32, which starts at 0. */
uint32_t zip_crc(uint32_t crc, struct span data);
