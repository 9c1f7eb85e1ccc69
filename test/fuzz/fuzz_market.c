/* libFuzzer's way into the Matrix Market reader. The seeds lead it there. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    try_bytes(bytes, count, "");
    return 0;
}
