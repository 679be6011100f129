/* What this process may use of the machine. */
#pragma once

#include <stddef.h>

unsigned machine_cpus(void);

/* Bytes: the least of the machine's memory, the process's own limits and its cgroups' limits. */
size_t machine_memory(void);

/* The least memory limit of the cgroups that `membership` lists, as /proc/self/cgroup does. */
size_t machine_cgroup_memory(const char *membership, const char *cgroup_root);
