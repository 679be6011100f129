#include "programs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"

/* This is read for every file that the program touches. With more, the program waits. */
#define MOST_PROC_BYTES (128 * KIB)

#define DIGITS "0123456789"
#define FILTER (TRAIT_STREAMS | TRAIT_IGNORES_STAT | TRAIT_IGNORES_FSTAT)

/* Text in a file of /proc/PID that shows a way of using the size which the options do not. */
struct hazard {
    const char *file;
    const char *text;
};

/* Options are listed if they are safe, so that one which a later version adds is not. */
static const struct program {
    const char *name;
    unsigned traits;
    const char *letters; /* as for getopt(); NULL if no option can matter */
    const char *words;   /* each between spaces */
    struct hazard hazards[3];
} programs[] = {
    {"bash", TRAIT_TESTS_EMPTINESS, .hazards = {{"environ", "GLOBSORT="}}},
    {"cat", FILTER, "AbeEnstTuv",
     .words = " --number --number-nonblank --show-all --show-ends --show-nonprinting --show-tabs"
              " --squeeze-blank "},
    {"cut", FILTER, "b:c:d:f:nsz",
     .words = " --bytes --characters --complement --delimiter --fields --only-delimited"
              " --output-delimiter --zero-terminated "},
    {"dash", .traits = TRAIT_TESTS_EMPTINESS},
    {"find", TRAIT_IGNORES_STAT, DIGITS,
     .words = " -H -L -P -a -and -exec -iname -ipath -maxdepth -mindepth -mmin -mtime -name -newer"
              " -not -o -or -path -perm -print -print0 -prune -regex -type -user -xtype "},
    {"gawk",
     FILTER,
     "bcE:e:F:f:MPv:",
     " --assign --bignum --characters-as-bytes --field-separator --file --posix --source"
     " --traditional ",
     {{"environ", "AWKBUFSIZE="}, {"maps", "/filefuncs."}, {"maps", "/readfile."}}},
    /* Not -T, which pads by the size. */
    {"grep",
     FILTER,
     DIGITS "A:aB:bC:cEe:Ff:GHhIiLlm:noPqRrsUvwxZz",
     " --after-context --basic-regexp --before-context --binary-files --byte-offset --color"
     " --colour --context --count --exclude --exclude-dir --extended-regexp --file"
     " --files-with-matches --files-without-match --fixed-strings --ignore-case --include"
     " --invert-match --line-buffered --line-number --line-regexp --max-count --no-filename"
     " --no-messages --null --only-matching --perl-regexp --quiet --recursive --regexp --text"
     " --with-filename --word-regexp ",
     {{"environ", "GREP_OPTIONS="}}},
    /* For a negative count it calls fstat(), and seeks by the answer. */
    {"head", TRAIT_STREAMS | TRAIT_IGNORES_STAT, DIGITS "c:n:qvz",
     .words = " --bytes --lines --quiet --silent --verbose --zero-terminated "},
    {"ls", TRAIT_IGNORES_STAT, "1AaBbCcdFHhI:iLmNpQqRrT:tUuvw:Xx",
     .words = " --all --almost-all --classify --color --dereference --directory --file-type"
              " --group-directories-first --hide --human-readable --hyperlink --ignore"
              " --indicator-style --inode --literal --quoting-style --recursive --reverse"
              " --show-control-chars --width "},
    {"mawk", FILTER, "F:f:v:", .words = ""},
    {"paste", FILTER, "d:sz", .words = " --delimiters --serial --zero-terminated "},
    /* It cannot map a file of the provisional size, and reads it instead; but not with -U. */
    {"rg",
     FILTER,
     "0A:aB:bC:ce:Ff:g:HIij:LlM:m:NnoPpqr:SsT:t:uvwx",
     " --after-context --before-context --byte-offset --case-sensitive --color --column --context"
     " --count --count-matches --file --files-with-matches --files-without-match --fixed-strings"
     " --follow --glob --heading --hidden --ignore-case --invert-match --line-number --line-regexp"
     " --max-columns --max-count --mmap --no-filename --no-heading --no-ignore --no-line-number"
     " --no-mmap --only-matching --quiet --regexp --replace --smart-case --text --with-filename"
     " --word-regexp ",
     {{"environ", "RIPGREP_CONFIG_PATH="}}},
    {"sed", FILTER, "Ee:f:l:nrsuz",
     .words = " --expression --file --null-data --posix --quiet --regexp-extended --separate"
              " --silent --unbuffered "},
    {"sort", FILTER, "bCcdfghik:Mmno:rS:sT:t:uVz",
     .words = " --buffer-size --field-separator --general-numeric-sort --ignore-case --key"
              " --numeric-sort --parallel --reverse --stable --unique --version-sort "},
    {"tree", TRAIT_IGNORES_STAT, "aCdFfI:iL:lNnP:QqrtUvx",
     .words = " --dirsfirst --noreport --prune "},
    {"uniq", FILTER, "cDdf:is:uw:z", .words = " --count --ignore-case --repeated --unique "},
    /* It asks for a size only to use it. */
    {"wc", TRAIT_STREAMS, "cLlmw", .words = " --bytes --chars --lines --max-line-length --words "},
};

