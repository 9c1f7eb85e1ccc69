/* Loops over one strided run of numbers. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

static void TYPED(load)(dim_t count, bool conj, const void *run, dim_t step, Scalar values[])
{
    for (dim_t k = 0; k < count; k++) {
        const REAL *x = (const REAL *)run + k * step * PARTS;
        const double imag = PARTS == 2 ? (double)x[PARTS - 1] : 0.0;

        values[k] = (Scalar){(double)x[0], conj ? -imag : imag};
    }
}

static void TYPED(store)(dim_t count, bool conj, const Scalar values[], void *run, dim_t step)
{
    for (dim_t k = 0; k < count; k++) {
        REAL *x = (REAL *)run + k * step * PARTS;

        x[0] = (REAL)values[k].real;
        if (PARTS == 2)
            x[1] = (REAL)(conj ? -values[k].imag : values[k].imag);
    }
}

static void TYPED(fill)(dim_t count, Scalar value, void *run, dim_t step)
{
    for (dim_t k = 0; k < count; k++) {
        REAL *x = (REAL *)run + k * step * PARTS;

        x[0] = (REAL)value.real;
        if (PARTS == 2)
            x[1] = (REAL)value.imag;
    }
}

static void TYPED(scale)(dim_t count, Scalar alpha, void *run, dim_t step)
{
    const REAL real = (REAL)alpha.real;

    for (dim_t k = 0; k < count; k++) {
        REAL *x = (REAL *)run + k * step * PARTS;

        if (PARTS == 1) {
            x[0] = (REAL)(x[0] * real);
        } else {
            const REAL imag = (REAL)alpha.imag;
            const REAL a = x[0];
            const REAL b = x[1];

            /* A real alpha must not turn an infinite part into a NaN in the other. */
            x[0] = imag == 0 ? a * real : a * real - b * imag;
            x[1] = imag == 0 ? b * real : b * real + a * imag;
        }
    }
}

static void TYPED(copy)(dim_t count, bool conj, const void *from, dim_t from_step, void *to,
                        dim_t to_step)
{
    const REAL *x = from;
    REAL *y = to;

    if (from_step == 1 && to_step == 1 && !conj) {
        memmove(y, x, count * PARTS * sizeof(REAL));
        return;
    }
    for (dim_t k = 0; k < count; k++) {
        y[k * to_step * PARTS] = x[k * from_step * PARTS];
        if (PARTS == 2) {
            const REAL imag = x[k * from_step * PARTS + 1];

            y[k * to_step * PARTS + 1] = conj ? -imag : imag;
        }
    }
}

#undef REAL
#undef PARTS
#undef TYPED
#endif
