/* A Householder reflector, from the top of a column and the sum of the squares below that. */
#ifndef TRIFLAME_BACKENDS_CUDA_REFLECTOR_CUH
#define TRIFLAME_BACKENDS_CUDA_REFLECTOR_CUH

#include "backends/cuda/elements.cuh"

/*
 * A power of two that brings a column's norm a little below 1, so that its products with other
 * columns stay in range. It is applied in two halves, since the whole can be out of range itself.
 */
template <typename T> struct Scaling {
    using Real = RealOf<T>;
    static constexpr int EXPONENTS = std::is_same_v<Real, float> ? 126 : 1022; /* on each side */
    int half_exponent;

    /* It suits the norms from 1/16 to 256. */
    static __device__ Scaling first_guess()
    {
        return {-4};
    }

    __device__ T apply(T x) const
    {
        return x * power_of_two(half_exponent) * power_of_two(half_exponent);
    }

    __device__ T undo(T x) const
    {
        return Scaling{-half_exponent}.apply(x);
    }

    /* The one to try next, or this one if it will do. A sum of 0 or infinity takes a few tries. */
    __device__ Scaling improved(Real squares) const
    {
        constexpr int limit = EXPONENTS * 2 / 3;

        if (!(squares < Real{0x1p-24} || squares > 1))
            return *this;

        const int exponent = max(-EXPONENTS, min(ilogb(squares), EXPONENTS));

        return {max(-limit, min(half_exponent - (exponent + 12) / 4, limit))};
    }

  private:
    static __device__ Real power_of_two(int exponent)
    {
        if constexpr (std::is_same_v<Real, float>)
            return __int_as_float((exponent + 127) << 23);
        else
            return __hiloint2double((exponent + 1023) << 20, 0);
    }
};

/* x / |x|, or 1 for a zero. */
template <typename Real> __device__ Real phase_of(Real x)
{
    return x < 0 ? -1 : 1;
}

template <typename Real> __device__ Complex<Real> phase_of(Complex<Real> x)
{
    if (equals_zero(x))
        return whole_number<Complex<Real>>(1);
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
    __device__ Reflector(Scaling<T> scaling, T top, Real below)
    {
        const T phase = phase_of(top);
        const T scaled = scaling.apply(top);
        const Real squares = real_part(conjugate(scaled) * scaled) + below;
        const Real size = real_part(conjugate(phase) * scaled);
        const Real inverse_norm = reciprocal_root(squares);
        const Real rough_norm = squares * inverse_norm;
        const Real norm = fma(fma(-rough_norm, rough_norm, squares), inverse_norm / 2, rough_norm);
        const bool is_zero = squares == 0;

        better_scaling = scaling.improved(squares);
        diagonal = -scaling.undo(is_zero ? scaled : phase * norm);
        to_unit_top = is_zero ? whole_number<T>(0) : conjugate(phase) * (1 / (size + norm));
        inverse_tau = is_zero ? 2 : 1 + size * inverse_norm;
    }
};

#endif