static bool is_listed(const char *words, const char *option)
{
    size_t size = strcspn(option, "=");
    for (const char *at = words; (at = strchr(at, ' ')); at++) {
        if (strncmp(at + 1, option, size) == 0 && at[1 + size] == ' ')
            return true;
    }
    return false;
}

/* An option's separate argument is taken for an option too. That can only make a program wait. */
static bool is_safe(const struct program *program, const char *word)
{
    if (word[0] != '-' || strcmp(word, "--") == 0 || is_listed(program->words, word))
        return true;
    while (*++word) {
        const char *letter = *word == ':' ? NULL : strchr(program->letters, *word);
        if (!letter || letter[1] == ':')
            return letter != NULL;
    }
    return true;
}

/* Replaces the buffer's contents, and ends them with a NUL. */
static bool read_proc(pid_t thread, const char *name, struct buffer *text)
{
    char path[sizeof "/proc/2147483647/environ"];
    snprintf(path, sizeof path, "/proc/%d/%s", thread, name);
    text->size = 0;
    int descriptor = buffer_reserve(text, MOST_PROC_BYTES) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    ssize_t got;
    while ((got = read(descriptor, text->data + text->size, MOST_PROC_BYTES - text->size)) > 0)
        text->size += (size_t)got;
    close(descriptor);
    return got == 0 && text->size < MOST_PROC_BYTES && buffer_string(text);
}

static bool is_run_safely(const struct program *program, pid_t thread, struct buffer *text)
{
    for (size_t i = 0; i < COUNT_OF(program->hazards) && program->hazards[i].file; i++) {
        const struct hazard *hazard = &program->hazards[i];
        if (!read_proc(thread, hazard->file, text) ||
            memmem(text->data, text->size, hazard->text, strlen(hazard->text)))
            return false;
    }
    if (!program->letters)
        return true;
    if (!read_proc(thread, "cmdline", text) || text->size == 0)
        return false;
    const char *words = (const char *)text->data;
    for (size_t at = strlen(words) + 1; at < text->size; at += strlen(words + at) + 1) {
        if (!is_safe(program, words + at))
            return false;
    }
    return true;
}

unsigned program_traits(pid_t thread)
{
    char path[sizeof "/proc/2147483647/exe"], program[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/exe", thread);
    ssize_t size = readlink(path, program, sizeof program - 1);
    program[MAX(size, 0)] = '\0';
    const char *name = strrchr(program, '/');
    for (size_t i = 0; name && i < COUNT_OF(programs); i++) {
        if (strcmp(name + 1, programs[i].name) != 0)
            continue;
        struct buffer text = {0};
        bool safe = is_run_safely(&programs[i], thread, &text);
        buffer_release(&text);
        return safe ? programs[i].traits : 0;
    }
    return 0;
}
