/*
 * Kernels on a group: as many members of a batch as a vector has lanes. A packed matrix has a
 * vector in place of each real, and its steps count vectors. No lane ever affects another. The
 * kernels that take long advance the prefetchers as they go.
 */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_KERNELS_H
#define TRIFLAME_BACKENDS_CPU_SIMD_KERNELS_H

#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/simd/packing.h"
#include "backends/cpu/simd/prefetch.h"
#include "backends/cpu/simd/small_products.h"
#include "backends/cpu/substitution.h"

enum {
    LARGEST_MEMBER_SOLVE = 64,
    COLUMNS_AT_ONCE = 8 /* in such a solve */
};

/* B := alpha inv(A) B for one real member. Its steps count reals: B's is 1 down, and A's either
 * way. */
typedef struct MemberSolve {
    Strided A, B;
    long n, columns; /* n is a multiple of the lanes */
    double alpha;
    bool is_lower, is_unit;
    bool is_factor;           /* of Cholesky, so that a solve with the transpose follows */
    uintptr_t a_lead, b_lead; /* the bytes from this member to the one that is prefetched */
} MemberSolve;

/* C := alpha A B + beta C, in reals. C steps by 1 across, and B by 1 one way or the other. */
typedef struct PanelProduct {
    Strided A, B, C;
    long rows, columns, terms;
    double alpha, beta;
} PanelProduct;

typedef struct GroupKernels {
    long lanes;
    long block; /* the order of a block that fits the registers */

    void (*pack)(Prefetchers *next, const PackingMap *map, const Group *group);
    void (*unpack)(Prefetchers *next, const PackingMap *map, const Group *group);

    /*
     * L is lower, of order n. These two leave the reciprocals of a diagonal in its place, and
     * return the lanes where a pivot is extreme or fails. `roots` gets the factor's own diagonal.
     */
    LaneSet (*invert_diagonal)(const Strided *L, long n);
    LaneSet (*chol)(Prefetchers *next, const Strided *L, long n, const Strided *roots);

    /* These two take a triangle with such reciprocals. Only trsm's and trmm's L may be conjugated.
     */
    void (*trinv)(Prefetchers *next, const Strided *L, long n); /* L := X, where L X = I */
    void (*trsm)(Prefetchers *next, const Strided *L, long n, const Strided *B, long columns);

    void (*trmm)(Prefetchers *next, const Strided *L, long n, const Strided *B, long columns);
    void (*ttmm)(Prefetchers *next, const Strided *L, long n); /* L := L^H L */
    void (*scale)(const Scalar *alpha, long n, const Strided *B, long columns);

    /*
     * The pivots have a row for each step and a column for each lane. `lu` returns the lanes where
     * a pivot is extreme, zero or NaN. `swap_rows` needs valid pivots in every lane.
     */
    LaneSet (*lu)(Prefetchers *next, const Strided *A, long n, int pivots[]);
    void (*swap_rows)(const int pivots[], long n, const Strided *B, long columns);

    /* The diagonal := a column, or ones if that is NULL. */
    void (*set_diagonal)(const Strided *L, long n, const Strided *column);

    /* It may be NULL. It returns false, with nothing written, if a pivot is extreme. */
    bool (*solve_member)(const MemberSolve *solve);

    /*
     * These two are for one matrix, with B's columns as lanes. They may be NULL. The workspace
     * holds B, in whole vectors.
     */
    void (*solve_system)(const System *system, void *workspace);
    void (*update_panel)(const PanelProduct *product, void *workspace);

    SmallKernel *small[TINY_LOOPS]; /* for one small problem; most are NULL */
} GroupKernels;

/* Up to these sizes, groups are faster than a loop over the single kernels. */
typedef struct BatchLimits {
    dim_t order, order_with_b, columns, lu_order;
} BatchLimits;

typedef struct InstructionSet {
    const char *name;
    bool (*is_available)(void);
    const GroupKernels *kernels[FLOATING_TYPES];
    BatchLimits limits;
} InstructionSet;

/* The first two exist on x86-64 only. */
extern const InstructionSet avx512_instructions, avx2_instructions, baseline_instructions;

/* The widest comes first, and NULL last. */
extern const InstructionSet *const instruction_sets[];

const InstructionSet *widest_available(void);

#endif
