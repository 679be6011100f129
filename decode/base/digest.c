#include "base/digest.h"

#include <xxhash.h>

void digest_add(struct digest *digest, const void *data, size_t size)
{
    XXH128_hash_t fact = XXH3_128bits(data, size);
    const uint64_t both[] = {digest->low, digest->high, fact.low64, fact.high64};
    XXH128_hash_t folded = XXH3_128bits(both, sizeof both);
    *digest = (struct digest){folded.low64, folded.high64};
}
