/* The functions of cblas.c. Included once a datatype, with the macros below set. */
#if defined(DATATYPE) && defined(ALPHA_TYPE) && defined(TYPED)

DEFINE_TRXM(TYPED(trsm), TRSM)
DEFINE_TRXM(TYPED(trmm), TRMM)
DEFINE_TRXV(TYPED(trsv), TRSV)
DEFINE_TRXV(TYPED(trmv), TRMV)
ROUTINE(TYPED(tbsv), netlib_tbsv, TBSV, false, CBLAS_TBSV_PARAMETERS,
        (layout, uplo, trans, diag, n, k, a, lda, x, incx), UPLO, TRANS(layout == ROW_MAJOR), DIAG,
        INT(n), INT(k), a, INT(lda), x, INT(incx))

#undef DATATYPE
#undef ALPHA_TYPE
#undef TYPED
#endif
