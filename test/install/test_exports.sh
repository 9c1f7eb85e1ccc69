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
        grep -oP '\btriflame_\w+(?=\()' -h "$TRIFLAME_SOURCE"/src/{base/drop_in,dispatch/core_services}.h
    } | sort -u | diff "$TRIFLAME_SOURCE/test/install/libtriflame.symbols" - ||
        fail "test/install/libtriflame.symbols (<) and the headers (>) differ"
}

# A second copy of a public function, or of the state behind one, would part from the library's.
the_command_has_no_copy_of_the_library() {
    local command=$TRIFLAME_BUILD/bin/triflame object helpers=0
    readelf --dynamic "$command" >needed
    grep -q 'NEEDED.*libtriflame\.so' needed || fail "the command does not link libtriflame.so"
    nm --defined-only "$command" | awk '$2 ~ /[Tt]/ { print $3 }' | sort -u >functions
    comm -12 functions "$TRIFLAME_SOURCE/test/install/libtriflame.symbols" | diff /dev/null -
    for object in "$TRIFLAME_BUILD"/obj/src/base/*.o; do
        nm --defined-only --extern-only "$object" | awk '{ print $3 }' | sort >defined
        [[ -s defined && -z $(comm -23 defined functions) ]] || continue
        helpers=$((helpers + 1))
        objdump --syms "$object" >symbols
        if grep -P '\s\.t?(data|bss)(\.rel(\.local)?)?\s+0*[1-9a-f]\w*\s+(?!\.|__)' symbols; then
            fail "the command links ${object##*/obj/}, which has variables"
        fi
    done
    ((helpers > 0)) || fail "no file of base was found in the command"
}

run_tests the_shared_library the_static_library the_drop_in the_headers_declare_the_same_names \
    the_command_has_no_copy_of_the_library
