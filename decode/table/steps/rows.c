/*
 * The rows/ step. A slice is given by two rows, counted from the table's start or from its end.
 * One walk over the parts finds them, and goes no further than the parts that are asked for.
 */
#include <pthread.h>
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

    pthread_mutex_t lock;
    pthread_cond_t walk_ended;
    bool walking; /* under the lock; whoever sets it owns the rest */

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
static size_t mirror(const struct slice *slice, size_t place)
{
    return slice->backward ? slice->table.part_count - 1 - place : place;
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
                               struct waiter *waiter, struct error *error)
{
    struct row_search search = {
        .wanted = mark->number - slice->rows_passed,
        .backward = slice->backward,
    };
    TRY(part_locate_row(part, &search, waiter, error));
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
static enum status walk_to(struct slice *slice, size_t turn, struct waiter *waiter,
                           struct error *error)
{
    while (next_mark(slice) && slice->parts_passed < turn) {
        TRY(waiter_check(waiter, error));
        struct part part;
        size_t index = mirror(slice, slice->parts_passed);
        enum status status = table_open_part(slice->table.input, index, waiter, &part, error);
        if (status == OK)
            status = search_part(slice, next_mark(slice), &part, waiter, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}

/* Finds the marks that lie in this part. One too short to hold the next mark is not counted. */
static enum status walk_through(struct slice *slice, size_t turn, struct part *part,
                                struct waiter *waiter, struct error *error)
{
    struct mark *mark = next_mark(slice);
    while (mark && slice->parts_passed == turn &&
           mark->number - slice->rows_passed <= part->end_row - part->first_row) {
        TRY(search_part(slice, mark, part, waiter, error));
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

/* A walk may count rows for long, so those who wait their turn must be able to give up. */
static enum status begin_walking(struct slice *slice, struct waiter *waiter, struct error *error)
{
    enum status status = OK;
    pthread_mutex_lock(&slice->lock);
    while (status == OK && slice->walking)
        status = waiter_wait(waiter, &slice->walk_ended, &slice->lock, error);
    if (status == OK)
        slice->walking = true;
    pthread_mutex_unlock(&slice->lock);
    return status;
}

static void end_walking(struct slice *slice)
{
    pthread_mutex_lock(&slice->lock);
    slice->walking = false;
    pthread_cond_broadcast(&slice->walk_ended);
    pthread_mutex_unlock(&slice->lock);
}

static enum status open_part(struct table *table, size_t index, struct waiter *waiter,
                             struct part *part, struct error *error)
{
    struct slice *slice = slice_of(table);
    size_t turn = mirror(slice, index);

    TRY(begin_walking(slice, waiter, error));
    enum status status = walk_to(slice, turn, waiter, error);
    bool settled = turn < slice->parts_passed || !next_mark(slice);
    bool unwanted = settled && is_outside(slice, turn);
    end_walking(slice);
    if (status != OK || unwanted)
        return status;

    TRY(table_open_part(table->input, index, waiter, part, error));
    TRY(begin_walking(slice, waiter, error));
    status = walk_through(slice, turn, part, waiter, error);
    cut_part(slice, turn, part);
    end_walking(slice);
    return status;
}

static enum status prepare(struct table *table, struct waiter *waiter, struct error *error)
{
    (void)waiter;
    (void)error;
    step_inherit(table);
    if (slice_of(table)->closing.number < slice_of(table)->opening.number)
        table->part_count = 0;
    table->memory = sizeof(struct slice);
    return OK;
}

static void destroy(struct table *table)
{
    struct slice *slice = slice_of(table);
    pthread_cond_destroy(&slice->walk_ended);
    pthread_mutex_destroy(&slice->lock);
    free(slice);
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
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .walk_ended = PTHREAD_COND_INITIALIZER,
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
