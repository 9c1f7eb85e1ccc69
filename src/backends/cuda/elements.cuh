/* Tiles as device code sees them, and the step from a datatype to a template argument. */
#ifndef TRIFLAME_BACKENDS_CUDA_ELEMENTS_CUH
#define TRIFLAME_BACKENDS_CUDA_ELEMENTS_CUH

#include <type_traits>

#include "backends/cuda/instructions.cuh"
#include "backends/cuda/module.h"

/* Aligned as cuBLAS's are, so that one instruction loads both parts. */
template <typename Real> struct alignas(2 * sizeof(Real)) Complex {
    Real real, imag;
};

template <typename Real> __device__ Real conjugate(Real x)
{
    return x;
}

template <typename Real> __device__ Complex<Real> conjugate(Complex<Real> x)
{
    return {x.real, -x.imag};
}

template <typename T> __device__ T conjugate_if(bool conj, T x)
{
    return conj ? conjugate(x) : x;
}

template <typename Real> __device__ Real times(Real alpha, Real x)
{
    return alpha * x;
}

/* A real alpha must not turn an infinite part into a NaN in the other. */
template <typename Real> __device__ Complex<Real> times(Complex<Real> alpha, Complex<Real> x)
{
    const Complex<Real> crossed = alpha.imag == 0 ? Complex<Real>{0, 0} : x;

    return {alpha.real * x.real - alpha.imag * crossed.imag,
            alpha.real * x.imag + alpha.imag * crossed.real};
}

template <typename Real> __device__ Complex<Real> operator+(Complex<Real> x, Complex<Real> y)
{
    return {x.real + y.real, x.imag + y.imag};
}

template <typename Real> __device__ Complex<Real> operator-(Complex<Real> x, Complex<Real> y)
{
    return {x.real - y.real, x.imag - y.imag};
}

template <typename Real> __device__ Complex<Real> operator-(Complex<Real> x)
{
    return {-x.real, -x.imag};
}

template <typename Real> __device__ Complex<Real> operator*(Complex<Real> x, Real y)
{
    return {x.real * y, x.imag * y};
}

template <typename Real> __device__ Complex<Real> operator/(Complex<Real> x, Real y)
{
    return {x.real / y, x.imag / y};
}

template <typename Real> __device__ Complex<Real> operator*(Complex<Real> x, Complex<Real> y)
{
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
}

template <typename Real> __device__ void subtract_product(Real &sum, Real x, Real y)
{
    sum -= x * y;
}

/* In this order, it is four fused operations. */
template <typename Real>
__device__ void subtract_product(Complex<Real> &sum, Complex<Real> x, Complex<Real> y)
{
    sum.real = sum.real - x.real * y.real + x.imag * y.imag;
    sum.imag = sum.imag - x.real * y.imag - x.imag * y.real;
}

/* Within a factor of two of the absolute value. */
template <typename Real> __device__ Real magnitude(Real x)
{
    return fabs(x);
}

template <typename Real> __device__ Real magnitude(Complex<Real> x)
{
    return fabs(x.real) + fabs(x.imag);
}

/* Whether multiplying by 1 / d is as good as dividing: that is neither infinite nor subnormal. */
template <typename T> __device__ bool has_reciprocal(T d)
{
    const auto limit = static_cast<decltype(magnitude(d))>(
        sizeof magnitude(d) == sizeof(float) ? 0x1p120 : 0x1p1010);

    return magnitude(d) < limit && magnitude(d) * limit > 1;
}

/* Whether d is subnormal or zero, so that 1 / d might overflow. EPSILON / d does not. */
template <typename Real> __device__ bool is_tiny(Real d)
{
    return fabs(d) < static_cast<Real>(sizeof d == sizeof(float) ? 0x1p-126 : 0x1p-1022);
}

template <typename Real> __device__ bool is_tiny(Complex<Real> d)
{
    return is_tiny(d.real) && is_tiny(d.imag);
}

template <typename Real> __device__ Real reciprocal_of(Real d)
{
    return 1 / d;
}

/* This needs has_reciprocal(d). It uses Smith's method, which squares nothing. */
template <typename Real> __device__ Complex<Real> reciprocal_of(Complex<Real> d)
{
    const bool mostly_real = fabs(d.real) >= fabs(d.imag);
    const Real larger = mostly_real ? d.real : d.imag;
    const Real smaller = mostly_real ? d.imag : d.real;
    const Real ratio = smaller / larger;
    const Real inverse = 1 / (larger + smaller * ratio);

    if (mostly_real)
        return {inverse, -ratio * inverse};
    return {ratio * inverse, -inverse};
}

/* This is right to about an ulp for any positive x. CUDA's rsqrt has branches, which stall. */
template <typename Real> static __device__ __forceinline__ Real reciprocal_root(Real x)
{
    const Real scale = x < static_cast<Real>(0x1p-60) ? static_cast<Real>(0x1p30) : 1;
    const Real scaled = x * (scale * scale);
    const Real rough = rough_reciprocal_root(scaled);
    const Real error = fma(-scaled * rough, rough, Real{1});
    const Real root = rough * scale;

    return isinf(x) ? 0 : fma(root * error, fma(error, Real{0.375}, Real{0.5}), root);
}

/* Divides x by the power of two that brings it near 1, and returns its exponent. */
template <typename Real> __device__ int normalize(Complex<Real> &x)
{
    int exponent = 0;

    frexp(fmax(fabs(x.real), fabs(x.imag)), &exponent);
    x = {ldexp(x.real, -exponent), ldexp(x.imag, -exponent)};
    return exponent;
}

