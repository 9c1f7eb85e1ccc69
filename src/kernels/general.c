/* Kernels on general matrices. */
#include "kernels/layout.h"

static double scale_multiplications(const Tile tiles[])
{
    return (double)tiles[0].m * (double)tiles[0].n;
}

static bool has_scale(const Routines *routines)
{
    return routines->scale != NULL;
}

static Status run_scale(const Executor *executor, const Arguments *arguments, const Tile tiles[])
{
    return executor->routines->scale(executor->stream, everything, arguments->beta, tiles[0]);
}

const Kernel scale_kernel = {
    .name = "scale",
    .operands = 1,
    .scales_by_beta = true,
    .multiplications = scale_multiplications,
    .runs_on = has_scale,
    .run = run_scale,
};

static double gemm_multiplications(const Tile tiles[])
{
    return (double)tiles[0].m * (double)tiles[0].n * (double)tiles[1].n;
}

static bool has_gemm(const Routines *routines)
{
    return routines->gemm && routines->gemv;
}

static Status run_gemm(const Executor *executor, const Arguments *arguments, const Tile tiles[])
{
    const Routines *routines = executor->routines;
    const bool flip = prefers_transpose(tiles[2]); /* C' := alpha B' A' + beta C' */
    Packing packing = packing_begin(executor);
    Tile A = flip ? tile_transposed(tiles[1]) : tiles[0];
    Tile B = flip ? tile_transposed(tiles[0]) : tiles[1];
    Tile C = flip ? tile_transposed(tiles[2]) : tiles[2];
    const bool is_vector = C.n == 1;

    A = matrix_input(&packing, everything, A);
    B = is_vector ? vector_input(&packing, B) : matrix_input(&packing, everything, B);
    C = is_vector ? vector_output(&packing, C) : matrix_output(&packing, everything, C);
    if (is_ok(packing.status))
        packing.status = (is_vector ? routines->gemv : routines->gemm)(
            executor->stream, arguments->alpha, A, B, arguments->beta, C);
    return packing_end(&packing);
}

const Kernel gemm_kernel = {
    .name = "gemm",
    .operands = 3,
    .scales_by_beta = true,
    .multiplications = gemm_multiplications,
    .runs_on = has_gemm,
    .run = run_gemm,
};
