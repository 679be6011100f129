#include "parquet/convention/convention.h"

#include <stdarg.h>
#include <stdio.h>

#include "value/zone_names.h"

/* A document takes up to a hundred times its size in memory. */
#define MAX_JSON_BYTES (16 * MIB)
#define REMARK_ROOM 400

enum status adjuster_remark(struct adjuster *adjuster, const char *format, ...)
{
    char text[REMARK_ROOM];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct footer *footer = adjuster->footer;
    const char *earlier = footer->remark ? footer->remark : "";
    if (strlen(earlier) > REMARK_ROOM || strstr(earlier, text))
        return OK;
    footer->remark = arena_printf(&footer->arena, "%s%s%s", earlier, *earlier ? " " : "", text);
    return footer->remark ? OK : arena_error(&footer->arena, adjuster->error);
}

enum status adjuster_misfit(struct adjuster *adjuster, const char *key, const struct field *field)
{
    return adjuster_remark(adjuster, "The %s metadata of \"%.*s\" does not fit, and is ignored.",
                           key, SPAN_PRINT(field->name));
}

enum status adjuster_name_extension(struct adjuster *adjuster, struct field *field,
                                    struct span name)
{
    struct arena *arena = &adjuster->footer->arena;
    field->extension = arena_printf(arena, "%.*s", SPAN_PRINT(name));
    return field->extension ? OK : arena_error(arena, adjuster->error);
}

enum status adjuster_find_zone(struct adjuster *adjuster, struct span name,
                               const struct time_zone **zone)
{
    enum status status = zone_find(name, zone, adjuster->error);
    if (status != ERR_USAGE)
        return status;
    *zone = NULL;
    return adjuster_remark(adjuster, "The time zone \"%.*s\" is unknown, so UTC is used.",
                           SPAN_PRINT(name));
}

static enum status parse(struct span text, size_t flags, json_t **document, struct error *error)
{
    struct cursor in = cursor_over(text);
    return json_parse(&in, flags | JSON_ALLOW_NUL, document, error);
}

/* Python writes integers of any size, and NaN, as in the bounding box of empty shapes. */
static enum status parse_as_python_does(struct span text, json_t **document, struct error *error)
{
    static const char *const words[] = {"NaN", "Infinity"};
    struct buffer copy = {0};
    buffer_append_span(&copy, text);
    char *mended = (char *)buffer_string(&copy);
    for (size_t i = 0; mended && i < COUNT_OF(words); i++) {
        for (char *word = mended; (word = strstr(word, words[i]));) {
            memset(word, ' ', strlen(words[i]));
            *word = '0';
        }
    }
    enum status status = mended
                             ? parse(buffer_span(&copy), JSON_DECODE_INT_AS_REAL, document, error)
                             : error_memory(error);
    buffer_release(&copy);
    return status;
}

enum status adjuster_use_json(struct adjuster *adjuster, const char *key,
                              enum status (*use)(struct adjuster *, const json_t *))
{
    struct span text = footer_value(adjuster->footer, key);
    if (!text.data)
        return OK;
    if (text.size > MAX_JSON_BYTES)
        return FAIL(adjuster->error, ERR_LIMIT,
                    "%s metadata of %zu bytes is over the limit of %zu MiB", key, text.size,
                    MAX_JSON_BYTES / MIB);
    json_t *document = NULL;
    enum status status = parse(text, 0, &document, adjuster->error);
    if (status == ERR_CORRUPT)
        status = parse_as_python_does(text, &document, adjuster->error);
    if (status == OK && json_is_object(document))
        status = use(adjuster, document);
    else if (status == OK || status == ERR_CORRUPT)
        status = adjuster_remark(adjuster, "The %s metadata is damaged, and is ignored.", key);
    json_decref(document);
    return status;
}

bool json_plainly_lacks(struct span text, const char *start, const char *word)
{
    return span_starts_with(text, start) && text.data[text.size - 1] == '}' &&
           !memmem(text.data + strlen(start), text.size - strlen(start), word, strlen(word));
}

enum status adjuster_each_described(struct adjuster *adjuster, const struct field *group,
                                    const json_t *array, const char *name_key,
                                    adjust_described_fn *adjust)
{
    json_t *by_name = json_object();
    enum status status = by_name ? OK : error_memory(adjuster->error);
    for (size_t i = 0; status == OK && i < json_array_size(array); i++) {
        json_t *description = json_array_get(array, i);
        struct span name = json_span_at(description, name_key);
        if (name.data &&
            json_object_setn_nocheck(by_name, (const char *)name.data, name.size, description) != 0)
            status = error_memory(adjuster->error);
    }
    for (size_t i = 0; status == OK && i < group->child_count; i++) {
        const json_t *description = json_member_for(by_name, &group->children[i]);
        if (description)
            status = adjust(adjuster, adjustable_child(group, i), description);
    }
    json_decref(by_name);
    return status;
}

static enum status visit_leaves(struct adjuster *adjuster, struct field *field,
                                adjust_leaf_fn *adjust, const void *context)
{
    if (field->shape == SHAPE_LEAF && field->origin == ORIGIN_FILE)
        return adjust(adjuster, field, context);
    for (size_t i = 0; i < field->child_count; i++)
        TRY(visit_leaves(adjuster, adjustable_child(field, i), adjust, context));
    return OK;
}

enum status adjuster_each_leaf(struct adjuster *adjuster, adjust_leaf_fn *adjust,
                               const void *context)
{
    return visit_leaves(adjuster, &adjuster->footer->root, adjust, context);
}

enum status adjuster_derive(struct adjuster *adjuster, struct field *field,
                            const struct derivation *derivation, struct type type)
{
    adjuster_leaf(adjuster, field)->untrusted = true;
    return field_derive(field, derivation, type, &adjuster->footer->arena, adjuster->error);
}

bool could_be_variant(const struct field *field)
{
    const struct field *metadata = field_child(field, SPAN_LITERAL("metadata"));
    return (field->shape == SHAPE_STRUCT || field->shape == SHAPE_VARIANT) && metadata &&
           is_stored_as(metadata, TYPE_BINARY, PHYSICAL_BYTE_ARRAY);
}

/* Statistics are read by the leaf's type, so it must follow the field's. */
static enum status finish_leaf(struct adjuster *adjuster, struct field *field, const void *context)
{
    (void)context;
    const struct type *type = &field->type;
    adjuster_leaf(adjuster, field)->type = *type;
    /* Drill and parquet-mr's callers extend the sign of unsigned integers too. */
    if ((type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED) &&
        type->physical == PHYSICAL_INT32 && (type->precision == 8 || type->precision == 16))
        adjuster_leaf(adjuster, field)->correction.kind = CORRECT_WIDTH;
    return OK;
}

enum status conventions_apply(struct footer *footer, struct error *error)
{
    /* Each sees what those before it have done. */
    static convention_fn *const conventions[] = {
        convention_arrow,       convention_geoparquet,  convention_pandas,
        convention_fastparquet, convention_huggingface, convention_spark,
        convention_hive,        convention_drill,       convention_duckdb,
    };
    struct adjuster adjuster = {.footer = footer, .error = error};
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        TRY(conventions[i](&adjuster));
    return adjuster_each_leaf(&adjuster, finish_leaf, NULL);
}
