/* Targets for what writers put in a footer's key-value pairs. */
#include "fuzz.h"
#include "parquet/convention/arrow_schema.h"
#include "value/scalar/period.h"
#include "value/type_name.h"
#include "value/zone_names.h"

static size_t count_fields(const struct arrow_field *field)
{
    size_t count = 1;
    struct digest touched = {0};
    digest_add_span(&touched, field->name);
    digest_add_span(&touched, field->zone);
    digest_add_span(&touched, field->extension);
    digest_add_span(&touched, field->extension_metadata);
    REQUIRE(field->unit <= ARROW_NANOS);
    for (size_t i = 0; i < field->child_count; i++)
        count += count_fields(&field->children[i]);
    return count;
}

/* The input is an IPC message, which a footer would hold in base64. */
void fuzz_arrow(struct span input)
{
    struct arena arena = {0};
    struct arrow_field root;
    struct error error;
    if (arrow_schema_parse(input, &arena, &root, &error) == OK)
        REQUIRE(count_fields(&root) <= input.size);
    arena_release(&arena);
}

/* The input is a frequency, SEPARATOR and the text of a period. */
void fuzz_period(struct span input)
{
    struct cursor in = cursor_over(input);
    struct type type = {TYPE_PERIOD, .physical = PHYSICAL_INT64};
    if (!frequency_parse(fuzz_take_until(&in, SEPARATOR), &type.frequency))
        return;
    struct span text = cursor_rest(&in);
    int64_t ordinals[1 + SLACK / sizeof(int64_t)] = {0};
    bool parsed = period_parse(type.frequency, text, ordinals);
    if (!parsed && text.size)
        memcpy(ordinals, text.data, MIN(text.size, sizeof *ordinals));

    struct arena arena = {0};
    struct error error;
    struct span cell;
    enum status status =
        scalar_write(&type, &(struct scalar_options){0}, ordinals, 1, &arena, &cell, &error);
    REQUIRE(!parsed || (status == OK && span_equal(cell, text)));
    arena_release(&arena);
}

/* The input is the name of a zone. */
void fuzz_zone(struct span input)
{
    const struct time_zone *zone;
    const struct time_zone *again;
    struct error error;
    if (zone_find(input, &zone, &error) != OK || !zone)
        return;
    REQUIRE(zone_find(span_of(zone_name(zone)), &again, &error) == OK && again == zone);
}

/* In Thrift, a struct's next field if that is binary. */
static void append_binary(struct buffer *out, struct span bytes)
{
    buffer_append_byte(out, 0x18);
    for (size_t size = bytes.size; size; size >>= 7)
        buffer_append_byte(out, (uint8_t)(size | 0x80));
    buffer_append_byte(out, 0);
    buffer_append_span(out, bytes);
}

/*
 * The input is a FileMetaData without its last byte, a key and a value, with SEPARATOR between
 * them. Unlike in fuzz_footer(), the value can change its length and still be found.
 */
void fuzz_pair(struct span input)
{
    struct cursor in = cursor_over(input);
    struct buffer bytes = {0};
    buffer_append_span(&bytes, fuzz_take_until(&in, SEPARATOR));
    buffer_append_text(&bytes, "\x09\x0a\x1c"); /* field 5, a list of one struct */
    append_binary(&bytes, fuzz_take_until(&in, SEPARATOR));
    append_binary(&bytes, cursor_rest(&in));
    buffer_append(&bytes, "\0", 2);

    struct footer footer = {0};
    struct error error;
    if (footer_parse(&footer, buffer_span(&bytes), &error) == OK) {
        type_name_append(&footer.root, &bytes);
        field_add_to_digest(&footer.root, &(struct digest){0});
    }
    footer_release(&footer);
    buffer_release(&bytes);
}
