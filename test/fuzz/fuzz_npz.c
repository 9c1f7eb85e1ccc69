/*
 * libFuzzer's way into the reader of SciPy's sparse files. An archive's checksums would stop nearly
 * every mutation, so the input is a series of arrays, and this packs them. Each array starts with
 * the line "@NAME", and a line that has its header's dictionary.
 */
#include "fuzz/harness.h"

enum {
    BLOCK = 512,
    MOST_MEMBERS = 12,
    LONGEST_INPUT = 4096
};

/* Writes a member of a tar file over zeros, and returns its size. */
static size_t pack(char *tar, const char *start, const char *end)
{
    const char *header = memchr(start, '\n', (size_t)(end - start));
    const char *data = header ? memchr(header + 1, '\n', (size_t)(end - header - 1)) : NULL;
    unsigned checksum = 8 * ' ';

    if (!data || header - start > 90 || data - header > 255)
        return 0;

    const size_t size = 10 + (size_t)(end - header - 1);

    sprintf(tar, "%.*s.npy", (int)(header - start), start);
    sprintf(tar + 124, "%011zo", size);
    for (size_t k = 0; k < BLOCK; k++)
        checksum += (unsigned char)tar[k];
    sprintf(tar + 148, "%06o", checksum);
    sprintf(tar + BLOCK, "%s\1%c%c", NPY_MAGIC, 0, (int)(data - header));
    memcpy(tar + BLOCK + 10, header + 1, size - 10);
    return BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char tar[LONGEST_INPUT + (3 * MOST_MEMBERS + 2) * BLOCK] = "";
    const char *end = (const char *)bytes + min_dim(count, LONGEST_INPUT);
    const char *start = memchr(bytes, '@', min_dim(count, LONGEST_INPUT));
    size_t size = 0;

    for (int k = 0; start && k < MOST_MEMBERS; k++) {
        const char *next = memchr(start + 1, '@', (size_t)(end - start - 1));

        size += pack(tar + size, start + 1, next ? next : end);
        start = next;
    }
    try_bytes(tar, size + BLOCK + BLOCK, "");
    return 0;
}
