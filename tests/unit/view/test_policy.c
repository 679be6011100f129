#include "../support.h"

#include "view/block.h"
#include "view/policy.h"

static void the_budget_grows_only_by_default_and_only_as_needed(void **state)
{
    (void)state;
    const struct budget given = budget_make(256 * MIB, 64 * GIB, 2);
    const struct budget usual = budget_make(0, 64 * GIB, 2);
    const struct budget cramped = budget_make(0, GIB, 2);
    const struct memory_demand idle = {0}, some = {.pages = GIB}, much = {.pages = 99 * GIB};
    assert_int_equal(budget_cache_room(&usual, idle).all, 256 * MIB);
    assert_in_range(budget_cache_room(&usual, some).all, GIB, 2 * GIB);
    assert_int_equal(budget_cache_room(&usual, much).all, 8 * GIB);
    assert_int_equal(budget_cache_room(&given, much).all, 256 * MIB);
    assert_int_equal(budget_cache_room(&cramped, much).all, 256 * MIB);
}

static void tasks_take_their_memory_from_the_cache(void **state)
{
    (void)state;
    const struct budget budget = budget_make(256 * MIB, 0, 2);
    assert_int_equal(budget_cache_room(&budget, (struct memory_demand){.outside = 100 * MIB}).all,
                     156 * MIB);
    assert_in_range(budget_cache_room(&budget, (struct memory_demand){.largest = 400 * MIB}).all,
                    400 * MIB, 464 * MIB);
}

static void work_ahead_grows_with_a_streak_and_ends_with_it(void **state)
{
    (void)state;
    struct read_pattern pattern = {0};
    policy_follow(&pattern, 0, KIB, 9 * MIB);
    assert_int_equal(pattern.horizon, KIB);
    for (uint64_t offset = KIB; offset < 20 * MIB; offset += MIB)
        assert_true(policy_follow(&pattern, offset, offset + MIB, 9 * MIB));
    assert_int_equal(pattern.horizon, pattern.end + 9 * MIB);
    assert_false(policy_follow(&pattern, GIB, GIB + KIB, 9 * MIB));
    assert_int_equal(pattern.horizon, GIB + KIB);
}

static void all_windows_fit_the_budget(void **state)
{
    (void)state;
    const struct budget budget = budget_make(256 * MIB, 0, 32);
    for (size_t readers = 1; readers < 5000; readers *= 3)
        assert_true(readers * policy_window(&budget, readers, &(struct view_history){0}) <=
                    64 * MIB);
}

static void sizing_retains_only_its_share(void **state)
{
    (void)state;
    const struct budget budget = budget_make(300 * MIB, 0, 2);
    const struct map_purpose sizing = {.offset = GIB, .read_will_follow = true};
    struct view_history history = {.bytes_per_row = 1, .retained = 199 * MIB};
    assert_int_equal(policy_plan(&budget, &history, sizing).advice, ADVICE_WILL_NEED);
    history.costly_to_measure = true;
    assert_true(policy_plan(&budget, &history, sizing).render);
    history.retained = 200 * MIB;
    assert_false(policy_plan(&budget, &history, sizing).render);
    assert_int_equal(policy_plan(&budget, &history, sizing).advice, 0);
}

static void a_task_has_whole_batches_however_wide_the_rows(void **state)
{
    (void)state;
    const struct map_plan plan = {.bytes = BLOCK_BYTES};
    const struct row_estimate wide = {.text_bytes = 100 * KIB, .batch_rows = 300};
    assert_int_equal(policy_task_rows(&(struct view_history){0}, &plan, wide, UINT64_MAX), 300);
}

static void a_task_ends_with_a_row_group_that_is_near(void **state)
{
    (void)state;
    const struct row_range range = {1000, 9000};
    assert_int_equal(policy_task_end(range, 100, (struct row_range){0, 1140}), 1140);
    assert_int_equal(policy_task_end(range, 100, (struct row_range){1060, 5000}), 1060);
    assert_int_equal(policy_task_end(range, 100, (struct row_range){0, 5000}), 1100);
    assert_int_equal(policy_task_end(range, 7000, (struct row_range){0, 9000}), 9000);
}

static void a_need_comes_from_the_footer_until_a_task_has_been_seen(void **state)
{
    (void)state;
    const struct read_memory declared = {.pool_bytes = 100 * MIB};
    const struct row_estimate estimate = {0};
    assert_int_equal(policy_need(declared, estimate, (struct read_memory){0}).pinned, 100 * MIB);
    struct read_memory taken = {.pinned = 5 * MIB, .pool_bytes = 100 * MIB};
    assert_int_equal(policy_need(declared, estimate, taken).pinned, 5 * MIB);
    taken.pool_bytes = 10 * MIB;
    assert_int_equal(policy_need(declared, estimate, taken).pinned, 50 * MIB);
}

static void tasks_in_one_row_group_share_its_pages(void **state)
{
    (void)state;
    const struct budget budget = budget_make(GIB, 0, 2);
    struct task_need second = {MIB, 80 * MIB, 100 * MIB, .pool = {1, 0}};
    struct task_need first = {MIB, 80 * MIB, 100 * MIB, {1, 0}, &second};
    assert_int_equal(policy_total_need(&budget, &first), 102 * MIB);
    second.pool.low = 2;
    assert_int_equal(policy_total_need(&budget, &first), 162 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_grows_only_by_default_and_only_as_needed),
        cmocka_unit_test(tasks_take_their_memory_from_the_cache),
        cmocka_unit_test(work_ahead_grows_with_a_streak_and_ends_with_it),
        cmocka_unit_test(all_windows_fit_the_budget),
        cmocka_unit_test(sizing_retains_only_its_share),
        cmocka_unit_test(a_task_has_whole_batches_however_wide_the_rows),
        cmocka_unit_test(a_task_ends_with_a_row_group_that_is_near),
        cmocka_unit_test(a_need_comes_from_the_footer_until_a_task_has_been_seen),
        cmocka_unit_test(tasks_in_one_row_group_share_its_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
