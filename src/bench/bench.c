/* triflame bench: times the operations beside their peers, and checks the results. */
#include <errno.h>
#include <fcntl.h>

#include "base/module.h"
#include "bench/input_cache.h"
#include "bench/peers.h"
#include "bench/report.h"
#include "cli/matrices.h"
#include "cli/outputs.h"

typedef struct Bench {
    Sweep sweep;
    InputCache inputs;
    LoadMeter meter;
    int card;  /* of the CUDA peer */
    FILE *csv; /* or NULL */
} Bench;

/* The note describes the peer or, if the result is NULL, says why there is none. */
static const CudaPeer *open_cuda_peer(Bench *bench, Text *note)
{
    char named[DEVICE_LIST_BYTES] = "";

    if (device_choice(named) == USE_CPU) {
        *note = (Text){"TRIFLAME_DEVICES is cpu"};
        return NULL;
    }
    if (strncmp(named, "cuda:", strlen("cuda:")) == 0)
        bench->card = (int)strtol(named + strlen("cuda:"), NULL, 10);

    const CudaPeer *peer =
        module_symbol("bench_cuda", CUDA_PEER_SYMBOL_NAME, note->chars, sizeof note->chars);
    const Status status =
        peer ? peer->open(bench->card, note->chars, sizeof note->chars) : status_ok;

    if (is_ok(status))
        return peer;
    snprintf(note->chars, sizeof note->chars, "%s", status.cause);
    return NULL;
}

static int open_memory(Bench *bench, const CudaPeer *cuda, const char *note)
{
    const Options *options = bench->sweep.options;
    InputCache *inputs = &bench->inputs;

    *inputs = (InputCache){.memory = &pageable_memory, .file = options->file};
    if (options->memory != PAGEABLE) {
        if (!cuda)
            return command_error("--memory %s needs a CUDA device: %s",
                                 options->memory == ON_DEVICE ? "device" : "pinned", note);
        inputs->gpu = options->memory == ON_DEVICE ? &cuda->gpu : NULL;
        inputs->memory = options->memory == ON_DEVICE ? cuda->gpu.memory : cuda->pinned_memory;
    }
    bench->sweep.memory = inputs->memory;

    const Status status = input_cache_open(inputs);

    return is_ok(status) ? EXIT_DONE : command_error("%s", status.cause);
}

/* Opens the memory and the peers, and prints the lines above the tables. */
static int set_up(Bench *bench)
{
    const Options *options = bench->sweep.options;
    const bool uses_cuda = options->wants_cuda || options->memory != PAGEABLE;
    Text note = {""};
    const CudaPeer *cuda = uses_cuda ? open_cuda_peer(bench, &note) : NULL;
    FLA_Machine *machine = NULL;

    if (open_memory(bench, cuda, note.chars) != EXIT_DONE ||
        FLA_Machine_describe(FLA_START_DEVICES, &machine) != FLA_SUCCESS)
        return EXIT_REFUSED;

    int status = machine->blas ? EXIT_DONE : command_error("%s", machine->blas_error);

    if (status == EXIT_DONE) {
        print_machine(machine);
        status = choose_implementations(&bench->sweep, cuda, note.chars);
    }
    if (status == EXIT_DONE)
        printf("matrix     %s\n",
               options->matrix_path ? options->matrix_path : "random, well conditioned");
    FLA_Machine_free(machine);
    return status;
}

static Text name_for_errors(const Sweep *sweep, const Run *run)
{
    return describe_run(run, fields_in_use(sweep->options) & ~(1U << FIELD_RHS));
}

/* Prints what is wrong with implementation k's result, if anything. Returns an exit status. */
static int report_failure(const Sweep *sweep, const Run *run, unsigned k)
{
    const Timing *timing = &run->comparison.timings[k];
    const FLA_Error code = timing->status.code;
    const char *name = sweep->implementations.at[k]->name;
    const Text row = name_for_errors(sweep, run);

    if (timing->is_right)
        return EXIT_DONE;
    if (code == FLA_SUCCESS && sweep->options->matrix_path && !isfinite(timing->error))
        command_error("%s: the result of %s is wrong, or cannot be checked: %s may be singular, or "
                      "hold a NaN or extreme numbers",
                      row.chars, name, sweep->options->matrix_path);
    else if (code == FLA_SUCCESS)
        command_error("%s: the result of %s is wrong: its backward error is %.1e", row.chars, name,
                      timing->error);
    else if (code >= 0)
        command_error("%s: %s failed at the pivot in row %d", row.chars, name, code + 1);
    else
        command_error("%s: %s failed: %s", row.chars, name, timing->status.cause);
    return code >= FLA_SUCCESS ? EXIT_NUMERICAL : EXIT_REFUSED;
}

static int worse(int status, int other)
{
    return max(status, other);
}

