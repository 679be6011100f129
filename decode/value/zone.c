/*
 * TZif files (RFC 9636). The closing rule is unrolled for one era, after which the calendar and so
 * the rule repeat; a look-up then never needs to know of it.
 */
#include "value/zone.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/source.h"
#include "value/calendar.h"
#include "value/reading.h"
#include "value/zone_rule.h"

#define DEFAULT_FOLDER "/usr/share/zoneinfo"
#define MAX_FILE_BYTES MIB
#define MAX_OFFSET (26 * SECONDS_PER_HOUR)
#define TYPE_RECORD_SIZE 6

#define SECONDS_PER_ERA ((int64_t)DAYS_PER_ERA * SECONDS_PER_DAY)
#define NEVER_REPEATS (INT64_MAX - SECONDS_PER_ERA)
#define UNROLLED_YEARS (YEARS_PER_ERA + 4) /* the years at either end are not whole */

/* Stretches of 97 days, which seldom hold two changes, from the year 1697 to 2786. */
#define STRETCH_BITS 23
#define STRETCHES 4096
#define FIRST_STRETCH (-((int64_t)1 << 33))

struct transition {
    int64_t start;
    int32_t offset;
};

struct time_zone {
    struct digest id;
    char name[ZONE_NAME_ROOM];
    int32_t standard;     /* today's offset, without daylight saving time */
    int64_t repeats_from; /* an era from here stands for all later ones */
    uint32_t transition_of_stretch[STRETCHES];
    size_t count;
    struct transition transitions[]; /* in order, from INT64_MIN; one more marks the end */
};

/* The parts of a TZif data block that decide offsets. */
struct tzif {
    size_t changes;
    size_t leap_seconds;
    struct span times;
    struct span type_indexes;
    struct span types;
};

static struct tzif read_block(struct cursor *file, uint64_t time_size)
{
    if (!span_is(cursor_take(file, 4), "TZif"))
        cursor_fail(file);
    cursor_take(file, 16); /* the version, and reserved bytes */
    uint64_t indicators = cursor_u32_big(file);
    indicators += cursor_u32_big(file);
    struct tzif block = {.leap_seconds = cursor_u32_big(file)};
    block.changes = cursor_u32_big(file);
    uint64_t types = cursor_u32_big(file);
    uint64_t name_bytes = cursor_u32_big(file);
    block.times = cursor_take(file, block.changes * time_size);
    block.type_indexes = cursor_take(file, block.changes);
    block.types = cursor_take(file, types * TYPE_RECORD_SIZE);
    cursor_take(file, name_bytes + block.leap_seconds * (time_size + 4) + indicators);
    return block;
}

/* Out of range if there is no such type. */
static int32_t offset_of_type(const struct tzif *block, size_t index)
{
    struct cursor types = cursor_over(block->types);
    cursor_take(&types, index * TYPE_RECORD_SIZE);
    int32_t offset = (int32_t)cursor_u32_big(&types);
    return types.failed ? INT32_MAX : offset;
}

static void add_transition(struct time_zone *zone, struct transition transition)
{
    zone->transitions[zone->count++] = transition;
}

static void unroll_rule(struct time_zone *zone, const struct zone_rule *rule)
{
    int64_t from = MAX(zone->transitions[zone->count - 1].start, FIRST_STRETCH);
    int64_t first_year = date_from_days(floor_divide(from, SECONDS_PER_DAY)).year;
    for (int64_t year = first_year; year < first_year + UNROLLED_YEARS; year++) {
        struct transition both[] = {
            {zone_change_instant(&rule->to_summer, year, rule->standard), rule->summer},
            {zone_change_instant(&rule->to_standard, year, rule->summer), rule->standard},
        };
        size_t earlier = both[1].start < both[0].start;
        for (size_t i = 0; i < COUNT_OF(both); i++)
            if (both[i ^ earlier].start > from)
                add_transition(zone, both[i ^ earlier]);
    }
    zone->repeats_from = date_to_days((struct date){first_year + 2, 1, 1}) * SECONDS_PER_DAY;
}

static bool transitions_are_sound(const struct time_zone *zone)
{
    for (size_t i = 0; i < zone->count; i++) {
        const struct transition *transition = &zone->transitions[i];
        if (transition->offset < -MAX_OFFSET || transition->offset > MAX_OFFSET ||
            transition->start > transition[1].start)
            return false;
    }
    return true;
}

static size_t find_transition(const struct time_zone *zone, size_t from, int64_t seconds)
{
    /* The first step is as likely as not, so it is taken without a branch. */
    from += zone->transitions[from + 1].start <= seconds;
    while (UNLIKELY(zone->transitions[from + 1].start <= seconds))
        from++;
    return from;
}

