#include "base/regex_translate.h"

#include <ctype.h>

#include "base/bounds.h"
#include "base/utf8.h"

#define MAX_COUNT 65535 /* PCRE2's */
#define UNBOUNDED SIZE_MAX

/* The classes are those of glibc's C.UTF-8 locale, which PCRE2's own are only on ASCII. */
#define ALNUM "\\p{Alphabetic}\\p{Nd}"
#define BLANK "\\t \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define SPACE BLANK "\\n-\\r\\x{2028}\\x{2029}"
#define CNTRL "\\p{Cc}\\x{2028}\\x{2029}"
#define WORD "[" ALNUM "_]"
#define WORD_START "(?<!" WORD ")(?=" WORD ")"
#define WORD_END "(?<=" WORD ")(?!" WORD ")"

/* A class has its `members`, and all that is not among `non_members`. */
static const struct character_class {
    const char *name;
    const char *members;
    const char *non_members;
    bool has_case;
} classes[] = {
    {"alnum", .members = ALNUM},
    {"alpha", .members = "\\p{Alphabetic}", .non_members = "\\P{Nd}0-9"},
    {"blank", .members = BLANK},
    {"cntrl", .members = CNTRL},
    {"digit", .members = "0-9"},
    {"graph", .non_members = CNTRL SPACE "\\p{Cn}"},
    {"lower", .members = "\\p{Lowercase}\\x{1c5}\\x{1c8}\\x{1cb}\\x{1f2}", .has_case = true},
    {"print", .non_members = CNTRL "\\p{Cn}"},
    {"punct", .non_members = CNTRL SPACE ALNUM "\\p{Cn}"},
    {"space", .members = SPACE},
    {"upper", .members = "\\p{Uppercase}\\p{Lt}", .has_case = true},
    {"xdigit", .members = "0-9A-Fa-f"},
};

/* POSIX leaves the escapes open. They mean what they do in GNU grep; \d is Perl's. */
static const struct {
    const char *pattern;
    const char *for_ascii;
    const char *for_unicode;
} fixed_atoms[] = {
    {".", ".", "."},
    {"^", "\\A", "\\A"},
    {"$", "\\z", "\\z"},
    {"\\d", "[0-9]", "[0-9]"},
    {"\\D", "[^0-9]", "[^0-9]"},
    {"\\s", "\\s", "[" SPACE "]"},
    {"\\S", "\\S", "[^" SPACE "]"},
    {"\\w", "\\w", WORD},
    {"\\W", "\\W", "[^" ALNUM "_]"},
    {"\\<", "(?:\\b(?=\\w))", "(?:" WORD_START ")"},
    {"\\>", "(?:\\b(?!\\w))", "(?:" WORD_END ")"},
    {"\\b", "(?:\\b)", "(?:" WORD_START "|" WORD_END ")"},
    {"\\B", "(?:\\B)", "(?:(?!" WORD_START "|" WORD_END "))"},
};

struct translator {
    struct span rest; /* of the pattern; after a mistake, from there on */
    struct regex_translation *result;
    struct buffer *out;
    struct regex_literal literal; /* the characters that the branch has had in a row */
    unsigned depth;
    unsigned callouts;
    bool caseless;
    bool ascii;
};

static enum status translate_branches(struct translator *in, struct error *error);

static bool sees(const struct translator *in, const char *text)
{
    return span_starts_with(in->rest, text);
}

static bool sees_digit(const struct translator *in)
{
    return in->rest.size && isdigit(in->rest.data[0]);
}

static void advance(struct translator *in, size_t size)
{
    in->rest.data += size;
    in->rest.size -= size;
}

static bool take(struct translator *in, const char *text)
{
    bool seen = sees(in, text);
    if (seen)
        advance(in, strlen(text));
    return seen;
}

static enum status expected(const char *what, struct error *error)
{
    return FAIL(error, ERR_USAGE, "expected %s", what);
}

static enum status copy_character(struct translator *in, uint32_t *character, struct error *error)
{
    size_t size = utf8_decode(in->rest, character);
    if (!size)
        return expected(in->rest.size ? "valid UTF-8" : "a character", error);
    advance(in, size);
    buffer_printf(in->out, "\\x{%x}", *character);
    return OK;
}

/* Puts `before` and `after` around what has been written since `start`. */
static void enclose(struct buffer *out, size_t start, const char *before, const char *after)
{
    size_t size = strlen(before);
    if (buffer_reserve(out, size)) {
        memmove(out->data + start + size, out->data + start, out->size - start);
        for (size_t i = 0; i < size; i++)
            out->data[start + i] = (uint8_t)before[i];
        out->size += size;
    }
    buffer_append_text(out, after);
}

/* Brackets */

