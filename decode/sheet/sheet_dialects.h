/* The dialects for spreadsheet programs. */
#pragma once

#include "text/dialect.h"

/* CSV with a byte-order mark and CRLF, in which no text can pass for a formula. */
extern const struct dialect dialect_sheet_csv;

/* The <row> elements of an ECMA-376 worksheet, for the styles of sheet/cell_format.h. */
extern const struct dialect dialect_worksheet;
