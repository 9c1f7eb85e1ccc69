#!/usr/bin/env bash
# The limits that a job is given, on threads, processors and memory.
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

run_tests the_drop_in_obeys_thread_limits the_library_obeys_only_openmp \
    binding_in_an_openmp_program_leaves_every_core binding_by_openblas_leaves_every_core \
    "${builds[@]}" the_programs_own_openblas_is_left_room_for_its_buffer \
    the_shared_openblas_serves_where_no_copy_can_be_made \
    large_stacks_give_an_error_where_no_copy_can_be_made
