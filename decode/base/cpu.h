/*
 * Vector instructions, chosen at run time.
 *
 * A file named *_kernel.c is compiled once per level and exports one table of functions:
 *
 *     KERNEL_DECLARE(rle_kernels);                 in the header, after `struct rle_kernels`
 *     KERNEL_DEFINE(rle_kernels) = {...};          in the kernel file
 *     KERNEL(rle_kernels)->unpack(...);            in a caller, once per batch
 */
#pragma once

enum cpu_level {
    CPU_BASELINE, /* SSE2 on x86-64, NEON on AArch64 */
    CPU_AVX2,
    CPU_AVX512,
};

/* The best level of this machine, or a lower one named by PARQUETFS_CPU. */
extern enum cpu_level cpu_level;

/* The best level of this machine. Tests set `cpu_level` to each level up to it. */
enum cpu_level cpu_detect(void);
const char *cpu_level_name(enum cpu_level level);

#define KERNEL_PASTE_(table, level) table##_##level
#define KERNEL_PASTE(table, level) KERNEL_PASTE_(table, level)
#define KERNEL_DEFINE(table) const struct table KERNEL_PASTE(table, KERNEL_LEVEL)

#ifdef __x86_64__
#define KERNEL_DECLARE(table)                                                                      \
    extern const struct table table##_baseline, table##_avx2, table##_avx512
#define KERNEL(table)                                                                              \
    (cpu_level == CPU_AVX512 ? &table##_avx512                                                     \
     : cpu_level == CPU_AVX2 ? &table##_avx2                                                       \
                             : &table##_baseline)
#else
#define KERNEL_DECLARE(table) extern const struct table table##_baseline
#define KERNEL(table) (&table##_baseline)
#endif
