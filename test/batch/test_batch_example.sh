#!/usr/bin/env bash
# The bank of Kalman filters, which checks its own result.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

build() {
    cc -O1 -Wall -Wextra -Werror -I"$TRIFLAME_SOURCE/include" "$1" \
        -L"$TRIFLAME_BUILD/lib" -Wl,-rpath,"$TRIFLAME_BUILD/lib" -ltriflame -lm -o bank
}

the_filters_know_their_own_errors() {
    build "$TRIFLAME_SOURCE/examples/kalman_bank.c"
    ./bank >out
    grep -q '^normalised innovation squared [23]\.[09]' out
}

the_check_notices_a_wrong_solve() {
    sed 's/FLA_NO_TRANSPOSE/FLA_TRANSPOSE/' "$TRIFLAME_SOURCE/examples/kalman_bank.c" >wrong.c
    build wrong.c
    if ./bank >out; then
        fail "it passed with: $(cat out)"
    fi
    grep -q '^normalised' out
}

run_tests the_filters_know_their_own_errors the_check_notices_a_wrong_solve
