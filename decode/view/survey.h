/*
 * Which rows of a view lie at which byte, as far as that is known.
 *
 * Threads explore stretches of rows in any order; their blocks join the known ones in row order,
 * as soon as all that precedes them has. This is only the bookkeeping: the caller locks.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "view/block.h"

enum stretch_state {
    STRETCH_WAITING,
    STRETCH_RUNNING, /* its thread may use the rows without the lock */
    STRETCH_DONE,
    STRETCH_FAILED,
};

struct stretch {
    struct link link;
    enum stretch_state state;
    uint32_t part;
    bool opened; /* until then it stands for the whole part, and its rows are not set */
    bool ends_part;
    bool recorded;      /* its blocks came from the index, so there is nothing to save */
    uint64_t first_row; /* the rows still to explore */
    uint64_t end_row;
    uint64_t expected_bytes; /* of those, while it runs */
    struct buffer blocks;    /* found, but not yet known */
    uint64_t found_bytes;
    struct buffer entries; /* the same for the part's record */
    uint64_t scanned_rows;
    struct error failure;
};

struct survey {
    struct buffer blocks;
    uint64_t known_bytes;
    size_t part_count;
    size_t next_part; /* the first that has no stretch yet */
    struct link stretches;
    size_t stretch_count;
    struct buffer entries; /* of the known blocks of the part in progress */
    uint64_t scanned_rows;
    struct link unsaved; /* a stretch per finished part, with all of that part's `entries` */
    size_t saving;       /* those, and ones taken from there but not yet saved */
};

void survey_init(struct survey *survey);
void survey_release(struct survey *survey);

static inline struct block *survey_blocks(const struct survey *survey, size_t *count)
{
    *count = survey->blocks.size / sizeof(struct block);
    return (struct block *)survey->blocks.data;
}

/* The first known block that ends after `offset`, or the number of blocks. */
size_t survey_find(const struct survey *survey, uint64_t offset);

bool survey_is_complete(const struct survey *survey);

/* The failure that keeps the survey from going on, or NULL. */
const struct error *survey_failure(const struct survey *survey);

/* Lets stretches that failed through no fault of the data be tried again. */
void survey_forgive(struct survey *survey);

/* Whether there is a stretch to claim that probably starts before `horizon`. */
bool survey_has_work(const struct survey *survey, uint64_t horizon);

/* Sets that stretch running and guesses its offset. `*stretch` is NULL if there is none. */
MUST_CHECK enum status survey_claim(struct survey *survey, uint64_t horizon,
                                    struct stretch **stretch, uint64_t *offset,
                                    struct error *error);

/* Leaves the rows of a running stretch from `row` on to others. Without memory, keeps them. */
void survey_split(struct survey *survey, struct stretch *stretch, uint64_t row);

/* Takes a running stretch's next blocks, and their entries. False if memory is short. */
MUST_CHECK bool survey_add(struct survey *survey, struct stretch *stretch,
                           const struct block *blocks, size_t count, struct span entries);

/* Ends a thread's turn at a stretch, which may be freed. A failure is in `stretch->failure`. */
void survey_yield(struct survey *survey, struct stretch *stretch, enum status status);

/* A part whose record is ready, or NULL. Hand it back to survey_saved(). */
struct stretch *survey_take_unsaved(struct survey *survey);
void survey_saved(struct survey *survey, struct stretch *stretch);
