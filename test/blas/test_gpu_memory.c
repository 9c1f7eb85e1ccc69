/* The *_external_gpu calls, against the same calls on the host. */
#include "supermatrix/lifetime.h"
#include "support/machines.h"
#include "support/operands.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

/* The back end stands in for a program's own cudaMalloc and cudaMemcpy. */
static const Backend *cuda;
static Context *context;

typedef struct Twin {
    FLA_Obj host, shape;
    void *gpu;
} Twin;

static void move(Twin twin, void *array, bool up)
{
    const FLA_Datatype type = FLA_Obj_datatype(twin.shape);
    const Tile host = tile_packed(type, twin.shape.m, twin.shape.n, array);
    const Tile device = tile_packed(type, host.m, host.n, twin.gpu);
    Stream *stream = NULL;
    int *pivot = NULL;

    assert_success(cuda->borrow_stream(&stream, &pivot).code);
    assert_success(
        (up ? cuda->upload(stream, host, device) : cuda->download(stream, device, host)).code);
    assert_success(cuda->finish(stream).code);
    cuda->return_stream(stream);
}

static Twin twin_of(Trial *trial, Dense A)
{
    const Dense raw = zeros(A.m, A.n);
    Twin twin = {.host = operand(trial, A)};

    assert_success(FLA_Obj_create_without_buffer(trial->type, A.m, A.n, &twin.shape));
    assert_success(FLASH_Copy_hier_to_buffer(0, 0, twin.host, A.m, A.n, raw.at, 0, 0));
    assert_success(cuda->allocate(context, A.m * A.n * type_size(trial->type), &twin.gpu).code);
    move(twin, raw.at, true);
    return twin;
}

/* Both sides are backward stable and the problems well conditioned, so they must agree. */
static void assert_agree(Trial *trial, Twin twin)
{
    const Dense expected = contents(twin.host);
    const Dense raw = zeros(expected.m, expected.n);

    move(twin, raw.at, false);
    assert_success(FLASH_Copy_buffer_to_hier(raw.m, raw.n, raw.at, 0, 0, 0, 0, twin.host));
    assert_small(trial->type, combined(1, contents(twin.host), -1, expected),
                 sqrt((double)raw.m) * norm(expected));
}

static void free_twins(Twin twins[], size_t count)
{
    for (size_t k = 0; k < count; k++) {
        assert_success(cuda->release(context, twins[k].gpu).code);
        FLA_Obj_free_without_buffer(&twins[k].shape);
    }
}

#define BOTH(twin) (twin).shape, (twin).gpu

