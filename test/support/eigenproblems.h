/* Matrices with known eigenvalues, and what any run of the eigensolver must satisfy. */
#ifndef TRIFLAME_TEST_EIGENPROBLEMS_H
#define TRIFLAME_TEST_EIGENPROBLEMS_H

#include "support/operands.h"

/* A x = lambda B x. The eigenvalues ascend, and a B with no rows is the identity. */
typedef struct Pencil {
    FLA_Datatype type;
    Dense A, B, values;
} Pencil;

/* The tridiagonal (-1, 2, -1), and the 5-point Laplacian of a square, which repeats eigenvalues. */
Pencil line_laplacian(FLA_Datatype type, dim_t n);
Pencil grid_laplacian(FLA_Datatype type, dim_t side);

/* Linear finite elements on a line: a stiffness and a mass matrix. */
Pencil string_of_elements(FLA_Datatype type, dim_t n);

Pencil diagonal_pencil(FLA_Datatype type, dim_t n, double (*element)(dim_t i));

/* factor A + shift B. */
Pencil transformed(Pencil pencil, double factor, double shift);

/* The same eigenvalues in a full matrix, by a reflection. */
Pencil reflected(Pencil pencil);

/* The same in D A D and D B D, for a diagonal D of uneven powers of two. This changes A and B. */
Pencil in_other_units(Pencil pencil);

FLA_Sparse sparse_of(FLA_Datatype type, Dense A);

/* Its eigenvalues are near 1, 4, 9 and so on. */
FLA_Sparse long_chain(int length);

/* A callback whose context is a Dense. */
FLA_Error apply_dense(FLA_Obj X, FLA_Obj Y, void *matrix);

typedef struct Solution {
    FLA_Error status;
    FLA_Lobpcg_result *result;
    Dense X;
} Solution;

/*
 * Converged or not, the vectors must be orthonormal and the result must tell the truth about them.
 */
void assert_truthful(Pencil pencil, const FLA_Lobpcg_options *options, Solution solution);

/*
 * Solves with sparse matrices, or with callbacks for B if the options have one and for A if asked,
 * and checks that.
 */
Solution solve_pencil(Pencil pencil, dim_t k, FLA_Lobpcg_options options, bool calls_back);

/* The run must also converge, to the right values within this share of each. Frees the result. */
void assert_found(Pencil pencil, Solution solution, bool largest, double share);

/* Both, with sparse matrices and the share that the default tolerance promises. */
void assert_solves(Pencil pencil, dim_t k, FLA_Lobpcg_options options);

double default_tolerance(FLA_Datatype type);

#endif
