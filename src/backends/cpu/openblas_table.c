#include "backends/cpu/openblas_table.h"

#include <stdio.h>

#include "base/loaded.h"

static TypedBlas table[FLOATING_TYPES];
static const char *first_missing[ROUTINE_GROUPS];

static void *bind_routine(void *handle, RoutineGroup group, const char *name)
{
    char symbol[64];

    snprintf(symbol, sizeof symbol, OPENBLAS_PREFIX "%s", name);

    void *address = find_symbol(handle, symbol);

    if (!address && !first_missing[group])
        first_missing[group] = name;
    return address;
}

#define BIND(group, Signature, field, ...)                                                         \
    table[t].field = bind_routine(handle, group, (const char *[]){__VA_ARGS__}[t]);

const char *openblas_bind(void *handle)
{
    for (int t = 0; t < FLOATING_TYPES; t++) {
        OPENBLAS_ROUTINES(BIND)
    }
    return first_missing[BLOCK_ROUTINES];
}

Status openblas_require(RoutineGroup group)
{
    static const char *const causes[ROUTINE_GROUPS] = {
        [VECTOR_ROUTINES] = "OpenBLAS was built without CBLAS or LAPACK",
        [EIGENSOLVER_ROUTINES] = "this OpenBLAS was built without LAPACK",
    };

    return first_missing[group] ? (Status){FLA_BLAS_UNAVAILABLE, causes[group]} : status_ok;
}

const TypedBlas *openblas(FLA_Datatype type)
{
    return &table[type_index(type)];
}
