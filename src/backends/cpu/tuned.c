/* Block routines as recursions onto gemm and our own substitution. These cannot fail. */
#include <pthread.h>

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/simd/batch.h"
#include "backends/cpu/simd/kernels.h"
#include "backends/cpu/simd/panels.h"
#include "backends/cpu/substitution.h"
#include "kernels/recursive.h"

enum {
    /* At these orders and below, OpenBLAS's own routine is as fast. */
    CHOL_LEAF = 32,
    TTMM_LEAF = 32
};

/* OpenBLAS has one in assembly among its AVX2 kernels alone. */
static bool has_fast_float_trsm;

/* OpenBLAS packs even the smallest complex operands. Its narrower kernels are as fast as ours. */
static bool multiply_if_small(Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    const InstructionSet *widest = instruction_sets[0];
    SmallKernel *const kernel = widest->kernels[type_index(C.type)]->small[TINY_GEMM];

    return kernel && widest->is_available() && !is_zero(alpha) &&
           kernel(&(Arguments){alpha, .beta = beta}, (Tile[]){A, B, C});
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    if (is_complex(C.type) && multiply_if_small(alpha, A, B, beta, C))
        return status_ok;
    if (suits_panel_product(A, C) && !openblas_has_team() &&
        multiply_in_panels(alpha, A, B, beta, C))
        return status_ok;
    return plain_routines.gemm(stream, alpha, A, B, beta, C);
}

static Status trsm_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (has_extreme_diagonal(&A))
        return plain_routines.trsm(stream, side, alpha, A, B);
    small_trsm(side, alpha, A, B);
    return status_ok;
}

static Status trsm_by_products(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (B.type == FLA_FLOAT && has_fast_float_trsm)
        return plain_routines.trsm(stream, side, alpha, A, B);
    return trsm_recursive(gemm, (TrsmLeaf){SMALL_ORDER, trsm_leaf}, stream, side, alpha, A, B);
}

static Status panel_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (!has_extreme_diagonal(&A) && solve_in_panels(side, alpha, A, B))
        return status_ok;
    return trsm_by_products(stream, side, alpha, A, B);
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (!suits_panel_solve(side, B) || openblas_has_team())
        return trsm_by_products(stream, side, alpha, A, B);
    return trsm_recursive(gemm, (TrsmLeaf){TALLEST_PANEL_SOLVE, panel_leaf}, stream, side, alpha, A,
                          B);
}

static Status trinv(Stream *stream, Triangle A, int *pivot)
{
    (void)stream;
    trinv_recursive(trsm, A, pivot);
    return status_ok;
}

static Status chol(Stream *stream, Triangle A, int *pivot)
{
    return chol_recursive(tuned_routines(), (CholLeaf){CHOL_LEAF, chol_leaf}, stream, A, 0, pivot);
}

static Status ttmm(Stream *stream, Triangle A, int *pivot)
{
    return ttmm_recursive(&plain_routines, (TtmmLeaf){TTMM_LEAF, plain_routines.ttmm}, stream, A,
                          pivot);
}

static Routines tuned;

static void fill_table(void)
{
    has_fast_float_trsm = is_ok(openblas_load()) && (strstr(openblas_config(), " Haswell ") ||
                                                     strstr(openblas_config(), " Zen "));
    tuned = plain_routines;
    tuned.gemm = gemm;
    tuned.trsm = trsm;
    tuned.trinv = trinv;
    tuned.chol = chol;
    tuned.ttmm = ttmm;
    tuned.batch = &cpu_batch_routines;
}

const Routines *tuned_routines(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_table);
    return &tuned;
}
