/* Every routine that the library takes from OpenBLAS. */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_TABLE_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_TABLE_H

#include "kernels/routines.h"

/* The Fortran interface. OpenBLAS has these in C, so no string lengths follow. */
typedef void FortranGemm(const char *transa, const char *transb, const int *m, const int *n,
                         const int *k, const void *alpha, const void *a, const int *lda,
                         const void *b, const int *ldb, const void *beta, void *c, const int *ldc);
typedef void FortranGemv(const char *trans, const int *m, const int *n, const void *alpha,
                         const void *a, const int *lda, const void *x, const int *incx,
                         const void *beta, void *y, const int *incy);
typedef void FortranTrxm(const char *side, const char *uplo, const char *trans, const char *diag,
                         const int *m, const int *n, const void *alpha, const void *a,
                         const int *lda, void *b, const int *ldb);
typedef void FortranTrxv(const char *uplo, const char *trans, const char *diag, const int *n,
                         const void *a, const int *lda, void *x, const int *incx);
typedef void FortranTrtri(const char *uplo, const char *diag, const int *n, void *a, const int *lda,
                          int *info);
typedef void FortranFactor(const char *uplo, const int *n, void *a, const int *lda, int *info);
typedef void FortranAxpy(const int *n, const void *alpha, const void *x, const int *incx, void *y,
                         const int *incy);
typedef void FortranHerk(const char *uplo, const char *trans, const int *n, const int *k,
                         const void *alpha, const void *a, const int *lda, const void *beta,
                         void *c, const int *ldc);
typedef void FortranHemm(const char *side, const char *uplo, const int *m, const int *n,
                         const void *alpha, const void *a, const int *lda, const void *b,
                         const int *ldb, const void *beta, void *c, const int *ldc);
typedef FortranHemm FortranHer2k; /* with uplo, trans, n and k for its first four */
typedef void FortranTbsv(const char *uplo, const char *trans, const char *diag, const int *n,
                         const int *k, const void *a, const int *lda, void *x, const int *incx);
typedef void FortranGer(const int *m, const int *n, const void *alpha, const void *x,
                        const int *incx, const void *y, const int *incy, void *a, const int *lda);

/* These are compiled Fortran, so each string's length follows the other arguments. */
typedef void FortranSymv(const char *uplo, const int *n, const void *alpha, const void *a,
                         const int *lda, const void *x, const int *incx, const void *beta, void *y,
                         const int *incy, size_t uplo_length);
typedef void FortranSyr(const char *uplo, const int *n, const void *alpha, const void *x,
                        const int *incx, void *a, const int *lda, size_t uplo_length);
typedef void FortranSyevd(const char *job, const char *uplo, const int *n, void *a, const int *lda,
                          double *values, void *work, const int *lwork, int *iwork,
                          const int *liwork, int *info, size_t job_length, size_t uplo_length);
typedef void FortranHeevd(const char *job, const char *uplo, const int *n, void *a, const int *lda,
                          double *values, void *work, const int *lwork, double *rwork,
                          const int *lrwork, int *iwork, const int *liwork, int *info,
                          size_t job_length, size_t uplo_length);
typedef void FortranGeqrf(const int *m, const int *n, void *a, const int *lda, void *tau,
                          void *work, const int *lwork, int *info);
typedef void FortranOrgqr(const int *m, const int *n, const int *k, void *a, const int *lda,
                          const void *tau, void *work, const int *lwork, int *info);
typedef void FortranOrmqr(const char *side, const char *trans, const int *m, const int *n,
                          const int *k, void *a, const int *lda, const void *tau, void *c,
                          const int *ldc, void *work, const int *lwork, int *info,
                          size_t side_length, size_t trans_length);

/* Results come through CBLAS, because Fortran compilers disagree on how to return them. */
typedef float SingleNrm2(int n, const void *x, int incx);
typedef double DoubleNrm2(int n, const void *x, int incx);
typedef float SingleDot(int n, const void *x, int incx, const void *y, int incy);
typedef double DoubleDot(int n, const void *x, int incx, const void *y, int incy);
typedef void ComplexDot(int n, const void *x, int incx, const void *y, int incy, void *rho);

#define SDCZ(real, complex) "s" #real "_", "d" #real "_", "c" #complex "_", "z" #complex "_"

/*
 * Each line has a group, a signature, a field of TypedBlas, and the names for s, d, c and z. The
 * signature is void where it depends on the datatype.
 */
