/*
 * The programs that need not wait for a size. The kernel does not say whether a caller wants one,
 * so only the caller's identity can. Each entry is proved by tests/mount/test_known_programs.py.
 */
#pragma once

#include <sys/types.h>

enum trait {
    /* It reads from front to back, in one thread, and seeks only once it has the size. */
    TRAIT_STREAMS = 1 << 0,
    /* It makes no use of the size that stat() gives for a name, or fstat() before its first read.
     */
    TRAIT_IGNORES_STAT = 1 << 1,
    TRAIT_IGNORES_FSTAT = 1 << 2,
    /* Of the size that stat() gives, it asks only whether it is 0. */
    TRAIT_TESTS_EMPTINESS = 1 << 3,
};

/* The traits of the program that a thread runs; none if there is any doubt. */
unsigned program_traits(pid_t thread);