/* Writes a class's members. One that has non-members too gets its bit in `*complements`. */
static enum status translate_class(struct translator *in, unsigned *complements,
                                   struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        const struct character_class *class = &classes[i];
        if (!take(in, class->name))
            continue;
        if (in->ascii)
            buffer_printf(in->out, "[:%s:]", class->name);
        else if (class->members)
            buffer_append_text(in->out,
                               class->has_case && in->caseless ? "\\p{Cased}" : class->members);
        if (class->non_members && !in->ascii)
            *complements |= 1U << i;
        return take(in, ":]") ? OK : expected(":]", error);
    }
    return expected("a class such as [:alpha:] or [:digit:]", error);
}

/* No two characters are equivalent, so [.x.] and [=x=] are both just x. */
static enum status translate_member(struct translator *in, uint32_t *character, struct error *error)
{
    const char *closing = take(in, "[.") ? ".]" : take(in, "[=") ? "=]" : "";
    if (!in->rest.size)
        return expected("]", error);
    TRY(copy_character(in, character, error));
    return take(in, closing) ? OK : expected(closing, error);
}

static enum status translate_range(struct translator *in, struct error *error)
{
    struct span start = in->rest;
    uint32_t first = 0;
    uint32_t last = 0;
    TRY(translate_member(in, &first, error));
    if (sees(in, "-]") || !take(in, "-"))
        return OK;
    buffer_append_byte(in->out, '-');
    TRY(translate_member(in, &last, error));
    if (first <= last)
        return OK;
    in->rest = start;
    return expected("a range that begins with its lower end", error);
}

/* PCRE2's brackets cannot nest, so each complement becomes an alternative of its own. */
static enum status translate_brackets(struct translator *in, struct error *error)
{
    struct buffer *out = in->out;
    size_t start = out->size;
    bool negated = take(in, "^");
    unsigned complements = 0;
    do {
        TRY(take(in, "[:") ? translate_class(in, &complements, error) : translate_range(in, error));
    } while (!take(in, "]"));

    if (out->size > start)
        enclose(out, start, negated && !complements ? "[^" : "[", "]");
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (complements >> i & 1)
            buffer_printf(out, "%s[^%s]", out->size > start ? "|" : "", classes[i].non_members);
    }
    if (complements)
        enclose(out, start, negated ? "(?:(?!" : "(?:", negated ? ").)" : ")");
    return OK;
}

/* Atoms */

static enum status translate_group(struct translator *in, struct error *error)
{
    if (++in->depth > MAX_NESTING)
        return FAIL(error, ERR_USAGE, "the pattern has more than %d levels", MAX_NESTING);
    bool caseless_outside = in->caseless;
    in->caseless |= sees(in, "?i:");
    if (!take(in, "?i:") && !take(in, "?:") && sees(in, "?"))
        return expected("(?i), (?i:...) or (?:...), the only groups that begin with (?", error);
    buffer_append_text(in->out, in->caseless ? "(?i:" : "(?:");
    TRY(translate_branches(in, error));
    buffer_append_byte(in->out, ')');
    in->caseless = caseless_outside;
    in->depth--;
    return take(in, ")") ? OK : expected(")", error);
}

/* Sets `*character` if the atom is one that stands for itself. */
static enum status translate_atom(struct translator *in, struct span *character,
                                  struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(fixed_atoms); i++) {
        if (take(in, fixed_atoms[i].pattern)) {
            buffer_append_text(in->out,
                               in->ascii ? fixed_atoms[i].for_ascii : fixed_atoms[i].for_unicode);
            return OK;
        }
    }
    if (take(in, "("))
        return translate_group(in, error);
    if (take(in, "["))
        return translate_brackets(in, error);
    if (sees(in, "*") || sees(in, "+") || sees(in, "?"))
        return expected("something to repeat before this, or a backslash", error);
    if (take(in, "\\") && in->rest.size && in->rest.data[0] < 0x80 && isalnum(in->rest.data[0]))
        return sees_digit(in)
                   ? FAIL(error, ERR_USAGE, "extended regular expressions have no back-references")
                   : expected("punctuation or one of d D s S w W b B after the backslash", error);
    struct span start = in->rest;
    TRY(copy_character(in, &(uint32_t){0}, error));
    *character = (struct span){start.data, start.size - in->rest.size};
    return OK;
}

/* Repetition */

struct quantifier {
    size_t least;
    size_t most;
};

/* Leaves `number` as it is if there are no digits. Any past the limit is as good as another. */
static bool take_number(struct translator *in, size_t *number)
{
    if (!sees_digit(in))
        return false;
    for (*number = 0; sees_digit(in); advance(in, 1))
        *number = MIN(*number * 10 + (in->rest.data[0] - '0'), MAX_COUNT + 1);
    return true;
}

/* As in grep, a brace that begins no count is an ordinary character: JSON is full of them. */
static bool take_repetition(struct translator *in, struct quantifier *times)
{
    *times = (struct quantifier){sees(in, "+"), sees(in, "?") ? 1 : UNBOUNDED};
    if (take(in, "*") || take(in, "+") || take(in, "?"))
        return true;
    struct span start = in->rest;
    if (take(in, "{")) {
        bool counted = take_number(in, &times->least);
        if (take(in, ","))
            counted |= take_number(in, &times->most);
        else
            times->most = times->least;
        if (counted && take(in, "}"))
            return true;
    }
    in->rest = start;
    return false;
}

