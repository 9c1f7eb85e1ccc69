/* The Fortran symbols of each datatype. */
#include "netlib/call.h"
#include "netlib/netlib.h"

/* The arguments of the Fortran routine follow `info`. The first of them is always a letter. */
#define RUN(routine, kind, info, ...)                                                              \
    static Symbol symbol = {.name = __func__};                                                     \
    const void *const arguments[] = {__VA_ARGS__};                                                 \
    const Host host = host_of(&symbol, __builtin_return_address(0), arguments[0]);                 \
    call_routine(routine, &(FortranCall){DATATYPE, kind, __func__, host, arguments,                \
                                         sizeof arguments / sizeof *arguments, info,               \
                                         .status = FLA_SUCCESS})

#define DATATYPE    FLA_FLOAT
#define TYPED(name) s##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE
#define TYPED(name) d##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_COMPLEX
#define TYPED(name) c##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE_COMPLEX
#define TYPED(name) z##name##_
#include "netlib/symbols_typed.h"
