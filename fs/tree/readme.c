/* README.txt: what a table folder answers to. It shows names of columns, and never a value. */

#include <ctype.h>

#include "base/percent.h"
#include "base/utf8.h"
#include "fs/tree/internal.h"
#include "value/escape.h"

#define LONGEST_EXAMPLE_NAME 60

static const char introduction[] =
    "This folder is a table. parquetfs makes its files from Parquet as you read them.\n"
    "\n"
    "  table.csv      every row; also table.tsv, table.txt (no header) and table.jsonl\n"
    "  summary.csv    each column's nulls, distinct values, range and histogram\n"
    "  schema.txt     the columns and their types; also metadata.json and schema.sql\n"
    "  columns/       a file for each column\n"
    "  sheets/        the rows for a spreadsheet program\n"
    "  files/COLUMN/  a file for each value of a binary or string column, such as an image\n"
    "\n"
    "Steps are folders that are not listed. Each leads to a folder like this one, so they\n"
    "chain. If a step has a mistake, its folder has only an error.txt.\n"
    "\n";

/* A, B, N and T stand for columns: any two, one of numbers and one of text. L is a list. */
static const struct {
    const char *path;
    const char *meaning;
} examples[] = {
    {"rows/1-10", "the first ten rows; rows/-10 is the last ten"},
    {"select/A,B", "these columns"},
    {"where/N>0", "compares; also =, !=, <, <= and >="},
    {"where/T~(?i)^[a-m]", "matches a pattern; *~text searches every column"},
    {"where/A=/or/B!=", "one is null, or the other is not"},
    {"sort/-N/rows/1-10", "the ten largest"},
    {"count/T", "how often each value occurs"},
    {"sample/10", "ten rows at random; sample/10,seed=7 is another ten"},
    {"each/L", "a row for each element of a list or map"},
};

static bool is_list(const struct field *field)
{
    return field->shape == SHAPE_LIST || field->shape == SHAPE_MAP;
}

static bool is_leaf(const struct field *field)
{
    return field->shape == SHAPE_LEAF;
}

static bool is_text(const struct field *field)
{
    return is_leaf(field) && field->type.kind == TYPE_STRING;
}

static bool is_number(const struct field *field)
{
    return is_leaf(field) && type_is_number(&field->type);
}

static bool suits_example(const struct field *schema, const struct field *field)
{
    uint32_t character;
    struct span rest = field->name;
    for (size_t size; rest.size && (size = utf8_decode(rest, &character)) && character;)
        rest = (struct span){rest.data + size, rest.size - size};
    return !field->hidden && rest.size == 0 && field->name.size > 0 &&
           field->name.size <= LONGEST_EXAMPLE_NAME && field_child(schema, field->name) == field;
}

/* The first suitable column after `skipped` that passes the test, or else `otherwise`. */
static const struct field *choose(const struct field *schema, bool (*test)(const struct field *),
                                  const struct field *skipped, const struct field *otherwise)
{
    for (size_t i = 0; i < schema->child_count; i++) {
        const struct field *field = &schema->children[i];
        if (field != skipped && test(field) && suits_example(schema, field))
            return field;
    }
    return otherwise;
}

/* As a selector, within a path, within a shell's single quotes. */
static void append_name(struct span name, struct buffer *out)
{
    bool is_plain = name.data[0] < '0' || name.data[0] > '9';
    for (size_t i = 0; i < name.size; i++)
        is_plain &= isalnum(name.data[i]) || name.data[i] == '_' || name.data[i] > INT8_MAX;
    if (is_plain) {
        buffer_append_span(out, name);
        return;
    }
    struct buffer quoted = {0};
    escape_append_quoted(name, &quoted);
    for (size_t i = 0; i < quoted.size; i++) {
        if (quoted.data[i] == '\'')
            buffer_append_text(out, "%27");
        else if (quoted.data[i] == '.')
            buffer_append_byte(out, '.');
        else
            percent_encode((struct span){quoted.data + i, 1}, out);
    }
    out->failed |= quoted.failed;
    buffer_release(&quoted);
}

void readme_write(const struct field *schema, struct buffer *out)
{
    static const char letters[] = "ABNTL";
    const struct field row = {.name = SPAN_LITERAL("_row")};
    const struct field *first = choose(schema, is_leaf, NULL, &row);
    const struct field *list = choose(schema, is_list, NULL, NULL);
    const struct field *columns[] = {first, choose(schema, is_leaf, first, &row),
                                     choose(schema, is_number, NULL, &row),
                                     choose(schema, is_text, NULL, first), list};
    buffer_append_text(out, introduction);
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (!list && strchr(examples[i].path, 'L')) {
            buffer_printf(out, "  # each/COLUMN/ makes %s\n", examples[i].meaning);
            continue;
        }
        buffer_append_text(out, "  cat '");
        for (const char *at = examples[i].path; *at; at++) {
            const char *letter = strchr(letters, *at);
            if (letter)
                append_name(columns[letter - letters]->name, out);
            else
                buffer_append_byte(out, (uint8_t)*at);
        }
        buffer_printf(out, "/table.csv'  # %s\n", examples[i].meaning);
    }
    buffer_append_text(out, "\nman parquetfs has the rest.\n");
}
