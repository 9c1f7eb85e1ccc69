#!/usr/bin/env bash
# A command that fails leaves every existing output file as it was.
# shellcheck source=test/cli/common.sh
source "$TRIFLAME_SOURCE/test/cli/common.sh"

export TRIFLAME_DEVICES=cpu
kept=(keep.npy keep.csv keep.svg)
bench=(bench trinv --repeats 1 --peers none)

prepare() {
    array '2 1; 1 2' >A
    echo precious | tee "${kept[@]}" >/dev/null
    for extension in npy csv svg; do
        ln -s /dev/full "full.$extension"
    done
}

# spares STATUS ARGUMENT...: the caller chooses the command's streams, so messages go to the log.
spares() {
    local expected=$1 status=0 file
    shift
    env --default-signal triflame "$@" || status=$?
    {
        ((status == expected)) || fail "triflame $* exited with $status, not $expected"
        for file in "${kept[@]}"; do
            cmp -s "$file" <(echo precious) || fail "triflame $* changed $file"
        done
        ! compgen -G '*.part*' || fail "triflame $* left a part of a file"
    } >>"$scratch/log"
}

one_unwritable_output_spares_the_others() {
    prepare
    spares 2 eigs A -o full.npy --history keep.csv --plot keep.svg
    spares 2 eigs A -o keep.npy --history full.csv --plot keep.svg
    spares 2 eigs A -o keep.npy --history keep.csv --plot full.svg
    spares 2 "${bench[@]}" --sizes 4 --csv full.csv --plot keep.svg
    spares 2 "${bench[@]}" --sizes 4 --csv keep.csv --plot full.svg
}

an_unwritable_standard_output_spares_all() {
    prepare
    spares 2 eigs A -o keep.npy --history keep.csv --plot keep.svg >/dev/full
    spares 2 eigs A -o keep.npy --history keep.csv --plot keep.svg >&-
    spares 2 "${bench[@]}" --sizes 4 --csv keep.csv --plot keep.svg >/dev/full
}

# The summary is printed after the result is written.
a_broken_pipe_spares_all() {
    local pipe
    prepare
    exec {pipe}> >(true)
    wait $!
    spares 141 inv A -o keep.npy 2>&"$pipe"
    spares 141 chol A -o keep.npy 2>&"$pipe"
    spares 141 solve A A -o keep.npy 2>&"$pipe"
    spares 141 eigs A -o keep.npy --history keep.csv >&"$pipe"
}

a_sweep_that_fails_late_spares_all() {
    prepare
    spares 2 "${bench[@]}" --sizes 4,2147483647 --csv keep.csv --plot keep.svg
    exits 2 "${bench[@]}" --sizes 4,2147483647 --csv new.csv
    grep -q '^trinv,d,.*,4,' new.csv
}

success_replaces_all() {
    prepare
    exits 0 eigs A -o keep.npy --history keep.csv --plot keep.svg
    grep -q NUMPY keep.npy
    grep -q '^iteration' keep.csv
    grep -q '</svg>' keep.svg
    exits 0 "${bench[@]}" --sizes 4 --csv keep.csv
    grep -q '^trinv,d,.*,4,' keep.csv
    ! compgen -G '*.part*'
}

run_tests one_unwritable_output_spares_the_others an_unwritable_standard_output_spares_all \
    a_broken_pipe_spares_all a_sweep_that_fails_late_spares_all success_replaces_all
