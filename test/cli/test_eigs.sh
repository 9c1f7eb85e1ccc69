#!/usr/bin/env bash
# triflame eigs, and the example of the same in C.
# shellcheck source=test/cli/common.sh
source "$TRIFLAME_SOURCE/test/cli/common.sh"

# line N [DIAGONAL] [BESIDE]: a symmetric tridiagonal matrix, by default (-1, 2, -1).
line() {
    awk -v n="$1" -v diagonal="${2-2}" -v beside="${3--1}" 'BEGIN {
        print "%%MatrixMarket matrix coordinate real symmetric"
        print n, n, 2 * n - 1
        for (i = 1; i <= n; i++)
            print i, i, diagonal (i > 1 ? "\n" i " " i - 1 " " beside : "")
    }'
}

# line_values N J...: eigenvalues of the default one.
line_values() {
    awk 'BEGIN {
        for (k = 2; k < ARGC; k++)
            printf "%.17g ", 4 * sin(ARGV[k] * atan2(0, -1) / (2 * ARGV[1] + 2)) ^ 2
    }' "$@"
}

# lists VALUES: the lines of out that are no comments must give these, to a relative 1e-6.
lists() {
    awk -v text="$1" 'BEGIN { count = split(text, right) }
        !/^#/ { bad += NF != 3 || $1 != ++k || $2 !~ /^-?[0-9]/ || ($2 / right[k] - 1) ^ 2 > 1e-12 }
        END { exit bad || k != count }' out || fail "not $1: $(cat out)"
}

finds() {
    local values=$1
    shift
    exits 0 eigs "$@"
    lists "$values"
}

commented() {
    grep -qE -- "^# .*$1" out || fail "no comment matches \"$1\" in: $(cat out)"
}

either_end_is_printed_most_extreme_first() {
    line 100 >T
    finds "$(line_values 100 {1..8})" T
    commented 'cholesky.*\(auto\)'
    finds "$(line_values 100 100 99)" T -k 2 --largest --precond jacobi --seed 3
    commented 'jacobi'
    finds '0.267949192 1 2' -k 3 <(line 5)
    finds '1 3' - < <(array '2 0,1; 0,-1 2')
}

a_mass_matrix_and_a_start_may_have_another_type() {
    finds '0.5 1.5' <(array '2 1; 1 2') --mass <(array '2,0 0; 0 2') --start <(array '1; 0')
    commented 'complex'
}

the_floor_and_a_failure_are_told() {
    line 100 >T
    finds "$(line_values 100 {1..4})" T -k 4 --tol 1e-17
    commented 'rounding floor.*: 1 2 3 4$'
    exits 1 eigs T -k 2 --maxiter 3 --precond none -o X.mtx
    commented 'not converged: 1 2$'
    said 'not converged after 3 iterations'
    [[ $(grep -vc '^#' out) == 2 && -s X.mtx ]] || fail 'the best pairs are missing'
    said 'try a larger --maxiter'

    # The lowest modes of this beam, (1, -4, 6, -4, 1), are within a float's rounding errors.
    npy '>f4' '(400, 400)' "$(awk 'BEGIN {
        split("40\\xc0 c0\\x80 3f\\x80", entries)
        for (k = 0; k < 400 * 400; k++) {
            away = sqrt((int(k / 400) - k % 400) ^ 2)
            printf "\\x%s\\x00\\x00", (away > 2 ? "00\\x00" : entries[away + 1])
        }
    }')" >beam.npy
    exits 1 eigs beam.npy -k 2
    said 'rounding hides the others, so try double precision'
}

vectors_history_and_plot_are_written() {
    finds '1 3' <(array '3 0 0; 0 9 0; 0 0 1') -k 2 -o X.mtx
    diff <(tr -d - <X.mtx) <(array '0 1; 0 0; 1 0')
    exits 0 eigs <(line 100) -k 2 --history h.csv --plot p.svg
    [[ $(head -n 1 h.csv) == iteration,residual_1,residual_2 ]] || fail "$(cat h.csv)"
    commented "iterations +$(($(wc -l <h.csv) - 2))$"
    awk -F, 'NR == 2 { first = $2 } END { exit !($2 < 1e-8 * first) }' h.csv
    exits 0 eigs <(line 100) -k 2 --history h.csv.gz
    gzip -dc h.csv.gz | cmp - h.csv
    python3 -c 'import xml.dom.minidom as x; x.parse("p.svg")'
    grep -qF '2: 0.00386881' p.svg || fail 'the plot does not name the second value'
}

