/*
 * The summary/ step. Threads take columns and not rows, so each column's values come in the table's
 * order: sums are the same every time, and only the columns at hand take memory.
 */
#include <stdlib.h>

#include "base/parallel.h"
#include "table/memory/column_summary.h"
#include "table/memory/memory_table.h"
#include "table/memory/packing.h"
#include "table/splits.h"
#include "table/step.h"
#include "table/steps/step_request.h"
#include "value/type_name.h"

/* The columns of one job. Each may keep 10,000 values of 1 KiB. */
#define MOST_JOB_COLUMNS 16
#define JOBS_PER_THREAD 8
#define MANY_PARTS 64

struct job_turn {
    size_t job;
    uint64_t bytes; /* of its columns in one row group, if that is known */
};

struct summary_run {
    const struct memory_table *summary;
    const struct field *columns; /* of the input's CSV */
    size_t column_count;
    size_t job_columns;
    size_t job_count;
    unsigned threads;
    struct memory_limit *limit;
    struct job_turn *turns;
    struct buffer *rows; /* by job */
};

struct summary_job {
    struct table *table; /* of its columns */
    struct column_summary summaries[MOST_JOB_COLUMNS];
    size_t count;
    bool is_second_pass;
    struct field fields[MOST_JOB_COLUMNS]; /* those that this pass reads from the part at hand */
    struct column_summary *readers[MOST_JOB_COLUMNS];
    size_t field_count;
    struct arena scratch;
    struct memory_limit *limit;
    size_t claimed;
};

/* The most that the job has held. On its own, a summary is never refused. */
static enum status claim_counts(struct summary_job *job, struct error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->count; i++)
        bytes += group_counts_bytes(&job->summaries[i].counts);
    size_t growth = bytes - MIN(job->claimed, bytes);
    job->claimed += growth;
    return memory_take(job->limit, growth, error);
}

static enum status summarize_batch(void *context, struct scan *scan, const struct batch *batch,
                                   struct error *error)
{
    struct summary_job *job = context;
    struct vector vectors[MOST_JOB_COLUMNS];
    size_t count = batch->rows ? job->field_count : 0;
    for (size_t i = 0; i < count; i++) {
        TRY(scan_read(scan, &job->fields[i], &vectors[i], error));
        TRY(column_summary_conform(job->readers[i], &vectors[i], scan_arena(scan), error));
    }
    for (size_t i = 0; i < count; i++) {
        arena_reset(&job->scratch);
        TRY((job->is_second_pass ? column_summary_add_again : column_summary_add)(
            job->readers[i], vectors[i], &job->scratch, error));
    }
    return claim_counts(job, error);
}

static enum status summarize_part(struct summary_job *job, struct part *part, struct error *error)
{
    if (part->first_row == part->end_row)
        return OK;
    for (size_t i = 0; i < job->field_count; i++)
        job->fields[i] = part->root.children[job->readers[i] - job->summaries];
    struct scan *scan = NULL;
    TRY(scan_new(part, &scan, error));
    scan_expect(scan, job->fields, job->field_count);
    enum status status = scan_range(scan, (struct row_range){part->first_row, part->end_row},
                                    summarize_batch, job, error);
    scan_free(scan);
    return status;
}

