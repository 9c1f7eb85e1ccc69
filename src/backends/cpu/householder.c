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

/* I - u u' / tau takes a column to `diagonal` and zeros, where u is 1 and `scale` times the rest.
 */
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

void unblocked_qr(const Tile *A, const Tile *T)
{
    static void (*const loops[])(const Tile *, const Tile *) = {qr_s, qr_d, qr_c, qr_z};

    loops[type_index(A->type)](A, T);
}

static Status factor_leaf(Stream *stream, Tile A, Tile T)
{
    (void)stream;
    unblocked_qr(&A, &T);
    return status_ok;
}

Status cpu_qr(Stream *stream, Tile A, Tile T)
{
    return qr_recursive(tuned_routines(), (QrLeaf){LEAF_WIDTH, factor_leaf}, stream, A, T);
}
