/* Derived fields that take one element from each list or map. A missing element is null. */
#pragma once

#include "value/field.h"
#include "value/scalar.h"

/* Element `*index` of `list`, from the end if that is negative. `*index` must outlive the field. */
MUST_CHECK enum status pick_by_index(const struct field *list, const int64_t *index,
                                     struct arena *arena, struct field *picked,
                                     struct error *error);

/* The last value in `map` whose key has the text `key`. Both must outlive the field. */
MUST_CHECK enum status pick_by_key(const struct field *map, struct span key,
                                   const struct scalar_options *options, struct arena *arena,
                                   struct field *picked, struct error *error);

/* Whether a field was made by one of these functions. Its `input` is then the list or map. */
bool pick_is(const struct field *field);

/* The same pick as `pick`, from another list or map. */
MUST_CHECK enum status pick_again(const struct field *pick, const struct field *collection,
                                  struct arena *arena, struct field *picked, struct error *error);

/* A list's element, or a map's value. */
static inline const struct field *pick_element_of(const struct field *collection)
{
    return &collection->children[collection->child_count - 1];
}

/* The elements of `depth` lists or maps, one within the other. */
static inline const struct field *pick_elements_at(const struct field *field, size_t depth)
{
    while (depth--)
        field = pick_element_of(field);
    return field;
}
