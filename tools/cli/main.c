#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/heap.h"
#include "base/log.h"
#include "base/machine.h"
#include "commands.h"
#include "options.h"

#define EXIT_USAGE 2

static const char help[] =
    "Usage: parquetfs SOURCE MOUNTPOINT [-o OPTION,...] [-f]\n"
    "       parquetfs cat PATH... [-o OPTION,...]\n"
    "       parquetfs index PATH... [-o OPTION,...]\n"
    "       parquetfs check PATH...\n"
    "\n"
    "Shows Parquet files as folders of CSV, TSV and JSON Lines. SOURCE is a folder or one file.\n"
    "End a mount with: fusermount3 -u MOUNTPOINT\n"
    "\n"
    "  cat     print a view with no mount, as in data/trips.parquet/columns/fare.csv\n"
    "  index   work out sizes ahead of time, so that a mount never waits for them\n"
    "  check   decode everything and print a line for each bad file\n"
    "\n"
    "In a table's folder:\n"
    "  table.csv (.tsv, .txt, .jsonl)  summary.csv  schema.txt  columns/  sheets/  README.txt\n"
    "  rows/1-100/  select/id,rider.name/  'where/fare>=100/'  sort/-fare/  count/city/\n"
    "  sample/1000/  each/items/  are steps, each of which leads to another table\n"
    "In any folder, _all/ is all of its files as one table.\n"
    "\n"
    "  -f, --foreground    stay in the foreground and log to standard error\n"
    "  -h, --help          print this\n"
    "  -V, --version       print the version\n"
    "\n"
    "Options for -o:\n"
    "  delimiter=CHAR      between CSV fields; or comma, semicolon, pipe, tab\n"
    "  decimal=comma|point the decimal mark of numbers in CSV\n"
    "  null=TEXT           what stands for a null (an empty field)\n"
    "  noheader            leave out the header line\n"
    "  tz=ZONE             show UTC timestamps in a zone such as Europe/Paris\n"
    "  binary=hex|base64   how to write byte arrays (as escaped text)\n"
    "  list=csv+tsv+...    which formats are listed (csv); list=table lists only table.csv\n"
    "  sheet_rows=N        rows in each file of sheets/ (1000000)\n"
    "  cache=SIZE          memory for decoded data (256M)\n"
    "  threads=N           decoding threads (one for each CPU)\n"
    "  index=FOLDER        where sizes are stored (~/.cache/parquetfs)\n"
    "  noindex             store no sizes\n"
    "  size_first          make ls, cat, grep and awk wait for a size like any other program\n"
    "  allow_other          let other users read what they can read at the source\n"
    "and the usual options of mount(8).\n";

static int exit_code_for(const struct error *error)
{
    log_line("%s", error->text);
    return error->status == ERR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

static int run_command(const struct options *options,
                       bool (*command)(struct tree *tree, char **paths, size_t count))
{
    struct error error;
    struct tree *tree;
    struct tree_options tree_options = options->tree;
    char working[PATH_MAX];
    /* Services start in the root, which nobody chose as the limit of what a table may read. */
    if (getcwd(working, sizeof working) && strcmp(working, "/") != 0)
        tree_options.working_folder = working;
    if (tree_new(&tree_options, &tree, &error) != OK)
        return exit_code_for(&error);
    bool all_well = command(tree, options->paths, options->path_count);
    tree_free(tree);
    return all_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print(const char *text)
{
    return fputs(text, stdout) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const struct options *options)
{
    struct error error;
    heap_prepare(budget_make(options->tree.engine.cache_bytes, machine_memory(), 1).most);
    switch (options->command) {
    case COMMAND_MOUNT:
        if (mount_serve(&options->mount, &options->tree, &error) != OK)
            return exit_code_for(&error);
        break;
    case COMMAND_CAT:
        return run_command(options, command_cat);
    case COMMAND_INDEX:
        return run_command(options, command_index);
    case COMMAND_CHECK:
        return run_command(options, command_check);
    case COMMAND_HELP:
        return print(help);
    case COMMAND_VERSION:
        return print("parquetfs " PARQUETFS_VERSION "\n");
    case COMMAND_NOTHING:
        break;
    }
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    struct error error;
    struct options options;
    int code =
        options_parse(count, words, &options, &error) == OK ? run(&options) : exit_code_for(&error);
    options_release(&options);
    return code;
}
