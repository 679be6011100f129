/*
 * All the work on one view: who has an interest in it, and which task comes next.
 * This is only the bookkeeping: the scheduler locks.
 */
#pragma once

#include "view/block_map.h"
#include "view/engine.h"
#include "view/policy.h"

/* What an interest or a task keeps alive. */
struct job_hold {
    struct job *job;
    struct cache_entry *entry; /* whose value is the job */
    struct table *table;       /* the job itself has none, so an idle one keeps no footer */
};

enum interest_kind {
    INTEREST_READER, /* an open file */
    INTEREST_READ,   /* one read that waits for its blocks to be known */
    INTEREST_SIZE,
};

struct interest {
    struct job_hold hold;
    enum interest_kind kind;
    struct link link;
    struct read_pattern pattern; /* blocks are wanted up to its horizon */
    size_t next_block;           /* that may need rendering ahead of a reader */
};

/* One thread's turn at a job. It either maps a range, or renders blocks that are known. */
struct task {
    struct job_hold hold;
    size_t part;
    struct map_range *range;
    bool finishes_part;
    struct record_draft draft; /* of that part, which it then takes over */
    struct map_plan plan;
    struct block block; /* the next to render */
    size_t next_block;  /* its index */
    size_t end_block;
    struct cache_entry **text; /* if not NULL, gets a pin on the one block's text */

    struct renderer *renderer; /* of `part`, or NULL */
    size_t kept_bytes;         /* by that, once it is paused */
    struct task_need need;
    bool admitting; /* it waits for memory */
    uint64_t started_ns;
};

/* The cache keeps it, with all that it has learnt. */
struct job {
    struct engine *engine;
    const struct style *style;
    struct digest id;
    struct once started; /* sets the header, and the map's start and number of parts */
    struct buffer header;

    atomic_bool wanted; /* it has an interest; its tasks poll this without the lock */
    pthread_cond_t progress;
    struct link active;
    struct link ready;

    struct link interests;
    struct block_map map;
    struct view_history history;
    double fraction; /* of the rows that are mapped */

    struct read_memory taken;  /* the most that a task has */
    struct task_need expected; /* of the next task */
    struct memory_demand need; /* job_need(), as the scheduler last counted it */
    size_t charged;            /* to the cache entry */
    char label[];
};

bool job_knows_up_to(const struct job *job, uint64_t offset);

/* Whether a read or a sizing is waiting for blocks to be known. */
bool job_is_awaited(const struct job *job);

/* Whether one of those has what it waits for, or never will. */
bool job_has_news(const struct job *job);

/* What keeps its readers from decoding anything twice. */
struct memory_demand job_need(const struct job *job);

void job_note_read(struct interest *reader, uint64_t offset, uint64_t end, uint64_t window);

/* Whether a reader is yet to come to `offset`, other than this one. */
bool job_has_reader_before(const struct interest *reader, uint64_t offset);

bool job_has_task(const struct job *job);

/* These fill a zeroed task, but for its hold. False if there is nothing to do after all. */
bool job_claim_ahead(struct job *job, struct task *task);
bool job_claim_range(struct job *job, struct task *task);
void job_claim_block(struct job *job, size_t index, unsigned advice, struct task *task);

/* For a running task: see scheduler.h. */
void job_end_block(struct task *task);
MUST_CHECK bool job_open_range(const struct task *task, const struct buffer *recorded);
void job_split_range(const struct task *task, struct row_estimate estimate);
MUST_CHECK bool job_add_block(struct task *task, const struct block *block,
                              struct span record_entry, uint64_t row);
