/* How a worksheet's cells are shown. A format's number is its place in the workbook's styles. */
#pragma once

#include "base/buffer.h"

/* Calc shows any further decimal places as zeros. */
#define CELL_MAX_PLACES 20

enum cell_format {
    CELL_BOOLEAN, /* the default style */
    CELL_TEXT,
    CELL_FLOAT,
    CELL_DATE,
    CELL_STAMP,
    CELL_STAMP_MILLIS, /* each of these follows its twin for whole seconds */
    CELL_UTC_STAMP,
    CELL_UTC_STAMP_MILLIS,
    CELL_TIME,
    CELL_TIME_MILLIS,
    CELL_SCIENTIFIC,
    CELL_HEADER,
    CELL_FIXED, /* plus the number of decimal places */
    CELL_FORMATS = CELL_FIXED + CELL_MAX_PLACES + 1,
};

/* Appends the children of <styleSheet>. */
void cell_formats_append(struct buffer *out);
