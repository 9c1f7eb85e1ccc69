/*
 * Some files are compiled for sm_90a alone, and run only on a Hopper. With a toolkit that is too
 * old for that, their special instructions are left out, and their kernels are never launched.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_HOPPER_CUH
#define TRIFLAME_BACKENDS_CUDA_HOPPER_CUH

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define HOPPER_ASM(...)
#pragma nv_diag_suppress declared_but_not_referenced
#endif

#endif
