/*
 * The rows/ step. A slice is given by two rows, counted from the table's start or from its end.
 * One walk over the parts finds them, and goes no further than the parts that are asked for.
 */
#include <stdlib.h>

#include "table/step.h"
#include "table/steps/locate.h"

#define NOT_REACHED SIZE_MAX

/* The first or last row of the slice, as the walk meets them. */
struct mark {
    uint64_t number; /* from 1 */
    size_t turn;     /* how many parts the walk passes before it, or NOT_REACHED */
    uint64_t position;
};

struct slice {
    struct table table;
    bool backward;

    struct once walking; /* guards the rest */
    struct mark opening; /* row 1 is not looked for: nothing comes before it */
    struct mark closing; /* nor is row UINT64_MAX */
    size_t parts_passed;
    uint64_t rows_passed;
};

static struct slice *slice_of(struct table *table)
{
    return CONTAINER_OF(table, struct slice, table);
}

/* From a part's index to its turn in the walk, and back. */
static size_t mirror(const struct slice *slice, size_t index)
{
    return slice->backward ? slice->table.part_count - 1 - index : index;
}

/* The mark that the walk is looking for, or NULL once it is over. */
static struct mark *next_mark(struct slice *slice)
{
    if (slice->opening.number > 1 && slice->opening.turn == NOT_REACHED)
        return &slice->opening;
    if (slice->closing.number < UINT64_MAX && slice->closing.turn == NOT_REACHED)
        return &slice->closing;
    return NULL;
}

/* Looks for a mark in the walk's current part, and passes that part if the mark is not in it. */
static enum status search_part(struct slice *slice, struct mark *mark, struct part *part,
                               struct error *error)
{
    struct row_search search = {
        .wanted = mark->number - slice->rows_passed,
        .backward = slice->backward,
    };
    TRY(part_locate_row(part, &search, error));
    if (search.counted == search.wanted) {
        mark->turn = slice->parts_passed;
        mark->position = search.position;
    } else {
        slice->parts_passed++;
        slice->rows_passed += search.counted;
    }
    return OK;
}

/* Walks until the slice has ended or the part of this turn is next. */
static enum status walk_to(struct slice *slice, size_t turn, struct error *error)
{
    while (next_mark(slice) && slice->parts_passed < turn) {
        TRY(waiter_check(error));
        struct part part;
        size_t index = mirror(slice, slice->parts_passed);
        enum status status = table_open_part(slice->table.input, index, &part, error);
        if (status == OK)
            status = search_part(slice, next_mark(slice), &part, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}

/* Finds the marks that lie in this part. One too short to hold the next mark is not counted. */
static enum status walk_through(struct slice *slice, size_t turn, struct part *part,
                                struct error *error)
{
    struct mark *mark = next_mark(slice);
    while (mark && slice->parts_passed == turn &&
           mark->number - slice->rows_passed <= part->end_row - part->first_row) {
        TRY(search_part(slice, mark, part, error));
        mark = next_mark(slice);
    }
    return OK;
}

static bool is_outside(const struct slice *slice, size_t turn)
{
    return (slice->opening.number > 1 && turn < slice->opening.turn) || turn > slice->closing.turn;
}

static void cut_part(const struct slice *slice, size_t turn, struct part *part)
{
    const struct mark *low = slice->backward ? &slice->closing : &slice->opening;
    const struct mark *high = slice->backward ? &slice->opening : &slice->closing;
    if (low->turn == turn)
        part->first_row = low->position;
    if (high->turn == turn)
        part->end_row = high->position + 1;
    if (is_outside(slice, turn))
        part->end_row = part->first_row;
}

struct part_visit {
    struct slice *slice;
    size_t turn;
    struct part *part;
    bool unwanted;
};

static enum status reach_part(void *context, struct error *error)
{
    struct part_visit *visit = context;
    struct slice *slice = visit->slice;
    TRY(walk_to(slice, visit->turn, error));
    bool settled = visit->turn < slice->parts_passed || !next_mark(slice);
    visit->unwanted = settled && is_outside(slice, visit->turn);
    return OK;
}

static enum status narrow_part(void *context, struct error *error)
{
    const struct part_visit *visit = context;
    TRY(walk_through(visit->slice, visit->turn, visit->part, error));
    cut_part(visit->slice, visit->turn, visit->part);
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    struct slice *slice = slice_of(table);
    struct part_visit visit = {slice, mirror(slice, index), .part = part};
    TRY(once_take_turn(&slice->walking, reach_part, &visit, error));
    if (visit.unwanted)
        return OK;
    TRY(table_open_part(table->input, index, part, error));
    return once_take_turn(&slice->walking, narrow_part, &visit, error);
}

static enum status prepare(struct table *table, struct error *error)
{
    (void)error;
    step_inherit(table);
    if (slice_of(table)->closing.number < slice_of(table)->opening.number)
        table->part_count = 0;
    table->memory = sizeof(struct slice);
    return OK;
}

static void destroy(struct table *table)
{
    free(slice_of(table));
}

static enum status slice_new(struct table *input, uint64_t first, uint64_t last, bool backward,
                             struct table **table, struct error *error)
{
    static const struct table_ops ops = {
        .prepare = prepare,
        .open_part = open_part,
        .destroy = destroy,
    };
    struct slice *slice = malloc(sizeof *slice);
    if (!slice)
        return error_memory(error);
    *slice = (struct slice){
        .backward = backward,
        .opening = {.number = first, .turn = NOT_REACHED},
        .closing = {.number = last, .turn = NOT_REACHED},
    };

    struct digest id = input->id;
    digest_add_text(&id, backward ? "rows from the end" : "rows");
    digest_add_number(&id, first);
    digest_add_number(&id, last);
    table_init(&slice->table, &ops, input->cache, id, input);
    *table = &slice->table;
    return OK;
}

enum status step_rows(struct table *input, uint64_t first, uint64_t last, struct table **table,
                      struct error *error)
{
    return slice_new(input, first, last, false, table, error);
}

enum status step_last_rows(struct table *input, uint64_t count, struct table **table,
                           struct error *error)
{
    return slice_new(input, 1, count, true, table, error);
}
