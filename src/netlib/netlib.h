/*
 * What the drop-in exports. gfortran passes the length of each letter after the last argument, and
 * C callers leave them out; the routines read neither. Each integer has 64 bits instead if those of
 * the caller's BLAS have.
 */
#ifndef TRIFLAME_NETLIB_NETLIB_H
#define TRIFLAME_NETLIB_NETLIB_H

#include "backends/cpu/openblas.h"

typedef void FortranTrtrs(const char *uplo, const char *trans, const char *diag, const int *n,
                          const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                          int *info);
typedef void FortranPotrs(const char *uplo, const int *n, const int *nrhs, const void *a,
                          const int *lda, void *b, const int *ldb, int *info);
typedef void FortranPosv(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda,
                         void *b, const int *ldb, int *info);
typedef void FortranHegst(const int *itype, const char *uplo, const int *n, void *a, const int *lda,
                          const void *b, const int *ldb, int *info);
typedef void FortranGetrf(const int *m, const int *n, void *a, const int *lda, int *ipiv,
                          int *info);
typedef void FortranGetrs(const char *trans, const int *n, const int *nrhs, const void *a,
                          const int *lda, const int *ipiv, void *b, const int *ldb, int *info);
typedef void FortranGesv(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b,
                         const int *ldb, int *info);
typedef void FortranGetri(const int *n, void *a, const int *lda, const int *ipiv, void *work,
                          const int *lwork, int *info);

#pragma GCC visibility push(default)
FortranTrxm strsm_, dtrsm_, ctrsm_, ztrsm_;
FortranTrxm strmm_, dtrmm_, ctrmm_, ztrmm_;
FortranTrxv strsv_, dtrsv_, ctrsv_, ztrsv_;
FortranTrxv strmv_, dtrmv_, ctrmv_, ztrmv_;
FortranTbsv stbsv_, dtbsv_, ctbsv_, ztbsv_;
FortranTrtri strtri_, dtrtri_, ctrtri_, ztrtri_;
FortranTrtrs strtrs_, dtrtrs_, ctrtrs_, ztrtrs_;
FortranPotrs spotrs_, dpotrs_, cpotrs_, zpotrs_;
FortranFactor spotrf_, dpotrf_, cpotrf_, zpotrf_;
FortranFactor spotri_, dpotri_, cpotri_, zpotri_;
FortranFactor slauum_, dlauum_, clauum_, zlauum_;
FortranPosv sposv_, dposv_, cposv_, zposv_;
FortranHegst ssygst_, dsygst_, chegst_, zhegst_;
FortranGetrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
FortranGetrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
FortranGesv sgesv_, dgesv_, cgesv_, zgesv_;
FortranGetri sgetri_, dgetri_, cgetri_, zgetri_;
FortranGeqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
#pragma GCC visibility pop

#endif
