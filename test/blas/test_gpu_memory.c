/* Calls on a device's memory, against the same calls on the host. */
#include "base/object.h"
#include "supermatrix/device/devices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

static Program program;

static Mirror packed_mirror(Trial *trial, Dense A, Stream *stream)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(trial->type, A.m, A.n, 0, 0, &host));
    assert_success(FLA_Copy(operand(trial, A), host));
    return mirror_of(&program, stream, host);
}

static Dense scaled(const Trial *trial, double factor, Dense A)
{
    return rounded(trial->type, combined(factor, A, 0, A));
}

#define BOTH(mirror) (mirror).host, (mirror).memory

static void try_external_calls(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const FLA_Side side = all_sides[variant / 8 % 2];
    const Dense well = random_positive_definite(trial->type, n, &trial->seed);
    const Mirror A = packed_mirror(trial, scaled(trial, 1 / (double)n, well), NULL);
    const Mirror B = packed_mirror(trial, random_matrix(trial->type, n, n, &trial->seed), NULL);
    const Mirror C = packed_mirror(trial, well, NULL);
    const Mirror x = packed_mirror(trial, random_matrix(trial->type, n, 1, &trial->seed), NULL);
    const Mirror y = packed_mirror(trial, random_matrix(trial->type, 1, n, &trial->seed), NULL);
    const Dense band = random_matrix(trial->type, 3, n, &trial->seed);
    const Mirror AB = packed_mirror(trial, scaled(trial, 0.125, band), NULL);

    assert_success(FLA_Trsm_external_gpu(side, uplo, trans, NONUNIT, FLA_TWO, BOTH(A), BOTH(B)));
    assert_success(FLA_Trsm_external(side, uplo, trans, NONUNIT, FLA_TWO, A.host, B.host));
    assert_agree(B);
    assert_success(FLA_Trmm_external_gpu(side, uplo, trans, NONUNIT, FLA_TWO, BOTH(A), BOTH(B)));
    assert_success(FLA_Trmm_external(side, uplo, trans, NONUNIT, FLA_TWO, A.host, B.host));
    assert_agree(B);
    assert_success(FLA_Herk_external_gpu(uplo, trans, FLA_TWO, BOTH(B), FLA_ONE, BOTH(C)));
    assert_success(FLA_Herk_external(uplo, trans, FLA_TWO, B.host, FLA_ONE, C.host));
    assert_success(FLA_Syrk_external_gpu(uplo, trans, FLA_ONE, BOTH(B), FLA_TWO, BOTH(C)));
    assert_success(FLA_Syrk_external(uplo, trans, FLA_ONE, B.host, FLA_TWO, C.host));
    assert_agree(C);
    assert_success(
        FLA_Her2k_external_gpu(uplo, trans, FLA_TWO, BOTH(A), BOTH(B), FLA_ONE_HALF, BOTH(C)));
    assert_success(FLA_Her2k_external(uplo, trans, FLA_TWO, A.host, B.host, FLA_ONE_HALF, C.host));
    assert_agree(C);
    assert_success(
        FLA_Syr2k_external_gpu(uplo, trans, FLA_TWO, BOTH(A), BOTH(B), FLA_ONE_HALF, BOTH(C)));
    assert_success(FLA_Syr2k_external(uplo, trans, FLA_TWO, A.host, B.host, FLA_ONE_HALF, C.host));
    assert_agree(C);
    assert_success(
        FLA_Hemm_external_gpu(side, uplo, FLA_TWO, BOTH(A), BOTH(B), FLA_ONE_HALF, BOTH(C)));
    assert_success(FLA_Hemm_external(side, uplo, FLA_TWO, A.host, B.host, FLA_ONE_HALF, C.host));
    assert_agree(C);
    assert_success(
        FLA_Symm_external_gpu(side, uplo, FLA_TWO, BOTH(A), BOTH(B), FLA_ONE_HALF, BOTH(C)));
    assert_success(FLA_Symm_external(side, uplo, FLA_TWO, A.host, B.host, FLA_ONE_HALF, C.host));
    assert_agree(C);
    assert_success(
        FLA_Gemm_external_gpu(trans, FLA_TRANSPOSE, FLA_TWO, BOTH(A), BOTH(B), FLA_ZERO, BOTH(C)));
    assert_success(
        FLA_Gemm_external(trans, FLA_TRANSPOSE, FLA_TWO, A.host, B.host, FLA_ZERO, C.host));
    assert_agree(C);
    assert_success(FLA_Copy_external_gpu(BOTH(B), BOTH(C)));
    assert_success(FLA_Copy_external(B.host, C.host));
    assert_success(FLA_Scalr_external_gpu(uplo, FLA_THREE, BOTH(C)));
    assert_success(FLA_Scalr_external(uplo, FLA_THREE, C.host));
    assert_success(FLA_Axpy_external_gpu(FLA_TWO, BOTH(A), BOTH(C)));
    assert_success(FLA_Axpy_external(FLA_TWO, A.host, C.host));
    assert_success(FLA_Scal_external_gpu(FLA_TWO, BOTH(C)));
    assert_success(FLA_Scal_external(FLA_TWO, C.host));
    assert_agree(C);
    for (int k = 0; k < 2; k++) {
        assert_success((k ? FLA_Hermitianize : FLA_Symmetrize)(uplo, C.device));
        assert_success((k ? FLA_Hermitianize : FLA_Symmetrize)(uplo, C.host));
        assert_agree(C);
    }

    assert_success(FLA_Trsv_external_gpu(uplo, trans, NONUNIT, BOTH(A), BOTH(x)));
    assert_success(FLA_Trsv_external(uplo, trans, NONUNIT, A.host, x.host));
    assert_agree(x);
    assert_success(FLA_Trmv_external_gpu(uplo, trans, NONUNIT, BOTH(A), BOTH(x)));
    assert_success(FLA_Trmv_external(uplo, trans, NONUNIT, A.host, x.host));
    assert_agree(x);
    assert_success(FLA_Tbsv_external_gpu(uplo, trans, FLA_UNIT_DIAG, BOTH(AB), BOTH(x)));
    assert_success(FLA_Tbsv(uplo, trans, FLA_UNIT_DIAG, AB.host, x.host));
    assert_agree(x);
    assert_success(FLA_Gemv_external_gpu(trans, FLA_TWO, BOTH(A), BOTH(x), FLA_ONE, BOTH(y)));
    assert_success(FLA_Gemv_external(trans, FLA_TWO, A.host, x.host, FLA_ONE, y.host));
    assert_agree(y);

    assert_success(FLA_SPDinv_external_gpu(uplo, BOTH(A)));
    assert_success(FLA_SPDinv_blk_external(uplo, A.host));
    assert_agree(A);
    assert_success(FLA_Trinv_external_gpu(uplo, NONUNIT, BOTH(A)));
    assert_success(FLA_Trinv_blk_external(uplo, NONUNIT, A.host));
    assert_agree(A);
    free_packed_mirrors((Mirror[]){A, B, C, x, y, AB}, 6);
}

