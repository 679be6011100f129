#include <pthread.h>
#include <stdlib.h>

#include "base/regex_program.h"
#include "base/utf8.h"

#define MAX_DEPTH 100
#define UNBOUNDED SIZE_MAX
#define LONGEST_CLASS_NAME 15

struct compiler {
    struct span rest; /* of the pattern; after a mistake, from there on */
    struct arena *arena;
    struct regex regex;
    unsigned depth;
    struct regex_instruction instructions[REGEX_MAX_INSTRUCTIONS];
};

static enum status compile_choices(struct compiler *compiler, struct error *error);

static bool sees(const struct compiler *compiler, const char *text)
{
    size_t size = strlen(text);
    return compiler->rest.size >= size && memcmp(compiler->rest.data, text, size) == 0;
}

static void advance(struct compiler *compiler, size_t size)
{
    compiler->rest.data += size;
    compiler->rest.size -= size;
}

static bool take(struct compiler *compiler, const char *text)
{
    bool seen = sees(compiler, text);
    if (seen)
        advance(compiler, strlen(text));
    return seen;
}

static enum status expected(const char *what, struct error *error)
{
    return FAIL(error, ERR_USAGE, "expected %s", what);
}

static enum status take_character(struct compiler *compiler, uint32_t *character,
                                  struct error *error)
{
    size_t size = utf8_decode(compiler->rest, character);
    if (!size)
        return expected(compiler->rest.size ? "valid UTF-8" : "a character", error);
    advance(compiler, size);
    return OK;
}

static enum status too_long(struct error *error)
{
    return FAIL(error, ERR_USAGE, "the pattern has more than %d parts, counting repetitions",
                REGEX_MAX_INSTRUCTIONS);
}

static enum status insert(struct compiler *compiler, size_t at,
                          struct regex_instruction instruction, struct error *error)
{
    if (compiler->regex.count == REGEX_MAX_INSTRUCTIONS)
        return too_long(error);
    struct regex_instruction *place = compiler->instructions + at;
    memmove(place + 1, place, (compiler->regex.count++ - at) * sizeof *place);
    *place = instruction;
    return OK;
}

static enum status emit(struct compiler *compiler, enum regex_operation operation,
                        const struct regex_item *items, struct error *error)
{
    return insert(compiler, compiler->regex.count,
                  (struct regex_instruction){operation, .items = items}, error);
}

static enum status insert_branch(struct compiler *compiler, size_t at,
                                 enum regex_operation operation, ptrdiff_t distance,
                                 struct error *error)
{
    return insert(compiler, at, (struct regex_instruction){operation, (int32_t)distance, NULL},
                  error);
}

/* Sets of characters */

static locale_t unicode;

static void load_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static enum status need_unicode(struct compiler *compiler, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    compiler->regex.unicode = unicode;
    return unicode ? OK : FAIL(error, ERR_IO, "character classes need the C.UTF-8 locale");
}

static enum status add_item(struct compiler *compiler, struct regex_item item,
                            const struct regex_item **items, struct error *error)
{
    struct regex_item *added = ARENA_ARRAY(compiler->arena, struct regex_item, 1);
    if (!added)
        return arena_error(compiler->arena, error);
    *added = item;
    added->next = *items;
    *items = added;
    return OK;
}

static enum status add_range(struct compiler *compiler, uint32_t first, uint32_t last,
                             const struct regex_item **items, struct error *error)
{
    return add_item(compiler, (struct regex_item){.first = first, .last = last}, items, error);
}

static enum status add_class(struct compiler *compiler, const char *name,
                             const struct regex_item **items, struct error *error)
{
    TRY(need_unicode(compiler, error));
    wctype_t named = wctype_l(name, unicode);
    if (!named)
        return expected("a class such as [:alpha:] or [:digit:]", error);
    return add_item(compiler, (struct regex_item){.named = named}, items, error);
}

static enum status parse_class(struct compiler *compiler, const struct regex_item **items,
                               struct error *error)
{
    char name[LONGEST_CLASS_NAME + 1] = {0};
    memcpy(name, compiler->rest.data, MIN(compiler->rest.size, LONGEST_CLASS_NAME));
    name[strcspn(name, ":]")] = '\0';
    TRY(add_class(compiler, name, items, error));
    advance(compiler, strlen(name));
    return take(compiler, ":]") ? OK : expected(":]", error);
}

/* A character inside brackets. No two are equivalent, so [.x.] and [=x=] are both just x. */
static enum status parse_member(struct compiler *compiler, uint32_t *character, struct error *error)
{
    const char *closing = take(compiler, "[.") ? ".]" : take(compiler, "[=") ? "=]" : "";
    if (!compiler->rest.size)
        return expected("]", error);
    TRY(take_character(compiler, character, error));
    return take(compiler, closing) ? OK : expected(closing, error);
}

