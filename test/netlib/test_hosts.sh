#!/usr/bin/env bash
# The limits that a job is given, on threads, processors and memory, and hosts with 64-bit integers.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
triflame=$TRIFLAME_BUILD/bin/triflame
system=/usr/lib/$(uname -m)-linux-gnu
unset OPENBLAS_NUM_THREADS
export TRIFLAME_DEVICES=cpu

# Builds a program whose only BLAS is the drop-in, with these options.
build_host() {
    cc -D_GNU_SOURCE "$TRIFLAME_SOURCE/test/netlib/host_program.c" -Wl,--no-as-needed "$drop_in" \
        -Wl,-rpath,"$TRIFLAME_BUILD/lib" "$@" -o host
}

# threads_of_library [SETTING...]
threads_of_library() {
    env "$@" "$triflame" info | awk '$1 == "threads" { print $2 }'
}

needs_two_cores() {
    cores=$(threads_of_library)
    ((cores > 1)) || skip "there is one core"
}

use_openblas() {
    [[ -e $system/openblas-$1/libopenblas.so.0 ]] || skip "libopenblas0-$1 is not installed"
    export LD_LIBRARY_PATH=$system/openblas-$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# has_threads COUNT ORDER [SETTING...]
has_threads() {
    env "${@:3}" ./host "$2" >out || fail "with ${*:3}, the answer or the affinity is wrong"
    [[ $(cut -d ' ' -f 1 out) == "$1" ]] || fail "with ${*:3}: $(cat out), not $1 threads"
}

# Order 120 goes straight to a kernel.
the_drop_in_obeys_thread_limits() {
    local order
    needs_two_cores
    build_host
    for order in 120 600; do
        has_threads 1 $order OMP_NUM_THREADS=1
        has_threads 1 $order OMP_NUM_THREADS=1,4
        has_threads 1 $order OPENBLAS_NUM_THREADS=1
        has_threads 1 $order OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=2
        has_threads 1 $order TRIFLAME_NUM_THREADS=1
    done
    has_threads 2 600 OPENBLAS_NUM_THREADS=2
    has_threads 3 600 OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 TRIFLAME_NUM_THREADS=3
    has_threads "$cores" 600 OPENBLAS_NUM_THREADS=0 OMP_NUM_THREADS=many
}

the_library_obeys_only_openmp() {
    needs_two_cores
    [[ $(threads_of_library OMP_NUM_THREADS=1) == 1 ]]
    [[ $(threads_of_library OMP_NUM_THREADS=9999) == "$cores" ]]
    [[ $(threads_of_library OPENBLAS_NUM_THREADS=1) == "$cores" ]]
    [[ $(threads_of_library OMP_NUM_THREADS=1 TRIFLAME_NUM_THREADS=3) == 3 ]]
}

uses_the_whole_job_when_bound() {
    local binding first
    first=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    for binding in OMP_PROC_BIND=true OMP_PLACES=cores OMP_PLACES=threads; do
        has_threads "$cores" 600 $binding
        (($(cut -d ' ' -f 2 out) > 1)) || fail "with $binding, all threads share one processor"
        has_threads 1 600 $binding taskset -c "$first"
    done
}

binding_in_an_openmp_program_leaves_every_core() {
    needs_two_cores
    build_host -fopenmp || skip "cc has no OpenMP"
    uses_the_whole_job_when_bound
}

binding_by_openblas_leaves_every_core() {
    needs_two_cores
    use_openblas openmp
    build_host
    uses_the_whole_job_when_bound
    [[ $(threads_of_library OMP_PROC_BIND=true) == "$cores" ]]
}

# limited OPTION KILOBYTES COMMAND...
limited() {
    (ulimit "$1" "$2" && timeout 60 "${@:3}") >out 2>err
}

never_hangs_for_memory() {
    local limit status=0
    build_host
    {
        printf '%s\n' '%%MatrixMarket matrix coordinate real general' '300 300 300'
        seq 300 | awk '{ print $1, $1, $1 }'
    } >A.mtx
    for limit in -v:{40,150,250,300,400,550,700,1000}000 -d:{100,300,600}000; do
        limited "${limit%:*}" "${limit#*:}" ./host 300 || fail "ulimit $limit: $(cat err)"
        status=0
        limited "${limit%:*}" "${limit#*:}" "$triflame" inv A.mtx -o X.npy || status=$?
        ((status == 0)) || grep -q 'out of memory' err || fail "ulimit $limit: $status, $(cat err)"
    done
    limited -v 400000 "$triflame" inv A.mtx -o X.npy
    grep -q '(1 thread)' out err || fail "$(cat out err)"
    limited -v 400000 "$triflame" bench trinv --sizes 200 --peers openblas || (($? <= 2))
}

builds=()
for build in pthread openmp serial; do
    eval "the_${build}_build_never_hangs_for_memory() { use_openblas $build; never_hangs_for_memory; }"
    builds+=("the_${build}_build_never_hangs_for_memory")
done

# The program's OpenBLAS maps its buffer at its first product, which comes after the drop-in's call.
# The block size keeps that call from the drop-in's loops, which would load no OpenBLAS.
the_programs_own_openblas_is_left_room_for_its_buffer() {
    local limit
    use_openblas pthread
    cat >main.c <<'END'
void dpotrf_(), dgemm_();
static double a[200 * 200], c[200 * 200];
int main(void)
{
    int n = 200, one = 1, info = 9;

    a[0] = 4;
    dpotrf_("L", &one, a, &one, &info, 1L);
    dgemm_("N", "N", &n, &n, &n, a, a, &n, a, &n, a, c, &n, 1L, 1L);
    return c[0] != 8 || info != 0;
}
END
    cc -std=gnu11 main.c -l:libopenblas.so.0 -o host
    for limit in {250..450..25}000; do
        limited -v "$limit" env OPENBLAS_NUM_THREADS=1 TRIFLAME_BLOCK_SIZE=8 LD_PRELOAD="$drop_in" ./host ||
            fail "ulimit -v $limit: $(cat err)"
    done
}

# No copy of OpenBLAS fits in so small a file.
the_shared_openblas_serves_where_no_copy_can_be_made() {
    build_host
    limited -f 1 env TRIFLAME_NUM_THREADS=2 ./host 600
    grep -q 'warning: OpenBLAS: no private copy' err
}

# Each thread that the shared OpenBLAS starts as it is loaded has a stack of this size.
large_stacks_give_an_error_where_no_copy_can_be_made() {
    local status=0
    use_openblas pthread
    printf '%s\n' '%%MatrixMarket matrix array real general' '1 1' 4 >A.mtx
    build_host
    ulimit -f 20000 -s 1000000 || skip "the stack cannot be so large"
    limited -v 900000 "$triflame" inv A.mtx -o X.npy || status=$?
    ((status == 0)) || grep -q 'out of memory' err || fail "$status, $(cat err)"
    limited -v 900000 ./host 300 || fail "$(cat err)"
}

# Writes calls.c, whose function `check` gives 0 if every answer is right. INT is the integer type.
write_calls() {
    cat >calls.c <<'END'
#include <stdlib.h>
#define I(value) (&(INT){value})
void dpotrf_(), dtrsv_(), dtrtri_(), dposv_(), dgesv_(), dgetrs_(), dgetri_(), cblas_dtrsv();
static int check_pivots(void)
{
    double a[] = {1, 4, 2, 4}, b[] = {5, 12}, c[] = {9, 10}, u[] = {2, 1, -7, 4}, x[] = {8, 4}, work[2];
    INT ipiv[] = {-999, -999, -999}, info[] = {-999, -999, -999};

    dgesv_(I(2), I(1), a, I(2), ipiv, b, I(2), &info[0]);
    dgetrs_("T", I(2), I(1), a, I(2), ipiv, c, I(2), &info[1], 1L);
    dgetri_(I(2), a, I(2), ipiv, work, I(2), &info[2]);
    cblas_dtrsv(101, 121, 111, 131, (INT)2, u, (INT)2, x, (INT)-1);
    return ipiv[0] != 2 || ipiv[1] != 2 || ipiv[2] != -999 || info[0] || info[1] || info[2] ||
           b[0] != 1 || b[1] != 2 || c[0] != 1 || c[1] != 2 || a[0] != -1 || a[3] != -0.25 ||
           x[0] != 2 || x[1] != 1;
}
int check(void)
{
    double a[] = {4, 2, -7, 10}, x[] = {7, 2}, b[] = {1, 1, 1, 1}, c = 4, d = 8;
    INT info[] = {-999, -999, -999, -999, -999};

    dpotrf_("L", I(2), a, I(2), &info[0], 1L);
    dtrsv_("L", "N", "N", I(2), a, I(2), x, I(-1), 1L, 1L, 1L);
    dpotrf_("U", I(2), b, I(2), &info[1], 1L);
    dposv_("L", I(1), I(1), &c, I(1), &d, I(1), &info[2], 1L);
    /* The low half of this order is 1. */
    dtrtri_("L", "N", I(sizeof(INT) == 8 ? 1 - (1L << 32) : -1), a, I(2), &info[3], 1L, 1L);
    return a[0] != 2 || a[1] != 1 || a[3] != 3 || x[0] != 2 || x[1] != 1 || d != 2 ||
           info[0] != 0 || info[1] != 2 || info[2] != 0 || info[3] != -3 || info[4] != -999 ||
           check_pivots();
}
END
    [[ -e $system/libopenblas64.so.0 ]] || skip "libopenblas64-0-pthread is not installed"
}

a_program_may_have_64_bit_integers() {
    write_calls
    cat >main.c <<'END'
#include <sys/mman.h>
int check(void);
void dtrsv_();
int main(void)
{
    /* The low half of this leading dimension is 1. */
    long n = 2, one = 1, lda = (1L << 32) + 1;
    double x[] = {4, 8}, *a = mmap(0, 8 * (lda + 2), 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (a == MAP_FAILED)
        return 77;
    a[0] = 2, a[lda] = 1, a[lda + 1] = 4;
    dtrsv_("U", "N", "N", &n, a, &lda, x, &one, 1L, 1L, 1L);
    return check() || x[0] != 1 || x[1] != 2;
}
END
    cc -std=gnu11 -DINT=long main.c calls.c -l:libopenblas64.so.0 -o wide
    LD_PRELOAD=$drop_in TRIFLAME_LOG_CALLS=1 ./wide 2>err || {
        (($? != 77)) || skip "32 GB of addresses cannot be mapped"
        fail "$(cat err)"
    }
    grep -q 'dpotrf_, 2 x 2, 64-bit integers: Triflame' err

    # The same in the library, and in the next LAPACK.
    LD_PRELOAD=$drop_in TRIFLAME_LOG_CALLS=1 TRIFLAME_BLOCK_SIZE=1 ./wide 2>err || fail "$(cat err)"
    [[ $(grep -cE '(gesv_|getr[si]_|cblas_dtrsv), .*64-bit integers: Triflame' err) == 4 ]]
    cp "$drop_in" .
    cc -shared -x c /dev/null -o libtriflame.so.0
    LD_PRELOAD=$PWD/libtriflame_netlib.so TRIFLAME_LOG_CALLS=1 ./wide 2>err || fail "$(cat err)"
    [[ $(grep -cE '(gesv_|getr[si]_|cblas_dtrsv), .*64-bit integers: the next BLAS' err) == 4 ]]
}

# As in Python, each module is loaded into a scope of its own.
modules_may_differ_in_their_integers() {
    write_calls
    cc -std=gnu11 -shared -fPIC -DINT=long calls.c -l:libopenblas64.so.0 -o wide.so
    cc -std=gnu11 -shared -fPIC -DINT=int calls.c -l:libopenblas.so.0 -o narrow.so
    cat >main.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    int wrong = 0;
    while (*++argv)
        wrong |= ((int (*)(void))dlsym(dlopen(*argv, RTLD_NOW), "check"))();
    return wrong;
}
END
    cc main.c -ldl -o loader
    LD_PRELOAD=$drop_in ./loader ./wide.so ./narrow.so ./wide.so
    LD_PRELOAD=$drop_in ./loader ./narrow.so ./wide.so ./narrow.so
}

# build_tail_caller NAME INTEGER BLAS BODY [OPTION...]: `factor` is optimized into a jump.
build_tail_caller() {
    echo "void dpotrf_(); void factor(char *uplo, $2 *n, double *a, $2 *info) { $4 }" |
        cc -std=gnu11 -O2 -shared -fPIC -x c - "-l:$3" "${@:5}" -o "$1.so"
}

# Calls `factor` in each module in turn, from a program with no BLAS. The wide ones are named w*.
calls_from_outside() {
    cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    while (*++argv) {
        long n = 1;
        int info[2] __attribute__((aligned(8))) = {-7, -7};
        double a = 4;
        char uplo = 'L';

        ((void (*)())dlsym(dlopen(*argv, RTLD_NOW), "factor"))(&uplo, &n, &a, info);
        if (a != 2 || info[0] != 0 || info[1] != (argv[0][2] == 'w' ? 0 : -7))
            return printf("%s: info is %d %d\n", *argv, info[0], info[1]);
    }
}
END
    cc -std=gnu11 main.c -ldl -o loader
    LD_PRELOAD=$drop_in ./loader "$@"
}

