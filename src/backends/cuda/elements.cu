/* The element-by-element kernels that cuBLAS lacks. */
#include "backends/cuda/update.cuh"

template <typename T> struct CopyFrom {
    Matrix<T> from;
    bool conj;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        element = conjugate_if(conj, from(i, j));
    }
};

template <typename T> struct SetTo {
    T value;

    __device__ void operator()(T &element, dim_t, dim_t) const
    {
        element = value;
    }
};

template <typename T> struct ScaleBy {
    T alpha;

    __device__ void operator()(T &element, dim_t, dim_t) const
    {
        element = times(alpha, element);
    }
};

template <typename T> struct CopyTriangle {
    Matrix<T> from;
    bool lower;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        element = (lower ? i >= j : i <= j) ? from(i, j) : whole_number<T>(0);
    }
};

Status cuda_copy(Stream *stream, Band band, Tile from, Tile to)
{
    from = tile_without_integers(from);
    to = tile_without_integers(to);
    return with_element_type(to.type, [&](auto element) {
        using T = decltype(element);
        return update_band(stream, band, Matrix<T>(to),
                           CopyFrom<T>{Matrix<T>(from), from.conj != to.conj});
    });
}

Status cuda_fill(Stream *stream, Band band, Scalar value, Tile A)
{
    return with_element_type(A.type, [&](auto element) {
        using T = decltype(element);
        return update_band(stream, band, Matrix<T>(A), SetTo<T>{stored_value<T>(A, value)});
    });
}

Status cuda_scale(Stream *stream, Band band, Scalar alpha, Tile A)
{
    if (is_zero(alpha))
        return cuda_fill(stream, band, zero, A);
    return with_element_type(A.type, [&](auto element) {
        using T = decltype(element);
        return update_band(stream, band, Matrix<T>(A), ScaleBy<T>{stored_value<T>(A, alpha)});
    });
}

Status cuda_copy_with_zeros(Stream *stream, Triangle from, Tile to)
{
    return with_element_type(to.type, [&](auto element) {
        using T = decltype(element);
        return update_band(
            stream, everything, Matrix<T>(to),
            CopyTriangle<T>{Matrix<T>(from.tile), from.uplo == FLA_LOWER_TRIANGULAR});
    });
}
