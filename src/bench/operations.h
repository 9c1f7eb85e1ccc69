/* What the benchmark knows of each operation, whoever computes it. */
#ifndef TRIFLAME_BENCH_OPERATIONS_H
#define TRIFLAME_BENCH_OPERATIONS_H

/* Each contender has a table of calls in this order. */
typedef enum OperationIndex {
    TRINV,
    TRSM,
    TRSV,
    TRMM,
    TRMV,
    GEMM,
    GEMV,
    TBSV,
    CHOL,
    CHOL_SOLVE,
    TTMM,
    SPDINV,
    HERK,
    SYRK,
    HEMM,
    QR_PANEL_SPLIT,
    OPERATIONS
} OperationIndex;

/* An operation reads a square A, a panel B, or both, and leaves its result in X. */
typedef enum Structure {
    ABSENT,
    PANEL, /* n by rhs, or rhs by n */
    GENERAL,
    TRIANGULAR,
    BANDED,          /* triangular, in BLAS band storage */
    CHOLESKY_FACTOR, /* triangular; in an equation, an upper one stands for its adjoint */
    HERMITIAN_HALF,  /* one triangle is stored */
    SYMMETRIC_HALF
} Structure;

typedef enum Start {
    X_IS_OUTPUT,
    X_STARTS_AS_A,
    X_STARTS_AS_B
} Start;

/* The options that mean something to an operation. */
enum {
    TAKES_SIDE = 1,
    TAKES_UPLO = 2,
    TAKES_TRANS = 4,
    TAKES_DIAG = 8,
    TAKES_RHS = 16,
    TAKES_BANDWIDTH = 32
};

typedef struct Operation {
    const char *name;
    const char *equation; /* that a right result satisfies, on the left and with no transpose */
    Structure a, b, x;
    Start start;
    double flops; /* on real, dense matrices, as a multiple of n^2 rhs, or of n^3 with no B */
    unsigned takes;
} Operation;

extern const Operation operations[OPERATIONS];

/* By its name here or in LAPACK. OPERATIONS if there is none. */
OperationIndex operation_named(const char *name);

#endif
