/* The choice of kernels for this processor. */
#include "backends/cpu/simd/kernels.h"

const InstructionSet *const instruction_sets[] = {
#ifdef __x86_64__
    &avx512_instructions, &avx2_instructions,
#endif
    &baseline_instructions, NULL};

const InstructionSet *widest_available(void)
{
    const InstructionSet *const *set = instruction_sets;

    while (set[1] && !(*set)->is_available())
        set++;
    return *set;
}
