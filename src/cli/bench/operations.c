#include "cli/bench/operations.h"

#include <string.h>

enum {
    LIKE_TRSV = TAKES_UPLO | TAKES_TRANS | TAKES_DIAG,
    LIKE_TRSM = LIKE_TRSV | TAKES_SIDE | TAKES_RHS
};

const Operation operations[OPERATIONS] = {
    [TRINV] = {"trinv", "A X = I", TRIANGULAR, ABSENT, TRIANGULAR, X_STARTS_AS_A, 1.0 / 3,
               TAKES_UPLO | TAKES_DIAG},
    [TRSM] = {"trsm", "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM},
    [TRSV] = {"trsv", "A X = B", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV},
    [TRMM] = {"trmm", "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSM},
    [TRMV] = {"trmv", "A B = X", TRIANGULAR, PANEL, PANEL, X_STARTS_AS_B, 1, LIKE_TRSV},
    [GEMM] = {"gemm", "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TAKES_TRANS | TAKES_RHS},
    [GEMV] = {"gemv", "A B = X", GENERAL, PANEL, PANEL, X_IS_OUTPUT, 2, TAKES_TRANS},
};

static const char *const lapack_names[OPERATIONS] = {[TRINV] = "trtri"};

OperationIndex operation_named(const char *name)
{
    for (OperationIndex k = 0; k < OPERATIONS; k++) {
        if (strcmp(name, operations[k].name) == 0 ||
            (lapack_names[k] && strcmp(name, lapack_names[k]) == 0))
            return k;
    }
    return OPERATIONS;
}
