/* libFuzzer's entry point. The variable FUZZ_TARGET names the target. */
#include <stdlib.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_fn *run;
    if (!run)
        run = fuzz_find(getenv("FUZZ_TARGET"));
    run((struct span){data, size});
    return 0;
}
