/* The LAPACK routines that the eigensolver takes from OpenBLAS, on column-major tiles. */
#ifndef TRIFLAME_BACKENDS_CPU_LAPACK_H
#define TRIFLAME_BACKENDS_CPU_LAPACK_H

#include "kernels/routines.h"

/* A := its eigenvectors, for a Hermitian A in double precision. The values ascend. */
Status hermitian_eigenpairs(Tile A, double values[]);

/* A := Q, where A = Q R. Q is orthonormal even if A's columns are dependent. */
Status householder_basis(Tile A);

/* AB := its Cholesky factor, in lower band storage. A failed pivot's row comes back as the code. */
Status band_cholesky(Tile AB);

#endif
