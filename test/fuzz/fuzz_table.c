/* libFuzzer's way into the reader of tables. The last byte chooses the options. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const char *const header[] = {"", "", ":header=yes", ":header=no"};
    static const char *const labels[] = {"", "", ":labels=yes", ":labels=no"};
    static const char *const decimal[] = {"", "", ":decimal=comma", ":decimal=point"};
    const unsigned choice = count > 0 && bytes[count - 1] >= 0x80 ? bytes[--count] : 0;
    char options[64];

    snprintf(options, sizeof options, "%s%s%s%s", header[choice & 3], labels[choice >> 2 & 3],
             decimal[choice >> 4 & 3], choice & 64 ? ":totals=yes" : "");
    try_bytes(bytes, count, options);
    return 0;
}
