#!/usr/bin/env bash
# ScaLAPACK's own testers, and a Fortran program, through the drop-in. The log shows who computed.
# shellcheck source=test/mpi/mpi.sh
source "$TRIFLAME_SOURCE/test/mpi/mpi.sh"

testers=/usr/lib/$(cc -dumpmachine)/scalapack/openmpi-tests
drop_in=$TRIFLAME_BUILD/lib/libtriflame_scalapack.so

# tester PROGRAM: panels of 5 make the testers' small matrices take several steps.
tester() {
    needs_mpi
    [[ -x $testers/$1 ]] || skip "ScaLAPACK's testers are not installed"
    ranks 4 -x LD_PRELOAD="$drop_in" -x TRIFLAME_LOG_CALLS=1 -x TRIFLAME_BLOCK_SIZE=5 "$testers/$1" >out 2>log
}

# arrived SYMBOL COUNT
arrived() {
    local count
    count=$(grep -c "^triflame: $1, .*: Triflame$" log) || true
    ((count >= $2)) || fail "Triflame computed $count calls of $1, not $2: $(tail -n 5 log)"
}

# The testers exit with 0 whatever happens.
all_passed() {
    grep -E "^ *$1 tests completed and passed" out || fail "$(cat out)"
    grep -E '^ *0 tests completed and failed' out
    grep -E '^ *0 tests skipped' out
    grep -v ': Triflame$\|: ScaLAPACK, because the triangle is one block$' log | grep triflame && fail "a call was passed on"
    true
}

cholesky_testers_pass() {
    for case in s:L d:U c:U z:L; do
        printf '%s\n' "'LLT'" "'MPI'" "'LLT.out'" 6 "'${case#*:}'" 2 '4 17' 2 '2 5' 2 '1 9' 1 3 \
            3 '2 1 3' '2 4 1' 3.0 F >LLT.dat
        tester "x${case%:*}llt"
        all_passed 24
        arrived "p${case%:*}potrf_" 12
        arrived "p${case%:*}potrs_" 24
    done
}

# pdporfs calls the drop-in many times, around an estimator that branches on its own stack's contents.
refinement_and_condition_estimates_pass() {
    printf '%s\n' "'LLT'" "'MPI'" "'LLT.out'" 6 "'U'" 1 4 2 '2 3' 2 '1 3' 2 '1 3' 1 2 2 3.0 T >LLT.dat
    for type in s d; do
        tester "x${type}llt"
        all_passed 8
        arrived "p${type}potrs_" 50
    done
}

inverse_testers_pass() {
    printf '%s\n' "'INV'" "'MPI'" "'INV.out'" 6 4 "'UTR' 'LTR' 'UPD' 'LPD'" 2 '5 15' 2 '2 5' \
        3 '2 1 3' '2 4 1' 1.0 >INV.dat
    for type in s d c z; do
        tester "x${type}inv"
        all_passed 48
        arrived "p${type}trtri_" 24
        arrived "p${type}potri_" 24
    done
}

# Of the eight problems, the last starts inside a block. The tester also tries bad arguments.
# GEMM must run too: without it, the tester judges TRSM by a variable that it has never set.
trsm_input() {
    local name value=2.0 names=(GEMM SYMM SYRK SYR2K TRMM TRSM GEADD TRADD)
    [[ $1 == [SD] ]] || value='(2.0, -1.0)' names=(GEMM SYMM HEMM SYRK HERK SYR2K HER2K TRMM TRSM GEADD TRADD)
    printf '%s\n' "'PBLAS'" "'MPI'" "'out'" 6 F T 0 10 16.0 10 3 '2 1 3' '2 4 1' "$value" "$value" 8 \
        "'N' 'U' 'N' 'U' 'U' 'N' 'U' 'N'" "'L' 'L' 'L' 'L' 'R' 'R' 'R' 'R'" \
        "'N' 'T' 'C' 'N' 'T' 'C' 'N' 'N'" "'N' 'N' 'N' 'N' 'N' 'N' 'N' 'N'" \
        "'U' 'L' 'U' 'L' 'U' 'L' 'U' 'L'" '22 13 8 20 3 5 11 8' '23 1 7 21 9 14 11 8' '1 1 1 1 1 1 1 1'
    for _ in A B C; do
        printf '%s\n' '35 35 35 35 35 35 35 35'{,} '4 5 2 3 2 1 4 5'{,} '4 5 6 3 2 1 4 5'{,} \
            '0 0 0 0 0 0 0 0'{,} '5 1 9 7 1 12 1 3'{,}
    done
    for name in "${names[@]}"; do
        printf 'P%s%-5s %s\n' "$1" "$name" "$([[ $name == TRSM || $name == GEMM ]] && echo T || echo F)"
    done
}

trsm_testers_pass() {
    for type in s d c z; do
        trsm_input "${type^}" >"P${type^}BLAS3TST.dat"
        tester "PBLAS/${type}pb3tst"
        grep -E "P${type^}TRSM +24 +24 +0 +0" out || fail "$(cat out)"
        grep -E 'ERROR|\*\*\*' out | grep -v PASSED && fail "the tester complained"
        arrived "p${type}trsm_" 21
        grep -q 'ScaLAPACK, because a submatrix starts inside a block' log
    done
}

a_fortran_program_links_it() {
    local flags
    install_here
    command -v gfortran || skip "gfortran is not installed"
    pkg-config scalapack-openmpi || skip "ScaLAPACK is not installed"
    read -ra flags <<<"$(pkg-config --libs triflame-scalapack scalapack-openmpi)"
    gfortran -w "$TRIFLAME_SOURCE/test/scalapack/caller.f90" "${flags[@]}" -o caller
    ranks 4 -x TRIFLAME_LOG_CALLS=1 -x TRIFLAME_BLOCK_SIZE=8 ./caller >out 2>log || fail "$(cat log)"
    for symbol in pdpotrf_ pdpotrs_ pdpotri_ pdtrtri_ pdtrsm_; do
        arrived $symbol 4
    done
    grep -c 'pdtrsm_, 49 x 49.*a submatrix starts inside a block' log | grep -x 2
    grep -c 'pdpotrf_.*another rank cannot take it' log | grep -x 2
}

run_tests cholesky_testers_pass refinement_and_condition_estimates_pass inverse_testers_pass \
    trsm_testers_pass a_fortran_program_links_it
