/* The LU factorization and row swaps in host memory. */
#ifndef TRIFLAME_BACKENDS_CPU_LU_H
#define TRIFLAME_BACKENDS_CPU_LU_H

#include "kernels/routines.h"

/* Routines.lu and Routines.swap_rows. Neither can fail. */
Status cpu_lu(Stream *stream, Tile A, Tile p, int *pivot);
Status cpu_swap_rows(Stream *stream, bool is_backward, Tile p, Tile A);

/* Swaps two rows of one length, which share no element. */
void swap_two_rows(Tile x, Tile y);

/* Routines.lu, column by column and without OpenBLAS. Returns the row of the first zero pivot. */
FLA_Error unblocked_lu(const Tile *A, const Tile *p);

#endif
