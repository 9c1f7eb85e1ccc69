/* Fortran takes everything by address. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(LETTER) && defined(TYPED)

void TYPED(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    BEGIN("TRSM ", side);

    netlib_trxm(&call, TRSM, *side, *uplo, *trans, *diag, INTEGER(m), INTEGER(n), alpha, a,
                INTEGER(lda), b, INTEGER(ldb));
    END(NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void TYPED(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    BEGIN("TRMM ", side);

    netlib_trxm(&call, TRMM, *side, *uplo, *trans, *diag, INTEGER(m), INTEGER(n), alpha, a,
                INTEGER(lda), b, INTEGER(ldb));
    END(NULL, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void TYPED(trsv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    BEGIN("TRSV ", uplo);

    netlib_trxv(&call, TRSV, *uplo, *trans, *diag, INTEGER(n), a, INTEGER(lda), x, INTEGER(incx));
    END(NULL, uplo, trans, diag, n, a, lda, x, incx);
}

void TYPED(trmv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    BEGIN("TRMV ", uplo);

    netlib_trxv(&call, TRMV, *uplo, *trans, *diag, INTEGER(n), a, INTEGER(lda), x, INTEGER(incx));
    END(NULL, uplo, trans, diag, n, a, lda, x, incx);
}

void TYPED(tbsv)(const char *uplo, const char *trans, const char *diag, const int *n, const int *k,
                 const void *a, const int *lda, void *x, const int *incx)
{
    BEGIN("TBSV ", uplo);

    netlib_tbsv(&call, *uplo, *trans, *diag, INTEGER(n), INTEGER(k), a, INTEGER(lda), x,
                INTEGER(incx));
    END(NULL, uplo, trans, diag, n, k, a, lda, x, incx);
}

void TYPED(trtri)(const char *uplo, const char *diag, const int *n, void *a, const int *lda,
                  int *info)
{
    BEGIN("TRTRI", uplo);

    netlib_trtri(&call, *uplo, *diag, INTEGER(n), a, INTEGER(lda));
    END(info, uplo, diag, n, a, lda, info);
}

void TYPED(trtrs)(const char *uplo, const char *trans, const char *diag, const int *n,
                  const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                  int *info)
{
    BEGIN("TRTRS", uplo);

    netlib_trtrs(&call, *uplo, *trans, *diag, INTEGER(n), INTEGER(nrhs), a, INTEGER(lda), b,
                 INTEGER(ldb));
    END(info, uplo, trans, diag, n, nrhs, a, lda, b, ldb, info);
}

void TYPED(potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    BEGIN("POTRF", uplo);

    netlib_potrf(&call, *uplo, INTEGER(n), a, INTEGER(lda));
    END(info, uplo, n, a, lda, info);
}

void TYPED(potrs)(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda,
                  void *b, const int *ldb, int *info)
{
    BEGIN("POTRS", uplo);

    netlib_potrs(&call, *uplo, INTEGER(n), INTEGER(nrhs), a, INTEGER(lda), b, INTEGER(ldb));
    END(info, uplo, n, nrhs, a, lda, b, ldb, info);
}

void TYPED(potri)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    BEGIN("POTRI", uplo);

    netlib_potri(&call, *uplo, INTEGER(n), a, INTEGER(lda));
    END(info, uplo, n, a, lda, info);
}

void TYPED(lauum)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    BEGIN("LAUUM", uplo);

    netlib_lauum(&call, *uplo, INTEGER(n), a, INTEGER(lda));
    END(info, uplo, n, a, lda, info);
}

#undef DATATYPE
#undef LETTER
#undef TYPED
#endif
