#include "table/file_table.h"

#include <stdlib.h>

#include "table/provenance.h"

struct file_table {
    struct table table;
    struct parquet_file *file; /* once prepared */
    struct span name;          /* the value of _file */
    struct file_facts facts;
    char path[];
};

static struct file_table *file_table_of(struct table *table)
{
    return CONTAINER_OF(table, struct file_table, table);
}

enum status part_open_file(struct part *part, struct cache *cache, const char *path,
                           const struct file_facts *facts, struct error *error)
{
    TRY(parquet_file_open(cache, path, facts, &part->file, error));
    part->end_row = part->file->footer.rows;
    part->root = part->file->footer.root;
    return OK;
}

static enum status add_provenance(struct file_table *self, struct field *root, struct error *error)
{
    size_t count = root->child_count;
    struct field *fields = ARENA_ARRAY(&self->table.arena, struct field, count + PROVENANCE_FIELDS);
    self->name = arena_copy(&self->table.arena, span_of(basename(self->path)));
    if (!fields || !self->name.data)
        return arena_error(&self->table.arena, error);
    for (size_t i = 0; i < count; i++)
        fields[i] = root->children[i];
    provenance_fill(fields + count, &self->name);
    root->children = fields;
    root->child_count += PROVENANCE_FIELDS;
    return OK;
}

static enum status prepare(struct table *table, struct error *error)
{
    struct file_table *self = file_table_of(table);
    parquet_file_close(&self->file); /* left by an attempt that ran out of memory */
    TRY(parquet_file_open(table->cache, self->path, &self->facts, &self->file, error));
    table->schema = self->file->footer.root;
    table->remark = self->file->footer.remark;
    table->part_count = 1;
    table->only_source = self->file->source;
    TRY(add_provenance(self, &table->schema, error));
    table->memory = sizeof *self + strlen(self->path);
    return OK;
}

/* The table's pin keeps the footer cached, so this finds it even if the file is gone. */
static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    (void)index;
    struct file_table *self = file_table_of(table);
    TRY(part_open_file(part, table->cache, self->path, &self->facts, error));
    part->root = table->schema;
    return OK;
}

static enum status visit_sources(struct table *table, table_source_fn *visit, void *context,
                                 struct error *error)
{
    const struct file_table *self = file_table_of(table);
    return visit(context, self->path, &self->facts, error);
}

static void destroy(struct table *table)
{
    struct file_table *self = file_table_of(table);
    parquet_file_close(&self->file);
    free(self);
}

enum status file_table_new(struct cache *cache, const char *path, const struct file_facts *facts,
                           struct table **table, struct error *error)
{
    static const struct table_ops ops = {prepare, open_part, visit_sources, destroy};
    size_t path_size = strlen(path) + 1;
    struct file_table *self = calloc(1, sizeof *self + path_size);
    if (!self)
        return error_memory(error);
    table_init(&self->table, &ops, cache, file_version(path, facts), NULL);
    self->facts = *facts;
    memcpy(self->path, path, path_size);
    *table = &self->table;
    return OK;
}
