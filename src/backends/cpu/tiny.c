/*
 * Problems that take less time than the way into OpenBLAS. They get the instruction set's vector
 * kernel if that takes them, and otherwise plain loops on any layout.
 */
#include "backends/cpu/cpu.h"
#include "backends/cpu/householder.h"
#include "backends/cpu/lu.h"
#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/simd/kernels.h"
#include "backends/cpu/strided.h"
#include "backends/cpu/vectorized.h"
#include "base/float_mode.h"
#include "base/object.h"

enum {
    DECLINED = -2,    /* neither success nor a row */
    MOST_VECTORS = 4, /* of rows, in one pass along a product's sums */
    MOST_COLUMNS = 4  /* in that pass */
};

typedef int Loop(const Arguments *given, const Tile tiles[]); /* returns a failed pivot's row */

/* C := alpha A B + beta C, with so many columns of A. */
typedef struct Product {
    Scalar alpha, beta;
    Strided A, B, C;
    long inner;
} Product;

static INLINED Strided forwards(const Tile *A)
{
    return strided_view(A, false, false);
}

/* op(A) of band storage as a square tile, of which only the band may be touched. */
static inline Triangle dense_band(const Arguments *given, Tile AB)
{
    const dim_t diagonal = given->uplo == FLA_LOWER_TRIANGULAR ? 0 : AB.m - 1;
    Triangle A = triangle_of(given, tile_part(AB, diagonal, 0, AB.n, AB.n));

    A.tile.cs -= A.tile.rs; /* modulo 2^64, which strided_view reads as a step back */
    A = transposes(given->trans) ? triangle_transposed(A) : A;
    A.tile = conjugates(given->trans) ? tile_conjugated(A.tile) : A.tile;
    return A;
}

#define TYPED_LOOPS "backends/cpu/tiny_typed.h"
#include "base/each_type.h"

static int lu_piv(const Arguments *given, const Tile tiles[])
{
    (void)given;
    return tiles[0].rs == 1 && tiles[1].rs == 1 ? unblocked_lu(&tiles[1], &tiles[0]) : DECLINED;
}

static int lu_nopiv(const Arguments *given, const Tile tiles[])
{
    (void)given;
    return tiles[0].rs == 1 ? unblocked_lu(&tiles[0], &(Tile){0}) : DECLINED;
}

static int swap_rows(const Arguments *given, const Tile tiles[])
{
    if (tiles[0].rs != 1)
        return DECLINED;
    cpu_swap_rows(NULL, given->trans == FLA_TRANSPOSE, tiles[0], tiles[1]);
    return FLA_SUCCESS;
}

static int qr(const Arguments *given, const Tile tiles[])
{
    (void)given;
    if (!is_column_major(tiles[1]) || tiles[0].conj)
        return DECLINED;
    unblocked_qr(HERMITIAN_FORM, &tiles[1], &tiles[0]);
    return FLA_SUCCESS;
}

#define IN_EACH_TYPE(name)                                                                         \
    {                                                                                              \
        name##_s, name##_d, name##_c, name##_z                                                     \
    }

/* The limits are where OpenBLAS catches up: in steps, with one column of output and with more. */
static const struct {
    Loop *loops[FLOATING_TYPES];
    double most_for_vector, most_for_matrix;
    bool uses_vectors; /* on real columns */
} tiny[TINY_LOOPS] = {
    [TINY_GEMM] = {IN_EACH_TYPE(gemm), 700, 400, true},
    [TINY_HERK] = {IN_EACH_TYPE(herk), 400, 400, true},
    [TINY_HEMM] = {IN_EACH_TYPE(hemm), 3100, 3100, false},
    [TINY_TRSM] = {IN_EACH_TYPE(trsm), 1200, 200, false},
    [TINY_TRMM] = {IN_EACH_TYPE(trmm), 2100, 300, false},
    [TINY_TBSV] = {IN_EACH_TYPE(tbsv), 2100, 300, false},
    [TINY_TRINV] = {IN_EACH_TYPE(trinv), 100, 100, false},
    [TINY_CHOL] = {IN_EACH_TYPE(chol), 3000, 3000, true},
    [TINY_TTMM] = {IN_EACH_TYPE(ttmm), 5500, 5500, false},
    [TINY_LU_PIV] = {{lu_piv, lu_piv, lu_piv, lu_piv}, 3000, 3000, false},
    [TINY_LU_NOPIV] = {{lu_nopiv, lu_nopiv, lu_nopiv, lu_nopiv}, 3000, 3000, false},
    [TINY_SWAP_ROWS] = {{swap_rows, swap_rows, swap_rows, swap_rows}, INFINITY, INFINITY, false},
    [TINY_QR] = {{qr, qr, qr, qr}, 2e6, 2e6, false},
};

/* A step is the time of one real multiplication. Vectors do many, but leave a few rows over. */
static double steps_of(const Kernel *kernel, const Tile tiles[], const Tile *output)
{
    const double multiplications = kernel->multiplications(tiles);

    if (is_complex(output->type))
        return multiplications * 6;
    if (tiny[kernel->tiny].uses_vectors && tiles[0].rs == 1 && output->rs == 1 &&
        output->m * type_size(output->type) >= VECTOR_BYTES)
        return multiplications / 16;
    return multiplications;
}

OUT_OF_LINE static bool run_loop(const Kernel *kernel, const Arguments *arguments,
                                 const Tile tiles[], int *pivot)
{
    const Tile *output = &tiles[kernel->operands - 1];
    const double most_steps =
        output->n == 1 ? tiny[kernel->tiny].most_for_vector : tiny[kernel->tiny].most_for_matrix;

    if (steps_of(kernel, tiles, output) > most_steps)
        return false;

    const int row = tiny[kernel->tiny].loops[type_index(output->type)](arguments, tiles);

    if (row == DECLINED)
        return false;
    *pivot = row;
    return true;
}

static SmallKernel *vector_kernel(TinyLoop loop, FLA_Datatype type)
{
    static const InstructionSet *_Atomic widest;
    const InstructionSet *set = widest;

    if (!USUALLY(set))
        widest = set = widest_available();
    return set->kernels[type_index(type)]->small[loop];
}

bool run_if_tiny(const Kernel *kernel, const Arguments *arguments, const Tile tiles[], int *pivot)
{
    const Tile *output = &tiles[kernel->operands - 1];

    if (kernel->tiny == TINY_NONE || output->conj || !has_default_float_mode())
        return false;

    SmallKernel *const in_vectors = vector_kernel(kernel->tiny, output->type);

    if (!in_vectors || !in_vectors(arguments, tiles))
        return run_loop(kernel, arguments, tiles, pivot);
    *pivot = FLA_SUCCESS;
    return true;
}
