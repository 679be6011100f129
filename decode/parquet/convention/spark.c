/* Spark keeps its own schema in JSON, and says in further keys which calendar it has used. */
#include "parquet/convention/spark.h"

#include "parquet/convention/convention.h"
#include "parquet/convention/java_zone.h"
#include "value/calendar.h"

#define PREFIX "org.apache.spark."
#define SCHEMA_KEY PREFIX "sql.parquet.row.metadata"
#define SCHEMA_START "{\"type\":\"struct\""

static enum status adjust_field(struct adjuster *adjuster, struct field *field, const json_t *type);

static enum status adjust_member(struct adjuster *adjuster, struct field *field,
                                 const json_t *member)
{
    return adjust_field(adjuster, field, json_object_get(member, "type"));
}

/* Whatever fields an interval's type names, it is a count of months or of microseconds. */
bool spark_interval_type(struct span name, struct type *type)
{
    if (!span_starts_with(name, "interval "))
        return false;
    if (span_starts_with(name, "interval year") || span_starts_with(name, "interval month"))
        *type = (struct type){TYPE_INTERVAL, PHYSICAL_INT32, .signed_parts = true};
    else
        *type = type_of_duration(type_unit_digits(UNIT_MICROS));
    return true;
}

static enum status adjust_single(struct adjuster *adjuster, struct field *field, struct span name)
{
    struct type interval;
    bool is_interval = spark_interval_type(name, &interval);
    bool is_variant = span_is(name, "variant");
    if (is_interval && is_stored_as(field, TYPE_SIGNED, interval.physical))
        field->type = interval;
    else if (is_variant && could_be_variant(field))
        field->shape = SHAPE_VARIANT;
    else if (is_variant || (is_interval && !field->type.duration))
        return adjuster_misfit(adjuster, "Spark", field);
    return OK;
}

static enum status adjust_field(struct adjuster *adjuster, struct field *field, const json_t *type)
{
    if (!json_is_object(type))
        return adjust_single(adjuster, field, json_span(type));
    if (span_is(json_span_at(type, "type"), "udt")) {
        struct span name = json_span_at(type, json_object_get(type, "class") ? "class" : "pyClass");
        TRY(adjuster_name_extension(adjuster, field, name.data ? name : SPAN_LITERAL("udt")));
        return adjust_field(adjuster, field, json_object_get(type, "sqlType"));
    }
    switch (field->shape) {
    case SHAPE_STRUCT:
        return adjuster_each_described(adjuster, field, json_object_get(type, "fields"), "name",
                                       adjust_member);
    case SHAPE_LIST:
        return adjust_field(adjuster, adjustable_child(field, 0),
                            json_object_get(type, "elementType"));
    case SHAPE_MAP:
        TRY(adjust_field(adjuster, adjustable_child(field, 0), json_object_get(type, "keyType")));
        return adjust_field(adjuster, adjustable_child(field, 1),
                            json_object_get(type, "valueType"));
    default:
        return OK;
    }
}

static enum status adjust_root(struct adjuster *adjuster, const json_t *schema)
{
    return adjust_field(adjuster, &adjuster->footer->root, schema);
}

static bool may_name_own_type(struct span schema)
{
    /* Spark 1.1 wrote Scala's notation, and had none of these types. */
    return !span_starts_with(schema, "StructType(") &&
           !(json_plainly_lacks(schema, SCHEMA_START, "\"interval ") &&
             json_plainly_lacks(schema, SCHEMA_START, "\"variant\"") &&
             json_plainly_lacks(schema, SCHEMA_START, "\"udt\""));
}

/*
 * Whether values are in the calendar of java.util, which Spark used before `reformed` and still
 * uses on request. Spark 2.3 and earlier gave no version, and wrote through parquet-mr 1.8 at most.
 */
static bool is_legacy(const struct footer *footer, long reformed, const char *request_key)
{
    struct span version = footer_value(footer, PREFIX "version");
    if (version.data)
        return version_number(version) < reformed || footer_value(footer, request_key).data;
    return footer_writer_is(footer, "parquet-mr") &&
           version_number(footer->created_by) < VERSION(1, 10);
}

struct calendars {
    bool legacy_int96;
    bool legacy_others;
    struct correction rebase;
};

