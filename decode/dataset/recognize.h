/* Tells the layouts of tables by the marks that their writers leave. */
#pragma once

#include "dataset/listing.h"

#define DELTA_LOG_FOLDER "_delta_log"
#define ICEBERG_LOG_FOLDER "metadata"
#define ICEBERG_VERSION_HINT "version-hint.text"
#define SPARK_LOG_FOLDER "_spark_metadata"

/*
 * In all but a plain folder, some of the Parquet files may hold rows that do not count. They are
 * tried in this order.
 */
enum folder_layout {
    LAYOUT_PLAIN,
    LAYOUT_DELTA,
    LAYOUT_ICEBERG,
    LAYOUT_HIVE_TRANSACTION, /* one base or delta folder of a table */
    LAYOUT_HUDI,
    LAYOUT_PAIMON,
    LAYOUT_ICEBERG_LOG, /* a folder of metadata files, wherever its table is */
    LAYOUT_SPARK_STREAM,
};

/*
 * The layout of which `folder` is the top. Its `listing` saves system calls, and without one no
 * LAYOUT_ICEBERG_LOG is found. What we may not look into leaves no mark.
 */
MUST_CHECK enum status recognize_layout(const char *folder, const struct listing *listing,
                                        enum folder_layout *layout, struct error *error);

/* The same more quickly, where all but Delta and Iceberg may count as plain. */
MUST_CHECK enum status recognize_lake(const char *folder, enum folder_layout *layout,
                                      struct error *error);

/* Whether a folder that is no lake is plainly one table, so that its _all/ is listed. */
bool recognize_one_table(const char *folder);

/* As in "part of an Iceberg table". */
const char *recognize_layout_name(enum folder_layout layout);

/* The same for a table whose log is elsewhere, if it gives its data files such names; or NULL. */
const char *recognize_data_file_name(const char *name);

/* Whether the name is that of an Iceberg metadata file. */
bool recognize_metadata_name(const char *name);

/* Whether the name is of the form key=value. */
bool recognize_partition_name(const char *name);

/* Whether the text starts with a UUID. */
bool recognize_uuid(const char *text);
