/*
 * Kernels that change a Cholesky factor by plane rotations. Each rotation mixes one column of a
 * block L of the factor with one column of a block Z of vectors. A set of them has one for every
 * such pair. An update takes L's columns from the first, and a downdate from the last.
 *
 * A set is held in the top left of its own operand: as a table, which only the host applies, or
 * multiplied out into the unitary Q of [L Z] := [L Z] Q.
 */
#ifndef TRIFLAME_KERNELS_ROTATIONS_H
#define TRIFLAME_KERNELS_ROTATIONS_H

#include "kernels/kernel.h"

/* (l, z) := (c l + conj(s) z, c z - s l). A table is a column of these, as doubles. */
typedef struct Rotation {
    double c;
    Scalar s;
} Rotation;

enum {
    ROTATION_DOUBLES = sizeof(Rotation) / sizeof(double)
};

typedef struct RotationArguments {
    bool is_downdate;
    bool is_multiplied_out;
    bool is_diagonal; /* L is a lower triangle, and a downdate keeps it so */
} RotationArguments;

/*
 * (T, V, set): makes the set that folds the vectors V into the lower triangle T. In an update, T is
 * the L and V the Z. In a downdate, T's columns stand for those of Z, and V's for those of L.
 */
extern const Kernel make_rotations_kernel;

/* (set, Z, L): these apply a table, and a Q. */
extern const Kernel rotate_kernel, rotate_by_product_kernel;

/* The last, for a diagonal block of a host matrix. A device would write all of the block back. */
extern const Kernel rotate_by_product_on_host_kernel;

/* The elements of L that a kernel may touch. */
static inline Band rotated_part(const RotationArguments *arguments)
{
    return arguments->is_diagonal ? triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG) : everything;
}

#endif
