#!/usr/bin/env bash
# test_openblas again, with the builds that Debian offers beside its usual one.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

passes_with() {
    local folder program=$TRIFLAME_BUILD/test/backends/test_openblas
    folder=/usr/lib/$(uname -m)-linux-gnu/openblas-$1
    [[ -e $folder/libopenblas.so.0 ]] || skip "libopenblas0-$1 is not installed"
    export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    "$TRIFLAME_BUILD/bin/triflame" info >facts
    grep -q "$2" facts || skip 'configure was given the path of another OpenBLAS'
    "$program"
}

the_openmp_build_works() {
    passes_with openmp USE_OPENMP
}

the_serial_build_works() {
    passes_with serial SINGLE_THREADED
}

run_tests the_openmp_build_works the_serial_build_works
