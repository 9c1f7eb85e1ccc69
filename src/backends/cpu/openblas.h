/*
 * A private copy of OpenBLAS, so that its thread count is ours and the program's stays the
 * program's. It is reached only through its handle: a global BLAS name might lead back to us.
 */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_H

#include "kernels/routines.h"

enum {
    /* tbsv, ger and gemv may gather a vector into a buffer of some megabytes, unchecked. */
    OPENBLAS_LONGEST_GATHER = 1 << 18
};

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
typedef void FortranTbsv(const char *uplo, const char *trans, const char *diag, const int *n,
                         const int *k, const void *a, const int *lda, void *x, const int *incx);

/* For real types, herk and hemm are syrk and symm. */
typedef struct TypedBlas {
    FortranGemm *gemm;
    FortranGemv *gemv;
    FortranTrxm *trsm, *trmm;
    FortranTrxv *trsv, *trmv;
    FortranTrtri *trtri;
    FortranFactor *potrf, *lauum;
    FortranAxpy *axpy;
    FortranHerk *herk, *syrk;
    FortranHemm *hemm;
    FortranTbsv *tbsv;
} TypedBlas;

/* The program's copy, for up to so many threads. A failure's cause lasts until the next dlopen. */
Status openblas_open_shared(unsigned threads, void **handle);

/*
 * Loads the library at the first call that finds memory for it. Nothing below works until this has
 * succeeded.
 */
Status openblas_load(void);

/* False where the system allows no copy. The program's is used then, by one thread at a time. */
bool openblas_is_private(void);

const TypedBlas *openblas(FLA_Datatype type);

/* Any other entry point, or NULL. */
void *openblas_symbol(const char *name);

/* Its version, options and chosen kernels. */
const char *openblas_config(void);

/* How many threads may be inside it at once: 1 for a build that is not thread-safe. */
unsigned openblas_max_callers(void);

/* Finds buffers for so many callers, as far as memory allows. Returns how many have one. */
unsigned openblas_make_room(unsigned wanted);

/*
 * Around each use, and may nest. Entering waits while there is no buffer for another thread, or
 * while one forks. In between, the floating-point mode is the default one. Only openblas_enter_for
 * lets OpenBLAS use threads of its own, for a call that is large enough and not the drop-in's.
 */
void openblas_enter(void);
void openblas_enter_for(double multiplications);
void openblas_leave(void);
bool openblas_is_entered(void); /* by this thread */

/* While tasks are pending, no call uses OpenBLAS's threads: their count is one for all callers. */
void openblas_hold_threads(bool hold);

/* The most threads for one call, in place of what the environment says. 0 undoes it. */
void openblas_prefer_threads(unsigned threads);

/* Waits until no other thread is inside, and keeps them out until reopened. These may nest. */
void openblas_empty_for_fork(void);
void openblas_reopen_after_fork(void);

/* In the child of a fork, where the other callers are gone. */
void openblas_forget_callers(void);

#endif
