/*
 * Runs all of a program's threads at once. Each set of threads that occurs becomes a state, and
 * each move between states is worked out once, so most bytes cost one look in a table. When the
 * table is full it is emptied.
 */
#include <stdlib.h>
#include <xxhash.h>

#include "base/regex_program.h"
#include "base/utf8.h"

#define STATE_COUNT 256
#define WIDE_MOVE_COUNT 2048
#define WORD_BITS 64
#define SET_WORDS (REGEX_MAX_INSTRUCTIONS / WORD_BITS + 1)
#define ASCII_COUNT 128
#define END_OF_TEXT UINT32_MAX

/* How many instructions may be run to work out moves: at first, and then per byte of text. */
#define FREE_EFFORT (20 * 1000 * 1000)
#define EFFORT_PER_BYTE 100

enum {
    UNKNOWN,
    FOUND,
    NOT_FOUND,
    START, /* the first of the real states */
};

/* All that the rest of a search depends on. */
struct threads {
    uint64_t after_word;
    uint64_t waiting[SET_WORDS]; /* a bit per instruction */
};

struct state {
    uint8_t moves[UINT8_MAX + 1]; /* by byte; UNKNOWN for all beyond ASCII */
    uint8_t at_end;
    struct threads threads;
};

struct wide_move {
    uint32_t character;
    uint8_t from;
    uint8_t to;
};

struct regex_matcher {
    const struct regex *regex;
    int64_t effort_left;
    size_t state_count;
    uint64_t hashes[STATE_COUNT];
    struct wide_move wide_moves[WIDE_MOVE_COUNT];
    struct state states[STATE_COUNT];
};

/* The place between two characters. */
struct gap {
    bool at_start;
    bool after_word;
    bool before_word;
    uint32_t next; /* or END_OF_TEXT */
};

/* Instructions that have been reached in a gap, and those of them that are yet to be run. */
struct agenda {
    uint64_t reached[SET_WORDS];
    uint16_t pending[REGEX_MAX_INSTRUCTIONS + 1];
    size_t pending_count;
};

static uint8_t add_state(struct regex_matcher *matcher, const struct threads *threads,
                         uint64_t hash)
{
    size_t added = matcher->state_count++;
    matcher->states[added] = (struct state){.threads = *threads};
    matcher->hashes[added] = hash;
    return (uint8_t)added;
}

static void forget_states(struct regex_matcher *matcher)
{
    memset(matcher->wide_moves, 0, sizeof matcher->wide_moves);
    matcher->state_count = START;
    add_state(matcher, &(struct threads){0}, 0);
}

/* There must be room for one more. START is never found again: it alone is at the start. */
static uint8_t find_state(struct regex_matcher *matcher, const struct threads *threads)
{
    uint64_t hash = XXH3_64bits(threads, sizeof *threads);
    for (size_t i = START + 1; i < matcher->state_count; i++) {
        if (matcher->hashes[i] == hash &&
            memcmp(&matcher->states[i].threads, threads, sizeof *threads) == 0)
            return (uint8_t)i;
    }
    return add_state(matcher, threads, hash);
}

/* Returns the number that `state` has afterwards. */
static uint8_t make_room(struct regex_matcher *matcher, uint8_t state)
{
    if (matcher->state_count < STATE_COUNT)
        return state;
    struct threads threads = matcher->states[state].threads;
    forget_states(matcher);
    return state == START ? START : find_state(matcher, &threads);
}

static void reach(struct agenda *agenda, size_t instruction)
{
    uint64_t bit = (uint64_t)1 << instruction % WORD_BITS;
    if (agenda->reached[instruction / WORD_BITS] & bit)
        return;
    agenda->reached[instruction / WORD_BITS] |= bit;
    agenda->pending[agenda->pending_count++] = (uint16_t)instruction;
}

static bool is_among(struct regex_matcher *matcher, const struct regex_item *item,
                     uint32_t character)
{
    for (; item; item = item->next, matcher->effort_left--) {
        if (item->named ? iswctype_l(character, item->named, matcher->regex->unicode)
                        : character >= item->first && character <= item->last)
            return true;
    }
    return false;
}

/* Whether an instruction that reads nothing lets a thread go on to the next. */
static bool lets_pass(enum regex_operation operation, const struct gap *gap)
{
    switch (operation) {
    case REGEX_AT_START:
        return gap->at_start;
    case REGEX_AT_END:
        return gap->next == END_OF_TEXT;
    case REGEX_AT_WORD_START:
        return !gap->after_word && gap->before_word;
    case REGEX_AT_WORD_END:
        return gap->after_word && !gap->before_word;
    case REGEX_AT_WORD_EDGE:
        return gap->after_word != gap->before_word;
    case REGEX_OFF_WORD_EDGE:
        return gap->after_word == gap->before_word;
    default:
        return operation == REGEX_FORK;
    }
}

