/*
 * Forward substitution on a panel of right-hand sides, which are the lanes of a vector. The
 * triangle and the panel are packed first, so that one loop serves every side, triangle and layout.
 */
#include "backends/cpu/substitution.h"

#include "backends/cpu/strided.h"
#include "backends/cpu/vectorized.h"

enum {
    ROWS_AT_ONCE = 4 /* two vectors a row make eight sums, which keeps the multipliers busy */
};

#define TYPED_LOOPS "backends/cpu/substitution_typed.h"
#include "base/each_type.h"

static const struct {
    void (*solve)(const System *system);
    void (*invert)(const System *system);
} loops[] = {{solve_s, invert_s}, {solve_d, invert_d}, {solve_c, invert_c}, {solve_z, invert_z}};

/* An upper triangle, read from its last corner, is a lower one. */
static System system_of(const Triangle *A)
{
    const bool is_upper = A->uplo == FLA_UPPER_TRIANGULAR;

    return (System){strided_view(&A->tile, is_upper, is_upper), .order = (long)A->tile.m,
                    .is_unit = A->diag == FLA_UNIT_DIAG};
}

System system_for(FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT) {
        A = triangle_transposed(A);
        B = tile_transposed(B);
    }

    System system = system_of(&A);

    system.B = strided_view(&B, A.uplo == FLA_UPPER_TRIANGULAR, false);
    system.nrhs = (long)B.n;
    system.alpha = alpha;
    return system;
}

void small_trsm(FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const System system = system_for(side, alpha, A, B);

    loops[type_index(B.type)].solve(&system);
}

void small_trinv(Triangle A)
{
    const System system = system_of(&A);

    loops[type_index(A.tile.type)].invert(&system);
}