/*
 * Spark rebases timestamps by tables of its own, which it made from Java's zones in 2020 and again,
 * for version 3.4, in 2022. The past of some zones has been revised after each.
 */
static bool has_known_past(const struct footer *footer, struct span name,
                           const struct time_zone *zone)
{
    static const char revised_by_2022[] =
        " Algiers Budapest Continental Currie Dawson Dublin Eire Enderbury Guyana Ho_Chi_Minh Juba "
        "Lagos Macquarie Punta_Arenas Rarotonga Saigon Santiago Tongatapu Volgograd Whitehorse "
        "Yukon ";
    static const char revised_later[] =
        " Casey Choibalsan Manila Maputo Matamoros Nipigon Rainy_River Thunder_Bay Uzhgorod Vostok "
        "Yellowknife Zaporozhye ";
    if (zone_is_among(span_of(zone_name(zone)), revised_later))
        return false;
    return version_number(footer_value(footer, PREFIX "version")) >= VERSION(3, 4) ||
           !(java_zone_is_merged(name) || zone_is_among(name, revised_by_2022));
}

/* As it was in 2022. No zone had summer time on both of these days. */
static int32_t standard_offset(const struct time_zone *zone)
{
    int32_t january = zone_offset(zone, date_to_days((struct date){2022, 1, 15}) * SECONDS_PER_DAY);
    int32_t april = zone_offset(zone, date_to_days((struct date){2022, 4, 30}) * SECONDS_PER_DAY);
    return MIN(january, april);
}

static enum status rebase_in_zone(struct adjuster *adjuster, struct span name,
                                  struct correction *rebase)
{
    struct footer *footer = adjuster->footer;
    enum status status = java_zone_find(name, &rebase->zone, adjuster->error);
    if (status != ERR_USAGE)
        TRY(status);
    if (rebase->zone)
        rebase->java_offset = standard_offset(rebase->zone);
    /* These had no past then. Some systems now give them that of a city. */
    if (zone_is_among(name, " CET CST6CDT EET EST EST5EDT HST MET MST MST7MDT PST8PDT WET "))
        rebase->zone = NULL;
    if (status == OK && (!rebase->zone || has_known_past(footer, name, rebase->zone)))
        return OK;
    rebase->refusal = arena_printf(&footer->arena,
                                   "a timestamp before 1900 needs the offsets that Spark had for "
                                   "the time zone \"%.*s\", which the system's zones do not give; "
                                   "have Spark write the file again with the rebase mode CORRECTED",
                                   SPAN_PRINT(name));
    return rebase->refusal ? OK : arena_error(&footer->arena, adjuster->error);
}

static enum status adjust_temporal(struct adjuster *adjuster, struct field *field,
                                   const void *context)
{
    const struct calendars *calendars = context;
    struct type *type = &field->type;
    bool is_int96 = type->physical == PHYSICAL_INT96;
    type->utc |= is_int96;
    /* A timestamp without a zone is never rebased. */
    if ((type->kind == TYPE_DATE || (type->kind == TYPE_TIMESTAMP && type->utc)) &&
        (is_int96 ? calendars->legacy_int96 : calendars->legacy_others))
        adjuster_leaf(adjuster, field)->correction = calendars->rebase;
    return OK;
}

enum status convention_spark(struct adjuster *adjuster)
{
    const struct footer *footer = adjuster->footer;
    struct span schema = footer_value(footer, SCHEMA_KEY);
    if (!schema.data && !footer_value(footer, PREFIX "version").data)
        return OK;
    if (schema.data && may_name_own_type(schema))
        TRY(adjuster_use_json(adjuster, SCHEMA_KEY, adjust_root));

    struct calendars calendars = {
        .legacy_int96 = is_legacy(footer, VERSION(3, 1), PREFIX "legacyINT96"),
        .legacy_others = is_legacy(footer, VERSION(3, 0), PREFIX "legacyDateTime"),
        .rebase.kind = CORRECT_CALENDAR,
    };
    struct span zone = footer_value(footer, PREFIX "timeZone");
    if (zone.data)
        TRY(rebase_in_zone(adjuster, zone, &calendars.rebase));
    return adjuster_each_leaf(adjuster, adjust_temporal, &calendars);
}
