#include "fs/tree/tables.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "dataset/dataset.h"
#include "dataset/listing.h"
#include "table/file_table.h"
#include "table/step.h"

/*
 * A data set's listing is trusted for this many times as long as it took, up to the limit. A slow
 * one is trusted for longer, so that listing never takes most of the time.
 */
#define TRUST_FACTOR 100
#define TRUST_LIMIT_NS (500 * MILLISECOND_NS)
#define SLOW_TRUST_FACTOR 2

struct known_table {
    struct table *table;
    struct version version;
    struct node_facts facts;
    atomic_size_t charged;
};

/* What a data set's folder held when it was last listed. */
struct known_listing {
    struct digest version;
    uint64_t trusted_until_ns;
};

static void destroy_table(void *data)
{
    struct known_table *known = data;
    table_release(&known->table);
    free(known);
}

static enum status fill_table(void *context, struct cache_value *value, struct error *error)
{
    const struct held_table *fresh = context;
    struct known_table *known = malloc(sizeof *known);
    if (!known)
        return error_memory(error);
    known->table = table_retain(fresh->table);
    known->version = fresh->version;
    known->facts = fresh->facts;
    atomic_init(&known->charged, fresh->table->memory);
    *value = (struct cache_value){known, sizeof *known + fresh->table->memory};
    return OK;
}

static const struct cache_type cached_table = {fill_table, destroy_table};
static const struct cache_type cached_listing = {.destroy = free};

static struct cache_key table_key(struct digest version)
{
    return (struct cache_key){&cached_table, .owner = version};
}

/* Takes the pin. */
static void hold(struct held_table *held, struct cache_entry *entry)
{
    const struct known_table *known = cache_data(entry);
    *held = (struct held_table){entry, known->table, NULL, known->version, known->facts};
}

static bool hold_if_known(const struct call *call, struct digest version, struct held_table *held)
{
    struct cache_entry *entry = cache_find(call->tree->cache, table_key(version));
    if (entry)
        hold(held, entry);
    return entry != NULL;
}

void held_table_release(struct held_table *held)
{
    cache_release(&held->column_names, CACHE_KEEP);
    cache_release(&held->entry, CACHE_KEEP);
}

/* Takes `fresh`, and holds it under held->version unless an equal table is there already. */
static enum status hold_fresh(const struct call *call, struct table *fresh, struct held_table *held)
{
    struct held_table plan = {.table = fresh, .version = held->version, .facts = held->facts};
    struct cache_entry *entry;
    enum status status =
        cache_get(call->tree->cache, table_key(held->version.table), &plan, &entry, call->error);
    if (status == OK)
        hold(held, entry);
    table_release(&fresh);
    return status;
}

static enum status prepare(const struct call *call, const struct held_table *held)
{
    TRY(table_prepare(held->table, call->error));
    struct known_table *known = cache_data(held->entry);
    size_t memory = held->table->memory;
    size_t charged = atomic_exchange(&known->charged, memory);
    if (charged != memory)
        cache_charge(held->entry, (ptrdiff_t)(memory - charged));
    return OK;
}

static void set_base_version(struct held_table *held, struct digest version)
{
    held->version = (struct version){version, version};
}

static enum status find_file(const struct call *call, const struct node *folder,
                             struct held_table *held)
{
    struct place place;
    TRY(call_find_source(call, folder->detail, R_OK, &place));

    set_base_version(held, file_version(place.path, &place.facts));
    held->facts = node_facts_of(&place.facts);
    if (hold_if_known(call, held->version.table, held))
        return OK;
    if (!S_ISREG(place.facts.mode))
        return FAIL(call->error, ERR_UNSUPPORTED, "%s: not a regular file", folder->detail);

    struct table *fresh;
    TRY(file_table_new(call->tree->cache, place.path, &place.facts, &fresh, call->error));
    return hold_fresh(call, fresh, held);
}

static bool hold_if_trusted(const struct call *call, struct cache_key key, struct held_table *held)
{
    struct cache_entry *entry = cache_find(call->tree->cache, key);
    if (!entry)
        return false;
    const struct known_listing *listing = cache_data(entry);
    bool found =
        clock_now_ns() < listing->trusted_until_ns && hold_if_known(call, listing->version, held);
    if (!found)
        cache_forget(entry);
    cache_release(&entry, CACHE_KEEP);
    return found;
}

static void trust_listing(const struct call *call, struct cache_key key, struct digest version,
                          uint64_t started_ns)
{
    struct known_listing *listing = malloc(sizeof *listing);
    if (!listing)
        return;
    uint64_t now = clock_now_ns();
    uint64_t took = now - started_ns;
    uint64_t trust = MAX(MIN(TRUST_FACTOR * took, TRUST_LIMIT_NS), SLOW_TRUST_FACTOR * took);
    *listing = (struct known_listing){version, now + trust};
    cache_put(call->tree->cache, key, (struct cache_value){listing, sizeof *listing});
}

/* make and rsync go by mtime. A file that was removed leaves its mark only on its own folder's. */
static enum status keep_latest(void *context, const char *path, const struct file_facts *facts,
                               struct error *error)
{
    (void)error;
    struct timespec *latest = context;
    struct file_facts folder;
    if (!facts && file_facts_of_link(path, &folder))
        facts = &folder;
    if (facts &&
        facts->modified.tv_sec >= latest->tv_sec + (facts->modified.tv_nsec < latest->tv_nsec))
        *latest = facts->modified;
    return OK;
}

static const char *source_of(const struct call *call, const struct node *node)
{
    while (node->parent)
        node = node->parent;
    const char *working = call->tree->options.working_folder;
    return working && path_below(working, node->detail) ? working : node->detail;
}

