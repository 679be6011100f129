#include "../support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/waiter.h"

#define VALUE_BYTES (100 * KIB)
#define ROOM_FOR(count) ((count) * (VALUE_BYTES + VALUE_BYTES / 4))

static atomic_int fills, destroyed;
static atomic_bool held_up, filling;
static int refusal;

static void destroy(void *data)
{
    destroyed++;
    free(data);
}

static enum status fill(void *context, struct cache_value *value, struct error *error)
{
    if (context == &refusal)
        return FAIL(error, ERR_IO, "no");
    for (filling = context != NULL; filling; filling = held_up)
        usleep(20000);
    fills++;
    *value = (struct cache_value){malloc(1), VALUE_BYTES};
    return OK;
}

static struct cache_key key(uint64_t number)
{
    static const struct cache_type type = {fill, destroy};
    return (struct cache_key){&type, .minor = number};
}

static struct cache_entry *pin(struct cache *cache, uint64_t number)
{
    struct error error;
    struct cache_entry *entry = NULL;
    assert_int_equal(cache_get(cache, key(number), NULL, &entry, &error), OK);
    return entry;
}

static void use(struct cache *cache, uint64_t number, enum cache_hint hint)
{
    struct cache_entry *entry = pin(cache, number);
    cache_release(&entry, hint);
}

static void evicts_the_least_recently_used(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = ROOM_FOR(2)});
    use(cache, 1, CACHE_KEEP);
    use(cache, 2, CACHE_KEEP);
    use(cache, 1, CACHE_KEEP);
    use(cache, 3, CACHE_KEEP);
    assert_true(cache_contains(cache, key(1)));
    assert_false(cache_contains(cache, key(2)));
    struct cache_stats stats = cache_stats(cache);
    assert_int_equal(stats.hits, 1);
    assert_int_equal(stats.misses, 3);
    assert_int_equal(stats.evictions, 1);
    assert_true(stats.used <= stats.limit);
    cache_free(cache);
}

static void never_evicts_a_pinned_entry(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = 0});
    struct cache_entry *held = pin(cache, 1);
    use(cache, 2, CACHE_KEEP);
    assert_true(cache_contains(cache, key(1)));
    cache_release(&held, CACHE_KEEP);
    assert_int_equal(cache_stats(cache).used, 0);
    cache_free(cache);
}

static void a_scan_does_not_push_out_what_is_kept(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = ROOM_FOR(1000)});
    use(cache, 0, CACHE_KEEP);
    for (uint64_t number = 1; number < 5000; number++)
        use(cache, number, CACHE_SPENT);
    assert_true(cache_contains(cache, key(0)));
    assert_true(cache_stats(cache).used < ROOM_FOR(200));
    cache_free(cache);
}

static void a_value_goes_when_its_users_have_had_all_of_it(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = MIB});
    for (int third = 1; third <= 3; third++) {
        struct cache_entry *entry = pin(cache, 1);
        cache_release_share(&entry, (struct cache_share){1, 3});
        assert_int_equal(cache_contains(cache, key(1)), third < 3);
    }
    cache_free(cache);
}

static void what_is_due_outstays_the_rest_while_it_has_room(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){0});
    cache_set_room(cache, (struct cache_room){ROOM_FOR(2), ROOM_FOR(1)});
    use(cache, 1, CACHE_DUE);
    for (uint64_t number = 2; number < 10; number++)
        use(cache, number, CACHE_KEEP);
    assert_true(cache_contains(cache, key(1)));
    cache_set_room(cache, (struct cache_room){ROOM_FOR(2), 0});
    for (uint64_t number = 10; number < 14; number++)
        use(cache, number, CACHE_KEEP);
    assert_false(cache_contains(cache, key(1)));
    cache_free(cache);
}

static void a_failure_is_not_cached(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = MIB});
    struct cache_entry *entry = NULL;
    struct error error;
    assert_int_equal(cache_get(cache, key(1), &refusal, &entry, &error), ERR_IO);
    assert_false(cache_contains(cache, key(1)));
    use(cache, 1, CACHE_KEEP);
    cache_free(cache);
}

static void *get_slowly(void *cache)
{
    struct error error;
    struct cache_entry *entry = NULL;
    if (cache_get(cache, key(7), cache, &entry, &error) == OK)
        cache_release(&entry, CACHE_KEEP);
    return NULL;
}

static void threads_share_one_fill(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = MIB});
    pthread_t threads[8];
    fills = destroyed = 0;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, get_slowly, cache), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cache_free(cache);
    assert_int_equal(fills, 1);
    assert_int_equal(destroyed, 1);
}

static void one_who_waits_for_a_fill_can_give_up(void **state)
{
    (void)state;
    struct cache *cache = cache_new((struct budget){.usual = MIB});
    pthread_t filler;
    held_up = true;
    assert_int_equal(pthread_create(&filler, NULL, get_slowly, cache), 0);
    while (!cache_contains(cache, key(7)) || !filling)
        usleep(1000);

    struct error error;
    struct cache_entry *entry = NULL;
    struct waiter impatient = waiter_for(0);
    waiter_swap(&impatient);
    assert_int_equal(cache_get(cache, key(7), NULL, &entry, &error), ERR_CANCELLED);
    waiter_swap(NULL);
    held_up = false;
    pthread_join(filler, NULL);
    assert_true(cache_contains(cache, key(7)));
    cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evicts_the_least_recently_used),
        cmocka_unit_test(never_evicts_a_pinned_entry),
        cmocka_unit_test(a_scan_does_not_push_out_what_is_kept),
        cmocka_unit_test(a_value_goes_when_its_users_have_had_all_of_it),
        cmocka_unit_test(what_is_due_outstays_the_rest_while_it_has_room),
        cmocka_unit_test(one_who_waits_for_a_fill_can_give_up),
        cmocka_unit_test(a_failure_is_not_cached),
        cmocka_unit_test(threads_share_one_fill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
