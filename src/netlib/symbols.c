/* The Fortran symbols of each datatype. */
#include "netlib/blas.h"
#include "netlib/general.h"
#include "netlib/lapack.h"
#include "netlib/names.h"
#include "netlib/netlib.h"

/* The parameters are in parentheses, and their names follow. */
#define ROUTINE(name, routine, kind, info, parameters, first, ...)                                 \
    DEFINE_SYMBOLS(name, kind, parameters, (first, __VA_ARGS__), first, {                          \
        const void *const arguments[] = {first, __VA_ARGS__};                                      \
        FortranCall call;                                                                          \
        routine(call_begin(&call, DATATYPE, kind, QUOTED(name), host, arguments, info));           \
    })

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
