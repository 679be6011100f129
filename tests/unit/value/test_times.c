#include <time.h>

#include "scalar_support.h"
#include "value/calendar.h"
#include "value/zone.h"

static const struct type dates = {.kind = TYPE_DATE, .physical = PHYSICAL_INT32};
static const struct type int96 = {.kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT96};
/* As a lake table's schema may declare them. */
static const struct type int96_instants = {
    .kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT96, .unit = UNIT_NANOS, .utc = true};

struct int96_value {
    int64_t nanos;
    int32_t day;
} __attribute__((packed));

static struct type timestamps(enum time_unit unit, bool utc)
{
    return (struct type){
        .kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT64, .unit = unit, .utc = utc};
}

static struct type times(enum time_unit unit)
{
    enum physical_type physical = unit == UNIT_MILLIS ? PHYSICAL_INT32 : PHYSICAL_INT64;
    return (struct type){.kind = TYPE_TIME, .physical = physical, .unit = unit, .utc = true};
}

static void known_dates_and_times(void **state)
{
    (void)state;
    assert_integer(dates, 19782, "2024-02-29");
    assert_integer(dates, -719528, "0000-01-01");
    assert_integer(dates, -719529, "-0001-12-31");
    assert_integer(dates, 2932896, "9999-12-31");
    assert_integer(dates, 2932897, "+10000-01-01");
    assert_integer(dates, INT32_MAX, "+5881580-07-11");
    assert_integer(dates, INT32_MIN, "-5877641-06-23");
    assert_integer(times(UNIT_MILLIS), 0, "00:00:00");
    assert_integer(times(UNIT_MILLIS), 47109250, "13:05:09.25");
    assert_integer(times(UNIT_MICROS), 47109000001, "13:05:09.000001");
    assert_integer(times(UNIT_NANOS), 86399999999999, "23:59:59.999999999");
    assert_integer(times(UNIT_MICROS), 86400000000, "24:00:00");
    assert_integer(times(UNIT_MILLIS), -3600250, "-01:00:00.25");
    assert_integer(times(UNIT_NANOS), INT64_MIN, "-2562047:47:16.854775808");
}

static void known_timestamps(void **state)
{
    (void)state;
    assert_integer(timestamps(UNIT_MILLIS, true), -1, "1969-12-31 23:59:59.999+00:00");
    assert_integer(timestamps(UNIT_NANOS, true), INT64_MIN, "1677-09-21 00:12:43.145224192+00:00");
    assert_integer(timestamps(UNIT_NANOS, false), INT64_MAX, "2262-04-11 23:47:16.854775807");
    assert_integer(timestamps(UNIT_MILLIS, true), INT64_MAX, "+292278994-08-17 07:12:55.807+00:00");
    assert_integer(timestamps(UNIT_MILLIS, false), INT64_MIN, "-292275055-05-16 16:47:04.192");
    assert_text(int96, &(struct int96_value){1, 2440588}, "1970-01-01 00:00:00.000000001");
    assert_text(int96, &(struct int96_value){-1000, 2440588}, "1969-12-31 23:59:59.999999");
    assert_text(int96, &(struct int96_value){86400000000000, 2440588}, "1970-01-02 00:00:00");
    assert_text(int96, &(struct int96_value){0, 0}, "-4713-11-24 00:00:00");
    assert_text(int96, &(struct int96_value){0, -1}, "-4713-11-23 00:00:00");
}

static void int96_that_spark_wrapped(void **state)
{
    (void)state;
    const int64_t micros_per_day = 86400000000;
    int64_t julian_micros = (int64_t)(9089380393200000000U + 2440588U * (uint64_t)micros_per_day);
    struct int96_value value = {julian_micros % micros_per_day * 1000,
                                (int32_t)(julian_micros / micros_per_day)};
    assert_text(int96, &value, "+290000-12-30 23:00:00");
}

