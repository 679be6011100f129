#include "text/describe_file.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "parquet/names.h"
#include "parquet/statistics.h"
#include "table/provenance.h"
#include "value/escape.h"
#include "value/json.h"

#define MAX_DESCRIPTION_BYTES MAX_FOOTER_BYTES

/* A string, or null if its data is NULL. */
static void append_string(struct span text, struct buffer *out)
{
    if (text.data)
        escape_append(escaping_json(false), text, out);
    else
        buffer_append_text(out, "null");
}

static enum status check_size(const struct buffer *out, struct error *error)
{
    if (out->size > MAX_DESCRIPTION_BYTES)
        return FAIL(error, ERR_LIMIT, "metadata.json would pass the limit of %zu MiB",
                    MAX_DESCRIPTION_BYTES / MIB);
    return buffer_check(out, error);
}

/* Leaves out a bound that is not a value of the type: the column may still be sound. */
static enum status append_bound(const char *name, const struct type *type, struct span bound,
                                struct arena *arena, struct buffer *out, struct error *error)
{
    static const struct scalar_options defaults;
    if (!bound.data)
        return OK;
    struct span copy = arena_copy(arena, bound);
    if (!copy.data)
        return arena_error(arena, error);
    const void *values = type->physical == PHYSICAL_BYTE_ARRAY ? (const void *)&copy : copy.data;
    struct span text;
    enum status status = json_write_scalars(type, &defaults, values, 1, arena, &text, error);
    if (status != OK)
        return status_is_lasting(status) ? OK : status;
    buffer_printf(out, ", \"%s\": ", name);
    buffer_append_span(out, text);
    return OK;
}

static void append_count(const char *name, int64_t count, struct buffer *out)
{
    if (count != STATISTICS_NO_COUNT)
        buffer_printf(out, ", \"%s\": %" PRId64, name, count);
}

static enum status append_statistics(const struct footer *footer, const struct leaf *leaf,
                                     const struct chunk *chunk, struct arena *arena,
                                     struct buffer *out, struct error *error)
{
    struct statistics statistics;
    if (statistics_read(leaf, chunk, &statistics))
        statistics_keep_reliable(footer, leaf, chunk, &statistics);
    buffer_printf(out, ", \"statistics\": {\"values\": %" PRIu64, chunk->value_count);
    append_count("nulls", statistics.null_count, out);
    append_count("distinct", statistics.distinct_count, out);
    append_count("nans", statistics.nan_count, out);
    TRY(append_bound("min", &leaf->type, statistics.min, arena, out, error));
    TRY(append_bound("max", &leaf->type, statistics.max, arena, out, error));
    buffer_append_byte(out, '}');
    return OK;
}

static void append_encodings(uint32_t encodings, struct buffer *out)
{
    const char *separator = "";
    buffer_append_text(out, ", \"encodings\": [");
    for (unsigned encoding = 0; encodings; encoding++, encodings >>= 1) {
        if (encodings & 1) {
            buffer_printf(out, "%s\"%s\"", separator, encoding_name(encoding));
            separator = ", ";
        }
    }
    buffer_append_byte(out, ']');
}

static enum status append_chunk(const struct footer *footer, const struct leaf *leaf,
                                const struct chunk *chunk, struct arena *arena, struct buffer *out,
                                struct error *error)
{
    buffer_append_text(out, "{\"path\": ");
    escape_append(escaping_json(false), leaf->path, out);
    buffer_printf(out, ", \"physical_type\": \"%s\"", physical_type_name(leaf->type.physical));
    if (chunk->unreadable) {
        buffer_append_text(out, ", \"unreadable\": ");
        append_string(span_of(chunk->unreadable), out);
    } else {
        buffer_printf(out, ", \"codec\": \"%s\"", codec_name(chunk->codec));
        append_encodings(chunk->encodings, out);
        buffer_printf(out, ", \"stored_bytes\": %" PRIu64 ", \"uncompressed_bytes\": %" PRIu64,
                      chunk->pages.size, chunk->uncompressed_size);
        TRY(append_statistics(footer, leaf, chunk, arena, out, error));
    }
    buffer_append_byte(out, '}');
    return check_size(out, error);
}

