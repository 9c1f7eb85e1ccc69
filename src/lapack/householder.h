/*
 * What QR, LQ and their relatives share. They work on whole block columns, since a reflector
 * reaches every row. LQ's vectors are those of the transposed view.
 */
#ifndef TRIFLAME_LAPACK_HOUSEHOLDER_H
#define TRIFLAME_LAPACK_HOUSEHOLDER_H

#include "kernels/reflectors.h"
#include "lapack/lapack.h"

enum {
    NARROWEST_BLOCK_COLUMN = 32,
    WIDEST_BLOCK_COLUMN = 256 /* but in a device's cache, which gains from wider ones */
};

/* A matrix cut into block columns. Those of a flat one are single blocks, with all the rows. */
typedef struct BlockColumns {
    FLA_Obj A;
    dim_t width, count;
    dim_t together; /* so many go to one update: all, if kernels run one at a time anyway */
    dim_t group;    /* so many stay in the devices' caches while the panels stream past */
} BlockColumns;

/* For panels, in a width that suits T's height. */
BlockColumns cut_into_panels(const Call *call, FLA_Obj A, FLA_Obj T);

/* For columns that do not depend on each other. */
BlockColumns cut_into_shares(const Call *call, FLA_Obj C);

/* The threads that share its kernels. */
dim_t threads_of(const Call *call);

/* The panel width for k reflectors, on so many threads. */
dim_t panel_width_on_cores(dim_t k, dim_t threads);

/* Block column j of A, as step k takes it, and the triangles of that step. */
FLA_Obj block_column(BlockColumns A, dim_t k, dim_t j);
FLA_Obj triangles_of(BlockColumns V, FLA_Obj T, dim_t k);

static inline dim_t reflector_count(FLA_Obj V)
{
    return min_dim(scalar_rows(V), scalar_columns(V));
}

static inline dim_t panel_count(BlockColumns V)
{
    return divide_up(reflector_count(V.A), V.width);
}

/* Where the vectors of step k start, in the rows that the step takes. */
static inline dim_t shift_at(BlockColumns V, dim_t k)
{
    return is_leaf(V.A) ? k * V.width : 0;
}

/* As submit_on_views, for a kernel of reflectors.h. Its flops leave out the rows above `shift`. */
void submit_on_columns(Call *call, const Kernel *kernel, Arguments arguments,
                       const FLA_Obj operands[]);

/* Applies op(panel k of V) to C's block columns from `first` up to `end`. */
void apply_panel(Call *call, FLA_Trans trans, BlockColumns V, FLA_Obj T, dim_t k, BlockColumns C,
                 dim_t first, dim_t end);

/* C := op(Q) C, with all the panels. */
void apply_q(Call *call, FLA_Trans trans, BlockColumns V, FLA_Obj T, BlockColumns C);

/* For operands (V, T, C): whether C is too narrow to be shared among threads. */
bool is_one_share(const FLA_Obj operands[]);

/* Completes the triangles that panel k shares with earlier ones. */
void join_triangles(Call *call, BlockColumns V, FLA_Obj T, dim_t k);

/* Conjugates what lies below the diagonal. */
void conjugate_vectors(Call *call, BlockColumns V);

/* whole := V \ R, by Householder's method. */
void qr_by_panels(Call *call, ReflectorForm form, FLA_Obj whole, FLA_Obj T);

/* The same result for a tall A, by Cholesky's method as far as that is safe. */
bool is_tall(FLA_Obj A);
void qr_of_tall(Call *call, ReflectorForm form, FLA_Obj A, FLA_Obj T);

/* The checks, and the work, of the public calls. */

/* (T, A), in the two forms. On real numbers those are the same. */
extern const Operation qr_operation, lapack_qr_operation;

/* The matrix whose columns hold A's vectors. */
static inline FLA_Obj vectors_in(FLA_Store storev, FLA_Obj A)
{
    return storev == FLA_ROWWISE ? transposed(A) : A;
}

/* A FLASH_ call on flat matrices is the FLA_ call, which cuts them and waits for its own tasks. */
static inline Entry entry_for(FLA_Obj A)
{
    return is_leaf(A) ? FLAT : HIERARCHICAL;
}

void check_direct_and_store(Check *check, FLA_Direct direct, FLA_Store storev);
SELDOM void examine_triangles(Check *check, FLA_Obj V, FLA_Obj T);

/* T suits V. Returns it without the columns that a flat one has to spare. */
static inline FLA_Obj check_triangles(Check *check, const FLA_Obj V, const FLA_Obj T)
{
    if (!failed(check) && !(is_leaf(V) && is_leaf(T) && T.m > 0 && T.n >= reflector_count(V)))
        examine_triangles(check, V, T);
    return failed(check) || !is_leaf(T) ? T : part(T, 0, 0, T.m, reflector_count(V));
}

/* Whether a flat Q starts at A's first element, with A's strides. */
bool starts_at(FLA_Obj Q, FLA_Obj A);

/* C := op(Q) C, on checked operands. */
FLA_Error dispatch_apply_q(Check *check, FLA_Trans trans, FLA_Obj V, FLA_Obj T, FLA_Obj C);

#endif
