#include "table/steps/unquoted_value.h"

#include "base/percent.h"
#include "table/steps/selector_parse.h"
#include "value/escape.h"
#include "value/reading.h"

#define SEPARATORS ",&|"

/* The first byte of `text` that is one of `bytes`, or 0. */
static uint8_t first_of(struct span text, const char *bytes)
{
    struct step_text in = {.text = text};
    step_skip_to(&in, bytes);
    return step_at_end(&in) ? 0 : text.data[in.at];
}

static void append_start(const struct step_text *in, size_t size, struct buffer *out)
{
    percent_encode((struct span){in->text.data, size}, out);
}

/* The whole step, with the value in quotes. */
static void append_as_text(const struct step_text *in, struct span value, struct buffer *out)
{
    size_t start = (size_t)(value.data - in->text.data);
    append_start(in, start, out);
    struct buffer quoted = {0};
    escape_append_quoted(value, &quoted);
    percent_encode(buffer_span(&quoted), out);
    out->failed |= quoted.failed;
    buffer_release(&quoted);
    percent_encode((struct span){value.data + value.size, in->text.size - start - value.size}, out);
}

/* Writes the pieces between separators with `joint` between them. */
static void append_pieces(const struct step_text *in, struct span value, const char *joint,
                          size_t prefix_size, struct buffer *out)
{
    struct step_text rest = {.text = value};
    for (size_t count = 0; !step_at_end(&rest);) {
        size_t start = rest.at;
        step_skip_to(&rest, SEPARATORS);
        struct span piece = step_since(&rest, start);
        while (piece.size && piece.data[piece.size - 1] == ' ')
            piece.size--;
        while (step_sees_any(&rest, SEPARATORS " "))
            rest.at++;
        if (!piece.size)
            continue;
        buffer_append_text(out, count ? joint : "");
        if (!count++ || !first_of(piece, OPERATOR_BYTES))
            append_start(in, prefix_size, out);
        percent_encode(piece, out);
    }
}

static void append_as_several(const struct step_text *in, const struct unquoted_context *context,
                              struct span value, struct buffer *out)
{
    uint8_t separator = first_of(value, SEPARATORS);
    bool has_tests = first_of(value, OPERATOR_BYTES);
    if (separator == '&' || (separator == ',' && has_tests)) {
        append_pieces(in, value, "/where/", context->operator_end, out);
        buffer_append_text(out, " for all of these tests");
    } else if (has_tests || !relation_is_equality(context->relation)) {
        append_pieces(in, value, "/or/", context->operator_end, out);
        buffer_append_text(out, " for any of these tests");
    } else {
        append_start(in, context->operator_end, out);
        buffer_append_byte(out, '{');
        append_pieces(in, value, ",", 0, out);
        buffer_append_text(out, "} for a set of values");
    }
}

/* Sets `*found` if the value is the header of a column other than the one that is tested. */
static enum status find_other_column(const struct step_text *in,
                                     const struct unquoted_context *context, struct span value,
                                     bool *found, struct error *error)
{
    struct step_text name = {in->step, value, .arena = in->arena};
    struct selector selector;
    enum status status = selector_parse(&name, context->schema, "", &selector, error);
    if (status != OK)
        return status == ERR_NOT_FOUND ? OK : status;

    /* Nobody writes `$5` for the column "5", or `host.org` for a key of the map "host". */
    *found = value.data[0] != '$' || field_child(context->schema, value);
    bool same = selector.hop_count == context->column->hop_count;
    for (size_t i = 0; i < selector.hop_count; i++) {
        *found &= selector.hops[i].kind == HOP_MEMBER;
        same = same && selector.hops[i].number == context->column->hops[i].number;
    }
    *found &= !same;
    return OK;
}

/* Sets `*found` if `in` is at a selector and an operator. */
static enum status find_test(struct step_text in, const struct field *schema, bool *found,
                             struct error *error)
{
    struct selector selector;
    enum status status = selector_parse(&in, schema, " " OPERATOR_BYTES, &selector, error);
    step_skip_spaces(&in);
    *found = status == OK && step_sees_any(&in, OPERATOR_BYTES);
    return status == ERR_NOT_FOUND ? OK : status;
}

/* SQL's `x and b=2` or `x or b=2`. */
struct second_test {
    const char *joint; /* the step that it stands for; NULL if the value is not like that */
    size_t first_end;  /* in the step's text */
    struct span text;
};

static enum status find_second_test(const struct step_text *in, const struct field *schema,
                                    struct span value, struct second_test *test,
                                    struct error *error)
{
    struct step_text rest = {in->step, value, .arena = in->arena};
    for (bool found = false; !found && !step_at_end(&rest);) {
        step_skip_to(&rest, " ");
        size_t first_end = (size_t)(value.data - in->text.data) + rest.at;
        step_skip_spaces(&rest);
        struct step_text ahead = rest;
        step_skip_to(&ahead, " ");
        struct span word = step_since(&ahead, rest.at);
        step_skip_spaces(&ahead);
        bool is_and = text_is_word(word, "and");
        if (is_and || text_is_word(word, "or"))
            TRY(find_test(ahead, schema, &found, error));
        if (found)
            *test = (struct second_test){is_and ? "/where/" : "/or/", first_end, step_rest(&ahead)};
    }
    return OK;
}

enum status unquoted_value_check(const struct step_text *in, const struct unquoted_context *context,
                                 struct span value, struct error *error)
{
    bool is_column = false;
    if (context->column)
        TRY(find_other_column(in, context, value, &is_column, error));
    struct second_test second = {0};
    TRY(find_second_test(in, context->schema, value, &second, error));

    struct buffer advice = {0};
    if (text_is_word(value, "null")) {
        append_start(in, context->selector_end, &advice);
        buffer_append_text(&advice, context->relation == RELATION_UNEQUAL ? "!= for not null"
                                                                          : "= for null");
    } else if (is_column) {
        append_start(in, context->operator_end, &advice);
        buffer_append_text(&advice, "$.");
        percent_encode(value, &advice);
        buffer_append_text(&advice, " for that column");
    } else if (second.joint) {
        append_start(in, second.first_end, &advice);
        buffer_append_text(&advice, second.joint);
        percent_encode(second.text, &advice);
        buffer_append_text(&advice, " for two tests");
    } else if (first_of(value, SEPARATORS)) {
        append_as_several(in, context, value, &advice);
    } else {
        return OK;
    }
    buffer_printf(&advice, ", or %s/", in->step);
    append_as_text(in, value, &advice);

    const char *text = buffer_string(&advice);
    enum status status = text ? step_mistake(in, (size_t)(value.data - in->text.data), error,
                                             "ambiguous: write %s/%s for this text", in->step, text)
                              : error_memory(error);
    buffer_release(&advice);
    return status;
}
