/* replay TARGET FILE... runs a fuzz target on saved inputs, with any compiler. */
#include <stdio.h>
#include <stdlib.h>

#include "base/source.h"
#include "fuzz.h"

int main(int count, char **arguments)
{
    fuzz_fn *run = fuzz_find(arguments[1]);
    for (int i = 2; i < count; i++) {
        struct buffer input = {0};
        struct error error;
        fprintf(stderr, "%s\n", arguments[i]);
        REQUIRE(source_read_whole(arguments[i], GIB, &input, &error) == OK);
        run(buffer_span(&input));
        buffer_release(&input);
    }
    return EXIT_SUCCESS;
}
