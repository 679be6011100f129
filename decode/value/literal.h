/* Values from their text: the inverse of value/scalar.h, for partition values and defaults. */
#pragma once

#include "base/arena.h"
#include "value/type.h"

/*
 * Reads `text` as a value of `type` into an array of one, fit for field.constant. Takes what the
 * views print, and ISO 8601's other forms: `T`, `Z`, any offset, a date alone for a timestamp.
 * Text that is not a value of the type, exactly, is ERR_CORRUPT; only floats are rounded.
 * A timestamp with no offset is taken as UTC. Strings and other byte arrays are the text's bytes.
 */
MUST_CHECK enum status literal_parse(const struct type *type, struct span text, struct arena *arena,
                                     const void **value, struct error *error);

/* A date or timestamp of any year, as written. */
struct moment {
    int64_t seconds; /* since 1970, on the clock that the text uses */
    uint32_t nanos;
    bool has_clock; /* it is more than a date */
    bool has_offset;
    int32_t offset; /* seconds east of UTC */
};

bool literal_parse_moment(struct span text, struct moment *moment);

/* A time of day, as nanoseconds since midnight. As in the views, it may lie outside the day. */
bool literal_parse_time(struct span text, int64_t *nanos);
