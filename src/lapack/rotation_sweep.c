/*
 * Both sweeps multiply [L Z] by rotations, a set for each block column of L and each of Z. An
 * update goes forward, and takes each set from a diagonal block of L and the vectors beside it. A
 * downdate is LINPACK's: it goes backward, with the sets that turn [Y G] into [0 I].
 */
#include "lapack/rotation_sweep.h"

#include "dispatch/own_blocks.h"
#include "dispatch/scratch.h"
#include "kernels/rotations.h"

enum {
    HOST_PANEL_WIDTH = 64,
    WIDEST_PRODUCT = 256,  /* it does needless work on the zeros of its set, which the host forms */
    TALLEST_PANEL = 16384, /* which bounds a product's workspace */
    SETS_IN_FLIGHT = 8     /* among tasks, so that later diagonal blocks need not wait for room */
};

typedef struct RotationSweep {
    FLA_Obj G, Y, Z, L; /* G and Y have no base in an update */
    dim_t n, k;
    dim_t width, height; /* of a piece of any of them */
    RotationArguments arguments;
    FLA_Obj sets; /* one row of blocks, which are used in turn */
} RotationSweep;

static FLA_Obj square_at(const RotationSweep *s, FLA_Obj A, dim_t i, dim_t j)
{
    return piece_at(A, i, j, s->width, s->width);
}

static void submit_step(Call *call, const Kernel *kernel, RotationArguments arguments,
                        const FLA_Obj operands[])
{
    submit_with(call, kernel, &arguments, sizeof arguments, operands);
}

static const Kernel *kernel_to_rotate(const RotationSweep *s)
{
    return s->arguments.is_multiplied_out ? &rotate_by_product_kernel : &rotate_kernel;
}

/* Applies a set to the block columns of Z at q and of L at j, from row `top` down. */
static void rotate_rows(Call *call, const RotationSweep *s, FLA_Obj set, dim_t top, FLA_Obj Z,
                        dim_t q, FLA_Obj L, dim_t j)
{
    for (dim_t i = top; i < scalar_rows(L); i += s->height)
        submit_step(call, kernel_to_rotate(s), s->arguments,
                    (FLA_Obj[]){set, piece_at(Z, i, q, s->height, s->width),
                                piece_at(L, i, j, s->height, s->width)});
}

static void update_step(Call *call, const RotationSweep *s, FLA_Obj set, dim_t j, dim_t q)
{
    submit_step(call, &make_rotations_kernel, s->arguments,
                (FLA_Obj[]){square_at(s, s->L, j, j), square_at(s, s->Z, j, q), set});
    rotate_rows(call, s, set, j + s->width, s->Z, q, s->L, j);
}

static void downdate_step(Call *call, const RotationSweep *s, FLA_Obj set, dim_t j, dim_t q)
{
    RotationArguments on_diagonal = s->arguments;

    on_diagonal.is_diagonal = true;
    submit_step(call, &make_rotations_kernel, s->arguments,
                (FLA_Obj[]){square_at(s, s->G, q, q), square_at(s, s->Y, q, j), set});
    rotate_rows(call, s, set, q + s->width, s->G, q, s->Y, j);
    submit_step(call, call->uses_devices ? &rotate_by_product_on_host_kernel : kernel_to_rotate(s),
                on_diagonal, (FLA_Obj[]){set, square_at(s, s->Z, j, q), square_at(s, s->L, j, j)});
    rotate_rows(call, s, set, j + s->width, s->Z, q, s->L, j);
}

static void sweep(Call *call, const void *context)
{
    const RotationSweep *s = context;
    const dim_t steps = divide_up(s->n, s->width);
    dim_t turn = 0;

    for (dim_t step = 0; step < steps; step++) {
        for (dim_t q = 0; q < s->k; q += s->width) {
            const FLA_Obj set = block_at(s->sets, 0, turn++ % columns(s->sets));

            if (s->arguments.is_downdate)
                downdate_step(call, s, set, (steps - 1 - step) * s->width, q);
            else
                update_step(call, s, set, step * s->width, q);
        }
    }
}

/* The blocks of Z are square. Those of an L that lies in one block need not be. */
static dim_t width_for(const Plan *plan, FLA_Obj Z, bool is_multiplied_out)
{
    if (!is_leaf(Z))
        return leaf_size(Z, ROWS);
    if (plan->block_size == 0)
        return is_multiplied_out ? WIDEST_PRODUCT : HOST_PANEL_WIDTH;
    return is_multiplied_out ? min_dim(plan->block_size, WIDEST_PRODUCT) : plan->block_size;
}

static Scratch create_sets(Check *check, const Plan *plan, const RotationSweep *s)
{
    const bool is_product = s->arguments.is_multiplied_out;
    const dim_t of_l = min_dim(s->width, s->n);
    const dim_t of_z = min_dim(s->width, s->k);
    const dim_t m = is_product ? of_l + of_z : ROTATION_DOUBLES * of_z;
    const dim_t n = is_product ? of_l + of_z : of_l;
    const dim_t steps = divide_up(s->n, s->width) * divide_up(s->k, s->width);

    return create_scratch(space_of(check, s->L), is_product ? s->L.base->datatype : FLA_DOUBLE, m,
                          n * min_dim(steps, makes_tasks(plan) ? SETS_IN_FLIGHT : 1),
                          (Blocking){1, &m, &n});
}

/* For the plan, which sees only Z and L. */
static const Operation sweep_operation = {OPERANDS(READ_WRITE, READ_WRITE), .algorithm = NULL};

static void plan_and_sweep(Check *check, Entry entry, RotationSweep given)
{
    const dim_t n = scalar_rows(given.Z);
    const dim_t k = scalar_columns(given.Z);
    const Problem problem = {&sweep_operation, .operands = {given.Z, given.L},
                             2 * product_of(n, n, k)};
    const Plan plan = plan_for(entry, &problem);
    RotationSweep s = given;
    const FLA_Obj *originals[] = {&given.Z, &given.L, &given.G, &given.Y};
    FLA_Obj *operands[] = {&s.Z, &s.L, &s.G, &s.Y};
    const unsigned count = s.arguments.is_downdate ? 4 : 2;

    s.n = n;
    s.k = k;
    s.arguments.is_multiplied_out = reaches_devices(&plan);
    s.width = width_for(&plan, s.Z, s.arguments.is_multiplied_out);
    s.height = is_leaf(s.L) && !makes_tasks(&plan) ? TALLEST_PANEL : s.width;
    for (unsigned i = 0; i < count; i++)
        *operands[i] = lay_own_blocks(check, &plan, *originals[i], s.width, s.width);

    const Scratch sets = create_sets(check, &plan, &s);

    s.sets = sets.object;
    run_on_own_blocks(check, &plan, &problem, sweep, &s);
    free_scratch(sets);
    for (unsigned i = 0; i < count; i++)
        drop_own_blocks(*operands[i], *originals[i]);
}

void sweep_update(Check *check, Entry entry, FLA_Obj Z, FLA_Obj L)
{
    if (!failed(check))
        plan_and_sweep(check, entry, (RotationSweep){.Z = Z, .L = L});
}

void sweep_downdate(Check *check, Entry entry, FLA_Obj G, FLA_Obj Y, FLA_Obj Z, FLA_Obj L)
{
    if (!failed(check))
        plan_and_sweep(check, entry, (RotationSweep){G, Y, Z, L, .arguments.is_downdate = true});
}
