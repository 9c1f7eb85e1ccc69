/* QR and least squares on matrices that are in a device's memory. */
#include "base/object.h"
#include "supermatrix/exec/stream_handles.h"
#include "support/device.h"
#include "support/householder.h"
#include "support/program.h"

static Program program;

typedef struct Mirrors {
    Trial *trial;
    size_t count;
    Mirror at[6];
} Mirrors;

static Mirror on_device(Mirrors *all, Dense A)
{
    Stream *stream = program.streams[all->count % 2];

    return all->at[all->count++] = random_mirror(&program, stream, all->trial, A);
}

static Dense fetched(Mirror A)
{
    bring_home(A);
    return contents(A.host);
}

/* The matrices are all[0] and all[1]. `height` is T's, or 0 for the library's choice. */
static Factors assert_factored(Mirrors *all, bool is_lq, Dense tall, dim_t height)
{
    const Mirror A = on_device(all, op(is_lq ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, tall));
    FLA_Obj shape;

    assert_success((is_lq ? FLA_LQ_UT_create_T : FLA_QR_UT_create_T)(A.device, &shape));
    assert_int_equal(shape.m, min(min(tall.m, tall.n), 256));

    const Mirror T = on_device(all, all_nan(height ? height : shape.m, shape.n));

    assert_success(FLA_Obj_free_without_buffer(&shape));
    assert_success((is_lq ? FLA_LQ_UT : FLA_QR_UT)(A.device, T.device));

    const Factors F = factors_in(all->trial->type, is_lq ? FLA_ROWWISE : FLA_COLUMNWISE, fetched(A),
                                 fetched(T), 0);

    assert_factors_of(tall, F);
    return F;
}

static void try_everything(Trial *trial, dim_t n, unsigned variant)
{
    const bool is_lq = variant % 2;
    const FLA_Trans turn = is_lq ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE;
    const dim_t heights[] = {0, 32, 1, n};
    const Dense tall = random_matrix(trial->type, n + n / 4, n, &trial->seed);
    const Dense b = random_matrix(trial->type, is_lq ? n : tall.m, 2, &trial->seed);
    Mirrors all = {.trial = trial};
    const Factors F = assert_factored(&all, is_lq, tall, heights[variant / 2]);
    const FLA_Obj A = all.at[0].device;
    const FLA_Obj T = all.at[1].device;
    const Mirror X = on_device(&all, all_nan(is_lq ? tall.m : n, 2));

    assert_success(
        (is_lq ? FLA_LQ_UT_solve : FLA_QR_UT_solve)(A, T, on_device(&all, b).device, X.device));
    assert_least_squares(trial->type, op(turn, tall), fetched(X), b);

    const Dense C = random_matrix(trial->type, 2, tall.m, &trial->seed);
    const Mirror B = on_device(&all, C);

    assert_success(FLA_Apply_Q_UT(FLA_RIGHT, FLA_NO_TRANSPOSE, FLA_FORWARD,
                                  is_lq ? FLA_ROWWISE : FLA_COLUMNWISE, A, T, T, B.device));
    assert_success((is_lq ? FLA_LQ_UT_form_Q : FLA_QR_UT_form_Q)(A, T, A));

    const Dense expected =
        op(FLA_CONJ_TRANSPOSE, times_q(FLA_CONJ_TRANSPOSE, F, op(FLA_CONJ_TRANSPOSE, C)));
    const Dense formed = times(C, op(turn, fetched(all.at[0])));

    assert_small(trial->type, combined(1, fetched(B), -1, expected), sqrt((double)n) * norm(C));
    assert_small(trial->type, combined(1, formed, -1, top_left(expected, 2, n)),
                 sqrt((double)n) * norm(C));
    free_mirrors(all.at, all.count);
}

static void every_call_runs_in_place(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_everything, 8, 33);
    for_each_large_trial(try_everything, 8, 300);
    if (!is_simulated(&program) && program.kind == KIND_CUDA)
        for_each_large_trial(try_everything, 4, 1100);
    program_end(&program);
}

static void try_single_reflector(Trial *trial, dim_t n, unsigned variant)
{
    const Dense given = random_matrix(trial->type, n, n, &trial->seed);
    Mirrors all = {.trial = trial};
    const Mirror A = on_device(&all, given);
    const Mirror tau = on_device(&all, all_nan(1, 1));

    for (int on_host = 0; on_host < 2; on_host++) {
        const FLA_Obj t = on_host ? tau.host : tau.device;
        FLA_Obj a[2][2];

        FLA_Part_2x2(on_host ? A.host : A.device, &a[0][0], &a[0][1], &a[1][0], &a[1][1], 1, 1,
                     FLA_TL);
        assert_success(FLA_Househ2_UT(all_sides[variant], a[0][0], a[!variant][variant], t));
        assert_success(FLA_Apply_H2_UT(all_sides[variant], t, a[!variant][variant],
                                       a[variant][!variant], a[1][1]));
    }
    assert_agree(A);
    assert_agree(tau);
    free_mirrors(all.at, all.count);
}

