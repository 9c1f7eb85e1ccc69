#!/usr/bin/env bash
# The libraries export the names in the lists beside this file: none vanishes or leaks by accident.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
export LC_ALL=C

# exports_its_list FILE [OPTION FOR nm]
exports_its_list() {
    local list=test/install/${1%.*}.symbols
    nm --defined-only --extern-only "${@:2}" "$TRIFLAME_BUILD/lib/$1" |
        awk 'NF == 3 { print $3 }' | sort >exported
    diff "$TRIFLAME_SOURCE/$list" exported >changes && return
    sed -n 's/^</listed, but not exported:/p; s/^>/exported, but not listed:/p' changes
    echo "If a new name is meant to be public for good, add its line to $list,"
    echo "and keep the order with: LC_ALL=C sort -uo $list $list"
    fail "A released name must stay: removing one breaks programs, and needs a new ABI in Makefile.in."
}

the_shared_library() {
    exports_its_list libtriflame.so --dynamic
}

the_static_library() {
    exports_its_list libtriflame.a
}

the_drop_in() {
    exports_its_list libtriflame_netlib.so --dynamic
}

the_headers_declare_the_same_names() {
    cc -E -P "$TRIFLAME_SOURCE/include/FLAME.h" >headers
    {
        grep -oE '\bFLA(SH)?_\w+\(' headers | tr -d '('
        tr '\n;' ' \n' <headers | sed -nE 's/^ *extern (const )?FLA_\w+ //p' | grep -oE '\w+'
        echo triflame_swap_drop_in_call # for the drop-in alone
    } | sort -u | diff "$TRIFLAME_SOURCE/test/install/libtriflame.symbols" - ||
        fail "test/install/libtriflame.symbols (<) and the headers (>) differ"
}

run_tests the_shared_library the_static_library the_drop_in the_headers_declare_the_same_names
