#include "fs/tree/sheet_names.h"

#include <stdio.h>
#include <stdlib.h>

#include "dataset/file_kind.h"
#include "dataset/listing.h"
#include "fs/tree/column_names.h"

#define MIN_DIGITS 3
#define MAX_TITLE_BYTES (NAME_MAX - (sizeof "-18446744073709551615.xlsx" - 1))

static const char *const extensions[] = {[SHEET_XLSX] = ".xlsx", [SHEET_CSV] = ".csv"};

void sheet_title(const char *path, char title[NAME_MAX + 1])
{
    const char *name = path_last_name(path);
    name += strspn(name, "."); /* or the files would be hidden */
    struct span stem = file_stem(name);
    if (stem.size == 0)
        stem = SPAN_LITERAL("table");
    snprintf(title, NAME_MAX + 1, "%.*s", (int)name_fit(stem, MAX_TITLE_BYTES), stem.data);
}

void sheet_name_write(const char *title, size_t pieces, struct sheet_name sheet,
                      char name[NAME_MAX + 1])
{
    const char *extension = extensions[sheet.format];
    int digits = snprintf(NULL, 0, "%zu", pieces);
    if (pieces == 1)
        snprintf(name, NAME_MAX + 1, "%s%s", title, extension);
    else
        snprintf(name, NAME_MAX + 1, "%s-%0*zu%s", title, MAX(digits, MIN_DIGITS), sheet.piece + 1,
                 extension);
}

bool sheet_name_parse(const char *title, const char *name, struct sheet_name *sheet)
{
    const char *rest = name_after(name, title);
    if (!rest)
        return false;
    sheet->piece = 0;
    if (rest[0] == '-') {
        sheet->piece = strtoull(rest + 1, NULL, 10) - 1;
        rest += 1 + strspn(rest + 1, DIGITS);
    }
    sheet->format = strcmp(rest, extensions[SHEET_XLSX]) == 0 ? SHEET_XLSX : SHEET_CSV;
    return strcmp(rest, extensions[sheet->format]) == 0;
}
