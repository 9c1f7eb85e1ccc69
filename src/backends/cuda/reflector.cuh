/* A Householder reflector, from the top of a column and the sum of the squares below that. */
#ifndef TRIFLAME_BACKENDS_CUDA_REFLECTOR_CUH
#define TRIFLAME_BACKENDS_CUDA_REFLECTOR_CUH

#include "backends/cuda/elements.cuh"

/*
 * A power of two for the current column, so that its squares and its products with the other
 * columns stay in range. It aims for a large norm, so that subnormal columns lose nothing. If a
 * product then overflows, it aims below 1. It is applied in two halves, since the whole can be out
 * of range.
 */
template <typename T> struct Scaling {
    using Real = RealOf<T>;
    int half_exponent;
    int aim; /* the exponent of the sum of squares, give or take SLACK */

    /* It suits the norms from 1/64 to 1024. */
    static __device__ Scaling first_guess()
    {
        return {13, 56};
    }

    __device__ bool operator==(Scaling other) const
    {
        return half_exponent == other.half_exponent && aim == other.aim;
    }

    __device__ T apply(T x) const
    {
        return x * power_of_two(half_exponent) * power_of_two(half_exponent);
    }

    __device__ T undo(T x) const
    {
        return Scaling{-half_exponent, aim}.apply(x);
    }

    /* The one to try next, or this one if it will do. A sum of 0 or infinity takes a few tries. */
    __device__ Scaling improved(Real squares, bool products_are_finite) const
    {
        constexpr int limit = EXPONENTS * 2 / 3;
        const int excess = exponent_of(squares) - aim;

        if (abs(excess) > SLACK)
            return {max(-limit, min(half_exponent - excess / 4, limit)), aim};
        return {half_exponent, products_are_finite ? aim : -SLACK - 1};
    }

  private:
    static constexpr int EXPONENTS = std::is_same_v<Real, float> ? 127 : 1023; /* on each side */
    static constexpr int SLACK = 16;

    /* As it is stored, so a NaN counts as infinite. */
    static __device__ int exponent_of(Real x)
    {
        if constexpr (std::is_same_v<Real, float>)
            return (__float_as_int(x) >> 23 & 0xff) - EXPONENTS;
        else
            return (__double2hiint(x) >> 20 & 0x7ff) - EXPONENTS;
    }

    static __device__ Real power_of_two(int exponent)
    {
        if constexpr (std::is_same_v<Real, float>)
            return __int_as_float((exponent + EXPONENTS) << 23);
        else
            return __hiloint2double((exponent + EXPONENTS) << 20, 0);
    }
};

/* x / |x|. A zero has the sign of its real part, as in LAPACK. */
template <typename Real> __device__ Real phase_of(Real x)
{
    return copysign(Real{1}, x);
}

template <typename Real> __device__ Complex<Real> phase_of(Complex<Real> x)
{
    if (equals_zero(x))
        return {phase_of(x.real), 0};
    normalize(x);
    return x * reciprocal_root(x.real * x.real + x.imag * x.imag);
}

/* H = I - u u^H / tau takes the column to `diagonal` times the first unit vector. */
template <typename T> struct Reflector {
    using Real = RealOf<T>;
    Scaling<T> better_scaling; /* the rest holds only if this is the one that was given */
    T diagonal;
    T to_unit_top; /* turns the scaled column below its top into u */
    Real inverse_tau;

    Reflector() = default;

    /* `below` is the sum of the scaled squares. */
    __device__ Reflector(Scaling<T> scaling, T top, Real below, bool products_are_finite)
    {
        const T phase = phase_of(top);
        const T scaled = scaling.apply(top);
        const Real squares = real_part(conjugate(scaled) * scaled) + below;
        const Real size = real_part(conjugate(phase) * scaled);
        const Real inverse_norm = reciprocal_root(squares);
        const Real rough_norm = squares * inverse_norm;
        const Real norm = fma(fma(-rough_norm, rough_norm, squares), inverse_norm / 2, rough_norm);
        const bool is_zero = squares == 0;

        better_scaling = scaling.improved(squares, products_are_finite);
        diagonal = -scaling.undo(is_zero ? scaled : phase * norm);
        to_unit_top = is_zero ? whole_number<T>(0) : conjugate(phase) * (1 / (size + norm));
        inverse_tau = is_zero ? 2 : 1 + size * inverse_norm;
    }
};

#endif
