/* The arithmetic of a number in each lane. A part of kernels_typed.h. */
#ifdef LANES

typedef struct Number {
    Vector part[PARTS];
} Number;

TARGET static INLINED Vector TYPED(square_root)(Vector a)
{
#ifdef SQUARE_ROOT
    return SQUARE_ROOT(a);
#else
    for (long l = 0; l < LANES; l++)
        a[l] = a[l] > 0 ? (REAL)sqrt((double)a[l]) : 0;
    return a;
#endif
}

TARGET static INLINED LaneSet TYPED(lanes_of)(Mask mask)
{
#ifdef LANES_OF
    return (LaneSet)LANES_OF(mask);
#else
    LaneSet lanes = 0;

    for (long l = 0; l < LANES; l++)
        lanes |= (LaneSet)(mask[l] & 1) << l;
    return lanes;
#endif
}

TARGET static INLINED Vector TYPED(magnitude)(Vector a)
{
    return (Vector)((Mask)a & ~(Mask)(-(Vector){0}));
}

/* |re| + |im|. */
TARGET static INLINED Vector TYPED(size_of)(Number a)
{
    const Vector size = TYPED(magnitude)(a.part[0]);

    return PARTS == 2 ? size + TYPED(magnitude)(a.part[PARTS - 1]) : size;
}

TARGET static INLINED Vector TYPED(select)(Mask mask, Vector if_set, Vector if_clear)
{
    return (Vector)((mask & (Mask)if_set) | (~mask & (Mask)if_clear));
}

/* The lanes where a pivot of this size is extreme, as in safe_diagonal.h, or NaN. */
TARGET static INLINED LaneSet TYPED(out_of_range)(Vector size)
{
    const bool single = sizeof(REAL) == 4;

    return TYPED(lanes_of)(
        ~((size >= (REAL)smallest_ordinary(single)) & (size <= (REAL)largest_ordinary(single))));
}

TARGET static INLINED Number TYPED(from_real)(Vector a)
{
    return (Number){{a}};
}

TARGET static INLINED Number *TYPED(at)(Strided A, long i, long j)
{
    return (Number *)((Vector *)A.first + i * A.down + j * A.across);
}

TARGET static INLINED Number TYPED(conjugate_if)(bool conj, Number a)
{
    if (PARTS == 2)
        a.part[PARTS - 1] = (Vector)((Mask)a.part[PARTS - 1] ^ ((Mask)(-(Vector){0}) & -(int)conj));
    return a;
}

TARGET static INLINED Number TYPED(get)(Strided A, long i, long j)
{
    return TYPED(conjugate_if)(A.conj, *TYPED(at)(A, i, j));
}

/* The part of A that starts at (i, j). */
TARGET static INLINED Strided TYPED(from)(Strided A, long i, long j)
{
    return (Strided){TYPED(at)(A, i, j), A.down, A.across, A.conj};
}

TARGET static INLINED Number TYPED(real_multiple)(Vector a, Number b)
{
    FOR_UNROLLED (p, 0, PARTS)
        b.part[p] *= a;
    return b;
}

TARGET static INLINED Number TYPED(product)(Number a, Number b)
{
    Number c = TYPED(real_multiple)(a.part[0], b);

    if (PARTS == 2) {
        c.part[0] = MINUS_PRODUCT(c.part[0], a.part[PARTS - 1], b.part[PARTS - 1]);
        c.part[PARTS - 1] = PLUS_PRODUCT(c.part[PARTS - 1], a.part[PARTS - 1], b.part[0]);
    }
    return c;
}

TARGET static INLINED Vector TYPED(add_real_product)(Vector c, int sign, Vector a, Vector b)
{
    return sign > 0 ? PLUS_PRODUCT(c, a, b) : MINUS_PRODUCT(c, a, b);
}

/* c + sign a b. */
TARGET static INLINED Number TYPED(add_product)(Number c, int sign, Number a, Number b)
{
    FOR_UNROLLED (p, 0, PARTS)
        c.part[p] = TYPED(add_real_product)(c.part[p], sign, a.part[0], b.part[p]);
    if (PARTS == 2) {
        const Vector imag = a.part[PARTS - 1];

        c.part[0] = TYPED(add_real_product)(c.part[0], -sign, imag, b.part[PARTS - 1]);
        c.part[PARTS - 1] = TYPED(add_real_product)(c.part[PARTS - 1], sign, imag, b.part[0]);
    }
    return c;
}

/* Smith's method, which squares nothing. */
TARGET static INLINED Number TYPED(reciprocal)(Number a)
{
    if (PARTS == 1)
        return TYPED(from_real)(1 / a.part[0]);

    const Mask imag_is_larger = TYPED(magnitude)(a.part[PARTS - 1]) > TYPED(magnitude)(a.part[0]);
    const Vector large = TYPED(select)(imag_is_larger, a.part[PARTS - 1], a.part[0]);
    const Vector small = TYPED(select)(imag_is_larger, a.part[0], a.part[PARTS - 1]);
    const Vector ratio = small / large;
    const Vector scale = 1 / PLUS_PRODUCT(large, small, ratio);

    a.part[0] = TYPED(select)(imag_is_larger, ratio * scale, scale);
    a.part[PARTS - 1] = -TYPED(select)(imag_is_larger, scale, ratio * scale);
    return a;
}

#endif
