/* Many files as one table: plain and Hive-partitioned folders, Delta Lake and Iceberg. */
#pragma once

#include "base/buffer.h"
#include "dataset/lake/history.h"
#include "table/table.h"

/*
 * Folders are given by absolute path, free of links. One that we may not look into counts as
 * plain. Any other failure is reported: a lake must never pass for a plain folder.
 */
MUST_CHECK enum status dataset_is_lake(const char *folder, bool *is_lake, struct error *error);

struct dataset_address {
    const char *folder;
    const char *version; /* of a lake; NULL for the current one */
    const char *source;  /* an Iceberg table below this folder may have files anywhere in it */
};

/*
 * The table that a folder holds now, or a version of a lake (ERR_NOT_FOUND if there is none such).
 * To learn the table's id it lists folders, reads a lake's log unless the cache has it, and looks
 * at each file's size and times. Data files are left to table_prepare(), where a broken table
 * fails.
 */
MUST_CHECK enum status dataset_open(struct cache *cache, struct dataset_address address,
                                    struct table **table, struct error *error);

/* Visits each version of a lake. */
MUST_CHECK enum status dataset_visit_history(struct cache *cache, const char *folder,
                                             history_line_fn *visit, void *context,
                                             struct error *error);

/* The table of a lake's _versions/history.csv. */
MUST_CHECK enum status dataset_history(struct cache *cache, const char *folder,
                                       struct table **table, struct error *error);

/* Names every file and folder that dataset_history() would read, without reading them. */
MUST_CHECK enum status dataset_visit_history_sources(const char *folder, table_source_fn *visit,
                                                     void *context, struct error *error);
