/*
 * libtriflame.so, opened at the first call and reached only through its own handle. Until then the
 * drop-in costs a process nothing, and the FLA_ names never meet those of a libflame that the
 * process uses as its LAPACK. A program that has loaded libtriflame.so shares it with the drop-in.
 */
#ifndef TRIFLAME_NETLIB_LIBRARY_H
#define TRIFLAME_NETLIB_LIBRARY_H

#include <stdatomic.h>

#include "base/drop_in.h"
#include "base/float_mode.h"
#include "netlib/step.h"

/* False if it cannot be used. There is no handler then, so the cause goes to stderr, once. */
bool library_open(void);

/* The library's loop_obstacles. Until the library is open, a word that is not 0. */
extern __attribute__((visibility("hidden"))) const atomic_uint *_Atomic library_obstacles;

/* These two tell whether a small step may skip the library. A no from the first is not final. */
static inline bool loops_are_unhindered(void)
{
    return *library_obstacles == 0 && has_default_float_mode();
}

bool ask_library_about_loops(void);

static inline bool library_allows_loops(void)
{
    return USUALLY(loops_are_unhindered()) || ask_library_about_loops();
}

/* The open library's triflame_enter_routines and triflame_leave_routines. */
const struct Routines *library_enter_routines(bool tuned);
void library_leave_routines(void);

/* Release the memory with free. Returns NULL, after a warning, if there is none. */
void *library_allocate(size_t bytes);

/* Tries the step once, with the call's output as its B. */
FLA_Error library_run(const Step *step, const DropInCall *call);

#endif
