#include "dataset/dataset.h"

#include "dataset/delta/delta.h"
#include "dataset/folder/folder.h"
#include "dataset/iceberg/current.h"
#include "dataset/iceberg/iceberg.h"
#include "dataset/lake/lake.h"
#include "dataset/recognize.h"

/* Gives NULL for a plain folder. */
static enum status find_format(const char *folder, const struct lake_format **format,
                               struct error *error)
{
    enum folder_layout layout;
    TRY(recognize_lake(folder, &layout, error));
    *format = layout == LAYOUT_DELTA     ? &delta_format
              : layout == LAYOUT_ICEBERG ? &iceberg_format
                                         : NULL;
    return OK;
}

static enum status require_format(struct lake_request *request, struct error *error)
{
    TRY(find_format(request->folder, &request->format, error));
    return request->format
               ? OK
               : FAIL(error, ERR_NOT_FOUND, "%s: only Delta and Iceberg tables have versions",
                      request->folder);
}

enum status dataset_is_lake(const char *folder, bool *is_lake, struct error *error)
{
    const struct lake_format *format;
    TRY(find_format(folder, &format, error));
    *is_lake = format != NULL;
    return OK;
}

enum status dataset_open(struct cache *cache, struct dataset_address address, struct table **table,
                         struct error *error)
{
    struct lake_request request = {
        .cache = cache, .folder = address.folder, .version = address.version};
    TRY(address.version ? require_format(&request, error)
                        : find_format(address.folder, &request.format, error));
    if (!request.format)
        return folder_open(cache, address, table, error);
    if (request.format == &iceberg_format) {
        request.source = address.source;
        if (!address.version)
            TRY(current_metadata_check_place(address.folder, error));
    }
    return lake_open(&request, table, error);
}

enum status dataset_visit_history(struct cache *cache, const char *folder, history_line_fn *visit,
                                  void *context, struct error *error)
{
    struct lake_request request = {.cache = cache, .folder = folder};
    TRY(require_format(&request, error));
    return lake_visit_history(&request, visit, context, error);
}

enum status dataset_history(struct cache *cache, const char *folder, struct table **table,
                            struct error *error)
{
    struct buffer rows = {0};
    enum status status = dataset_visit_history(cache, folder, history_append, &rows, error);
    if (status == OK)
        status = history_table_new(cache, buffer_span(&rows), table, error);
    buffer_release(&rows);
    return status;
}

enum status dataset_visit_history_sources(const char *folder, table_source_fn *visit, void *context,
                                          struct error *error)
{
    struct lake_request request = {.folder = folder};
    TRY(require_format(&request, error));
    return lake_visit_history_sources(&request, visit, context, error);
}
