/* Types in JSON, which Delta and Iceberg lay out alike under different keys. */
#pragma once

#include "dataset/lake/column.h"
#include "dataset/lake/log_json.h"

/* A type as the formats spell it. */
struct named_type {
    const char *name;
    struct type type;
};

#define TYPE_OF_INTEGER(bits)                                                                      \
    {                                                                                              \
        .kind = TYPE_SIGNED, .physical = (bits) > 32 ? PHYSICAL_INT64 : PHYSICAL_INT32,            \
        .precision = (bits)                                                                        \
    }
#define TYPE_OF_TIMESTAMP(time_unit, is_utc)                                                       \
    {                                                                                              \
        .kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT64, .unit = (time_unit), .utc = (is_utc)   \
    }

#define TYPE_OF_NOTHING                                                                            \
    {                                                                                              \
        .kind = TYPE_SIGNED, .physical = PHYSICAL_INT32, .precision = 32,                          \
        .annotation = TYPELESS_ANNOTATION                                                          \
    }

/* Where a list or map gives the type of one child, and whether that may be null. */
struct child_keys {
    const char *type;
    const char *nullability;
};

/* One format's way of writing types. Embed it. */
struct type_grammar {
    struct arena *arena;
    const struct named_type *types; /* besides those that both formats have */
    size_t type_count;
    const char *list_name;
    struct child_keys element, key, value;
    const char *field_nullability;
    bool states_required; /* its nullability is true for "required", not for "nullable" */
    /* Reads what else a struct's field says, once the column has its name and type. */
    enum status (*finish_field)(const struct type_grammar *grammar, const json_t *field,
                                struct column *column, struct error *error);
};

/* Fills and finishes a zeroed root from the JSON of a struct. */
MUST_CHECK enum status json_type_parse_schema(const struct type_grammar *grammar,
                                              const json_t *json, struct column *root,
                                              struct error *error);

/* The type of a single value. `name` may be NULL. */
bool json_type_parse_name(const struct type_grammar *grammar, const char *name, struct type *type);
