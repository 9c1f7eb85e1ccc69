/* Datatypes, and numbers that have none. */
#ifndef TRIFLAME_BASE_SCALAR_H
#define TRIFLAME_BASE_SCALAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "FLAME.h"

/* Holds a number of any datatype exactly, so that algorithms need not know which. */
typedef dcomplex Scalar;

static const Scalar zero = {0.0, 0.0};
static const Scalar one = {1.0, 0.0};
static const Scalar minus_one = {-1.0, 0.0};

/* By its bits, since in the caller's floating-point mode a subnormal number may compare as zero. */
static inline bool is_zero(Scalar x)
{
    uint64_t bits[2];

    memcpy(bits, &x, sizeof bits);
    return (bits[0] | bits[1]) << 1 == 0;
}

static inline bool is_one(Scalar x)
{
    return x.real == 1.0 && x.imag == 0.0;
}

static inline Scalar conjugate_if(bool conj, Scalar x)
{
    x.imag = conj ? -x.imag : x.imag;
    return x;
}

static inline Scalar scalar_sum(Scalar x, Scalar y)
{
    x.real += y.real;
    x.imag += y.imag;
    return x;
}

/* Unlike fmax, this lets no NaN go unseen. */
static inline double larger_or_nan(double a, double b)
{
    return b > a || isnan(b) ? b : a;
}

/* For qsort, in ascending order. */
static inline int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Smith's way, which squares nothing and so does not overflow early. */
static inline Scalar reciprocal(Scalar x)
{
    if (x.imag == 0)
        return (Scalar){1 / x.real, 0};

    const bool mostly_real = fabs(x.real) >= fabs(x.imag);
    const double larger = mostly_real ? x.real : x.imag;
    const double ratio = (mostly_real ? x.imag : x.real) / larger;
    const double inverse = 1 / (1 + ratio * ratio) / larger;

    return mostly_real ? (Scalar){inverse, -ratio * inverse} : (Scalar){ratio * inverse, -inverse};
}

/* Typed tables list s, d, c and z in this order. */
enum {
    FLOATING_TYPES = 4
};

static inline int type_index(FLA_Datatype type)
{
    return type - FLA_FLOAT;
}

static inline bool is_floating(FLA_Datatype type)
{
    return type >= FLA_FLOAT && type <= FLA_DOUBLE_COMPLEX;
}

static inline bool is_complex(FLA_Datatype type)
{
    return type == FLA_COMPLEX || type == FLA_DOUBLE_COMPLEX;
}

static inline bool is_single(FLA_Datatype type)
{
    return type == FLA_FLOAT || type == FLA_COMPLEX;
}

static inline FLA_Datatype real_type(FLA_Datatype type)
{
    return is_single(type) ? FLA_FLOAT : FLA_DOUBLE;
}

static inline FLA_Datatype complex_type(FLA_Datatype type)
{
    return is_single(type) ? FLA_COMPLEX : FLA_DOUBLE_COMPLEX;
}

static inline size_t type_size(FLA_Datatype type)
{
    static const unsigned char sizes[8] = {sizeof(float),    sizeof(double), sizeof(scomplex),
                                           sizeof(dcomplex), sizeof(int),    sizeof(double)};

    return sizes[(unsigned)type_index(type) % 8];
}

/* A number as a typed routine wants it. A real routine reads the real part, which comes first. */
typedef union Number {
    scomplex narrow;
    dcomplex wide;
} Number;

static inline Number number_as(FLA_Datatype type, Scalar x)
{
    Number number;

    number.wide = x;
    if (is_single(type)) {
        number.narrow.real = (float)x.real;
        number.narrow.imag = (float)x.imag;
    }
    return number;
}

static inline dim_t min_dim(dim_t a, dim_t b)
{
    return a < b ? a : b;
}

static inline dim_t max_dim(dim_t a, dim_t b)
{
    return a > b ? a : b;
}

static inline dim_t divide_up(dim_t a, dim_t b)
{
    return a / b + (a % b != 0);
}

#endif
