#include "bench/operations.h"

#include <string.h>

enum {
    LIKE_TRSV = TAKES_UPLO | TAKES_TRANS | TAKES_DIAG,
    LIKE_TRSM = LIKE_TRSV | TAKES_SIDE | TAKES_RHS,
    LIKE_HERK = TAKES_UPLO | TAKES_TRANS | TAKES_RHS
};

const Operation operations[OPERATIONS] = {
    [TRINV] = {"trinv", "X A = I", TRIANGULAR, ABSENT, TRIANGULAR, X_STARTS_AS_A, 1.0 / 3,
               TAKES_UPLO | TAKES_DIAG},
    [TRSM] = {"trsm", "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM},
    [TRSV] = {"trsv", "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV},
    [TRMM] = {"trmm", "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM},
    [TRMV] = {"trmv", "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV},
    [GEMM] = {"gemm", "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TAKES_TRANS | TAKES_RHS},
    [GEMV] = {"gemv", "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TAKES_TRANS},
    [TBSV] = {"tbsv", "A X = B", BANDED, PANEL, PANEL, X_STARTS_AS_B, 1,
              LIKE_TRSV | TAKES_RHS | TAKES_BANDWIDTH},
    [CHOL] = {"chol", "X X^H = A", HERMITIAN_HALF, ABSENT, CHOLESKY_FACTOR, X_STARTS_AS_A, 1.0 / 3,
              TAKES_UPLO},
    [CHOL_SOLVE] = {"chol_solve", "A A^H X = B", CHOLESKY_FACTOR, PANEL, PANEL, X_STARTS_AS_B, 2,
                    TAKES_UPLO | TAKES_RHS},
    [TTMM] = {"ttmm", "A^H A = X", CHOLESKY_FACTOR, ABSENT, HERMITIAN_HALF, X_STARTS_AS_A, 1.0 / 3,
              TAKES_UPLO},
    [SPDINV] = {"spdinv", "A X = I", HERMITIAN_HALF, ABSENT, HERMITIAN_HALF, X_STARTS_AS_A, 1,
                TAKES_UPLO},
    [HERK] = {"herk", "B B^H = X", ABSENT, PANEL, HERMITIAN_HALF, X_IS_OUTPUT, 1, LIKE_HERK},
    [SYRK] = {"syrk", "B B^T = X", ABSENT, PANEL, SYMMETRIC_HALF, X_IS_OUTPUT, 1, LIKE_HERK},
    [HEMM] = {"hemm", "A B = X", HERMITIAN_HALF, PANEL, PANEL, X_IS_OUTPUT, 2,
              TAKES_SIDE | TAKES_UPLO | TAKES_RHS},
    [QR_PANEL_SPLIT] = {"qr_panel_split", "X A = I", TRIANGULAR, ABSENT, TRIANGULAR, X_STARTS_AS_A,
                        1.0 / 3, TAKES_UPLO},
};

static const char *const lapack_names[OPERATIONS] = {
    [TRINV] = "trtri", [CHOL] = "potrf", [CHOL_SOLVE] = "potrs", [TTMM] = "lauum"};

OperationIndex operation_named(const char *name)
{
    for (OperationIndex k = 0; k < OPERATIONS; k++) {
        if (strcmp(name, operations[k].name) == 0 ||
            (lapack_names[k] && strcmp(name, lapack_names[k]) == 0))
            return k;
    }
    return OPERATIONS;
}