static void external_calls_match_the_host(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_external_calls, 16, 5);
    if (!is_simulated(&program)) {
        for_each_large_trial(try_external_calls, 64, 77);
        for_each_large_trial(try_external_calls, 8, 1157);
    }
    program_end(&program);
}

enum {
    OPERANDS = 6
};

typedef struct Objects {
    FLA_Obj A, B, C, x, y, AB;
} Objects;

#define EITHER(operation) (variant / 16 % 2 ? FLASH_##operation : FLA_##operation)

/* Step by step. Each writes one operand, and `outputs` has its index. */
static const unsigned outputs[] = {1, 1, 2, 2, 2, 2, 2, 1, 1, 1, 3, 3, 3, 1, 4,
                                   0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 4, 0, 0};

static FLA_Error take_step(unsigned step, unsigned variant, Objects o)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const FLA_Side side = all_sides[variant / 8 % 2];

    switch (step) {
    case 0:
        return EITHER(Trsm)(side, uplo, trans, NONUNIT, FLA_TWO, o.A, o.B);
    case 1:
        return EITHER(Trmm)(side, uplo, trans, NONUNIT, FLA_ONE_HALF, o.A, o.B);
    case 2:
        return EITHER(Herk)(uplo, trans, FLA_TWO, o.B, FLA_ONE, o.C);
    case 3:
        return EITHER(Syrk)(uplo, trans, FLA_ONE, o.B, FLA_TWO, o.C);
    case 4:
        return EITHER(Gemm)(trans, FLA_TRANSPOSE, FLA_TWO, o.B, o.B, FLA_ZERO, o.C);
    case 5:
        return EITHER(Hemm)(side, uplo, FLA_TWO, o.A, o.B, FLA_ONE, o.C);
    case 6:
        return variant % 3 ? FLA_Copyt(trans, o.B, o.C) : EITHER(Copy)(o.B, o.C);
    case 7:
        return EITHER(Axpy)(FLA_TWO, o.C, o.B);
    case 8:
        return EITHER(Scal)(FLA_ONE_HALF, o.B);
    case 9:
        return FLA_Inv_scal(FLA_THREE, o.B);
    case 10:
        return EITHER(Trsv)(uplo, trans, NONUNIT, o.A, o.x);
    case 11:
        return EITHER(Trmv)(uplo, trans, NONUNIT, o.A, o.x);
    case 12:
        return EITHER(Tbsv)(uplo, trans, FLA_UNIT_DIAG, o.AB, o.x);
    case 13:
        return EITHER(Tbsv)(uplo, trans, FLA_UNIT_DIAG, o.AB, o.B);
    case 14:
        return EITHER(Gemv)(trans, FLA_TWO, o.B, o.x, FLA_ONE, o.y);
    case 15:
        return EITHER(SPDinv)(uplo, o.A);
    case 16:
        return EITHER(Chol)(uplo, o.A);
    case 17:
        return EITHER(Chol_solve)(uplo, o.A, o.B, o.C);
    case 18:
        return EITHER(Symm)(side, uplo, FLA_TWO, o.A, o.B, FLA_ONE, o.C);
    case 19:
        return EITHER(Her2k)(uplo, trans, FLA_TWO, o.B, o.B, FLA_ONE, o.C);
    case 20:
        return EITHER(Syr2k)(uplo, trans, FLA_ONE, o.B, o.B, FLA_TWO, o.C);
    case 21:
        return EITHER(Copyr)(uplo, o.B, o.C);
    case 22:
        return EITHER(Scalr)(uplo, FLA_THREE, o.C);
    case 23:
        return EITHER(Axpyt)(trans, FLA_TWO, o.B, o.C);
    case 24:
        return FLA_Trmmsx(side, uplo, trans, NONUNIT, FLA_TWO, o.A, o.B, FLA_ONE, o.C);
    case 25:
        return FLA_Trsmsx(side, uplo, trans, NONUNIT, FLA_TWO, o.A, o.B, FLA_ONE, o.C);
    case 26:
        return FLA_Trsvsx(uplo, trans, NONUNIT, FLA_TWO, o.A, o.x, FLA_ONE, o.y);
    case 27:
        return EITHER(Trinv)(uplo, NONUNIT, o.A);
    default:
        return EITHER(Ttmm)(uplo, o.A);
    }
}

