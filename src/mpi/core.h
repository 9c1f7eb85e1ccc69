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

/* Takes the result of an MPI call. */
static inline void check_mpi(Check *check, const char *function, int result)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    if (result == MPI_SUCCESS)
        return;
    MPI_Error_string(result, text, &length);
    core()->refuse(check, FLA_FAILURE, "%s failed: %s", function, text);
}

#endif
