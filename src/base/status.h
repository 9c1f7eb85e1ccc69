/* The result of an internal call, with the cause of an error that has not been reported yet. */
#ifndef TRIFLAME_BASE_STATUS_H
#define TRIFLAME_BASE_STATUS_H

#include <stdbool.h>

#include "FLAME.h"

typedef struct Status {
    FLA_Error code;    /* FLA_SUCCESS, an error, or a failed pivot's row */
    const char *cause; /* static text */
} Status;

static const Status status_ok = {FLA_SUCCESS, NULL};

static inline bool is_ok(Status status)
{
    return status.code == FLA_SUCCESS;
}

static inline Status first_error(Status earlier, Status later)
{
    return is_ok(earlier) ? later : earlier;
}

#endif
