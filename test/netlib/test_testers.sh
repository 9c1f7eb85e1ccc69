#!/usr/bin/env bash
# Netlib's own testers through the drop-in, over the reference BLAS and LAPACK.
# They come from Debian's libblas-test, liblapack-test, libblas3 and liblapack3. To use packages that
# were unpacked with dpkg -x, name their folder in TRIFLAME_TEST_ROOT.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
lib=$(realpath -ms "${TRIFLAME_TEST_ROOT-}/usr/lib/$(uname -m)-linux-gnu")
search=$lib/blas:$lib/lapack${TRIFLAME_TEST_ROOT:+:$lib}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# counted VALUE...: a tester reads a list as its length on one line, and its values on the next.
counted() {
    printf '%s\n' $# "$*"
}

# blas_input LEVEL TYPE ROUTINE...: for the Fortran tester, or for CBLAS's if `cblas` is set.
blas_input() {
    local level=$1 type=$2 alphas=(0 1 0.7) routine
    shift 2
    [[ $type == [sd] ]] || alphas=('(0,0)' '(1,0)' '(0.7,-0.9)')
    # The summary and its unit; no snapshots; go on after a failure; test errors.
    [[ -n ${cblas-} ]] || printf '%s\n' "'summary'" 6
    printf '%s\n' "'snapshot'" -1 F F T
    [[ -z ${cblas-} ]] || echo 2 # both layouts
    echo 16.0                    # the threshold
    counted "${blas_orders[@]}"
    if ((level == 2)); then
        counted 0 1 4 11  # bandwidths
        counted 1 2 -1 -2 # increments
    fi
    counted "${alphas[@]}"
    counted "${alphas[0]}" # betas, which these routines do not have
    for routine in "$@"; do
        if [[ -n ${cblas-} ]]; then
            printf '%-12s T\n' "cblas_$type$routine"
        else
            printf '%-6s T\n' "${type^}${routine^^}"
        fi
    done
}

# lapack_input TYPE PATH KINDS
lapack_input() {
    echo "Triflame"
    counted "${lapack_orders[@]}" # rows, in the paths that have them
    counted "${lapack_orders[@]}"
    counted "${right_sides[@]}"
    printf '%s\n' 1 3 0 # one block size and crossover, for the reference routines above ours
    counted 50          # ranks, which these paths do not have
    # The threshold; test the routines, the drivers and the errors; every kind of matrix.
    printf '%s\n' 30.0 T T T "${1^}$2 $3"
}

# eigen_input TYPE: the generalized problems, of every kind.
eigen_input() {
    echo "${1^}SG"
    counted "${eigen_orders[@]}"
    # One block size, with its least and its crossover; the threshold; test the routines, the drivers
    # and the errors; the default seed.
    printf '%s\n' 1 3 2 1 20.0 T T T 1 "${1^}SG 21"
}

# start NAME PROGRAM: runs a tester in the folder NAME, on the input in that folder.
start() {
    while (($(jobs -pr | wc -l) >= $(nproc))); do
        wait -n || true
    done
    (
        cd "$1"
        [[ -z ${address_space-} ]] || ulimit -v "$address_space"
        LD_LIBRARY_PATH=$search LD_PRELOAD=$drop_in LD_DEBUG=bindings LD_DEBUG_OUTPUT=bindings \
            OPENBLAS_NUM_THREADS=1 TRIFLAME_NUM_THREADS=2 "$2" <input >output 2>errors ||
            echo "exit status $?" >>errors
    ) &
}

# says FILE COUNT PATTERN
says() {
    [[ $(grep -cE "$3" "$1") == "$2" ]] || fail "$1 lacks $2 of \"$3\": $(tail -n 60 "$1")"
}

# ran_through_drop_in NAME CALLER SYMBOL...: the tester ended quietly, the caller's references to the
# symbols led to the drop-in, and the rest of its BLAS was the reference.
ran_through_drop_in() {
    local name=$1 caller=$2 symbol
    shift 2
    grep -v -m 20 -e '^Note: .* floating-point exceptions' -e "${warning-^$}" "$name/errors" &&
        fail "$name complained"
    [[ -z ${warning-} ]] || says "$name/errors" 1 "$warning"
    grep -hF "binding file $caller " "$name"/bindings.* >"$name/bound"
    grep -qF " to $lib/blas/libblas.so.3 " "$name/bound" || fail "$name used another BLAS"
    for symbol in "$@"; do
        grep -qF " to $drop_in [0]: normal symbol \`$symbol'" "$name/bound" ||
            fail "$symbol of $name did not arrive in the drop-in"
    done
}

# blas_passes LEVEL ROUTINE...
blas_passes() {
    local level=$1 type
    shift
    local symbols=("${@/%/_}")
    [[ -x $lib/blas/xblat${level}d && -e $lib/blas/libblas.so.3 ]] ||
        skip "it needs libblas-test and libblas3"
    for type in z c d s; do
        mkdir "$type"
        blas_input "$level" "$type" "$@" >"$type/input"
        start "$type" "$lib/blas/xblat$level$type"
    done
    wait
    for type in z c d s; do
        ran_through_drop_in "$type" "$lib/blas/xblat$level$type" "${symbols[@]/#/$type}"
        says "$type/summary" $# 'PASSED THE TESTS OF ERROR-EXITS'
        says "$type/summary" $# 'PASSED THE COMPUTATIONAL TESTS \( *[1-9]'
        says "$type/summary" 0 '\*\*\*'
    done
}

