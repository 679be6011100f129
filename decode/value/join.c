/*
 * Most rows are made in a grid: each column gets a fixed width, is filled in on its own, padded
 * with NULs, and then the NULs are squeezed out. Filling has no chain of dependent addresses, and
 * takes one dictionary at a time; copying cell after cell is several times slower.
 */
#include "value/join.h"

#include "value/join_kernel.h"

/*
 * Enough to repay the start of each column, and few enough to stay near the L1 cache. Rows of less
 * than a vector, such as the elements of lists, count for that much less.
 */
#define GRID_ROWS 64
/* Long or uneven cells are copied one by one instead. */
#define MOST_PADDING_PER_CELL 32
#define MOST_WIDTH_PER_CELL 128
/* So are the values of a sparse table: a copy costs about as much as this many cells of a grid. */
#define CELLS_PER_COPY 5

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

/* One byte of glue is padded together with the cell before it; longer glue gets its own words. */
static uint8_t attached_glue(struct span glue)
{
    return glue.size == 1 ? glue.data[0] : 0;
}

static size_t cell_width(const struct column_text *column, struct span glue_after)
{
    return round_up(column->longest + (glue_after.size == 1), WORD_BYTES);
}

static size_t own_width(const struct span *glue, size_t index)
{
    return index > 0 && attached_glue(glue[index]) ? 0 : round_up(glue[index].size, WORD_BYTES);
}

size_t join_pad_bytes(const struct column_text *column, size_t count, struct span glue_after)
{
    return count * (cell_width(column, glue_after) + 1);
}

void join_pad(struct column_text *column, size_t count, struct span glue_after, uint8_t *memory)
{
    size_t width = cell_width(column, glue_after);
    KERNEL(join_kernels)
        ->fill(&(struct column_text){.cells = column->cells}, 0, count,
               &(struct grid_column){memory, width, width, attached_glue(glue_after)});
    uint8_t *sizes = memory + count * width;
    for (size_t i = 0; i < count; i++)
        sizes[i] = (uint8_t)column->cells[i].size;
    column->padded = memory;
    column->padded_sizes = sizes;
    column->padded_width = width;
}

/* Where few cells serve many rows, as with mostly nulls or a constant, they are padded once. */
static enum status pad_if_shared(struct column_text *column, size_t rows, struct span glue_after,
                                 struct arena *arena, struct error *error)
{
    size_t count = (size_t)column->null_slot + 1;
    if (!column->slots || column->padded || count > rows / 2)
        return OK;
    size_t longest = join_column(column->cells, NULL, count).longest;
    if (longest > LONGEST_PADDED_CELL)
        return OK;
    column->longest = longest;
    uint8_t *padded = arena_alloc(arena, join_pad_bytes(column, count, glue_after), 1);
    if (!padded)
        return arena_error(arena, error);
    join_pad(column, count, glue_after, padded);
    return OK;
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
            places[i] = (struct grid_column){grid, stride, cell_width(&columns[i], glue[i + 1]),
                                             attached_glue(glue[i + 1])};
            grid += places[i].width;
        }
    }
}

static enum status join_in_grid(const struct column_text *columns, const struct span *glue,
                                size_t count, size_t rows, size_t stride, struct arena *arena,
                                uint8_t *out, struct error *error)
{
    const struct join_kernels *kernels = KERNEL(join_kernels);
    size_t grid_rows = MIN(MAX(GRID_ROWS, GRID_ROWS * SLACK / stride), rows);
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

static uint8_t *append(uint8_t *end, struct span text)
{
    return mempcpy(end, text.data, text.size);
}

static enum status join_by_copying(const struct column_text *columns, const struct span *glue,
                                   size_t count, size_t rows, struct arena *arena, uint8_t *out,
                                   struct error *error)
{
    size_t size = glue[count].size;
    for (size_t i = 0; i < count; i++)
        size += glue[i].size +
                (columns[i].nulls ? column_cell(&columns[i], columns[i].null_slot).size : 0);
    uint8_t *text = arena_alloc(arena, size + SLACK, 1);
    uint32_t *edges = ARENA_ARRAY(arena, uint32_t, 2 * count);
    uint64_t *marks =
        ARENA_ARRAY(arena, uint64_t, (count + MARKS_PER_WORD - 1) / MARKS_PER_WORD * rows);
    if (!text || !edges || !marks)
        return arena_error(arena, error);

    uint8_t *end = append(text, glue[0]);
    for (size_t i = 0; i < count; i++) {
        edges[2 * i] = (uint32_t)(end - text);
        if (columns[i].nulls)
            end = append(end, column_cell(&columns[i], columns[i].null_slot));
        edges[2 * i + 1] = (uint32_t)(end - text);
        end = append(end, glue[i + 1]);
    }
    KERNEL(join_kernels)
        ->copy_rows(columns, count, rows, &(struct blank_row){{text, size}, edges}, marks, out);
    return OK;
}

enum status join_rows(struct column_text *columns, const struct span *glue, size_t count,
                      size_t rows, struct arena *arena, uint8_t *out, uint32_t *starts,
                      struct error *error)
{
    size_t glue_bytes = glue[count].size, stride = own_width(glue, count), cell_bytes = 0;
    size_t values = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(pad_if_shared(&columns[i], rows, glue[i + 1], arena, error));
        glue_bytes += glue[i].size;
        values += rows - columns[i].nulls;
        cell_bytes += columns[i].bytes;
        stride += own_width(glue, i) + cell_width(&columns[i], glue[i + 1]);
    }
    if (starts)
        KERNEL(join_kernels)->find_starts(columns, count, rows, (uint32_t)glue_bytes, starts);
    if (rows == 0 || stride == 0)
        return OK;

    size_t padding = stride - glue_bytes - cell_bytes / rows;
    bool is_even =
        padding <= MOST_PADDING_PER_CELL * count && stride <= MOST_WIDTH_PER_CELL * count;
    if (count == 0 || (is_even && values * CELLS_PER_COPY >= count * rows))
        return join_in_grid(columns, glue, count, rows, stride, arena, out, error);
    return join_by_copying(columns, glue, count, rows, arena, out, error);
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

void join_strips(const uint8_t *text, size_t *offsets, size_t count, size_t rows,
                 struct span row_end, uint8_t *out)
{
    KERNEL(join_kernels)->interleave(text, offsets, count, rows, row_end, out);
}
