/* Records and fields are named as in PKWARE's APPNOTE.TXT. */
#include "sheet/zip.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#define LOCAL_HEADER 0x04034b50
#define CENTRAL_HEADER 0x02014b50
#define ZIP64_END 0x06064b50
#define ZIP64_END_LOCATOR 0x07064b50
#define END 0x06054b50

#define ZIP_VERSION 20
#define ZIP64_VERSION 45
#define ZIP64_FIELD 1
#define ZIP64_END_REST_BYTES 44
#define IN_ZIP64 UINT32_MAX /* in place of a number that the ZIP64 field or record gives */

#define METHOD_STORED 0
#define MEMORY_LEVEL 8 /* zlib's default */
#define FLUSH_BYTES 8  /* that deflateBound() leaves out */

/* A fixed date keeps the bytes the same from one mount to the next. */
#define DOS_DATE_1980_01_01 0x21

static void put(struct buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

struct zip_entry {
    struct span name;
    uint64_t size;
    uint64_t kept; /* its size in the archive */
    uint32_t crc;
    bool zip64;
    bool deflated;
};

/* What the local and the central header share. Ends with the length of a ZIP64 field. */
static void put_common(struct buffer *out, const struct zip_entry *entry, size_t zip64_numbers)
{
    put(out, entry->zip64 ? ZIP64_VERSION : ZIP_VERSION, 2);
    put(out, 0, 2); /* flags */
    put(out, entry->deflated ? Z_DEFLATED : METHOD_STORED, 2);
    put(out, 0, 2); /* time */
    put(out, DOS_DATE_1980_01_01, 2);
    put(out, entry->crc, 4);
    put(out, entry->zip64 ? IN_ZIP64 : entry->kept, 4);
    put(out, entry->zip64 ? IN_ZIP64 : entry->size, 4);
    put(out, entry->name.size, 2);
    put(out, entry->zip64 ? 4 + 8 * zip64_numbers : 0, 2);
}

static void put_name(struct buffer *out, const struct zip_entry *entry,
                     const uint64_t *zip64_numbers, size_t count)
{
    buffer_append_span(out, entry->name);
    if (!entry->zip64)
        return;
    put(out, ZIP64_FIELD, 2);
    put(out, 8 * count, 2);
    buffer_append(out, zip64_numbers, 8 * count);
}

void zip_begin_entry(struct zip *zip, const char *name, uint64_t size, uint64_t kept, uint32_t crc)
{
    uint64_t offset = zip_size(zip);
    const struct zip_entry entry = {span_of(name), size, kept, crc, MAX(size, offset) >= IN_ZIP64,
                                    zip->deflates};
    const uint64_t numbers[] = {size, kept, offset}; /* a local header has no offset */

    put(&zip->bytes, LOCAL_HEADER, 4);
    put_common(&zip->bytes, &entry, 2);
    put_name(&zip->bytes, &entry, numbers, 2);

    struct buffer *out = &zip->directory;
    put(out, CENTRAL_HEADER, 4);
    put(out, ZIP64_VERSION, 2); /* made by */
    put_common(out, &entry, 3);
    put(out, 0, 2); /* comment length */
    put(out, 0, 2); /* disk */
    put(out, 0, 2); /* internal attributes */
    put(out, 0, 4); /* external attributes */
    put(out, entry.zip64 ? IN_ZIP64 : offset, 4);
    put_name(out, &entry, numbers, 3);
    zip->entries++;
}

/* Each slice is a stream of its own that ends on a byte, so nothing is kept between them. */
void zip_deflate(struct span data, bool is_last, struct buffer *out)
{
    z_stream stream = {.next_in = data.data, .avail_in = (uInt)data.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        out->failed = true;
        return;
    }
    stream.avail_out = (uInt)deflateBound(&stream, data.size) + FLUSH_BYTES;
    stream.next_out = buffer_reserve(out, stream.avail_out);
    out->failed = !stream.next_out || deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH) < Z_OK;
    out->size += stream.total_out;
    deflateEnd(&stream);
}

void zip_add(struct zip *zip, const char *name, struct span data)
{
    struct buffer deflated = {0};
    if (zip->deflates)
        zip_deflate(data, true, &deflated);
    zip->bytes.failed |= deflated.failed;
    struct span kept = zip->deflates ? buffer_span(&deflated) : data;
    zip_begin_entry(zip, name, data.size, kept.size, zip_crc(0, data));
    buffer_append_span(&zip->bytes, kept);
    buffer_release(&deflated);
}

static void put_zip64_end(struct zip *zip, uint64_t directory_offset)
{
    struct buffer *out = &zip->bytes;
    uint64_t offset = zip_size(zip);
    put(out, ZIP64_END, 4);
    put(out, ZIP64_END_REST_BYTES, 8);
    put(out, ZIP64_VERSION, 2); /* made by */
    put(out, ZIP64_VERSION, 2);
    put(out, 0, 8);            /* this disk, and the directory's */
    put(out, zip->entries, 8); /* on this disk */
    put(out, zip->entries, 8);
    put(out, zip->directory.size, 8);
    put(out, directory_offset, 8);

    put(out, ZIP64_END_LOCATOR, 4);
    put(out, 0, 4); /* the record's disk */
    put(out, offset, 8);
    put(out, 1, 4); /* disks */
}

void zip_finish(struct zip *zip)
{
    struct buffer *out = &zip->bytes;
    uint64_t directory_offset = zip_size(zip);
    buffer_append_span(out, buffer_span(&zip->directory));
    if (directory_offset >= IN_ZIP64)
        put_zip64_end(zip, directory_offset);
    put(out, END, 4);
    put(out, 0, 4);            /* this disk, and the directory's */
    put(out, zip->entries, 2); /* on this disk */
    put(out, zip->entries, 2);
    put(out, zip->directory.size, 4);
    put(out, MIN(directory_offset, IN_ZIP64), 4);
    put(out, 0, 2); /* comment length */
    out->failed |= zip->directory.failed;
    buffer_release(&zip->directory);
}

uint32_t zip_crc(uint32_t crc, struct span data)
{
    return data.size ? libdeflate_crc32(crc, data.data, data.size) : crc;
}
