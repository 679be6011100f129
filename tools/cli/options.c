#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "base/machine.h"
#include "value/zone.h"

#define SEE_HELP "; see parquetfs --help"

static const char *const command_names[] = {
    [COMMAND_CAT] = "cat", [COMMAND_INDEX] = "index", [COMMAND_CHECK] = "check"};

static enum status fail_flag(int found, char **words, struct error *error)
{
    if (found == ':')
        return FAIL(error, ERR_USAGE, "-%c needs a value" SEE_HELP, optopt);
    if (optopt)
        return FAIL(error, ERR_USAGE, "unknown option -%c" SEE_HELP, optopt);
    return FAIL(error, ERR_USAGE, "unknown option %s" SEE_HELP, words[optind - 1]);
}

/* mount(8) runs its helper with -s, -n, -v and -t too, and with -f to have it do nothing. */
static enum status parse_flags(int count, char **words, struct options *options,
                               struct error *error)
{
    static const struct option long_flags[] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {"foreground", no_argument, NULL, 'f'},
        {0},
    };
    bool is_helper = strncmp(basename(words[0]), "mount.", strlen("mount.")) == 0;
    const char *flags = is_helper ? ":hVfo:snvt:" : ":hVfo:";
    for (int flag; (flag = getopt_long(count, words, flags, long_flags, NULL)) != -1;) {
        if (flag == 'h' || flag == 'V') {
            options->command = flag == 'h' ? COMMAND_HELP : COMMAND_VERSION;
            break;
        }
        if (flag == '?' || flag == ':')
            return fail_flag(flag, words, error);
        if (flag == 'o')
            TRY(options_apply_list(options, optarg, error));
        if (flag == 'f' && is_helper)
            options->command = COMMAND_NOTHING;
        options->mount.foreground |= flag == 'f';
    }
    options->paths = words + optind;
    options->path_count = (size_t)(count - optind);
    return OK;
}

static enum status choose_command(struct options *options, struct error *error)
{
    for (enum command command = COMMAND_CAT; command <= COMMAND_CHECK; command++) {
        if (options->path_count == 0 || strcmp(options->paths[0], command_names[command]) != 0)
            continue;
        options->command = command;
        options->paths++;
        if (--options->path_count == 0)
            return FAIL(error, ERR_USAGE, "%s needs a path" SEE_HELP, command_names[command]);
        return OK;
    }
    if (options->path_count != 2)
        return FAIL(error, ERR_USAGE,
                    "expected SOURCE MOUNTPOINT, or cat, index or check and some paths" SEE_HELP);
    options->mount.source = options->paths[0];
    options->mount.mount_point = options->paths[1];
    return OK;
}

/* Absolute, because a mount leaves its working folder. With no home there is no index. */
static enum status choose_index_folder(struct options *options, struct error *error)
{
    const char **folder = &options->tree.engine.index_folder;
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    char here[PATH_MAX];
    if (options->no_index || options->command == COMMAND_CHECK) {
        *folder = NULL;
        return OK;
    }
    if (*folder && **folder != '/') {
        if (!getcwd(here, sizeof here))
            return error_system(error, errno, "index=%s", *folder);
        *folder = arena_printf(&options->arena, "%s/%s", here, *folder);
    } else if (!*folder && cache && cache[0] == '/') {
        *folder = arena_printf(&options->arena, "%s/parquetfs", cache);
    } else if (!*folder && home && home[0] == '/') {
        *folder = arena_printf(&options->arena, "%s/.cache/parquetfs", home);
    } else {
        return OK;
    }
    return *folder ? OK : error_memory(error);
}

static enum status fill_defaults(struct options *options, struct error *error)
{
    struct engine_options *engine = &options->tree.engine;
    options->tree.logs_faults = options->command == COMMAND_MOUNT;
    engine->stores_all = options->command == COMMAND_INDEX;
    engine->one_pass = options->command != COMMAND_MOUNT;
    if (engine->threads == 0)
        engine->threads = machine_cpus();
    TRY(choose_index_folder(options, error));
    if (options->command == COMMAND_INDEX && !engine->index_folder)
        return FAIL(error, ERR_USAGE, "index has nowhere to store sizes; give -o index=FOLDER");
    return OK;
}

enum status options_parse(int count, char **words, struct options *options, struct error *error)
{
    *options = (struct options){.tree.listed[FORMAT_CSV] = true, .mount.fuse = ""};
    TRY(parse_flags(count, words, options, error));
    if (options->command != COMMAND_MOUNT)
        return OK;
    TRY(choose_command(options, error));
    return fill_defaults(options, error);
}

void options_release(struct options *options)
{
    zone_free(options->zone);
    arena_release(&options->arena);
    *options = (struct options){0};
}