/* Only the result can overflow or underflow, and x / x is exactly 1. */
template <typename Real>
__device__ __noinline__ Complex<Real> operator/(Complex<Real> x, Complex<Real> y)
{
    if (y.imag == 0)
        return x / y.real;

    const int exponent = normalize(x) - normalize(y);
    const Real fragment = fma(y.real, y.real, y.imag * y.imag);
    const Real rounded = x.real * y.imag;
    const Real real = fma(x.real, y.real, x.imag * y.imag);
    const Real imag = fma(x.imag, y.real, -rounded) + fma(-x.real, y.imag, rounded);

    return {ldexp(real / fragment, exponent), ldexp(imag / fragment, exponent)};
}

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffffU;

static __device__ __forceinline__ unsigned this_lane()
{
    return threadIdx.x % WARP;
}

template <typename Real> __device__ Real from_lane(Real x, unsigned lane)
{
    return __shfl_sync(WHOLE_WARP, x, lane);
}

template <typename Real> __device__ Complex<Real> from_lane(Complex<Real> x, unsigned lane)
{
    return {from_lane(x.real, lane), from_lane(x.imag, lane)};
}

/* From global memory that does not change during the launch. */
template <typename Real> __device__ Real read_only(const Real *x)
{
    return __ldg(x);
}

template <typename Real> __device__ Complex<Real> read_only(const Complex<Real> *x)
{
    using Pair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;
    const Pair pair = __ldg(reinterpret_cast<const Pair *>(x));

    return {pair.x, pair.y};
}

template <typename Real> __device__ Real real_part(Real x)
{
    return x;
}

template <typename Real> __device__ Real real_part(Complex<Real> x)
{
    return x.real;
}

template <typename T> using RealOf = decltype(real_part(T{}));

template <typename T>
constexpr auto EPSILON = static_cast<RealOf<T>>(sizeof(RealOf<T>) == sizeof(float) ? 0x1p-23
                                                                                   : 0x1p-52);

/* Spelled out: nvcc 13.0 can leave the imaginary part of Complex{value} undefined. */
template <typename Real> __device__ void set_to_real(Real &x, Real value)
{
    x = value;
}

template <typename Real> __device__ void set_to_real(Complex<Real> &x, Real value)
{
    x.real = value;
    x.imag = 0;
}

template <typename T> __device__ T whole_number(int value)
{
    T x;

    set_to_real(x, static_cast<RealOf<T>>(value));
    return x;
}

template <typename Real> __device__ bool equals_zero(Real x)
{
    return x == 0;
}

template <typename Real> __device__ bool equals_zero(Complex<Real> x)
{
    return x.real == 0 && x.imag == 0;
}

template <typename T> struct Matrix {
    T *data;
    dim_t m, n;
    long rs, cs;

    Matrix() = default;

    explicit Matrix(Tile tile)
        : data(static_cast<T *>(tile_address(tile))), m(tile.m), n(tile.n),
          rs(static_cast<long>(tile.rs)), cs(static_cast<long>(tile.cs))
    {
    }

    __device__ T &operator()(dim_t i, dim_t j) const
    {
        return data[static_cast<long>(i) * rs + static_cast<long>(j) * cs];
    }

    void reverse_rows()
    {
        data += static_cast<long>(m - 1) * rs;
        rs = -rs;
    }

    void reverse_columns()
    {
        data += static_cast<long>(n - 1) * cs;
        cs = -cs;
    }
};

/* Any triangle as a lower one: an upper triangle is read backwards. */
template <typename T> struct Lower {
    Matrix<T> matrix;
    bool conj, unit;

    explicit Lower(Triangle A)
        : matrix(beside(A, A.tile)), conj(A.tile.conj), unit(A.diag == FLA_UNIT_DIAG)
    {
        if (A.uplo == FLA_UPPER_TRIANGULAR)
            matrix.reverse_columns();
    }

    /* A matrix on the right of A, with its rows in the same order. */
    static Matrix<T> beside(Triangle A, Tile B)
    {
        Matrix<T> ordered(B);

        if (A.uplo == FLA_UPPER_TRIANGULAR)
            ordered.reverse_rows();
        return ordered;
    }
};

/* The value as it is stored in a tile, which may stand for its conjugate. */
template <typename T> T stored_value(Tile tile, Scalar value)
{
    const Number number = number_as(tile.type, {value.real, tile.conj ? -value.imag : value.imag});
    T typed;

    memcpy(&typed, &number, sizeof typed);
    return typed;
}

/* Calls `launch` with a zero of the element type, and returns its status. */
template <typename Launch> Status with_element_type(FLA_Datatype type, Launch launch)
{
    if (is_complex(type))
        return is_single(type) ? launch(Complex<float>{}) : launch(Complex<double>{});
    return is_single(type) ? launch(float{}) : launch(double{});
}

/* Calls `use` with room for so many elements on the device, and returns the first error. */
template <typename T, typename Use> Status with_workspace(Stream *stream, dim_t count, Use use)
{
    void *work = nullptr;
    Status status = cuda_routines.reserve(stream, count * sizeof(T), &work);

    if (!is_ok(status))
        return status;
    status = use(static_cast<T *>(work));
    return first_error(status, cuda_routines.release(stream, work));
}

/* Returns the status of the launches since the last call. */
static inline Status launch_status()
{
    return from_cuda(cudaGetLastError());
}

#endif
