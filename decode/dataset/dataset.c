#include "dataset/dataset.h"

#include "dataset/delta/delta.h"
#include "dataset/folder/folder.h"
#include "dataset/iceberg/current.h"
#include "dataset/iceberg/iceberg.h"
#include "dataset/lake/lake.h"

static const struct lake_format *const formats[] = {
    [DATASET_DELTA] = &delta_format,
    [DATASET_ICEBERG] = &iceberg_format,
};

static enum status find_format(struct lake_request *request, struct error *error)
{
    enum dataset_kind kind;
    TRY(dataset_find_kind(request->folder, &kind, error));
    request->format = formats[kind];
    return OK;
}

static enum status fail_not_a_lake(const char *folder, struct error *error)
{
    return FAIL(error, ERR_NOT_FOUND, "%s: only Delta and Iceberg tables have versions", folder);
}

enum status dataset_open(struct cache *cache, struct dataset_address address, struct table **table,
                         struct error *error)
{
    struct lake_request request = {
        .cache = cache, .folder = address.folder, .version = address.version};
    TRY(find_format(&request, error));
    if (!request.format)
        return address.version ? fail_not_a_lake(address.folder, error)
                               : folder_open(cache, address, table, error);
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
    TRY(find_format(&request, error));
    return request.format ? lake_visit_history(&request, visit, context, error)
                          : fail_not_a_lake(folder, error);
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
    TRY(find_format(&request, error));
    return request.format ? lake_visit_history_sources(&request, visit, context, error)
                          : fail_not_a_lake(folder, error);
}
