/*
 * The group kernels. Included once a datatype by each instruction set, which defines:
 *
 *   TARGET                        the attribute that lets a function use the instructions
 *   REGISTER_BYTES, REGISTERS     the size and the number of the vector registers
 *   PLUS_PRODUCT, MINUS_PRODUCT   c + a b and c - a b
 *
 * With registers of VECTOR_BYTES or more, it also defines:
 *
 *   SQUARE_ROOT, LANES_OF         the roots of a vector; the lanes in which a comparison holds
 *   MINUS_PRODUCT_IN              c - a b in a constant set of lanes, and c in the others
 *   LOAD_WINDOW, STORE_WINDOW     moves that touch only the used reals
 *   ZIP_LOW, ZIP_HIGH             in each segment of 16 bytes, one half of a and of b, alternating
 *   SWAP_PAIRS                    each even lane exchanged with the next
 *   EVEN_SEGMENTS, ODD_SEGMENTS   those segments of a, and then those of b
 */
#if defined(REAL) && defined(PARTS) && defined(TYPED) && defined(TARGET)

#define LANES  ((long)(REGISTER_BYTES / sizeof(REAL)))
#define BLOCK  ((REGISTERS == 32 ? 5 : 4) - PARTS)
#define Vector TYPED(Vector)
#define Mask   TYPED(Mask)
#define Number TYPED(Number)

typedef REAL Vector __attribute__((vector_size(REGISTER_BYTES)));
typedef __typeof__((Vector){0} < 0) Mask;

#include "backends/cpu/simd/algorithms_typed.h"
#include "backends/cpu/simd/lu_typed.h"
#include "backends/cpu/simd/packing_typed.h"
#ifdef LOAD_WINDOW
#include "backends/cpu/simd/small_products_typed.h"
#endif
#if PARTS == 1 && defined(LOAD_WINDOW)
#include "backends/cpu/simd/member_solve_typed.h"
#endif
#if PARTS == 1 && REGISTERS == 32 /* with fewer, OpenBLAS's products are as fast */
#include "backends/cpu/simd/strips_typed.h"
#endif

static const GroupKernels TYPED(kernels) = {
    .lanes = LANES,
    .block = BLOCK,
    .pack = TYPED(pack),
    .unpack = TYPED(unpack),
    .invert_diagonal = TYPED(invert_diagonal),
    .chol = TYPED(chol),
    .trinv = TYPED(trinv),
    .trsm = TYPED(trsm),
    .trmm = TYPED(trmm),
    .ttmm = TYPED(ttmm),
    .lu = TYPED(lu),
    .swap_rows = TYPED(swap_rows),
    .scale = TYPED(scale),
    .set_diagonal = TYPED(set_diagonal),
#ifdef LOAD_WINDOW
    .small = {[TINY_GEMM] = TYPED(small_gemm),
              [TINY_HERK] = TYPED(small_herk),
              [TINY_TRMM] = TYPED(small_trmm)},
#endif
#if PARTS == 1 && defined(LOAD_WINDOW)
    .solve_member = TYPED(solve_member),
#endif
#if PARTS == 1 && REGISTERS == 32
    .solve_system = TYPED(solve_system),
    .update_panel = TYPED(update_panel),
#endif
};

#undef LANES
#undef BLOCK
#undef Vector
#undef Mask
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
