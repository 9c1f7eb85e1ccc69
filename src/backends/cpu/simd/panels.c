#include "backends/cpu/simd/panels.h"

#include "backends/cpu/simd/kernels.h"
#include "base/services.h"

enum {
    FEWEST_ELEMENTS = 640,       /* in a solve, to repay the allocation */
    SHORTEST_SIDE = 48,          /* of a product, to repay the packing */
    LARGEST_PRODUCT = 256 * 256, /* beyond it, packing both operands pays on some processors */
    WIDEST_SOLVE = 18,           /* in vectors, of a panel */
    WIDEST_PRODUCT = 36,
    MOST_TERMS = 256 /* of a product's sums in one pass, so that the panel stays in cache */
};

static const GroupKernels *kernels_for(Tile B)
{
    return widest_available()->kernels[type_index(B.type)];
}

/* Equal panels, of whole vectors. */
static dim_t panel_width(const GroupKernels *kernels, dim_t columns, dim_t most_vectors)
{
    const dim_t vectors = divide_up(columns, (dim_t)kernels->lanes);

    return divide_up(vectors, divide_up(vectors, most_vectors)) * (dim_t)kernels->lanes;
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
    const dim_t width = panel_width(kernels, X.n, WIDEST_SOLVE);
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

bool suits_panel_product(Tile A, Tile C)
{
    return min_dim(min_dim(C.m, C.n), A.n) >= SHORTEST_SIDE && C.m * C.n <= LARGEST_PRODUCT &&
           kernels_for(C)->update_panel;
}

static Strided transposed_from(Tile A, dim_t i, dim_t j)
{
    const Tile corner = tile_part(A, i, j, 1, 1);

    return strided_transposed(strided_view(&corner, false, false), false);
}

/* The lanes lie down the columns of C, so the kernel gets the transposed equation. */
bool multiply_in_panels(Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    const GroupKernels *kernels = kernels_for(C);
    const dim_t height = panel_width(kernels, C.m, WIDEST_PRODUCT);
    const dim_t depth = divide_up(A.n, divide_up(A.n, MOST_TERMS));
    void *workspace = allocate_aligned(depth * height * type_size(C.type));

    if (!workspace)
        return false;
    for (dim_t k = 0; k < A.n; k += depth) {
        for (dim_t i = 0; i < C.m; i += height) {
            const PanelProduct product = {transposed_from(B, k, 0),
                                          transposed_from(A, i, k),
                                          transposed_from(C, i, 0),
                                          (long)C.n,
                                          (long)min_dim(height, C.m - i),
                                          (long)min_dim(depth, A.n - k),
                                          alpha.real,
                                          k == 0 ? beta.real : 1};

            kernels->update_panel(&product, workspace);
        }
    }
    free(workspace);
    return true;
}
