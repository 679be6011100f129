#include "value/numeral.h"

#include "value/reading.h"

#define EXPONENT_DIGITS 4
#define MAX_EXPONENT 9999

bool numeral_parse(struct span text, struct numeral *numeral)
{
    struct cursor cursor = cursor_over(text);
    *numeral = (struct numeral){.negative = read_sign(&cursor) < 0};
    numeral->whole = read_digits(&cursor);
    if (read_if(&cursor, "."))
        numeral->fraction = read_digits(&cursor);
    if (read_if(&cursor, "eE")) {
        int sign = read_sign(&cursor);
        numeral->exponent = sign * read_number(&cursor, EXPONENT_DIGITS, 0, MAX_EXPONENT);
    }
    numeral->exponent -= (int64_t)numeral->fraction.size;
    return read_all(&cursor) && numeral->whole.size + numeral->fraction.size > 0;
}

unsigned numeral_digit(const struct numeral *numeral, size_t index)
{
    if (index < numeral->whole.size)
        return numeral->whole.data[index] - (unsigned)'0';
    index -= numeral->whole.size;
    return index < numeral->fraction.size ? numeral->fraction.data[index] - (unsigned)'0' : 0;
}

/* A numeral's digits from the first that is not zero. */
struct significand {
    size_t first;
    size_t count;
    int sign;
    int64_t magnitude; /* how many of them stand before the point */
};

static struct significand significand_of(const struct numeral *numeral)
{
    size_t written = numeral->whole.size + numeral->fraction.size;
    size_t first = 0;
    while (first < written && numeral_digit(numeral, first) == 0)
        first++;
    size_t count = written - first;
    int sign = numeral->negative ? -1 : 1;
    return (struct significand){first, count, count ? sign : 0, (int64_t)count + numeral->exponent};
}

int numeral_compare(const struct numeral *a, const struct numeral *b)
{
    struct significand of_a = significand_of(a);
    struct significand of_b = significand_of(b);
    if (of_a.sign != of_b.sign)
        return of_a.sign - of_b.sign;
    if (of_a.magnitude != of_b.magnitude)
        return of_a.magnitude < of_b.magnitude ? -of_a.sign : of_a.sign;
    for (size_t i = 0; i < MAX(of_a.count, of_b.count); i++) {
        int order = (int)numeral_digit(a, of_a.first + i) - (int)numeral_digit(b, of_b.first + i);
        if (order)
            return order * of_a.sign;
    }
    return 0;
}
