#include "backends/cpu/simd/panel_solve.h"

#include "backends/cpu/simd/kernels.h"
#include "base/services.h"

enum {
    FEWEST_ELEMENTS = 640, /* of B, to repay the allocation */
    WIDEST_PANEL = 16      /* in vectors */
};

static const GroupKernels *kernels_for(Tile B)
{
    return widest_available()->kernels[type_index(B.type)];
}

bool suits_panel_solve(FLA_Side side, Tile B)
{
    return B.m * B.n >= FEWEST_ELEMENTS && kernels_for(B)->solve_system &&
           (side == FLA_LEFT ? B.n : B.m) > (dim_t)kernels_for(B)->lanes / 2;
}

bool solve_in_panels(FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const GroupKernels *kernels = kernels_for(B);
    const Tile X = side == FLA_LEFT ? B : tile_transposed(B);
    const dim_t vectors = divide_up(X.n, (dim_t)kernels->lanes);
    const dim_t width =
        divide_up(vectors, divide_up(vectors, WIDEST_PANEL)) * (dim_t)kernels->lanes;
    void *workspace = allocate_aligned(X.m * width * type_size(B.type));

    if (!workspace)
        return false;
    for (dim_t j = 0; j < X.n; j += width) {
        const System system =
            system_for(FLA_LEFT, alpha, side == FLA_LEFT ? A : triangle_transposed(A),
                       tile_part(X, 0, j, X.m, min_dim(width, X.n - j)));

        kernels->solve_system(&system, workspace);
    }
    free(workspace);
    return true;
}
