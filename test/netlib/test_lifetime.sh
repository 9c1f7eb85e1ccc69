#!/usr/bin/env bash
# One thread forks or exits while another is in the drop-in or the library.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
export TRIFLAME_DEVICES=cpu TRIFLAME_NUM_THREADS=2

# build SOURCE LIBRARY [OPTION...]
build() {
    cc -D_GNU_SOURCE -I"$TRIFLAME_SOURCE/include" -pthread -rdynamic "$1" "$TRIFLAME_BUILD/lib/$2" \
        -Wl,-rpath,"$TRIFLAME_BUILD/lib" -ldl "${@:3}" -o program
}

# The private copy of OpenBLAS is loaded from /proc.
a_fork_waits_for_the_drop_in_to_load() {
    local name
    build "$TRIFLAME_SOURCE/test/netlib/fork_program.c" libtriflame_netlib.so
    for name in libtriflame.so /proc/ ''; do
        ./program "$name" || fail "with a fork at '$name'"
    done
}

a_fork_waits_for_the_library_to_load_openblas() {
    local name
    build "$TRIFLAME_SOURCE/test/netlib/fork_program.c" libtriflame.so -DLINKS_LIBRARY
    for name in /proc/ ''; do
        ./program "$name" || fail "with a fork at '$name'"
    done
}

# The C library flushes its streams after all destructors, when other threads may still be running.
calls_work_until_the_very_end_of_exit() {
    cat >main.c <<'END'
#include <stdio.h>
#include <string.h>
#include <unistd.h>
void dpotrf_(const char *uplo, int *n, double *a, int *lda, int *info);
static int factors(void)
{
    static double a[100 * 100];
    int n = 100, info = 9;

    for (int k = 0; k < n; k++)
        a[k * n + k] = 4;
    dpotrf_("L", &n, a, &n, &info);
    return info == 0 && a[0] == 2;
}
/* OpenBLAS's destructor would unmap the buffer that such a thread is using. */
static long mapped_pages(void)
{
    long pages = 0;

    return fscanf(fopen("/proc/self/statm", "r"), "%ld", &pages) == 1 ? pages : 0;
}
static long before;
static ssize_t flush(void *cookie, const char *text, size_t size)
{
    _exit(mapped_pages() < before || !factors());
}
int main(void)
{
    fputs("last", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush}));
    before = factors() ? mapped_pages() : 1L << 62;
    return 3;
}
END
    build main.c libtriflame_netlib.so
    ./program
}

run_tests a_fork_waits_for_the_drop_in_to_load a_fork_waits_for_the_library_to_load_openblas \
    calls_work_until_the_very_end_of_exit
