/* Which numbers, dates and times a cell can hold exactly. The others get CELL_SPELT. */
#pragma once

#include "sheet/cell_format.h"
#include "value/scalar.h"

/* A cell holds a double, and spreadsheet programs keep this many of its digits. */
#define CELL_DIGITS 15

/* The format for an integer or a decimal whose text is at most CELL_DIGITS long. */
enum cell_format cell_format_of_short(const struct type *type);

/* Sets the format of each integer, decimal or float from its text. */
void cell_formats_of_numbers(const struct type *type, const struct span *texts, size_t count,
                             uint8_t *formats);

/*
 * Sets the format of each date, time or timestamp, and its count of days as a spreadsheet has it
 * (0 if it is spelt). Those are values of `*serial_type`. Returns how many are spelt.
 */
size_t cell_formats_of_moments(const struct type *type, const struct scalar_options *options,
                               const void *values, size_t count, uint8_t *formats, int64_t *serials,
                               struct type *serial_type);
