/*
 * Most rows are made in a grid: each column gets a fixed width, is filled in on its own, padded
 * with NULs, and then the NULs are squeezed out. Filling has no chain of dependent addresses, and
 * takes one dictionary at a time; copying cell after cell is several times slower.
 */
#include "value/join.h"

#include "value/join_kernel.h"

/* A grid holds as many rows as stay in the L1 cache, but a whole cache line of slots. */
#define GRID_BYTES (24 * KIB)
#define LEAST_GRID_ROWS 16
/* Long or uneven cells are copied one by one instead. */
#define MOST_PADDING_PER_CELL 32
#define MOST_WIDTH_PER_CELL 128

struct column_text join_column(const struct span *cells, const uint32_t *slots, size_t rows)
{
    return KERNEL(join_kernels)->column(cells, slots, rows);
}

uint64_t join_sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows)
{
    return KERNEL(join_kernels)->sum_sizes(sizes, slots, rows);
}

uint64_t join_sum_short_sizes(const uint8_t *sizes, const uint32_t *slots, size_t rows)
{
    return KERNEL(join_kernels)->sum_short_sizes(sizes, slots, rows);
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t own_width(const struct span *glue, size_t index)
{
    return index > 0 && join_attached_glue(glue[index]) ? 0
                                                        : round_up(glue[index].size, WORD_BYTES);
}

void join_pad(const struct span *cells, size_t count, size_t longest, struct span glue_after,
              uint8_t *padded)
{
    size_t width = join_padded_width(longest, glue_after);
    KERNEL(join_kernels)
        ->fill(&(struct column_text){.cells = cells}, 0, count,
               &(struct grid_column){padded, width, width, join_attached_glue(glue_after)});
}

/* Writes the glue that has words of its own, which no filling disturbs, and places the columns. */
static void lay_out(const struct column_text *columns, const struct span *glue, size_t count,
                    uint8_t *grid, size_t stride, size_t rows, struct grid_column *places)
{
    for (size_t i = 0; i <= count; i++) {
        size_t width = own_width(glue, i);
        if (width)
            KERNEL(join_kernels)
                ->fill(&(struct column_text){.cells = &glue[i]}, 0, 1,
                       &(struct grid_column){grid, stride, width, 0});
        for (size_t row = 1; width && row < rows; row++) {
            for (size_t at = 0; at < width; at += WORD_BYTES)
                memcpy(grid + row * stride + at, grid + at, WORD_BYTES);
        }
        grid += width;
        if (i < count) {
            places[i] = (struct grid_column){grid, stride,
                                             join_padded_width(columns[i].longest, glue[i + 1]),
                                             join_attached_glue(glue[i + 1])};
            grid += places[i].width;
        }
    }
}

static enum status join_in_grid(const struct column_text *columns, const struct span *glue,
                                size_t count, size_t rows, size_t stride, struct arena *arena,
                                uint8_t *out, struct error *error)
{
    const struct join_kernels *kernels = KERNEL(join_kernels);
    size_t grid_rows = MIN(round_up(GRID_BYTES / stride / 2 + 1, LEAST_GRID_ROWS), rows);
    uint8_t *grid = arena_alloc(arena, grid_rows * stride + SQUEEZE_BYTES + SLACK, 1);
    struct grid_column *places = ARENA_ARRAY(arena, struct grid_column, count);
    if (!grid || !places)
        return arena_error(arena, error);
    grid += -(uintptr_t)grid % SLACK; /* so that no load of it straddles cache lines */
    lay_out(columns, glue, count, grid, stride, grid_rows, places);

    for (size_t first = 0; first < rows; first += grid_rows) {
        size_t size = MIN(grid_rows, rows - first);
        for (size_t i = 0; i < count; i++)
            kernels->fill(&columns[i], first, size, &places[i]);
        memset(grid + size * stride, 0, SQUEEZE_BYTES);
        out = kernels->squeeze(grid, round_up(size * stride, SQUEEZE_BYTES), out);
    }
    return OK;
}

static void find_starts(const struct column_text *columns, size_t count, size_t rows,
                        size_t glue_bytes, uint32_t *restrict starts)
{
    for (size_t row = 0; row < rows; row++)
        starts[row + 1] = (uint32_t)glue_bytes;
    for (const struct column_text *column = columns; column < columns + count; column++) {
        for (size_t row = 0; row < rows; row++)
            starts[row + 1] +=
                (uint32_t)column->cells[column->slots ? column->slots[row] : row].size;
    }
    starts[0] = 0;
    for (uint32_t row = 0, sum = 0; row < rows; row++)
        starts[row + 1] = sum += starts[row + 1];
}

enum status join_rows(const struct column_text *columns, const struct span *glue, size_t count,
                      size_t rows, struct arena *arena, uint8_t *out, uint32_t *starts,
                      struct error *error)
{
    size_t glue_bytes = glue[count].size, stride = own_width(glue, count), cell_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        glue_bytes += glue[i].size;
        cell_bytes += columns[i].bytes;
        stride += own_width(glue, i) + join_padded_width(columns[i].longest, glue[i + 1]);
    }
    if (starts)
        find_starts(columns, count, rows, glue_bytes, starts);
    if (rows == 0 || stride == 0)
        return OK;

    size_t padding = stride - glue_bytes - cell_bytes / rows;
    if (padding <= MOST_PADDING_PER_CELL * count && stride <= MOST_WIDTH_PER_CELL * count)
        return join_in_grid(columns, glue, count, rows, stride, arena, out, error);
    KERNEL(join_kernels)->copy_rows(columns, glue, count, rows, out);
    return OK;
}

enum status join_enclose(struct span before, struct span after, struct span *cells, size_t count,
                         struct arena *arena, struct error *error)
{
    size_t bytes = join_column(cells, NULL, count).bytes + count * (before.size + after.size);
    uint8_t *text = arena_alloc(arena, bytes + SLACK, 1);
    if (!text)
        return arena_error(arena, error);
    KERNEL(join_kernels)->enclose(before, after, cells, count, text);
    return OK;
}
