#!/usr/bin/env bash
# The drop-in under LD_PRELOAD, in programs that know nothing of it.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
python=/usr/bin/python3

needs_python() {
    "$python" -c "import $1" 2>/dev/null || skip "$python lacks $1"
}

scipy_calls() {
    "$python" "$TRIFLAME_SOURCE/test/netlib/scipy_calls.py" "$@"
}

# Runs Python statements, with the process's global names in `blas` and a matrix [4] in `a`.
with_ctypes() {
    "$python" -c "
import ctypes, os
blas, a, info = ctypes.CDLL(None), ctypes.c_double(4), ctypes.c_int()
def potrf(lda: int) -> None:
    n, ld = ctypes.c_int(1), ctypes.c_int(lda)
    blas.dpotrf_(b'L', *map(ctypes.byref, (n, a, ld, info)))
    print(a.value, info.value)
$1" >out 2>err
}

a_program_that_never_calls_it_loads_nothing_more() {
    cat /proc/self/maps >alone
    LD_PRELOAD=$drop_in TRIFLAME_DEVICES=cuda cat /proc/self/maps /proc/self/status >preloaded
    grep -qE '^Threads:\s+1$' preloaded
    comm -13 <(grep -o ' /.*' alone | sort -u) <(grep -o ' /.*' preloaded | sort -u) |
        diff - <(echo " $(realpath "$drop_in")")
}

# scipy_agrees DROP-IN WARNINGS COMPUTED-BY
scipy_agrees() {
    local routine
    needs_python scipy.linalg
    scipy_calls save answers.npz
    LD_PRELOAD=$1 TRIFLAME_LOG_CALLS=1 scipy_calls compare answers.npz 2>err || fail "$(cat err)"
    [[ $(grep -c ": warning: " err) == "$2" ]] || fail "$(cat err)"
    # The next LAPACK makes calls of its own.
    for routine in trtrs trtri potrf potrs potri trmm gesv getrf getrs getri geqrf posv '(sy|he)gst'; do
        (($(grep -cE "${routine}_, .*32-bit integers: $3$" err) >= 8)) || fail "$routine: $(cat err)"
    done
}

every_call_of_scipy_arrives_and_gives_the_same_answer() {
    scipy_agrees "$drop_in" 0 Triflame
}

scipy_gets_its_answers_without_the_device() {
    TRIFLAME_DEVICES=cuda:999 scipy_agrees "$drop_in" 1 Triflame
}

# SciPy's BLAS is not in the global scope.
scipy_gets_its_answers_without_the_library() {
    cp "$drop_in" .
    cc -shared -x c /dev/null -o libtriflame.so.0
    scipy_agrees "$PWD/libtriflame_netlib.so" 1 'the next BLAS'
}

potri_has_a_small_residual_without_the_library() {
    needs_python scipy.linalg
    cp "$drop_in" .
    cc -shared -x c /dev/null -o libtriflame.so.0
    LD_PRELOAD=$PWD/libtriflame_netlib.so TRIFLAME_LOG_CALLS=1 "$python" - 2>err <<'END' || fail "$(cat err)"
import numpy as np
from scipy.linalg import get_lapack_funcs, norm
x = np.linspace(0, 1, 100)
for kind, jitter in ("f", 1e-4), ("d", 1e-10), ("F", 1e-4), ("D", 1e-10):
    phase = np.exp(3j * (x[:, None] - x)) if kind.isupper() else 1
    A = (phase * np.exp(-(x[:, None] - x) ** 2 / 0.09) + jitter * np.eye(100)).astype(kind)
    potrf, potri = get_lapack_funcs(("potrf", "potri"), (A,))
    for lower in 0, 1:
        X, info = potri(potrf(A, lower=lower)[0], lower=lower)
        X = X.astype("D") + X.conj().T - np.diag(X.diagonal().real)
        bound = 100 * np.finfo(kind).eps / 2 * norm(A, 1) * norm(X, 1)
        assert info == 0 and norm(A @ X - np.eye(100), 1) < bound, (kind, lower)
    assert potri(np.diag([1, 0]).astype(kind))[1] == 2
END
    [[ $(grep -c 'potri_, 100 x 100.*the next BLAS' err) == 8 ]]
}

