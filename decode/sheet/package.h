/* All of an .xlsx file but its rows: the parts that ECMA-376 asks for, in their ZIP archive. */
#pragma once

#include "sheet/zip.h"

#define WORKSHEET_MAX_COLUMNS 16384

struct package_sheet {
    size_t columns;
    const uint8_t *widths;  /* of each column, in characters; they do not change any length */
    uint64_t rows_size;     /* of the <row> elements */
    uint32_t crc;           /* of the head and those rows */
    struct buffer deflated; /* those two, for an archive that deflates */
    uint64_t rows_offset;   /* set by package_write(): where they belong in the archive */
};

struct package {
    const char *title;
    uint64_t rows; /* below the header */
    struct package_sheet *sheets;
    size_t sheet_count;
};

/* Appends the XML that precedes a worksheet's rows. */
void package_append_head(const struct package *package, size_t sheet, struct buffer *out);

/* Writes and finishes an empty archive. One that does not deflate skips each worksheet's rows. */
void package_write(struct package *package, struct zip *zip);
