#include "netlib/call.h"

#include <stdatomic.h>

#include "base/address_space.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/overlap.h"
#include "netlib/library.h"

static void copy_output(const FortranCall *call, Tile from, Tile to)
{
    const size_t size = type_size(from.type);

    if (!call->is_reversed) {
        tile_copy(call->band, from, to);
        return;
    }
    for (dim_t i = 0; i < from.m; i++)
        memcpy(tile_address(tile_row(to, i)), tile_address(tile_row(from, from.m - 1 - i)), size);
}

SELDOM static FLA_Error run_on_copy(const FortranCall *call, const Step *step, Resources resources)
{
    const Tile copy = tile_packed(call->type, call->given.m, call->given.n,
                                  library_allocate(tile_bytes(call->given)));

    if (!copy.memory)
        return FLA_OUT_OF_MEMORY;
    copy_output(call, call->given, copy);

    const FLA_Error status = library_run(step, &(DropInCall){resources, copy, call->band});

    if (status >= FLA_SUCCESS)
        copy_output(call, copy, call->given);
    free(copy.memory);
    return status;
}

static bool fits_32_bits(const Tile *A)
{
    return !A || (A->m <= INT_MAX && A->n <= INT_MAX && (A->n == 1 || A->cs <= INT_MAX));
}

/*
 * Fortran may keep the output in a part of the input's rectangle that is not referenced. The
 * library scales the column of a subnormal pivot in place, which a failure would leave behind.
 */
static bool needs_copy(const FortranCall *call, const Step *step)
{
    return call->is_reversed || (step->A && tiles_overlap(*step->A, call->given) != DISJOINT) ||
           (step->kind == TRINV && step->is.diag == FLA_NONUNIT_DIAG &&
            tile_has_tiny_pivot(call->given));
}

/* After an error, the output is as it was. */
static FLA_Error run_in_library(const FortranCall *call, const Step *step)
{
    if (!fits_32_bits(step->A) || !fits_32_bits(&call->given))
        return FLA_SIZE_TOO_LARGE;
    if (!library_open())
        return FLA_FAILURE;

    const bool is_copied = needs_copy(call, step);
    FLA_Error status = FLA_FAILURE;

    for (Resources allowed = ANY_RESOURCES; status < FLA_SUCCESS && allowed < RESOURCE_LEVELS;
         allowed++)
        status = is_copied ? run_on_copy(call, step, allowed)
                           : library_run(step, &(DropInCall){allowed, call->given, call->band});
    return status;
}

/* Each argument fills one word, and a routine ignores those after its last. Every length is 1. */
static void call_fortran(void *routine, const void *const arguments[], size_t count)
{
    typedef uintptr_t Word;
    typedef void Routine(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                         Word, Word, Word);
    Word w[15]; /* trsm has the most arguments, with the lengths of its four letters. */

    for (size_t k = 0; k < sizeof w / sizeof *w; k++)
        w[k] = k < count ? (Word)arguments[k] : 1;
    ((Routine *)routine)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                         w[12], w[13], w[14]);
}

/*
 * LAPACK's potri leaves a large residual from an upper factor. So the next LAPACK gets a transposed
 * copy, which is a lower factor. Returns false if there is no memory for the copy.
 */
static bool run_lower_potri(FortranCall *call, void *potri)
{
    const Band lower = triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG);
    const Tile L = tile_transposed(call->given);
    const Tile copy = tile_packed(L.type, L.m, L.n, malloc(tile_bytes(L)));
    const void *order = address_at(call, 2);

    if (!copy.memory)
        return false;
    tile_copy(lower, L, copy);
    call_fortran(potri, (const void *[]){"L", order, copy.memory, order, call->info}, 5);
    tile_copy(lower, copy, L);
    free(copy.memory);
    call->status = (FLA_Error)read_integer(call->host, call->info) - 1;
    return true;
}

/* The next BLAS may be OpenBLAS, which hangs where it has no room for a buffer. */
SELDOM static void fall_back(FortranCall *call, const Step *step)
{
    const size_t copy_bytes = step->transposes_output ? tile_bytes(call->given) : 0;
    const bool has_room = free_address_space() > 2 * OPENBLAS_BUFFER_BYTES + copy_bytes;
    void *next = !call->computed_by && has_room ? next_routine(call->host, call->symbol) : NULL;

    call->next = step->transposes_output ? NULL : next;
    call->is_complete = call->next || (next && run_lower_potri(call, next));
    call->computed_by = call->is_complete ? "the next BLAS" : "plain loops";
    if (!call->is_complete)
        call->status = run_by_loops(step, call->given, call->is_reversed);
}

void call_run(FortranCall *call, const Step *step)
{
    if (call->illegal || call->status != FLA_SUCCESS || call->is_complete ||
        tile_is_empty(call->given))
        return;
    require(call, call->position, call->given.memory && (!step->A || step->A->memory));
    if (call->illegal)
        return;

    const FLA_Error status = run_in_library(call, step);

    if (status < FLA_SUCCESS) {
        fall_back(call, step);
        return;
    }
    call->status = status;
    call->computed_by = "Triflame";
}

static bool logs_calls(void)
{
    static enum {
        UNKNOWN,
        NO,
        YES
    } _Atomic answer;

    if (answer == UNKNOWN) {
        const char *text = getenv("TRIFLAME_LOG_CALLS");

        answer = text && text[0] && strcmp(text, "0") != 0 ? YES : NO;
    }
    return answer == YES;
}

void call_routine(FortranRoutine *routine, FortranCall *call)
{
    routine(call);
    if (logs_calls())
        fprintf(stderr, "triflame: %s, %lu x %lu, %d-bit integers: %s\n", call->symbol,
                call->given.m, call->given.n, call->host.is_ilp64 ? 64 : 32,
                call->computed_by ? call->computed_by : "nothing to compute");
    if (call->illegal)
        tell_xerbla(call->host, call->symbol, call->illegal);
    if (call->next)
        call_fortran(call->next, call->arguments, call->argument_count);
    else if (call->info)
        write_integer(call->host, call->info, call->illegal ? -call->illegal : call->status + 1);
}
