#include "../support.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "view/store.h"

static char folder[] = "/tmp/parquetfs-store-XXXXXX";
static size_t stored_bytes;

static int add_up(const char *path, const struct stat *facts, int kind)
{
    (void)path;
    stored_bytes += kind == FTW_F ? (size_t)facts->st_size : 0;
    return facts->st_mode & 077;
}

static int damage(const char *path, const struct stat *facts, int kind)
{
    int descriptor = kind == FTW_F ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return 0;
    return pwrite(descriptor, "?", 1, facts->st_size - 1) != 1 || close(descriptor) != 0;
}

static int remove_path(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static bool holds(struct digest key, struct span expected)
{
    struct buffer loaded = {0};
    bool same = store_load(&(struct store){.folder = folder}, key, &loaded) &&
                span_equal(buffer_span(&loaded), expected);
    buffer_release(&loaded);
    return same;
}

static void a_damaged_entry_is_absent(void **state)
{
    (void)state;
    struct digest key = {1, 2};
    struct buffer loaded = {0};
    store_save(&(struct store){.folder = folder}, key, SPAN_LITERAL("sizes"));
    assert_true(holds(key, SPAN_LITERAL("sizes")));
    assert_int_equal(ftw(folder, damage, 4), 0);
    assert_false(store_load(&(struct store){.folder = folder}, key, &loaded));
}

static void the_folder_is_private_and_bounded(void **state)
{
    (void)state;
    struct span data = {calloc(MIB, 1), MIB};
    struct digest key = {0};
    for (; key.high < 40; key.high++)
        store_save(&(struct store){.folder = folder}, key, data);
    assert_int_equal(ftw(folder, add_up, 4), 0);
    assert_in_range(stored_bytes, 8 * MIB, 18 * MIB);
    free((void *)data.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_entry_is_absent),
        cmocka_unit_test(the_folder_is_private_and_bounded),
    };
    if (!mkdtemp(folder))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(folder, remove_path, 4, FTW_DEPTH | FTW_PHYS) != 0 || failures;
}
