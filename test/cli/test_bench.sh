#!/usr/bin/env bash
# triflame bench, as a user runs it. Nothing here depends on how long anything takes.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

operations=(trinv trsm trsv trmm trmv gemm gemv tbsv chol chol_solve ttmm spdinv herk syrk hemm
    qr_panel_split)

# Otherwise most of the time goes in waiting for OpenBLAS's idle threads.
export OPENBLAS_THREAD_TIMEOUT=4

bench() {
    "$TRIFLAME_BUILD/bin/triflame" bench --repeats 1 "$@"
}

on_cpu() {
    TRIFLAME_DEVICES=cpu bench "$@"
}

# ends_with STATUS WORDS ARGUMENT...: leaves the table in `out`.
ends_with() {
    local expected=$1 words=$2 status=0
    shift 2
    on_cpu "$@" >out 2>err || status=$?
    ((status == expected)) || fail "bench $* gave status $status: $(cat err)"
    grep -qF -- "$words" err || fail "bench $* said: $(cat err)"
}

# column NAME: that column of figures.csv, on one line.
column() {
    awk -F, -v name="$1" 'NR == 1 { for (k = 1; k <= NF; k++) if ($k == name) at = k; next }
        { printf "%s%s", (NR > 2 ? " " : ""), $at }' figures.csv
}

expect_column() {
    [[ $(column "$1") == "$2" ]] || fail "column $1 is \"$(column "$1")\", not \"$2\""
}

