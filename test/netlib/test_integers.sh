#!/usr/bin/env bash
# Hosts with 64-bit integers, and those whose renamed symbols tell the width.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
drop_in=$TRIFLAME_BUILD/lib/libtriflame_netlib.so
system=/usr/lib/$(uname -m)-linux-gnu
export TRIFLAME_DEVICES=cpu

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
build_loader() {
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
}

modules_may_differ_in_their_integers() {
    write_calls
    cc -std=gnu11 -shared -fPIC -DINT=long calls.c -l:libopenblas64.so.0 -o wide.so
    cc -std=gnu11 -shared -fPIC -DINT=int calls.c -l:libopenblas.so.0 -o narrow.so
    build_loader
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

# The prefix, the suffix and the integer type of each kind of renamed BLAS.
namings=('scipy_,,int' ',64_,long' 'scipy_,64_,long')

# Sets prefix, suffix and bits, and the compiler's options that rename a program's calls.
use_naming() {
    local integer name
    IFS=, read -r prefix suffix integer <<<"$1"
    bits=$([[ $suffix ]] && echo 64 || echo 32)
    renaming=(-std=gnu11 "-DINT=$integer")
    for name in d{potrf,trsv,trtri,posv,gesv,getrs,getri}_ cblas_dtrsv idamax_ xerbla_ cblas_xerbla; do
        renaming+=("-D$name=$prefix$name$suffix")
    done
}

# Builds a renamed BLAS, whose routines are those of the system's OpenBLAS.
build_renamed_blas() {
    cc "${renaming[@]}" -shared -fPIC "-DBLAS=\"libopenblas${suffix%_}.so.0\"" -x c - -ldl -o "$1" <<'END'
#include <dlfcn.h>
#define FORWARD(name)                                                                      \
    void name(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) \
    {                                                                                      \
        ((void (*)())dlsym(dlopen(BLAS, RTLD_NOW), #name))(a, b, c, d, e, f, g, h, i, j);  \
    }
FORWARD(dpotrf_) FORWARD(dtrsv_) FORWARD(dtrtri_) FORWARD(dposv_) FORWARD(dgesv_)
FORWARD(dgetrs_) FORWARD(dgetri_) FORWARD(cblas_dtrsv) FORWARD(idamax_) FORWARD(cblas_xerbla)
END
}

# The program's own BLAS has the other width, which must not count.
a_renamed_symbol_tells_the_integers() {
    local naming size
    write_calls
    echo 'int check(void); int main(void) { return check(); }' >main.c
    for naming in "${namings[@]}"; do
        use_naming "$naming"
        cc "${renaming[@]}" main.c calls.c -Wl,--no-as-needed,-rpath,"$TRIFLAME_BUILD/lib" "$drop_in" \
            "-l:libopenblas$( ((bits == 64)) || echo 64).so.0" -o renamed
        for size in '' 1; do
            env TRIFLAME_LOG_CALLS=1 ${size:+TRIFLAME_BLOCK_SIZE=$size} ./renamed 2>err || fail "$(cat err)"
            [[ $(grep -cE "^triflame: $prefix(d.*_|cblas_dtrsv)$suffix, .* $bits-bit .*: Triflame" err) == 8 ]]
            grep -qx 'triflame: DTRTRI: argument 3 is not valid' err
        done
    done
}

a_renamed_call_falls_to_a_blas_with_its_names() {
    local naming modules=()
    write_calls
    build_loader
    cp "$drop_in" .
    cc -shared -x c /dev/null -o libtriflame.so.0
    for naming in "${namings[@]}"; do
        use_naming "$naming"
        build_renamed_blas "blas$prefix$suffix.so"
        cc "${renaming[@]}" -shared -fPIC calls.c "./blas$prefix$suffix.so" -o "$prefix$suffix.so"
        modules+=("./$prefix$suffix.so")
    done
    LD_PRELOAD=$PWD/libtriflame_netlib.so TRIFLAME_LOG_CALLS=1 ./loader "${modules[@]}" "${modules[@]}" \
        2>err || fail "$(cat err)"
    for naming in "${namings[@]}"; do
        use_naming "$naming"
        [[ $(grep -cE ": $prefix(dgetr[si]_|cblas_dtrsv)$suffix, .* $bits-bit .*: the next BLAS" err) == 6 ]] ||
            fail "$(cat err)"
    done
}

a_renamed_call_reports_to_the_handler_with_its_name() {
    local naming
    write_calls
    cat >main.c <<'END'
#include <stdio.h>
void dpotrf_(), cblas_dtrsv();
void xerbla_(char *name, INT *at, size_t n) { printf("%.*s %ld\n", (int)n, name, (long)*at); }
#ifdef OWN
void cblas_xerbla(INT at, char *name) { printf("own %s %ld\n", name, (long)at); }
#endif
int main(void)
{
    INT n = 1, lda = 0, info = 9;
    double a = 4;

    dpotrf_("L", &n, &a, &lda, &info, 1L);
    cblas_dtrsv(102, 121, 111, 131, n, &a, n, &a, lda);
    return info != -4 || a != 4;
}
END
    for naming in "${namings[@]}"; do
        use_naming "$naming"
        build_renamed_blas blas.so
        renaming+=(main.c '-Wl,--no-as-needed' "$drop_in" ./blas.so "-Wl,-rpath,$TRIFLAME_BUILD/lib")
        cc "${renaming[@]}" -o plain
        ./plain >out
        diff out <(printf '%s\n' 'DPOTRF 4' 'cblas_dtrsv 9')
        cc "${renaming[@]}" -DOWN -o own
        ./own >out
        diff out <(printf '%s\n' 'DPOTRF 4' 'own cblas_dtrsv 9')
    done
}

run_tests a_program_may_have_64_bit_integers modules_may_differ_in_their_integers \
    a_tail_call_keeps_the_integers_of_its_module a_tail_call_may_pass_on_every_argument \
    a_renamed_symbol_tells_the_integers a_renamed_call_falls_to_a_blas_with_its_names \
    a_renamed_call_reports_to_the_handler_with_its_name
