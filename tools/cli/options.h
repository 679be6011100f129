/* The command line. */
#pragma once

#include "base/arena.h"
#include "fs/mount.h"
#include "fs/tree/tree.h"

enum command {
    COMMAND_MOUNT,
    COMMAND_CAT,
    COMMAND_INDEX,
    COMMAND_CHECK,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_NOTHING, /* mount -f */
};

struct options {
    enum command command;
    char **paths;
    size_t path_count;
    struct tree_options tree;
    struct mount_options mount;

    struct arena arena;
    struct time_zone *zone;
    bool no_index;
};

/* A mistake is ERR_USAGE. Release `options` whatever the result. */
MUST_CHECK enum status options_parse(int count, char **words, struct options *options,
                                     struct error *error);
void options_release(struct options *options);

/* Applies the comma-separated list that follows -o. */
MUST_CHECK enum status options_apply_list(struct options *options, const char *list,
                                          struct error *error);