static void try_updates(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const FLA_Side side = all_sides[variant / 8 % 2];
    const Dense well = random_positive_definite(trial->type, n, &trial->seed);
    const Twin A = twin_of(trial, rounded(trial->type, combined(1 / (double)n, well, 0, well)));
    const Twin B = twin_of(trial, random_matrix(trial->type, n, n, &trial->seed));
    const Twin C = twin_of(trial, well);
    const Twin x = twin_of(trial, random_matrix(trial->type, n, 1, &trial->seed));
    const Twin y = twin_of(trial, random_matrix(trial->type, 1, n, &trial->seed));
    const Dense band = random_matrix(trial->type, 3, n, &trial->seed);
    const Twin AB = twin_of(trial, rounded(trial->type, combined(0.125, band, 0, band)));

    assert_success(FLA_Trsm_external_gpu(side, uplo, trans, NONUNIT, FLA_TWO, BOTH(A), BOTH(B)));
    assert_success(FLA_Trsm_external(side, uplo, trans, NONUNIT, FLA_TWO, A.host, B.host));
    assert_agree(trial, B);
    assert_success(FLA_Trmm_external_gpu(side, uplo, trans, NONUNIT, FLA_TWO, BOTH(A), BOTH(B)));
    assert_success(FLA_Trmm_external(side, uplo, trans, NONUNIT, FLA_TWO, A.host, B.host));
    assert_agree(trial, B);
    assert_success(FLA_Herk_external_gpu(uplo, trans, FLA_TWO, BOTH(B), FLA_ONE, BOTH(C)));
    assert_success(FLA_Herk_external(uplo, trans, FLA_TWO, B.host, FLA_ONE, C.host));
    assert_success(FLA_Syrk_external_gpu(uplo, trans, FLA_ONE, BOTH(B), FLA_TWO, BOTH(C)));
    assert_success(FLA_Syrk_external(uplo, trans, FLA_ONE, B.host, FLA_TWO, C.host));
    assert_agree(trial, C);
    assert_success(
        FLA_Gemm_external_gpu(trans, FLA_TRANSPOSE, FLA_TWO, BOTH(A), BOTH(B), FLA_ZERO, BOTH(C)));
    assert_success(
        FLA_Gemm_external(trans, FLA_TRANSPOSE, FLA_TWO, A.host, B.host, FLA_ZERO, C.host));
    assert_agree(trial, C);

    assert_success(FLA_Trsv_external_gpu(uplo, trans, NONUNIT, BOTH(A), BOTH(x)));
    assert_success(FLA_Trsv_external(uplo, trans, NONUNIT, A.host, x.host));
    assert_agree(trial, x);
    assert_success(FLA_Trmv_external_gpu(uplo, trans, NONUNIT, BOTH(A), BOTH(x)));
    assert_success(FLA_Trmv_external(uplo, trans, NONUNIT, A.host, x.host));
    assert_agree(trial, x);
    assert_success(FLA_Tbsv_external_gpu(uplo, trans, FLA_UNIT_DIAG, BOTH(AB), BOTH(x)));
    assert_success(FLA_Tbsv(uplo, trans, FLA_UNIT_DIAG, AB.host, x.host));
    assert_agree(trial, x);
    assert_success(FLA_Gemv_external_gpu(trans, FLA_TWO, BOTH(A), BOTH(x), FLA_ONE, BOTH(y)));
    assert_success(FLA_Gemv_external(trans, FLA_TWO, A.host, x.host, FLA_ONE, y.host));
    assert_agree(trial, y);

    assert_success(FLA_SPDinv_external_gpu(uplo, BOTH(A)));
    assert_success(FLA_SPDinv_blk_external(uplo, A.host));
    assert_agree(trial, A);
    assert_success(FLA_Trinv_external_gpu(uplo, NONUNIT, BOTH(A)));
    assert_success(FLA_Trinv_blk_external(uplo, NONUNIT, A.host));
    assert_agree(trial, A);
    free_twins((Twin[]){A, B, C, x, y, AB}, 6);
}

static void try_failures(Trial *trial, dim_t n, unsigned variant)
{
    const Dense singular = random_positive_definite(trial->type, n, &trial->seed);

    AT(singular, 40, 40) = 0;

    Twin A = twin_of(trial, singular);

    assert_status(FLA_Trinv_external_gpu(all_uplos[variant % 2], NONUNIT, BOTH(A)), 40);
    assert_agree(trial, A);
    assert_same(contents(A.host), singular);
    assert_status(FLA_SPDinv_external_gpu(all_uplos[variant % 2], BOTH(A)), 40);
    free_twins(&A, 1);
}

static void calls_on_gpu_memory_match_the_host(void **state)
{
    DeviceFacts facts;

    use_machine_at_scale(state);
    assert_success(FLASH_Queue_disable_gpu());
    assert_success(backend_alone(&cuda).code);
    assert_success(cuda->open(0, &context, &facts).code);
    for_each_large_trial(try_updates, 16, 5);
    for_each_large_trial(try_updates, 64, 77);
    for_each_large_trial(try_updates, 8, 1157);
    for_each_large_trial(try_failures, 8, 77);
    assert_success(cuda->close(context).code);
}

TEST(without_a_gpu_they_say_why)
{
    double number = 2;
    FLA_Obj A;

    restart_with(NULL, NULL, NULL, NULL);
    if (is_ok(backend_alone(&cuda)))
        skip();
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &A));
    assert_refused(FLA_Trinv_external_gpu(LOWER, NONUNIT, A, &number), FLA_DEVICE_UNAVAILABLE,
                   "cuda is not available");
    assert_true(number == 2);
    FLA_Obj_free_without_buffer(&A);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(calls_on_gpu_memory_match_the_host, one_gpu),
        cmocka_unit_test(without_a_gpu_they_say_why),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
