/* libFuzzer's way into the .npy reader. */
#include "fuzz/harness.h"

static void read_into(Check *check, FILE *input, void *array)
{
    *(FileMatrix *)array = read_npy(check, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    try_bytes(read_into, write_npy, bytes, count);
    return 0;
}
