/* The log of calls, and the handlers of bad arguments. */
#include <dlfcn.h>

#include "base/fork.h"
#include "netlib/call.h"
#include "netlib/names.h"

typedef void Xerbla(const char *name, const void *position, size_t name_length);
typedef void CblasXerbla(int64_t position, const char *name, const char *format, ...);

/* These references also make the linker export the handlers of a program that links the drop-in. */
#define OPTIONAL extern __attribute__((weak, visibility("default")))
OPTIONAL Xerbla xerbla_, scipy_xerbla_, xerbla_64_, scipy_xerbla_64_;
OPTIONAL CblasXerbla cblas_xerbla, scipy_cblas_xerbla, cblas_xerbla64_, scipy_cblas_xerbla64_;

atomic_bool is_log_off;

static void *global_symbol(Host host, const char *symbol)
{
    const Name name = renamed(host, symbol);

    return dlsym(RTLD_DEFAULT, name.text);
}

/* Where none is globally visible, this lets the program go on, as OpenBLAS's does. */
static void tell_xerbla(Host host, const char *name, int position)
{
    Xerbla *const linked[NAMINGS] = {xerbla_, scipy_xerbla_, xerbla_64_, scipy_xerbla_64_};
    Xerbla *xerbla =
        linked[host.naming] ? linked[host.naming] : (Xerbla *)global_symbol(host, "xerbla_");

    if (xerbla)
        xerbla(name, INTEGER(host, position), strlen(name));
    else
        fprintf(stderr, "triflame: %.*s: argument %d is not valid\n", (int)strcspn(name, " "), name,
                position);
}

static void report_to_fortran(const FortranCall *call)
{
    char name[] = "      "; /* xerbla_ takes six capitals or blanks. */

    for (size_t k = 0; call->symbol[k] != '_'; k++)
        name[k] = (char)(call->symbol[k] - 'a' + 'A');
    tell_xerbla(call->host, name, call->illegal);
}

static bool lies_in_a_blas(Host host, const void *function)
{
    const Name idamax = renamed(host, "idamax_");
    Dl_info own;
    Dl_info blas;

    hold_off_forks();

    void *handle = dladdr(function, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const bool does =
        handle && dladdr(dlsym(handle, idamax.text), &blas) && blas.dli_fbase == own.dli_fbase;

    if (handle)
        dlclose(handle);
    allow_forks();
    return does;
}

/* The layout is argument 1, and the others follow it. */
static int cblas_position(const FortranCall *call)
{
    const bool is_swapped =
        call->interface == CBLAS_SWAPPED && (call->illegal == 5 || call->illegal == 6);

    return call->illegal == BAD_LAYOUT ? 1 : 1 + (is_swapped ? 11 - call->illegal : call->illegal);
}

/*
 * Netlib's handler exchanges the sizes itself while RowMajorStrg is set. A BLAS without that flag,
 * such as OpenBLAS, reports through xerbla_, and its own cblas_xerbla would end the program.
 */
static void report_to_cblas(const FortranCall *call)
{
    CblasXerbla *const linked[NAMINGS] = {cblas_xerbla, scipy_cblas_xerbla, cblas_xerbla64_,
                                          scipy_cblas_xerbla64_};
    const Host host = call->host;
    CblasXerbla *handler = linked[host.naming] ? linked[host.naming]
                                               : (CblasXerbla *)global_symbol(host, "cblas_xerbla");
    int *is_row_major = global_symbol(host, "RowMajorStrg");

    if (is_row_major)
        *is_row_major = 0;
    if (handler && (is_row_major || !lies_in_a_blas(host, (void *)handler)))
        handler(cblas_position(call), call->symbol, "");
    else
        tell_xerbla(host, call->symbol, cblas_position(call));
}

static bool logs_calls(void)
{
    static atomic_bool is_log_on;

    if (!is_log_on && !is_log_off) {
        const char *text = getenv("TRIFLAME_LOG_CALLS");

        *(text && text[0] && strcmp(text, "0") != 0 ? &is_log_on : &is_log_off) = true;
    }
    return is_log_on;
}

void report_call(const FortranCall *call)
{
    const Tile B = call->output.tile;
    const bool is_swapped = call->interface == CBLAS_SWAPPED;

    if (logs_calls())
        fprintf(stderr, "triflame: %s, %lu x %lu, %d-bit integers: %s\n",
                renamed(call->host, call->symbol).text, is_swapped ? B.n : B.m,
                is_swapped ? B.m : B.n, call->host.is_ilp64 ? 64 : 32,
                call->computed_by ? call->computed_by : "nothing to compute");
    if (call->illegal)
        (call->interface == FORTRAN ? report_to_fortran : report_to_cblas)(call);
}
