/*
 * Fuzz targets. Each takes any bytes, and aborts if a promise is broken; errors are expected.
 * The same targets run under libFuzzer (libfuzzer.c) and from saved inputs (replay.c).
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "table/table.h"

/* Between the parts of an input that has several. */
#define SEPARATOR "\n--\n"

typedef void fuzz_fn(struct span input);

fuzz_fn fuzz_footer, fuzz_page, fuzz_file, fuzz_variant, fuzz_wkb, fuzz_bson, fuzz_literal,
    fuzz_path, fuzz_index, fuzz_avro, fuzz_vector, fuzz_lake, fuzz_arrow, fuzz_pair, fuzz_period,
    fuzz_zone;

/* Exits with the list of targets if none has that name. */
fuzz_fn *fuzz_find(const char *name);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* The bytes before the next `separator`, or all that are left. */
struct span fuzz_take_until(struct cursor *in, const char *separator);

/* A copy with SLACK behind it, as values have. */
struct span fuzz_copy(struct arena *arena, struct span bytes);

/* Requires what the views promise of all text: valid UTF-8 with no NUL. */
void fuzz_check_text(struct span text);

/* An empty private folder. It is the same each time, and is removed at exit. */
const char *fuzz_empty_folder(void);

/* Writes a file, and the folders above it. False if the name is taken or is not a plain one. */
bool fuzz_write(const char *folder, struct span name, struct span contents);

/* A file of these bytes as a table that is not prepared yet. */
struct table *fuzz_file_table(struct cache *cache, struct span contents);

/* Renders the start of a table, and checks that measuring it gives the same size. */
void fuzz_read_table(struct table *table);
