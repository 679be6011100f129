/*
 * A workbook's frame: its bytes, with a gap for each worksheet's rows, which are a view. A deflated
 * workbook has no gaps.
 *
 * The frame holds checksums and column widths, so making it goes through the whole table once.
 * The size of one that is not deflated follows from the views' sizes alone.
 */
#pragma once

#include "base/once.h"
#include "sheet/package.h"
#include "table/table.h"
#include "value/scalar.h"
#include "view/content.h"

#define MAX_WORKSHEETS 16

/* What a frame is made from. */
struct worksheets {
    const char *title;
    const struct scalar_options *options;
    uint64_t rows;
    size_t columns;
    size_t count;
    struct table *tables[MAX_WORKSHEETS];
    struct content *views[MAX_WORKSHEETS];
};

static inline size_t worksheet_columns(const struct worksheets *worksheets, size_t sheet)
{
    return MIN(worksheets->columns - sheet * WORKSHEET_MAX_COLUMNS, WORKSHEET_MAX_COLUMNS);
}

/* What the cache keeps. Like an idle view, it holds no table. */
struct frame {
    _Atomic uint64_t size; /* 0 until it is known */
    struct once finished;  /* guards all that follows, which does not change afterwards */

    bool deflated;
    size_t sheets_done;
    bool head_done; /* of the next sheet: its widths are found, and its checksum is begun */
    struct package_sheet sheets[MAX_WORKSHEETS];
    struct buffer bytes;
    uint8_t widths[];
};

/* Its context is the worksheets. */
extern const struct cache_type cached_frame;

/* For a pinned frame. A caller that gives up leaves its progress to the next. */
MUST_CHECK enum status frame_finish(struct cache_entry *frame, const struct worksheets *worksheets,
                                    struct error *error);

/* Sets the frame's size. */
MUST_CHECK enum status frame_measure(struct cache_entry *frame, const struct worksheets *worksheets,
                                     struct error *error);
