#!/usr/bin/env bash
# FLAME.h compiles without a warning in each language, before or after its usual neighbours.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

search=(-I"$TRIFLAME_SOURCE/include")
if nvcc=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v nvcc); then
    search+=(-idirafter "$(dirname "$(readlink -f "$nvcc")")/../include")
fi

uses='
double use(FLA_Obj H, FLA_Obj A)
{
    dim_t b = 4;
    FLASH_Obj_create(FLA_DOUBLE, 8, 8, 1, &b, &H);
    FLA_Obj_show("A", *FLASH_OBJ_PTR_AT(H), "%g", "");
    return TRUE + *FLA_INT_PTR(A) + *FLA_FLOAT_PTR(A) + *FLA_DOUBLE_PTR(FLA_ONE) +
           FLA_COMPLEX_PTR(A)->real + FLA_DOUBLE_COMPLEX_PTR(A)->imag;
}'

# compiles STANDARD CODE HEADER...
compiles() {
    local standard=$1 code=$2 compiler=(cc -x c)
    shift 2
    [[ $standard != c++* ]] || compiler=(c++ -x c++)
    { printf '#include <%s>\n' "$@" && echo "$code"; } |
        "${compiler[@]}" -std="$standard" -Wall -Wextra -pedantic -Werror "${search[@]}" \
            -fsyntax-only - || fail "as $standard, with $*"
}

# either_order STANDARD HEADER...
either_order() {
    local standard=$1
    shift
    compiles "$standard" "$uses" FLAME.h "$@"
    compiles "$standard" "$uses" "$@" FLAME.h
}

gets_on_with() {
    printf '#include <%s>\n' "$@" | cc -x c "${search[@]}" -E - >/dev/null ||
        skip "$1 is not installed"
    for standard in c99 c11 c++11; do
        either_order "$standard" "$@"
    done
}

alone() {
    for standard in c99 c11 c++98 c++17; do
        compiles "$standard" "$uses" FLAME.h
    done
}

with_cblas() {
    gets_on_with cblas.h
}

with_lapacke() {
    gets_on_with lapacke.h
}

with_cuda() {
    gets_on_with cuda_runtime.h cublas_v2.h cusolverDn.h
}

with_complex_numbers() {
    either_order c99 complex.h
    either_order c11 complex.h
    either_order c++11 complex algorithm limits
}

it_brings_in_what_libflame_programs_expect() {
    compiles c99 'double use(va_list more)
        {
            free(malloc(strlen(va_arg(more, char *))));
            return min(sqrt(DBL_EPSILON), max(FALSE, getpid())) + puts("") + (double)time(NULL);
        }' FLAME.h
}

min_and_max_can_be_left_out() {
    search+=(-DFLA_NO_MIN_MAX)
    compiles c99 'int min(int a, int b, int c), max(void);' FLAME.h
}

run_tests alone with_cblas with_lapacke with_cuda with_complex_numbers \
    it_brings_in_what_libflame_programs_expect min_and_max_can_be_left_out
