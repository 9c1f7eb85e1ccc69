/* The operands of a batch, for the code that treats them all alike. */
#ifndef TRIFLAME_BATCH_ROLES_H
#define TRIFLAME_BATCH_ROLES_H

#include "batch/overlap.h"
#include "kernels/batch.h"

/* An operation has those from its first role to its last, which is its main output. */
typedef enum Role {
    ROLE_P,
    ROLE_A,
    ROLE_B,
    ROLES
} Role;

static inline Role first_role(BatchOperation operation)
{
    return has_row_swaps(operation) ? ROLE_P : ROLE_A;
}

static inline Role last_role(BatchOperation operation)
{
    return writes_a(operation) ? ROLE_A : ROLE_B;
}

#define FOR_EACH_ROLE(role, operation)                                                             \
    for (Role role = first_role(operation); (role) <= last_role(operation); (role)++)

static inline bool is_output(BatchOperation operation, Role role)
{
    return writes_a(operation) || role == ROLE_B;
}

/* The elements that the operation uses. */
static inline Band band_in_role(const Batch *batch, Role role)
{
    return role == ROLE_A ? band_of_a(batch) : everything;
}

static inline Tiles tiles_in_role(const Batch *batch, Role role)
{
    if (role == ROLE_P)
        return (Tiles){batch->p, batch->count, batch->p_stride};
    return role == ROLE_A ? (Tiles){batch->A.tile, batch->count, batch->a_stride}
                          : (Tiles){batch->B, batch->count, batch->b_stride};
}

static inline void set_role(Batch *batch, Role role, Tile first, dim_t stride)
{
    *(Tile *[]){&batch->p, &batch->A.tile, &batch->B}[role] = first;
    *(dim_t *[]){&batch->p_stride, &batch->a_stride, &batch->b_stride}[role] = stride;
}

#endif