static void try_taus(Trial *trial, dim_t n, unsigned variant)
{
    Mirrors all = {.trial = trial};
    Factors F = assert_factored(&all, variant, random_matrix(trial->type, n, n, &trial->seed), 4);
    const Mirror tau = on_device(&all, all_nan(n, 1));
    const Mirror T = on_device(&all, all_nan(7, n));

    assert_success(FLA_QR_UT_recover_tau(all.at[1].device, tau.device));
    assert_success(FLA_Accum_T_UT(FLA_FORWARD, variant ? FLA_ROWWISE : FLA_COLUMNWISE,
                                  all.at[0].device, tau.device, T.device));
    assert_same(fetched(tau), F.tau);
    F.T = fetched(T);
    F.b = 7;
    assert_triangles(F);
    free_mirrors(all.at, all.count);
}

static void single_reflectors_and_taus_run_in_place(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_single_reflector, 2, 33);
    for_each_large_trial(try_taus, 2, 33);
    program_end(&program);
}

/* Its first two columns have nothing to annihilate, and nor has the last of a square or wide one.
 */
static void try_lapack_format(Trial *trial, dim_t n, unsigned variant)
{
    const Dense given =
        random_matrix(trial->type, n - 3 + 3 * (dim_t)(variant / 4), n, &trial->seed);
    const dim_t m = given.m;
    const dim_t k = min(m, n);
    Mirrors all = {.trial = trial};

    for (dim_t i = 2; i < m; i++)
        given.at[i - 1] = given.at[i] = given.at[i + m] = 0;

    const FLA_Obj expected = operand(trial, given);
    const FLA_Obj expected_t = operand(trial, all_nan(k, 1));
    const FLA_Obj expected_q = operand(trial, identity(m));
    const Mirror A = on_device(&all, given);
    const Mirror t = on_device(&all, all_nan(k, 1));
    const Mirror Q = on_device(&all, all_nan(m, m));
    const Mirror R = on_device(&all, all_nan(k, n));

    assert_success(FLA_QR_blk_external(expected, expected_t));
    assert_success(FLA_Apply_Q_blk_external(FLA_LEFT, FLA_NO_TRANSPOSE, FLA_COLUMNWISE, expected,
                                            expected_t, expected_q));
    assert_refused(FLA_QR_lapack(A.device, t.device, NULL, &A.device), FLA_OBJECTS_OVERLAP, "R");
    assert_refused(FLA_QR_lapack(A.device, t.host, NULL, NULL), FLA_WRONG_MEMORY, "t");
    assert_success(FLA_QR_lapack(A.host, t.host, &Q.host, NULL));
    assert_success(FLA_QR_lapack(A.device, t.device, &Q.device, &R.device));
    assert_success(FLA_Obj_wait(Q.device));
    for (int is_fetched = 0; is_fetched < 2; is_fetched++) {
        const FLA_Obj references[] = {expected, expected_t, expected_q};

        for (size_t j = 0; j < COUNT(references); j++) {
            const Dense ours = is_fetched ? fetched(all.at[j]) : contents(all.at[j].host);

            assert_small(trial->type, combined(1, ours, -1, contents(references[j])),
                         (double)n * norm(ours));
        }
    }
    assert_small(trial->type, combined(1, times(top_left(fetched(Q), m, k), fetched(R)), -1, given),
                 (double)n * norm(given));
    free_mirrors(all.at, all.count);
}

static void lapacks_format_and_signs_come_out_in_both_memories(void **state)
{
    program = program_begin(state);
    for_each_large_trial(try_lapack_format, 12, 9);
    for_each_large_trial(try_lapack_format, 12, 70);
    program_end(&program);
}

/* On both sides of the heights at which CUDA's panel takes more blocks. */
static void panels_of_every_height_are_factored(void **state)
{
    static const dim_t heights[] = {512, 513, 8192, 8193, 20000};

    program = program_begin(state);
    for (unsigned k = 0; k < COUNT(heights); k++) {
        Trial trial = trial_begin(all_types[k % 4], FORM_FLAT, k);
        Mirrors all = {.trial = &trial};

        describe_case("%lu rows", heights[k]);
        assert_factored(&all, false, random_matrix(trial.type, heights[k], 35, &trial.seed), 0);
        free_mirrors(all.at, all.count);
        trial_end(&trial);
    }
    program_end(&program);
}

