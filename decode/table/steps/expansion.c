#include "table/steps/expansion.h"

#include "base/search.h"
#include "table/steps/expansion_map.h"

/* A list with more rows than this to go stays decoded in a pause, as each task would start over. */
#define MOST_REDECODED_ROWS 65536

/* For each row of a batch. */
struct element_picks {
    uint32_t *rows;     /* of the input's batch */
    uint32_t *elements; /* of its lists; their number where there is none */
};

static struct expansion *expansion_of(const struct supplier *supplier)
{
    return CONTAINER_OF(supplier, struct expansion, supplier);
}

static const struct expansion_map *map_of(const struct expansion *expansion)
{
    return cache_data(expansion->map);
}

static struct row_range group_at(const struct supplier *supplier, uint64_t row)
{
    const struct expansion_map *map = map_of(expansion_of(supplier));
    const struct expansion_point *group = &map->groups[expansion_map_group_at(map, row)];
    return (struct row_range){group[0].position, group[1].position};
}

static enum status begin(struct supplier *supplier, struct row_range rows, struct error *error)
{
    (void)rows;
    struct expansion *self = expansion_of(supplier);
    if (supplier->scan)
        return OK;
    TRY(scan_new(&self->input, &supplier->scan, error));
    scan_expect(supplier->scan, &self->lengths, 1);
    return OK;
}

static void expect(struct supplier *supplier, uint32_t number)
{
    const struct expanded_column *column = expansion_column(expansion_of(supplier), number);
    scan_expect(supplier->scan, &column->field, 1);
}

/* As much as a whole row of the input, most of which may be repeated. */
static struct row_estimate estimate(struct supplier *supplier, uint64_t row)
{
    const struct expansion_map *map = map_of(expansion_of(supplier));
    const struct expansion_point *group = &map->groups[expansion_map_group_at(map, row)];
    struct row_estimate whole = scan_estimate(supplier->scan, group->row);
    uint64_t shares = MAX((group[1].position - group->position) / (group[1].row - group->row), 1);
    return (struct row_estimate){whole.values / shares + 1, whole.page_bytes / shares + 1,
                                 whole.text_bytes / shares + 1, 0};
}

static enum status measure_lists(void *context, struct scan *scan, const struct batch *batch,
                                 struct error *error)
{
    struct expansion *self = context;
    uint64_t *starts = ARENA_ARRAY(scan_arena(scan), uint64_t, batch->rows + 1);
    if (!starts)
        return arena_error(scan_arena(scan), error);
    TRY(scan_read(scan, &self->lengths, &self->lists, error));
    starts[0] = self->here.position;
    for (size_t row = 0; row < batch->rows; row++)
        starts[row + 1] = starts[row] + expansion_rows_of(&self->lists, row);
    self->starts = starts;
    self->next.position = starts[batch->rows];
    return OK;
}

/* The footer's counts gave the positions, so rows would be lost if they were wrong. */
static enum status check_count(const struct expansion *self, struct error *error)
{
    const struct expansion_map *map = map_of(self);
    struct expansion_point end = map->groups[self->group + 1];
    bool is_over = self->next.row == end.row;
    /* Each row that is still to come takes a position, unless it may be no row at all. */
    bool needs_more = !map->has_gaps && !is_over && self->input.file && !self->input.filters;
    bool falls_short = !map->has_gaps && is_over && self->next.position < end.position;
    if (self->next.position + needs_more <= end.position && !falls_short)
        return OK;
    return FAIL(error, ERR_CORRUPT,
                "column %.*s: row group %zu: the number of values differs from the footer's",
                SPAN_PRINT(self->list.name), scan_group(self->supplier.scan));
}

/* Reads the input's next batch, of a size that should make a little under `wanted` rows. */
static enum status advance(struct expansion *self, size_t wanted, struct error *error)
{
    const struct expansion_map *map = map_of(self);
    uint64_t end = MIN(expansion_map_pass(map, self->next), map->groups[self->group + 1].row);
    uint64_t made = self->next.position - self->here.position;
    if (made)
        end = MIN(end,
                  self->next.row + 1 + (self->next.row - self->here.row) * wanted / 8 * 7 / made);

    self->here = self->next;
    self->has_batch = false;
    self->batch_number++;
    enum status status =
        scan_step(self->supplier.scan, &self->next.row, end, measure_lists, self, error);
    if (status == OK)
        status = check_count(self, error);
    if (status == OK)
        self->has_batch = true;
    else
        self->next = self->here;
    return status;
}

