#include "dataset/dataset.h"

#include "dataset/folder/folder.h"
#include "dataset/recognize.h"

enum status dataset_open(struct cache *cache, const char *folder, const char *version,
                         struct waiter *waiter, struct table **table, struct error *error)
{
    enum dataset_kind kind;
    TRY(recognize_folder(folder, &kind, error));
    if (kind != DATASET_FOLDER)
        return FAIL(error, ERR_UNSUPPORTED, "%s: lake tables are not supported", folder);
    if (version)
        return FAIL(error, ERR_NOT_FOUND, "%s: a plain folder has no versions", folder);
    return folder_open(cache, folder, waiter, table, error);
}

enum status dataset_history(struct cache *cache, const char *folder, struct waiter *waiter,
                            struct buffer *out, struct error *error)
{
    (void)cache, (void)waiter, (void)out;
    return FAIL(error, ERR_UNSUPPORTED, "%s: lake tables are not supported", folder);
}
