/* libFuzzer's way into the Matrix Market reader. */
#include "fuzz/harness.h"

static void read_into(Check *check, FILE *input, void *array)
{
    *(FileMatrix *)array = read_market(check, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    try_bytes(read_into, write_market, bytes, count);
    return 0;
}