/* Unless the input's batch holds `position`, sets `next` to the best known point before it. */
static void choose_start(struct expansion *self, uint64_t position)
{
    const struct expansion_map *map = map_of(self);
    size_t group = expansion_map_group_at(map, position);
    bool is_near = group == self->group && self->here.position <= position;
    if (is_near && position < self->next.position) {
        if (!self->has_batch)
            self->next = self->here;
        return;
    }
    struct expansion_point known = expansion_map_find(map, group, position);
    if (!is_near || known.row > self->next.row)
        self->here = self->next = known;
    self->group = group;
}

static enum status start(struct supplier *supplier, struct row_range *rows, struct error *error)
{
    /* A few rows on their own, as of a sample, should not make the input's batches as small. */
    const size_t least_wanted = 256;
    struct expansion *self = expansion_of(supplier);
    choose_start(self, rows->first);
    struct expansion_point end = map_of(self)->groups[self->group + 1];
    while (rows->first >= self->next.position) {
        if (self->next.row == end.row) {
            *rows = (struct row_range){end.position, end.position};
            return OK;
        }
        TRY(advance(self, MAX(rows->end - self->next.position, least_wanted), error));
    }
    rows->end = MIN(rows->end, self->next.position);
    self->rows = *rows;
    self->picks = NULL;
    return OK;
}

static enum status make_picks(struct expansion *self, struct arena *arena, struct error *error)
{
    size_t count = self->rows.end - self->rows.first;
    struct element_picks *picks = ARENA_ARRAY(arena, struct element_picks, 1);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *elements = ARENA_ARRAY(arena, uint32_t, count);
    if (!picks || !rows || !elements)
        return arena_error(arena, error);

    const struct vector lists = self->lists;
    size_t row = count_below(self->starts, lists.rows, self->rows.first + 1) - 1;
    size_t skipped = self->rows.first - self->starts[row];
    for (size_t at = 0; at < count; row++, skipped = 0) {
        size_t entry = vector_entry(&lists, row);
        bool is_empty = entry == lists.entries || lists.offsets[entry] == lists.offsets[entry + 1];
        uint32_t element =
            (uint32_t)(is_empty ? lists.children->rows : lists.offsets[entry] + skipped);
        for (size_t end = MIN(count, self->starts[row + 1] - self->rows.first); at < end; at++) {
            rows[at] = (uint32_t)row;
            elements[at] = element++;
        }
    }
    *picks = (struct element_picks){rows, elements};
    self->picks = picks;
    return OK;
}

/* Once for each of the input's batches, which may make many of ours. */
static enum status read_input(struct expansion *self, struct expanded_column *column,
                              struct error *error)
{
    struct scan *scan = self->supplier.scan;
    struct vector vector;
    TRY(scan_read(scan, &column->field, &vector, error));
    if (column->depth)
        vector = vector.children[column->path[0]];
    for (size_t i = 1; i < column->depth; i++)
        TRY(vector_member(&vector, column->path[i], scan_arena(scan), &vector, error));
    column->vector = vector;
    column->batch_number = self->batch_number;
    return OK;
}

static enum status take_column(struct expansion *self, struct expanded_column *column,
                               struct arena *arena, struct vector *out, struct error *error)
{
    enum status status =
        column->batch_number == self->batch_number ? OK : read_input(self, column, error);
    if (status == ERR_BATCH_FULL) {
        scan_shrink(self->supplier.scan);
        self->has_batch = false;
        self->supplier.adapted = true;
    }
    TRY(status);
    const struct element_picks *picks = self->picks;
    return vector_take(&column->vector,
                       column->kind == EXPANDED_ELEMENT ? picks->elements : picks->rows,
                       self->rows.end - self->rows.first, arena, out, error);
}

static enum status make_indexes(const struct expansion *self, struct arena *arena,
                                struct vector *out, struct error *error)
{
    size_t count = self->rows.end - self->rows.first;
    uint64_t *indexes = ARENA_ARRAY(arena, uint64_t, count);
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, count);
    if (!indexes || !slots)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = self->rows.first + i - self->starts[self->picks->rows[i]];
        slots[i] = (uint32_t)(self->picks->elements[i] < self->lists.children->rows ? i : count);
    }
    *out = (struct vector){.rows = count, .entries = count, .slots = slots, .values = indexes};
    return OK;
}

/* Its members have a row for each of the batch's, so it must have an entry for each. */
static enum status spread_struct(struct vector *vector, struct arena *arena, struct error *error)
{
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, vector->rows);
    if (!slots)
        return arena_error(arena, error);
    for (size_t i = 0; i < vector->rows; i++)
        slots[i] = (uint32_t)(vector_is_null(vector, i) ? vector->rows : i);
    *vector = (struct vector){.rows = vector->rows, .entries = vector->rows, .slots = slots};
    return OK;
}

