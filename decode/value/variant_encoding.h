/* The binary encoding of VARIANT values, written to a template as JSON. */
#pragma once

#include "value/template.h"

#define VARIANT_PRIMITIVES 21
#define VARIANT_MAX_SCALE 38

/* Little-endian unsigned numbers of 1 to 4 bytes each. */
struct variant_numbers {
    const uint8_t *data;
    unsigned width;
};

/* An array, or an object with its members in order of name. */
struct variant_container {
    size_t count;
    struct variant_numbers key_ids;
    struct variant_numbers offsets;
    struct span values;
};

struct variant_writer {
    struct template template;
    struct arena *arena;
    struct template_lane primitives[VARIANT_PRIMITIVES];
    struct template_lane narrow_decimals[VARIANT_MAX_SCALE + 1];
    struct template_lane wide_decimals[VARIANT_MAX_SCALE + 1];

    /* The current row's metadata. */
    size_t key_count;
    struct variant_numbers key_offsets;
    struct span keys;

    size_t unread; /* bytes of the current row's values that have not been visited */
};

/* `infinities` is as in struct type, for the dates and timestamps within. */
void variant_writer_init(struct variant_writer *writer, const struct scalar_options *options,
                         bool infinities, struct arena *arena);

/* Starts on an encoded value. Both spans must have SLACK behind them. */
MUST_CHECK enum status variant_begin(struct variant_writer *writer, struct span metadata,
                                     struct span value, struct error *error);

/* Writes the value at the start of `bytes`, which lies `depth` containers down. */
MUST_CHECK enum status variant_write_encoded(struct variant_writer *writer, struct span bytes,
                                             unsigned depth, struct error *error);

/* For the object that accompanies shredded fields. Any other value is an error. */
MUST_CHECK enum status variant_open_object(struct variant_writer *writer, struct span bytes,
                                           struct variant_container *object, struct error *error);
MUST_CHECK enum status variant_key(const struct variant_writer *writer,
                                   const struct variant_container *object, size_t index,
                                   struct span *key, struct error *error);
/* Writes `"key":value`. */
MUST_CHECK enum status variant_write_member(struct variant_writer *writer,
                                            const struct variant_container *object, size_t index,
                                            struct span key, unsigned depth, struct error *error);