/* Each operand is in a stream of its own choosing. */
static void make_operands(Trial *trial, dim_t n, unsigned variant, Mirror t[OPERANDS])
{
    const Dense well = random_positive_definite(trial->type, n, &trial->seed);
    const Dense matrices[OPERANDS] = {
        only_triangle(all_uplos[variant % 2], NONUNIT, scaled(trial, 1 / (double)n, well)),
        random_matrix(trial->type, n, n, &trial->seed),
        well,
        random_matrix(trial->type, n, 1, &trial->seed),
        random_matrix(trial->type, 1, n, &trial->seed),
        scaled(trial, 0.125, random_matrix(trial->type, 3, n, &trial->seed))};
    Stream *const streams[] = {NULL, program.streams[0], program.streams[1], program.streams[2]};

    for (size_t k = 0; k < OPERANDS; k++)
        t[k] = random_mirror(&program, streams[random_below(&trial->seed, 4)], trial, matrices[k]);
}

/* A third of the flat calls go by blocks. */
static void try_ordinary_calls(Trial *trial, dim_t n, unsigned variant)
{
    Mirror t[OPERANDS];

    make_operands(trial, n, variant, t);

    const Objects host = {t[0].host, t[1].host, t[2].host, t[3].host, t[4].host, t[5].host};
    const Objects device = {t[0].device, t[1].device, t[2].device,
                            t[3].device, t[4].device, t[5].device};

    assert_true(FLA_Obj_is_on_device(device.A) && !FLA_Obj_is_on_device(host.A));
    for (unsigned step = 0; step < COUNT(outputs); step++) {
        describe_case("type %d, order %lu, variant %u, step %u", trial->type, n, variant, step);
        FLASH_Queue_set_block_size(variant % 3 == 0 ? n / 3 + 1 : 0);
        assert_success(take_step(step, variant, device));
        FLASH_Queue_set_block_size(0);
        assert_success(take_step(step, variant, host));
        assert_agree(t[outputs[step]]);
    }
    free_mirrors(t, COUNT(t));
}

