/* What the vendor's routines need on the card, beside the matrices of a workload. */
#ifndef TRIFLAME_BENCH_CUDA_UPLOADS_H
#define TRIFLAME_BENCH_CUDA_UPLOADS_H

#include "bench/workload.h"

/* All make the buffer large enough, and wait for the upload. */
Status upload_ones(const Gpu *gpu, FLA_Datatype type, dim_t count, Buffer *buffer);
Status upload_identity(const Gpu *gpu, Tile shape, Buffer *buffer);

/* The address of every member in each call of a burst, for an operand that starts at `first`. */
Status upload_addresses(const Gpu *gpu, const Workload *workload, char *first, size_t member_bytes,
                        dim_t calls, Buffer *buffer);

#endif