# every_operation RUNNER PEER ARGUMENT...: Triflame and the peer are right in each.
every_operation() {
    "$1" "${operations[@]}" --peers "$2" --csv figures.csv "${@:3}" >out
    for contender in triflame "$2"; do
        (($(grep -c ",$contender,.*,ok," figures.csv) == ${#operations[@]})) || fail "$(<figures.csv)"
    done
}

# Each value of each option, with every type.
every_type_and_case() {
    for type in s d c z; do
        every_operation "$@" --type $type --sizes 33
        every_operation "$@" --type $type --sizes 20 --rhs 7 --upper --right --trans c
    done
    every_operation "$@" --type z --sizes 9 --rhs 30 --unit --trans t --bandwidth 12
    every_operation "$@" --sizes 1 --bandwidth 0
}

# matrix FILE FIELD ROWS COLUMNS VALUE...
matrix() {
    printf '%s\n' "%%MatrixMarket matrix array $2 general" "$3 $4" "${@:5}" >"$1"
}

agrees_with_openblas() {
    every_type_and_case on_cpu openblas
}

checks_large_matrices_in_stripes() {
    TRIFLAME_NUM_THREADS=3 on_cpu trsv hemm --sizes 2101 --rhs 1 --upper --csv figures.csv
    expect_column verdict "ok ok ok ok"
}

prints_a_row_for_each_size() {
    on_cpu trtri --sizes 8,24 >out
    grep -q '^processor ' out
    grep -q '^blas .*OpenBLAS' out
    grep -qx 'peer *no cuBLAS/cuSOLVER: TRIFLAME_DEVICES is cpu' out
    grep -qx 'trinv: double, lower, pageable memory' out
    (($(grep -cE '^ +(8|24) .* cpu .*[0-9]x$' out) == 2)) || fail "$(<out)"
}

writes_consistent_csv() {
    on_cpu trsm trinv --sizes 10 --rhs 3 --type c --upper --right --repeats 2 --csv figures.csv
    expect_column operation "trsm trsm trinv trinv"
    expect_column contender "triflame openblas triflame openblas"
    expect_column type "c c c c"
    expect_column side "r r  "
    expect_column uplo "u u u u"
    expect_column rhs "3 3 0 0"
    # The rate is 4 n^2 rhs flops over the time, and the speed-up is the ratio of the times.
    awk -v s="$(column seconds)" -v g="$(column gflops)" -v x="$(column speedup)" '
        function near(a, b) { return a > 0.999 * b && a < 1.001 * b }
        BEGIN { split(s, seconds); split(g, gflops); split(x, speedup)
                exit !(near(gflops[1] * seconds[1], 1200e-9) &&
                       near(speedup[1], seconds[2] / seconds[1])) }' || fail "$(<figures.csv)"
}

runs_without_peers() {
    on_cpu gemv --sizes 5 --peers none --csv figures.csv
    expect_column contender triflame
}

takes_a_matrix_from_a_file() {
    matrix upper.mtx real 2 2 2 0 1 4
    on_cpu trinv --matrix upper.mtx --type c --peers none --csv figures.csv
    grep -q '^trinv,c,,u,,n,2,.*,ok,' figures.csv || fail "$(<figures.csv)"

    matrix hermitian.mtx complex 3 3 "4 0" "1 1" "0 1" "1 -1" "5 0" "1 0" "0 -1" "1 0" "6 0"
    every_operation on_cpu openblas --matrix hermitian.mtx --upper --bandwidth 1

    matrix wide.mtx real 1 2 1 1
    ends_with 2 "wide.mtx is 1 by 2" trinv --matrix wide.mtx
    matrix complex.mtx complex 1 1 "1 1"
    ends_with 2 "complex.mtx is complex" trinv --matrix complex.mtx --type d
    ends_with 2 absent.mtx trinv --matrix absent.mtx
}

gives_no_ratio_for_a_bad_result() {
    matrix singular.mtx real 2 2 1 1 0 0
    ends_with 1 "the result of triflame is wrong" trsv --matrix singular.mtx --csv figures.csv
    grep -q 'WRONG.*WRONG$' out
    expect_column verdict "wrong wrong"
    expect_column speedup " "

    ends_with 1 "triflame failed at the pivot in row 2" trinv --matrix singular.mtx
    grep -q 'FAILED.*FAILED$' out
    ends_with 1 "openblas failed at the pivot in row 2" spdinv --matrix singular.mtx
}

refuses_bad_usage() {
    ends_with 2 "name an operation"
    ends_with 2 "unknown operation getrf" getrf
    ends_with 2 "trinv is named twice" trinv trtri
    ends_with 2 "unknown option --fast" trinv --fast
    ends_with 2 "--sizes needs a value" trinv --sizes
    for sizes in "" 0 -4 "4," 4,,8 4k 2147483648 99999999999999999999 "$(seq -s, 65)"; do
        ends_with 2 "--sizes takes" trinv --sizes "$sizes"
    done
    for pair in rhs=0 rhs=1,2 type=q type=dz trans= memory=disk peers=mkl peers=none,cuda \
        repeats=0 repeats=1001 bandwidth=-1; do
        ends_with 2 "--${pair%=*} takes" trsm "--$pair"
    done
    ends_with 2 "--lower and --upper" trinv --lower --upper
    ends_with 2 "--matrix and --sizes" trinv --matrix a.mtx --sizes 4
}

refuses_what_the_machine_cannot_do() {
    ends_with 2 "pinned needs a CUDA device" trinv --sizes 4 --memory pinned
    ends_with 2 "do not fit in memory" trinv --sizes 2147483647
    ends_with 2 "cannot write absent/figures.csv" trinv --sizes 4 --csv absent/figures.csv
    ends_with 2 "cannot write /dev/full" trinv --sizes 4 --csv /dev/full
}

help_names_every_operation() {
    bench --help >out
    for operation in "${operations[@]}"; do
        grep -qw "$operation" out || fail "$operation is missing"
    done
}

agrees_with_cublas_and_cusolver() {
    bench gemv --sizes 1 --peers cuda >out
    if grep -q 'no cuBLAS' out; then
        skip "$(grep -o 'no cuBLAS.*' out)"
    fi
    every_type_and_case bench cuda
    every_operation bench cuda --sizes 300 --memory pinned
}

run_tests agrees_with_openblas checks_large_matrices_in_stripes prints_a_row_for_each_size \
    writes_consistent_csv runs_without_peers takes_a_matrix_from_a_file \
    gives_no_ratio_for_a_bad_result refuses_bad_usage refuses_what_the_machine_cannot_do \
    help_names_every_operation agrees_with_cublas_and_cusolver
