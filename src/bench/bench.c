#include "bench/bench.h"

#include <errno.h>

#include "backends/cpu/openblas.h"
#include "base/module.h"
#include "base/object.h"
#include "base/settings.h"
#include "bench/chart.h"
#include "bench/counts.h"
#include "bench/device_race.h"
#include "bench/given.h"
#include "bench/labels.h"
#include "bench/report.h"
#include "cli/cli.h"
#include "cli/outputs.h"

typedef struct Bench {
    Sweep sweep;
    FLA_Obj given; /* no object, for random matrices */
    FILE *csv;     /* or NULL */
    Stock *stock;  /* NULL unless the data is on the device */
} Bench;

static int chosen_card(void)
{
    return settings()->kind == KIND_CUDA && settings()->device_count > 0
               ? settings()->device_indices[0]
               : 0;
}

/* The note describes the peer or, if it is NULL, says why. */
static const CudaPeer *open_cuda_peer(char *note, size_t size)
{
    if (settings()->devices == DEVICES_NONE) {
        snprintf(note, size, "TRIFLAME_DEVICES is cpu");
        return NULL;
    }

    const CudaPeer *peer = module_symbol("bench_cuda", CUDA_PEER_SYMBOL_NAME, note, size);

    if (!peer)
        return NULL;

    const Status status = peer->open(chosen_card(), note, size);

    if (is_ok(status))
        return peer;
    snprintf(note, size, "%s", status.cause);
    return NULL;
}

/* Chooses the memory and the contenders, and describes them. */
static int line_up(Bench *bench)
{
    static Stock stock;
    Sweep *sweep = &bench->sweep;
    const Options *options = sweep->options;
    const bool needs_card = options->wants_pinned || options->wants_device;
    const Status blas = openblas_load();
    Lineup *lineup = &sweep->lineup;
    char note[512] = "";
    const CudaPeer *cuda =
        options->wants_cuda || needs_card ? open_cuda_peer(note, sizeof note) : NULL;

    if (!is_ok(blas)) {
        fprintf(stderr, "triflame: %s\n", blas.cause);
        return EXIT_REFUSED;
    }
    if (needs_card && !cuda) {
        fprintf(stderr, "triflame: --memory %s needs a CUDA device: %s\n",
                options->wants_device ? "device" : "pinned", note);
        return EXIT_REFUSED;
    }
    sweep->memory = options->wants_pinned ? &cuda->pinned_memory : &pageable_memory;
    if (options->wants_device) {
        const Status status = stock_open(&stock, cuda->card, bench->given);

        bench->stock = &stock;
        sweep->memory = &cuda->card->memory;
        if (!is_ok(status)) {
            fprintf(stderr, "triflame: %s\n", status.cause);
            return EXIT_REFUSED;
        }
    }

    print_machine();
    lineup->contenders[lineup->count++] = &triflame_contender;
    if (options->wants_cuda) {
        printf("peer       %s%s\n", cuda ? "" : "no cuBLAS/cuSOLVER: ", note);
        if (cuda)
            lineup->contenders[lineup->count++] =
                options->wants_device ? cuda->on_card : &cuda->contender;
    }
    if (options->wants_openblas && options->wants_device) {
        puts("peer       no OpenBLAS: it cannot work on device memory");
    } else if (options->wants_openblas) {
        if (options->knob_lists[THREADS] && !getenv("OPENBLAS_NUM_THREADS"))
            puts("peer       OpenBLAS, threads: as in each row");
        else
            printf("peer       OpenBLAS, threads: %d\n", match_openblas_threads());
        lineup->contenders[lineup->count++] = &openblas_contender;
    }
    printf("matrix     %s\n",
           options->matrix_path ? options->matrix_path : "random, well conditioned");
    return EXIT_DONE;
}

static void start_complaint(const Sweep *sweep, const Run *run)
{
    const unsigned fields = fields_in_use(sweep->options) & ~(1U << FIELD_RHS);

    fprintf(stderr, "triflame: %s: ", describe_run(run, fields).letters);
}

