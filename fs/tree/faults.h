/* The latest failures, for error.txt and so that each is logged once. Bounded and thread-safe. */
#pragma once

#include "fs/tree/node.h"

struct faults;

struct faults *faults_new(bool logs);
void faults_free(struct faults *faults);

/* Logs the failure if it is new. With a zeroed `version` it belongs to no table. */
void faults_add(struct faults *faults, struct version version, const struct error *error);

/* Drops the table's faults that are not the data's own, such as a missing file. */
void faults_mend(struct faults *faults, struct digest table);

/* Appends a message as a line of error.txt. */
void faults_append_line(const char *text, struct buffer *out);

/* Appends a line for each fault of the table, or of a step over it. */
void faults_describe(struct faults *faults, struct digest table, struct buffer *out);