/* Runs threads, and a new one, over the next character. Returns whether one reached the end. */
static bool run_threads(struct regex_matcher *matcher, const struct threads *from,
                        const struct gap *gap, struct threads *to)
{
    struct agenda agenda;
    memset(agenda.reached, 0, sizeof agenda.reached);
    agenda.pending_count = 0;
    reach(&agenda, 0);
    for (size_t word = 0; word < SET_WORDS; word++) {
        for (uint64_t bits = from->waiting[word]; bits; bits &= bits - 1)
            reach(&agenda, word * WORD_BITS + (size_t)__builtin_ctzll(bits));
    }

    for (; agenda.pending_count; matcher->effort_left--) {
        size_t at = agenda.pending[--agenda.pending_count];
        if (at == matcher->regex->count)
            return true;
        const struct regex_instruction *instruction = &matcher->regex->instructions[at];
        enum regex_operation operation = instruction->operation;
        if (operation == REGEX_ONE_OF || operation == REGEX_NONE_OF) {
            if (is_among(matcher, instruction->items, gap->next) == (operation == REGEX_ONE_OF))
                to->waiting[(at + 1) / WORD_BITS] |= (uint64_t)1 << (at + 1) % WORD_BITS;
            continue;
        }
        if (operation == REGEX_JUMP || operation == REGEX_FORK)
            reach(&agenda, (size_t)((ptrdiff_t)at + instruction->distance));
        if (lets_pass(operation, gap))
            reach(&agenda, at + 1);
    }
    return false;
}

static bool is_hopeless(const struct regex *regex, const struct threads *threads)
{
    static const struct threads none;
    return regex->instructions[0].operation == REGEX_AT_START &&
           memcmp(threads->waiting, none.waiting, sizeof none.waiting) == 0;
}

static uint8_t work_out_move(struct regex_matcher *matcher, uint8_t state, uint32_t character)
{
    const struct regex *regex = matcher->regex;
    const struct threads *from = &matcher->states[state].threads;
    struct gap gap = {
        .at_start = state == START,
        .after_word = from->after_word,
        .before_word =
            regex->tests_words && (character == '_' || iswalnum_l(character, regex->unicode)),
        .next = character,
    };
    struct threads to = {.after_word = gap.before_word};
    if (run_threads(matcher, from, &gap, &to))
        return FOUND;
    if (character == END_OF_TEXT || is_hopeless(regex, &to))
        return NOT_FOUND;
    return find_state(matcher, &to);
}

/* Moves over the character at `*at`, for which the state's table has no entry. */
static uint8_t move_slowly(struct regex_matcher *matcher, uint8_t state, struct span text,
                           size_t *at)
{
    uint32_t character = text.data[*at];
    size_t size = utf8_decode((struct span){text.data + *at, text.size - *at}, &character);
    *at += MAX(size, 1);
    state = make_room(matcher, state);
    if (character < ASCII_COUNT)
        return matcher->states[state].moves[character] = work_out_move(matcher, state, character);

    struct wide_move *move =
        &matcher->wide_moves[(character + state * UINT8_MAX) % WIDE_MOVE_COUNT];
    if (move->character != character || move->from != state)
        *move = (struct wide_move){character, state, work_out_move(matcher, state, character)};
    return move->to;
}

/* FOUND, NOT_FOUND, or UNKNOWN if it has taken too much effort. */
static uint8_t search(struct regex_matcher *matcher, struct span text)
{
    uint8_t state = START;
    for (size_t at = 0; at < text.size;) {
        /* Most bytes leave the state as it is, and then no look has to wait for the last. */
        const uint8_t *moves = matcher->states[state].moves;
        uint8_t next = moves[text.data[at]];
        while (next == state && at + 1 < text.size)
            next = moves[text.data[++at]];

        if (LIKELY(next != UNKNOWN))
            at++;
        else if (matcher->effort_left + (int64_t)at * EFFORT_PER_BYTE >= 0)
            next = move_slowly(matcher, state, text, &at);
        if (next < START)
            return next;
        state = next;
    }
    if (matcher->states[state].at_end == UNKNOWN)
        matcher->states[state].at_end = work_out_move(matcher, state, END_OF_TEXT);
    return matcher->states[state].at_end;
}

enum status regex_search(struct regex_matcher *matcher, const struct span *texts, size_t count,
                         uint8_t *found, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t outcome = search(matcher, texts[i]);
        if (outcome == UNKNOWN)
            return FAIL(error, ERR_LIMIT, "the pattern takes more than %d steps for each byte",
                        EFFORT_PER_BYTE);
        found[i] = outcome == FOUND;
        matcher->effort_left += (int64_t)texts[i].size * EFFORT_PER_BYTE;
    }
    return OK;
}

struct regex_matcher *regex_matcher_new(const struct regex *regex)
{
    struct regex_matcher *matcher = malloc(sizeof *matcher);
    if (!matcher)
        return NULL;
    matcher->regex = regex;
    matcher->effort_left = FREE_EFFORT;
    forget_states(matcher);
    return matcher;
}