#define OPENBLAS_ROUTINES(X)                                                                       \
    X(BLOCK_ROUTINES, FortranGemm, gemm, SDCZ(gemm, gemm))                                         \
    X(BLOCK_ROUTINES, FortranGemv, gemv, SDCZ(gemv, gemv))                                         \
    X(BLOCK_ROUTINES, FortranTrxm, trsm, SDCZ(trsm, trsm))                                         \
    X(BLOCK_ROUTINES, FortranTrxm, trmm, SDCZ(trmm, trmm))                                         \
    X(BLOCK_ROUTINES, FortranTrxv, trsv, SDCZ(trsv, trsv))                                         \
    X(BLOCK_ROUTINES, FortranTrxv, trmv, SDCZ(trmv, trmv))                                         \
    X(BLOCK_ROUTINES, FortranTrtri, trtri, SDCZ(trtri, trtri))                                     \
    X(BLOCK_ROUTINES, FortranFactor, potrf, SDCZ(potrf, potrf))                                    \
    X(BLOCK_ROUTINES, FortranFactor, lauum, SDCZ(lauum, lauum))                                    \
    X(BLOCK_ROUTINES, FortranAxpy, axpy, SDCZ(axpy, axpy))                                         \
    X(BLOCK_ROUTINES, FortranHerk, herk, SDCZ(syrk, herk))                                         \
    X(BLOCK_ROUTINES, FortranHerk, syrk, SDCZ(syrk, syrk))                                         \
    X(BLOCK_ROUTINES, FortranHer2k, her2k, SDCZ(syr2k, her2k))                                     \
    X(BLOCK_ROUTINES, FortranHer2k, syr2k, SDCZ(syr2k, syr2k))                                     \
    X(BLOCK_ROUTINES, FortranHemm, symm, SDCZ(symm, symm))                                         \
    X(BLOCK_ROUTINES, FortranHemm, hemm, SDCZ(symm, hemm))                                         \
    X(BLOCK_ROUTINES, FortranTbsv, tbsv, SDCZ(tbsv, tbsv))                                         \
    X(EIGENSOLVER_ROUTINES, void, heevd, SDCZ(syevd, heevd))                                       \
    X(EIGENSOLVER_ROUTINES, FortranGeqrf, geqrf, SDCZ(geqrf, geqrf))                               \
    X(EIGENSOLVER_ROUTINES, FortranOrgqr, ungqr, SDCZ(orgqr, ungqr))                               \
    X(VECTOR_ROUTINES, FortranGer, geru, SDCZ(ger, geru))                                          \
    X(VECTOR_ROUTINES, FortranSymv, hemv, SDCZ(symv, hemv))                                        \
    X(VECTOR_ROUTINES, FortranSymv, symv, SDCZ(symv, symv))                                        \
    X(VECTOR_ROUTINES, FortranSyr, her, SDCZ(syr, her))                                            \
    X(VECTOR_ROUTINES, FortranSyr, syr, SDCZ(syr, syr))                                            \
    X(VECTOR_ROUTINES, FortranGeqrf, gelqf, SDCZ(gelqf, gelqf))                                    \
    X(VECTOR_ROUTINES, FortranOrmqr, unmqr, SDCZ(ormqr, unmqr))                                    \
    X(VECTOR_ROUTINES, FortranOrmqr, unmlq, SDCZ(ormlq, unmlq))                                    \
    X(VECTOR_ROUTINES, void, nrm2, "cblas_snrm2", "cblas_dnrm2", "cblas_scnrm2", "cblas_dznrm2")   \
    X(VECTOR_ROUTINES, void, dotc, "cblas_sdot", "cblas_ddot", "cblas_cdotc_sub",                  \
      "cblas_zdotc_sub")                                                                           \
    X(VECTOR_ROUTINES, void, dotu, "cblas_sdot", "cblas_ddot", "cblas_cdotu_sub", "cblas_zdotu_sub")

#define AS_FIELD(group, Signature, field, ...) Signature *field;

typedef struct TypedBlas {
    OPENBLAS_ROUTINES(AS_FIELD)
} TypedBlas;

/* A build may lack any group but the first. Only the calls that need that group fail then. */
typedef enum RoutineGroup {
    BLOCK_ROUTINES,
    VECTOR_ROUTINES,
    EIGENSOLVER_ROUTINES,
    ROUTINE_GROUPS
} RoutineGroup;

/* Fills the table from a loaded library. Returns the first block routine that it lacks, or NULL. */
const char *openblas_bind(void *handle);

/* The error to report if the library lacks a routine of an optional group. */
Status openblas_require(RoutineGroup group);

const TypedBlas *openblas(FLA_Datatype type);

#endif
