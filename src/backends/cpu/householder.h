/* Householder QR on the host. */
#ifndef TRIFLAME_BACKENDS_CPU_HOUSEHOLDER_H
#define TRIFLAME_BACKENDS_CPU_HOUSEHOLDER_H

#include "kernels/reflectors.h"

/*
 * One column after another, in plain loops. A is column-major, and of any shape. T has any layout
 * and height, and gets a triangle for each run of that many columns.
 */
void unblocked_qr(ReflectorForm form, const Tile *A, const Tile *T);

/*
 * The reverse. A column-major Q starts with the vectors of T's reflectors, and becomes the leading
 * columns of their product.
 */
void unblocked_form_q(const Tile *T, const Tile *Q);

/* The routine `qr`. */
Status cpu_qr(Stream *stream, Tile A, Tile T);

/* What qr_kernel does, in LAPACK_FORM. Only the host has it. */
extern const Kernel lapack_qr_kernel;

#endif
