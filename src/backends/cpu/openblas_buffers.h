/*
 * OpenBLAS tries for ever when it cannot map a buffer. So each buffer is mapped here first, where
 * that can fail, and a thread is let in only when there is one for it.
 */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_BUFFERS_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_BUFFERS_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Maps a buffer for the first caller if `besides` bytes would be left, unless there is a spare one.
 * The drop-in also leaves room for a buffer of the program's own OpenBLAS, which would hang
 * without.
 */
bool reserve_first_buffer(size_t besides);

/* Maps one for another thread, if the program is left as much room as all the buffers take. */
bool reserve_another_buffer(void);

/* Unmaps those that OpenBLAS has not taken. */
void release_buffers(void);

/* This replaces OpenBLAS's mmap, and hands over a spare buffer. */
void *map_buffer(void *address, size_t bytes, int protection, int flags, int file, off_t offset);

#endif
