/* The group kernels for any processor. kernels_typed.h says what these macros do. */
#include "backends/cpu/simd/kernels.h"

#define TARGET
#define REGISTER_BYTES 16
#define REGISTERS      16

#define PLUS_PRODUCT(c, a, b)  ((c) + (a) * (b))
#define MINUS_PRODUCT(c, a, b) ((c) - (a) * (b))

#define TYPED_LOOPS "backends/cpu/simd/kernels_typed.h"
#include "base/each_type.h"

static bool is_available(void)
{
    return true;
}

const InstructionSet baseline_instructions = {
    "baseline",
    is_available,
    {&kernels_s, &kernels_d, &kernels_c, &kernels_z},
    {.order = 64, .order_with_b = 4, .columns = 4, .lu_order = 4}};
