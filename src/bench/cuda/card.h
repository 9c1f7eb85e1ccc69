/* The card that the benchmark uses, with its memories and its stream. */
#ifndef TRIFLAME_BENCH_CUDA_CARD_H
#define TRIFLAME_BENCH_CUDA_CARD_H

#include "bench/cuda/vendor.h"

/* The default stream, except from start to stop. Only workloads in device memory start one. */
extern cudaStream_t stream;

extern const Memory pinned_memory, device_memory;

/* Call this first. It describes the card and the libraries. */
Status open_card(int index, char *description, size_t size);
Status select_card(void);

/* The members of a Gpu. */
Status start_stream(void **started, size_t *free_bytes);
Status stop_stream(void);
Status copy_in_stream(void *to, const void *from, size_t bytes);
Status fill_with_nan(void *memory, size_t bytes);
Status wait_for_stream(void);
Status pin(void *memory, size_t bytes);
Status unpin(void *memory);

#endif
