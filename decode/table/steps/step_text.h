/* A step's argument while it is parsed, and the mistakes in it. */
#pragma once

#include "base/arena.h"

struct step_text {
    const char *step;    /* its name */
    struct span text;    /* percent-decoded */
    size_t at;           /* the next byte to read */
    struct arena *arena; /* for what is parsed */
};

/* Describes a mistake at byte `at` as "step/text: position N: ...". Returns ERR_NOT_FOUND. */
enum status step_mistake(const struct step_text *in, size_t at, struct error *error,
                         const char *format, ...) PRINTF_LIKE(4, 5);

/* The mistake "expected <wanted>, found ..." at the next byte. */
enum status step_expected(const struct step_text *in, const char *wanted, struct error *error);

static inline bool step_at_end(const struct step_text *in)
{
    return in->at == in->text.size;
}

static inline bool step_sees_any(const struct step_text *in, const char *bytes)
{
    return !step_at_end(in) && in->text.data[in->at] && strchr(bytes, in->text.data[in->at]);
}

/* What has been read since byte `start`. */
static inline struct span step_since(const struct step_text *in, size_t start)
{
    return (struct span){in->text.data + start, in->at - start};
}

static inline struct span step_rest(const struct step_text *in)
{
    return (struct span){in->text.data + in->at, in->text.size - in->at};
}

/* Each of these reads what it names if that comes next, and says whether it did. */
bool step_take(struct step_text *in, const char *word);
bool step_take_number(struct step_text *in, uint64_t *number); /* capped at INT64_MAX */
bool step_take_quoted(struct step_text *in);                   /* "a ""b""" or 'it''s' */

/* Reads up to the first of these bytes, or to the end. */
void step_skip_to(struct step_text *in, const char *bytes);
void step_skip_spaces(struct step_text *in);

/* The text that step_take_quoted() has read since byte `start`, without its quoting. */
MUST_CHECK enum status step_unquote(const struct step_text *in, size_t start, struct span *text,
                                    struct error *error);
