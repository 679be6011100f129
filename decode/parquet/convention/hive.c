/* A Hive timestamp is a wall-clock time. Hive 3.1.2 and later store UTC, and name the zone. */
#include "parquet/convention/convention.h"
#include "parquet/convention/java_zone.h"
#include "value/calendar.h"
#include "value/conversion.h"

/* The argument, if there is one, says to use the offsets of java.util. */
static enum status to_wall_clock(const struct field *field, const void *values, size_t count,
                                 void *out, struct error *error)
{
    (void)error;
    const struct time_zone *zone = field->input->type.zone;
    for (size_t at = 0; at < count * INT96_SIZE; at += INT96_SIZE) {
        struct instant instant = instant_from_int96((const uint8_t *)values + at);
        instant.seconds += field->argument.size ? zone_java_offset(zone, instant.seconds)
                                                : zone_offset(zone, instant.seconds);
        instant_to_int96(instant, (uint8_t *)out + at);
    }
    return OK;
}

/* The argument is the zone's name. */
static enum status refuse(const struct field *field, const void *values, size_t count, void *out,
                          struct error *error)
{
    (void)values;
    (void)out;
    if (!count)
        return OK;
    return FAIL(error, ERR_UNSUPPORTED,
                "its times are on the clock of the time zone \"%.*s\", which the system lacks; "
                "install tzdata-legacy, or set TZDIR to a folder that has it",
                SPAN_PRINT(field->argument));
}

static const struct conversion from_unknown_zone = {{"unknown zone", conversion_apply}, refuse};
static const struct conversion from_instants = {{"wall clock", conversion_apply}, to_wall_clock};

struct hive_settings {
    struct span zone;
    bool java_offsets;
    bool julian_dates;
    bool julian_timestamps;
};

static enum status derive_wall_clock(struct adjuster *adjuster, struct field *field,
                                     const struct hive_settings *settings)
{
    struct type wall_clock = field->type;
    enum status status = java_zone_find(settings->zone, &field->type.zone, adjuster->error);
    if (status == ERR_USAGE) {
        field->argument = settings->zone;
        return adjuster_derive(adjuster, field, &from_unknown_zone.derivation, wall_clock);
    }
    if (status != OK || !field->type.zone)
        return status;
    if (settings->java_offsets)
        field->argument = SPAN_LITERAL("java.util");
    return adjuster_derive(adjuster, field, &from_instants.derivation, wall_clock);
}

static enum status adjust_leaf(struct adjuster *adjuster, struct field *field, const void *context)
{
    const struct hive_settings *settings = context;
    bool is_int96 = field->type.physical == PHYSICAL_INT96 && !field->type.utc;
    if (is_int96 ? settings->julian_timestamps
                 : field->type.kind == TYPE_DATE && settings->julian_dates)
        adjuster_leaf(adjuster, field)->correction.kind = CORRECT_CALENDAR;
    return is_int96 ? derive_wall_clock(adjuster, field, settings) : OK;
}

enum status convention_hive(struct adjuster *adjuster)
{
    const struct footer *footer = adjuster->footer;
    struct span zone = footer_value(footer, "writer.time.zone");
    if (!zone.data)
        return OK;
    struct hive_settings settings = {
        .zone = zone,
        .java_offsets = span_is(footer_value(footer, "writer.zone.conversion.legacy"), "true"),
        .julian_dates = span_is(footer_value(footer, "writer.date.proleptic"), "false"),
        /* Hive itself gives its version there. Trino, which sets the zone too, is Gregorian. */
        .julian_timestamps = version_number(footer_value(footer, "writer.model.name")) > 0,
    };
    return adjuster_each_leaf(adjuster, adjust_leaf, &settings);
}
