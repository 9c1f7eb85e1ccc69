/* The group kernels with AVX-512. kernels_typed.h says what these macros do. */
#include "backends/cpu/simd/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET         __attribute__((target("avx512f")))
#define REGISTER_BYTES 64
#define REGISTERS      32

#define INTRINSIC(name)   _Generic((REAL)0, float : _mm512_##name##_ps, double : _mm512_##name##_pd)
#define WINDOW_MASK(used) _Generic((REAL)0, float : (__mmask16)(used), double : (__mmask8)(used))

#define PLUS_PRODUCT(c, a, b)  INTRINSIC(fmadd)(a, b, c)
#define MINUS_PRODUCT(c, a, b) INTRINSIC(fnmadd)(a, b, c)
#define SQUARE_ROOT(a)         INTRINSIC(sqrt)(a)
#define LANES_OF(mask)                                                                             \
    (LANES == 16 ? _mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask))                        \
                 : _mm512_test_epi64_mask((__m512i)(mask), (__m512i)(mask)))

#define MINUS_PRODUCT_IN(lanes, c, a, b) INTRINSIC(mask3_fnmadd)(a, b, c, WINDOW_MASK(lanes))

#define LOAD_WINDOW(from, used)   INTRINSIC(maskz_loadu)(WINDOW_MASK(used), from)
#define STORE_WINDOW(to, used, a) INTRINSIC(mask_storeu)(to, WINDOW_MASK(used), a)
#define ZIP_LOW(a, b)             INTRINSIC(unpacklo)(a, b)
#define ZIP_HIGH(a, b)            INTRINSIC(unpackhi)(a, b)
#define EVEN_SEGMENTS(a, b)       _mm512_shuffle_f64x2((__m512d)(a), (__m512d)(b), 0x88)
#define ODD_SEGMENTS(a, b)        _mm512_shuffle_f64x2((__m512d)(a), (__m512d)(b), 0xdd)

#define SWAP_PAIRS(a)                                                                              \
    (sizeof(REAL) == 4 ? (Vector)_mm512_permute_ps((__m512)(a), 0xb1)                              \
                       : (Vector)_mm512_permute_pd((__m512d)(a), 0x55))

#define TYPED_LOOPS "backends/cpu/simd/kernels_typed.h"
#include "base/each_type.h"

static bool is_available(void)
{
    return __builtin_cpu_supports("avx512f");
}

const InstructionSet avx512_instructions = {
    "AVX-512",
    is_available,
    {&kernels_s, &kernels_d, &kernels_c, &kernels_z},
    {.order = 128, .order_with_b = 64, .columns = 256, .lu_order = 32}};
#endif
