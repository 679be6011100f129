/* Finds the nth row of a part, which under filters means counting those that pass. */
#pragma once

#include "table/table.h"

struct row_search {
    uint64_t wanted; /* from 1 */
    bool backward;   /* counted from the part's end */

    uint64_t counted;  /* `wanted` if there is such a row, else the number of rows in the part */
    uint64_t position; /* of that row, in the file */
};

/* Counts are kept in the cache, so a search that is repeated or taken further starts ahead. */
MUST_CHECK enum status part_locate_row(struct part *part, struct row_search *search,
                                       struct error *error);
