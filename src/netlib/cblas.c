/* The CBLAS symbols. A row-major problem is the transpose of a column-major one. */
#include "netlib/cblas.h"

#include "netlib/blas.h"
#include "netlib/names.h"

/* The first value of each of CBLAS's enumerations. */
enum {
    ROW_MAJOR = 101,
    NO_TRANS = 111,
    UPPER = 121,
    NON_UNIT = 131,
    LEFT = 141
};

/* Fortran's letter for the value, among so many, or else one that no routine takes. */
static inline const char *letter_of(int value, int first, int count, const char *letters)
{
    return USUALLY(value >= first && value < first + count) ? &letters[value - first] : "?";
}

/* OpenBLAS adds a fourth value of trans, which only conjugates. Its letter is R. */
#define SIDE            letter_of(side, LEFT, 2, layout == ROW_MAJOR ? "RL" : "LR")
#define UPLO            letter_of(uplo, UPPER, 2, layout == ROW_MAJOR ? "LU" : "UL")
#define TRANS(is_other) letter_of(trans, NO_TRANS, 4, (is_other) ? "TNRC" : "NTCR")
#define DIAG            letter_of(diag, NON_UNIT, 2, "NU")
#define INT(value)      INTEGER(host, value)

/* The arguments of the Fortran routine come last. */
#define ROUTINE(name, routine, kind, is_swapped, parameters, own_arguments, ...)                   \
    DEFINE_SYMBOLS(name, kind, parameters, own_arguments, NULL, {                                  \
        const void *const arguments[] = {__VA_ARGS__};                                             \
        FortranCall call;                                                                          \
        call_begin(&call, DATATYPE, kind, QUOTED(name), host, arguments, NULL);                    \
        call.interface = (is_swapped) ? CBLAS_SWAPPED : CBLAS;                                     \
        require(&call, BAD_LAYOUT, layout == ROW_MAJOR || layout == ROW_MAJOR + 1);                \
        routine(&call);                                                                            \
    })

#define DEFINE_TRXM(name, kind)                                                                    \
    ROUTINE(name, netlib_trxm, kind, layout == ROW_MAJOR, CBLAS_TRXM_PARAMETERS(ALPHA_TYPE),       \
            (layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb), SIDE, UPLO,            \
            TRANS(false), DIAG, INT(layout == ROW_MAJOR ? n : m),                                  \
            INT(layout == ROW_MAJOR ? m : n), ALPHA_ADDRESS, a, INT(lda), b, INT(ldb))
#define DEFINE_TRXV(name, kind)                                                                    \
    ROUTINE(name, netlib_trxv, kind, false, CBLAS_TRXV_PARAMETERS,                                 \
            (layout, uplo, trans, diag, n, a, lda, x, incx), UPLO, TRANS(layout == ROW_MAJOR),     \
            DIAG, INT(n), a, INT(lda), x, INT(incx))

#define ALPHA_ADDRESS &alpha

#define DATATYPE    FLA_FLOAT
#define ALPHA_TYPE  float
#define TYPED(name) cblas_s##name
#include "netlib/cblas_typed.h"

#define DATATYPE    FLA_DOUBLE
#define ALPHA_TYPE  double
#define TYPED(name) cblas_d##name
#include "netlib/cblas_typed.h"

#undef ALPHA_ADDRESS
#define ALPHA_ADDRESS alpha

#define DATATYPE    FLA_COMPLEX
#define ALPHA_TYPE  const void *
#define TYPED(name) cblas_c##name
#include "netlib/cblas_typed.h"

#define DATATYPE    FLA_DOUBLE_COMPLEX
#define ALPHA_TYPE  const void *
#define TYPED(name) cblas_z##name
#include "netlib/cblas_typed.h"
