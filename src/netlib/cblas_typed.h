/* The functions of cblas.c. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(ALPHA_TYPE) && defined(TYPED)

FLATTENED CBLAS_TRXM(TYPED(trsm), ALPHA_TYPE)
{
    RUN_TRXM(TRSM);
}

FLATTENED CBLAS_TRXM(TYPED(trmm), ALPHA_TYPE)
{
    RUN_TRXM(TRMM);
}

FLATTENED void TYPED(trsv)(int layout, int uplo, int trans, int diag, int64_t n, const void *a,
                           int64_t lda, void *x, int64_t incx)
{
    RUN_ON_VECTOR(netlib_trxv, TRSV, INT(n));
}

FLATTENED void TYPED(trmv)(int layout, int uplo, int trans, int diag, int64_t n, const void *a,
                           int64_t lda, void *x, int64_t incx)
{
    RUN_ON_VECTOR(netlib_trxv, TRMV, INT(n));
}

FLATTENED void TYPED(tbsv)(int layout, int uplo, int trans, int diag, int64_t n, int64_t k,
                           const void *a, int64_t lda, void *x, int64_t incx)
{
    RUN_ON_VECTOR(netlib_tbsv, TBSV, INT(n), INT(k));
}

#undef DATATYPE
#undef ALPHA_TYPE
#undef TYPED
#endif
