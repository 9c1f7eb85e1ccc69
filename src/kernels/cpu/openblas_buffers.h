/*
 * OpenBLAS tries for ever when it cannot map a buffer. So each buffer is mapped here first, where
 * that can fail, and a thread is let in only when there is one for it.
 */
#ifndef TRIFLAME_KERNELS_CPU_OPENBLAS_BUFFERS_H
#define TRIFLAME_KERNELS_CPU_OPENBLAS_BUFFERS_H

#include <stdbool.h>
#include <sys/types.h>

/* Maps a buffer for the first caller, unless one is waiting. False if there is no room. */
bool reserve_first_buffer(void);

/* Maps one for another thread, if the program is left as much room as all the buffers take. */
bool reserve_another_buffer(void);

/* Unmaps those that OpenBLAS has not taken. */
void release_buffers(void);

/* OpenBLAS's mmap, which hands over a buffer that is waiting. */
void *map_buffer(void *address, size_t bytes, int protection, int flags, int file, off_t offset);

#endif