/* Says what is wrong with a score, if anything, and returns the exit status that it calls for. */
static int judge(const Sweep *sweep, const Run *run, unsigned c)
{
    const Contender *contender = sweep->lineup.contenders[c];
    const Score *score = &run->outcome.scores[c];
    const FLA_Error code = score->status.code;

    if (score->is_right)
        return EXIT_DONE;
    start_complaint(sweep, run);
    if (code == FLA_SUCCESS && sweep->options->matrix_path && !isfinite(score->error))
        fprintf(stderr,
                "the result of %s is wrong, or cannot be checked: %s may be singular, or hold a "
                "NaN or extreme numbers\n",
                contender->name, sweep->options->matrix_path);
    else if (code == FLA_SUCCESS)
        fprintf(stderr, "the result of %s is wrong: its backward error is %.1e\n", contender->name,
                score->error);
    else if (code >= 0)
        fprintf(stderr, "%s failed at the pivot in row %d\n", contender->name, code + 1);
    else
        fprintf(stderr, "%s failed: %s\n", contender->name, score->status.cause);
    return code >= FLA_SUCCESS ? EXIT_NUMERICAL : EXIT_REFUSED;
}

static int worse(int status, int other)
{
    return max(status, other);
}

/* One line of a terminal, which NULL clears. */
static void show_progress(const Sweep *sweep, const Run *run)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (run)
        fprintf(stderr, "[%td/%zu] %s", run - sweep->runs + 1, sweep->count,
                describe_run(run, 1U << FIELD_OPERATION | 1U << FIELD_ORDER).letters);
    else
        fputs("\r\033[K", stderr);
}

static int race_and_report(const Bench *bench, const Workload *workload, Run *run)
{
    const Sweep *sweep = &bench->sweep;
    const unsigned repeats = (unsigned)sweep->options->repeats;
    int status = EXIT_DONE;

    for (KnobIndex k = KNOBS; k-- > 0;)
        knobs[k].turn(run->operation, run->positions[k]);
    if (sweep->options->knob_lists[THREADS])
        match_openblas_threads();

    show_progress(sweep, run);
    run->flops = workload_flops(workload);
    if (bench->stock) {
        run->outcome = race_on_device(&sweep->lineup, bench->stock, repeats);
        snprintf(run->outcome.where, sizeof run->outcome.where, "cuda:%d", chosen_card());
    } else {
        if (sweep->options->knob_lists[DEVICES] && run->positions[DEVICES] == DEVICES_AUTO)
            let_library_settle(&triflame_contender, workload);
        run->outcome = race(&sweep->lineup, workload, repeats);
    }
    if (sweep->options->wants_counters && is_ok(run->outcome.scores[0].status)) {
        run->outcome.scores[0].status = count_call(&triflame_contender, workload);
        run->is_counted = is_ok(run->outcome.scores[0].status);
        run->outcome.scores[0].is_right &= run->is_counted;
    }
    show_progress(sweep, NULL);

    /* A variant would reach the next operation too, if this one is a step of it. */
    knobs[VARIANT].turn(run->operation, knobs[VARIANT].usual());

    print_row(sweep, run);
    if (bench->csv)
        write_csv_rows(bench->csv, sweep, run);
    for (unsigned c = 0; c < sweep->lineup.count; c++)
        status = worse(status, judge(sweep, run, c));
    return status;
}

static Status make_workload(const Bench *bench, const Run *run, Workload *workload)
{
    const Memory *memory = bench->sweep.memory;

    if (bench->stock) {
        *workload = workload_outline(run->operation, run->is, memory);
        return stock_supply(bench->stock, workload);
    }
    if (is_object(bench->given))
        return workload_from_file(run->operation, run->is, bench->given, memory, workload);
    return workload_create(run->operation, run->is, NULL, memory, workload);
}

/* This run, and those after it that have the same data. */
static int run_workload(const Bench *bench, Run *first)
{
    const Sweep *sweep = &bench->sweep;
    Workload workload;
    Status memory = make_workload(bench, first, &workload);
    int status = EXIT_DONE;

    for (Run *run = first; is_ok(memory) && run < sweep->runs + sweep->count; run++) {
        if (run > first && run->starts_workload)
            break;
        status = worse(status, race_and_report(bench, &workload, run));
    }
    memory = first_error(memory, workload_free(&workload));
    if (is_ok(memory))
        return status;
    start_complaint(sweep, first);
    fprintf(stderr, "%s\n", memory.cause);
    return EXIT_REFUSED;
}

