/*
 * PCRE2's match limit applies to each starting point, so alone it cannot both let `a.*b` cross a
 * long text and keep the time linear. A text therefore gets up to three tries:
 *
 *  1. a JIT search, which skips ahead with vector instructions, with a few steps for each start;
 *  2. the JIT on `.*?pattern` from the start only, so that the limit is on the whole text;
 *  3. the DFA matcher on the same. It is slow, but never backtracks, and needs no JIT.
 *
 * A call of PCRE2 costs more than searching a short text, so none is made for a text that lacks the
 * pattern's literals.
 */
#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/byte_mask.h"
#include "base/regex_translate.h"

#define LITERAL_PROBES 4
#define CASE_BIT 0x20
#define STEPS_PER_START 256
#define STEPS_PER_BYTE 32 /* about what the DFA matcher would cost */
#define BYTES_PER_STEP 8  /* the JIT counts all of x{n} as one step */
#define JIT_STACK_BYTES (8 * MIB)
/* The DFA matcher's time for a byte goes with the square of its states. */
#define DFA_STATES 100
#define SHORT_TEXT_DFA_STATES 400
#define SHORT_TEXT_BYTES 64
#define DFA_INTS_PER_STATE 6

struct regex_code {
    pcre2_code *anywhere;
    pcre2_code *from_start;
};

struct regex {
    struct regex_code unicode;
    struct regex_code ascii;                           /* only for a pattern with classes */
    struct regex_literal literals[REGEX_MAX_LITERALS]; /* a match holds one of these, if any */
    size_t literal_count;
    size_t step_cost;
    bool has_unique_callouts;
};

struct regex_matcher {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t earliest[REGEX_MAX_CALLOUTS + 1]; /* where in the text each `.*` has begun */
};

static enum status compile(const char *text, uint32_t options, pcre2_code **code,
                           struct error *error)
{
    /* A possessive loop would not count its steps. */
    options |= PCRE2_UTF | PCRE2_DOTALL | PCRE2_NO_AUTO_POSSESS;
    int failure = 0;
    PCRE2_SIZE offset = 0;
    *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &failure, &offset, NULL);
    if (failure == PCRE2_ERROR_HEAP_FAILED)
        return error_memory(error);
    if (!*code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(failure, message, sizeof message);
        return FAIL(error, ERR_USAGE, "%s", (const char *)message);
    }
    pcre2_jit_compile(*code, PCRE2_JIT_COMPLETE);
    return OK;
}

static enum status compile_both(struct buffer *translation, struct regex_code *code,
                                struct error *error)
{
    const char *text = buffer_string(translation);
    char *prefixed = NULL;
    if (!text || asprintf(&prefixed, ".*?(?:%s)", text) < 0)
        return error_memory(error);
    enum status status = compile(text, 0, &code->anywhere, error);
    if (status == OK)
        status = compile(prefixed, PCRE2_ANCHORED, &code->from_start, error);
    free(prefixed);
    return status;
}

enum status regex_compile(struct span pattern, struct regex **regex, size_t *mistake_at,
                          struct error *error)
{
    struct regex *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    struct regex_translation unicode = {0};
    struct regex_translation ascii = {0};
    enum status status = regex_translate(pattern, false, &unicode, mistake_at, error);
    if (status == OK)
        status = regex_translate(pattern, true, &ascii, mistake_at, error);
    if (status == OK)
        status = compile_both(&unicode.text, &made->unicode, error);
    if (status == OK && !span_equal(buffer_span(&ascii.text), buffer_span(&unicode.text)))
        status = compile_both(&ascii.text, &made->ascii, error);
    bool has_literals = unicode.branch_count <= REGEX_MAX_LITERALS;
    for (size_t i = 0; has_literals && i < unicode.branch_count; i++)
        has_literals = unicode.literals[i].size > 0;
    memcpy(made->literals, unicode.literals, sizeof made->literals);
    made->literal_count = has_literals ? unicode.branch_count : 0;
    made->step_cost = unicode.longest_count / BYTES_PER_STEP + 1;
    made->has_unique_callouts = !unicode.counts_groups;

    buffer_release(&unicode.text);
    buffer_release(&ascii.text);
    if (status == OK)
        *regex = made;
    else
        regex_free(made);
    return status;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->unicode.anywhere);
    pcre2_code_free(regex->unicode.from_start);
    pcre2_code_free(regex->ascii.anywhere);
    pcre2_code_free(regex->ascii.from_start);
    free(regex);
}

size_t regex_memory(const struct regex *regex)
{
    size_t compiled = 0;
    size_t machine_code = 0;
    pcre2_pattern_info(regex->unicode.from_start, PCRE2_INFO_SIZE, &compiled);
    pcre2_pattern_info(regex->unicode.from_start, PCRE2_INFO_JITSIZE, &machine_code);
    return (regex->ascii.anywhere ? 4 : 2) * (compiled + machine_code);
}

