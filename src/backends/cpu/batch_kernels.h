/*
 * Kernels on a group: as many members of a batch as a vector has lanes. A packed matrix has a
 * vector in place of each real, and its steps count vectors. No lane ever affects another.
 */
#ifndef TRIFLAME_BACKENDS_CPU_BATCH_KERNELS_H
#define TRIFLAME_BACKENDS_CPU_BATCH_KERNELS_H

#include "backends/cpu/batch_packing.h"
#include "backends/cpu/safe_diagonal.h"

typedef struct GroupKernels {
    long lanes;
    long block; /* the order of a block that fits the registers */

    void (*pack)(const PackingMap *map, const Group *group);
    void (*unpack)(const PackingMap *map, const Group *group, LaneSet lanes);

    /*
     * L is lower, of order n. These two leave the reciprocals of a diagonal in its place, and
     * return the lanes where a pivot is extreme or fails. `roots` gets the factor's own diagonal.
     */
    LaneSet (*invert_diagonal)(const Strided *L, long n);
    LaneSet (*chol)(const Strided *L, long n, const Strided *roots);

    /* These two take a triangle with such reciprocals. Only trsm's and trmm's L may be conjugated.
     */
    void (*trinv)(const Strided *L, long n); /* L := X, where L X = I */
    void (*trsm)(const Strided *L, long n, const Strided *B, long columns);

    void (*trmm)(const Strided *L, long n, const Strided *B, long columns);
    void (*ttmm)(const Strided *L, long n); /* L := L^H L */
    void (*scale)(const Scalar *alpha, long n, const Strided *B, long columns);

    /* The diagonal := a column, or ones if that is NULL. */
    void (*set_diagonal)(const Strided *L, long n, const Strided *column);
} GroupKernels;

typedef struct InstructionSet {
    const char *name;
    bool (*is_available)(void);
    const GroupKernels *kernels[FLOATING_TYPES];
} InstructionSet;

/* The first two exist on x86-64 only. */
extern const InstructionSet avx512_instructions, avx2_instructions, baseline_instructions;

#endif