static void measure(Bench *bench, const Workload *workload, Run *run)
{
    const Options *options = bench->sweep.options;
    Timing *ours = &run->comparison.timings[0];

    for (ParameterIndex k = PARAMETERS; k-- > 0;)
        parameters[k].set(run->operation, run->values[k]);
    if (options->parameter_lists[THREADS])
        match_peer_threads(options);
    if (options->parameter_lists[DEVICES] && run->values[DEVICES] == USE_AUTO)
        train_device_choice(workload);

    run->flops = workload_flops(workload);
    run->comparison =
        time_implementations(&bench->sweep.implementations, workload, (unsigned)options->repeats);
    run->load = load_until(&bench->meter, sample_load(&bench->meter),
                           workload->gpu ? 1 : FLASH_Queue_get_num_threads());
    if (workload->gpu)
        snprintf(run->comparison.where, sizeof run->comparison.where, "cuda:%d", bench->card);
    if (options->wants_counters && is_ok(ours->status)) {
        ours->status = count_call(workload);
        run->is_counted = is_ok(ours->status);
        ours->is_right &= run->is_counted;
    }

    /* The variant must not affect a later operation that has this one as a step. */
    parameters[VARIANT].set(run->operation, 0);
}

static int run_row(Bench *bench, const Workload *workload, Run *run)
{
    const Sweep *sweep = &bench->sweep;
    const bool shows_progress = isatty(STDERR_FILENO);
    int status = EXIT_DONE;

    if (shows_progress)
        fprintf(stderr, "[%td/%zu] %s", run - sweep->runs + 1, sweep->count,
                describe_run(run, 1U << FIELD_OPERATION | 1U << FIELD_ORDER).chars);
    measure(bench, workload, run);
    if (shows_progress)
        clear_progress();
    print_row(sweep, run);
    if (bench->csv)
        write_csv_rows(bench->csv, sweep, run);
    for (unsigned k = 0; k < sweep->implementations.count; k++)
        status = worse(status, report_failure(sweep, run, k));
    return status;
}

static int run_sweep(Bench *bench)
{
    const Sweep *sweep = &bench->sweep;
    Workload workload = {0};
    Status memory = status_ok;
    int status = EXIT_DONE;

    bench->meter = start_load_meter();
    for (Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        if (run->starts_table)
            print_heading(sweep, run);
        if (run->starts_workload)
            memory = input_cache_workload(&bench->inputs, run->operation, run->args, &workload);
        if (is_ok(memory))
            status = worse(status, run_row(bench, &workload, run));
        else if (run->starts_workload)
            status = command_error("%s: %s", name_for_errors(sweep, run).chars, memory.cause);
    }
    print_load(stdout, sweep);
    print_worst(stdout, sweep);
    fflush(stdout);
    return status;
}

/* The figures go to the output if there is one, and otherwise straight to the CSV file. */
static int run_with_csv(Bench *bench, const char *path, const Output *output)
{
    const int descriptor = output ? dup(output->descriptor) : creat(path, 0666);

    bench->csv = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (bench->csv) {
        write_csv_heading(bench->csv, &bench->sweep);

        const int status = run_sweep(bench);
        const bool had_error = ferror(bench->csv) != 0;

        if (fclose(bench->csv) == 0 && !had_error)
            return status;
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return command_error("cannot write %s: %s", path, strerror(errno));
}

/*
 * A new CSV file grows row by row, so that a sweep that is cut short leaves its figures. An
 * existing one is replaced only at the end.
 */
static int run_with_files(Bench *bench)
{
    const char *csv_path = bench->sweep.options->csv_path;
    const bool replaces_csv = csv_path && access(csv_path, F_OK) == 0;
    Check check = check_call("bench");
    Output *plot = open_output(&check, bench->sweep.options->plot_path, false);
    Output *csv = open_output(&check, replaces_csv ? csv_path : NULL, false);

    if (failed(&check))
        return EXIT_REFUSED;

    const int status = csv_path ? run_with_csv(bench, csv_path, csv) : run_sweep(bench);

    finish_output(&check, csv);
    if (plot)
        write_chart(plot, &bench->sweep);
    finish_output(&check, plot);

    /* The plot gives FLA_FAILURE if no result was right, and the status says that already. */
    return check.error < FLA_FAILURE ? EXIT_REFUSED : status;
}

int bench_command(int argc, char **argv)
{
    Options options;
    Bench bench = {.sweep.options = &options};
    int status = read_options(argc, argv, &options);

    if (status == EXIT_DONE)
        status = plan_sweep(&bench.sweep);
    if (status == EXIT_DONE)
        status = set_up(&bench);
    if (status == EXIT_DONE)
        status = run_with_files(&bench);

    const Status closed = input_cache_close(&bench.inputs);

    free(bench.sweep.runs);
    free_matrix(&options.file);
    return is_ok(closed) ? status : command_error("%s", closed.cause);
}
