/* Makes one chosen call fail: an allocation anywhere in the process, or a system call of ours. */
#pragma once

#include <stdbool.h>

enum fault {
    FAULT_ALLOCATION, /* ENOMEM from malloc and its kin, in the libraries too */
    FAULT_READ,       /* EIO from reading a file, a folder or a file's status */
    FAULT_DESCRIPTOR, /* EMFILE from opening a file or a folder */
    FAULT_COUNT,
};

/* Lets `passes` calls of that kind succeed, on any thread, and fails the next. */
void hooks_arm(enum fault fault, long passes);

/* Returns whether the fault happened. */
bool hooks_disarm(void);
