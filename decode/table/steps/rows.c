/*
 * The rows/ step. A slice is given by two rows, counted from the table's start or from its end.
 * One walk over the parts finds them, and goes no further than the parts that are asked for.
 */
#include "table/step.h"
#include "table/steps/locate.h"
#include "table/steps/step_request.h"

#define NOT_REACHED SIZE_MAX

/* The first or last row of the slice, as the walk meets them. */
struct slice_end {
    uint64_t number; /* from 1 */
    size_t turn;     /* how many parts the walk passes before it, or NOT_REACHED */
    uint64_t position;
};

struct slice {
    struct table table;
    bool backward;

    struct once walking;      /* guards the rest */
    struct slice_end opening; /* row 1 is not looked for: nothing comes before it */
    struct slice_end closing; /* nor is row UINT64_MAX */
    size_t parts_passed;
    uint64_t rows_passed;
};

static struct slice *slice_of(struct table *table)
{
    return CONTAINER_OF(table, struct slice, table);
}

/* A part's turn in the walk. Given a turn, it is that part's index. */
static size_t turn_of(const struct slice *slice, size_t index)
{
    return slice->backward ? slice->table.part_count - 1 - index : index;
}

/* The end that the walk is looking for, or NULL once it is over. */
static struct slice_end *next_end(struct slice *slice)
{
    if (slice->opening.number > 1 && slice->opening.turn == NOT_REACHED)
        return &slice->opening;
    if (slice->closing.number < UINT64_MAX && slice->closing.turn == NOT_REACHED)
        return &slice->closing;
    return NULL;
}

/* Looks for an end in the walk's current part, and passes that part if the end is not in it. */
static enum status search_part(struct slice *slice, struct slice_end *end, struct part *part,
                               struct error *error)
{
    struct row_search search = {
        .wanted = end->number - slice->rows_passed,
        .backward = slice->backward,
    };
    TRY(part_locate_row(part, &search, error));
    if (search.counted == search.wanted) {
        end->turn = slice->parts_passed;
        end->position = search.position;
    } else {
        slice->parts_passed++;
        slice->rows_passed += search.counted;
    }
    return OK;
}

/* Walks until the slice has ended or the part of this turn is next. */
static enum status walk_to(struct slice *slice, size_t turn, struct error *error)
{
    while (next_end(slice) && slice->parts_passed < turn) {
        TRY(waiter_check(error));
        struct part part;
        size_t index = turn_of(slice, slice->parts_passed);
        enum status status = table_open_part(slice->table.input, index, &part, error);
        if (status == OK)
            status = search_part(slice, next_end(slice), &part, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}

/* Finds the ends that lie in this part. One too short to hold the next end is not counted. */
static enum status walk_through(struct slice *slice, size_t turn, struct part *part,
                                struct error *error)
{
    struct slice_end *end = next_end(slice);
    while (end && slice->parts_passed == turn &&
           end->number - slice->rows_passed <= part->end_row - part->first_row) {
        TRY(search_part(slice, end, part, error));
        end = next_end(slice);
    }
    return OK;
}

static bool is_outside(const struct slice *slice, size_t turn)
{
    return (slice->opening.number > 1 && turn < slice->opening.turn) || turn > slice->closing.turn;
}

static void cut_part(const struct slice *slice, size_t turn, struct part *part)
{
    const struct slice_end *low = slice->backward ? &slice->closing : &slice->opening;
    const struct slice_end *high = slice->backward ? &slice->opening : &slice->closing;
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
    bool settled = visit->turn < slice->parts_passed || !next_end(slice);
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
    struct part_visit visit = {slice, turn_of(slice, index), .part = part};
    TRY(once_take_turn(&slice->walking, reach_part, &visit, error));
    if (visit.unwanted)
        return OK;
    TRY(table_open_part(table->input, index, part, error));
    return once_take_turn(&slice->walking, narrow_part, &visit, error);
}

static enum status prepare(struct table *table, struct error *error)
{
    (void)error;
    if (slice_of(table)->closing.number < slice_of(table)->opening.number)
        table->part_count = 0;
    return OK;
}

static enum status slice_new(struct table *input, uint64_t first, uint64_t last, bool backward,
                             struct table **table, struct error *error)
{
    static const struct table_ops ops = {.prepare = prepare, .open_part = open_part};
    struct digest id = input->id;
    digest_add_text(&id, backward ? "rows from the end" : "rows");
    digest_add_number(&id, first);
    digest_add_number(&id, last);
    struct slice *slice = table_new(sizeof *slice, &ops, id, input);
    if (!slice)
        return error_memory(error);
    slice->backward = backward;
    slice->opening = (struct slice_end){.number = first, .turn = NOT_REACHED};
    slice->closing = (struct slice_end){.number = last, .turn = NOT_REACHED};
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

enum status rows_new(struct step_request *request, struct error *error)
{
    struct step_text *in = &request->in;
    if (step_take(in, "-")) {
        uint64_t count = 0;
        if (!step_take_number(in, &count))
            return step_expected(in, "a number of rows", error);
        if (!step_at_end(in))
            return step_expected(in, "the end of the step", error);
        return step_last_rows(request->input, count, &request->table, error);
    }

    uint64_t first = 0;
    if (!step_take_number(in, &first))
        return step_expected(in, "a range such as 1-1000, 5000- or -10", error);
    if (first == 0)
        return step_mistake(in, 0, error, "expected 1 or more, as rows count from 1");
    if (step_at_end(in))
        return step_rows(request->input, first, first, &request->table, error);
    if (!step_take(in, "-"))
        return step_expected(in, "- or the end of the step", error);

    size_t last_at = in->at;
    uint64_t last = UINT64_MAX;
    bool has_last = step_take_number(in, &last);
    if (!step_at_end(in))
        return step_expected(in, has_last ? "the end of the step" : "a row number", error);
    if (last < first)
        return step_mistake(in, last_at, error, "expected a last row that is not before the first");
    return step_rows(request->input, first, last, &request->table, error);
}
