/* A program with its own device memory and streams. The back end stands in for its CUDA calls. */
#ifndef TRIFLAME_TEST_PROGRAM_H
#define TRIFLAME_TEST_PROGRAM_H

#include "backends/backend.h"
#include "support/machines.h"
#include "support/operands.h"

typedef struct Program {
    const Backend *backend;
    DeviceKind kind;
    Context *context;
    Stream *streams[3]; /* none waits for the default stream */
} Program;

/*
 * Restarts the library on the machine, with its own block sizes and with host objects kept on the
 * CPU, and opens card 0. Skips the test if that needs a GPU.
 */
Program program_begin(void **state);

/* Opens another card. */
Program program_on_card(const Backend *backend, int card);

/* Stops the library too. */
void program_end(const Program *program);

bool is_simulated(const Program *program);

/* What the program would pass for a stream. NULL stays NULL. */
struct CUstream_st *queue_for(const Program *program, Stream *stream);

/* The public call for the program's kind of memory. */
FLA_Error attach_memory(const Program *program, void *memory, dim_t rs, dim_t cs, Stream *stream,
                        FLA_Obj *A);

/* Waits for a stream, or for the default one if that is NULL. */
void finish_stream(const Program *program, Stream *stream);

/* One matrix in both memories, with the same strides. */
typedef struct Mirror {
    const Program *program;
    Stream *stream;
    FLA_Obj host, device;
    FLA_Obj whole_host, whole_device; /* that those are views of */
    void *memory;
} Mirror;

/* Over the whole of a flat host object, which stays the caller's. */
Mirror mirror_of(const Program *program, Stream *stream, FLA_Obj host);

/* In any layout, and half the time inside a border of NaN. */
Mirror random_mirror(const Program *program, Stream *stream, Trial *trial, Dense A);

/* Waits for the twin's stream only, and overwrites the host's numbers with the device's. */
void bring_home(Mirror mirror);

/* Brings it home, and returns its numbers. */
Dense device_contents(Mirror mirror);

/*
 * Brings it home, and checks that it had NaN in the same places and elsewhere agreed to rounding,
 * as two stable methods do on a well-conditioned problem.
 */
void assert_agree(Mirror mirror);

void free_mirrors(const Mirror mirrors[], size_t count);

/* Frees their host objects too. */
void free_packed_mirrors(Mirror mirrors[], size_t count);

/* Doubles, n by n and packed. */
Mirror filled_mirror(const Program *program, Stream *stream, dim_t n, FLA_Obj value);
void assert_filled_with(Mirror mirror, double value);

#endif
