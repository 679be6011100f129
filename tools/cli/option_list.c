/* What may follow -o. */

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "options.h"
#include "value/zone.h"

#define MAX_THREADS 1024
#define MAX_CACHE_BYTES ((uint64_t)1 << 50)
#define MAX_SHEET_ROWS 1048575 /* a sheet has one more, for the header */

/* Options of mount(8) that mean nothing to a read-only filesystem with no devices. */
static const char *const ignored_patterns[] = {
    "ro",       "rw",       "defaults",   "auto",       "noauto",    "user",       "users",
    "nouser",   "user=*",   "owner",      "group",      "nofail",    "_netdev",    "comment=*",
    "[xX]-*",   "dev",      "suid",       "atime",      "relatime",  "norelatime", "strictatime",
    "diratime", "lazytime", "nodiratime", "nolazytime", "sync",      "async",      "dirsync",
    "silent",   "loud",     "nomand",     "nonempty",   "subtype=*",
};

static const char *const libfuse_patterns[] = {
    "nodev",    "nosuid",       "exec",       "noexec",     "noatime", "default_permissions",
    "fsname=*", "auto_unmount", "allow_root", "*context=*", "debug",
};

static bool matches_any(const char *option, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(patterns[i], option, 0) == 0)
            return true;
    }
    return false;
}

/* Sets `*end` to what follows the digits. */
static bool parse_number(const char *text, uint64_t limit, uint64_t *number, const char **end)
{
    *end = text + strspn(text, "0123456789");
    *number = strtoull(text, NULL, 10);
    return *end > text && *number >= 1 && *number <= limit;
}

static enum status parse_count(const char *text, uint64_t limit, uint64_t *count,
                               struct error *error)
{
    const char *end;
    if (!parse_number(text, limit, count, &end) || *end)
        return FAIL(error, ERR_USAGE, "expected a number from 1 to %" PRIu64, limit);
    return OK;
}

static enum status set_cache(struct options *options, const char *value, struct error *error)
{
    static const char *const units[] = {"", "[kK]", "[mM]", "[gG]", "[tT]"};
    const unsigned bits_per_unit = 10;
    for (unsigned unit = 0; unit < COUNT_OF(units); unit++) {
        uint64_t number;
        const char *end;
        unsigned shift = unit * bits_per_unit;
        if (parse_number(value, MAX_CACHE_BYTES >> shift, &number, &end) &&
            fnmatch(units[unit], end, 0) == 0) {
            options->tree.engine.cache_bytes = number << shift;
            return OK;
        }
    }
    return FAIL(error, ERR_USAGE, "expected a size such as 512K, 256M or 2G");
}

static enum status set_threads(struct options *options, const char *value, struct error *error)
{
    uint64_t threads;
    TRY(parse_count(value, MAX_THREADS, &threads, error));
    options->tree.engine.threads = (unsigned)threads;
    return OK;
}

static enum status set_sheet_rows(struct options *options, const char *value, struct error *error)
{
    return parse_count(value, MAX_SHEET_ROWS, &options->tree.sheet_rows, error);
}

static enum status set_index(struct options *options, const char *value, struct error *error)
{
    options->tree.engine.index_folder = value;
    options->no_index = false;
    return value[0] ? OK : FAIL(error, ERR_USAGE, "expected a folder; for none, give noindex");
}

static enum status set_list(struct options *options, const char *value, struct error *error)
{
    struct tree_options *tree = &options->tree;
    memset(tree->listed, 0, sizeof tree->listed);
    tree->list_table_only = false;
    bool any_format = false;
    do {
        struct span word = {(const uint8_t *)value, strcspn(value, "+")};
        enum format format = 0;
        while (format < FORMAT_COUNT && !span_is(word, format_name(format)))
            format++;
        if (format < FORMAT_COUNT)
            any_format = tree->listed[format] = true;
        else if (span_is(word, "table"))
            tree->list_table_only = true;
        else
            return FAIL(error, ERR_USAGE, "expected csv, tsv, txt, jsonl or table, joined by +");
        value += word.size;
    } while (*value++);
    tree->listed[FORMAT_CSV] |= !any_format;
    return OK;
}

static bool is_one_character(const char *text)
{
    uint32_t character;
    return text[0] && utf8_decode(span_of(text), &character) == strlen(text);
}

