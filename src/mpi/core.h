/* The way to the private functions of libtriflame. */
#ifndef TRIFLAME_MPI_CORE_H
#define TRIFLAME_MPI_CORE_H

#include "FLAME_mpi.h"
#include "dispatch/core_services.h"

static inline const CoreServices *core(void)
{
    return triflame_core_services();
}

static inline Check check_of(const char *function)
{
    return (Check){function, .error = FLA_SUCCESS};
}

#endif
