#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compiler.h"

unsigned machine_cpus(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

/* A file that is missing, or says "max", sets no limit. */
static size_t read_limit(const char *root, const char *folder, const char *name)
{
    char path[PATH_MAX], text[32];
    bool fits = snprintf(path, sizeof path, "%s%s/%s", root, folder, name) < PATH_MAX;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file)
        return SIZE_MAX;
    size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit ? limit : SIZE_MAX;
}

/* A cgroup is bound by those above it too. Takes `folder` apart. */
static size_t least_on_the_way_up(const char *root, char *folder, const char *name)
{
    size_t least = read_limit(root, folder, name);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        size_t limit = read_limit(root, folder, name);
        least = MIN(least, limit);
    }
    return least;
}

size_t machine_cgroup_memory(const char *membership, const char *cgroup_root)
{
    size_t least = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return least;
    for (char line[PATH_MAX], folder[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *version_1 = strstr(line, ":memory:");
        size_t limit = SIZE_MAX;
        if (version_1) {
            snprintf(folder, sizeof folder, "/memory%s", version_1 + strlen(":memory:"));
            limit = least_on_the_way_up(cgroup_root, folder, "memory.limit_in_bytes");
        } else if (strncmp(line, "0::", strlen("0::")) == 0) {
            limit = least_on_the_way_up(cgroup_root, line + strlen("0::"), "memory.max");
        }
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}

size_t machine_memory(void)
{
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t least = machine_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup");
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        least = MIN(least, limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0)
        least = MIN(least, limit.rlim_cur);
    return MIN(least, physical);
}
