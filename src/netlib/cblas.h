/*
 * The CBLAS functions that the drop-in exports. Each integer is declared as a whole word, of which
 * only the low half counts unless the caller's BLAS has 64-bit integers.
 */
#ifndef TRIFLAME_NETLIB_CBLAS_H
#define TRIFLAME_NETLIB_CBLAS_H

#include <stdint.h>

#define CBLAS_TRXM_PARAMETERS(Alpha)                                                               \
    (int layout, int side, int uplo, int trans, int diag, int64_t m, int64_t n, Alpha alpha,       \
     const void *a, int64_t lda, void *b, int64_t ldb)
#define CBLAS_TRXV_PARAMETERS                                                                      \
    (int layout, int uplo, int trans, int diag, int64_t n, const void *a, int64_t lda, void *x,    \
     int64_t incx)
#define CBLAS_TBSV_PARAMETERS                                                                      \
    (int layout, int uplo, int trans, int diag, int64_t n, int64_t k, const void *a, int64_t lda,  \
     void *x, int64_t incx)

typedef void CblasSingleTrxm CBLAS_TRXM_PARAMETERS(float);
typedef void CblasDoubleTrxm CBLAS_TRXM_PARAMETERS(double);
typedef void CblasComplexTrxm CBLAS_TRXM_PARAMETERS(const void *);
typedef void CblasTrxv CBLAS_TRXV_PARAMETERS;
typedef void CblasTbsv CBLAS_TBSV_PARAMETERS;

#pragma GCC visibility push(default)
CblasSingleTrxm cblas_strsm, cblas_strmm;
CblasDoubleTrxm cblas_dtrsm, cblas_dtrmm;
CblasComplexTrxm cblas_ctrsm, cblas_ctrmm, cblas_ztrsm, cblas_ztrmm;
CblasTrxv cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv;
CblasTrxv cblas_strmv, cblas_dtrmv, cblas_ctrmv, cblas_ztrmv;
CblasTbsv cblas_stbsv, cblas_dtbsv, cblas_ctbsv, cblas_ztbsv;
#pragma GCC visibility pop

#endif