static enum status parse_range(struct compiler *compiler, const struct regex_item **items,
                               struct error *error)
{
    struct span start = compiler->rest;
    uint32_t first = 0;
    TRY(parse_member(compiler, &first, error));
    uint32_t last = first;
    if (!sees(compiler, "-]") && take(compiler, "-"))
        TRY(parse_member(compiler, &last, error));
    if (last < first) {
        compiler->rest = start;
        return expected("a range that begins with its lower end", error);
    }
    return add_range(compiler, first, last, items, error);
}

static enum status compile_brackets(struct compiler *compiler, struct error *error)
{
    enum regex_operation operation = take(compiler, "^") ? REGEX_NONE_OF : REGEX_ONE_OF;
    const struct regex_item *items = NULL;
    do {
        if (take(compiler, "[:"))
            TRY(parse_class(compiler, &items, error));
        else
            TRY(parse_range(compiler, &items, error));
    } while (!take(compiler, "]"));
    return emit(compiler, operation, items, error);
}

/* Atoms */

static enum status compile_character(struct compiler *compiler, struct error *error)
{
    uint32_t character = 0;
    const struct regex_item *items = NULL;
    TRY(take_character(compiler, &character, error));
    TRY(add_range(compiler, character, character, &items, error));
    return emit(compiler, REGEX_ONE_OF, items, error);
}

/* POSIX leaves these open. They mean what they do in GNU grep, and \d what it does in Perl. */
static const struct escape {
    const char *letter;
    enum regex_operation operation;
    const char *class_name;
    char also;
} escapes[] = {
    {"d", REGEX_ONE_OF, "digit", 0},     {"D", REGEX_NONE_OF, "digit", 0},
    {"s", REGEX_ONE_OF, "space", 0},     {"S", REGEX_NONE_OF, "space", 0},
    {"w", REGEX_ONE_OF, "alnum", '_'},   {"W", REGEX_NONE_OF, "alnum", '_'},
    {"<", REGEX_AT_WORD_START, NULL, 0}, {">", REGEX_AT_WORD_END, NULL, 0},
    {"b", REGEX_AT_WORD_EDGE, NULL, 0},  {"B", REGEX_OFF_WORD_EDGE, NULL, 0},
};

static enum status compile_known_escape(struct compiler *compiler, const struct escape *escape,
                                        struct error *error)
{
    const struct regex_item *items = NULL;
    TRY(need_unicode(compiler, error));
    if (escape->class_name)
        TRY(add_class(compiler, escape->class_name, &items, error));
    else
        compiler->regex.tests_words = true;
    if (escape->also)
        TRY(add_range(compiler, (uint32_t)escape->also, (uint32_t)escape->also, &items, error));
    return emit(compiler, escape->operation, items, error);
}

static bool sees_between(const struct compiler *compiler, uint8_t first, uint8_t last)
{
    return compiler->rest.size && compiler->rest.data[0] >= first && compiler->rest.data[0] <= last;
}

static enum status compile_escape(struct compiler *compiler, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (take(compiler, escapes[i].letter))
            return compile_known_escape(compiler, &escapes[i], error);
    }
    if (sees_between(compiler, '0', '9'))
        return FAIL(error, ERR_USAGE, "extended regular expressions have no back-references");
    if (sees_between(compiler, 'a', 'z') || sees_between(compiler, 'A', 'Z'))
        return expected("punctuation or one of d D s S w W b B after the backslash", error);
    return compile_character(compiler, error);
}

static enum status compile_group(struct compiler *compiler, struct error *error)
{
    if (++compiler->depth > MAX_DEPTH)
        return FAIL(error, ERR_USAGE, "the pattern has more than %d levels", MAX_DEPTH);
    TRY(compile_choices(compiler, error));
    compiler->depth--;
    return take(compiler, ")") ? OK : expected(")", error);
}

static enum status compile_atom(struct compiler *compiler, struct error *error)
{
    if (take(compiler, "("))
        return compile_group(compiler, error);
    if (take(compiler, "["))
        return compile_brackets(compiler, error);
    if (take(compiler, "\\"))
        return compile_escape(compiler, error);
    if (take(compiler, "."))
        return emit(compiler, REGEX_NONE_OF, NULL, error);
    if (take(compiler, "^"))
        return emit(compiler, REGEX_AT_START, NULL, error);
    if (take(compiler, "$"))
        return emit(compiler, REGEX_AT_END, NULL, error);
    if (sees(compiler, "*") || sees(compiler, "+") || sees(compiler, "?"))
        return expected("something to repeat before this, or a backslash", error);
    return compile_character(compiler, error);
}

/* Repetition */

