#include "backends/cpu/householder.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/strided.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/rounding.h"
#include "kernels/recursive_qr.h"

enum {
    COLUMNS_AT_ONCE = 4,
    LONGEST_SUM = 2048, /* in rows. Longer ones are sums of sums, which round less */
    LEAF_WIDTH = 8
};

/* I - u u' / tau takes a column to `diagonal` and zeros. u is 1, then `scale` times the rest. */
typedef struct Reflector {
    Scalar diagonal, scale, tau;
} Reflector;

/* From the first element and the norm of a column that is neither zero nor extreme. */
static INLINED Reflector reflector_for(Scalar first, double norm)
{
    const Scalar phase = phase_of(first);
    const double sum = norm + (first.real * phase.real + first.imag * phase.imag);

    return (Reflector){scalar_times(-norm, phase), scalar_times(1 / sum, conjugate_if(true, phase)),
                       real_scalar(norm / sum)};
}

static INLINED Reflector lapack_reflector_for(Scalar first, double norm)
{
    const double beta = -copysign(norm, first.real);
    const Scalar scale = reciprocal((Scalar){first.real - beta, first.imag});

    return (Reflector){real_scalar(beta), scale, scalar_times(-beta, scale)};
}

static const Reflector of_zeros = {{0, 0}, {0, 0}, {0.5, 0}};

/* Whether a sum of squares has not overflowed, and has lost nothing to underflow. */
static INLINED bool is_in_range(FLA_Datatype type, double squares)
{
    const double least = is_single(type) ? 0x1p-70 : 0x1p-900;

    return squares >= least && squares <= 1 / least;
}

/* Scales a column by a power of two, which brings it near 1. Returns that, or 0 for zeros. */
static SELDOM double bring_into_range(Tile x)
{
    const double largest = largest_part(x);
    const double factor = isfinite(largest) ? unit_scale(x.type, largest) : 1;

    tile_scale(everything, real_scalar(factor), x);
    return largest == 0 ? 0 : factor;
}

#define TYPED_LOOPS "backends/cpu/householder_typed.h"
#include "base/each_type.h"

void unblocked_qr(ReflectorForm form, const Tile *A, const Tile *T)
{
    static __typeof__(unblocked_qr) *const loops[] = {qr_s, qr_d, qr_c, qr_z};

    loops[type_index(A->type)](form, A, T);
}

void unblocked_form_q(const Tile *T, const Tile *Q)
{
    static __typeof__(unblocked_form_q) *const loops[] = {form_q_s, form_q_d, form_q_c, form_q_z};

    loops[type_index(Q->type)](T, Q);
}

static Status factor_leaf(Stream *stream, Tile A, Tile T)
{
    (void)stream;
    unblocked_qr(HERMITIAN_FORM, &A, &T);
    return status_ok;
}

Status cpu_qr(Stream *stream, Tile A, Tile T)
{
    return qr_recursive(tuned_routines(), (QrLeaf){LEAF_WIDTH, factor_leaf}, stream, A, T);
}

static Status factor_lapack_leaf(Stream *stream, Tile A, Tile T)
{
    (void)stream;
    unblocked_qr(LAPACK_FORM, &A, &T);
    return status_ok;
}

static Status lapack_qr(Stream *stream, Tile A, Tile T)
{
    return qr_recursive(tuned_routines(), (QrLeaf){LEAF_WIDTH, factor_lapack_leaf}, stream, A, T);
}

static Status run_lapack_qr(const KernelContext *given, const void *arguments, const Tile tiles[])
{
    Routines routines = *given->routines;
    KernelContext context = *given;

    routines.qr = lapack_qr;
    context.routines = &routines;
    return qr_kernel.run(&context, arguments, tiles);
}

const Kernel lapack_qr_kernel = {
    .name = "qr",
    OPERANDS(READ_WRITE, READ_WRITE),
    .needs_host = true,
    .multiplications = qr_multiplications,
    .run = run_lapack_qr,
};
