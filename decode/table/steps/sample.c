/* The sample/ step. It draws the numbers of its rows, and finds the positions that they are at. */
#include <stdlib.h>

#include "base/search.h"
#include "table/memory/memory_limit.h"
#include "table/splits.h"
#include "table/steps/step_request.h"

/* Draws between two checks of the waiter. */
#define CHECKED_DRAWS 65536

struct sample {
    struct table table;
    uint64_t size;
    uint64_t seed;
};

struct drawn_rows {
    struct cache_entry *splits;
    struct row_choice choice; /* without positions if the table has no more rows than the sample */
    uint64_t positions[];
};

struct draw {
    uint64_t state;
    uint64_t *numbers; /* of the rows, from 0 and rising */
    size_t count;
    struct drawn_rows *drawn;
};

static struct sample *sample_of(struct table *table)
{
    return CONTAINER_OF(table, struct sample, table);
}

/* SplitMix64, scaled. It is written out because a sample must be the same on every machine. */
static uint64_t random_below(struct draw *draw, uint64_t limit)
{
    uint64_t bits = draw->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (uint64_t)((unsigned __int128)(bits ^ bits >> 31) * limit >> 64);
}

/* Draws from an urn to see how many of `wanted` rows fall in each half, so they come in order. */
static enum status draw_numbers(struct draw *draw, uint64_t first, uint64_t rows, uint64_t wanted,
                                struct error *error)
{
    if (wanted <= 1) {
        if (wanted)
            draw->numbers[draw->count++] = first + random_below(draw, rows);
        return OK;
    }
    if (wanted >= CHECKED_DRAWS)
        TRY(waiter_check(error));
    uint64_t half = rows / 2;
    uint64_t low = 0;
    for (uint64_t i = 0; i < wanted; i++)
        low += random_below(draw, rows - i) < half - low;
    TRY(draw_numbers(draw, first, half, low, error));
    return draw_numbers(draw, first + half, rows - half, wanted - low, error);
}

/* Places the drawn rows of a split with no filter, and says whether another has any to look for. */
static bool place_or_scan(void *context, size_t index, unsigned thread)
{
    (void)thread;
    const struct draw *draw = context;
    const struct splits *splits = draw->drawn->choice.splits;
    const struct split *split = &splits->items[index];
    size_t first = count_below(draw->numbers, draw->count, split->rows_before);
    size_t end = count_below(draw->numbers, draw->count, split->rows_before + split->rows);
    uint64_t start = splits->bases[split->part] + split->range.first;
    for (size_t i = first; !split->filtered && i < end; i++)
        draw->drawn->positions[i] = start + (draw->numbers[i] - split->rows_before);
    return split->filtered && first < end;
}

static enum status place_in_batch(void *context, const struct split_batch *at, struct error *error)
{
    (void)error;
    const struct draw *draw = context;
    uint64_t first = at->split->rows_before + at->passed;
    for (size_t i = count_below(draw->numbers, draw->count, first);
         i < draw->count && draw->numbers[i] - first < at->batch->rows; i++)
        draw->drawn->positions[i] = split_batch_position(at, draw->numbers[i] - first);
    return OK;
}

static enum status draw_positions(const struct sample *sample, struct drawn_rows *drawn,
                                  struct error *error)
{
    struct draw draw = {sample->seed, malloc((sample->size + 1) * sizeof(uint64_t)), 0, drawn};
    if (!draw.numbers)
        return error_memory(error);
    const struct split_scan scan = {.table = sample->table.input,
                                    .splits = drawn->choice.splits,
                                    .threads = table_threads(&sample->table),
                                    .context = &draw,
                                    .handle = place_in_batch,
                                    .wants = place_or_scan};
    enum status status = draw_numbers(&draw, 0, scan.splits->rows, sample->size, error);
    if (status == OK)
        status = splits_scan(&scan, error);
    free(draw.numbers);
    drawn->choice.positions = drawn->positions;
    drawn->choice.count = sample->size;
    return status;
}

static void free_drawn(void *data)
{
    struct drawn_rows *drawn = data;
    cache_release(&drawn->splits, CACHE_KEEP);
    free(drawn);
}

static enum status fill_drawn(void *context, struct cache_value *value, struct error *error)
{
    const struct sample *sample = context;
    struct cache_entry *pin;
    TRY(splits_get(sample->table.input, true, &pin, error));
    const struct splits *splits = cache_data(pin);
    bool takes_all = sample->size >= splits->rows;
    size_t count = takes_all ? 0 : sample->size;

    struct memory_limit limit = memory_limit_of(&sample->table, "sample", 0);
    enum status status = memory_check(&limit, count, 2 * sizeof(uint64_t), error);
    size_t bytes = sizeof(struct drawn_rows) + count * sizeof(uint64_t);
    struct drawn_rows *drawn = status == OK ? malloc(bytes) : NULL;
    if (!drawn) {
        cache_release(&pin, CACHE_KEEP);
        return status == OK ? error_memory(error) : status;
    }
    *drawn = (struct drawn_rows){pin, {.splits = splits, .id = sample->table.id}};
    if (!takes_all && draw_positions(sample, drawn, error) != OK) {
        free_drawn(drawn);
        return error_status(error);
    }
    *value = (struct cache_value){drawn, bytes};
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    static const struct cache_type type = {fill_drawn, free_drawn};
    struct cache_entry *entry;
    TRY(cache_get(table->cache, (struct cache_key){&type, .owner = table->id}, sample_of(table),
                  &entry, error));
    const struct row_choice *choice = &((const struct drawn_rows *)cache_data(entry))->choice;
    enum status status = choice->positions
                             ? row_choice_open_part(choice, table->input, index, entry, part, error)
                             : table_open_part(table->input, index, part, error);
    cache_release(&entry, CACHE_KEEP);
    return status;
}

enum status sample_new(struct step_request *request, struct error *error)
{
    static const struct table_ops ops = {.open_part = open_part};
    struct step_text *in = &request->in;
    struct sample *sample = step_table_new(request, sizeof *sample, &ops);
    if (!sample)
        return error_memory(error);
    if (!step_take_number(in, &sample->size))
        return step_expected(in, "a number of rows", error);
    if (step_at_end(in))
        return OK;
    if (!step_take(in, ",seed="))
        return step_expected(in, ",seed= or the end of the step", error);
    if (!step_take_number(in, &sample->seed))
        return step_expected(in, "a whole number", error);
    return step_at_end(in) ? OK : step_expected(in, "the end of the step", error);
}