static enum status check_repetition(struct quantifier times, struct error *error)
{
    if (times.most < times.least)
        return expected("the smaller count first", error);
    if (times.least > MAX_COUNT || times.most == MAX_COUNT + 1)
        return FAIL(error, ERR_USAGE, "a count may be at most %d", MAX_COUNT);
    return OK;
}

/* The JIT does not count the steps back of a run before a literal, so a group comes between. */
#define AFTER_RUN "(?:)"
/* Turns off the JIT's "early fail", by which 10.42 finds no `(?:aa|)a*\w\w` in "aaa". */
#define BEFORE_RUN "(?=)"

/* Repeats what has been written since `start`. */
static void repeat(struct translator *in, size_t start, struct quantifier times)
{
    struct buffer *out = in->out;
    if (out->failed || !times.most) {
        out->size = start; /* PCRE2 10.42 takes `(?:|.*){0}a` to be anchored */
        return;
    }
    size_t size = out->size - start;
    bool is_group = out->data[start] == '(';
    bool is_bounded = times.most != UNBOUNDED;
    in->result->longest_count = MAX(in->result->longest_count, times.least);
    in->result->counts_groups |= is_group && (is_bounded ? times.most : times.least) > 1;
    if (is_bounded) {
        bool is_run = !is_group && times.most > times.least + 1;
        buffer_printf(out, "{%zu,%zu}%s", times.least, times.most, is_run ? AFTER_RUN : "");
        return;
    }
    if (is_group) {
        buffer_printf(out, "{%zu,}", times.least);
        return;
    }
    /* x{1}x* and not x+, for which the DFA matcher would keep a state for each length so far. */
    buffer_printf(out, "{%zu}" BEFORE_RUN, times.least);
    bool is_dot = out->data[start] == '.';
    if (is_dot && in->callouts < REGEX_MAX_CALLOUTS)
        buffer_printf(out, "(?C%u)", ++in->callouts);
    if (buffer_reserve(out, size))
        buffer_append(out, out->data + start, size);
    /* Any match will do, so `.*` need not go to the end of the text first. */
    buffer_append_text(out, is_dot ? "*?" : "*" AFTER_RUN);
}

/* Adds an outermost piece to the current literal. One that is no single character ends it. */
static void extend_literal(struct translator *in, struct span character)
{
    struct regex_literal *literal = &in->literal;
    /* K and S have a third case, outside ASCII. */
    bool is_fixed = character.size &&
                    (!in->caseless || (character.size == 1 && !strchr("KkSs", character.data[0])));
    if (!is_fixed || literal->size + character.size > sizeof literal->bytes)
        literal->size = 0;
    if (!is_fixed || in->result->branch_count > REGEX_MAX_LITERALS)
        return;
    memcpy(literal->bytes + literal->size, character.data, character.size);
    literal->size += character.size;
    struct regex_literal *longest = &in->result->literals[in->result->branch_count - 1];
    if (literal->size >= longest->size)
        *longest = *literal;
}

static enum status translate_piece(struct translator *in, bool leads, struct error *error)
{
    size_t start = in->out->size;
    bool needs_group = sees(in, "^") || sees(in, "$");
    struct span character = {0};
    TRY(translate_atom(in, &character, error));
    struct quantifier times;
    for (struct span before = in->rest; take_repetition(in, &times); before = in->rest) {
        if (check_repetition(times, error) != OK) {
            in->rest = before;
            return error_status(error);
        }
        /* A search may start anywhere, so `\w+@` occurs wherever `\w@` does, which is quicker. */
        if (leads)
            times.most = times.least;
        if (needs_group)
            enclose(in->out, start, "(?:", ")");
        repeat(in, start, times);
        needs_group = true;
        character.size = 0;
    }
    if (!in->depth)
        extend_literal(in, character);
    return OK;
}

static enum status translate_branches(struct translator *in, struct error *error)
{
    bool leads = !in->depth;
    /* POSIX makes a `)` that closes nothing an ordinary character. */
    while (in->rest.size && !(in->depth && sees(in, ")"))) {
        if (take(in, "|")) {
            buffer_append_byte(in->out, '|');
            leads = !in->depth;
            in->result->branch_count += leads;
            in->literal.size = 0;
        } else if (take(in, "(?i)")) {
            buffer_append_text(in->out, "(?i)");
            in->caseless = true;
        } else {
            TRY(translate_piece(in, leads, error));
            leads = false;
        }
    }
    return OK;
}

enum status regex_translate(struct span pattern, bool ascii, struct regex_translation *translation,
                            size_t *mistake_at, struct error *error)
{
    struct translator in = {pattern, translation, .out = &translation->text, .ascii = ascii};
    translation->branch_count = 1;
    enum status status = translate_branches(&in, error);
    *mistake_at = status == OK ? 0 : pattern.size - in.rest.size;
    return status == OK ? buffer_check(in.out, error) : status;
}
