#include "netlib/call.h"

#include <dlfcn.h>

#include "base/elements.h"
#include "base/overlap.h"

typedef void Xerbla(const char *name, const int *position, size_t name_length);

/* The reference also makes the linker export the xerbla_ of a program that links the drop-in. */
extern Xerbla xerbla_ __attribute__((weak, visibility("default")));

/* For a process whose BLAS is not globally visible. Like OpenBLAS's, it lets the program go on. */
static void default_xerbla(const char *name, const int *position, size_t name_length)
{
    (void)name_length;
    fprintf(stderr, "triflame: %.*s: argument %d is not valid\n", (int)strcspn(name, " "), name,
            *position);
}

static void tell_xerbla(const char *name, int position)
{
    Xerbla *host = xerbla_ ? xerbla_ : (Xerbla *)dlsym(RTLD_DEFAULT, "xerbla_");

    (host ? host : default_xerbla)(name, &position, strlen(name));
}

static void copy_reversed(Tile from, Tile to)
{
    const size_t size = type_size(from.type);
    const char *source = tile_address(from);
    char *target = tile_address(to);

    for (dim_t i = 0; i < from.m; i++)
        memcpy(target + i * to.rs * size, source + (from.m - 1 - i) * from.rs * size, size);
}

static void copy_output(const Call *call, Tile from, Tile to)
{
    if (call->is_reversed)
        copy_reversed(from, to);
    else
        tile_copy(call->band, from, to);
}

static bool prepare(Call *call, const Tile *input)
{
    call->library = triflame();
    if (!call->library)
        return false;

    /* Fortran may keep the output in a part of the input's rectangle that is not referenced. */
    if (!call->is_reversed && !(input && tiles_overlap(*input, call->given) != DISJOINT))
        return true;
    call->copy = call->library->allocate(tile_bytes(call->given));
    if (call->copy)
        copy_output(call, call->given, output_of(call));
    return call->copy != NULL;
}

bool call_begin(Call *call, const Tile *input)
{
    if (call->illegal || call->status != FLA_SUCCESS || tile_is_empty(call->given))
        return false;
    if (!prepare(call, input))
        call->status = FLA_FAILURE;
    return call->status == FLA_SUCCESS;
}

int call_end(Call *call)
{
    if (call->copy) {
        copy_output(call, output_of(call), call->given);
        free(call->copy);
    }
    if (call->status < FLA_SUCCESS) {
        tile_fill(call->band, (Scalar){NAN, NAN}, call->given);
        call->illegal = call->position;
    }
    if (!call->illegal)
        return call->status + 1;
    tell_xerbla(call->name, call->illegal);
    return -call->illegal;
}
