/* Faults on a real card, where the errors are CUDA's own and work is in flight when they come. */
#include <stdatomic.h>

#include "supermatrix/device/devices.h"
#include "support/inversion.h"
#include "support/program.h"

typedef enum Step {
    UPLOAD,
    DOWNLOAD,
    PRODUCT,
    WILD_PRODUCT, /* is launched, and takes the context down with it */
    STEPS
} Step;

static const Backend *cuda;
static atomic_long countdown[STEPS];

static bool strikes(Step step)
{
    return atomic_fetch_sub(&countdown[step], 1) == 1;
}

static Tile nowhere(Tile A)
{
    return tile_packed(A.type, A.m, A.n, NULL);
}

static Status upload(Stream *stream, Tile host, Tile device)
{
    return cuda->upload(stream, host, strikes(UPLOAD) ? nowhere(device) : device);
}

static Status download(Stream *stream, Tile device, Tile host)
{
    return cuda->download(stream, strikes(DOWNLOAD) ? nowhere(device) : device, host);
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    if (strikes(PRODUCT))
        C.m = (dim_t)-1;
    if (strikes(WILD_PRODUCT))
        A.offset += (dim_t)1 << 44;
    return cuda->routines->gemm(stream, alpha, A, B, beta, C);
}

static void use_faulty_card(void **state)
{
    static Backend faulty;
    static Routines routines;

    use_machine_at_scale(state);
    assert_success(backend_alone(KIND_CUDA, &cuda).code);
    FLA_Finalize();
    routines = *cuda->routines;
    routines.gemm = gemm;
    faulty = *cuda;
    faulty.upload = upload;
    faulty.download = download;
    faulty.routines = &routines;
    substitute_backend(KIND_CUDA, &faulty);
    assert_success(start_devices().code); /* or the test of a link would meet the faults */
}

static void assert_inverts(const Inversion *a)
{
    inversion_reset(a);
    assert_success(invert_blocks(a));
    assert_true(is_inverted(a));
}

/* Returns whether the call got as far as the fault. */
static bool try_fault(const Inversion *a, Step step, long nth)
{
    inversion_reset(a);
    capture_messages();
    countdown[step] = nth;

    const FLA_Error status = invert_blocks(a);
    const bool has_struck = atomic_exchange(&countdown[step], 0) <= 0;

    describe_case("step %d, number %ld", step, nth);
    assert_status(status, has_struck ? FLA_DEVICE_FAILURE : FLA_SUCCESS);
    if (has_struck)
        assert_one_message(status, "is undefined");
    FLA_Error_handler_set(NULL, NULL);
    assert_inverts(a);
    return has_struck;
}

static void each_copy_and_product_may_be_refused(void **state)
{
    use_faulty_card(state);

    Inversion a = inversion_create(2000, 500);

    for (Step step = UPLOAD; step <= PRODUCT; step++) {
        long nth = 1;

        while (try_fault(&a, step, nth))
            nth++;
        assert_true(nth > 4);
    }
    inversion_free(&a);
}

/* Takes all that the card has but so much, for as long as the program lasts. */
static void *take_all_but(const Program *program, size_t bytes)
{
    size_t spare = 0;
    void *memory = NULL;

    assert_success(program->backend->free_memory(program->context, &spare).code);
    assert_success(program->backend->allocate(program->context, spare - bytes, &memory).code);
    return memory;
}

static void a_card_that_has_filled_up_does_what_it_can(void **state)
{
    const char *jobs = getenv("TEST_JOBS");

    use_machine_at_scale(state);
    if (jobs && strcmp(jobs, "1") != 0)
        skip_because("it would starve the tests beside it; unset TEST_JOBS");

    Inversion a = inversion_create(8192, 1024);

    for (size_t megabytes = 0; megabytes <= 320; megabytes += 80) {
        use_machine_at_scale(state);
        assert_success(backend_alone(KIND_CUDA, &cuda).code);

        const Program other = program_on_card(cuda, 0);
        void *taken = take_all_but(&other, megabytes << 20);

        describe_case("%zu MiB free", megabytes);
        assert_inverts(&a);
        assert_true(megabytes > 0 || device_totals().tasks == 0);
        assert_true(megabytes < 320 || device_totals().evictions > 0);
        assert_success(cuda->release(other.context, taken).code);
        program_end(&other);
    }
    inversion_free(&a);
}

static void the_cores_take_over_from_a_lost_context(void **state)
{
    RuntimeInfo info;

    use_faulty_card(state);

    Inversion a = inversion_create(2000, 500);

    assert_true(try_fault(&a, WILD_PRODUCT, 2));
    get_runtime_info(&info);
    assert_true(info.cpu_tasks >= inversion_tasks(4));
    inversion_free(&a);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(each_copy_and_product_may_be_refused, one_gpu),
        ON_MACHINE(each_copy_and_product_may_be_refused, a_cramped_gpu_twice),
        ON_MACHINE(a_card_that_has_filled_up_does_what_it_can, one_gpu),
        ON_MACHINE(the_cores_take_over_from_a_lost_context, one_gpu), /* last: CUDA is then gone */
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
