#include "parquet/convention/java_zone.h"

#include <stdio.h>

#include "value/zone_names.h"

/*
 * By 2022, the tz database had merged the zones that agree since 1970, and Java follows it. Debian
 * and others build it with the former zones' own histories.
 */
static const struct {
    const char *zone;
    const char *cities;
} mergers[] = {
    {"Africa/Abidjan", " Accra Bamako Banjul Conakry Dakar Freetown Iceland Lome Nouakchott "
                       "Ouagadougou Reykjavik St_Helena Timbuktu "},
    {"Africa/Johannesburg", " Maseru Mbabane "},
    {"Africa/Lagos",
     " Bangui Brazzaville Douala Kinshasa Libreville Luanda Malabo Niamey Porto-Novo "},
    {"Africa/Maputo", " Blantyre Bujumbura Gaborone Harare Kigali Lubumbashi Lusaka "},
    {"Africa/Nairobi", " Addis_Ababa Antananarivo Asmara Asmera Comoro Dar_es_Salaam Djibouti "
                       "Kampala Mayotte Mogadishu "},
    {"America/Panama", " Atikokan Cayman Coral_Harbour "},
    {"America/Phoenix", " Creston "},
    {"America/Puerto_Rico", " Anguilla Antigua Aruba Blanc-Sablon Curacao Dominica Grenada "
                            "Guadeloupe Kralendijk Lower_Princes Marigot Montserrat Port_of_Spain "
                            "St_Barthelemy St_Kitts St_Lucia St_Thomas St_Vincent Tortola Virgin "},
    {"America/Toronto", " Nassau "},
    {"Asia/Bangkok", " Christmas Phnom_Penh Vientiane "},
    {"Asia/Dubai", " Mahe Muscat Reunion "},
    {"Asia/Kuching", " Brunei "},
    {"Asia/Qatar", " Bahrain "},
    {"Asia/Riyadh", " Aden Kuwait Syowa "},
    {"Asia/Singapore", " Kuala_Lumpur "},
    {"Asia/Yangon", " Cocos "},
    {"Europe/Belgrade", " Ljubljana Sarajevo Skopje Zagreb "},
    {"Europe/Berlin", " Copenhagen Jan_Mayen Longyearbyen Oslo Stockholm "},
    {"Europe/Brussels", " Amsterdam Luxembourg "},
    {"Europe/London", " Guernsey Isle_of_Man Jersey "},
    {"Europe/Paris", " Monaco "},
    {"Europe/Zurich", " Vaduz "},
    {"Indian/Maldives", " Kerguelen "},
    {"Pacific/Auckland", " McMurdo South_Pole "},
    {"Pacific/Guadalcanal", " Pohnpei Ponape "},
    {"Pacific/Guam", " Saipan "},
    {"Pacific/Pago_Pago", " Midway "},
    {"Pacific/Port_Moresby", " Chuuk DumontDUrville Truk Yap "},
    {"Pacific/Tarawa", " Funafuti Majuro Wake Wallis "},
};

bool zone_is_among(struct span name, const char *cities)
{
    const uint8_t *slash = memrchr(name.data, '/', name.size);
    size_t start = slash ? (size_t)(slash + 1 - name.data) : 0;
    char city[ZONE_NAME_ROOM];
    snprintf(city, sizeof city, " %.*s ", (int)(name.size - start), name.data + start);
    return strstr(cities, city) != NULL;
}

static const char *merged_into(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(mergers); i++) {
        if (zone_is_among(name, mergers[i].cities))
            return mergers[i].zone;
    }
    return NULL;
}

bool java_zone_is_merged(struct span name)
{
    return merged_into(name) != NULL;
}

enum status java_zone_find(struct span name, const struct time_zone **zone, struct error *error)
{
    const char *merged = merged_into(name);
    return zone_find(merged ? span_of(merged) : name, zone, error);
}
