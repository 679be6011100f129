/*
 * Some writers store other numbers than the format prescribes. They are put right as a page is
 * decoded, so every reader of the column, a lake too, sees only the corrected ones.
 */
#pragma once

#include "value/type.h"

/* Zeroed for none. */
struct correction {
    enum {
        CORRECT_NOTHING,
        CORRECT_WIDTH,    /* an integer of 8 or 16 bits, with anything in the other bits */
        CORRECT_CALENDAR, /* a date or timestamp as java.util counts it: Julian before 1582 */
        CORRECT_DRILL,    /* a date after `last_true_day`, which is 4,881,176 days late */
    } kind;
    int32_t last_true_day;
    /* For timestamps before 1900. */
    int32_t java_offset;          /* the one offset that java.util has for all of them */
    const struct time_zone *zone; /* the writer's; NULL if that offset is its true one */
    const char *refusal;          /* why they cannot be corrected; or NULL */
};

MUST_CHECK enum status correction_apply(const struct correction *correction,
                                        const struct type *type, uint8_t *values, size_t count,
                                        struct error *error);

/* Whether it changes no value from `min` to `max`, which are stored INT32 or INT64 values. */
bool correction_spares(const struct correction *correction, const struct type *type,
                       struct span min, struct span max);