progress_shows_on_a_terminal_and_in_a_log() {
    command -v script || skip "script is not installed"
    line 100 >T
    script -qec 'triflame eigs T >out' /dev/null >terminal
    grep -qF 'iteration 0: 0 of 8 converged' terminal || fail "$(<terminal)"
    exits 0 eigs T
    grep -qE '^# iteration 0: .*preconditioner cholesky' err || fail "$(<err)"
    ! grep -F -e 'iteration 0' -e $'\r' out || fail 'the progress is in the output'
    ! grep -F $'\r' err
}

massless_unknowns_leave_the_finite_values() {
    line 3 >K
    array '1 0 0; 0 0 0; 0 0 1' >M
    finds '1 2' K --mass M
    refuses 2 'at most 2 of the eigenvalues are finite, but 3 are wanted' eigs K --mass M -k 3
    refuses 2 'the largest eigenvalues are infinite' eigs K --mass M --largest
    refuses 1 'A and B have a common null vector' eigs M --mass M
}

bad_input_gets_one_clear_line() {
    line 50 >T
    array '1 2; 3 4' >skew
    refuses 2 'skew: A is not symmetric' eigs skew
    refuses 2 '2 by 3, which is not square' eigs <(array '1 2 3; 4 5 6')
    refuses 2 'entry (2, 2) of A, counting from 1, is nan' eigs <(array '1 0; 0 nan')
    refuses 2 '-k is 51, but the matrix has only 50 rows' eigs T -k 51
    refuses 1 'B is not positive definite' eigs T --mass <(line 50 1 1)
    refuses 2 'but skew is 2 by 2' eigs T --mass skew
    refuses 2 'but skew has 2' eigs T --start skew
    array '1; nan' >guess
    refuses 2 'guess: entry (2, 1) is nan' eigs <(line 2) --start guess
    refuses 2 'a second matrix needs --mass' eigs T T
    refuses 2 'not auto, none, jacobi or cholesky' eigs T --precond ilu
    refuses 2 'not a number such as 1e-6' eigs T --tol 0,001
    refuses 2 'not a whole number' eigs T -k 0
    refuses 2 'not a name that ends in .svg' eigs T --plot p.png
    refuses 2 'missing/h.csv' eigs T --history missing/h.csv
    echo precious >old.mtx
    refuses 2 'not symmetric' eigs skew -o old.mtx --plot p.svg
    refuses 2 'a file of their own' eigs skew -o old.mtx --history ./old.mtx
    [[ $(<old.mtx) == precious && ! -e p.svg ]] || fail 'a refused run wrote a file'
}

collected_matrices_are_solved_with_the_defaults() {
    [[ -n ${TRIFLAME_TEST_DATA-} ]] || skip 'TRIFLAME_TEST_DATA is not set'
    local name values count=0
    while read -r name _ _ _ values; do
        finds "$values" "$TRIFLAME_TEST_DATA/matrices/$name.mtx"
        count=$((count + 1))
    done < <(tail -n +2 "$TRIFLAME_TEST_DATA/eigenvalues.tsv")
    ((count > 0))
}

collected_matrices_are_solved_on_a_gpu() {
    [[ $(triflame info) != *'device     none'* ]] || skip 'there is no GPU'
    TRIFLAME_DEVICES=cuda collected_matrices_are_solved_with_the_defaults
    said 'on cuda:0'
}

the_example_finds_the_modes_of_a_string() {
    cc -I"$TRIFLAME_SOURCE/include" "$TRIFLAME_SOURCE/examples/string_modes.c" \
        -L"$TRIFLAME_BUILD/lib" -Wl,-rpath,"$TRIFLAME_BUILD/lib" -ltriflame -o modes
    ./modes >out
    lists "$(line_values 1000 {1..4})"
}

run_tests either_end_is_printed_most_extreme_first a_mass_matrix_and_a_start_may_have_another_type \
    the_floor_and_a_failure_are_told vectors_history_and_plot_are_written \
    progress_shows_on_a_terminal_and_in_a_log massless_unknowns_leave_the_finite_values \
    bad_input_gets_one_clear_line \
    collected_matrices_are_solved_with_the_defaults collected_matrices_are_solved_on_a_gpu \
    the_example_finds_the_modes_of_a_string