# cblas_passes LEVEL ROUTINE...
cblas_passes() {
    local level=$1 cblas=yes type
    shift
    [[ -x $lib/blas/xdcblat$level && -e $lib/blas/libblas.so.3 ]] ||
        skip "it needs libblas-test and libblas3"
    for type in z c d s; do
        mkdir "$type"
        blas_input "$level" "$type" "$@" >"$type/input"
        start "$type" "$lib/blas/x${type}cblat$level"
    done
    wait
    for type in z c d s; do
        ran_through_drop_in "$type" "$lib/blas/x${type}cblat$level" "${@/#/cblas_$type}"
        says "$type/output" $# 'PASSED THE TESTS OF ERROR-EXITS'
        says "$type/output" $((2 * $#)) 'PASSED THE .*COMPUTATIONAL TESTS \( *[1-9]'
        says "$type/output" 0 '\*\*\*'
    done
}

needs_lapack_testers() {
    [[ -x $lib/lapack/xlintstd && -e $lib/lapack/liblapack.so.3 && -e $lib/blas/libblas.so.3 ]] ||
        skip "it needs liblapack-test, liblapack3 and libblas3"
}

# lapack_passes PATH KINDS GROUPS ROUTINE...: the groups are the routines, and perhaps the drivers.
lapack_passes() {
    local path=$1 kinds=$2 groups=$3 type
    shift 3
    local symbols=("${@/%/_}")
    needs_lapack_testers
    for type in z c d s; do
        mkdir "$type"
        lapack_input "$type" "$path" "$kinds" >"$type/input"
        start "$type" "$lib/lapack/xlintst$type"
    done
    wait
    for type in z c d s; do
        ran_through_drop_in "$type" "$lib/lapack/xlintst$type" "${symbols[@]/#/$type}"
        grep -qF " to $lib/lapack/liblapack.so.3 " "$type/bound" || fail "$type used another LAPACK"
        says "$type/output" "$groups" 'passed the tests of the error exits'
        says "$type/output" "$groups" 'All tests for .* passed the threshold \( *[1-9]'
        says "$type/output" 0 'failed|\*\*\*'
    done
}

# The tester calls LAPACK's drivers, and those call the drop-in.
generalized() {
    local symbol type
    needs_lapack_testers
    for type in z c d s; do
        mkdir "$type"
        eigen_input "$type" >"$type/input"
        start "$type" "$lib/lapack/xeigtst$type"
    done
    wait
    for symbol in zhegst_ chegst_ dsygst_ ssygst_; do
        type=${symbol:0:1}
        ran_through_drop_in "$type" "$lib/lapack/liblapack.so.3" "$symbol"
        says "$type/output" 1 'All tests for .* passed the threshold \( *[1-9]'
        says "$type/output" 0 'failed|\*\*\*'
    done
}

blas2() { blas_passes 2 trmv trsv tbsv; }
blas3() { blas_passes 3 trmm trsm; }
cblas2() { cblas_passes 2 trmv trsv tbsv; }
cblas3() { cblas_passes 3 trmm trsm; }
triangular() { lapack_passes TR 18 1 trtri trtrs; }
banded() { lapack_passes TB 17 1 tbsv; }
positive_definite() { lapack_passes PO 9 2 potrf potrs potri posv; }
general() { lapack_passes GE 11 2 getrf getrs getri gesv; }
qr() { lapack_passes QR 8 1 geqrf; }

# The drop-in's loops take most of these, and the largest go straight to the library's kernels.
unblocked() {
    export TRIFLAME_DEVICES=cpu
    blas_orders=(0 1 2 7 37) lapack_orders=(0 1 2 7 37) right_sides=(1 5) eigen_orders=(0 1 2 7 19)
}

on_cpu() {
    export TRIFLAME_DEVICES=cpu TRIFLAME_BLOCK_SIZE=4
    blas_orders=(0 1 2 3 4 5 9 14) lapack_orders=(0 1 2 3 4 5 9 14) right_sides=(1 2 7)
    eigen_orders=(0 1 4 9)
}

# A task there costs far more, so there are fewer sizes.
on_cuda() {
    export TRIFLAME_DEVICES=cuda TRIFLAME_BLOCK_SIZE=4
    "$TRIFLAME_BUILD/bin/triflame" info >machine
    grep -q '^device *cuda:' machine || skip "there is no GPU"
    blas_orders=(0 1 4 9) lapack_orders=(0 1 9) right_sides=(1 5) eigen_orders=(1 9)
}

# The block size sends every call to the library. With no room for OpenBLAS, each comes back.
without_memory() {
    export TRIFLAME_BLOCK_SIZE=4
    address_space=150000 warning='warning: .*no room for OpenBLAS'
    blas_orders=(0 1 2 7 19) lapack_orders=(0 1 2 19) right_sides=(1 3) eigen_orders=(1 11)
}

# Each call is passed on to the reference.
without_library() {
    cp "$drop_in" .
    cc -shared -x c /dev/null -o libtriflame.so.0
    drop_in=$PWD/libtriflame_netlib.so warning='warning: cannot use libtriflame'
    blas_orders=(0 1 5) lapack_orders=(0 1 5) right_sides=(2) eigen_orders=(3)
}

# An argument chooses the trials whose names match it, such as `on_cuda` or `^qr`.
trials=()
for way in unblocked on_cpu on_cuda without_memory without_library; do
    for tester in blas2 blas3 cblas2 cblas3 triangular banded positive_definite general qr generalized; do
        eval "${tester}_$way() { $way; $tester; }"
        [[ ! ${tester}_$way =~ ${1-.} ]] || trials+=("${tester}_$way")
    done
done
run_tests "${trials[@]}"
