#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "scalar_support.h"
#include "value/zone.h"

#define YEAR 31556952L
#define HEADER_SIZE 44

/* Compares at each change in some years from `start`, to the second, and at random. */
static void assert_like_libc(const struct time_zone *zone, const char *tz, time_t start,
                             time_t years)
{
    setenv("TZ", tz, 1);
    tzset();
    struct tm clock;
    for (time_t at = start; at < start + years * YEAR; at += YEAR / 11) {
        time_t before = at;
        time_t after = at + YEAR / 11;
        while (after - before > 1 && zone_offset(zone, before) != zone_offset(zone, after)) {
            time_t middle = before + (after - before) / 2;
            *(zone_offset(zone, middle) == zone_offset(zone, before) ? &before : &after) = middle;
        }
        const time_t instants[] = {before, after, start + (time_t)random_up_to_bits(40)};
        for (size_t i = 0; i < COUNT_OF(instants); i++)
            if (zone_offset(zone, instants[i]) != localtime_r(&instants[i], &clock)->tm_gmtoff)
                fail_msg("%s at %ld: found %d, expected %ld", tz, instants[i],
                         zone_offset(zone, instants[i]), clock.tm_gmtoff);
    }
}

static void system_zones_match_libc(void **state)
{
    (void)state;
    static const char *const names[] = {
        "Europe/Paris",        "Europe/Dublin",     "America/Nuuk", "America/Santiago",
        "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Gaza",    "Asia/Kolkata",
        "Pacific/Apia",        "Etc/GMT+12",        "UTC",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct time_zone *zone;
        struct error error;
        assert_int_equal(zone_load(names[i], &zone, &error), OK);
        assert_like_libc(zone, names[i], -130 * YEAR, 650);
        assert_int_equal(zone_offset(zone, INT64_MIN), zone_offset(zone, -200 * YEAR));
        assert_int_equal(zone_offset(zone, INT64_MAX),
                         zone_offset(zone, INT64_MAX % (400 * YEAR) + 400 * YEAR));
        zone_free(zone);
    }
}

static void append_big(struct buffer *file, uint32_t number)
{
    buffer_append(file, &(uint32_t){__builtin_bswap32(number)}, sizeof number);
}

/* A file with one type and one change, in 1970, to the type of that index. */
static struct buffer make_file(int32_t offset, uint8_t type_index, const char *rule)
{
    struct buffer file = {0};
    buffer_append(&file, (char[HEADER_SIZE]){"TZif2"}, HEADER_SIZE);
    buffer_append(&file, (char[HEADER_SIZE]){"TZif2"}, HEADER_SIZE - 3 * sizeof(uint32_t));
    for (int count = 0; count < 3; count++)
        append_big(&file, 1);
    buffer_append(&file, &(int64_t){0}, sizeof(int64_t));
    buffer_append_byte(&file, type_index);
    append_big(&file, (uint32_t)offset);
    buffer_append(&file, "\0\0", 3);
    buffer_printf(&file, "\n%s\n", rule);
    return file;
}

/* Consumes `file`. */
static enum status load_file(struct buffer file, struct time_zone **zone)
{
    char folder[] = "/tmp/parquetfs-zone-XXXXXX";
    char path[sizeof folder + sizeof "/Zone"];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/Zone", folder);
    FILE *stream = fopen(path, "wbe");
    assert_non_null(stream);
    assert_int_equal(fwrite(file.data, 1, file.size, stream), file.size);
    fclose(stream);
    buffer_release(&file);

    struct error error;
    setenv("TZDIR", folder, 1);
    enum status status = zone_load("Zone", zone, &error);
    unsetenv("TZDIR");
    unlink(path);
    rmdir(folder);
    return status;
}

static void every_form_of_rule_matches_libc(void **state)
{
    (void)state;
    static const char *const rules[] = {
        "AAA0BBB,J59,J300/0",
        "AAA0BBB,J60/-3:30,300/26",
        "<+00>0<+0030>-0:30:15,300,M2.5.3/100",
    };
    struct digest last = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct time_zone *zone;
        assert_int_equal(load_file(make_file(0, 0, rules[i]), &zone), OK);
        assert_like_libc(zone, rules[i], YEAR, 450);
        assert_false(digest_equal(zone_id(zone), last));
        last = zone_id(zone);
        zone_free(zone);
    }
}

static void summer_time_all_year(void **state)
{
    (void)state;
    struct time_zone *zone;
    assert_int_equal(load_file(make_file(-4 * 3600, 0, "EST5EDT,0/0,J365/25"), &zone), OK);
    for (int64_t at = YEAR; at < 3 * YEAR; at += 1800)
        assert_int_equal(zone_offset(zone, at), -4 * 3600);
    zone_free(zone);
}

static void bad_names_and_files_are_refused(void **state)
{
    (void)state;
    struct time_zone *zone;
    struct error error;
    static const char *const names[] = {"", "Europe", "Europe/Nowhere", "../zoneinfo/UTC",
                                        "zone.tab"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(zone_load(names[i], &zone, &error), ERR_USAGE);
    static const char *const rules[] = {"0", "<A", "AAA0BBB", "AAA0BBB,M13.1.0,J1",
                                        "AAA99BBB,J1,J9"};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        assert_int_equal(load_file(make_file(0, 0, rules[i]), &zone), ERR_USAGE);
    assert_int_equal(load_file(make_file(INT32_MIN, 0, ""), &zone), ERR_USAGE);
    assert_int_equal(load_file(make_file(0, 1, ""), &zone), ERR_USAGE);
    for (size_t size = 1, cut = 1; size; cut++) {
        struct buffer file = make_file(0, 0, "AAA0BBB,J1,J99");
        size = file.size -= cut;
        assert_int_equal(load_file(file, &zone), ERR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(system_zones_match_libc),
        cmocka_unit_test(every_form_of_rule_matches_libc),
        cmocka_unit_test(summer_time_all_year),
        cmocka_unit_test(bad_names_and_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