/* Nearly orthogonal columns, correlated ones, and dependent ones. */
static void tall_matrices_are_factored_whatever_their_rank(void **state)
{
    program = program_begin(state);
    for (unsigned k = 0; k < 3; k++) {
        Trial trial = trial_begin(tested_type(all_types[(k + 3) % 4]), FORM_FLAT, k);
        const Dense A = k == 2 ? matrix_of_rank(trial.type, 70000, 40, 7, &trial.seed)
                               : random_matrix(trial.type, 33000, 20, &trial.seed);
        Mirrors all = {.trial = &trial};

        describe_case("tall matrix %u", k);
        for (dim_t i = 0; k == 1 && i < A.m * A.n; i++)
            A.at[i] = (float)(creal(A.at[i]) + 3);

        const Factors F = assert_factored(&all, k == 0, A, 0);

        if (k < 2)
            assert_same_factors(F, reference_qr(A), 100);
        else
            assert_refused(FLA_QR_UT_solve(all.at[0].device, all.at[1].device,
                                           on_device(&all, zeros(A.m, 1)).device,
                                           on_device(&all, zeros(A.n, 1)).device),
                           FLA_RANK_DEFICIENT, "has rank 7 ");
        free_mirrors(all.at, all.count);
        trial_end(&trial);
    }
    program_end(&program);
}

static FLA_Obj attached(FLA_Datatype type, void *memory, Tile layout, Stream *stream, Base *base)
{
    FLA_Obj A = object_over(tile_packed(type, layout.m, layout.n, NULL), base);

    assert_success(attach_memory(&program, memory, layout.rs, layout.cs, stream, &A));
    return A;
}

/* The test device stops the test at any wait in a capture. */
static void a_capture_takes_even_a_tall_factorization(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 0);
    const Dense given = random_matrix(trial.type, 33000, 16, &trial.seed);

    program = program_begin(state);

    Stream *stream = program.streams[0];
    const Mirror all[] = {mirror_of(&program, stream, operand(&trial, given)),
                          mirror_of(&program, stream, operand(&trial, zeros(16, 16))),
                          mirror_of(&program, stream, operand(&trial, zeros(33000, 1))),
                          mirror_of(&program, stream, operand(&trial, zeros(16, 1)))};

    test_device_capture(stream, true);
    assert_success(FLA_QR_UT(all[0].device, all[1].device));
    assert_refused(FLA_QR_UT_solve(all[0].device, all[1].device, all[2].device, all[3].device),
                   FLA_INVALID_VALUE, "captured");
    test_device_capture(stream, false);
    assert_factors_of(given,
                      factors_in(trial.type, FLA_COLUMNWISE, fetched(all[0]), fetched(all[1]), 0));
    free_mirrors(all, COUNT(all));
    trial_end(&trial);
    program_end(&program);
}

static void assert_workspace_fits(FLA_Error status, size_t operand_bytes)
{
    StreamHandle *handle = NULL;
    size_t peak = 0;

    assert_success(status);
    finish_stream(&program, NULL);
    assert_success(borrow_stream_handle(program.backend, 0, NULL, &handle).code);
    assert_success(program.backend->interop->take_workspace_peak(handle->stream, &peak).code);
    assert_success(return_stream_handle(handle).code);
    assert_under("workspace", (double)peak, (double)operand_bytes / 2 + (256 << 20) + 1);
}

/* Each A has 1 GiB, so that a copy of it breaks the rule. The device computes nothing. */
static void workspace_keeps_to_its_rule(void **state)
{
    static const Tile layouts[] = {{.m = 8192, .n = 8192, .rs = 1, .cs = 8192},
                                   {.m = 8192, .n = 8192, .rs = 2, .cs = 16384},
                                   {.m = 1 << 19, .n = 128, .rs = 128, .cs = 1},
                                   {.m = 1 << 19, .n = 128, .rs = 2, .cs = 1 << 20},
                                   {.m = 128, .n = 1 << 19, .rs = 1, .cs = 128}};
    const size_t bytes = (size_t)1 << 30;
    void *memory = NULL;
    Base bases[2];

    program = program_begin(state);
    test_device_hollow();
    assert_success(program.backend->allocate(program.context, 3 * bytes, &memory).code);
    for (size_t k = 0; k < COUNT(layouts); k++) {
        const FLA_Obj A = attached(FLA_DOUBLE_COMPLEX, memory, layouts[k], NULL, &bases[0]);
        const Tile shape = tile_packed(FLA_DOUBLE_COMPLEX, 256, min(A.m, A.n), NULL);
        const FLA_Obj T = attached(shape.type, memory, shape, NULL, &bases[1]);

        bases[1].offset = 2 * bytes;
        describe_case("layout %zu", k);
        assert_workspace_fits(FLA_QR_UT(A, T), bytes);
        assert_workspace_fits(FLA_LQ_UT(A, T), bytes);
        assert_workspace_fits((A.m < A.n ? FLA_LQ_UT_form_Q : FLA_QR_UT_form_Q)(A, T, A), bytes);
    }
    assert_success(program.backend->release(program.context, memory).code);
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_CARD(every_call_runs_in_place),
        ON_EVERY_CARD(single_reflectors_and_taus_run_in_place),
        ON_EVERY_CARD(lapacks_format_and_signs_come_out_in_both_memories),
        ON_MACHINE(panels_of_every_height_are_factored, one_gpu),
        ON_EVERY_CARD(tall_matrices_are_factored_whatever_their_rank),
        ON_MACHINE(a_capture_takes_even_a_tall_factorization, one_test_device),
        ON_MACHINE(workspace_keeps_to_its_rule, one_test_device),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