static void known_intervals(void **state)
{
    (void)state;
    const struct type type = {.kind = TYPE_INTERVAL, .physical = PHYSICAL_FIXED, .length = 12};
    const uint32_t values[] = {11, 4, 60500, 0, 0, 0, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    const char *const texts[] = {"P11M4DT60.5S", "P0M0DT0S",
                                 "P4294967295M4294967295DT4294967.295S"};
    assert_texts(type, &default_options, values, COUNT_OF(texts), texts);
}

/* In the process's time zone. */
static void print_timestamp(time_t seconds, long nanos, bool with_offset, char *out)
{
    const size_t room = 32;
    struct tm clock;
    assert_non_null(localtime_r(&seconds, &clock));
    long year = clock.tm_year + 1900L;
    out += snprintf(out, room, year < 0 || year > 9999 ? "%+05ld" : "%04ld", year);
    out += strftime(out, room, "-%m-%d %H:%M:%S", &clock);
    out += snprintf(out, room, ".%09ld", nanos);
    while (out[-1] == '0')
        out--;
    out -= out[-1] == '.';
    *out = '\0';
    long offset = labs(clock.tm_gmtoff);
    if (with_offset)
        out += snprintf(out, room, "%c%02ld:%02ld", clock.tm_gmtoff < 0 ? '-' : '+', offset / 3600,
                        offset / 60 % 60);
    if (with_offset && offset % 60)
        snprintf(out, room, ":%02ld", offset % 60);
}

static void use_zone(const char *name)
{
    setenv("TZ", name, 1);
    tzset();
}

/* Within 2^bits seconds of `centre`, with any number of trailing zeros. */
static void assert_random_timestamps(struct type type, const struct time_zone *zone, int64_t centre,
                                     int bits)
{
    int64_t values[BATCH];
    struct int96_value values96[BATCH];
    static expected_text texts[BATCH];
    int64_t per_second = unit_per_second(type.unit);
    for (size_t i = 0; i < BATCH; i++) {
        int64_t seconds = centre + ((int64_t)random_u64() >> (63 - bits));
        int64_t part = (int64_t)(random_u64() % (uint64_t)per_second);
        for (size_t zeros = i % 10; zeros; zeros--)
            part = part * 10 % per_second;
        if (type.physical == PHYSICAL_INT96)
            values96[i] = (struct int96_value){floor_modulo(seconds, 86400) * per_second + part,
                                               (int32_t)(floor_divide(seconds, 86400) + 2440588)};
        else
            values[i] = seconds * per_second + part;
        print_timestamp(seconds, part * (1000000000 / per_second), type.utc, texts[i]);
    }
    assert_batch(type, &(struct scalar_options){.zone = zone},
                 type.physical == PHYSICAL_INT96 ? (void *)values96 : values, texts);
}

static void random_timestamps_match_libc(void **state)
{
    (void)state;
    use_zone("UTC0");
    struct type nanos96 = int96;
    nanos96.unit = UNIT_NANOS;
    for (int bits = 12; bits <= 42; bits += 2) {
        assert_random_timestamps(timestamps(UNIT_MILLIS, bits % 4), NULL, 1700000000, bits);
        assert_random_timestamps(timestamps(UNIT_MICROS, bits % 8), NULL, -1700000000, bits);
        assert_random_timestamps(timestamps(UNIT_NANOS, bits % 4), NULL, 0, MIN(bits, 33));
        assert_random_timestamps(nanos96, NULL, 1700000000, bits);
    }
    assert_random_timestamps(timestamps(UNIT_MICROS, false), NULL, 100000000000, 37);
    assert_random_timestamps(timestamps(UNIT_MILLIS, true), NULL, 0, 53);
}

static void random_timestamps_in_zones_match_libc(void **state)
{
    (void)state;
    static const char *const names[] = {"Europe/Paris", "America/St_Johns", "Africa/Monrovia",
                                        "UTC"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct time_zone *zone;
        struct error error;
        assert_int_equal(zone_load(names[i], &zone, &error), OK);
        use_zone(names[i]);
        assert_random_timestamps(timestamps(UNIT_NANOS, true), zone, 0, 32);
        assert_random_timestamps(timestamps(UNIT_MILLIS, true), zone, 0, 39);
        assert_random_timestamps(int96_instants, zone, 0, 39);
        use_zone("UTC0");
        assert_random_timestamps(timestamps(UNIT_MICROS, false), zone, 0, 32);
        zone_free(zone);
    }
}

static void every_day_of_an_era(void **state)
{
    (void)state;
    use_zone("UTC0");
    int32_t values[BATCH];
    static expected_text texts[BATCH];
    for (int32_t day = -DAYS_PER_ERA / 2; day <= DAYS_PER_ERA / 2;) {
        for (size_t i = 0; i < BATCH; i++, day++) {
            time_t seconds = (time_t)day * SECONDS_PER_DAY;
            values[i] = day;
            strftime(texts[i], sizeof texts[i], "%Y-%m-%d", gmtime_r(&seconds, &(struct tm){0}));
            assert_int_equal(date_to_days(date_from_days(day * 1001L)), day * 1001L);
        }
        assert_batch(dates, &default_options, values, texts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_dates_and_times),
        cmocka_unit_test(known_timestamps),
        cmocka_unit_test(int96_that_spark_wrapped),
        cmocka_unit_test(known_intervals),
        cmocka_unit_test(random_timestamps_match_libc),
        cmocka_unit_test(random_timestamps_in_zones_match_libc),
        cmocka_unit_test(every_day_of_an_era),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
