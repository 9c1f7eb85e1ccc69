/* Arithmetic on single numbers and on short columns. A part of loops_typed.h. */
#ifdef FROM

static INLINED Scalar TYPED(widened)(double scale, Number a)
{
    return (Scalar){scale * a.part[0], PARTS == 2 ? scale * a.part[PARTS - 1] : 0};
}

static INLINED Number TYPED(conjugate)(Number a)
{
    if (PARTS == 2)
        a.part[PARTS - 1] *= -1;
    return a;
}

static INLINED Number TYPED(times_real)(REAL a, Number x)
{
    for (int p = 0; p < PARTS; p++)
        x.part[p] *= a;
    return x;
}

static INLINED Number TYPED(minus_product)(Number sum, Number a, Number b)
{
    return TYPED(plus_product)(sum, a, TYPED(times_real)(-1, b));
}

/* A real factor does not mix the parts, so that one infinity makes no NaN. */
static INLINED Number TYPED(times)(Number a, Number x)
{
    return PARTS == 2 && a.part[PARTS - 1] != 0 ? TYPED(plus_product)((Number){{0}}, a, x)
                                                : TYPED(times_real)(a.part[0], x);
}

/* |re| + |im|, by which LAPACK chooses a pivot. */
static INLINED REAL TYPED(size)(Number a)
{
    const REAL real = (REAL)fabs((double)a.part[0]);

    return PARTS == 1 ? real : real + (REAL)fabs((double)a.part[PARTS - 1]);
}

static INLINED bool TYPED(has_safe_reciprocal)(Number a)
{
    const bool single = _Generic(a.part[0], float : true, default : false);

    return TYPED(size)(a) >= (REAL)smallest_ordinary(single) &&
           TYPED(size)(a) <= (REAL)largest_ordinary(single);
}

SELDOM static Number TYPED(extreme_quotient)(Number x, Number a)
{
    Scalar wide = {x.part[0], x.part[PARTS - 1]};

    tile_divide(tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &wide),
                (Scalar){a.part[0], a.part[PARTS - 1]});
    return TYPED(number)(wide);
}

/* x / a, where only the result can overflow or underflow. */
static INLINED Number TYPED(quotient)(Number x, Number a)
{
    if (PARTS == 2 && a.part[PARTS - 1] != 0)
        return TYPED(has_safe_reciprocal)(a)
                   ? TYPED(plus_product)((Number){{0}}, TYPED(reciprocal)(a), x)
                   : TYPED(extreme_quotient)(x, a);
    for (int p = 0; p < PARTS; p++)
        x.part[p] /= a.part[0];
    return x;
}

/* x := a x, and x := x / a, for a column of m numbers. */
static INLINED void TYPED(scale)(Number a, long m, Strided x)
{
    for (long i = 0; i < m; i++)
        *TYPED(at)(x, i, 0) = TYPED(times)(a, *TYPED(at)(x, i, 0));
}

static INLINED void TYPED(divide)(Number a, long m, Strided x)
{
    if (m > 1 && TYPED(has_safe_reciprocal)(a)) {
        TYPED(scale)(TYPED(reciprocal)(a), m, x);
        return;
    }
    for (long i = 0; i < m; i++)
        *TYPED(at)(x, i, 0) = TYPED(quotient)(*TYPED(at)(x, i, 0), a);
}

/* y += a x. */
static INLINED void TYPED(add_multiple)(Number a, long m, Strided x, Strided y)
{
    for (long i = 0; i < m; i++)
        *TYPED(at)(y, i, 0) = TYPED(plus_product)(*TYPED(at)(y, i, 0), a, TYPED(get)(x, i, 0));
}

static INLINED void TYPED(swap_rows)(Strided A, long n, long first, long second)
{
    for (long j = 0; j < n; j++) {
        const Number a = *TYPED(at)(A, first, j);

        *TYPED(at)(A, first, j) = *TYPED(at)(A, second, j);
        *TYPED(at)(A, second, j) = a;
    }
}

/* The same numbers, from the last of m rows upwards. */
static INLINED Strided TYPED(upside_down)(Strided A, long m)
{
    A = FROM(A, m - 1, 0);
    A.down = -A.down;
    return A;
}

#endif
