/* Sizes of numbers, and what rounding may do to them. */
#ifndef TRIFLAME_BASE_ROUNDING_H
#define TRIFLAME_BASE_ROUNDING_H

#include "base/scalar.h"

static inline double epsilon(FLA_Datatype type)
{
    return is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

static inline double largest_number(FLA_Datatype type)
{
    return is_single(type) ? FLT_MAX : DBL_MAX;
}

static inline double modulus(Scalar x)
{
    return x.imag == 0 ? fabs(x.real) : hypot(x.real, x.imag);
}

static inline Scalar real_scalar(double x)
{
    return (Scalar){x, 0};
}

static inline Scalar scalar_times(double factor, Scalar x)
{
    return (Scalar){factor * x.real, factor * x.imag};
}

/* x / |x|, even for a subnormal x. A zero has the sign of its real part, as in LAPACK. */
static inline Scalar phase_of(Scalar x)
{
    if (x.imag == 0)
        return real_scalar(copysign(1, x.real));

    const double larger = fabs(x.real) > fabs(x.imag) ? fabs(x.real) : fabs(x.imag);
    const Scalar near_one = {x.real / larger, x.imag / larger};

    return scalar_times(1 / sqrt(near_one.real * near_one.real + near_one.imag * near_one.imag),
                        near_one);
}

/* The power of four that brings `size` near 1, as far as the datatype allows. */
static inline double unit_scale(FLA_Datatype type, double size)
{
    const int limit = (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    const int exponent = size > 0 ? ilogb(size) / 2 * 2 : 0;

    return ldexp(1, abs(exponent) <= limit ? -exponent : exponent < 0 ? limit : -limit);
}

static inline bool are_conjugates(Scalar a, Scalar b)
{
    return a.real == b.real && a.imag == -b.imag;
}

/*
 * Whether a(i, j) and a(j, i) are conjugates to rounding. The errors in a product such as B B^H
 * scale with the diagonal, even where an entry is tiny.
 */
static inline bool are_mirrored(FLA_Datatype type, Scalar aij, Scalar aji, Scalar aii, Scalar ajj)
{
    const Scalar gap = {aij.real - aji.real, aij.imag + aji.imag};
    const double diagonal = sqrt(modulus(aii)) * sqrt(modulus(ajj));

    return !(modulus(gap) > 100 * epsilon(type) * fmax(diagonal, fmax(modulus(aij), modulus(aji))));
}

#endif