static void ordinary_calls_match_the_host(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_ordinary_calls, 32, 7);
    if (!is_simulated(&program)) {
        for_each_large_trial(try_ordinary_calls, 64, 77);
        for_each_large_trial(try_ordinary_calls, 4, 300);
    }
    program_end(&program);
}

static const dim_t wide_span = (dim_t)5 << 29; /* elements: a quarter more than an int counts */
static void *wide_memory;

/* The operands lie one under another, in columns so far apart that a row spans the whole. */
static void try_wide_array(Trial *trial, dim_t n, unsigned variant)
{
    Mirror t[OPERANDS];
    FLA_Obj wide[OPERANDS];
    FLA_Obj whole;

    trial->type = variant % 3 ? FLA_FLOAT : FLA_DOUBLE;
    make_operands(trial, n, variant, t);
    assert_success(FLA_Obj_create_without_buffer(trial->type, OPERANDS * n, n, &whole));
    assert_success(FLA_Obj_attach_cuda_buffer(wide_memory, 1, wide_span / n, NULL, &whole));
    for (size_t k = 0; k < OPERANDS; k++) {
        wide[k] = part(whole, k * n, 0, t[k].host.m, t[k].host.n);
        assert_success(FLA_Copy(t[k].device, wide[k]));
    }

    const Objects host = {t[0].host, t[1].host, t[2].host, t[3].host, t[4].host, t[5].host};
    const Objects device = {wide[0], wide[1], wide[2], wide[3], wide[4], wide[5]};

    for (unsigned step = 0; step < COUNT(outputs); step++) {
        describe_case("type %d, order %lu, variant %u, step %u", trial->type, n, variant, step);
        assert_success(take_step(step, variant, device));
        assert_success(take_step(step, variant, host));
        assert_success(FLA_Copy(wide[outputs[step]], t[outputs[step]].device));
        assert_agree(t[outputs[step]]);
    }
    free_mirrors(t, OPERANDS);
    assert_success(FLA_Obj_free_without_buffer(&whole));
}

static void operands_may_span_more_than_an_int_counts(void **state)
{
    const Backend *backend = (program = program_begin(state)).backend;

    if (!is_ok(backend->allocate(program.context, wide_span * sizeof(double), &wide_memory))) {
        program_end(&program);
        skip_because("the card has less than 20 GiB free");
    }
    for_each_large_trial(try_wide_array, 16, 300);
    assert_success(backend->release(program.context, wide_memory).code);
    program_end(&program);
}

