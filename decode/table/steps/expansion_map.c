#include "table/steps/expansion_map.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/search.h"

#define LEAST_STRIDE 4096
#define MOST_CHECKPOINTS 65536

/* The columns below a list within one row group. */
struct level_count {
    const struct footer *footer;
    const struct row_group *group;
    uint64_t least;
    bool is_exact; /* a column has a level for each row that the list makes, and no more */
};

struct row_counting {
    const struct field *lengths;
    uint64_t rows;
};

static void count_levels(void *context, uint32_t leaf)
{
    struct level_count *count = context;
    count->least = MIN(count->least, count->group->chunks[leaf].value_count);
    count->is_exact |= count->footer->leaves[leaf].max_repetition == 1;
}

/* False if no footer bounds the rows that the input's group at `row` makes. */
static bool read_footer(const struct expansion *expansion, uint64_t row, struct level_count *count)
{
    const struct part *part = &expansion->input;
    const struct field *list = &expansion->list;
    /* A list within the elements of an earlier each/ is still below that one's list. */
    const struct expansion *earlier = expansion_of_part(part);
    if (earlier && list->origin == ORIGIN_SUPPLIED &&
        expansion_column(earlier, list->stored.leaf)->kind == EXPANDED_ELEMENT) {
        const struct expansion_map *map = cache_data(earlier->map);
        const struct expanded_column *column = expansion_column(earlier, list->stored.leaf);
        row = map->groups[expansion_map_group_at(map, row)].row;
        part = &earlier->input;
        list = &column->field;
        for (size_t i = 0; i < column->depth && list->origin == ORIGIN_FILE; i++)
            list = &list->children[column->path[i]];
    }
    if (list->origin != ORIGIN_FILE)
        return false;
    *count = (struct level_count){&part->file->footer, part_row_group(part, row), MAX_ROWS, false};
    field_visit_leaves(list, count_levels, count);
    count->least = MAX(count->least, count->group->rows);
    count->is_exact &= !earlier && !part->filters;
    return true;
}

static enum status count_expanded_rows(void *context, struct scan *scan, const struct batch *batch,
                                       struct error *error)
{
    struct row_counting *counting = context;
    struct vector lists;
    TRY(scan_read(scan, counting->lengths, &lists, error));
    for (size_t row = 0; row < batch->rows; row++)
        counting->rows += expansion_rows_of(&lists, row);
    return OK;
}

/* Moves `*at` from the start of a group to that of the next. */
static enum status pass_group(struct expansion *expansion, struct expansion_map *map,
                              struct scan **scan, struct expansion_point *at, struct error *error)
{
    struct part *input = &expansion->input;
    struct row_range rows = {at->row, MIN(part_group_at(input, at->row).end, input->end_row)};
    struct row_counting counting = {&expansion->lengths, 0};
    struct level_count levels;
    if (expansion->list.origin == ORIGIN_CONSTANT) {
        counting.rows = rows.end - rows.first;
        map->has_gaps |= input->filters != NULL;
    } else if (read_footer(expansion, rows.first, &levels)) {
        counting.rows = levels.least;
        map->has_gaps |= !levels.is_exact || rows.end - rows.first != levels.group->rows;
    } else {
        if (!*scan)
            TRY(scan_new(input, scan, error));
        TRY(scan_range(*scan, rows, count_expanded_rows, &counting, error));
    }
    *at = (struct expansion_point){rows.end, at->position + counting.rows};
    if (at->position > MAX_ROWS)
        return FAIL(error, ERR_LIMIT, "%s: each/ makes more than the limit of 2^48 rows",
                    part_name(input));
    return waiter_check(error);
}

static enum status make_map(struct expansion *expansion, struct expansion_map *map,
                            struct error *error)
{
    const struct part *input = &expansion->input;
    struct buffer groups = {0};
    struct scan *scan = NULL;
    enum status status = OK;
    for (struct expansion_point at = {input->first_row, 0}; status == OK; map->group_count++) {
        buffer_append(&groups, &at, sizeof at);
        if (at.row == input->end_row)
            break;
        status = pass_group(expansion, map, &scan, &at, error);
    }
    scan_free(scan);

    uint64_t rows = input->end_row - input->first_row;
    map->stride = MAX(LEAST_STRIDE, rows / MOST_CHECKPOINTS);
    map->checkpoints = ARENA_ZEROED(&map->arena, _Atomic uint64_t, rows / map->stride + 1);
    if (!groups.failed)
        map->groups = (const void *)arena_copy(&map->arena, buffer_span(&groups)).data;
    buffer_release(&groups);
    return status != OK || (map->groups && map->checkpoints) ? status : error_memory(error);
}

static void free_map(void *data)
{
    struct expansion_map *map = data;
    arena_release(&map->arena);
    free(map);
}

static enum status fill_map(void *expansion, struct cache_value *value, struct error *error)
{
    struct expansion_map *map = calloc(1, sizeof *map);
    if (!map)
        return error_memory(error);
    if (make_map(expansion, map, error) != OK) {
        free_map(map);
        return error_status(error);
    }
    *value = (struct cache_value){map, sizeof *map + map->arena.reserved};
    return OK;
}

enum status expansion_map_get(struct expansion *expansion, struct cache_entry **entry,
                              struct error *error)
{
    static const struct cache_type type = {fill_map, free_map};
    return cache_get(expansion->supplier.cache,
                     (struct cache_key){&type, .owner = expansion->supplier.id}, expansion, entry,
                     error);
}

size_t expansion_map_group_at(const struct expansion_map *map, uint64_t position)
{
    return count_below_strided(&map->groups->position, sizeof *map->groups, map->group_count,
                               position + 1) -
           1;
}

/* Readers go through a group from its start, so its known checkpoints are its first. */
struct expansion_point expansion_map_find(const struct expansion_map *map, size_t group,
                                          uint64_t position)
{
    struct expansion_point best = map->groups[group];
    uint64_t first_row = map->groups[0].row;
    size_t low = (best.row - first_row) / map->stride + 1;
    size_t high = (map->groups[group + 1].row - 1 - first_row) / map->stride + 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t noted = map->checkpoints[middle];
        if (noted && noted - 1 <= position) {
            best = (struct expansion_point){first_row + middle * map->stride, noted - 1};
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return best;
}

uint64_t expansion_map_pass(const struct expansion_map *map, struct expansion_point point)
{
    uint64_t offset = point.row - map->groups[0].row;
    if (offset % map->stride == 0)
        map->checkpoints[offset / map->stride] = point.position + 1;
    return point.row - offset % map->stride + map->stride;
}
