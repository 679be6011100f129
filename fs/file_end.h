/*
 * What the kernel knows of where a file ends, while it reads without having asked for the size.
 *
 * It takes any short read for the end, even an empty one far past it, and then ignores the size
 * from every call that was already under way. If one of those held the last byte, readers would
 * get the zeros after it. So such a call either goes first, or is failed and made again.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed at first. Thread-safe. */
struct file_end {
    atomic_uint calls;        /* reads and GETATTRs that may yet tell the true end */
    _Atomic uint64_t told_ns; /* when one did, or 0 */
    atomic_bool misled;       /* an empty read has told a false one */
    atomic_bool refused;      /* a read of the last byte has been failed for that */
};

void file_end_begin_call(struct file_end *end);
void file_end_finish_call(struct file_end *end);
void file_end_note_told(struct file_end *end);

/* Within a call: sleeps until an empty read past the end can be answered. */
void file_end_wait_to_mislead(struct file_end *end);

/* Within a call: false if the read of the last byte must fail, so that the kernel sends it anew. */
bool file_end_may_tell(struct file_end *end);
