/* What the tables of folders and of lakes have in common. */
#pragma once

#include "table/provenance.h"

#define TYPELESS_ANNOTATION "null"
#define EXPORT_ADVICE "The engine that wrote the table can export it as plain Parquet"

/* Ends the message with a sentence that says what to do next. */
void error_advise(struct error *error, const char *advice);

/* A copy of `bytes` that can be a byte array field's constant. NULL if the arena fails. */
const struct span *constant_of_bytes(struct span bytes, struct arena *arena);

/* How many digits an integer or a decimal may have before its point. */
int64_t type_whole_digits(const struct type *type);

bool field_is_annotated(const struct field *field, const char *annotation);

/* Whether the field has Parquet's UNKNOWN type, which writers give a column of nothing but null. */
static inline bool field_is_typeless(const struct field *field)
{
    return field_is_annotated(field, TYPELESS_ANNOTATION);
}

/*
 * Whether a failure to find a table's files makes a table that fails, with its error.txt. Any
 * other is the moment's fault, and fails only the request.
 */
static inline bool status_breaks_table(enum status status)
{
    return status_is_lasting(status) || status == ERR_DENIED;
}
