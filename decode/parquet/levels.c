#include "parquet/levels.h"

#define LOOKAHEAD 256

bool levels_before_row(const struct rle_runs *runs, struct rle_position position, size_t available,
                       size_t row, size_t *levels)
{
    uint8_t repetition[LOOKAHEAD + SLACK];
    for (size_t passed = 0; passed < available;) {
        /* A row takes at least a level, so `row` more levels cannot go too far. */
        size_t starts = 0;
        size_t count = MIN(MAX(row, LOOKAHEAD), available - passed);
        if (count > LOOKAHEAD) {
            if (!rle_count(runs, &position, count, 0, &starts))
                return false;
        } else {
            if (!rle_read_u8(runs, &position, count, repetition))
                return false;
            starts = count - levels_count_from(repetition, count, 1);
            for (size_t i = 0, seen = 0; starts > row; i++) {
                seen += repetition[i] == 0;
                if (seen > row) {
                    *levels = passed + i;
                    return true;
                }
            }
        }
        row -= starts;
        passed += count;
    }
    return false;
}
