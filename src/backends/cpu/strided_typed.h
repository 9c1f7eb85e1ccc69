/* The elements of a Strided. The loops of each datatype include this, and undefine its macros. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#define LANES  ((long)(VECTOR_BYTES / sizeof(REAL)))
#define Number TYPED(Number)

typedef struct Number {
    REAL part[PARTS];
} Number;

typedef REAL TYPED(Vector) __attribute__((vector_size(VECTOR_BYTES)));

static INLINED Number *TYPED(at)(Strided A, long i, long j)
{
    return (Number *)((REAL *)A.first + i * A.down + j * A.across);
}

static INLINED Number TYPED(get)(Strided A, long i, long j)
{
    Number a = *TYPED(at)(A, i, j);

    if (PARTS == 2 && A.conj)
        a.part[PARTS - 1] *= -1;
    return a;
}

static INLINED Number TYPED(number)(Scalar x)
{
    Number a = {{(REAL)x.real}};

    if (PARTS == 2)
        a.part[PARTS - 1] = (REAL)x.imag;
    return a;
}

/* sum + a b. */
static INLINED Number TYPED(plus_product)(Number sum, Number a, Number b)
{
    sum.part[0] += a.part[0] * b.part[0];
    if (PARTS == 2) {
        sum.part[0] -= a.part[PARTS - 1] * b.part[PARTS - 1];
        sum.part[PARTS - 1] += a.part[0] * b.part[PARTS - 1] + a.part[PARTS - 1] * b.part[0];
    }
    return sum;
}

/* Smith's method, which squares nothing. */
static INLINED Number TYPED(reciprocal)(Number a)
{
    if (PARTS == 1)
        return (Number){{1 / a.part[0]}};

    const bool imag_is_larger = fabs((double)a.part[PARTS - 1]) > fabs((double)a.part[0]);
    const REAL large = imag_is_larger ? a.part[PARTS - 1] : a.part[0];
    const REAL small = imag_is_larger ? a.part[0] : a.part[PARTS - 1];
    const REAL ratio = small / large;
    const REAL scale = 1 / (large + small * ratio);

    a.part[0] = imag_is_larger ? ratio * scale : scale;
    a.part[PARTS - 1] = imag_is_larger ? -scale : -ratio * scale;
    return a;
}

#endif
