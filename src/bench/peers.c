#include "bench/peers.h"

#include "cli/cli.h"

/* A loop over the members of a batch runs on one thread. */
static int match_threads(const Options *options, BlasLibrary *library)
{
    return blas_library_set_threads(library,
                                    times_batches(options) ? 1 : FLASH_Queue_get_num_threads());
}

void match_peer_threads(const Options *options)
{
    for (unsigned k = 0; k < MAX_LIBRARIES; k++) {
        if (blas_libraries[k].handle)
            match_threads(options, &blas_libraries[k]);
    }
}

static void print_threads(const Options *options, BlasLibrary *library)
{
    const bool varies = options->parameter_lists[THREADS] && !times_batches(options) &&
                        blas_library_follows_threads(library);
    const int threads = varies ? 0 : match_threads(options, library);

    if (threads > 0)
        printf("threads: %d\n", threads);
    else
        printf("threads: %s\n",
               varies ? "as in each row" : "its own choice, which it does not tell");
}

/* A name such as libblas.so.3 says little, so this shows where the routines really are. */
static void print_files(const BlasLibrary *library)
{
    const Text blas = blas_library_file_of(library, "dgemm");
    const Text lapack = blas_library_file_of(library, "dpotrf");

    printf("           %s, %d-bit integers", blas.chars, library->has_wide_integers ? 64 : 32);
    if (!lapack.chars[0])
        printf(", no LAPACK");
    else if (strcmp(blas.chars, lapack.chars) != 0)
        printf(", with %s", lapack.chars);
    putchar('\n');
}

/* It is called by its first file's name, or as it was typed if an earlier peer has that name. */
static const Implementation *named_implementation(const Sweep *sweep, unsigned library)
{
    static Implementation implementations[MAX_LIBRARIES];
    static Text files[MAX_LIBRARIES];
    const char *typed = sweep->options->libraries[library - 1].chars;
    Implementation *implementation = &implementations[library];

    take_item(&(const char *){typed}, ':', &files[library]);
    *implementation = openblas_implementation;
    implementation->library = library;
    implementation->name = basename(files[library].chars);
    for (unsigned k = 0; k < sweep->implementations.count; k++) {
        if (strcmp(sweep->implementations.at[k]->name, implementation->name) == 0)
            implementation->name = typed;
    }
    implementation->title = implementation->name;
    return implementation;
}

static int add_libraries(Sweep *sweep)
{
    const Options *options = sweep->options;
    Implementations *list = &sweep->implementations;
    Status status = status_ok;

    if (options->wants_openblas && options->memory == ON_DEVICE)
        status = (Status){FLA_FAILURE, "it cannot work on device memory"};
    else if (options->wants_openblas)
        status = blas_library_load(&blas_libraries[0], OPENBLAS_LIBRARY);
    if (!is_ok(status))
        printf("peer       no OpenBLAS: %s\n", status.cause);
    for (unsigned k = 0; k < options->library_count; k++) {
        status = blas_library_load(&blas_libraries[1 + k], options->libraries[k].chars);
        if (!is_ok(status))
            return command_error("cannot use %s as a peer: %s", options->libraries[k].chars,
                                 status.cause);
    }
    for (unsigned k = 0; k < MAX_LIBRARIES; k++) {
        if (!blas_libraries[k].handle)
            continue;

        const Implementation *peer = k ? named_implementation(sweep, k) : &openblas_implementation;

        list->at[list->count++] = peer;
        blas_library_start(&blas_libraries[k]);
        printf("peer       %s, ", peer->title);
        print_threads(options, &blas_libraries[k]);
        if (k > 0)
            print_files(&blas_libraries[k]);
    }
    return EXIT_DONE;
}

int choose_implementations(Sweep *sweep, const CudaPeer *cuda, const char *note)
{
    const Options *options = sweep->options;
    Implementations *list = &sweep->implementations;

    list->methods = options->methods;
    list->at[list->count++] = &triflame_implementation;
    if (options->wants_cuda)
        printf("peer       %s%s\n", cuda ? "" : "no cuBLAS/cuSOLVER: ", note);
    if (options->wants_cuda && cuda)
        list->at[list->count++] =
            options->memory == ON_DEVICE ? &cuda->on_device : &cuda->with_copies;
    if (add_libraries(sweep) != EXIT_DONE)
        return EXIT_REFUSED;
    if (options->wants_loop) {
        printf("peer       Triflame's single calls in a loop");
        if (options->memory == ON_DEVICE)
            printf(", over at most %lu members, with its time scaled to the batch",
                   loop_implementation.most_device_members);
        putchar('\n');
        list->at[list->count++] = &loop_implementation;
    }
    return EXIT_DONE;
}
