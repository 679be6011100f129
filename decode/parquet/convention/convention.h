/*
 * Writers record in a footer's key-value pairs, or imply by their name, what Parquet's own types
 * cannot say. Each such convention is a module here, which adjusts the schema in one of three ways:
 *
 * - it gives a leaf another type with the same bytes, which costs nothing;
 * - it derives the leaf from the stored one, where the bytes must change. A lake, whose own schema
 *   says what the bytes mean, reads the stored leaf instead;
 * - it sets the leaf's correction, where the stored values are wrong for every reader.
 *
 * What is damaged or does not fit the file is ignored, with a remark.
 */
#pragma once

#include "base/json_parse.h"
#include "parquet/footer.h"

/* For a footer that has its schema, its row groups and its key-value pairs. */
MUST_CHECK enum status conventions_apply(struct footer *footer, struct error *error);

struct adjuster {
    struct footer *footer;
    struct error *error;
    bool has_arrow_schema; /* one that fits */
};

typedef enum status convention_fn(struct adjuster *adjuster);

convention_fn convention_arrow, convention_drill, convention_duckdb, convention_fastparquet,
    convention_geoparquet, convention_hive, convention_huggingface, convention_pandas,
    convention_spark;

/* Adds to the footer's remark. */
MUST_CHECK enum status adjuster_remark(struct adjuster *adjuster, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Remarks that what `key` says of a field does not fit it. */
MUST_CHECK enum status adjuster_misfit(struct adjuster *adjuster, const char *key,
                                       const struct field *field);

/* Notes that a field is only the storage of the writer's type of that name. */
MUST_CHECK enum status adjuster_name_extension(struct adjuster *adjuster, struct field *field,
                                               struct span name);

/* The zone to show instants in. One that is unknown gives way to UTC, with a remark. */
MUST_CHECK enum status adjuster_find_zone(struct adjuster *adjuster, struct span name,
                                          const struct time_zone **zone);

/* Calls `use` with the JSON object under `key`, if there is one. */
MUST_CHECK enum status adjuster_use_json(struct adjuster *adjuster, const char *key,
                                         enum status (*use)(struct adjuster *, const json_t *));

/* Adjusts a field as the JSON that describes it says. */
typedef enum status adjust_described_fn(struct adjuster *adjuster, struct field *field,
                                        const json_t *description);

/* Calls `adjust` for each child of `group` that an object in `array` names under `name_key`. */
MUST_CHECK enum status adjuster_each_described(struct adjuster *adjuster, const struct field *group,
                                               const json_t *array, const char *name_key,
                                               adjust_described_fn *adjust);

typedef enum status adjust_leaf_fn(struct adjuster *adjuster, struct field *field,
                                   const void *context);

/* Calls `adjust` for each leaf, at any depth, that is not derived. */
MUST_CHECK enum status adjuster_each_leaf(struct adjuster *adjuster, adjust_leaf_fn *adjust,
                                          const void *context);

/* Makes a leaf a derivation, of `type`, from what it was. */
MUST_CHECK enum status adjuster_derive(struct adjuster *adjuster, struct field *field,
                                       const struct derivation *derivation, struct type type);

static inline struct leaf *adjuster_leaf(struct adjuster *adjuster, const struct field *field)
{
    return &adjuster->footer->leaves[field->stored.leaf];
}

/* Until the footer is finished, its fields can be changed. */
static inline struct field *adjustable_child(const struct field *group, size_t index)
{
    return (struct field *)&group->children[index];
}

/* Whether a field is a leaf, as stored, of this kind and physical type. */
static inline bool is_stored_as(const struct field *field, enum type_kind kind,
                                enum physical_type physical)
{
    return field->shape == SHAPE_LEAF && field->origin == ORIGIN_FILE && field->type.kind == kind &&
           field->type.physical == physical;
}

/* Whether a struct has what a variant needs. */
bool could_be_variant(const struct field *field);

static inline struct span json_span_at(const json_t *object, const char *key)
{
    return json_span(json_object_get(object, key));
}

static inline const json_t *json_member_for(const json_t *object, const struct field *field)
{
    return json_object_getn(object, (const char *)field->name.data, field->name.size);
}

/*
 * Parsing JSON takes longer than reading a small file, so text that plainly has nothing for us is
 * passed over: a whole object that has its writer's usual `start`, and no `word` after that.
 */
bool json_plainly_lacks(struct span text, const char *start, const char *word);