a_tail_call_keeps_the_integers_of_its_module() {
    write_calls
    build_tail_caller wide long libopenblas64.so.0 'dpotrf_("L", n, a, n, info);'
    build_tail_caller narrow int libopenblas.so.0 'dpotrf_("L", n, a, n, info);'
    calls_from_outside ./narrow.so ./wide.so ./narrow.so
    calls_from_outside ./wide.so ./narrow.so ./wide.so
}

a_tail_call_may_pass_on_every_argument() {
    local option call='dpotrf_(uplo, n, a, n, info);'
    [[ $(uname -m) == x86_64 ]] || skip "the drop-in decodes only x86-64"
    write_calls
    build_tail_caller wide_caller long libopenblas64.so.0 "$call" -O0
    build_tail_caller narrow_caller int libopenblas.so.0 "$call" -O0
    for option in -fplt -fno-plt -Wl,-z,ibtplt; do
        build_tail_caller wide long libopenblas64.so.0 "$call" $option
        build_tail_caller narrow int libopenblas.so.0 "$call" $option
        calls_from_outside ./narrow_caller.so ./wide.so
        calls_from_outside ./wide_caller.so ./narrow.so
    done
}

run_tests the_drop_in_obeys_thread_limits the_library_obeys_only_openmp \
    binding_in_an_openmp_program_leaves_every_core binding_by_openblas_leaves_every_core \
    "${builds[@]}" the_programs_own_openblas_is_left_room_for_its_buffer \
    the_shared_openblas_serves_where_no_copy_can_be_made \
    large_stacks_give_an_error_where_no_copy_can_be_made \
    a_program_may_have_64_bit_integers modules_may_differ_in_their_integers \
    a_tail_call_keeps_the_integers_of_its_module a_tail_call_may_pass_on_every_argument
