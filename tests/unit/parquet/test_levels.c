#include "../support.h"

#include "parquet/levels.h"

#define ROOM 400
#define NULL_SLOT 777

/* An optional list of optional values: [1, null], null, [], [2]. */
static const uint8_t definition[ROOM] = {3, 2, 0, 1, 3};
static const uint8_t repetition[ROOM] = {0, 1, 0, 0, 0};
static const struct stored_levels list = {.defined = 1, .has_element = 2, .repeated = 1};

static void a_list_takes_shape(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        uint32_t slots[ROOM], offsets[ROOM];
        struct level_shape shape = KERNEL(levels_kernels)
                                       ->group((struct levels){5, definition, repetition},
                                               (struct level_scope){0}, list, slots, offsets);
        assert_true(shape.rows == 4 && shape.entries == 3 && shape.elements == 3 && !shape.broken);
        assert_memory_equal(slots, ((const uint32_t[]){0, 3, 1, 2}), 4 * sizeof *slots);
        assert_memory_equal(offsets, ((const uint32_t[]){0, 2, 2, 3}), 4 * sizeof *offsets);

        const uint32_t indices[ROOM] = {8, 9};
        assert_int_equal(
            KERNEL(levels_kernels)->spread(definition, 5, 2, 3, indices, NULL_SLOT, slots), 3);
        assert_memory_equal(slots, ((const uint32_t[]){8, NULL_SLOT, 9}), 3 * sizeof *slots);
    }
}

static void an_element_cannot_continue_an_empty_list(void **state)
{
    (void)state;
    const uint8_t empty_then_more[ROOM] = {1, 3};
    FOR_EACH_CPU_LEVEL {
        uint32_t slots[ROOM], offsets[ROOM];
        assert_true(KERNEL(levels_kernels)
                        ->group((struct levels){2, empty_then_more, repetition},
                                (struct level_scope){0}, list, slots, offsets)
                        .broken);
    }
}

/* Lists of lists, seen from the inner one, with runs of every length across a vector's end. */
static void inner_lists_match_a_plain_loop(void **state)
{
    (void)state;
    const struct stored_levels inner = {.defined = 201, .has_element = 202, .repeated = 2};
    for (size_t count = 0; count < 300; count++) {
        uint8_t definitions[ROOM] = {0}, repetitions[ROOM] = {0};
        uint32_t starts[ROOM], slots[ROOM], offsets[ROOM];
        bool present[ROOM] = {0};
        struct level_shape expected = {0};
        for (size_t i = 0; i < count; i++) {
            bool goes_on = i && definitions[i - 1] == 202 && random_below(1 + count % 40);
            repetitions[i] = goes_on ? 2 : (uint8_t)random_below(2);
            definitions[i] = goes_on ? 202 : (uint8_t)(199 + random_below(4));
            if (!goes_on && definitions[i] >= 200)
                present[expected.rows++] = definitions[i] >= 201;
            if (!goes_on && definitions[i] >= 201)
                starts[expected.entries++] = (uint32_t)expected.elements;
            expected.elements += definitions[i] == 202;
        }
        starts[expected.entries] = (uint32_t)expected.elements;
        FOR_EACH_CPU_LEVEL {
            struct level_shape shape =
                KERNEL(levels_kernels)
                    ->group((struct levels){count, definitions, repetitions},
                            (struct level_scope){1, 200}, inner, slots, offsets);
            assert_true(shape.rows == expected.rows && shape.entries == expected.entries &&
                        shape.elements == expected.elements && !shape.broken);
            assert_memory_equal(offsets, starts, (shape.entries + 1) * sizeof *offsets);
            for (size_t row = 0, entry = 0; row < shape.rows; row++)
                assert_int_equal(slots[row], present[row] ? entry++ : shape.entries);
        }
    }
}

static void nulls_spread_at_any_length(void **state)
{
    (void)state;
    uint8_t levels[ROOM];
    uint32_t indices[ROOM], slots[ROOM];
    for (size_t i = 0; i < ROOM; i++) {
        levels[i] = random_below(3) > 0;
        indices[i] = (uint32_t)random_below(NULL_SLOT);
    }
    FOR_EACH_CPU_LEVEL {
        for (size_t count = 0; count < 200; count++) {
            assert_int_equal(
                KERNEL(levels_kernels)->spread(levels, count, 0, 1, indices, NULL_SLOT, slots),
                count);
            size_t values = 0;
            for (size_t i = 0; i < count; i++)
                assert_int_equal(slots[i], levels[i] ? indices[values++] : NULL_SLOT);
            assert_int_equal(levels_count_from(levels, count, 1), values);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_takes_shape),
        cmocka_unit_test(an_element_cannot_continue_an_empty_list),
        cmocka_unit_test(inner_lists_match_a_plain_loop),
        cmocka_unit_test(nulls_spread_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
