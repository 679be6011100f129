#include "../support.h"

#include "view/survey.h"

static struct stretch *claim(struct survey *survey, uint64_t horizon)
{
    struct error error;
    struct stretch *stretch = NULL;
    uint64_t offset;
    assert_int_equal(survey_claim(survey, horizon, &stretch, &offset, &error), OK);
    return stretch;
}

/* One part of 100 rows, whose halves are both running. */
static void start_halves(struct survey *survey, struct stretch **first, struct stretch **second)
{
    survey_init(survey);
    survey->part_count = 1;
    *first = claim(survey, UINT64_MAX);
    (*first)->opened = true;
    (*first)->end_row = 100;
    survey_split(survey, *first, 50);
    *second = claim(survey, UINT64_MAX);
    assert_null(claim(survey, UINT64_MAX));
}

static void find(struct survey *survey, struct stretch *stretch, uint64_t row, uint32_t bytes)
{
    const struct block block = {.first_row = stretch->first_row, .end_row = row, .bytes = bytes};
    assert_true(survey_add(survey, stretch, &block, 1, SPAN_LITERAL("e")));
    stretch->first_row = row;
}

static void blocks_become_known_in_row_order(void **state)
{
    (void)state;
    struct survey survey;
    struct stretch *first, *second;
    start_halves(&survey, &first, &second);
    find(&survey, second, 100, 7);
    survey_yield(&survey, second, OK);
    assert_int_equal(survey.known_bytes, 0);

    find(&survey, first, 50, 5);
    survey_yield(&survey, first, OK);
    assert_true(survey_is_complete(&survey));
    assert_int_equal(survey.known_bytes, 12);
    assert_int_equal(survey_find(&survey, 4), 0);
    assert_int_equal(survey_find(&survey, 5), 1);
    assert_int_equal(survey_find(&survey, 12), 2);

    struct stretch *finished = survey_take_unsaved(&survey);
    assert_int_equal(finished->entries.size, 2);
    survey_saved(&survey, finished);
    survey_release(&survey);
}

static void cancelled_work_is_kept(void **state)
{
    (void)state;
    struct survey survey;
    struct stretch *first, *second;
    start_halves(&survey, &first, &second);
    find(&survey, first, 20, 5);
    survey_yield(&survey, first, ERR_CANCELLED);
    assert_int_equal(survey.known_bytes, 5);
    assert_null(claim(&survey, 5));
    assert_int_equal(claim(&survey, 6)->first_row, 20);
    survey_release(&survey);
}

static void only_the_datas_faults_last(void **state)
{
    (void)state;
    const enum status causes[] = {ERR_IO, ERR_MEMORY, ERR_CORRUPT};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct survey survey;
        struct stretch *first, *second;
        start_halves(&survey, &first, &second);
        survey_yield(&survey, first, FAIL(&first->failure, causes[i], "fault"));
        assert_non_null(survey_failure(&survey));
        survey_forgive(&survey);
        assert_int_equal(survey_has_work(&survey, UINT64_MAX), causes[i] != ERR_CORRUPT);
        survey_release(&survey);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_become_known_in_row_order),
        cmocka_unit_test(cancelled_work_is_kept),
        cmocka_unit_test(only_the_datas_faults_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
