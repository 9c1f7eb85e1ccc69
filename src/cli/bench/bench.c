#include "cli/bench/bench.h"

#include <errno.h>

#include "base/module.h"
#include "base/object.h"
#include "base/settings.h"
#include "cli/bench/given.h"
#include "cli/bench/report.h"
#include "cli/cli.h"
#include "kernels/cpu/openblas.h"

typedef struct Bench {
    const Options *options;
    const Tile *given; /* NULL for random matrices */
    const Memory *memory;
    Lineup lineup;
    FILE *csv; /* or NULL */
} Bench;

/* The note describes the peer or, if it is NULL, says why. */
static const CudaPeer *open_cuda_peer(char *note, size_t size)
{
    const Settings *chosen = settings();

    if (chosen->devices == DEVICES_NONE) {
        snprintf(note, size, "TRIFLAME_DEVICES is cpu");
        return NULL;
    }

    const CudaPeer *peer = module_symbol("bench_cuda", CUDA_PEER_SYMBOL_NAME, note, size);

    if (!peer)
        return NULL;

    const Status status =
        peer->open(chosen->device_count > 0 ? chosen->device_indices[0] : 0, note, size);

    if (is_ok(status))
        return peer;
    snprintf(note, size, "%s", status.cause);
    return NULL;
}

/* Chooses the memory and the contenders, and describes them. */
static int line_up(Bench *bench)
{
    const Options *options = bench->options;
    const Status blas = openblas_load();
    Lineup *lineup = &bench->lineup;
    char note[512] = "";
    const CudaPeer *cuda =
        options->wants_cuda || options->wants_pinned ? open_cuda_peer(note, sizeof note) : NULL;

    if (!is_ok(blas)) {
        fprintf(stderr, "triflame: %s\n", blas.cause);
        return EXIT_REFUSED;
    }
    if (options->wants_pinned && !cuda) {
        fprintf(stderr, "triflame: --memory pinned needs a CUDA device: %s\n", note);
        return EXIT_REFUSED;
    }
    bench->memory = options->wants_pinned ? &cuda->pinned_memory : &pageable_memory;

    print_machine();
    lineup->contenders[lineup->count++] = &triflame_contender;
    if (options->wants_cuda) {
        printf("peer       %s%s\n", cuda ? "" : "no cuBLAS/cuSOLVER: ", note);
        if (cuda)
            lineup->contenders[lineup->count++] = &cuda->contender;
    }
    if (options->wants_openblas) {
        printf("peer       OpenBLAS, threads: %d\n", match_openblas_threads());
        lineup->contenders[lineup->count++] = &openblas_contender;
    }
    printf("matrix     %s\n", bench->given ? options->matrix_path : "random, well conditioned");
    return EXIT_DONE;
}

static void start_complaint(const Workload *workload)
{
    fprintf(stderr, "triflame: %s, n = %lu: ", workload->operation->name, workload->is.n);
}

/* Says what is wrong with a score, if anything, and returns the exit status that it calls for. */
static int judge(const Contender *contender, const Workload *workload, const Score *score)
{
    const FLA_Error code = score->status.code;

    if (score->is_right)
        return EXIT_DONE;
    start_complaint(workload);
    if (code == FLA_SUCCESS)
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

static int race_and_report(const Bench *bench, const Workload *workload)
{
    const Lineup *lineup = &bench->lineup;
    const Outcome outcome = race(lineup, workload, (unsigned)bench->options->repeats);
    int status = EXIT_DONE;

    print_row(lineup, workload, &outcome);
    if (bench->csv)
        write_csv_rows(bench->csv, lineup, workload, &outcome);
    for (unsigned c = 0; c < lineup->count; c++)
        status = worse(status, judge(lineup->contenders[c], workload, &outcome.scores[c]));
    return status;
}

static int run_operation(const Bench *bench, OperationIndex index)
{
    const Options *options = bench->options;
    Case asked = options->asked;
    int status = EXIT_DONE;

    asked.type = asked.type ? asked.type : FLA_DOUBLE;
    asked.uplo = asked.uplo ? asked.uplo : FLA_LOWER_TRIANGULAR;
    for (unsigned k = 0; k < options->size_count; k++) {
        Workload workload;

        asked.n = options->sizes[k];

        Status memory = workload_create(index, asked, bench->given, bench->memory, &workload);

        if (k == 0)
            print_heading(&bench->lineup, &workload);
        if (is_ok(memory))
            status = worse(status, race_and_report(bench, &workload));
        memory = first_error(memory, workload_free(&workload));
        if (!is_ok(memory)) {
            start_complaint(&workload);
            fprintf(stderr, "%s\n", memory.cause);
            status = EXIT_REFUSED;
        }
    }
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

static int run(const Options *options, const Tile *given)
{
    Bench bench = {.options = options, .given = given};
    int status = line_up(&bench);

    if (status != EXIT_DONE)
        return status;
    if (options->csv_path) {
        bench.csv = fopen(options->csv_path, "w");
        if (!bench.csv)
            return refuse_csv(options->csv_path);
        write_csv_heading(bench.csv);
    }
    for (unsigned k = 0; k < options->operation_count; k++)
        status = worse(status, run_operation(&bench, options->operations[k]));
    return bench.csv && !close_csv(bench.csv) ? refuse_csv(options->csv_path) : status;
}

int bench_command(int argc, char **argv)
{
    Options options;
    FLA_Obj A;
    int status = read_options(argc, argv, &options);

    if (status != EXIT_DONE)
        return status;
    if (options.wants_help) {
        fputs(bench_help, stdout);
        return EXIT_DONE;
    }
    if (!options.matrix_path)
        return run(&options, NULL);

    status = read_given_matrix(&options, &A);
    if (status == EXIT_DONE) {
        const Tile given = tile_of(A);

        status = run(&options, &given);
        FLA_Obj_free(&A);
    }
    return status;
}