static enum status set_delimiter(struct options *options, const char *value, struct error *error)
{
    static const char *const names[][2] = {
        {"comma", ","}, {"semicolon", ";"}, {"pipe", "|"}, {"tab", "\t"}, {"\\t", "\t"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(value, names[i][0]) == 0)
            value = names[i][1];
    }
    if (!is_one_character(value) || strchr("\"\r\n", value[0]))
        return FAIL(error, ERR_USAGE,
                    "expected comma, semicolon, pipe, tab, or one character that is not a quote "
                    "or a line break");
    memcpy(options->tree.text.delimiter, value, strlen(value) + 1);
    return OK;
}

static enum status set_decimal(struct options *options, const char *value, struct error *error)
{
    bool comma = strcmp(value, "comma") == 0;
    if (!comma && strcmp(value, "point") != 0)
        return FAIL(error, ERR_USAGE, "expected comma or point");
    options->tree.text.decimal = comma ? DECIMAL_COMMA : DECIMAL_POINT;
    return OK;
}

static enum status set_null(struct options *options, const char *value, struct error *error)
{
    options->tree.text.null = value[0] ? value : NULL;
    return strpbrk(value, "\r\n") ? FAIL(error, ERR_USAGE, "expected text with no line break") : OK;
}

static enum status set_zone(struct options *options, const char *value, struct error *error)
{
    struct time_zone *zone;
    TRY(zone_load(value, &zone, error));
    zone_free(options->zone);
    options->tree.text.scalar.zone = options->zone = zone;
    return OK;
}

static enum status set_binary(struct options *options, const char *value, struct error *error)
{
    bool hex = strcmp(value, "hex") == 0;
    if (!hex && strcmp(value, "base64") != 0)
        return FAIL(error, ERR_USAGE, "expected hex or base64");
    options->tree.text.scalar.binary = hex ? BINARY_HEX : BINARY_BASE64;
    return OK;
}

static const struct {
    const char *name;
    enum status (*set)(struct options *options, const char *value, struct error *error);
} settings[] = {
    {"cache", set_cache},     {"threads", set_threads},
    {"index", set_index},     {"list", set_list},
    {"null", set_null},       {"delimiter", set_delimiter},
    {"decimal", set_decimal}, {"sheet_rows", set_sheet_rows},
    {"tz", set_zone},         {"binary", set_binary},
};

static bool *find_switch(struct options *options, struct span name)
{
    if (span_is(name, "size_first"))
        return &options->mount.size_first;
    if (span_is(name, "noheader"))
        return &options->tree.text.no_header;
    if (span_is(name, "noindex"))
        return &options->no_index;
    return span_is(name, "allow_other") ? &options->mount.allow_other : NULL;
}

static enum status apply(struct options *options, const char *option, struct error *error)
{
    struct span name = {(const uint8_t *)option, strcspn(option, "=")};
    const char *value = option[name.size] ? option + name.size + 1 : NULL;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (span_is(name, settings[i].name))
            return value ? settings[i].set(options, value, error)
                         : FAIL(error, ERR_USAGE, "needs a value, as in %s=...", option);
    }
    bool *on = find_switch(options, name);
    if (on) {
        *on = true;
        return value ? FAIL(error, ERR_USAGE, "takes no value") : OK;
    }
    if (matches_any(option, libfuse_patterns, COUNT_OF(libfuse_patterns))) {
        if (strpbrk(option, ",\\"))
            return FAIL(error, ERR_USAGE, "expected no comma or backslash");
        options->mount.fuse = arena_printf(&options->arena, "%s,%s", options->mount.fuse, option);
        return options->mount.fuse ? OK : error_memory(error);
    }
    if (option[0] && !matches_any(option, ignored_patterns, COUNT_OF(ignored_patterns)))
        return FAIL(error, ERR_USAGE, "unknown option; see parquetfs --help");
    return OK;
}

/* Ends the first option with a NUL and returns the rest. A backslash escapes only a comma. */
static char *split_first(char *list)
{
    char *out = list;
    for (; *list && *list != ','; list++) {
        list += list[0] == '\\' && list[1] == ',';
        *out++ = *list;
    }
    char *rest = *list ? list + 1 : NULL;
    *out = '\0';
    return rest;
}

enum status options_apply_list(struct options *options, const char *list, struct error *error)
{
    char *option = arena_string(&options->arena, span_of(list));
    if (!option)
        return error_memory(error);
    for (char *rest; option; option = rest) {
        rest = split_first(option);
        if (apply(options, option, error) != OK)
            return error_prefix(error, "-o %s", option);
    }
    return OK;
}
