/*
 * Text in a workbook: ECMA-376's ST_Xstring, which is XML in which `_x001F_` spells a character
 * that XML forbids. The escape kernel serves all but a few awkward texts.
 */
#pragma once

#include "base/cpu.h"
#include "value/escape.h"

/* The most that a cell holds, in UTF-16 units. */
#define XSTRING_MAX_UNITS 32767

/* Rules for the texts that are not awkward. */
extern const struct escape_rules xstring_rules;

struct xstring_kernels {
    /* Lists the texts that may be awkward, and returns how many they are. They need SLACK. */
    size_t (*find_awkward)(const struct span *texts, size_t count, uint32_t *found);
};
KERNEL_DECLARE(xstring_kernels);

/* Appends raw bytes, made valid as by escaping_plain(), and cut to what a cell holds. */
void xstring_append(struct span raw, bool binary, struct buffer *out);

/* The longest start of valid text that has whole characters and at most so many UTF-16 units. */
struct span xstring_cut(struct span text, size_t units);
