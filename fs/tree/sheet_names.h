/* The file names in sheets/: trips.xlsx, or trips-001.xlsx, trips-002.xlsx and so on. */
#pragma once

#include <limits.h>

#include "sheet/sheet.h"

struct sheet_name {
    size_t piece; /* from 0 */
    enum sheet_format format;
};

/* What the files of a table are called, from the path of its file or folder. */
void sheet_title(const char *path, char title[NAME_MAX + 1]);

void sheet_name_write(const char *title, size_t pieces, struct sheet_name sheet,
                      char name[NAME_MAX + 1]);

/* Whether a table of this title could have the name, were it long enough. */
bool sheet_name_parse(const char *title, const char *name, struct sheet_name *sheet);
