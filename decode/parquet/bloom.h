/* A chunk's split-block Bloom filter. */
#pragma once

#include "parquet/footer.h"

/*
 * Sets `*absent` if the filter proves that no value in the chunk has these bytes. A missing,
 * malformed or unknown kind of filter proves nothing. It reads one block, from a held source.
 */
MUST_CHECK enum status bloom_rules_out(struct source *source, const struct chunk *chunk,
                                       struct span value, bool *absent, struct error *error);
