/* Work that a stream call has to do on the host. Each of these waits for the queue. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_HOST_FALLBACK_H
#define TRIFLAME_SUPERMATRIX_EXEC_HOST_FALLBACK_H

#include "supermatrix/exec/stream_call.h"

/* The host's tile has no gaps. It is not in use when this returns, whatever has failed. */
Status copy_and_wait(const StreamCall *stream_call, bool is_upward, Tile host, Tile device);

/* Runs a kernel that the device lacks on the CPU, on copies. A failed pivot comes back at once. */
Status run_on_copies(const StreamCall *stream_call, const KernelCall *call, const Tile tiles[]);

#endif
