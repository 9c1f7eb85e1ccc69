#!/usr/bin/env bash
# Programs written for libflame build unchanged, and print what they print with libflame.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

example=$TRIFLAME_SOURCE/examples/blocked_cholesky.c
driver=$TRIFLAME_SOURCE/test/utilities/libflame_driver.c
libflame=('-Wl,--no-as-needed' -lopenblas -lflame -lm -fopenmp)

# The sign of a zero depends on the order of exact operations.
run() {
    "$@" | sed -E 's/-(0\.0+)\b/ \1/g'
}

# with_triflame SOURCE [ARGUMENT...]: leaves the output in `ours`.
with_triflame() {
    local lib=$TRIFLAME_BUILD/lib
    if nm -D "$lib/libtriflame.so" | grep -E '__(asan|tsan|ubsan)_' >/dev/null; then
        skip "the library is built with a sanitizer"
    fi
    cc -Wall -Wextra -Werror -I"$TRIFLAME_SOURCE/include" "$1" -L"$lib" -Wl,-rpath,"$lib" \
        -ltriflame -o with_triflame
    run ./with_triflame "${@:2}" >ours 2>errors
    [[ ! -s errors ]] || fail "$(cat errors)"
}

prints_the_same() {
    printf '#include <FLAME.h>\nint main(void) { FLA_Init(); }\n' >probe.c
    cc probe.c "${libflame[@]}" -o probe || skip "libflame-dev is not installed"
    with_triflame "$1"
    cc "$1" "${libflame[@]}" -o with_libflame
    run ./with_libflame >theirs
    diff theirs ours
}

the_example_is_right() {
    with_triflame "$example"
    # The factor of the Lehmer matrix has sqrt(2j - 1) / i in row i and column j.
    grep -F " $(awk 'BEGIN { printf "%.8f  %.8f", sqrt(397) / 200, sqrt(399) / 200 }') " ours
    grep -F 'is below 1e-12' ours
}

the_example_prints_the_same_with_libflame() {
    prints_the_same "$example"
}

a_driver_prints_the_same_with_libflame() {
    prints_the_same "$driver"
    [[ $(grep -c 'off by 0$' ours) == 4 ]]
}

lu_agrees_with_libflame() {
    prints_the_same "$TRIFLAME_SOURCE/test/utilities/libflame_lu.c"
    [[ $(grep -c '^pivots' ours) == 20 ]]
}

qr_agrees_with_libflame() {
    prints_the_same "$TRIFLAME_SOURCE/test/utilities/libflame_qr.c"
    [[ $(grep -c '^factors' ours) == 16 ]]
}

the_timed_example_finds_its_result_right() {
    with_triflame "$TRIFLAME_SOURCE/examples/time_inverse.c" 50 7 2
    grep -E '^[0-9.]+ s, [0-9.]+ MB$' ours
}

run_tests the_example_is_right the_example_prints_the_same_with_libflame \
    a_driver_prints_the_same_with_libflame the_timed_example_finds_its_result_right \
    lu_agrees_with_libflame qr_agrees_with_libflame
