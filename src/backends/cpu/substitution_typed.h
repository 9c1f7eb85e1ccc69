/* The loops of substitution.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

#define WIDTH (2 * LANES / PARTS) /* the right-hand sides of a panel */
#define Row   TYPED(Row)

/* Two vectors of real numbers, or the real and the imaginary parts of one. */
typedef union Row {
    TYPED(Vector) half[2];
    REAL part[PARTS][WIDTH];
} Row;

/* y := a x, and y -= a x. */
static INLINED void TYPED(multiply)(Number a, Row *y)
{
    const Row x = *y;

    for (int h = 0; h < 2; h++) {
        y->half[h] = a.part[0] * x.half[h];
        if (PARTS == 2)
            y->half[h] += (h ? a.part[PARTS - 1] : -a.part[PARTS - 1]) * x.half[!h];
    }
}

static INLINED void TYPED(subtract)(Number a, const Row *x, Row *y)
{
    y->half[0] -= a.part[0] * x->half[0];
    y->half[1] -= a.part[0] * x->half[1];
    if (PARTS == 2) {
        y->half[0] += a.part[PARTS - 1] * x->half[1];
        y->half[1] -= a.part[PARTS - 1] * x->half[0];
    }
}

/* L gets reciprocals on its diagonal, and rows of zeros up to a whole step. Returns its order. */
static INLINED long TYPED(pack_triangle)(const System *system, Number L[][SMALL_ORDER])
{
    long i = 0;

    for (; i < system->order; i++) {
        for (long k = 0; k < i + !system->is_unit; k++)
            L[i][k] = TYPED(get)(system->L, i, k);
        L[i][i] = system->is_unit ? (Number){{1}} : TYPED(reciprocal)(L[i][i]);
    }
    for (; i % ROWS_AT_ONCE != 0; i++)
        memset(L[i], 0, sizeof L[i]);
    return i;
}

/* X := inv(L) X, where the rows before `first` are zeros and are left out. */
static INLINED void TYPED(substitute)(Number L[][SMALL_ORDER], long first, long order, Row X[])
{
    for (long i = first; i < order; i += ROWS_AT_ONCE) {
        Row sums[ROWS_AT_ONCE];

#pragma GCC unroll 4
        for (long r = 0; r < ROWS_AT_ONCE; r++)
            sums[r] = X[i + r];
        for (long k = first; k < i; k++) {
#pragma GCC unroll 4
            for (long r = 0; r < ROWS_AT_ONCE; r++)
                TYPED(subtract)(L[i + r][k], &X[k], &sums[r]);
        }
#pragma GCC unroll 4
        for (long r = 0; r < ROWS_AT_ONCE; r++) {
#pragma GCC unroll 4
            for (long k = 0; k < r; k++)
                TYPED(subtract)(L[i + r][i + k], &sums[k], &sums[r]);
            TYPED(multiply)(L[i + r][i + r], &sums[r]);
            X[i + r] = sums[r];
        }
    }
}

static INLINED void TYPED(load_row)(Strided B, long i, long j, long width, Row *x)
{
    for (long lane = 0; lane < width; lane++) {
        for (int p = 0; p < PARTS; p++)
            x->part[p][lane] = TYPED(at)(B, i, j + lane)->part[p];
    }
}

static INLINED void TYPED(store_row)(const Row *x, Strided B, long i, long j, long width)
{
    for (long lane = 0; lane < width; lane++) {
        for (int p = 0; p < PARTS; p++)
            TYPED(at)(B, i, j + lane)->part[p] = x->part[p][lane];
    }
}

static INLINED void TYPED(solve_panel)(const System *system, Number L[][SMALL_ORDER], long order,
                                       Strided B, long j, long width)
{
    const Number alpha = TYPED(number)(system->alpha);
    Row X[SMALL_ORDER];

    for (long i = width < WIDTH ? 0 : system->order; i < order; i++)
        X[i] = (Row){0};
    for (long i = 0; i < system->order; i++)
        TYPED(load_row)(B, i, j, width, &X[i]);
    for (long i = 0; i < order && !is_one(system->alpha); i++)
        TYPED(multiply)(alpha, &X[i]);
    TYPED(substitute)(L, 0, order, X);
    for (long i = 0; i < system->order; i++)
        TYPED(store_row)(&X[i], B, i, j, width);
}

/* Constant widths and steps let the copies be unrolled. */
VECTORIZED static void TYPED(solve)(const System *system)
{
    Number L[SMALL_ORDER][SMALL_ORDER];
    const long order = TYPED(pack_triangle)(system, L);
    const Strided B = system->B;
    long j = 0;

    for (; j + WIDTH <= system->nrhs && B.across == PARTS; j += WIDTH)
        TYPED(solve_panel)(system, L, order, (Strided){B.first, B.down, PARTS, false}, j, WIDTH);
    for (; j + WIDTH <= system->nrhs; j += WIDTH)
        TYPED(solve_panel)(system, L, order, B, j, WIDTH);
    if (j < system->nrhs)
        TYPED(solve_panel)(system, L, order, B, j, system->nrhs - j);
}

/* The right-hand sides are the identity's columns. */
VECTORIZED static void TYPED(invert)(const System *system)
{
    Number L[SMALL_ORDER][SMALL_ORDER];
    const long order = TYPED(pack_triangle)(system, L);
    Row X[SMALL_ORDER];

    for (long j = 0; j < order; j += WIDTH) {
        for (long i = j; i < order; i++) {
            X[i] = (Row){0};
            if (i - j < WIDTH)
                X[i].part[0][i - j] = 1;
        }
        TYPED(substitute)(L, j, order, X);
        for (long i = j; i < system->order; i++) {
            const long stored = i - j + !system->is_unit;

            if (stored < WIDTH)
                TYPED(store_row)(&X[i], system->L, i, j, stored);
            else
                TYPED(store_row)(&X[i], system->L, i, j, WIDTH);
        }
    }
}

#undef LANES
#undef WIDTH
#undef Number
#undef Row
#undef REAL
#undef PARTS
#undef TYPED
#endif
