#!/usr/bin/env bash
# triflame bench, as a user runs it. Nothing here depends on how long anything takes.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

operations=(trinv trsm trsv trmm trmv gemm gemv tbsv chol chol_solve ttmm spdinv herk syrk hemm
    lu inv qr qr_panel_split)
batch_operations=(trinv trsm trmm chol chol_solve spdinv lu)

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

# every_operation RUNNER PEERS ARGUMENT...: Triflame and the peers are right in each.
every_operation() {
    "$1" "${operations[@]}" --peers "$2" --csv figures.csv "${@:3}" >out
    for implementation in triflame ${2//,/ }; do
        (($(grep -c ",$implementation,.*,ok," figures.csv) == ${#operations[@]})) || fail "$(<figures.csv)"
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

# every_method RUNNER PEER OPERATION:METHOD,... ARGUMENT...
every_method() {
    local list=${3#*:}
    for method in ${list//,/ }; do
        "$1" "${3%:*}" --peers "$2" --methods "$method" --csv figures.csv "${@:4}" >out
        [[ $(column method | xargs -n 1 | sort -u) == "$method" ]] || fail "$(<figures.csv)"
        grep -qF " $method " out
    done
}

has_several_methods_to_invert() {
    for methods in trinv:trtri,trsm,trsm-right spdinv:potri,potrs,trsm+lauum; do
        every_method on_cpu openblas $methods --type s,z --cases all --sizes 1,21
        every_method on_cpu openblas $methods --upper --sizes 5 --batch 1100
    done
    every_method on_cpu openblas inv:getri,getrs --type all --sizes 21
}

system=/usr/lib/$(cc -print-multiarch)

takes_the_reference_blas_and_lapack() {
    local blas=$system/blas/libblas.so.3 lapack=$system/lapack/liblapack.so.3
    [[ -e $blas && -e $lapack ]] || skip "it needs libblas3 and liblapack3"
    on_cpu "${operations[@]}" --sizes 20 --type z --peers "openblas,$blas:$lapack" --csv figures.csv >out
    (($(grep -c ',libblas.so.3,.*,ok,' figures.csv) == ${#operations[@]})) || fail "$(<figures.csv)"
    grep -qF "$(realpath "$blas"), 32-bit integers, with $(realpath "$lapack")" out
    grep -q 'libblas.so.3, threads: its own choice' out
    grep -q '^worst speed-up over OpenBLAS' out
    grep -q '^worst speed-up over libblas.so.3' out

    # With no LAPACK, it inverts by solving, and cannot factor.
    rm figures.csv
    ends_with 2 "libblas.so.3 failed: it has no dpotrf" trinv chol --sizes 9 --peers "$blas" \
        --methods trtri,trsm --csv figures.csv
    grep -q 'no LAPACK' out
    expect_column verdict "ok ok ok failed"
    expect_column method " trsm  potrf"

    ends_with 2 "$lapack calls the BLAS in " trsm --peers "libopenblas.so.0:$lapack"
}

takes_a_library_with_wide_integers() {
    local wide=libopenblas64.so.0
    [[ -e $system/$wide ]] || skip "it needs libopenblas64-0-pthread"
    unset OPENBLAS_NUM_THREADS
    TRIFLAME_NUM_THREADS=3 every_operation on_cpu openblas,$wide --sizes 33
    grep -qx "peer *$wide, threads: 3" out
    grep -q ', 64-bit integers$' out
    OPENBLAS_NUM_THREADS=1 TRIFLAME_NUM_THREADS=3 on_cpu trsm --sizes 4 --peers $wide >out
    grep -qx "peer *$wide, threads: 1" out
    tall_and_wide on_cpu $wide
    every_method on_cpu $wide inv:getri,getrs --sizes 21
    on_cpu lu --sizes 7 --batch 30 --peers $wide
    matrix singular.mtx real 2 2 1 1 0 0
    ends_with 1 "$wide failed at the pivot in row 2" chol --matrix singular.mtx --peers $wide
}

refuses_what_is_no_peer() {
    local drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
    ends_with 2 "cannot use ./absent.so as a peer: " trsm --peers ./absent.so
    ends_with 2 "a file's name is empty" trsm --peers :libm.so.6
    ends_with 2 "libm.so.6 is not a whole BLAS" trsm --peers libm.so.6
    ends_with 2 "netlib.so is not a whole BLAS" trsm --peers "$drop_in"
    ends_with 2 "--peers takes" trsm --peers a.so,b.so,c.so,d.so
    ends_with 2 "a.so cannot work on device memory" trsm --peers a.so --memory device
}

# A peer's potri would call the drop-in's trtri, and Triflame would be compared with itself.
a_preloaded_drop_in_is_never_timed_as_a_peer() {
    local drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
    if nm -D "$drop_in" | grep '__[at]san_'; then
        skip "a sanitized library cannot be preloaded"
    fi
    TRIFLAME_DEVICES=cpu LD_PRELOAD=$drop_in "$TRIFLAME_BUILD/bin/triflame" bench spdinv --sizes 9 \
        --csv figures.csv >out
    grep -q 'no OpenBLAS: .*libtriflame_netlib.* would take over its calls' out
    expect_column contender triflame
}

# tall_and_wide RUNNER PEERS ARGUMENT...
tall_and_wide() {
    local operations=(lu qr)
    every_operation "$@" --type s --sizes 9 --rows 3000
    every_operation "$@" --type z --sizes 300 --rows 280
    every_operation "$@" --sizes 5 --rows 1
}

factors_tall_and_wide_matrices() {
    tall_and_wide on_cpu openblas
    alone lu qr inv --sizes 3 --rows 10
    expect_column rows "10 10 3"
    grep -qE '^ +n +rows +ms' out

    # The flops are m n^2 - n^3 / 3, twice that, and 2 n^3.
    awk -v s="$(column seconds)" -v g="$(column gflops)" 'BEGIN {
        split(s, seconds); split(g, gflops)
        for (k = 1; k <= 3; k++) printf "%.0f\n", 1e9 * seconds[k] * gflops[k] }' >flops
    diff flops <(printf '%s\n' 81 162 54)
}

agrees_with_the_loops_on_batches() {
    operations=("${batch_operations[@]}")
    every_type_and_case on_cpu openblas,loop --batch 70
    every_operation on_cpu openblas,loop --batch 1 --sizes 5 --rhs 1
    TRIFLAME_NUM_THREADS=3 every_operation on_cpu openblas,loop --batch 5000 --sizes 6 --upper --unit
}

sweeps_the_batches() {
    on_cpu trinv --sizes 1,2 --batch 3,8:16 --threads 2 --csv figures.csv --plot rates.svg >out
    grep -qx 'peer *OpenBLAS, threads: 1' out
    grep -qE '^ +n +batch +threads +ms' out
    grep -qE '^ +2 +16 +2 .* cpu .*x .*x$' out
    grep -q '^worst speed-up over Triflame, in a loop: ' out
    grep -qF '>OpenBLAS: batch 8<' rates.svg
    diff <(tail -n +2 figures.csv | cut -d, -f7,11,16,23) \
        <(for n in 1 2; do printf '%s\n' {3,8,16}:{triflame,openblas,loop} |
            sed -E "s/(.*):(.*)/$n,\2,ok,\1/"; done)

    # The rate counts n^2 rhs flops in every member.
    alone trsm --sizes 2 --rhs 1 --type s --batch auto
    expect_column batch 262144
    awk -v s="$(column seconds)" -v g="$(column gflops)" \
        'BEGIN { exit !(s * g > 1.048e-3 && s * g < 1.049e-3) }' || fail "$(<figures.csv)"
}

reports_a_failed_member() {
    matrix singular.mtx real 2 2 1 1 0 0
    ends_with 1 "n = 2, batch 9: triflame failed at the pivot in row 2" chol --matrix singular.mtx --batch 9
    grep -q 'FAILED.*FAILED.*FAILED$' out
    ends_with 1 "the result of loop is wrong" trmm trsm --matrix singular.mtx --batch 9 --csv figures.csv
    expect_column verdict "ok ok ok wrong wrong wrong"
}

checks_large_matrices_in_parallel() {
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
    grep -q 'singular.mtx may be singular' err
    expect_column verdict "wrong wrong"
    expect_column speedup " "

    ends_with 1 "triflame failed at the pivot in row 2" trinv --matrix singular.mtx
    grep -q 'FAILED.*FAILED$' out
    ends_with 1 "openblas failed at the pivot in row 2" spdinv --matrix singular.mtx
}

# alone ARGUMENT...: with no peer, into figures.csv.
alone() {
    on_cpu "$@" --peers none --csv figures.csv >out
}

crosses_the_parameters() {
    on_cpu trinv --sizes 20 --variants 1,4 --block-sizes 4:8 --policies critical-path,fifo \
        --threads 1,3 --csv figures.csv >out 2>err
    for implementation in triflame openblas; do
        diff <(grep ",$implementation,.*,ok," figures.csv | cut -d, -f18-21) \
            <(printf '%s\n' {1,3},{4,8},{critical-path,fifo},{1,4})
    done
    grep -qE '^ +n +threads +block size +policy +variant +ms' out
    grep -qE '^ +20 +3 +8 +fifo +4 .* cpu ' out
    tail -n 2 out | grep -q '^worst speed-up over OpenBLAS: '
    [[ ! -s err ]] || fail "$(<err)"
}

counts_under_every_policy() {
    alone chol --sizes 12 --block-sizes 4 --threads 2 --policies all --counters
    expect_column verdict "ok ok ok ok ok ok ok ok"
    expect_column critical_tasks "7 7 7 7 7 7 7 7"
    grep -q ',work-stealing,default,cpu,10,cpu/chol=3 cpu/trsm=3 cpu/[a-z =/13]*,576,' figures.csv
    grep -qE '^ +10 tasks, .* critical path 7 tasks' out
    grep -qE '^ +gemm: 1 task, 1.28e-07 GFLOP' out

    on_cpu gemv --sizes 2 --counters --csv figures.csv >out
    expect_column tasks "0 "
    grep -q 'no tasks' out
    awk -F, 'NR == 1 { fields = NF } NF != fields { exit 1 }' figures.csv
}

# The restart between rows must not lose the other settings.
compares_the_devices() {
    alone chol --sizes 12 --block-sizes 4 --devices auto,default --counters
    expect_column devices "auto cpu"
    expect_column tasks "10 10"
    grep -q '^worst time of auto over the best of the other devices: ' out
}

gives_each_operation_its_own_variants() {
    alone trinv gemm trsv spdinv --sizes 9 --variants lazy,2,default,bordered+4+all
    expect_column operation "trinv trinv trinv gemm trsv trsv spdinv spdinv spdinv spdinv"
    expect_column variant "lazy 2 default  lazy default default $(echo bordered+4+{1,2,3})"

    TRIFLAME_BLOCK_SIZE=3 TRIFLAME_NUM_THREADS=2 alone gemv trsm --sizes 9 --variants all
    expect_column variant " eager lazy"
    expect_column block_size "3 3 3"
    expect_column threads "2 2 2"
}

# extension FILE [POLICY VARIANT]: builds a shared object that registers those two names.
extension() {
    cc -shared -fPIC -I"$TRIFLAME_SOURCE/include" ${2:+-DPOLICY="\"$2\"" -DVARIANT="\"$3\""} \
        "$TRIFLAME_SOURCE/test/bench/extension.c" -L"$TRIFLAME_BUILD/lib" -ltriflame -o "$1"
}

loads_variants_and_policies() {
    local chol=(chol --sizes 16 --block-sizes 4 --threads 2)
    extension mine.so
    extension other.so second another

    alone "${chol[@]}" --variants by-halves --policies fifo+newest --counters --load mine.so 2>err
    grep -q ',ok,,2,4,fifo+newest,by-halves,cpu,20,' figures.csv || fail "$(<figures.csv)"
    diff <(sort err) <(printf 'used the %s\n' 'policy newest' 'variant by-halves')

    alone "${chol[@]}" --load mine.so --load "$PWD/other.so" --variants all --plot rates.svg 2>err
    expect_column variant "bordered left-looking right-looking by-halves another"
    grep -qF '>another<' rates.svg
    diff err <(printf 'used the variant %s\n' by-halves another)

    alone "${chol[@]}" --load mine.so --load other.so --policies all 2>err
    [[ $(column policy) == *" round-robin newest second" ]] || fail "$(column policy)"
    diff err <(printf 'used the policy %s\n' newest second)

    # They outlast a restart of the library, and serve as a step of another operation.
    alone spdinv --sizes 16 --load mine.so --variants by-halves+1+1 --policies newest \
        --devices auto,cpu 2>err
    expect_column verdict "ok ok"
    (($(wc -l <err) == 2)) || fail "$(<err)"
}

refuses_what_cannot_be_loaded() {
    extension mine.so
    extension clash.so fifo another
    cp mine.so again.so
    ends_with 2 'cannot load ./absent.so: ' chol --load absent.so
    ends_with 2 'again.so: a call that it made while loading' chol --load mine.so --load again.so
    ends_with 2 'the name fifo belongs to a built-in policy' chol --load clash.so
    ends_with 2 'right-looking|by-halves for chol, not "x"' chol --load mine.so --variants x
    ends_with 2 'round-robin|newest, or a mix' chol --load mine.so --policies newest+newest
    ends_with 2 '--load takes at most 32 files' chol --load=mine.so{,,}{,,}{,,,}
}

crosses_types_and_cases() {
    alone trsm --sizes 3 --type d,c --cases all --upper
    diff <(tail -n +2 figures.csv | cut -d, -f2-6) \
        <(printf '%s\n' d,{l,r},u,{n,t},{n,u} c,{l,r},u,{n,t,c},{n,u})
    (($(grep -c '^trsm: ' out) == 20)) || fail "$(<out)"

    alone herk chol --sizes 3 --type z --cases all
    expect_column uplo "l l u u l u"
    expect_column trans "n c n c  "

    matrix a.mtx real 2 2 2 1 0 4
    alone trinv --matrix a.mtx --type all
    expect_column type "s d c z"
}

expands_ranges_of_sizes() {
    alone gemv --sizes 8:40,1:2,5:12:3
    expect_column n "8 13 16 25 32 40 1 2 5 8 11"
}

plots_the_rates() {
    on_cpu chol --sizes 8,16 --variants bordered,left-looking --plot rates.svg
    for words in "chol, double, lower" "Triflame: variant bordered" OpenBLAS n GFLOP/s; do
        grep -qF ">$words<" rates.svg || fail "$words is missing"
    done
    (($(grep -c '<circle' rates.svg) == 6))

    alone chol --sizes 16 --block-sizes default,4 --plot rates.svg
    grep -qF ">block size<" rates.svg
    grep -qF ">default<" rates.svg

    cp rates.svg before.svg
    matrix singular.mtx real 1 1 0
    ends_with 1 "rates.svg: not written" trinv --matrix singular.mtx --plot rates.svg
    cmp rates.svg before.svg
    ends_with 2 "absent/rates.svg: cannot write" trinv --sizes 4 --plot absent/rates.svg
    if grep -q '^trinv' out || compgen -G '*.part'; then
        fail "it ran, or left a part of a file"
    fi
}

shows_progress_on_a_terminal() {
    command -v script || skip "script is not installed"
    TRIFLAME_DEVICES=cpu script -qec \
        "'$TRIFLAME_BUILD/bin/triflame' bench gemv --sizes 4,5 --repeats 1 >out" /dev/null >terminal
    grep -qF '[2/2] gemv, n = 5' terminal || fail "$(<terminal)"
    if grep -F '[2/2]' out; then
        fail "progress is among the tables"
    fi
}

refuses_bad_usage() {
    ends_with 2 "name an operation"
    ends_with 2 "unknown operation gesvd" gesvd
    ends_with 2 "trinv is named twice" trinv trtri
    ends_with 2 "unknown option --fast" trinv --fast
    ends_with 2 "--sizes needs a value" trinv --sizes
    for sizes in "" 0 -4 "4," 4,,8 4k 2147483648 99999999999999999999 "$(seq -s, 257)" \
        8:4 4: :4 1:4:0 1:2:3:4 1:257:1; do
        ends_with 2 "--sizes takes" trinv --sizes "$sizes"
    done
    for pair in rows=0 rhs=0 rhs=1,2 type=q type=dz trans= memory=disk peers=mkl peers=none,cuda \
        methods=potri methods= \
        repeats=0 repeats=1001 bandwidth=-1 "type=s," cases=some threads=0 threads=1025 \
        block-sizes=0 block-sizes=all variants= variants=eager+lazy plot=a.png \
        batch=0 batch=-1 batch= batch=all batch=auto:8 batch=2147483648; do
        ends_with 2 "--${pair%=*} takes" trsm "--$pair"
    done
    ends_with 2 "gemm has no batch call; --batch goes with trinv, trsm, " chol gemm --batch 2
    ends_with 2 "the peer loop needs --batch" trinv --peers loop
    ends_with 2 "--rows does not go with --batch" chol --rows 3 --batch 2
    ends_with 2 "--rows does not go with --matrix" lu --rows 3 --matrix a.mtx
    ends_with 2 "--lower and --upper" trinv --lower --upper
    ends_with 2 "--matrix and --sizes" trinv --matrix a.mtx --sizes 4
    ends_with 2 'takes critical-path|fifo|caching|work-stealing|' trinv chol --policies fifo,lifo
    ends_with 2 'takes auto|cpu|cuda, not "gpu"' trinv --devices gpu
    ends_with 2 '--counters does not go with --memory device' trinv --counters --memory device
    ends_with 2 '--devices does not go with --memory device' trinv --devices all --memory device
    ends_with 2 'for trinv; bordered|left-looking|right-looking' trinv chol --variants 1,crout
    ends_with 2 'right-looking + 1|2|3|4' spdinv --variants bordered+1
    ends_with 2 'no name for these operations' gemm --variants 1
    ends_with 2 "more than 100000 combinations" trsm --sizes 1:256:1 --threads 1:256:1 --cases all
}

refuses_what_the_machine_cannot_do() {
    ends_with 2 "pinned needs a CUDA device" trinv --sizes 4 --memory pinned
    ends_with 2 "device needs a CUDA device" trinv --sizes 4 --memory device
    ends_with 2 "does not run on device memory" qr_panel_split --memory device
    ends_with 2 "do not fit in memory" trinv --sizes 2147483647
    ends_with 2 "do not fit in memory" trsm --sizes 131072 --batch 1073741824
    ends_with 2 "do not fit in memory" trsm --sizes 256 --batch 2147483647
    ends_with 2 "cannot write absent/figures.csv" trinv --sizes 4 --csv absent/figures.csv
    ends_with 2 "cannot write /dev/full" trinv --sizes 4 --csv /dev/full
}

help_names_every_operation() {
    bench --help >out
    for operation in "${operations[@]}"; do
        grep -qw "$operation" out || fail "$operation is missing"
    done
}

need_the_cuda_peer() {
    bench gemv --sizes 1 --peers cuda >out
    if grep -q 'no cuBLAS' out; then
        skip "$(grep -o 'no cuBLAS.*' out)"
    fi
}

agrees_with_cublas_and_cusolver() {
    need_the_cuda_peer
    every_type_and_case bench cuda
    every_operation bench cuda --sizes 300 --memory pinned
    tall_and_wide bench cuda
}

agrees_with_them_on_device_memory() {
    need_the_cuda_peer
    unset 'operations[-1]'
    every_operation bench cuda --memory device --type z --sizes 33
    every_operation bench cuda --memory device --sizes 20 --rhs 7 --upper --right --trans c
    tall_and_wide bench cuda --memory device
    bench tbsv trsv --memory device --cases all --sizes 9,20 --plot rates.svg >out
    grep -q 'no OpenBLAS' out
    grep -qx 'tbsv: double, upper, transpose, bandwidth 8, device memory' out
    grep -q '</svg>' rates.svg
}

agrees_with_each_of_their_methods() {
    need_the_cuda_peer
    for memory in pageable device; do
        for methods in trinv:trtri,trsm,trsm-right spdinv:potri,potrs,trsm+lauum; do
            every_method bench cuda $methods --memory $memory --type s,z --cases all --sizes 70
        done
    done
}

agrees_with_them_on_batches() {
    need_the_cuda_peer
    operations=("${batch_operations[@]}")
    for memory in pinned device; do
        every_operation bench cuda,loop --memory $memory --batch 1100 --type s --sizes 9 --rhs 1 --unit
        every_operation bench cuda,loop --memory $memory --batch 3 --type z --sizes 20 --rhs 7 \
            --upper --right --trans c
    done
}

run_tests agrees_with_openblas checks_large_matrices_in_parallel prints_a_row_for_each_size \
    writes_consistent_csv runs_without_peers takes_a_matrix_from_a_file \
    gives_no_ratio_for_a_bad_result crosses_the_parameters gives_each_operation_its_own_variants \
    counts_under_every_policy compares_the_devices loads_variants_and_policies \
    refuses_what_cannot_be_loaded agrees_with_the_loops_on_batches sweeps_the_batches \
    reports_a_failed_member factors_tall_and_wide_matrices agrees_with_them_on_batches \
    crosses_types_and_cases expands_ranges_of_sizes plots_the_rates shows_progress_on_a_terminal \
    has_several_methods_to_invert agrees_with_each_of_their_methods \
    takes_the_reference_blas_and_lapack takes_a_library_with_wide_integers refuses_what_is_no_peer \
    a_preloaded_drop_in_is_never_timed_as_a_peer \
    refuses_bad_usage refuses_what_the_machine_cannot_do \
    help_names_every_operation agrees_with_cublas_and_cusolver agrees_with_them_on_device_memory
