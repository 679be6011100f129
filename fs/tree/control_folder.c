/* .parquetfs/status.json. It names what others are reading, so only the mount's owner sees it. */

#include <inttypes.h>
#include <time.h>

#include "base/source.h"
#include "fs/tree/internal.h"
#include "view/scheduler.h"

#define STATUS_NAME "status.json"

static void append_sizing(void *context, const struct sizing_progress *progress)
{
    struct buffer *out = context;
    buffer_append_text(out, out->size > 0 ? ",\n    {\"path\": " : "\n    {\"path\": ");
    escape_append(escaping_json(false), span_of(progress->label), out);
    buffer_printf(out, ", \"bytes\": %" PRIu64 ", \"progress\": %.3f}", progress->bytes,
                  progress->fraction);
}

static void append_status(struct tree *tree, struct buffer *out)
{
    struct buffer sizings = {0};
    scheduler_visit_sizings(tree->engine->scheduler, append_sizing, &sizings);
    struct cache_stats cache = cache_stats(tree->cache);
    buffer_printf(out,
                  "{\n"
                  "  \"version\": \"" PARQUETFS_VERSION "\",\n"
                  "  \"pid\": %d,\n"
                  "  \"cache\": {\"budget\": %zu, \"used\": %zu, \"entries\": %zu, "
                  "\"hits\": %" PRIu64 ", \"misses\": %" PRIu64 ", \"evictions\": %" PRIu64 "},\n"
                  "  \"bytes_read\": %" PRIu64 ",\n"
                  "  \"sizings\": [",
                  getpid(), budget_now(cache_budget(tree->cache), cache.limit), cache.used,
                  cache.entries, cache.hits, cache.misses, cache.evictions, source_bytes_read());
    buffer_append_span(out, buffer_span(&sizings));
    buffer_append_text(out, sizings.size > 0 ? "\n  ]\n}\n" : "]\n}\n");
    out->failed |= sizings.failed;
    buffer_release(&sizings);
}

static struct node_facts private_facts(void)
{
    struct node_facts facts = {.owner = geteuid(), .group = getegid(), .mode = S_IRUSR};
    clock_gettime(CLOCK_REALTIME, &facts.modified);
    return facts;
}

enum status control_new(struct node *root, struct node **folder, struct error *error)
{
    struct node_facts facts = private_facts();
    struct node_plan plan = {.kind = NODE_CONTROL, .name = CONTROL_NAME, .facts = &facts};
    return node_new(root, &plan, folder, error);
}

enum status control_lookup(const struct call *call, struct node *folder, const char *name,
                           struct node **child)
{
    if (call->request->user)
        return access_refuse(call->error);
    if (strcmp(name, STATUS_NAME) != 0)
        return FAIL(call->error, ERR_NOT_FOUND, CONTROL_NAME " has only " STATUS_NAME);

    struct buffer text = {0};
    append_status(call->tree, &text);
    struct node_facts facts = private_facts();
    struct node_plan plan = {
        .kind = NODE_STATUS, .name = name, .detail = buffer_string(&text), .facts = &facts};
    enum status status =
        plan.detail ? node_new(folder, &plan, child, call->error) : error_memory(call->error);
    buffer_release(&text);
    return status;
}

enum status control_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    (void)folder;
    return lister_add(lister, STATUS_NAME, S_IFREG, call->error);
}
