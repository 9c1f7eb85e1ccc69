/* Fortran takes everything by address. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(TYPED)

FLATTENED void TYPED(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                           const int *m, const int *n, const void *alpha, const void *a,
                           const int *lda, void *b, const int *ldb)
{
    RUN(netlib_trxm, TRSM, NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

FLATTENED void TYPED(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                           const int *m, const int *n, const void *alpha, const void *a,
                           const int *lda, void *b, const int *ldb)
{
    RUN(netlib_trxm, TRMM, NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

FLATTENED void TYPED(trsv)(const char *uplo, const char *trans, const char *diag, const int *n,
                           const void *a, const int *lda, void *x, const int *incx)
{
    RUN(netlib_trxv, TRSV, NULL, uplo, trans, diag, n, a, lda, x, incx);
}

FLATTENED void TYPED(trmv)(const char *uplo, const char *trans, const char *diag, const int *n,
                           const void *a, const int *lda, void *x, const int *incx)
{
    RUN(netlib_trxv, TRMV, NULL, uplo, trans, diag, n, a, lda, x, incx);
}

FLATTENED void TYPED(tbsv)(const char *uplo, const char *trans, const char *diag, const int *n,
                           const int *k, const void *a, const int *lda, void *x, const int *incx)
{
    RUN(netlib_tbsv, TBSV, NULL, uplo, trans, diag, n, k, a, lda, x, incx);
}

FLATTENED void TYPED(trtri)(const char *uplo, const char *diag, const int *n, void *a,
                            const int *lda, int *info)
{
    RUN(netlib_trtri, TRINV, info, uplo, diag, n, a, lda, info);
}

FLATTENED void TYPED(trtrs)(const char *uplo, const char *trans, const char *diag, const int *n,
                            const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                            int *info)
{
    RUN(netlib_trtrs, TRSM, info, uplo, trans, diag, n, nrhs, a, lda, b, ldb, info);
}

FLATTENED void TYPED(potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potrf_or_lauum, CHOL, info, uplo, n, a, lda, info);
}

FLATTENED void TYPED(potrs)(const char *uplo, const int *n, const int *nrhs, const void *a,
                            const int *lda, void *b, const int *ldb, int *info)
{
    RUN(netlib_potrs, CHOL_SOLVE, info, uplo, n, nrhs, a, lda, b, ldb, info);
}

FLATTENED void TYPED(potri)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potri, TRINV, info, uplo, n, a, lda, info);
}

FLATTENED void TYPED(lauum)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potrf_or_lauum, TTMM, info, uplo, n, a, lda, info);
}

FLATTENED void TYPED(posv)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda,
                           void *b, const int *ldb, int *info)
{
    RUN(netlib_posv, CHOL, info, uplo, n, nrhs, a, lda, b, ldb, info);
}

FLATTENED void HERMITIAN_NAME(gst)(const int *itype, const char *uplo, const int *n, void *a,
                                   const int *lda, const void *b, const int *ldb, int *info)
{
    RUN(netlib_hegst, EIG_GEST, info, itype, uplo, n, a, lda, b, ldb, info);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): ipiv is written through the arguments */
FLATTENED void TYPED(getrf)(const int *m, const int *n, void *a, const int *lda, int *ipiv,
                            int *info)
{
    RUN(netlib_getrf, LU, info, m, n, a, lda, ipiv, info);
}

FLATTENED void TYPED(getrs)(const char *trans, const int *n, const int *nrhs, const void *a,
                            const int *lda, const int *ipiv, void *b, const int *ldb, int *info)
{
    RUN(netlib_getrs, LU_SOLVE, info, trans, n, nrhs, a, lda, ipiv, b, ldb, info);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): ipiv is written through the arguments */
FLATTENED void TYPED(gesv)(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv,
                           void *b, const int *ldb, int *info)
{
    RUN(netlib_gesv, LU, info, n, nrhs, a, lda, ipiv, b, ldb, info);
}

FLATTENED void TYPED(getri)(const int *n, void *a, const int *lda, const int *ipiv, void *work,
                            const int *lwork, int *info)
{
    RUN(netlib_getri, LU_INVERSE, info, n, a, lda, ipiv, work, lwork, info);
}

FLATTENED void TYPED(geqrf)(const int *m, const int *n, void *a, const int *lda, void *tau,
                            void *work, const int *lwork, int *info)
{
    RUN(netlib_geqrf, QR, info, m, n, a, lda, tau, work, lwork, info);
}

#undef DATATYPE
#undef TYPED
#undef HERMITIAN_NAME
#endif
