/* Householder QR on the host. */
#ifndef TRIFLAME_BACKENDS_CPU_HOUSEHOLDER_H
#define TRIFLAME_BACKENDS_CPU_HOUSEHOLDER_H

#include "kernels/reflectors.h"

/*
 * One column after another, in plain loops. A is column-major, and of any shape. T has any layout
 * and height, and gets a triangle for each run of that many columns.
 */
void unblocked_qr(ReflectorForm form, const Tile *A, const Tile *T);

/* The routine `qr`. */
Status cpu_qr(Stream *stream, Tile A, Tile T);

/* What qr_kernel does, in LAPACK_FORM. Only the host has it. */
extern const Kernel lapack_qr_kernel;

#endif