/* Turns the instructions from `start` on into `least` to `most` rounds of themselves. */
static enum status repeat(struct compiler *compiler, size_t start, size_t least, size_t most,
                          struct error *error)
{
    size_t *count = &compiler->regex.count;
    size_t size = *count - start;
    size_t copies = most == UNBOUNDED ? MAX(least, 1) : most;
    if (copies * size > REGEX_MAX_INSTRUCTIONS - start)
        return too_long(error);
    struct regex_instruction *body = compiler->instructions + start;
    for (size_t i = 1; i < copies; i++)
        memcpy(body + i * size, body, size * sizeof *body);
    *count = start + copies * size;

    if (most == UNBOUNDED)
        TRY(insert_branch(compiler, *count, REGEX_FORK, -(ptrdiff_t)size, error));
    for (size_t i = copies; i > least; i--) {
        size_t optional = start + (i - 1) * size;
        TRY(insert_branch(compiler, optional, REGEX_FORK, (ptrdiff_t)(*count + 1 - optional),
                          error));
    }
    return OK;
}

/* Leaves `number` as it is if there are no digits. Any past the limit is as good as another. */
static bool take_number(struct compiler *compiler, size_t *number)
{
    if (!sees_between(compiler, '0', '9'))
        return false;
    for (*number = 0; sees_between(compiler, '0', '9'); advance(compiler, 1))
        *number = MIN(*number * 10 + (compiler->rest.data[0] - '0'), REGEX_MAX_INSTRUCTIONS + 1);
    return true;
}

/* As in grep, a brace that begins no count is an ordinary character: JSON is full of them. */
static bool take_counts(struct compiler *compiler, size_t *least, size_t *most)
{
    struct span start = compiler->rest;
    if (take(compiler, "{")) {
        bool counted = take_number(compiler, least);
        if (take(compiler, ","))
            counted |= take_number(compiler, most);
        else
            *most = *least;
        if (counted && take(compiler, "}"))
            return true;
    }
    compiler->rest = start;
    return false;
}

static enum status compile_piece(struct compiler *compiler, struct error *error)
{
    size_t start = compiler->regex.count;
    TRY(compile_atom(compiler, error));
    for (;;) {
        struct span before = compiler->rest;
        size_t least = 0;
        size_t most = UNBOUNDED;
        if (take(compiler, "+"))
            least = 1;
        else if (take(compiler, "?"))
            most = 1;
        else if (!take(compiler, "*") && !take_counts(compiler, &least, &most))
            return OK;

        enum status status = most < least ? expected("the smaller count first", error)
                                          : repeat(compiler, start, least, most, error);
        if (status != OK) {
            compiler->rest = before;
            return status;
        }
    }
}

static enum status compile_sequence(struct compiler *compiler, struct error *error)
{
    /* POSIX makes a `)` that closes nothing an ordinary character. */
    while (compiler->rest.size && !sees(compiler, "|") && !(compiler->depth && sees(compiler, ")")))
        TRY(compile_piece(compiler, error));
    return OK;
}

static enum status compile_choices(struct compiler *compiler, struct error *error)
{
    const size_t *count = &compiler->regex.count;
    size_t start = *count;
    TRY(compile_sequence(compiler, error));
    while (take(compiler, "|")) {
        TRY(insert_branch(compiler, start, REGEX_FORK, (ptrdiff_t)(*count + 2 - start), error));
        size_t jump = *count;
        TRY(emit(compiler, REGEX_JUMP, NULL, error));
        TRY(compile_sequence(compiler, error));
        compiler->instructions[jump].distance = (int32_t)(*count - jump);
    }
    return OK;
}

static enum status keep_program(const struct compiler *compiler, const struct regex **regex,
                                struct error *error)
{
    size_t count = compiler->regex.count;
    struct regex *kept = ARENA_ARRAY(compiler->arena, struct regex, 1);
    struct regex_instruction *copy = ARENA_ARRAY(compiler->arena, struct regex_instruction, count);
    if (!kept || !copy)
        return arena_error(compiler->arena, error);
    *kept = compiler->regex;
    kept->instructions = memcpy(copy, compiler->instructions, count * sizeof *copy);
    *regex = kept;
    return OK;
}

enum status regex_compile(struct span pattern, struct arena *arena, const struct regex **regex,
                          size_t *mistake_at, struct error *error)
{
    struct compiler *compiler = calloc(1, sizeof *compiler);
    if (!compiler)
        return error_memory(error);
    compiler->rest = pattern;
    compiler->arena = arena;
    enum status status = compile_choices(compiler, error);
    if (status == OK)
        status = keep_program(compiler, regex, error);
    *mistake_at = pattern.size - compiler->rest.size;
    free(compiler);
    return status;
}
