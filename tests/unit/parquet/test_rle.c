#include "packing.h"
#include "parquet/rle.h"
#include "support.h"

#define VALUES 4000
#define LONGEST_RUN 600

/* Bytes with SLACK behind them. */
#define RUNS(width, ...)                                                                           \
    (&(struct rle_runs){                                                                           \
        {(const uint8_t[2 * SLACK]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})}, width})
#define START (&(struct rle_position){0})

static void reads_the_example_of_the_specification(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        uint8_t levels[11 + SLACK];
        assert_true(rle_read_u8(RUNS(3, 0x03, 0x88, 0xc6, 0xfa, 0x06, 0x05), START, 11, levels));
        assert_memory_equal(levels, ((uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7, 5, 5, 5}), 11);
    }
}

/* Fills at least VALUES of `numbers`, and encodes them in runs of both kinds and of all lengths. */
static void make_runs(unsigned width, uint64_t *numbers, struct buffer *out)
{
    for (size_t done = 0; done < VALUES;) {
        size_t count = 1 + random_below(random_below(4) ? 20 : LONGEST_RUN);
        bool packed = random_below(2);
        count = packed ? (count + 7) / 8 * 8 : count;
        for (size_t i = 0; i < count; i++)
            numbers[done + i] = packed || i == 0 ? low_bits(random_u64(), width) : numbers[done];
        put_varint(out, packed ? count / 4 + 1 : count * 2);
        if (packed)
            put_packed(out, numbers + done, count, width);
        else
            buffer_append(out, &numbers[done], (width + 7) / 8);
        done += count;
    }
}

static void check_levels(const struct rle_runs *runs, struct rle_position from, size_t count,
                         const uint64_t *numbers)
{
    uint8_t levels[LONGEST_RUN + SLACK];
    struct rle_position position = from;
    assert_true(rle_read_u8(runs, &position, count, levels));
    struct rle_tally expected = {.level = (uint8_t)numbers[0]};
    struct rle_tally tally = expected;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(levels[i], numbers[i]);
        expected.matches += numbers[i] == expected.level;
        expected.highest = MAX(expected.highest, levels[i]);
    }
    assert_true(rle_tally(runs, &from, count, &tally));
    assert_int_equal(tally.matches, expected.matches);
    assert_int_equal(tally.highest, expected.highest);
}

static void check_in_uneven_steps(const struct rle_runs *runs, const uint64_t *numbers)
{
    struct rle_position position = {0};
    for (size_t done = 0, count; done < VALUES; done += count) {
        count = random_below(random_below(2) ? 12 : LONGEST_RUN);
        count = MIN(count, VALUES - done);
        if (runs->bit_width <= 8)
            check_levels(runs, position, count, numbers + done);

        uint32_t values[LONGEST_RUN + SLACK];
        struct rle_position copy = position;
        assert_true(rle_read_u32(runs, &copy, count, values));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(values[i], numbers[done + i]);
        assert_true(rle_skip(runs, &position, count));
        position = random_below(2) ? position : copy;
    }
}

static void reads_every_width_from_any_place(void **state)
{
    (void)state;
    for (unsigned width = 0; width <= 32; width++) {
        static uint64_t numbers[VALUES + LONGEST_RUN];
        struct buffer bytes = {0};
        make_runs(width, numbers, &bytes);
        FOR_EACH_CPU_LEVEL {
            check_in_uneven_steps(&(struct rle_runs){buffer_span(&bytes), width}, numbers);
        }
        buffer_release(&bytes);
    }
}

static void reads_a_last_group_without_padding(void **state)
{
    (void)state;
    uint32_t values[3 + SLACK];
    const struct rle_runs *runs = RUNS(8, 0x03, 7, 9);
    assert_true(rle_read_u32(runs, START, 2, values));
    assert_memory_equal(values, ((uint32_t[]){7, 9}), 2 * sizeof *values);
    assert_false(rle_read_u32(runs, START, 3, values));
}

static void refuses_runs_that_end_early(void **state)
{
    (void)state;
    assert_false(rle_skip(RUNS(1, 0x08, 1), START, 5));
    assert_false(rle_skip(RUNS(9, 0x08, 1), START, 1));
    assert_false(rle_skip(RUNS(1, 0x80), START, 1));
    assert_false(rle_skip(RUNS(1, 0, 0, 0, 0, 1, 1), START, 1));
}

static void counts_billions_by_the_run(void **state)
{
    (void)state;
    size_t matches = 1;
    assert_true(rle_count(RUNS(1, 0xfe, 0xff, 0xff, 0xff, 0x0f, 1), START, INT32_MAX, 1, &matches));
    assert_int_equal(matches, (size_t)INT32_MAX + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_example_of_the_specification),
        cmocka_unit_test(reads_every_width_from_any_place),
        cmocka_unit_test(reads_a_last_group_without_padding),
        cmocka_unit_test(refuses_runs_that_end_early),
        cmocka_unit_test(counts_billions_by_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
