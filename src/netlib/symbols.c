/* The Fortran symbols of each datatype. */
#include "netlib/blas.h"
#include "netlib/general.h"
#include "netlib/lapack.h"
#include "netlib/netlib.h"

/* The arguments of the Fortran routine follow `info`. */
#define RUN(routine, kind, info, ...)                                                              \
    static Symbol symbol = {.name = __func__};                                                     \
    const void *const arguments[] = {__VA_ARGS__};                                                 \
    const Host host = host_of(&symbol, __builtin_return_address(0), arguments[0]);                 \
    FortranCall call;                                                                              \
    routine(call_begin(&call, DATATYPE, kind, __func__, host, arguments, info))

#define DATATYPE             FLA_FLOAT
#define TYPED(name)          s##name##_
#define HERMITIAN_NAME(name) ssy##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE             FLA_DOUBLE
#define TYPED(name)          d##name##_
#define HERMITIAN_NAME(name) dsy##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE             FLA_COMPLEX
#define TYPED(name)          c##name##_
#define HERMITIAN_NAME(name) che##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE             FLA_DOUBLE_COMPLEX
#define TYPED(name)          z##name##_
#define HERMITIAN_NAME(name) zhe##name##_
#include "netlib/symbols_typed.h"
