/* What the limits of `ulimit -v` and `ulimit -d` leave to the process. */
#ifndef TRIFLAME_BASE_ADDRESS_SPACE_H
#define TRIFLAME_BASE_ADDRESS_SPACE_H

#include <stddef.h>

/*
 * OpenBLAS maps a buffer of up to this size for each thread that is inside it, and tries for ever
 * when it cannot.
 */
#define OPENBLAS_BUFFER_BYTES (((size_t)128 << 20) + ((size_t)64 << 10))

/* The bytes that can still be mapped, or SIZE_MAX if there is no limit. It allocates nothing. */
size_t free_address_space(void);

#endif