static enum status append_groups(const struct footer *footer, struct arena *arena,
                                 struct buffer *out, struct error *error)
{
    buffer_append_text(out, ",\n  \"row_groups\": [");
    for (size_t g = 0; g < footer->group_count; g++) {
        const struct row_group *group = &footer->groups[g];
        buffer_printf(out, "%s\n    {\"rows\": %" PRIu64 ", \"columns\": [", g ? "," : "",
                      group->rows);
        for (size_t i = 0; i < footer->leaf_count; i++) {
            buffer_append_text(out, i ? ",\n      " : "\n      ");
            TRY(append_chunk(footer, &footer->leaves[i], &group->chunks[i], arena, out, error));
            arena_reset(arena);
        }
        buffer_append_text(out, "\n    ]}");
    }
    buffer_append_text(out, "\n  ]");
    return OK;
}

static void append_key_values(const struct footer *footer, struct buffer *out)
{
    buffer_append_text(out, ",\n  \"key_values\": {");
    for (size_t i = 0; i < footer->key_value_count; i++) {
        buffer_append_text(out, i ? ",\n    " : "\n    ");
        escape_append(escaping_json(false), footer->key_values[i].key, out);
        buffer_append_text(out, ": ");
        append_string(footer->key_values[i].value, out);
    }
    buffer_append_text(out, footer->key_value_count ? "\n  }" : "}");
}

static void append_origin(const struct parquet_file *file, const char *separator,
                          struct buffer *out)
{
    struct span writer = file->footer.created_by;
    buffer_printf(out, "\"bytes\": %" PRIu64 ",%s\"writer\": ", source_size(file->source),
                  separator);
    append_string(writer.size ? writer : (struct span){0}, out);
}

static enum status append_footer(const struct parquet_file *file, struct buffer *out,
                                 struct error *error)
{
    buffer_append_text(out, ",\n  ");
    append_origin(file, "\n  ", out);
    struct arena arena = {.limit = MAX_DESCRIPTION_BYTES};
    enum status status = append_groups(&file->footer, &arena, out, error);
    arena_release(&arena);
    append_key_values(&file->footer, out);
    return status;
}

/* No statistics: in a lake they would show values of deleted rows. */
static void append_member(const struct part *part, struct buffer *out)
{
    const struct footer *footer = &part->file->footer;
    buffer_append_text(out, "{\"path\": ");
    append_string(provenance_file(&part->root), out);
    buffer_printf(out, ", \"stored_rows\": %" PRIu64 ", \"row_groups\": %zu, ", footer->rows,
                  footer->group_count);
    append_origin(part->file, " ", out);
    buffer_append_byte(out, '}');
}

static enum status append_members(struct table *table, struct buffer *out, struct error *error)
{
    const char *separator = "\n    ";
    buffer_append_text(out, ",\n  \"files\": [");
    for (size_t i = 0; i < table->part_count; i++) {
        struct part part;
        enum status status = table_open_part(table, i, &part, error);
        if (status == OK && part.file) {
            buffer_append_text(out, separator);
            append_member(&part, out);
            separator = ",\n    ";
        }
        part_release(&part);
        TRY(status);
        TRY(check_size(out, error));
        TRY(waiter_check(error));
    }
    buffer_append_text(out, "\n  ]");
    return OK;
}

enum status describe_files(struct table *table, struct buffer *out, struct error *error)
{
    if (!table->only_source)
        return append_members(table, out, error);
    struct part part;
    enum status status = table_open_part(table, 0, &part, error);
    if (status == OK)
        status = append_footer(part.file, out, error);
    part_release(&part);
    return status;
}
