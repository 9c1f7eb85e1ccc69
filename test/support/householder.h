/* QR by its definition, one reflector after another, and LAPACK's tests of a result. */
#ifndef TRIFLAME_TEST_HOUSEHOLDER_H
#define TRIFLAME_TEST_HOUSEHOLDER_H

#include "support/reference.h"

/* What a QR leaves. LQ's are turned into those of the adjoint. */
typedef struct Factors {
    FLA_Datatype type;
    Dense V, R;     /* with their ones and zeros; R has A's shape */
    Dense tau, T;   /* T is as the call left it */
    dim_t b;        /* the order of T's triangles */
    bool is_square; /* they lie along T's diagonal */
} Factors;

/* From the contents of A and T. `block` is 0 for a flat T, or else the size of T's blocks. */
Factors factors_in(FLA_Datatype type, FLA_Store storev, Dense A, Dense T, dim_t block);

/* The factors of A, in double precision. They have no T. */
Factors reference_qr(Dense A);

/* Q B or Q' B. */
Dense times_q(FLA_Trans trans, Factors F, Dense B);

/* The rows and columns of A from the first on. */
Dense top_left(Dense A, dim_t m, dim_t n);

/* That T has the taus u'u / 2 on its diagonals, and V' V above them. */
void assert_triangles(Factors F);

/* That, and that A = Q R in each column, whatever its scale. */
void assert_factors_of(Dense A, Factors F);

/* That two factorizations of a matrix with this condition number agree. */
void assert_same_factors(Factors F, Factors G, double condition);

/* LAPACK's test of a least-squares solution. */
void assert_least_squares(FLA_Datatype type, Dense A, Dense X, Dense B);

/* A product of two random matrices. */
Dense matrix_of_rank(FLA_Datatype type, dim_t m, dim_t n, dim_t rank, uint64_t *seed);

#endif