struct regex_matcher *regex_matcher_new(void)
{
    struct regex_matcher *matcher = malloc(sizeof *matcher);
    if (!matcher)
        return NULL;
    matcher->data = pcre2_match_data_create(1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    /* Without it, the JIT has 32 KiB and gives way to the DFA matcher sooner. */
    matcher->stack = pcre2_jit_stack_create(JIT_STACK_BYTES, JIT_STACK_BYTES, NULL);
    if (!matcher->data || !matcher->context) {
        regex_matcher_free(matcher);
        return NULL;
    }
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return matcher;
}

void regex_matcher_free(struct regex_matcher *matcher)
{
    if (!matcher)
        return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    free(matcher);
}

/* A `.*` tries the rest of the pattern at every later place, so a later start of it can fail. */
static int enter_dot_star(pcre2_callout_block *callout, void *earliest_by_number)
{
    size_t *earliest = (size_t *)earliest_by_number + callout->callout_number;
    if (callout->current_position >= *earliest)
        return 1;
    *earliest = callout->current_position;
    return 0;
}

static void set_limits(struct regex_matcher *matcher, size_t steps, bool use_callouts)
{
    pcre2_set_match_limit(matcher->context, (uint32_t)MIN(steps, UINT32_MAX));
    pcre2_set_callout(matcher->context, use_callouts ? enter_dot_star : NULL, matcher->earliest);
}

static int run_jit(const pcre2_code *code, struct regex_matcher *matcher, struct span text)
{
    memset(matcher->earliest, 0xff, sizeof matcher->earliest);
    return pcre2_jit_match(code, text.data, text.size, 0, 0, matcher->data, matcher->context);
}

static bool is_answer(int result)
{
    return result >= PCRE2_ERROR_NOMATCH;
}

static bool is_ascii(struct span text)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < 0x80;
}

static int search_again(const struct regex *regex, const pcre2_code *from_start,
                        struct regex_matcher *matcher, struct span text)
{
    size_t steps = STEPS_PER_START + STEPS_PER_BYTE * text.size / regex->step_cost;
    set_limits(matcher, steps, regex->has_unique_callouts);
    int result = run_jit(from_start, matcher, text);
    if (is_answer(result))
        return result;

    int workspace[DFA_INTS_PER_STATE * (SHORT_TEXT_DFA_STATES + 1)];
    size_t states = text.size <= SHORT_TEXT_BYTES ? SHORT_TEXT_DFA_STATES : DFA_STATES;
    set_limits(matcher, UINT32_MAX, false);
    return pcre2_dfa_match(from_start, text.data, text.size, 0,
                           PCRE2_DFA_SHORTEST | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context,
                           workspace, DFA_INTS_PER_STATE * (states + 1));
}

/* Sets marks[i] if text i may hold the literal, going by a few of its bytes. */
static void mark_candidates(const struct regex_literal *literal, const struct span *texts,
                            size_t count, uint8_t *restrict marks)
{
    size_t places[LITERAL_PROBES];
    byte_vector wanted[LITERAL_PROBES];
    for (size_t probe = 0; probe < LITERAL_PROBES; probe++) {
        places[probe] = (literal->size - 1) * probe / (LITERAL_PROBES - 1);
        wanted[probe] = bytes_splat(literal->bytes[places[probe]] | CASE_BIT);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t starts = 0;
        for (size_t at = 0; !starts && at + literal->size <= texts[i].size; at += MASK_BYTES) {
            byte_vector same = bytes_splat(UINT8_MAX);
            for (size_t probe = 0; probe < LITERAL_PROBES; probe++)
                same &=
                    (bytes_load(texts[i].data + at + places[probe]) | CASE_BIT) == wanted[probe];
            starts = mask_high(same) & mask_within(texts[i].size - literal->size - at + 1);
        }
        marks[i] |= starts != 0;
    }
}

enum status regex_search(const struct regex *regex, struct regex_matcher *matcher,
                         const struct span *texts, size_t count, uint8_t *found,
                         struct error *error)
{
    memset(found, !regex->literal_count, count);
    for (size_t i = 0; i < regex->literal_count; i++)
        mark_candidates(&regex->literals[i], texts, count, found);

    size_t steps = STEPS_PER_START / regex->step_cost + 1;
    set_limits(matcher, steps, regex->has_unique_callouts);
    for (size_t i = 0; i < count; i++) {
        if (!found[i])
            continue;
        const struct regex_code *code =
            regex->ascii.anywhere && is_ascii(texts[i]) ? &regex->ascii : &regex->unicode;
        int result = run_jit(code->anywhere, matcher, texts[i]);
        if (!is_answer(result)) {
            result = search_again(regex, code->from_start, matcher, texts[i]);
            set_limits(matcher, steps, regex->has_unique_callouts);
        }
        if (result == PCRE2_ERROR_NOMEMORY)
            return error_memory(error);
        if (!is_answer(result))
            return FAIL(error, ERR_LIMIT,
                        "the pattern backtracks too much, and keeps more than %d partial matches "
                        "alive at once",
                        DFA_STATES);
        found[i] = result != PCRE2_ERROR_NOMATCH;
    }
    return OK;
}
