/*
 * Raw bytes to a field of a dialect, in one pass: bytes that are not valid text become `\xff`
 * style, and the result is escaped and quoted by the dialect's rules.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "value/type.h"

#define ESCAPE_MAX_SPECIALS 5

/* A dialect's rules for valid text. */
struct escape_rules {
    /* What stands for an ASCII byte, in 2 to 7 bytes; NULL if it stays. NULL for no changes. */
    const char *(*replace)(uint8_t byte, char scratch[8]);
    const char *quote_for; /* ASCII bytes that put the field in double quotes, or NULL */
    struct span delimiter; /* one more character that does so, or empty */
    bool quote_empty;
    bool quote_always;
    bool quote_twice; /* with two double quotes on each side */
};

/* Rules compiled for the kernel. At most ESCAPE_MAX_SPECIALS bytes above 0x1f may be special. */
struct escaping {
    struct {
        char text[7];
        uint8_t size;
    } replacements[256]; /* from 0x80 on: for a byte that is not valid UTF-8 */
    bool quotes[256];
    /* Special bytes above 0x1f. The first two kinds take no lookup; 0 fills unused places. */
    uint8_t prefixed[2]; /* these only get `prefix` before them */
    uint8_t prefix;
    bool prefixed_quotes;
    uint8_t quoting; /* this one only causes quotes */
    uint8_t others[ESCAPE_MAX_SPECIALS];
    size_t other_count;
    uint8_t breaks[2]; /* control bytes that only cause quotes; a space fills unused places */
    struct span wide_delimiter; /* a delimiter of several bytes, or empty; borrowed */
    bool quote_empty;
    bool quote_always;
    uint8_t quote_size;
};

/* With `binary`, control bytes, DEL and backslash become `\x0a` style too. */
void escaping_init(struct escaping *escaping, const struct escape_rules *rules, bool binary);

/* Valid text and nothing more; and JSON strings, quotes included. */
const struct escaping *escaping_plain(bool binary);
const struct escaping *escaping_json(bool binary);

/* The same two as they stand inside a quoted field of CSV, with each double quote doubled. */
const struct escaping *escaping_doubled(void);
const struct escaping *escaping_doubled_json(bool binary);

/* A rule's `replace` that does just that. */
const char *escape_double_quotes(uint8_t byte, char scratch[8]);

/* Takes the quotes off each field of CSV that holds neither a double quote nor `delimiter`. */
void escape_drop_quotes(struct span *cells, size_t count, uint8_t delimiter);

/* Replaces each cell that needs it by a copy in `arena`. Cells must have SLACK behind them. */
MUST_CHECK enum status escape_cells(const struct escaping *escaping, struct span *cells,
                                    size_t count, struct arena *arena, struct error *error);

/* Sets sizes[i] to the length that escape_cells() gives cell i. */
void escape_measure(const struct escaping *escaping, const struct span *cells, size_t count,
                    uint32_t *sizes);

/* Text in double quotes, with those within it doubled, as SQL and selectors write a name. */
void escape_append_quoted(struct span text, struct buffer *out);

/* One value, which needs no SLACK, to the end of `out`. */
void escape_append(const struct escaping *escaping, struct span text, struct buffer *out);