static enum status run_pass(struct summary_job *job, bool is_second, struct error *error)
{
    job->is_second_pass = is_second;
    job->field_count = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (!is_second || column_summary_needs_second_pass(&job->summaries[i]))
            job->readers[job->field_count++] = &job->summaries[i];
    }
    for (size_t i = 0; job->field_count && i < job->table->part_count; i++) {
        TRY(waiter_check(error));
        struct part part;
        enum status status = table_open_part(job->table, i, &part, error);
        if (status == OK)
            status = summarize_part(job, &part, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}

static enum status write_rows(struct summary_job *job, const struct field *columns,
                              struct buffer *rows, struct error *error)
{
    for (size_t i = 0; i < job->count; i++) {
        struct buffer type = {0};
        type_name_append(&columns[i], &type);
        packing_append(rows, columns[i].name.size ? columns[i].name : SPAN_LITERAL(""));
        packing_append(rows, buffer_span(&type));
        rows->failed |= type.failed;
        buffer_release(&type);
        arena_reset(&job->scratch);
        TRY(column_summary_finish(&job->summaries[i], &job->scratch, rows, error));
    }
    return OK;
}

static enum status summarize_columns(struct summary_job *job, const struct summary_run *run,
                                     size_t index, struct error *error)
{
    size_t first = index * run->job_columns;
    job->count = MIN(run->job_columns, run->column_count - first);
    for (size_t i = 0; i < job->count; i++)
        column_summary_init(&job->summaries[i], &run->columns[first + i], run->summary->options);
    TRY(step_columns(run->summary->table.input, first, job->count, &job->table, error));
    TRY(table_prepare(job->table, error));
    TRY(run_pass(job, false, error));
    TRY(run_pass(job, true, error));
    return write_rows(job, run->columns + first, &run->rows[index], error);
}

static enum status run_job(void *context, size_t turn, unsigned thread, struct error *error)
{
    (void)thread;
    const struct summary_run *run = context;
    struct summary_job job = {.limit = run->limit};
    enum status status = summarize_columns(&job, run, run->turns[turn].job, error);
    for (size_t i = 0; i < job.count; i++)
        column_summary_release(&job.summaries[i]);
    arena_release(&job.scratch);
    memory_give_back(job.limit, job.claimed);
    table_release(&job.table);
    return status;
}

struct chunk_sizes {
    const struct chunk *chunks;
    uint64_t *sum;
};

static void add_chunk_size(void *context, uint32_t leaf)
{
    const struct chunk_sizes *sizes = context;
    *sizes->sum += sizes->chunks[leaf].uncompressed_size;
}

static int compare_turns(const void *left, const void *right)
{
    const struct job_turn *a = left;
    const struct job_turn *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : (a->job > b->job) - (a->job < b->job);
}

/*
 * Threads end together if jobs are small and the largest go first. But each job opens every file
 * and runs every filter anew.
 */
static enum status plan_jobs(struct summary_run *run, struct part *first, struct error *error)
{
    struct table *input = run->summary->table.input;
    if (input->part_count)
        TRY(table_open_part(input, 0, first, error));
    bool has_footer = first->file && first->first_row < first->end_row;
    bool is_plain = has_footer && !first->filters && input->part_count < MANY_PARTS;
    size_t jobs = table_threads(input) * (is_plain ? JOBS_PER_THREAD : 1);
    run->job_columns = MIN((run->column_count - 1) / jobs + 1, MOST_JOB_COLUMNS);
    jobs = (run->column_count - 1) / run->job_columns + 1;
    run->turns = calloc(jobs, sizeof *run->turns);
    run->rows = calloc(jobs, sizeof *run->rows);
    if (!run->turns || !run->rows)
        return error_memory(error);
    for (; run->job_count < jobs; run->job_count++)
        run->turns[run->job_count].job = run->job_count;
    if (!has_footer)
        return OK;

    const struct row_group *group = part_row_group(first, first->first_row);
    struct chunk_sizes sizes = {group->chunks, NULL};
    const struct field *columns = NULL;
    size_t count = 0;
    TRY(field_flatten(&input->schema, &first->root, &first->arena, &columns, &count, error));
    for (size_t i = 0; i < count; i++) {
        sizes.sum = &run->turns[i / run->job_columns].bytes;
        field_visit_leaves(&columns[i], add_chunk_size, &sizes);
    }
    qsort(run->turns, jobs, sizeof *run->turns, compare_turns);
    size_t largest = run->turns->job * run->job_columns;
    count = MIN(run->job_columns, count - largest);
    size_t value_bytes = run->turns->bytes / count / MAX(group->rows, 1);
    run->threads =
        splits_fit_threads(first, columns + largest, count, first->first_row,
                           count * column_summary_guess_bytes(value_bytes), run->threads);
    return OK;
}

static enum status fill(const struct memory_table *summary, struct packed_rows *rows,
                        struct memory_limit *limit, struct error *error)
{
    const struct field *columns = summary->context;
    struct summary_run run = {summary, columns->children, .column_count = columns->child_count,
                              .threads = table_threads(&summary->table), .limit = limit};
    struct part first = {0};
    enum status status = run.column_count ? plan_jobs(&run, &first, error) : OK;
    part_release(&first);
    if (status == OK)
        status = parallel_for(run.job_count, run.threads, run_job, &run, error);
    struct buffer all = {0};
    for (size_t i = 0; i < run.job_count; i++) {
        buffer_append_span(&all, buffer_span(&run.rows[i]));
        buffer_release(&run.rows[i]);
    }
    free(run.rows);
    free(run.turns);
    if (status == OK)
        status = packed_rows_take(rows, &all, error);
    buffer_release(&all);
    return status;
}

static enum status count_columns(const struct memory_table *summary, uint64_t *rows,
                                 struct cache_entry **pin, struct error *error)
{
    (void)pin;
    (void)error;
    *rows = ((const struct field *)summary->context)->child_count;
    return OK;
}

enum status summary_new(struct step_request *request, struct error *error)
{
    static const struct memory_table_ops ops = {count_columns, fill, .step = "summary"};
    const struct type text = TYPE_OF_STRING;
    const struct memory_column columns[] = {
        {"column", text, false},
        {"type", text, false},
        {"nulls", TYPE_OF_INT64, false},
        {"distinct", TYPE_OF_ESTIMATE, false},
        {"min", TYPE_OF_MIXED, true},
        {"max", TYPE_OF_MIXED, true},
        {"mean", {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE}, true},
        {"top", TYPE_OF_MIXED, true},
        {"top_count", TYPE_OF_INT64, true},
        {"histogram", text, true},
    };
    struct memory_table summary = step_memory_plan(request, &ops);
    struct arena *arena = request->in.arena;
    TRY(memory_schema_make(columns, COUNT_OF(columns), arena, &summary.schema, error));
    const struct field *input = &request->input->schema;
    struct field *flat = ARENA_ZEROED(arena, struct field, 1);
    if (!flat)
        return arena_error(arena, error);
    summary.context = flat;
    TRY(field_flatten(input, input, arena, &flat->children, &flat->child_count, error));
    return memory_table_new(&summary, &request->table, error);
}
