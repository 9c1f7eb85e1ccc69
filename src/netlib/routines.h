/* The routines, with no datatype. They take netlib's arguments, and leave the outcome in the call.
 */
#ifndef TRIFLAME_NETLIB_ROUTINES_H
#define TRIFLAME_NETLIB_ROUTINES_H

#include "netlib/call.h"

void netlib_trxm(FortranCall *call, StepKind kind, char side, char uplo, char trans, char diag,
                 int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, void *b,
                 int64_t ldb);
void netlib_trxv(FortranCall *call, StepKind kind, char uplo, char trans, char diag, int64_t n,
                 const void *a, int64_t lda, void *x, int64_t incx);
void netlib_tbsv(FortranCall *call, char uplo, char trans, char diag, int64_t n, int64_t k,
                 const void *a, int64_t lda, void *x, int64_t incx);

void netlib_trtri(FortranCall *call, char uplo, char diag, int64_t n, void *a, int64_t lda);
void netlib_trtrs(FortranCall *call, char uplo, char trans, char diag, int64_t n, int64_t nrhs,
                  const void *a, int64_t lda, void *b, int64_t ldb);
void netlib_potrf(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda);
void netlib_potrs(FortranCall *call, char uplo, int64_t n, int64_t nrhs, const void *a, int64_t lda,
                  void *b, int64_t ldb);
void netlib_potri(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda);
void netlib_lauum(FortranCall *call, char uplo, int64_t n, void *a, int64_t lda);

#endif
