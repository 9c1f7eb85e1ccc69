/* An operation that is added as the manual says. This one has five operands and two outputs. */
#include "dispatch/dispatch.h"
#include "support/program.h"

enum {
    COUNT_OF_OPERANDS = 5
};

/* X += A + B, and Y += C. */
static Status run_sums(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    static const unsigned pairs[][2] = {{0, 3}, {1, 3}, {2, 4}};
    Status status = status_ok;

    for (size_t k = 0; k < COUNT(pairs) && is_ok(status); k++)
        status =
            axpy_kernel.run(context, arguments, (Tile[]){tiles[pairs[k][0]], tiles[pairs[k][1]]});
    return status;
}

static Kernel sums_kernel = {"sums", OPERANDS(READ, READ, READ, READ_WRITE, READ_WRITE),
                             .run = run_sums};

static void add_blocks(Call *call, const FLA_Obj operands[])
{
    FLA_Obj blocks[COUNT_OF_OPERANDS];

    if (is_leaf(operands[0])) {
        submit(call, &sums_kernel, (Arguments){.alpha = one}, operands);
        return;
    }
    for (dim_t b = 0; b < rows(operands[0]) * columns(operands[0]); b++) {
        for (unsigned k = 0; k < COUNT_OF_OPERANDS; k++)
            blocks[k] = block_at(operands[k], b % rows(operands[0]), b / rows(operands[0]));
        add_blocks(call, blocks);
    }
}

static void algorithm(Call *call, const Problem *problem)
{
    add_blocks(call, problem->operands);
}

static double multiplications(const Tile shapes[])
{
    return 3 * area_of_first(shapes);
}

static const Operation sums = {OPERANDS(READ, READ, READ, READ_WRITE, READ_WRITE), multiplications,
                               algorithm, .kernel = &sums_kernel};

static void add(Entry entry, const FLA_Obj operands[])
{
    Check check = check_call(__func__);

    assert_success(dispatch(&check, entry, &sums, &(Arguments){.alpha = one}, operands));
}

static void assert_sums(FLA_Datatype type, const Dense given[], FLA_Obj X, FLA_Obj Y)
{
    const Dense first = combined(1, combined(1, given[3], 1, given[0]), 1, given[1]);
    const Dense second = combined(1, given[4], 1, given[2]);

    assert_small(type, combined(1, contents(X), -1, first), norm(first));
    assert_small(type, combined(1, contents(Y), -1, second), norm(second));
}

static void try_sums(Trial *trial, dim_t n, unsigned variant)
{
    Dense given[COUNT_OF_OPERANDS];
    FLA_Obj operands[COUNT_OF_OPERANDS];

    (void)variant;
    for (unsigned k = 0; k < COUNT_OF_OPERANDS; k++) {
        given[k] = random_matrix(trial->type, n, n + 1, &trial->seed);
        operands[k] = operand(trial, given[k]);
    }
    add(CALL_AS(trial->form, FLAT, HIERARCHICAL, EXTERNAL), operands);
    assert_sums(trial->type, given, operands[3], operands[4]);
}

static void it_runs_on_host_memory(void **state)
{
    use_machine(state);
    sums_kernel.needs_host = false;
    for_each_form(try_sums, 1, 3 * TEST_BLOCK + 1);
    if (*state != &three_cramped_test_devices) /* whose caches cannot hold five blocks */
        assert_machine_was_used(state);
    sums_kernel.needs_host = true;
    for_each_form(try_sums, 1, 3 * TEST_BLOCK + 1);
}

/* With no kernel for the device, both outputs must come back from the host. */
static void it_runs_on_device_memory(void **state)
{
    const Program program = program_begin(state);

    for (unsigned round = 0; round < 2; round++) {
        Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, round);
        Dense given[COUNT_OF_OPERANDS];
        Mirror mirrors[COUNT_OF_OPERANDS];
        FLA_Obj operands[COUNT_OF_OPERANDS];

        sums_kernel.needs_host = round != 0;
        for (unsigned k = 0; k < COUNT_OF_OPERANDS; k++) {
            given[k] = random_matrix(trial.type, 19, 23, &trial.seed);
            mirrors[k] = random_mirror(&program, program.streams[k % 3], &trial, given[k]);
            operands[k] = mirrors[k].device;
        }
        add(FLAT, operands);
        bring_home(mirrors[3]);
        bring_home(mirrors[4]);
        assert_sums(trial.type, given, mirrors[3].host, mirrors[4].host);
        free_mirrors(mirrors, COUNT_OF_OPERANDS);
        trial_end(&trial);
    }
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SIMULATED_MACHINES(it_runs_on_host_memory),
        ON_MACHINE(it_runs_on_host_memory, one_gpu),
        ON_BOTH_CARDS(it_runs_on_device_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
