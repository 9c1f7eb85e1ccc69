/*
 * The variables that make cuBLAS drop digits do not reach our products. Each product here only
 * moves its numbers, so it is exact in IEEE arithmetic, and any lost bit shows.
 */
#include "backends/cpu/openblas.h"
#include "eigen/multivector.h"
#include "support/program.h"

#define LOWER FLA_LOWER_TRIANGULAR
#define PLAIN FLA_NO_TRANSPOSE

static FLA_Error gemm(FLA_Obj A, FLA_Obj B, FLA_Obj C)
{
    return FLA_Gemm(PLAIN, PLAIN, FLA_ONE, A, B, FLA_ZERO, C);
}

static FLA_Error hemm(FLA_Obj A, FLA_Obj B, FLA_Obj C)
{
    return FLA_Hemm(FLA_LEFT, LOWER, FLA_ONE, A, B, FLA_ZERO, C);
}

static FLA_Error trmm(FLA_Obj A, FLA_Obj B, FLA_Obj C)
{
    assert_success(FLA_Copy(B, C));
    return FLA_Trmm(FLA_LEFT, LOWER, PLAIN, FLA_NONUNIT_DIAG, FLA_ONE, A, C);
}

enum {
    ORDER = 1024
};

/* Each sets C to B, if A is the identity. */
static FLA_Error (*const products[])(FLA_Obj A, FLA_Obj B, FLA_Obj C) = {gemm, hemm, trmm};

/* Random numbers, which use every bit of the type. */
static Mirror random_square(const Program *program, FLA_Datatype type, dim_t n)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create(type, n, n, 0, 0, &A));
    assert_success(FLA_Random_matrix(A));
    return mirror_of(program, program->streams[0], A);
}

static void assert_same_numbers(FLA_Obj A, FLA_Obj B)
{
    assert_same(contents(A), contents(B));
    forget_matrices();
}

static void products_are_exact(void **state)
{
    const Program program = program_begin(state);
    const dim_t n = ORDER;

    assert_success(FLASH_Queue_enable_gpu());
    for (size_t t = 0; t < COUNT(all_types); t++) {
        FLA_Obj unit;

        assert_success(FLA_Obj_create(all_types[t], n, n, 0, 0, &unit));
        assert_success(FLA_Set_to_identity(unit));

        Mirror m[] = {mirror_of(&program, program.streams[0], unit),
                      random_square(&program, all_types[t], n),
                      random_square(&program, all_types[t], n)};

        for (size_t k = 0; k < COUNT(products); k++) {
            const unsigned long tasks = device_totals().tasks;

            describe_case("type %d, product %zu, host memory", all_types[t], k);
            assert_success(products[k](m[0].host, m[1].host, m[2].host));
            assert_true(device_totals().tasks > tasks);
            assert_same_numbers(m[2].host, m[1].host);

            describe_case("type %d, product %zu, device memory", all_types[t], k);
            assert_success(products[k](m[0].device, m[1].device, m[2].device));
            bring_home(m[2]);
            assert_same_numbers(m[2].host, m[1].host);
        }
        free_packed_mirrors(m, COUNT(m));
    }
    program_end(&program);
}

static Tile multivector_copy(MemorySpace space, FLA_Obj A)
{
    const Tile copy =
        tile_transposed(space_allocate(space, FLA_Obj_datatype(A), A.n, A.m, "a tall matrix"));

    space_put(space, A, copy);
    return copy;
}

static void the_eigensolvers_inner_products_are_exact(void **state)
{
    const dim_t n = ORDER;
    const dim_t width = n / 4;
    Check check = check_call("a pass");

    use_machine_at_scale(state);
    assert_success(openblas_load().code);
    for (size_t t = 0; t < COUNT(all_types); t++) {
        const MemorySpace space = space_by_settings(&check, all_types[t], 1, true);
        Trial trial = trial_begin(all_types[t], FORM_FLAT, t);
        const Dense y = random_matrix(trial.type, n, width, &trial.seed);
        const Dense s = {n, width, identity(n).at};
        const Tile S = multivector_copy(space, operand(&trial, s));
        const Tile Y = multivector_copy(space, operand(&trial, y));
        const FLA_Obj G = operand(&trial, zeros(width, width));

        describe_case("type %d", trial.type);
        assert_true(is_device(space));
        inner_products(space, S, Y, tile_of(G));
        space_free(space, S);
        space_free(space, Y);
        assert_success(check.error);
        assert_same(contents(G), times(op(FLA_TRANSPOSE, s), y));
        trial_end(&trial);
    }
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(products_are_exact, one_gpu),
        ON_MACHINE(the_eigensolvers_inner_products_are_exact, one_gpu),
    };

    /* cuBLAS reads them once in a process. */
    if (setenv("NVIDIA_TF32_OVERRIDE", "1", 1) != 0 ||
        setenv("CUBLAS_EMULATE_SINGLE_PRECISION", "1", 1) != 0 ||
        setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1) != 0 ||
        setenv("CUBLAS_EMULATION_STRATEGY", "eager", 1) != 0 ||
        setenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "20", 1) != 0)
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
