#include "base/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu_level cpu_level;

enum cpu_level cpu_detect(void)
{
#ifdef __x86_64__
    /* These tests also ask whether the kernel saves the wide registers. */
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma"))
        return CPU_BASELINE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512cd") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512vbmi") || !__builtin_cpu_supports("avx512vbmi2") ||
        !__builtin_cpu_supports("avx512ifma"))
        return CPU_AVX2;
    return CPU_AVX512;
#else
    return CPU_BASELINE;
#endif
}

const char *cpu_level_name(enum cpu_level level)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[level];
}

__attribute__((constructor)) static void choose_level(void)
{
    const char *ceiling = getenv("PARQUETFS_CPU");
    enum cpu_level best = cpu_detect();
    while (cpu_level < best && !(ceiling && strcmp(ceiling, cpu_level_name(cpu_level)) == 0))
        cpu_level++;
}
