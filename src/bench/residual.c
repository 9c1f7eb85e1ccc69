/* Checks a result in O(n^2) operations, with code that shares nothing with any implementation. */
#include "bench/timing.h"

#include <stdatomic.h>

#include "base/noise.h"
#include "base/rounding.h"
#include "bench/factors.h"
#include "bench/parallel.h"

enum {
    TOLERATED_ROUNDINGS = 30 /* as in LAPACK's tests */
};

static Factor factor_of(Structure structure, Tile tile, Case args)
{
    if (structure == GENERAL || structure == SCRAMBLED || structure == PANEL)
        return (Factor){tile, everything, false, 0};

    Factor M = {tile, band_of(args), args.diag == FLA_UNIT_DIAG, 0};

    if (structure == HERMITIAN_HALF)
        M.mirror = FLA_CONJ_TRANSPOSE;
    else if (structure == SYMMETRIC_HALF)
        M.mirror = FLA_TRANSPOSE;
    else if (structure == CHOLESKY_FACTOR && args.uplo == FLA_UPPER_TRIANGULAR)
        M = with_trans(FLA_CONJ_TRANSPOSE, M);
    return M;
}

/* One member of a result, and the index of its inputs. */
typedef struct Member {
    Tile X, auxiliary;
    dim_t input;
} Member;

/* L and U are the triangles of X. */
static Factor factor_named(char name, const Workload *workload, Member member)
{
    const Operation *operation = workload->operation;
    const Case args = workload->args;

    if (name == 'A')
        return with_trans(args.trans,
                          factor_of(operation->a, a_as_square(workload, member.input), args));
    if (name == 'B')
        return with_trans(operation->a == ABSENT ? args.trans : FLA_NO_TRANSPOSE,
                          factor_of(operation->b, member_of(workload->B, member.input), args));
    if (name == 'L')
        return (Factor){tile_part(member.X, 0, 0, args.m, min_dim(args.m, args.n)),
                        triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG), true, 0};
    if (name == 'U')
        return (Factor){member.X, triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG), false, 0};
    return factor_of(workload->method.x, member.X, args);
}

/* Reads one factor. An equation on the right is that on the left, with every matrix transposed. */
static Factor read_factor(const char *text, const Workload *workload, Member member)
{
    const FLA_Trans side_trans =
        workload->args.side == FLA_RIGHT ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
    const Factor M = with_trans(side_trans, factor_named(*text, workload, member));

    return text[1] == '^' ? with_trans(text[2] == 'H' ? FLA_CONJ_TRANSPOSE : FLA_TRANSPOSE, M) : M;
}

/* y := the factor at the start of the text times y. Returns its norm, or NaN if it is invalid. */
static double apply_factor(const char *text, const Workload *workload, Member member, dim_t length,
                           Scalar *y, Scalar *spare)
{
    const Case args = workload->args;

    if (*text == 'P')
        return permute(member.auxiliary, workload->has_native_forms, args.m, y) ? 1 : NAN;
    if (*text == 'Q') {
        reflect(member.X, member.auxiliary, workload->has_native_forms, y, spare);
        return sqrt((double)min_dim(args.m, args.n));
    }
    memcpy(spare, y, length * sizeof *y);
    return multiply(read_factor(text, workload, member), spare, y);
}

/*
 * y := one side of the equation times the signs, with `spare` as long as y. A side with no factors
 * is the identity. Returns the product of the norms.
 */
static double probe(const char *side, const Workload *workload, Member member, dim_t length,
                    Scalar *y, Scalar *spare)
{
    double norms = 1;

    for (dim_t i = 0; i < length; i++)
        y[i] = uniform(0, UINT64_MAX / 2 + i) < 0 ? minus_one : one;
    for (size_t k = strcspn(side, "="); k-- > 0;) {
        if (strchr("ABXLUPQ", side[k]))
            norms *= apply_factor(side + k, workload, member, length, y, spare);
    }
    return norms;
}

/* `vectors` has room for three of that length. */
static double member_error(const Workload *workload, Member member, Scalar *vectors, dim_t length)
{
    const char *equation = workload->method.equation;
    Scalar *y = vectors;
    Scalar *z = vectors + length;
    const double norms = probe(equation, workload, member, length, y, z + length);
    const double other_norms =
        probe(strchr(equation, '=') + 1, workload, member, length, z, z + length);
    double residual = 0;

    for (dim_t i = 0; i < workload->args.m; i++)
        residual = hypot(residual, hypot(y[i].real - z[i].real, y[i].imag - z[i].imag));
    if (!isfinite(residual) || !isfinite(norms) || isnan(other_norms))
        return NAN;
    return residual == 0 ? 0 : residual / norms;
}

typedef struct Result {
    const Workload *workload;
    Tile X;
    atomic_bool *lacks_memory;
} Result;

static Member member_at(Result result, dim_t k)
{
    const Tile auxiliary = auxiliary_of(result.workload, tile_address(result.X));

    return (Member){member_of(result.X, k), member_of(auxiliary, k),
                    k % distinct_members(result.workload->args)};
}

static bool have_same_bits(Tile a, Tile b)
{
    return memcmp(tile_address(a), tile_address(b), tile_bytes(a)) == 0;
}

/* A member with the inputs and the bits of an earlier one has its error too, and is passed over. */
static double worst_error(const void *context, dim_t first, dim_t end)
{
    const Result result = *(const Result *)context;
    const Case args = result.workload->args;
    const dim_t length = max_dim(max_dim(args.m, args.n), args.rhs);
    Scalar *vectors = calloc(3 * length, sizeof *vectors);
    double worst = 0;

    if (!vectors) {
        *result.lacks_memory = true;
        return NAN;
    }
    for (dim_t k = first; k < end; k++) {
        const Member member = member_at(result, k);
        const Member earlier = member_at(result, member.input);

        if (k == member.input || !have_same_bits(member.X, earlier.X) ||
            !have_same_bits(member.auxiliary, earlier.auxiliary))
            worst = larger_or_nan(worst, member_error(result.workload, member, vectors, length));
    }
    free(vectors);
    return worst;
}

Status backward_error(const Workload *workload, Tile X, double *error)
{
    atomic_bool lacks_memory = false;

    *error = parallel_max(worst_error, &(Result){workload, X, &lacks_memory},
                          members_of(workload->args), X.m * X.n);
    return lacks_memory ? (Status){FLA_OUT_OF_MEMORY, "there is no memory to check the result"}
                        : status_ok;
}

double tolerated_error(const Workload *workload)
{
    const Case args = workload->args;
    const double roundoff = epsilon(args.type) / 2;

    /* The bound is for sums of n terms. A wider panel or a taller A has longer sums. */
    return TOLERATED_ROUNDINGS * roundoff *
           sqrt(fmax((double)max_dim(args.m, args.rhs) / (double)args.n, 1));
}
