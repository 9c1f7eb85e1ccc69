/* All that the benchmark knows of each operation. */
#ifndef TRIFLAME_BENCH_OPERATIONS_H
#define TRIFLAME_BENCH_OPERATIONS_H

#include <stdbool.h>

#include "FLAME.h"

/* An operation reads a matrix A, a panel B, or both, and leaves its result in X. */
typedef enum Structure {
    ABSENT,
    PANEL, /* n by rhs, or rhs by n */
    GENERAL,
    SCRAMBLED, /* general, with its large entries away from the diagonal */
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

/* What a factorization leaves beside X. Triflame and LAPACK each have their own form of it. */
typedef enum Auxiliary {
    NO_AUXILIARY,
    PIVOTS,    /* relative and from 0, or LAPACK's */
    REFLECTORS /* the triangles T of the UT transform, or LAPACK's tau */
} Auxiliary;

/* What tells the rows of a sweep apart. The first changes slowest. */
typedef enum Field {
    FIELD_OPERATION,
    FIELD_TYPE,
    FIELD_SIDE,
    FIELD_UPLO,
    FIELD_TRANS,
    FIELD_DIAG,
    FIELD_BANDWIDTH,
    FIELD_ORDER,
    FIELD_ROWS,
    FIELD_RHS,
    FIELD_BATCH,
    FIELD_PARAMETER /* the first of the library's parameters */
} Field;

/* The arguments of one call, without its matrices. */
typedef struct Case {
    FLA_Datatype type;
    FLA_Side side;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
    dim_t n;
    dim_t m;         /* the rows of A, or 0 for n */
    dim_t bandwidth; /* the diagonals beside the main one */
    dim_t rhs;       /* 0 for the operation's default */
    dim_t batch;     /* the members of a batch, or 0 for a call on a single matrix */
} Case;

/* Stands for a number of members that follows the order, until the case is completed. */
#define AUTO_BATCH ((dim_t)-1)

/* Most of the benchmark sees a single matrix as a batch of one. */
static inline dim_t members_of(Case args)
{
    return args.batch > 0 ? args.batch : 1;
}

typedef struct Operands {
    FLA_Obj A, B, X, auxiliary;
    FLA_Obj scratch; /* shaped like X, if the operation needs it */
} Operands;

typedef struct BatchOperands {
    FLA_Batch A, X, auxiliary;
    FLA_Error *statuses;
} BatchOperands;

enum {
    MAX_OPERATIONS = 64,
    MAX_ROUTINES = 3,
    MAX_STEPS = 3
};

/* A way for a peer to get an operation's result from routines of BLAS and LAPACK. */
typedef struct Method {
    const char *name;
    const char *routines[MAX_ROUTINES + 1]; /* they are called in turn, and end with NULL */
    const char *equation;                   /* whose residual the method keeps small */
    Structure x;                            /* the part of X that satisfies the equation */
    bool solves_identity; /* A is in a second array, and X starts as the identity */
    bool solves_on_right;
} Method;

typedef struct Operation {
    const char *name;
    FLA_Error (*call)(const Case *args, const Operands *on); /* Triflame's */
    const char *equation; /* that a right result satisfies, on the left and with no transpose */
    Structure a, b, x;
    Start start;
    double flops;       /* on real, dense matrices, as a multiple of n^2 rhs, or of n^3 with no B */
    unsigned takes;     /* a bit for each optional field that applies to it */
    bool returns_pivot; /* Triflame waits for a device in order to return a failed pivot's row */
    bool needs_scratch; /* such an operation runs only on host memory */
    Auxiliary auxiliary;

    bool batch_has_full_a; /* A's zeros and ones are stored, for a peer that only has gemm */
    FLA_Error (*call_batch)(const Case *args, const BatchOperands *on); /* NULL if there is none */

    /* These two lists end with NULL. */
    const char *routines[MAX_ROUTINES + 1]; /* of BLAS or LAPACK, for the peers' usual method */
    const char *steps[MAX_STEPS + 1];       /* the library's operations whose variants it uses */

    const Method *other_methods; /* NULL, or a list that ends with an empty row */
} Operation;

/* The table ends with an empty row. */
extern const Operation operations[];

/* Finds an operation by its name, or else by its first routine. NULL if there is none. */
const Operation *operation_named(const char *name);

/* Method 0 is the usual one, which is named after its last routine. */
unsigned method_count(const Operation *operation);
Method method_of(const Operation *operation, unsigned k);

bool operation_takes(const Operation *operation, Field field);

/* Sets the rows, bandwidth, rhs, batch and transpose to those that the operation really uses. */
Case complete_case(const Operation *operation, Case args);

#endif
