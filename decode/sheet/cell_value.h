/* Which numbers, dates and times a cell can hold exactly, and how it holds them. */
#pragma once

#include "sheet/cell_format.h"
#include "value/scalar.h"

enum cell_kind {
    CELL_KIND_TEXT,
    CELL_KIND_BOOLEAN,
    CELL_KIND_NUMBER,
    CELL_KIND_MOMENT,
};

enum cell_kind cell_kind_of(const struct type *type);

/* Whether a cell can hold any value of the type, so that there is no need for cell_holds(). */
bool cell_holds_any(const struct type *type);

/* Sets `*held` to whether cells can hold all of these numbers or moments. */
MUST_CHECK enum status cell_holds(const struct type *type, const struct scalar_options *options,
                                  const void *values, size_t count, struct arena *arena, bool *held,
                                  struct error *error);

/* Whether the format of a number depends on its text, not just on its type. */
static inline bool cell_format_needs_text(const struct type *type)
{
    return type->kind == TYPE_FLOAT || type->duration;
}

/* Sets the format of each integer, decimal or float. */
void cell_formats_of_numbers(const struct type *type, const struct span *texts, size_t count,
                             uint8_t *formats);

/*
 * Sets the format of each date, time or timestamp, and its count of days as a spreadsheet has it.
 * Those are values of `*serial_type`. Returns whether cells can hold them all.
 */
bool cell_formats_of_moments(const struct type *type, const struct scalar_options *options,
                             const void *values, size_t count, uint8_t *formats, int64_t *serials,
                             struct type *serial_type);