static enum status list_dataset(const struct call *call, const struct node *folder,
                                const struct place *place, struct held_table *held)
{
    struct cache_key key = {&cached_listing, .owner = folder->id};
    if (hold_if_trusted(call, key, held))
        return OK;

    uint64_t started_ns = clock_now_ns();
    struct dataset_address address = {
        .folder = place->path,
        .version = folder->kind == NODE_VERSION_TABLE ? link_name_of(folder->name) : NULL,
        .source = source_of(call, folder),
    };
    struct table *fresh;
    TRY(dataset_open(call->tree->cache, address, &fresh, call->error));
    enum status status =
        table_visit_sources(fresh, keep_latest, &held->facts.modified, call->error);

    /* These facts are shown with the table, so they are part of its version. */
    struct digest id = file_version(place->path, &place->facts);
    digest_add(&id, &held->facts.modified, sizeof held->facts.modified);
    digest_add_digest(&id, fresh->id);
    set_base_version(held, id);
    trust_listing(call, key, id, started_ns);
    if (status == OK)
        return hold_fresh(call, fresh, held);
    table_release(&fresh);
    return status;
}

enum status tables_check_source(void *call, const char *path, const struct file_facts *facts,
                                struct error *error)
{
    const struct call *asking = call;
    struct place_query query = {.path = path, .user = asking->request->user, .wanted = R_OK};
    struct place place;
    enum status status = place_find(&query, &place, error);
    if (status != OK) {
        /* The caller could see for themselves that it is missing. */
        if (error->system_code == ENOENT && !facts)
            return OK;
        return tree_is_fault(error) ? access_refuse(error) : status;
    }
    /* Otherwise a link to a secret could be listed, and then swapped for a harmless file. */
    if (facts && !file_is_same(facts, &place.facts))
        return access_refuse(error);
    return OK;
}

static enum status find_dataset(const struct call *call, const struct node *folder,
                                struct held_table *held)
{
    struct place place;
    TRY(call_find_source(call, node_origin(folder)->detail, R_OK | X_OK, &place));
    held->facts = node_facts_of(&place.facts);

    enum status status = list_dataset(call, folder, &place, held);
    if (!call->request->user)
        return status;
    if (status == OK)
        status = table_visit_sources(held->table, tables_check_source, (void *)call, call->error);
    /* With no list of sources, there is no telling whose secrets the message holds. */
    return status != OK && tree_is_fault(call->error) ? access_refuse(call->error) : status;
}

static enum status find_base(const struct call *call, struct node *folder, struct held_table *held)
{
    struct request *request = call->request;
    if (request->base == folder) {
        hold(held, cache_retain(request->base_entry));
        return OK;
    }

    set_base_version(held, folder->id);
    held->facts = folder->facts;
    TRY(folder->kind == NODE_FILE_TABLE ? find_file(call, folder, held)
                                        : find_dataset(call, folder, held));
    request_release(request);
    request->base = node_retain(folder);
    request->base_entry = cache_retain(held->entry);
    return OK;
}

static enum status apply_step(const struct call *call, const struct node *folder,
                              const struct held_table *input, struct held_table *held)
{
    if (hold_if_known(call, held->version.table, held))
        return OK;
    TRY(prepare(call, input));
    struct table *fresh;
    bool has_argument = folder->parent->kind == NODE_STEP;
    TRY(step_apply(input->table, has_argument ? folder->parent->name : folder->name,
                   has_argument ? folder->name : "", &call->tree->options.text.scalar, &fresh,
                   call->error));
    return hold_fresh(call, fresh, held);
}

static enum status find_table(const struct call *call, struct node *folder, struct held_table *held)
{
    while (!node_is_table(folder))
        folder = folder->parent;
    if (folder->kind != NODE_STEP_TABLE)
        return find_base(call, folder, held);

    struct held_table input = {0};
    enum status status = find_table(call, folder->parent, &input);
    held->facts = input.facts;
    held->version = input.version;
    if (folder->parent->kind == NODE_STEP)
        digest_add_text(&held->version.table, folder->parent->name);
    digest_add_text(&held->version.table, folder->name);
    if (status == OK)
        status = apply_step(call, folder, &input, held);
    held_table_release(&input);
    return status;
}

enum status tables_current(const struct call *call, struct node *node)
{
    assert(!call->held->entry);
    return find_table(call, node, call->held);
}

enum status tables_prepared(const struct call *call, struct node *node)
{
    TRY(tables_current(call, node));
    return prepare(call, call->held);
}

enum status tables_of_file(const struct call *call, struct node *file)
{
    struct held_table *held = call->held;
    /* The source itself refuses to open a version that is gone. */
    if (call->request->user || !hold_if_known(call, file->version.table, held))
        TRY(tables_current(call, file));
    if (!digest_equal(held->version.table, file->version.table))
        return FAIL(call->error, ERR_CHANGED, "%s: changed while it was being opened; try again",
                    node_origin(file)->detail);
    return prepare(call, held);
}

enum status tables_excuse(const struct call *call, enum status status)
{
    if (status == OK || !tree_is_fault(call->error))
        return status;
    faults_add(call->tree->faults, call->held->version, call->error);
    return OK;
}

enum status tables_new_file(const struct call *call, struct node *folder, enum node_kind kind,
                            const char *name, struct node **file)
{
    struct node_plan plan = {
        .kind = kind, .name = name, .facts = &call->held->facts, .version = call->held->version};
    return node_new(folder, &plan, file, call->error);
}
