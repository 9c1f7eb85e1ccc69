#!/usr/bin/env bash
# OpenBLAS has other kernels, with other faults, for processors unlike this one.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

# keeps_within_operands KERNELS FLAG: the processor needs that flag to run them.
keeps_within_operands() {
    local program=$TRIFLAME_BUILD/test/blas/test_addresses
    grep -qw "$2" /proc/cpuinfo || skip "this processor has no $2"
    [[ -x $program ]] || skip "test_addresses is not built"
    OPENBLAS_CORETYPE=$1 "$program"
}

# OpenBLAS also falls back to these on a processor newer than itself.
with_sse3() {
    keeps_within_operands Prescott pni
}

with_avx2() {
    keeps_within_operands Haswell avx2
}

with_avx512() {
    keeps_within_operands SkylakeX avx512vl
}

run_tests with_sse3 with_avx2 with_avx512
