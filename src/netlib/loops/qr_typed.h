/* Householder QR in LAPACK's form. A part of loops_typed.h. */
#ifdef FROM

static INLINED double TYPED(sum_of_squares)(double scale, long m, Strided x)
{
    double sum = 0;

    for (long i = 0; i < m; i++) {
        const Scalar a = TYPED(widened)(scale, *TYPED(at)(x, i, 0));

        sum += PARTS == 2 ? a.real * a.real + a.imag * a.imag : a.real * a.real;
    }
    return sum;
}

/* Whether a column is already a real multiple of the first unit vector. */
static INLINED bool TYPED(is_reduced)(long m, Strided x)
{
    for (long i = 1; i < m; i++) {
        if (TYPED(size)(*TYPED(at)(x, i, 0)) != 0)
            return false;
    }
    return PARTS == 1 || TYPED(at)(x, 0, 0)->part[PARTS - 1] == 0;
}

/*
 * x := (beta, v2), and returns tau, where (I - tau v v^H)^H x = (beta, 0) and beta is real. A
 * column whose squares would overflow or lose digits is scaled by a power of two on the way.
 */
static INLINED Number TYPED(make_reflector)(long m, Strided x)
{
    double squares = TYPED(sum_of_squares)(1, m, x);
    const double scale = squares > 0x1p960 ? 0x1p-600 : squares < 0x1p-960 ? 0x1p600 : 1;

    if (scale != 1)
        squares = TYPED(sum_of_squares)(scale, m, x);

    const Scalar alpha = TYPED(widened)(scale, *TYPED(at)(x, 0, 0));
    const double beta = -copysign(__builtin_sqrt(squares), alpha.real);
    const Scalar factor = reciprocal((Scalar){alpha.real - beta, alpha.imag});

    *TYPED(at)(x, 0, 0) = (Number){{(REAL)(scale == 1 ? beta : beta / scale)}};
    for (long i = 1; i < m; i++) {
        const Scalar a = TYPED(widened)(scale, *TYPED(at)(x, i, 0));

        *TYPED(at)(x, i, 0) =
            TYPED(number)(PARTS == 1 ? (Scalar){a.real * factor.real, 0}
                                     : (Scalar){a.real * factor.real - a.imag * factor.imag,
                                                a.real * factor.imag + a.imag * factor.real});
    }
    return TYPED(number)((Scalar){(beta - alpha.real) / beta, -alpha.imag / beta});
}

/* A := (I - tau v v^H)^H A, for an m by n matrix A. The first entry of v is taken as 1. */
static INLINED void TYPED(reflect)(Number tau, Strided v, long m, long n, Strided A, Strided w)
{
    const Strided v2 = FROM(v, 1, 0);

    for (long j = 0; j < n; j++)
        *TYPED(at)(w, j, 0) = *TYPED(at)(A, 0, j);
    TYPED(add_product)(1, n, m - 1, flipped(FROM(A, 1, 0)), conjugate_view(v2), w);
    TYPED(scale)(TYPED(times_real)(-1, TYPED(conjugate)(tau)), n, w);
    TYPED(add_multiple)((Number){{1}}, n, w, flipped(A));
    for (long j = 0; j < n; j++)
        TYPED(add_multiple)(*TYPED(at)(w, j, 0), m - 1, v2, FROM(A, 1, j));
}

FUSED static FLA_Error TYPED(geqrf)(const Step *step, const Output *output)
{
    const Strided A = array_view(&output->tile, PARTS);
    const Strided w = {step->work, PARTS, 0, false};
    const long m = (long)output->tile.m;
    const long n = (long)output->tile.n;
    Number *tau = step->tau;

    for (long j = 0; j < m && j < n; j++) {
        const Strided v = FROM(A, j, j);

        tau[j] = (Number){{0}};
        if (TYPED(is_reduced)(m - j, v))
            continue;
        tau[j] = TYPED(make_reflector)(m - j, v);
        TYPED(reflect)(tau[j], v, m - j, n - j - 1, FROM(v, 0, 1), w);
    }
    return FLA_SUCCESS;
}

#endif
