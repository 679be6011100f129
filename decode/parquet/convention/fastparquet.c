/* fastparquet stores NumPy's arrays as they lie in memory. */
#include "parquet/convention/convention.h"
#include "value/calendar.h"
#include "value/conversion.h"

#define NOT_A_TIME INT64_MIN

static enum status apply_not_a_time(const struct field *field, const struct vector *input,
                                    struct arena *arena, struct vector *out, struct error *error)
{
    const struct type *type = &field->type;
    uint8_t marker[INT96_SIZE];
    instant_to_int96(instant_from_units(NOT_A_TIME, UNIT_NANOS), marker);
    if (type->physical == PHYSICAL_INT64)
        memcpy(marker, &(int64_t){NOT_A_TIME}, sizeof(int64_t));

    *out = *input;
    out->field = field;
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, input->rows);
    if (!slots)
        return arena_error(arena, error);
    for (size_t row = 0; row < input->rows; row++) {
        size_t entry = vector_entry(input, row);
        const uint8_t *value = type_bytes(type, input->values, entry).data;
        bool is_marker = load_u64(value, 0) == load_u64(marker, 0) &&
                         memcmp(value, marker, type_width(type)) == 0;
        slots[row] = (uint32_t)(is_marker ? input->entries : entry);
        if (is_marker)
            out->slots = slots;
    }
    /* Each entry is made into text, and a marker would take the slow way of a far date. */
    return out->slots == slots ? vector_compact(out, arena, out, error) : OK;
}

static enum status strip_padding(const struct field *field, const void *values, size_t count,
                                 void *out, struct error *error)
{
    (void)error;
    struct span *texts = out;
    for (size_t i = 0; i < count; i++) {
        texts[i] = type_bytes(&field->input->type, values, i);
        while (texts[i].size && !texts[i].data[texts[i].size - 1])
            texts[i].size--;
    }
    return OK;
}

static const struct derivation null_for_not_a_time = {"NaT", apply_not_a_time};
static const struct conversion from_padded = {{"padded", conversion_apply}, strip_padding};

static enum status adjust_leaf(struct adjuster *adjuster, struct field *field, const void *context)
{
    (void)context;
    /* It cannot write a time of day, so these are timedeltas, as in a categorical. */
    if (is_stored_as(field, TYPE_TIME, PHYSICAL_INT64))
        field->type = type_of_duration(type_unit_digits(field->type.unit));
    if (is_stored_as(field, TYPE_STRING, PHYSICAL_FIXED))
        return adjuster_derive(adjuster, field, &from_padded.derivation, TYPE_OF_STRING);
    /* With has_nulls="infer" or False, NaT stays in a required column. */
    if (field->nullable || (field->type.kind != TYPE_TIMESTAMP && !field->type.duration))
        return OK;
    TRY(adjuster_derive(adjuster, field, &null_for_not_a_time, field->type));
    field->nullable = true;
    return OK;
}

enum status convention_fastparquet(struct adjuster *adjuster)
{
    if (!footer_writer_is(adjuster->footer, "fastparquet"))
        return OK;
    return adjuster_each_leaf(adjuster, adjust_leaf, NULL);
}
