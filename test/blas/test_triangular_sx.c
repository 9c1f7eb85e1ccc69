/* Trmmsx, Trsmsx and Trsvsx. */
#include "support/machines.h"
#include "support/operands.h"
#include "support/shortage.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

typedef enum Routine {
    TRMMSX,
    TRSMSX,
    TRSVSX,
    ROUTINES
} Routine;

/* X and B = op(A) X are known, so either is the result for the other. */
static void try_case(Trial *trial, dim_t n, unsigned variant)
{
    const Routine routine = variant % ROUTINES;
    const FLA_Side side = routine == TRSVSX ? FLA_LEFT : all_sides[variant / ROUTINES % 2];
    const FLA_Uplo uplo = all_uplos[random_below(&trial->seed, 2)];
    const FLA_Trans trans = all_transes[random_below(&trial->seed, 4)];
    const FLA_Diag diag = all_diags[random_below(&trial->seed, 2)];
    const dim_t kind = random_below(&trial->seed, 6);
    const double complex alpha = kind == 0 ? 0 : random_number(trial->type, &trial->seed);
    const double complex beta = kind == 1 ? 0 : random_number(trial->type, &trial->seed);
    const dim_t other = routine == TRSVSX ? 1 : other_size(trial, n);
    const Dense A = random_triangle(trial->type, uplo, diag, n, &trial->seed);
    const Dense X = op(side == FLA_LEFT ? PLAIN : FLA_TRANSPOSE,
                       random_matrix(trial->type, n, other, &trial->seed));
    const Dense B = rounded(trial->type, times_on(side, op(trans, as_triangle(uplo, diag, A)), X));
    const Dense given = routine == TRMMSX ? X : B;
    const bool in_place = kind == 2;
    const Dense C = in_place ? given : random_matrix(trial->type, X.m, X.n, &trial->seed);
    const bool is_flat = trial->form != FORM_EXTERNAL;

    trial->form = FORM_FLAT;

    FLA_Obj (*const store)(Trial *, Dense) = routine == TRSVSX ? vector_operand : operand;
    Dense (*const read)(FLA_Obj) = routine == TRSVSX ? vector_contents : contents;
    const FLA_Obj a = operand(trial, alpha == 0 ? all_nan(n, n) : A);
    const FLA_Obj b = store(trial, given);
    const FLA_Obj c = in_place ? b : store(trial, beta == 0 ? all_nan(C.m, C.n) : C);
    const FLA_Obj scalars[] = {scalar_operand(trial, alpha), scalar_operand(trial, beta)};

    if (routine == TRSVSX)
        assert_success((is_flat ? FLA_Trsvsx : FLA_Trsvsx_external)(uplo, trans, diag, scalars[0],
                                                                    a, b, scalars[1], c));
    else
        assert_success((routine == TRMMSX ? (is_flat ? FLA_Trmmsx : FLA_Trmmsx_external)
                                          : (is_flat ? FLA_Trsmsx : FLA_Trsmsx_external))(
            side, uplo, trans, diag, scalars[0], a, b, scalars[1], c));
    assert_small(trial->type,
                 combined(1, combined(alpha, routine == TRMMSX ? B : X, beta, C), -1, read(c)),
                 norm(X) + norm(B) + norm(C));
    if (!in_place)
        assert_same(read(b), given);
}

static void every_case_is_right(void **state)
{
    use_machine(state);
    for_each_trial(try_case, 2 * ROUTINES);
    assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_case, 4 * ROUTINES, *state == &the_cpu ? 203 : 603);
    assert_machine_was_used(state);
}

TEST(bad_arguments_are_refused)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, identity(3));
    const FLA_Obj B = operand(&trial, zeros(3, 2));
    const FLA_Obj C = operand(&trial, identity(3));
    const FLA_Obj x = operand(&trial, zeros(1, 2));
    const FLA_Obj y = operand(&trial, zeros(3, 1));
    const FLA_Obj two = FLA_TWO;

    assert_refused(FLA_Trmmsx(0, LOWER, PLAIN, NONUNIT, two, A, C, two, C), FLA_INVALID_SIDE,
                   "side");
    assert_refused(FLA_Trmmsx(FLA_LEFT, LOWER, PLAIN, NONUNIT, two, A, B, two, C),
                   FLA_NONCONFORMAL_DIMENSIONS, "B is 3 by 2 and C is 3 by 3");
    assert_refused(FLA_Trsmsx(FLA_RIGHT, LOWER, PLAIN, NONUNIT, two, A, B, two, B),
                   FLA_NONCONFORMAL_DIMENSIONS, "A is 3 by 3 and B is 3 by 2");
    assert_refused(FLA_Trsmsx(FLA_LEFT, LOWER, PLAIN, NONUNIT, two, C, A, two, C),
                   FLA_OBJECTS_OVERLAP, "A and C");
    assert_refused(FLA_Trsmsx(FLA_LEFT, LOWER, PLAIN, NONUNIT, two, A, A, x, C),
                   FLA_OBJECT_NOT_SCALAR, "beta");
    assert_refused(FLA_Trsvsx(LOWER, PLAIN, NONUNIT, two, A, x, two, y),
                   FLA_NONCONFORMAL_DIMENSIONS, "x is 1 by 2");
    assert_refused(FLA_Trsvsx(LOWER, PLAIN, NONUNIT, two, A, y, two, C), FLA_OBJECT_NOT_VECTOR,
                   "y");
    assert_refused(FLA_Trsvsx(LOWER, PLAIN, NONUNIT, two, A, (FLA_Obj){0}, two, y),
                   FLA_UNINITIALIZED_OBJECT, "x");
    assert_same(contents(C), identity(3));
    trial_end(&trial);
}

static void add_solution(void *context)
{
    const FLA_Obj *objects = context;

    assert_success(FLA_Set_to_identity(objects[1]));
    capture_messages();
    shortage_begin();

    const FLA_Error status = FLA_Trsmsx_external(FLA_LEFT, LOWER, PLAIN, NONUNIT, FLA_TWO,
                                                 objects[0], objects[0], FLA_ONE, objects[1]);

    shortage_end();
    assert_status(status, shortage_has_struck() ? FLA_OUT_OF_MEMORY : FLA_SUCCESS);
    assert_true(FLA_DOUBLE_PTR(objects[1])[0] == (shortage_has_struck() ? 1 : 3));
}

TEST(without_workspace_nothing_is_written)
{
    FLA_Obj objects[2];

    for (size_t k = 0; k < COUNT(objects); k++)
        assert_success(FLA_Obj_create(FLA_DOUBLE, 3, 3, 0, 0, &objects[k]));
    assert_success(FLA_Set_to_identity(objects[0]));
    assert_true(for_each_failed_allocation(add_solution, objects) > 0);
    for (size_t k = 0; k < COUNT(objects); k++)
        assert_success(FLA_Obj_free(&objects[k]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(every_case_is_right),
        ON_MACHINE(every_case_is_right, the_cpu_without_blocks),
        ON_REAL_MACHINES(default_blocks_are_right),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(without_workspace_nothing_is_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
