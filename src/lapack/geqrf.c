/* QR with LAPACK's reflectors and taus, for the drop-in. */
#include "base/drop_in.h"
#include "base/elements.h"
#include "lapack/householder.h"

/* Whether reflector j is I - 2 e e', which only changes the sign of row j. */
static bool only_negates(Tile A, dim_t j, Scalar tau)
{
    bool does = tau.imag == 0 && tau.real > 1.5;

    for (dim_t i = j + 1; does && i < A.m; i++)
        does = is_zero(tile_get(A, i, j));
    return does;
}

/* Where there is nothing to annihilate, LAPACK takes the identity, and the row keeps its sign. */
static void convert(Tile A, Tile T, Tile taus)
{
    for (dim_t j = 0; j < taus.m; j++) {
        const Scalar tau = reciprocal(tile_get(T, j % T.m, j));
        const bool is_identity = only_negates(A, j, tau);

        if (is_identity)
            tile_scale(everything, minus_one, tile_part(A, j, j, 1, A.n - j));
        tile_put(taus, j, 0, is_identity ? zero : tau);
    }
}

/* Only its diagonal is wanted, but large updates are faster with whole triangles. */
static dim_t height_of_T(Tile A)
{
    const dim_t k = min_dim(A.m, A.n);

    if (flops_of(A.type, qr_multiplications((Tile[]){A, A})) < fewest_flops_for_tasks)
        return 1;
    return min_dim(panel_width_on_cores(k, FLASH_Queue_get_num_threads()), k);
}

FLA_Error triflame_geqrf(FLA_Obj A, void *tau)
{
    const FLA_Datatype type = A.base->datatype;
    const dim_t k = reflector_count(A);
    const dim_t height = height_of_T(tile_of(A));
    const Tile T = tile_packed(type, height, k, FLA_malloc(height * k * type_size(type)));
    Check check = check_call("geqrf");

    if (!T.memory)
        return FLA_OUT_OF_MEMORY;
    tile_fill(everything, zero, T);

    const FLA_Error status =
        dispatch(&check, FLAT, is_complex(type) ? &lapack_qr_operation : &qr_operation,
                 &(Arguments){.alpha = one}, (FLA_Obj[]){object_over(T, &(Base){0}), A});

    if (status == FLA_SUCCESS)
        convert(tile_of(A), T, tile_packed(type, k, 1, tau));
    free(T.memory);
    return status;
}
