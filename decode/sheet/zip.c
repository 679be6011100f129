/* Records and fields are named as in PKWARE's APPNOTE.TXT. */
#include "sheet/zip.h"

#include <libdeflate.h>

#define LOCAL_HEADER 0x04034b50
#define CENTRAL_HEADER 0x02014b50
#define ZIP64_END 0x06064b50
#define ZIP64_END_LOCATOR 0x07064b50
#define END 0x06054b50

#define VERSION 20
#define ZIP64_VERSION 45
#define ZIP64_FIELD 1
#define ZIP64_END_REST_BYTES 44
#define IN_ZIP64 UINT32_MAX /* in place of a number that the ZIP64 field or record gives */

/* A fixed date keeps the bytes the same from one mount to the next. */
#define DOS_DATE_1980_01_01 0x21

static void put(struct buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

struct entry {
    struct span name;
    uint64_t size;
    uint32_t crc;
    bool zip64;
};

/* What the local and the central header share. Ends with the length of a ZIP64 field. */
static void put_common(struct buffer *out, const struct entry *entry, size_t zip64_numbers)
{
    uint64_t size = entry->zip64 ? IN_ZIP64 : entry->size;
    put(out, entry->zip64 ? ZIP64_VERSION : VERSION, 2);
    put(out, 0, 2); /* flags */
    put(out, 0, 2); /* method: stored */
    put(out, 0, 2); /* time */
    put(out, DOS_DATE_1980_01_01, 2);
    put(out, entry->crc, 4);
    put(out, size, 4); /* compressed */
    put(out, size, 4);
    put(out, entry->name.size, 2);
    put(out, entry->zip64 ? 4 + 8 * zip64_numbers : 0, 2);
}

static void put_name(struct buffer *out, const struct entry *entry, const uint64_t *zip64_numbers,
                     size_t count)
{
    buffer_append_span(out, entry->name);
    if (!entry->zip64)
        return;
    put(out, ZIP64_FIELD, 2);
    put(out, 8 * count, 2);
    buffer_append(out, zip64_numbers, 8 * count);
}

void zip_begin_entry(struct zip *zip, const char *name, uint64_t size, uint32_t crc)
{
    uint64_t offset = zip_size(zip);
    const struct entry entry = {span_of(name), size, crc, MAX(size, offset) >= IN_ZIP64};
    const uint64_t numbers[] = {size, size, offset}; /* a local header has no offset */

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

void zip_add(struct zip *zip, const char *name, struct span data)
{
    zip_begin_entry(zip, name, data.size, zip_crc(0, data));
    buffer_append_span(&zip->bytes, data);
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
