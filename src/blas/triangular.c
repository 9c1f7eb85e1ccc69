#include "blas/triangular.h"

#include "blas/blas.h"

void sweep(Call *call, const Sweeps *sweeps, FLA_Uplo uplo, FLA_Diag diag, Scalar alpha, FLA_Obj A,
           FLA_Obj B)
{
    if (is_empty(B) || is_zero(alpha)) {
        scale(call, zero, B);
    } else if (is_leaf(B)) {
        submit(call, sweeps->kernel,
               (Arguments){.alpha = alpha, .uplo = tile_uplo(uplo, A), .diag = diag},
               (FLA_Obj[]){A, B});
    } else if (columns(B) > 1) {
        /* One column after another, so that the first results are finished early. */
        for (dim_t j = 0; j < columns(B); j++)
            sweep(call, sweeps, uplo, diag, alpha, A, part(B, 0, j, rows(B), 1));
    } else if (rows(A) == 1) {
        sweep(call, sweeps, uplo, diag, alpha, block_at(A, 0, 0), block_at(B, 0, 0));
    } else {
        (uplo == FLA_LOWER_TRIANGULAR ? sweeps->lower : sweeps->upper)(call, diag, alpha, A, B);
    }
}
