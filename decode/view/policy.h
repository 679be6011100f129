/* What the scheduler decides, as functions of plain numbers. Nothing here locks or allocates. */
#pragma once

#include "text/renderer.h"

/* A task makes about this much text, so that it seldom wants the page that another is on. */
#define TASK_BYTES (3 * MIB)

/* Where one reader has been reading. Zeroed at first. */
struct read_pattern {
    uint64_t start; /* of the latest read */
    uint64_t end;
    uint64_t streak;  /* bytes read in sequence */
    uint64_t horizon; /* work ahead goes on to here */
};

/* Notes a read. False if it breaks the sequence. */
bool policy_follow(struct read_pattern *pattern, uint64_t offset, uint64_t end, uint64_t window);

/* What a view's tasks have shown so far. Zeroed at first. */
struct view_history {
    uint64_t rows_claimed;
    double bytes_per_row;   /* of the file, lately; 0 if not known */
    uint64_t block_bytes;   /* the largest */
    bool costly_to_measure; /* so sizing may as well keep the text */
    uint64_t retained;      /* left in the cache by sizing, for the read that will follow */
};

/* Notes a block that was found by going through `rows` rows, in row groups of `group_rows`. */
void policy_learn(struct view_history *history, const struct render_totals *totals, uint64_t rows,
                  uint64_t group_rows);

/* How far work may run ahead of each of `readers`. */
uint64_t policy_window(const struct budget *budget, size_t readers,
                       const struct view_history *history);

/* A guess at the text of one row of the file. */
double policy_row_bytes(const struct view_history *history, struct row_estimate estimate);

/* Why a range is being mapped. */
struct map_purpose {
    uint64_t offset; /* a guess at where its text starts, after the header */
    bool for_reader;
    bool read_will_follow;
};

struct map_plan {
    bool render; /* or only measure */
    bool for_reader;
    unsigned advice;
    uint64_t bytes; /* of text to aim for */
};

struct map_plan policy_plan(const struct budget *budget, const struct view_history *history,
                            struct map_purpose purpose);

/* How many rows to map in one task. `even_share` is a worker's share of all the rows left. */
uint64_t policy_task_rows(const struct view_history *history, const struct map_plan *plan,
                          struct row_estimate estimate, uint64_t even_share);

/* Where a task of about `rows` rows of `range` ends. `group` holds the row after those. */
uint64_t policy_task_end(struct row_range range, uint64_t rows, struct row_range group);

/* The memory of one task. */
struct task_need {
    size_t own;
    size_t pinned;
    size_t pool_bytes; /* all tasks with the same `pool` pin no more than this together */
    struct digest pool;
    struct task_need *next;
};

/* Keeps in `most` the most that any task has taken. */
void policy_note_taken(struct read_memory *most, struct read_memory taken);

/* From what a task's renderer declares beforehand, and the most that an earlier task has taken. */
struct task_need policy_need(struct read_memory declared, struct row_estimate estimate,
                             struct read_memory taken);

/* What a list of tasks take together. */
size_t policy_total_need(const struct budget *budget, const struct task_need *needs);