static enum status read_column(struct supplier *supplier, uint32_t number, struct arena *arena,
                               struct vector *out, struct error *error)
{
    struct expansion *self = expansion_of(supplier);
    struct expanded_column *column = expansion_column(self, number);
    if (!self->picks)
        TRY(make_picks(self, arena, error));
    TRY(column->kind == EXPANDED_INDEX ? make_indexes(self, arena, out, error)
                                       : take_column(self, column, arena, out, error));
    return column->is_struct ? spread_struct(out, arena, error) : OK;
}

static void pause_input(struct supplier *supplier)
{
    struct expansion *self = expansion_of(supplier);
    if (self->has_batch && self->next.position - self->rows.end > MOST_REDECODED_ROWS)
        return;
    scan_pause(supplier->scan);
    self->has_batch = false;
}

static void release(struct supplier *supplier)
{
    struct expansion *self = expansion_of(supplier);
    scan_free(supplier->scan);
    cache_release(&self->map, CACHE_KEEP);
    buffer_release(&self->columns);
    part_release(&self->input);
}

static const struct supplier_ops ops = {group_at, begin,       expect,      estimate,
                                        start,    read_column, pause_input, release};

const struct expansion *expansion_of_part(const struct part *part)
{
    return part->supplier && part->supplier->ops == &ops ? expansion_of(part->supplier) : NULL;
}

enum status expansion_open(struct table *table, size_t index, struct part *part,
                           struct expansion **expansion, struct error *error)
{
    struct expansion *self = ARENA_ARRAY(&part->arena, struct expansion, 1);
    if (!self)
        return arena_error(&part->arena, error);
    *self = (struct expansion){.supplier = {&ops, .cache = table->cache}, .group = SIZE_MAX};
    part->supplier = &self->supplier;
    *expansion = self;
    return table_open_part(table, index, &self->input, error);
}

struct cheapest_leaf {
    const struct chunk *chunks;
    uint32_t leaf;
};

static void keep_cheapest(void *context, uint32_t leaf)
{
    struct cheapest_leaf *best = context;
    if (best->chunks[leaf].uncompressed_size < best->chunks[best->leaf].uncompressed_size)
        best->leaf = leaf;
}

/* Any column below a list gives its lengths. */
static struct field lengths_of(const struct field *list, const struct part *part)
{
    static const struct field nothing = {.origin = ORIGIN_CONSTANT};
    struct field lengths = *list;
    if (list->origin == ORIGIN_DERIVED)
        return lengths;
    if (list->origin == ORIGIN_FILE) {
        struct cheapest_leaf best = {part_row_group(part, part->first_row)->chunks,
                                     field_shape_leaf(list)};
        field_visit_leaves(list, keep_cheapest, &best);
        lengths.stored.leaf = best.leaf;
    }
    lengths.shape = SHAPE_LIST;
    lengths.children = &nothing;
    lengths.child_count = 1;
    return lengths;
}

static struct digest identify(const struct expansion *self)
{
    struct digest id = self->input.filters_id;
    digest_add_text(&id, "each");
    digest_add_number(&id, self->input.first_row);
    digest_add_number(&id, self->input.end_row);
    field_add_to_digest(&self->list, &id);
    for (size_t i = 0; i < self->columns.size / sizeof(struct expanded_column); i++) {
        const struct expanded_column *column = expansion_column(self, i);
        digest_add_number(&id, column->kind);
        digest_add(&id, column->path, column->depth * sizeof *column->path);
        field_add_to_digest(&column->field, &id);
    }
    return id;
}

enum status expansion_finish(struct expansion *self, struct part *part, struct error *error)
{
    TRY(buffer_check(&self->columns, error));
    struct supplier *supplier = &self->supplier;
    supplier->id = supplier->stored_id = identify(self);
    digest_add_digest(&supplier->id, part_id(&self->input));
    digest_add_digest(&supplier->stored_id, part_stored_id(&self->input));
    supplier->name = part_name(&self->input);
    supplier->in_memory = part_is_in_memory(&self->input);
    self->lengths = lengths_of(&self->list, &self->input);

    TRY(expansion_map_get(self, &self->map, error));
    const struct expansion_map *map = map_of(self);
    part->end_row = map->groups[map->group_count].position;
    if (!map->has_gaps)
        return OK;
    struct filter *gaps = ARENA_ZEROED(&part->arena, struct filter, 1);
    if (!gaps)
        return arena_error(&part->arena, error);
    part_add_filter(part, gaps, supplier->stored_id);
    return OK;
}
