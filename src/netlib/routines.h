/* The routines, with no datatype. They take netlib's arguments, and return info if there is one. */
#ifndef TRIFLAME_NETLIB_ROUTINES_H
#define TRIFLAME_NETLIB_ROUTINES_H

#include "netlib/call.h"

typedef enum Update {
    SOLVE,
    MULTIPLY
} Update;

void netlib_trxm(Call *call, Update update, char side, char uplo, char trans, char diag, int m,
                 int n, const void *alpha, const void *a, int lda, void *b, int ldb);
void netlib_trxv(Call *call, Update update, char uplo, char trans, char diag, int n, const void *a,
                 int lda, void *x, int incx);
void netlib_tbsv(Call *call, char uplo, char trans, char diag, int n, int k, const void *a, int lda,
                 void *x, int incx);

int netlib_trtri(Call *call, char uplo, char diag, int n, void *a, int lda);
int netlib_trtrs(Call *call, char uplo, char trans, char diag, int n, int nrhs, const void *a,
                 int lda, void *b, int ldb);
int netlib_potrf(Call *call, char uplo, int n, void *a, int lda);
int netlib_potrs(Call *call, char uplo, int n, int nrhs, const void *a, int lda, void *b, int ldb);
int netlib_potri(Call *call, char uplo, int n, void *a, int lda);
int netlib_lauum(Call *call, char uplo, int n, void *a, int lda);

#endif
