#!/usr/bin/env bash
# Programs that use libtriflame_mpi as it is installed.
# shellcheck source=test/mpi/mpi.sh
source "$TRIFLAME_SOURCE/test/mpi/mpi.sh"

# compile SOURCE PACKAGES [FLAG...]
compile() {
    install_here
    pkg-config --cflags --libs "$2" | xargs cc -Wall -Werror -o program "${@:3}" "$TRIFLAME_SOURCE/$1"
}

# StarPU would end a program that has no home to write in, and talks unless it is told not to.
the_example_runs_silently_with_no_home() {
    compile examples/cluster_solve.c triflame-mpi
    mkdir temporary
    ranks 4 env HOME=/proc/none STARPU_NCPU=3 STARPU_SCHED=none TMPDIR="$PWD/temporary" \
        ./program 700 >out 2>errors
    grep -q '^Order 700 on 2 x 2 ranks, of which the first holds 384 x 384' out
    diff /dev/null errors
    find temporary -name 'triflame*' | diff /dev/null -
}

any_thread_level_serves() {
    compile test/mpi/host_program.c triflame-mpi
    for level in 0 1 2 3; do
        ranks $((level == 0 ? 5 : 2)) ./program $level 2>errors || fail "$(cat errors)"
        diff /dev/null errors
    done
}

the_programs_own_starpu_keeps_working() {
    compile test/mpi/host_program.c "triflame-mpi $STARPU_PACKAGE" -DWITH_STARPU
    export STARPU_HOME=$PWD STARPU_NCPU=1 STARPU_NOPENCL=0 STARPU_WORKERS_NOBIND=1 OCL_ICD_VENDORS=$PWD
    ranks 2 ./program 0
    ranks 2 ./program 1
}

# The benchmark checks each result, at sizes where the default blocks make several panels,
# and where several threads pack a message.
the_benchmark_runs() {
    needs_mpi
    for operation in spdinv trsm solve; do
        ranks 3 -x TRIFLAME_NUM_THREADS=3 "$TRIFLAME_BUILD/examples/time_cluster" memory $operation 1100 100 |
            grep received
    done
    pkg-config scalapack-openmpi || skip "ScaLAPACK is not installed"
    for operation in chol trinv; do
        ranks 2 "$TRIFLAME_BUILD/examples/time_cluster" speed $operation 600 1 7 | grep "^$operation.*x$"
    done
}

the_libraries_export_their_lists() {
    needs_mpi
    for library in libtriflame_mpi libtriflame_scalapack; do
        nm --defined-only --dynamic "$TRIFLAME_BUILD/lib/$library.so" | awk '{ print $3 }' |
            LC_ALL=C sort | diff "$TRIFLAME_SOURCE/test/install/$library.symbols" -
    done
}

the_core_needs_no_mpi() {
    readelf --dynamic "$TRIFLAME_BUILD"/lib/libtriflame{,_netlib}.so | grep NEEDED >needed
    grep -E 'mpi|starpu' needed && fail "a core library needs MPI"
    cc -M "$TRIFLAME_SOURCE/include/FLAME.h" | grep -E '\bmpi\.h' && fail "FLAME.h includes mpi.h"
    "$TRIFLAME_SOURCE/configure" --without-cuda --without-opencl PKG_CONFIG=false >out
    grep -q 'MPI libraries: no' out
    "$MAKE" -n all install >commands
    grep -E 'src/(mpi|scalapack)|libtriflame_mpi' commands && fail "the build uses MPI"
    "$TRIFLAME_SOURCE/configure" --without-cuda --without-opencl --with-mpi=absent >out 2>&1 &&
        fail "MPI was asked for, and configure went on without it"
    grep -q 'scripts/setup mpi' out
}

run_tests the_example_runs_silently_with_no_home any_thread_level_serves \
    the_programs_own_starpu_keeps_working the_benchmark_runs the_libraries_export_their_lists \
    the_core_needs_no_mpi
