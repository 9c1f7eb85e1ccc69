/* Block routines as recursions that leave most of the work to gemm. These cannot fail. */
#include <pthread.h>

#include "kernels/cpu/careful.h"
#include "kernels/cpu/cpu.h"
#include "kernels/halves.h"

enum {
    /* At these orders and below, OpenBLAS's own routine is as fast. */
    TRSM_LEAF = 32,
    TRINV_LEAF = 32,
    CHOL_LEAF = 32,
    TTMM_LEAF = 32
};

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return trsm_by_halves(&plain_routines, (TrsmLeaf){TRSM_LEAF, plain_routines.trsm}, stream, side,
                          alpha, A, B);
}

static void invert(Triangle A, int *pivot)
{
    if (A.tile.m <= TRINV_LEAF) {
        plain_routines.trinv(NULL, A, pivot);
        return;
    }

    const Halves a = halves_of(A, TRINV_LEAF);
    const bool lower = A.uplo == FLA_LOWER_TRIANGULAR;

    /* Multiplying by both inverses would be faster, but only this keeps a small residual. */
    invert(lower ? a.first : a.second, pivot);
    plain_routines.trmm(NULL, FLA_RIGHT, one, lower ? a.first : a.second, a.between);
    trsm(NULL, FLA_LEFT, minus_one, lower ? a.second : a.first, a.between);
    invert(lower ? a.second : a.first, pivot);
}

/* The plain routine also finds a zero on the diagonal. */
static Status trinv(Stream *stream, Triangle A, int *pivot)
{
    if (needs_care(&A))
        return plain_routines.trinv(stream, A, pivot);
    invert(A, pivot);
    return all_well;
}

static Status chol(Stream *stream, Triangle A, int *pivot)
{
    return chol_by_halves(tuned_routines(), (CholLeaf){CHOL_LEAF, chol_leaf}, stream, A, 0, pivot);
}

static Status ttmm(Stream *stream, Triangle A, int *pivot)
{
    return ttmm_by_halves(&plain_routines, (TtmmLeaf){TTMM_LEAF, plain_routines.ttmm}, stream, A,
                          pivot);
}

static Routines tuned;

static void fill_table(void)
{
    tuned = plain_routines;
    tuned.trsm = trsm;
    tuned.trinv = trinv;
    tuned.chol = chol;
    tuned.ttmm = ttmm;
}

const Routines *tuned_routines(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_table);
    return &tuned;
}
