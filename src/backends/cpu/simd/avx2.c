/* The group kernels with AVX2 and FMA. kernels_typed.h says what these macros do. */
#include "backends/cpu/simd/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET         __attribute__((target("avx2,fma")))
#define REGISTER_BYTES 32
#define REGISTERS      16

#define INTRINSIC(name) _Generic((REAL)0, float : _mm256_##name##_ps, double : _mm256_##name##_pd)

/* Each lane's bit, moved to its sign. */
TARGET static INLINED __m256i window_mask(long lanes, LaneSet used)
{
    return _mm256_sllv_epi32(_mm256_set1_epi32((int)used),
                             lanes == 8 ? _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)
                                        : _mm256_setr_epi32(31, 31, 30, 30, 29, 29, 28, 28));
}

#define PLUS_PRODUCT(c, a, b)  INTRINSIC(fmadd)(a, b, c)
#define MINUS_PRODUCT(c, a, b) INTRINSIC(fnmadd)(a, b, c)
#define SQUARE_ROOT(a)         INTRINSIC(sqrt)(a)
#define LANES_OF(mask)         INTRINSIC(movemask)((Vector)(mask))

#define MINUS_PRODUCT_IN(lanes, c, a, b)                                                           \
    INTRINSIC(blendv)(c, MINUS_PRODUCT(c, a, b), (Vector)window_mask(LANES, lanes))

/* A masked store is slow on AMD's processors, so a full window has none. */
#define LOAD_WINDOW(from, used) INTRINSIC(maskload)(from, window_mask(LANES, used))
#define STORE_WINDOW(to, used, a)                                                                  \
    ((used) == (1U << LANES) - 1 ? INTRINSIC(storeu)(to, a)                                        \
                                 : INTRINSIC(maskstore)(to, window_mask(LANES, used), a))
#define ZIP_LOW(a, b)       INTRINSIC(unpacklo)(a, b)
#define ZIP_HIGH(a, b)      INTRINSIC(unpackhi)(a, b)
#define EVEN_SEGMENTS(a, b) _mm256_permute2f128_pd((__m256d)(a), (__m256d)(b), 0x20)
#define ODD_SEGMENTS(a, b)  _mm256_permute2f128_pd((__m256d)(a), (__m256d)(b), 0x31)

#define SWAP_PAIRS(a)                                                                              \
    (sizeof(REAL) == 4 ? (Vector)_mm256_permute_ps((__m256)(a), 0xb1)                              \
                       : (Vector)_mm256_permute_pd((__m256d)(a), 0x5))

#define TYPED_LOOPS "backends/cpu/simd/kernels_typed.h"
#include "base/each_type.h"

static bool is_available(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const InstructionSet avx2_instructions = {
    "AVX2",
    is_available,
    {&kernels_s, &kernels_d, &kernels_c, &kernels_z},
    {.order = 128, .order_with_b = 64, .columns = 256, .lu_order = 32}};
#endif
