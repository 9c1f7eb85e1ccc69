#include "netlib/loops.h"

#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/strided.h"
#include "base/elements.h"
#include "base/hints.h"
#include "base/object.h"

enum {
    BLOCK = 8,       /* rows and columns of a triangle that scalar loops take */
    PANEL_ORDER = 48 /* the largest triangle that takes several columns at once */
};

/* y += sign A x, for an m by n matrix A. */
typedef struct Product {
    int sign;
    long m, n;
    Strided A, x, y;
} Product;

/* Every case of a triangle is reduced to a lower one. */
typedef struct Lower {
    Strided view;
    long order;
    bool is_unit;
} Lower;

/* The part that starts at (i, j), of a view of reals of this size. */
static INLINED Strided shifted(Strided A, long i, long j, size_t real_bytes)
{
    A.first = (char *)A.first + (i * A.down + j * A.across) * (long)real_bytes;
    return A;
}

/* A Fortran array, whose elements have so many parts. */
static INLINED Strided array_view(const Tile *A, long parts)
{
    return (Strided){tile_address(*A), parts, (long)A->cs * parts, false};
}

static INLINED Strided flipped(Strided A)
{
    return strided_transposed(A, false);
}

static INLINED Strided flipped_if(bool condition, Strided A)
{
    return condition ? flipped(A) : A;
}

static INLINED Strided conjugate_view(Strided A)
{
    A.conj = !A.conj;
    return A;
}

/* Of a row of a panel. Its four words only move about, so they may hold numbers of any type. */
typedef float Quarter __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));

static INLINED void interleave_words(Quarter *first, Quarter *second)
{
    const Quarter a = *first;
    const Quarter b = *second;

    *first = (Quarter){a[0], b[0], a[1], b[1]};
    *second = (Quarter){a[2], b[2], a[3], b[3]};
}

static INLINED void interleave_pairs(Quarter *first, Quarter *second)
{
    const Quarter a = *first;
    const Quarter b = *second;

    *first = (Quarter){a[0], a[1], b[0], b[1]};
    *second = (Quarter){a[2], a[3], b[2], b[3]};
}

#define TYPED_LOOPS "netlib/loops_typed.h"
#include "base/each_type.h"

#define IN_EACH_TYPE(name)                                                                         \
    {                                                                                              \
        name##_s, name##_d, name##_c, name##_z                                                     \
    }
#define CUBE(n) ((dim_t)(n) * (n) * (n))
#define ORDERS(s, d, c, z)                                                                         \
    {                                                                                              \
        CUBE(s), CUBE(d), CUBE(c), CUBE(z)                                                         \
    }

/* The limits of trsv, trmv and tbsv are for a vector with gaps. */
const StepLoops step_loops[STEP_KINDS] = {
    [TRSM] = {IN_EACH_TYPE(trxm), ORDERS(44, 48, 48, 48)},
    [TRMM] = {IN_EACH_TYPE(trxm), ORDERS(36, 28, 48, 48)},
    [TRSV] = {IN_EACH_TYPE(trxv), {1024, 1024, 256, 256}},
    [TRMV] = {IN_EACH_TYPE(trxv), {1024, 1024, 256, 256}},
    [TBSV] = {IN_EACH_TYPE(tbsv), {2000, 2000, 1200, 1000}},
    [CHOL_SOLVE] = {IN_EACH_TYPE(potrs), ORDERS(44, 48, 48, 48)},
    [LU_SOLVE] = {IN_EACH_TYPE(getrs), ORDERS(44, 48, 48, 48)},
    [EIG_GEST] = {IN_EACH_TYPE(hegst), ORDERS(16, 16, 12, 12)},
    [TRINV] = {IN_EACH_TYPE(trtri), ORDERS(12, 12, 12, 12)},
    [CHOL] = {IN_EACH_TYPE(potrf), ORDERS(40, 56, 48, 48)},
    [TTMM] = {IN_EACH_TYPE(lauum), ORDERS(32, 32, 32, 32)},
    [LU] = {IN_EACH_TYPE(getrf), ORDERS(32, 32, 24, 24)},
    [LU_INVERSE] = {IN_EACH_TYPE(getri), ORDERS(24, 24, 16, 16)},
    [QR] = {IN_EACH_TYPE(geqrf), ORDERS(24, 24, 32, 32)},
};

void permute_by_loops(const Step *step, const Output *B)
{
    static void (*const in_type[])(const Step *, const Output *) = IN_EACH_TYPE(laswp);

    in_type[type_index(B->tile.type)](step, B);
}
