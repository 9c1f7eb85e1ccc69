/* Fortran takes everything by address. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(TYPED)

ROUTINE(TYPED(trsm), netlib_trxm, TRSM, NULL,
        (const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
         const int *n, const void *alpha, const void *a, const int *lda, void *b, const int *ldb),
        side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)

ROUTINE(TYPED(trmm), netlib_trxm, TRMM, NULL,
        (const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
         const int *n, const void *alpha, const void *a, const int *lda, void *b, const int *ldb),
        side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)

ROUTINE(TYPED(trsv), netlib_trxv, TRSV, NULL,
        (const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
         const int *lda, void *x, const int *incx),
        uplo, trans, diag, n, a, lda, x, incx)

ROUTINE(TYPED(trmv), netlib_trxv, TRMV, NULL,
        (const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
         const int *lda, void *x, const int *incx),
        uplo, trans, diag, n, a, lda, x, incx)

ROUTINE(TYPED(tbsv), netlib_tbsv, TBSV, NULL,
        (const char *uplo, const char *trans, const char *diag, const int *n, const int *k,
         const void *a, const int *lda, void *x, const int *incx),
        uplo, trans, diag, n, k, a, lda, x, incx)

ROUTINE(TYPED(trtri), netlib_trtri, TRINV, info,
        (const char *uplo, const char *diag, const int *n, void *a, const int *lda, int *info),
        uplo, diag, n, a, lda, info)

ROUTINE(TYPED(trtrs), netlib_trtrs, TRSM, info,
        (const char *uplo, const char *trans, const char *diag, const int *n, const int *nrhs,
         const void *a, const int *lda, void *b, const int *ldb, int *info),
        uplo, trans, diag, n, nrhs, a, lda, b, ldb, info)

ROUTINE(TYPED(potrf), netlib_potrf_or_lauum, CHOL, info,
        (const char *uplo, const int *n, void *a, const int *lda, int *info), uplo, n, a, lda, info)

ROUTINE(TYPED(potrs), netlib_potrs, CHOL_SOLVE, info,
        (const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda, void *b,
         const int *ldb, int *info),
        uplo, n, nrhs, a, lda, b, ldb, info)

ROUTINE(TYPED(potri), netlib_potri, TRINV, info,
        (const char *uplo, const int *n, void *a, const int *lda, int *info), uplo, n, a, lda, info)

ROUTINE(TYPED(lauum), netlib_potrf_or_lauum, TTMM, info,
        (const char *uplo, const int *n, void *a, const int *lda, int *info), uplo, n, a, lda, info)

ROUTINE(TYPED(posv), netlib_posv, CHOL, info,
        (const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b,
         const int *ldb, int *info),
        uplo, n, nrhs, a, lda, b, ldb, info)

ROUTINE(HERMITIAN_NAME(gst), netlib_hegst, EIG_GEST, info,
        (const int *itype, const char *uplo, const int *n, void *a, const int *lda, const void *b,
         const int *ldb, int *info),
        itype, uplo, n, a, lda, b, ldb, info)

/* NOLINTBEGIN(readability-non-const-parameter): ipiv is written through the arguments */
ROUTINE(TYPED(getrf), netlib_getrf, LU, info,
        (const int *m, const int *n, void *a, const int *lda, int *ipiv, int *info), m, n, a, lda,
        ipiv, info)

ROUTINE(TYPED(getrs), netlib_getrs, LU_SOLVE, info,
        (const char *trans, const int *n, const int *nrhs, const void *a, const int *lda,
         const int *ipiv, void *b, const int *ldb, int *info),
        trans, n, nrhs, a, lda, ipiv, b, ldb, info)

ROUTINE(TYPED(gesv), netlib_gesv, LU, info,
        (const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b, const int *ldb,
         int *info),
        n, nrhs, a, lda, ipiv, b, ldb, info)
/* NOLINTEND(readability-non-const-parameter) */

ROUTINE(TYPED(getri), netlib_getri, LU_INVERSE, info,
        (const int *n, void *a, const int *lda, const int *ipiv, void *work, const int *lwork,
         int *info),
        n, a, lda, ipiv, work, lwork, info)

ROUTINE(TYPED(geqrf), netlib_geqrf, QR, info,
        (const int *m, const int *n, void *a, const int *lda, void *tau, void *work,
         const int *lwork, int *info),
        m, n, a, lda, tau, work, lwork, info)

#undef DATATYPE
#undef TYPED
#undef HERMITIAN_NAME
#endif