/* Blocks of 2 give more pivots than a stream handle holds. */
static void try_failures(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense singular = random_positive_definite(trial->type, n, &trial->seed);
    const FLA_Error row = variant / 2 % 2 ? 35 : 5;

    AT(singular, (dim_t)row, (dim_t)row) = AT(singular, n - 1, n - 1) = 0;

    Mirror mirrors[] = {random_mirror(&program, program.streams[0], trial, singular),
                        random_mirror(&program, program.streams[1], trial, singular),
                        packed_mirror(trial, singular, NULL)};

    FLASH_Queue_set_block_size((dim_t[]){0, 0, 16, 2}[variant / 2 % 4]);
    assert_status(FLA_Trinv(uplo, NONUNIT, mirrors[0].device), row);
    FLASH_Queue_begin();
    assert_success(FLASH_Trinv(uplo, NONUNIT, mirrors[0].device));
    assert_status(FLASH_Queue_end(), row);
    bring_home(mirrors[0]);
    assert_same(contents(mirrors[0].host), singular);
    FLASH_Queue_set_block_size((dim_t[]){0, 16}[variant / 4 % 2]);
    assert_status(FLA_Chol(uplo, mirrors[0].device), row);
    assert_status(FLA_SPDinv(uplo, mirrors[1].device), row);
    FLASH_Queue_set_block_size(0);

    if (program.kind == KIND_CUDA) {
        assert_status(FLA_Trinv_external_gpu(uplo, NONUNIT, BOTH(mirrors[2])), row);
        bring_home(mirrors[2]);
        assert_same(contents(mirrors[2].host), singular);
        assert_status(FLA_SPDinv_external_gpu(uplo, BOTH(mirrors[2])), row);
    }
    free_mirrors(mirrors, 2);
    free_packed_mirrors(&mirrors[2], 1);
}

static void pivots_are_reported_by_row(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_failures, 8, is_simulated(&program) ? 37 : 77);
    program_end(&program);
}

static void attaching_checks_the_pointer(void **state)
{
    static double pageable[4];
    void *pinned = NULL;

    program = program_begin(state);

    Mirror A = filled_mirror(&program, NULL, 2, FLA_ONE);

    assert_refused(FLA_Obj_attach_cuda_buffer(pageable, 0, 0, NULL, &A.device), FLA_WRONG_MEMORY,
                   "buffer is host memory");
    assert_refused(FLA_Obj_attach_cuda_buffer(A.memory, 1, (dim_t)1 << 44, NULL, &A.device),
                   FLA_WRONG_MEMORY, "buffer ends before");
    assert_ptr_equal(FLA_Obj_buffer_at_view(part(A.device, 1, 1, 1, 1)), (double *)A.memory + 3);

    assert_success(program.backend->allocate_pinned(program.context, 64, &pinned).code);
    assert_refused(FLA_Obj_attach_cuda_buffer((char *)pinned + 4, 0, 0, NULL, &A.device),
                   FLA_INVALID_VALUE, "not aligned");
    memcpy(pinned, (double[]){4, 0, 0, 2}, sizeof pageable);
    assert_success(FLA_Obj_attach_cuda_buffer(pinned, 0, 0, NULL, &A.device));
    assert_success(FLA_Trinv(LOWER, NONUNIT, A.device));
    assert_true(((double *)pinned)[0] == 0.25 && ((double *)pinned)[3] == 0.5);
    assert_success(program.backend->release_pinned(program.context, pinned).code);
    free_packed_mirrors(&A, 1);
    program_end(&program);
}

TEST(without_a_gpu_they_say_why)
{
    double number = 2;
    FLA_Obj A;

    restart_with(NULL, NULL, NULL, NULL);
    substitute_backend(KIND_CUDA, NULL);
    if (is_ok(backend_alone(KIND_CUDA, &program.backend)))
        skip_because("there is a GPU");
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &A));
    assert_refused(FLA_Trinv_external_gpu(LOWER, NONUNIT, A, &number), FLA_DEVICE_UNAVAILABLE,
                   "cuda is not available");
    assert_refused(FLA_Obj_attach_cuda_buffer(&number, 0, 0, NULL, &A), FLA_DEVICE_UNAVAILABLE,
                   "cuda is not available");
    assert_false(FLA_Obj_is_on_device(A));
    assert_true(number == 2);
    FLA_Obj_free_without_buffer(&A);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_CARDS(external_calls_match_the_host),
        ON_EVERY_CARD(ordinary_calls_match_the_host),
        ON_MACHINE(operands_may_span_more_than_an_int_counts, one_gpu),
        ON_EVERY_CARD(pivots_are_reported_by_row),
        ON_MACHINE(attaching_checks_the_pointer, one_gpu),
        cmocka_unit_test(without_a_gpu_they_say_why),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
