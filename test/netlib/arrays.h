/* Fortran arrays from numbers or from reference matrices, and back. */
#ifndef TRIFLAME_TEST_NETLIB_ARRAYS_H
#define TRIFLAME_TEST_NETLIB_ARRAYS_H

#include "netlib/fortran.h"
#include "support/reference.h"

#define VALUES(...) ((const double[]){__VA_ARGS__})

static inline Tile set(Tile A, const double by_rows[])
{
    for (dim_t k = 0; k < A.m * A.n; k++)
        tile_put(A, k / A.n, k % A.n, (Scalar){by_rows[k], 0});
    return A;
}

/* A small matrix with a spare row, which lasts until the end of the block. */
#define SMALL(type, m, n, by_rows)                                                                 \
    set((Tile){(double[64]){0}, 0, m, n, 1, (m) + 1, type, false}, by_rows)

static inline void assert_holds(Tile A, const double by_rows[])
{
    for (dim_t k = 0; k < A.m * A.n; k++) {
        if (!holds(A, k / A.n, k % A.n, by_rows[k]))
            fail_msg("type %d, element %lu: %g, not %g", A.type, k,
                     tile_get(A, k / A.n, k % A.n).real, by_rows[k]);
    }
}

static inline Tile array_of(FLA_Datatype type, Dense A)
{
    const Tile array = create_matrix(type, A.m, A.n, 0, 0);

    for (dim_t k = 0; k < A.m * A.n; k++)
        tile_put(array, k % A.m, k / A.m, (Scalar){creal(A.at[k]), cimag(A.at[k])});
    return array;
}

static inline Dense read_and_free(Tile array)
{
    const Dense A = zeros(array.m, array.n);

    for (dim_t k = 0; k < A.m * A.n; k++) {
        const Scalar a = tile_get(array, k % A.m, k / A.m);

        A.at[k] = a.real + a.imag * I;
    }
    free(array.memory);
    return A;
}

#endif
