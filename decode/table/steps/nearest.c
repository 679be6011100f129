#include "table/steps/nearest.h"

#define COMPARED_BYTES 64

static uint8_t fold_case(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

/* Levenshtein's distance, or `bound` as soon as it is known to be no less. */
static size_t edit_distance(struct span a, struct span b, size_t bound)
{
    a.size = MIN(a.size, COMPARED_BYTES);
    b.size = MIN(b.size, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        size_t least = row[0];
        for (size_t j = 1; j <= b.size; j++) {
            size_t replacing = diagonal + (fold_case(a.data[i]) != fold_case(b.data[j - 1]));
            size_t adding = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replacing, adding);
            least = MIN(least, row[j]);
        }
        if (least >= bound)
            return bound;
    }
    return row[b.size];
}

struct nearest nearest_child(const struct field *parent, struct span name)
{
    struct nearest nearest = {.distance = SIZE_MAX};
    for (size_t i = 0; i < parent->child_count; i++) {
        size_t distance = edit_distance(name, parent->children[i].name, nearest.distance);
        if (distance < nearest.distance)
            nearest = (struct nearest){&parent->children[i], distance};
    }
    return nearest;
}
