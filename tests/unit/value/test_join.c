#include "../support.h"

#include "base/buffer.h"
#include "value/join.h"

#define ROWS 150
#define NULL_SLOT (ROWS - 1)
#define MOST_COLUMNS 140

static struct span random_text(struct arena *arena, size_t longest)
{
    size_t size = random_below(longest + 1);
    uint8_t *text = arena_alloc(arena, size, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (uint8_t)(1 + random_below(STRIP_END - 1));
    return (struct span){text, size};
}

static struct column_text random_column(struct arena *arena, size_t longest, size_t rarity)
{
    struct span *cells = ARENA_ARRAY(arena, struct span, ROWS);
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, ROWS);
    size_t nulls = 0;
    for (size_t row = 0; row < ROWS; row++) {
        cells[row] = random_text(arena, longest);
        slots[row] = random_below(rarity) ? NULL_SLOT : (uint32_t)random_below(ROWS);
        nulls += slots[row] == NULL_SLOT;
    }
    if (!random_below(2 * rarity))
        return join_column(cells, NULL, ROWS);
    struct column_text column = join_column(cells, slots, ROWS);
    column.nulls = nulls;
    column.null_slot = NULL_SLOT;
    return column;
}

static void pad_column(struct column_text *column, struct span glue, struct arena *arena)
{
    column->longest = join_column(column->cells, NULL, ROWS).longest;
    join_pad(column, ROWS, glue, arena_alloc(arena, join_pad_bytes(column, ROWS, glue), 1));
}

static void check_random_rows(size_t longest_cell, size_t longest_glue, size_t rarity)
{
    size_t count = 1 + random_below(random_below(2) ? 5 : MOST_COLUMNS);
    struct arena arena = {0};
    struct column_text columns[MOST_COLUMNS];
    struct span glue[MOST_COLUMNS + 1] = {random_text(&arena, longest_glue)};
    size_t total = ROWS * glue[0].size;
    for (size_t i = 0; i < count; i++) {
        columns[i] = random_column(&arena, longest_cell, rarity);
        glue[i + 1] = random_text(&arena, longest_glue);
        if (columns[i].slots && longest_cell <= LONGEST_PADDED_CELL && random_below(2))
            pad_column(&columns[i], glue[i + 1], &arena);
        total += columns[i].bytes + ROWS * glue[i + 1].size;
    }
    struct error error;
    uint32_t starts[ROWS + 1];
    uint8_t *out = malloc(total + SLACK);
    assert_int_equal(join_rows(columns, glue, count, ROWS, &arena, out, starts, &error), OK);

    struct buffer expected = {0};
    for (size_t row = 0; row < ROWS; row++) {
        assert_int_equal(starts[row], expected.size);
        buffer_append_span(&expected, glue[0]);
        for (size_t i = 0; i < count; i++) {
            buffer_append_span(&expected,
                               columns[i].cells[columns[i].slots ? columns[i].slots[row] : row]);
            buffer_append_span(&expected, glue[i + 1]);
        }
    }
    assert_int_equal(starts[ROWS], total);
    assert_true(span_equal((struct span){out, total}, buffer_span(&expected)));
    buffer_release(&expected);
    free(out);
    arena_release(&arena);
}

static void rows_match_a_plain_loop(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        for (size_t longest = 1; longest < 400; longest *= 2) {
            check_random_rows(longest, 1, 1);
            check_random_rows(longest, 1, 20);
            check_random_rows(longest, 40, 1);
            check_random_rows(longest, 40, 20);
        }
    }
}

static void cells_are_enclosed(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        struct arena arena = {0};
        struct error error;
        struct span before = random_text(&arena, WORD_BYTES),
                    after = random_text(&arena, WORD_BYTES);
        struct span texts[ROWS], cells[ROWS];
        for (size_t i = 0; i < ROWS; i++)
            texts[i] = cells[i] = random_text(&arena, 2 * i);
        assert_int_equal(join_enclose(before, after, cells, ROWS, &arena, &error), OK);
        for (size_t i = 0; i < ROWS; i++) {
            struct buffer expected = {0};
            buffer_append_span(&expected, before);
            buffer_append_span(&expected, texts[i]);
            buffer_append_span(&expected, after);
            assert_true(span_equal(cells[i], buffer_span(&expected)));
            buffer_release(&expected);
        }
        arena_release(&arena);
    }
}

static void strips_are_interleaved(void **state)
{
    (void)state;
    enum {
        STRIPS = 3
    };
    struct arena arena = {0};
    struct span pieces[STRIPS][ROWS], row_end = random_text(&arena, 3);
    struct buffer text = {0}, expected = {0};
    size_t starts[STRIPS];
    for (size_t i = 0; i < STRIPS; i++) {
        starts[i] = text.size;
        for (size_t row = 0; row < ROWS; row++) {
            pieces[i][row] = random_text(&arena, 2 * row);
            buffer_append_span(&text, pieces[i][row]);
            buffer_append_byte(&text, STRIP_END);
        }
    }
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0; i < STRIPS; i++)
            buffer_append_span(&expected, pieces[i][row]);
        buffer_append_span(&expected, row_end);
    }
    FOR_EACH_CPU_LEVEL {
        size_t offsets[STRIPS];
        memcpy(offsets, starts, sizeof offsets);
        uint8_t *out = arena_zeroed(&arena, expected.size + SLACK, 1);
        join_strips(text.data, offsets, STRIPS, ROWS, row_end, out);
        assert_memory_equal(out, expected.data, expected.size);
    }
    buffer_release(&text);
    buffer_release(&expected);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_match_a_plain_loop),
        cmocka_unit_test(cells_are_enclosed),
        cmocka_unit_test(strips_are_interleaved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
