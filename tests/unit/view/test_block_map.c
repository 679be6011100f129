#include "../support.h"

#include "view/block_map.h"

static struct map_range *claim(struct block_map *map, uint64_t horizon)
{
    uint64_t offset;
    return block_map_claim(map, horizon, &offset);
}

/* One part of 100 rows, whose halves are both running. */
static void start_halves(struct block_map *map, struct map_range **first, struct map_range **second)
{
    block_map_init(map);
    map->part_count = 1;
    *first = claim(map, UINT64_MAX);
    (*first)->opened = true;
    (*first)->end_row = 100;
    block_map_split(map, *first, 50);
    *second = claim(map, UINT64_MAX);
    assert_null(claim(map, UINT64_MAX));
}

static void find(struct block_map *map, struct map_range *range, uint64_t row, uint32_t bytes)
{
    const struct block block = {.first_row = range->first_row, .end_row = row, .bytes = bytes};
    assert_true(block_map_add(map, range, &block, 1));
    range->first_row = row;
}

static void blocks_become_known_in_row_order(void **state)
{
    (void)state;
    struct block_map map;
    struct map_range *first, *second;
    start_halves(&map, &first, &second);
    find(&map, second, 100, 7);
    block_map_yield(&map, second, NULL);
    assert_int_equal(map.known_bytes, 0);

    find(&map, first, 50, 5);
    block_map_yield(&map, first, NULL);
    assert_true(block_map_is_complete(&map));
    assert_int_equal(map.known_bytes, 12);
    assert_int_equal(block_map_find(&map, 4), 0);
    assert_int_equal(block_map_find(&map, 5), 1);
    assert_int_equal(block_map_find(&map, 12), 2);
    block_map_release(&map);
}

static void cancelled_work_is_kept(void **state)
{
    (void)state;
    struct block_map map;
    struct map_range *first, *second;
    start_halves(&map, &first, &second);
    find(&map, first, 20, 5);
    block_map_yield(&map, first, &(struct error){.status = ERR_CANCELLED});
    assert_int_equal(map.known_bytes, 5);
    assert_null(claim(&map, 5));
    assert_int_equal(claim(&map, 6)->first_row, 20);
    block_map_release(&map);
}

static void only_the_datas_faults_last(void **state)
{
    (void)state;
    const enum status causes[] = {ERR_IO, ERR_MEMORY, ERR_CORRUPT};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct block_map map;
        struct map_range *first, *second;
        start_halves(&map, &first, &second);
        block_map_yield(&map, first, &(struct error){.status = causes[i]});
        assert_non_null(block_map_failure(&map));
        block_map_forgive(&map);
        assert_int_equal(block_map_has_work(&map, UINT64_MAX), causes[i] != ERR_CORRUPT);
        block_map_release(&map);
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
