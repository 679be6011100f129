#include "table/steps/pick.h"

#include "value/plain_text.h"

struct key_derivation {
    struct derivation derivation;
    const struct scalar_options *options;
};

/* `picks` has, for each entry of `input` and then for null, a row of the elements or their end. */
static enum status take_picks(const struct field *field, const struct vector *input,
                              const uint32_t *picks, struct arena *arena, struct vector *out,
                              struct error *error)
{
    if (input->slots) {
        uint32_t *by_row = ARENA_ARRAY(arena, uint32_t, input->rows);
        if (!by_row)
            return arena_error(arena, error);
        for (size_t row = 0; row < input->rows; row++)
            by_row[row] = picks[input->slots[row]];
        picks = by_row;
    }
    const struct vector *elements = &input->children[input->field->child_count - 1];
    TRY(vector_take(elements, picks, input->rows, arena, out, error));
    out->field = field;
    return OK;
}

static enum status apply_index(const struct field *field, const struct vector *lists,
                               struct arena *arena, struct vector *out, struct error *error)
{
    if (!lists->entries)
        return vector_of_nulls(field, lists->rows, arena, out, error);
    uint32_t *picks = ARENA_ARRAY(arena, uint32_t, lists->entries + 1);
    if (!picks)
        return arena_error(arena, error);

    int64_t index = load_i64(field->argument.data, 0);
    uint32_t missing = (uint32_t)lists->children[0].rows;
    for (size_t i = 0; i < lists->entries; i++) {
        int64_t length = lists->offsets[i + 1] - lists->offsets[i];
        int64_t position = index < 0 ? length + index : index;
        picks[i] =
            position >= 0 && position < length ? lists->offsets[i] + (uint32_t)position : missing;
    }
    picks[lists->entries] = missing;
    return take_picks(field, lists, picks, arena, out, error);
}

static enum status apply_key(const struct field *field, const struct vector *maps,
                             struct arena *arena, struct vector *out, struct error *error)
{
    if (!maps->entries)
        return vector_of_nulls(field, maps->rows, arena, out, error);
    uint32_t *picks = ARENA_ARRAY(arena, uint32_t, maps->entries + 1);
    if (!picks)
        return arena_error(arena, error);

    const struct key_derivation *lookup =
        CONTAINER_OF(field->derivation, const struct key_derivation, derivation);
    struct vector keys = maps->children[0];
    struct span *texts = NULL;
    TRY(vector_trim(&keys, arena, error));
    TRY(plain_text_of_entries(&keys, lookup->options, arena, &texts, error));

    uint32_t missing = (uint32_t)maps->children[1].rows;
    for (size_t i = 0; i < maps->entries; i++) {
        picks[i] = missing;
        for (uint32_t row = maps->offsets[i]; row < maps->offsets[i + 1]; row++) {
            size_t entry = vector_entry(&keys, row);
            if (entry < keys.entries && span_equal(texts[entry], field->argument))
                picks[i] = row;
        }
    }
    picks[maps->entries] = missing;
    return take_picks(field, maps, picks, arena, out, error);
}

enum status pick_again(const struct field *pick, const struct field *collection,
                       struct arena *arena, struct field *picked, struct error *error)
{
    struct field *input = ARENA_ARRAY(arena, struct field, 1);
    if (!input)
        return arena_error(arena, error);
    *input = *collection;

    struct field element = *pick_element_of(collection);
    element.nullable = true;
    element.origin = ORIGIN_DERIVED;
    element.derivation = pick->derivation;
    element.argument = pick->argument;
    element.input = input;
    *picked = element;
    return OK;
}

enum status pick_by_index(const struct field *list, const int64_t *index, struct arena *arena,
                          struct field *picked, struct error *error)
{
    static const struct derivation derivation = {"list index", apply_index};
    struct field pick = {
        .derivation = &derivation,
        .argument = {(const uint8_t *)index, sizeof *index},
    };
    return pick_again(&pick, list, arena, picked, error);
}

enum status pick_by_key(const struct field *map, struct span key,
                        const struct scalar_options *options, struct arena *arena,
                        struct field *picked, struct error *error)
{
    struct key_derivation *lookup = ARENA_ARRAY(arena, struct key_derivation, 1);
    if (!lookup)
        return arena_error(arena, error);
    *lookup = (struct key_derivation){{"map key", apply_key}, options};
    struct field pick = {.derivation = &lookup->derivation, .argument = key};
    return pick_again(&pick, map, arena, picked, error);
}

bool pick_is(const struct field *field)
{
    return field->origin == ORIGIN_DERIVED &&
           (field->derivation->apply == apply_index || field->derivation->apply == apply_key);
}
