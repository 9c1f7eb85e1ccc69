/* Fortran takes everything by address. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(LETTER) && defined(TYPED)

void TYPED(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    netlib_trxm(CALL("TRSM "), SOLVE, *side, *uplo, *trans, *diag, *m, *n, alpha, a, *lda, b, *ldb);
}

void TYPED(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb)
{
    netlib_trxm(CALL("TRMM "), MULTIPLY, *side, *uplo, *trans, *diag, *m, *n, alpha, a, *lda, b,
                *ldb);
}

void TYPED(trsv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    netlib_trxv(CALL("TRSV "), SOLVE, *uplo, *trans, *diag, *n, a, *lda, x, *incx);
}

void TYPED(trmv)(const char *uplo, const char *trans, const char *diag, const int *n, const void *a,
                 const int *lda, void *x, const int *incx)
{
    netlib_trxv(CALL("TRMV "), MULTIPLY, *uplo, *trans, *diag, *n, a, *lda, x, *incx);
}

void TYPED(tbsv)(const char *uplo, const char *trans, const char *diag, const int *n, const int *k,
                 const void *a, const int *lda, void *x, const int *incx)
{
    netlib_tbsv(CALL("TBSV "), *uplo, *trans, *diag, *n, *k, a, *lda, x, *incx);
}

void TYPED(trtri)(const char *uplo, const char *diag, const int *n, void *a, const int *lda,
                  int *info)
{
    *info = netlib_trtri(CALL("TRTRI"), *uplo, *diag, *n, a, *lda);
}

void TYPED(trtrs)(const char *uplo, const char *trans, const char *diag, const int *n,
                  const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                  int *info)
{
    *info = netlib_trtrs(CALL("TRTRS"), *uplo, *trans, *diag, *n, *nrhs, a, *lda, b, *ldb);
}

void TYPED(potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    *info = netlib_potrf(CALL("POTRF"), *uplo, *n, a, *lda);
}

void TYPED(potrs)(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda,
                  void *b, const int *ldb, int *info)
{
    *info = netlib_potrs(CALL("POTRS"), *uplo, *n, *nrhs, a, *lda, b, *ldb);
}

void TYPED(potri)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    *info = netlib_potri(CALL("POTRI"), *uplo, *n, a, *lda);
}

void TYPED(lauum)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    *info = netlib_lauum(CALL("LAUUM"), *uplo, *n, a, *lda);
}

#undef DATATYPE
#undef LETTER
#undef TYPED
#endif
