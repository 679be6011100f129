/* A compiled pattern: Thompson's automaton, as a program that accepts by running off its end. */
#pragma once

#include <locale.h>
#include <wctype.h>

#include "base/regex.h"

#define REGEX_MAX_INSTRUCTIONS 2000

/* A range of code points, or a class such as [:alpha:]. */
struct regex_item {
    const struct regex_item *next;
    uint32_t first;
    uint32_t last;
    wctype_t named; /* 0 for a range */
};

enum regex_operation {
    REGEX_ONE_OF,  /* reads a character that is among `items` */
    REGEX_NONE_OF, /* reads one that is not */
    REGEX_JUMP,    /* goes on `distance` instructions from here */
    REGEX_FORK,    /* goes on both there and with the next one */
    REGEX_AT_START,
    REGEX_AT_END,
    REGEX_AT_WORD_START,
    REGEX_AT_WORD_END,
    REGEX_AT_WORD_EDGE,
    REGEX_OFF_WORD_EDGE,
};

/* Distances are relative, so a stretch of instructions can be moved and copied. */
struct regex_instruction {
    enum regex_operation operation;
    int32_t distance;
    const struct regex_item *items;
};

struct regex {
    const struct regex_instruction *instructions;
    size_t count;
    locale_t unicode; /* if it has classes or tests for words */
    bool tests_words;
};