with_no_xerbla_it_says_one_line_and_returns() {
    needs_python ctypes
    LD_PRELOAD=$drop_in with_ctypes 'potrf(0); potrf(1)'
    diff out <(printf '%s\n' '4.0 -4' '2.0 0')
    diff err <(echo 'triflame: DPOTRF: argument 4 is not valid')
}

an_xerbla_that_is_loaded_later_is_found() {
    needs_python ctypes
    cc -shared -fPIC -x c - -o host.so <<'END'
#include <stdio.h>
void xerbla_(char *name, int *at, size_t n) { fprintf(stderr, "%s %d %zu\n", name, *at, n); }
END
    LD_PRELOAD=$drop_in with_ctypes 'ctypes.CDLL("./host.so", ctypes.RTLD_GLOBAL); potrf(0)'
    diff err <(echo 'DPOTRF 4 6')
}

# The handlers of netlib's CBLAS end the program, and OpenBLAS's routines go on after xerbla_.
a_bad_argument_of_cblas_goes_where_the_host_would_send_it() {
    local system handler='void cblas_xerbla(int at, char *name) { printf("%s %d\n", name, at); }'
    system=/usr/lib/$(uname -m)-linux-gnu
    cat >main.c <<'END'
#include <stdio.h>
void cblas_dtrsm();
int main(void)
{
    double a = 2, b = 6;

    cblas_dtrsm(101, 141, 121, 111, 131, -1, 1, 1.0, &a, 1, &b, 1);
    return printf("b is %g\n", b) < 0;
}
END
    cc -std=gnu11 main.c -l:libopenblas.so.0 -o open
    LD_PRELOAD=$drop_in ./open >out
    grep -q 'cblas_dtrsm parameter number  *6 ' out || fail "$(cat out)"
    grep -qx 'b is 6' out
    cc -std=gnu11 -x c <(cat main.c && echo "$handler") -rdynamic -l:libopenblas.so.0 -o own
    diff <(LD_PRELOAD=$drop_in ./own) <(printf '%s\n' 'cblas_dtrsm 6' 'b is 6')
    [[ -e $system/blas/libblas.so.3 ]] || skip "it needs libblas3"
    cc -std=gnu11 main.c "$system/blas/libblas.so.3" -Wl,-rpath,"$system/blas" -o reference
    LD_PRELOAD=$drop_in ./reference 2>err && fail "the program went on"
    grep -q 'Parameter 6 to routine cblas_dtrsm' err
}

a_relative_path_outlasts_a_change_of_folder() {
    needs_python ctypes
    ln -s "$TRIFLAME_BUILD/lib" lib
    LD_PRELOAD=lib/libtriflame_netlib.so with_ctypes 'os.chdir("/"); potrf(1)'
    diff out <(echo '2.0 0')
}

# As in a process whose LAPACK is libflame.
another_library_may_own_the_flame_names() {
    needs_python ctypes
    echo 'char FLA_ONE[64]; int FLA_Trsv(void) { return 0; }' | cc -shared -fPIC -x c - -o flame.so
    LD_PRELOAD="$PWD/flame.so $drop_in" with_ctypes '
x, one = ctypes.c_double(8), ctypes.byref(ctypes.c_int(1))
blas.dtrsv_(b"L", b"N", b"N", one, ctypes.byref(a), one, ctypes.byref(x), one)
print(x.value, hasattr(blas, "FLA_Trinv"))'
    diff out <(echo '2.0 False')
}

a_library_of_another_version_is_refused() {
    needs_python ctypes
    cp "$drop_in" .
    echo 'const char *FLA_Version(void) { return "0"; }' |
        cc -shared -fPIC -x c - -o libtriflame.so.0
    LD_PRELOAD=$PWD/libtriflame_netlib.so with_ctypes 'potrf(1)'
    diff out <(echo '2.0 0')
    grep -q 'cannot use libtriflame.so.0: it is not version' err
}

run_tests a_program_that_never_calls_it_loads_nothing_more \
    every_call_of_scipy_arrives_and_gives_the_same_answer scipy_gets_its_answers_without_the_device \
    scipy_gets_its_answers_without_the_library potri_has_a_small_residual_without_the_library \
    with_no_xerbla_it_says_one_line_and_returns \
    a_bad_argument_of_cblas_goes_where_the_host_would_send_it \
    an_xerbla_that_is_loaded_later_is_found a_relative_path_outlasts_a_change_of_folder \
    another_library_may_own_the_flame_names a_library_of_another_version_is_refused
