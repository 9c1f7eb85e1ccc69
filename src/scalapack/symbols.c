/* ScaLAPACK's symbols. The length of each character argument follows the rest, as Fortran has it.
 */
#include "scalapack/routines.h"

#define EXPORTED __attribute__((visibility("default")))

#define MATRIX(x)          void *x, const int *i##x, const int *j##x, const int *desc##x
#define PASSED(x)          x, i##x, j##x, desc##x
#define SUBMATRIX(x, m, n) ((Submatrix){x, {m, n}, {*i##x, *j##x}, desc##x})

typedef void OnTriangle(const char *uplo, const int *n, MATRIX(a), int *info, size_t uplo_length);
typedef void Potrs(const char *uplo, const int *n, const int *nrhs, MATRIX(a), MATRIX(b), int *info,
                   size_t uplo_length);
typedef void Trtri(const char *uplo, const char *diag, const int *n, MATRIX(a), int *info,
                   size_t uplo_length, size_t diag_length);

/* The PBLAS are written in C, and take no lengths. */
typedef void Trsm(const char *side, const char *uplo, const char *trans, const char *diag,
                  const int *m, const int *n, void *alpha, MATRIX(a), MATRIX(b));

static void on_triangle(Request request, const char *uplo, const int *n, MATRIX(a), int *info)
{
    request.uplo = *uplo;
    request.A = SUBMATRIX(a, *n, *n);
    request.info = info;

    OnTriangle *next = take_or_pass_on(&request);

    if (next)
        next(uplo, n, PASSED(a), info, 1);
}

static void potrs(Request request, const char *uplo, const int *n, const int *nrhs, MATRIX(a),
                  MATRIX(b), int *info)
{
    request.uplo = *uplo;
    request.A = SUBMATRIX(a, *n, *n);
    request.B = SUBMATRIX(b, *n, *nrhs);
    request.info = info;

    Potrs *next = take_or_pass_on(&request);

    if (next)
        next(uplo, n, nrhs, PASSED(a), PASSED(b), info, 1);
}

static void trtri(Request request, const char *uplo, const char *diag, const int *n, MATRIX(a),
                  int *info)
{
    request.uplo = *uplo;
    request.diag = *diag;
    request.A = SUBMATRIX(a, *n, *n);
    request.info = info;

    Trtri *next = take_or_pass_on(&request);

    if (next)
        next(uplo, diag, n, PASSED(a), info, 1, 1);
}

static void trsm(Request request, const char *side, const char *uplo, const char *trans,
                 const char *diag, const int *m, const int *n, void *alpha, MATRIX(a), MATRIX(b))
{
    const int order = *side == 'L' || *side == 'l' ? *m : *n;

    request.side = *side;
    request.uplo = *uplo;
    request.trans = *trans;
    request.diag = *diag;
    request.alpha = alpha;
    request.A = SUBMATRIX(a, order, order);
    request.B = SUBMATRIX(b, *m, *n);

    Trsm *next = take_or_pass_on(&request);

    if (next)
        next(side, uplo, trans, diag, m, n, alpha, PASSED(a), PASSED(b));
}

#define REQUEST(which, datatype) ((Request){__func__, which, .type = datatype})
#define LENGTH(name)             size_t name##_length __attribute__((unused))

#define DEFINE_SYMBOLS(p, datatype)                                                                \
    EXPORTED OnTriangle p##potrf_, p##potri_;                                                      \
    EXPORTED Potrs p##potrs_;                                                                      \
    EXPORTED Trtri p##trtri_;                                                                      \
    EXPORTED Trsm p##trsm_;                                                                        \
    void p##potrf_(const char *uplo, const int *n, MATRIX(a), int *info, LENGTH(uplo))             \
    {                                                                                              \
        on_triangle(REQUEST(POTRF, datatype), uplo, n, PASSED(a), info);                           \
    }                                                                                              \
    void p##potri_(const char *uplo, const int *n, MATRIX(a), int *info, LENGTH(uplo))             \
    {                                                                                              \
        on_triangle(REQUEST(POTRI, datatype), uplo, n, PASSED(a), info);                           \
    }                                                                                              \
    void p##potrs_(const char *uplo, const int *n, const int *nrhs, MATRIX(a), MATRIX(b),          \
                   int *info, LENGTH(uplo))                                                        \
    {                                                                                              \
        potrs(REQUEST(POTRS, datatype), uplo, n, nrhs, PASSED(a), PASSED(b), info);                \
    }                                                                                              \
    void p##trtri_(const char *uplo, const char *diag, const int *n, MATRIX(a), int *info,         \
                   LENGTH(uplo), LENGTH(diag))                                                     \
    {                                                                                              \
        trtri(REQUEST(TRTRI, datatype), uplo, diag, n, PASSED(a), info);                           \
    }                                                                                              \
    void p##trsm_(const char *side, const char *uplo, const char *trans, const char *diag,         \
                  const int *m, const int *n, void *alpha, MATRIX(a), MATRIX(b))                   \
    {                                                                                              \
        trsm(REQUEST(TRSM, datatype), side, uplo, trans, diag, m, n, alpha, PASSED(a), PASSED(b)); \
    }

DEFINE_SYMBOLS(ps, FLA_FLOAT)
DEFINE_SYMBOLS(pd, FLA_DOUBLE)
DEFINE_SYMBOLS(pc, FLA_COMPLEX)
DEFINE_SYMBOLS(pz, FLA_DOUBLE_COMPLEX)