static int run_sweep(const Bench *bench)
{
    const Sweep *sweep = &bench->sweep;
    int status = EXIT_DONE;

    for (Run *run = sweep->runs; run < sweep->runs + sweep->count; run++) {
        if (run->starts_table)
            print_heading(sweep, run);
        if (run->starts_workload)
            status = worse(status, run_workload(bench, run));
    }
    print_worst(stdout, sweep);
    fflush(stdout);
    return status;
}

static int refuse_csv(const char *path)
{
    fprintf(stderr, "triflame: cannot write %s: %s\n", path, strerror(errno));
    return EXIT_REFUSED;
}

/* Whether all of it was written. */
static bool close_csv(FILE *file)
{
    const bool had_error = ferror(file) != 0;

    return fclose(file) == 0 && !had_error;
}

/* `stream` is the open CSV file, or NULL with the cause in errno. */
static int run_into(Bench *bench, FILE *stream)
{
    const char *path = bench->sweep.options->csv_path;

    bench->csv = stream;
    if (!bench->csv)
        return refuse_csv(path);
    write_csv_heading(bench->csv, &bench->sweep);

    const int status = run_sweep(bench);

    return close_csv(bench->csv) ? status : refuse_csv(path);
}

static FILE *stream_over(const Output *output)
{
    const int descriptor = dup(output->descriptor);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");

    if (descriptor >= 0 && !stream)
        close(descriptor);
    return stream;
}

/*
 * A new CSV file grows row by row, so that a sweep that is cut short leaves its figures. An
 * existing one is replaced only at the end.
 */
static int run_with_csv(Bench *bench)
{
    static Output csv;
    static Check check;
    const char *path = bench->sweep.options->csv_path;

    if (!path)
        return run_sweep(bench);
    if (access(path, F_OK) != 0)
        return run_into(bench, fopen(path, "w"));
    check = check_call(path);
    register_output(&csv);
    output_open(&csv, &check, path, false);

    const int status = failed(&check) ? EXIT_REFUSED : run_into(bench, stream_over(&csv));

    output_finish(&csv);
    return failed(&check) ? EXIT_REFUSED : status;
}

static int run_with_plot(Bench *bench)
{
    static Output plot;
    static Check check;
    const char *path = bench->sweep.options->plot_path;
    int status = EXIT_REFUSED;

    if (!path)
        return run_with_csv(bench);
    check = check_call(path);
    register_output(&plot);
    output_open(&plot, &check, path, false);
    if (!failed(&check)) {
        status = run_with_csv(bench);
        write_chart(&plot, &bench->sweep);
    }
    output_finish(&plot);

    /* FLA_FAILURE means that nothing was right, which has its status already. */
    return check.error < FLA_FAILURE ? EXIT_REFUSED : status;
}

int bench_command(int argc, char **argv)
{
    Options options;
    Bench bench = {.sweep.options = &options};
    int status = read_options(argc, argv, &options);

    if (status == EXIT_DONE && options.wants_help) {
        fputs(bench_help, stdout);
        return EXIT_DONE;
    }
    if (status == EXIT_DONE && options.matrix_path)
        status = read_given_matrix(&options, &bench.given);
    if (status == EXIT_DONE)
        status = plan_sweep(&bench.sweep);
    if (status == EXIT_DONE)
        status = line_up(&bench);
    if (status == EXIT_DONE)
        status = run_with_plot(&bench);

    const Status closed = bench.stock ? stock_close(bench.stock) : status_ok;

    if (!is_ok(closed)) {
        fprintf(stderr, "triflame: %s\n", closed.cause);
        status = EXIT_REFUSED;
    }
    free(bench.sweep.runs);
    if (is_object(bench.given))
        FLA_Obj_free(&bench.given);
    return status;
}