static bool fill_zone(struct time_zone *zone, const struct tzif *block,
                      const struct zone_rule *rule)
{
    zone->repeats_from = NEVER_REPEATS;
    add_transition(zone, (struct transition){INT64_MIN, offset_of_type(block, 0)});
    for (size_t i = 0; i < block->changes; i++) {
        int64_t start = (int64_t)__builtin_bswap64(load_u64(block->times.data, i));
        if (start > INT64_MAX / 2)
            return false;
        add_transition(
            zone, (struct transition){start, offset_of_type(block, block->type_indexes.data[i])});
    }
    zone->standard = rule->has_summer ? MIN(rule->standard, rule->summer)
                                      : zone->transitions[zone->count - 1].offset;
    if (rule->has_summer)
        unroll_rule(zone, rule);
    zone->transitions[zone->count].start = INT64_MAX;
    if (!transitions_are_sound(zone))
        return false;

    for (size_t i = 1; i < STRETCHES; i++)
        zone->transition_of_stretch[i] = (uint32_t)find_transition(
            zone, zone->transition_of_stretch[i - 1], FIRST_STRETCH + ((int64_t)i << STRETCH_BITS));
    return true;
}

static enum status parse_zone(const char *path, struct span bytes, struct time_zone **out,
                              struct error *error)
{
    struct cursor file = cursor_over(bytes);
    read_block(&file, sizeof(int32_t)); /* for readers of version 1 */
    struct tzif block = read_block(&file, sizeof(int64_t));
    read_expect(&file, "\n");
    struct span rule_text = cursor_take(&file, file.left - 1);
    read_expect(&file, "\n");
    struct zone_rule rule = {0};
    if (file.failed || (rule_text.size && !zone_rule_parse(rule_text, &rule)))
        return FAIL(error, ERR_USAGE, "%s is not a time zone file of TZif version 2 or later",
                    path);
    if (block.leap_seconds)
        return FAIL(error, ERR_USAGE, "%s counts leap seconds, which Parquet timestamps do not",
                    path);

    size_t transitions = block.changes + (size_t)2 * UNROLLED_YEARS + 2;
    struct time_zone *zone = calloc(1, sizeof *zone + transitions * sizeof(struct transition));
    if (!zone)
        return error_memory(error);
    if (!fill_zone(zone, &block, &rule)) {
        free(zone);
        return FAIL(error, ERR_USAGE, "%s has an impossible offset, or changes out of order", path);
    }
    digest_add_span(&zone->id, bytes);
    *out = zone;
    return OK;
}

enum status zone_load(const char *name, struct time_zone **zone, struct error *error)
{
    const char *folder = secure_getenv("TZDIR");
    if (!folder || !*folder)
        folder = DEFAULT_FOLDER;
    char path[PATH_MAX];
    struct file_facts facts;
    if (!file_facts_at(folder, &facts))
        return FAIL(error, ERR_IO,
                    "the time zone \"%.200s\" needs %s, which is missing: install tzdata, or set "
                    "TZDIR to a copy of that folder",
                    name, folder);
    if (strstr(name, "..") || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX ||
        !file_facts_at(path, &facts) || !S_ISREG(facts.mode))
        return FAIL(error, ERR_USAGE,
                    "unknown time zone \"%.200s\": expected a name under %s (package tzdata), such "
                    "as Europe/Paris",
                    name, folder);

    struct buffer bytes = {0};
    enum status status = source_read_whole(path, MAX_FILE_BYTES, &bytes, error);
    status = status == OK ? parse_zone(path, buffer_span(&bytes), zone, error)
                          : error_prefix(error, "%s", path);
    buffer_release(&bytes);
    if (status == OK)
        snprintf((*zone)->name, sizeof(*zone)->name, "%s", name);
    return status;
}

enum status zone_new_fixed(const char *name, int32_t offset, struct time_zone **zone,
                           struct error *error)
{
    struct time_zone *made = calloc(1, sizeof *made + 2 * sizeof(struct transition));
    if (!made)
        return error_memory(error);
    digest_add_number(&made->id, (uint64_t)offset);
    snprintf(made->name, sizeof made->name, "%s", name);
    made->standard = offset;
    made->repeats_from = NEVER_REPEATS;
    add_transition(made, (struct transition){INT64_MIN, offset});
    made->transitions[made->count].start = INT64_MAX;
    *zone = made;
    return OK;
}

void zone_free(struct time_zone *zone)
{
    free(zone);
}

int32_t zone_offset(const struct time_zone *zone, int64_t seconds)
{
    if (UNLIKELY(seconds >= zone->repeats_from + SECONDS_PER_ERA))
        seconds = zone->repeats_from +
                  floor_modulo(seconds % SECONDS_PER_ERA - zone->repeats_from % SECONDS_PER_ERA,
                               SECONDS_PER_ERA);
    uint64_t stretch =
        ((uint64_t)MAX(seconds, FIRST_STRETCH) - (uint64_t)FIRST_STRETCH) >> STRETCH_BITS;
    size_t from = zone->transition_of_stretch[MIN(stretch, STRETCHES - 1)];
    return zone->transitions[find_transition(zone, from, seconds)].offset;
}

int32_t zone_java_offset(const struct time_zone *zone, int64_t seconds)
{
    return seconds < ZONE_JAVA_HISTORY_START ? zone->standard : zone_offset(zone, seconds);
}

const char *zone_name(const struct time_zone *zone)
{
    return zone->name;
}

struct digest zone_id(const struct time_zone *zone)
{
    return zone->id;
}
