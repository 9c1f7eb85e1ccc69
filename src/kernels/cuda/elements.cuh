/* Tiles as device code sees them, and the step from a datatype to a template argument. */
#ifndef TRIFLAME_KERNELS_CUDA_ELEMENTS_CUH
#define TRIFLAME_KERNELS_CUDA_ELEMENTS_CUH

#include "kernels/cuda/module.h"

template <typename Real> struct Complex {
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

template <typename Real> __device__ Real times(Real alpha, Real x)
{
    return alpha * x;
}

/* A real alpha must not turn an infinite part into a NaN in the other. */
template <typename Real> __device__ Complex<Real> times(Complex<Real> alpha, Complex<Real> x)
{
    if (alpha.imag == 0)
        return {alpha.real * x.real, alpha.real * x.imag};
    return {alpha.real * x.real - alpha.imag * x.imag, alpha.real * x.imag + alpha.imag * x.real};
}

template <typename Real> __device__ Complex<Real> operator+(Complex<Real> x, Complex<Real> y)
{
    return {x.real + y.real, x.imag + y.imag};
}

template <typename Real> __device__ Complex<Real> operator-(Complex<Real> x, Complex<Real> y)
{
    return {x.real - y.real, x.imag - y.imag};
}

template <typename Real> __device__ Complex<Real> operator/(Complex<Real> x, Real y)
{
    return {x.real / y, x.imag / y};
}

template <typename Real> __device__ Complex<Real> operator*(Complex<Real> x, Complex<Real> y)
{
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
}

/* Smith's rule, which squares nothing, so that it does not overflow early. */
template <typename Real> __device__ Complex<Real> operator/(Complex<Real> x, Complex<Real> y)
{
    if (fabs(y.imag) > fabs(y.real)) {
        x = {x.imag, -x.real};
        y = {y.imag, -y.real};
    }

    const Real ratio = y.imag / y.real;

    return Complex<Real>{x.real + x.imag * ratio, x.imag - x.real * ratio} /
           (y.real + y.imag * ratio);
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

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffffU;

template <typename Real> __device__ Real from_lane(Real x, unsigned lane)
{
    return __shfl_sync(WHOLE_WARP, x, lane);
}

template <typename Real> __device__ Complex<Real> from_lane(Complex<Real> x, unsigned lane)
{
    return {from_lane(x.real, lane), from_lane(x.imag, lane)};
}

template <typename Real> __device__ Real real_part(Real x)
{
    return x;
}

template <typename Real> __device__ Real real_part(Complex<Real> x)
{
    return x.real;
}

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

    set_to_real(x, static_cast<decltype(real_part(x))>(value));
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

/* Calls `launch` with a zero of the element type, and returns the status of what it launched. */
template <typename Launch> Status launch_typed(FLA_Datatype type, Launch launch)
{
    if (type == FLA_FLOAT)
        launch(float{});
    else if (type == FLA_DOUBLE)
        launch(double{});
    else if (type == FLA_COMPLEX)
        launch(Complex<float>{});
    else
        launch(Complex<double>{});
    return from_cuda(cudaGetLastError());
}

#endif
