/*
 * The thread blocks of one launch pass on results through a mailbox. That is a matrix whose bits
 * start as all ones, a NaN that is never posted. A reader polls each number until it changes, so no
 * flag or fence is needed.
 *
 * Work is handed out by tickets, and a block waits only for earlier tickets. The blocks that hold
 * those are already running, so there is no deadlock in any order of scheduling.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_MAILBOX_CUH
#define TRIFLAME_BACKENDS_CUDA_MAILBOX_CUH

#include "backends/cuda/elements.cuh"

static __device__ __forceinline__ bool is_absent(float x)
{
    return __float_as_uint(x) == ~0U;
}

static __device__ __forceinline__ bool is_absent(double x)
{
    return __double2hiint(x) == ~0;
}

/* A NaN that would pass for an empty slot becomes another. */
static __device__ __forceinline__ float as_present(float x)
{
    return __uint_as_float(min(__float_as_uint(x), ~1U));
}

static __device__ __forceinline__ double as_present(double x)
{
    return __hiloint2double(static_cast<int>(min(static_cast<unsigned>(__double2hiint(x)), ~1U)),
                            __double2loint(x));
}

template <typename Real> __device__ bool is_absent(Complex<Real> x)
{
    return is_absent(x.real) || is_absent(x.imag);
}

template <typename Real> __device__ Real peek(const Real &slot)
{
    return static_cast<const volatile Real &>(slot);
}

template <typename Real> __device__ Complex<Real> peek(const Complex<Real> &slot)
{
    return {peek(slot.real), peek(slot.imag)};
}

template <typename Real> __device__ void post(Real &slot, Real x)
{
    static_cast<volatile Real &>(slot) = as_present(x);
}

template <typename Real> __device__ void post(Complex<Real> &slot, Complex<Real> x)
{
    post(slot.real, x.real);
    post(slot.imag, x.imag);
}

template <typename T> struct Mailbox {
    unsigned *last_ticket;
    Matrix<T> slots; /* by rows */

    __device__ unsigned take_ticket() const
    {
        return atomicAdd(last_ticket, 1) + 1;
    }
};

/* Calls launch(mailbox) with an empty one of m by n. */
template <typename T, typename Launch>
Status with_mailbox(Stream *stream, FLA_Datatype type, dim_t m, dim_t n, Launch launch)
{
    constexpr dim_t header = 128 / sizeof(T); /* so that the slots start a cache line */

    return with_workspace<T>(stream, header + m * n, [&](T *work) {
        const Matrix<T> slots(tile_transposed(tile_packed(type, n, m, work + header)));
        const Status status =
            from_cuda(cudaMemsetAsync(work, 0xff, (header + m * n) * sizeof(T), stream->queue));

        return is_ok(status) ? launch(Mailbox<T>{reinterpret_cast<unsigned *>(work), slots})
                             : status;
    });
}

#endif
