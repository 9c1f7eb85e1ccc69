/* Fortran takes everything by address. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(TYPED)

void TYPED(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    RUN(netlib_trxm, TRSM, NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void TYPED(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    RUN(netlib_trxm, TRMM, NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void TYPED(trsv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    RUN(netlib_trxv, TRSV, NULL, uplo, trans, diag, n, a, lda, x, incx);
}

void TYPED(trmv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    RUN(netlib_trxv, TRMV, NULL, uplo, trans, diag, n, a, lda, x, incx);
}

void TYPED(tbsv)(const char *uplo, const char *trans, const char *diag, const int *n, const int *k,
                 const void *a, const int *lda, void *x, const int *incx)
{
    RUN(netlib_tbsv, TBSV, NULL, uplo, trans, diag, n, k, a, lda, x, incx);
}

void TYPED(trtri)(const char *uplo, const char *diag, const int *n, void *a, const int *lda,
                  int *info)
{
    RUN(netlib_trtri, TRINV, info, uplo, diag, n, a, lda, info);
}

void TYPED(trtrs)(const char *uplo, const char *trans, const char *diag, const int *n,
                  const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                  int *info)
{
    RUN(netlib_trtrs, TRSM, info, uplo, trans, diag, n, nrhs, a, lda, b, ldb, info);
}

void TYPED(potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potrf_or_lauum, CHOL, info, uplo, n, a, lda, info);
}

void TYPED(potrs)(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda,
                  void *b, const int *ldb, int *info)
{
    RUN(netlib_potrs, CHOL_SOLVE, info, uplo, n, nrhs, a, lda, b, ldb, info);
}

void TYPED(potri)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potri, TRINV, info, uplo, n, a, lda, info);
}

void TYPED(lauum)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    RUN(netlib_potrf_or_lauum, TTMM, info, uplo, n, a, lda, info);
}

#undef DATATYPE
#undef TYPED
#endif
