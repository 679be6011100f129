#include "value/join.h"

#include "value/join_kernel.h"
#include "value/vector_kernel.h"

uint64_t join_cell_bytes(const struct span *cells, const uint32_t *slots, size_t rows)
{
    return KERNEL(join_kernels)->cell_bytes(cells, slots, rows);
}

uint64_t join_sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows)
{
    return KERNEL(join_kernels)->sum_sizes(sizes, slots, rows);
}

enum status join_rows(const struct column_text *columns, const struct span *glue, size_t count,
                      size_t rows, struct arena *arena, uint8_t *out, const uint8_t **starts,
                      struct error *error)
{
    /* Every lane gets slots, so that the kernel needs no test for them. */
    struct lane *lanes = ARENA_ARRAY(arena, struct lane, 2 * count + 1);
    uint32_t *in_order = ARENA_ARRAY(arena, uint32_t, rows);
    const uint32_t *always_first = ARENA_ZEROED(arena, uint32_t, rows);
    if (!lanes || !in_order || !always_first)
        return arena_error(arena, error);
    KERNEL(vector_kernels)->count_up(0, rows, in_order);

    size_t used = 0;
    for (size_t i = 0; i <= count; i++) {
        if (i > 0 && glue[i].size <= LANE_GLUE_BYTES) {
            memcpy(lanes[used - 1].glue, glue[i].data, LANE_GLUE_BYTES);
            lanes[used - 1].glue_size = glue[i].size;
        } else if (glue[i].size) {
            lanes[used++] = (struct lane){.cells = &glue[i], .slots = always_first};
        }
        if (i < count)
            lanes[used++] = (struct lane){.cells = columns[i].cells,
                                          .slots = columns[i].slots ? columns[i].slots : in_order};
    }
    KERNEL(join_kernels)->rows(lanes, used, rows, out, starts);
    return OK;
}
