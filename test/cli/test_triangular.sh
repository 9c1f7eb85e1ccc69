#!/usr/bin/env bash
# inv and solve on small triangles, whose results are exact.
# shellcheck source=test/cli/common.sh
source "$TRIFLAME_SOURCE/test/cli/common.sh"

lower='2 0 0; 1 4 0; 3 5 8'
inverse='0.5 0 0; -0.125 0.25 0; -0.109375 -0.15625 0.125'

either_triangle_is_detected() {
    array "$lower" >L
    gives "$inverse" inv L
    said 'matrix     3 by 3, lower triangular, real, double precision'
    said 'device     cpu'
    said 'condition  6.6e+00'
    array '2 1; 0 0,4' >U
    gives '0.5 0,0.125; 0 0,-0.25' inv U
    said 'upper triangular, complex'
}

what_is_not_in_use_is_ignored() {
    array '2 nan inf; 1 4 7; 3 5 8' >A
    gives "$inverse" inv --lower A
    array 'nan nan nan; 1 0 nan; 3 5 nan' >U
    array '1; 3; 16' >b
    gives '1 0 0; -1 1 0; 2 -5 1' inv U --lower --unit
    gives '1; 2; 3' solve --unit --lower U b
    gives '1 -1; 0 1' inv --upper --unit <(array '9 1; nan 9')
}

# With A = [1 0; i 2] and X = [1 2; 3 4].
every_side_and_transpose_is_solved() {
    array '1 0; 0,1 2' >A
    local X='1,0 2; 3 4'
    gives "$X" solve A <(array '1 2; 6,1 8,2') --trans n
    gives "$X" solve A <(array '1,3 2,4; 6 8') --trans t
    gives "$X" solve A <(array '1,-3 2,-4; 6 8') --trans=C
    gives "$X" solve A <(array '1,2 4; 3,4 8') --right
    gives "$X" solve A <(array '1 4,1; 3 8,3') --right --trans t
    gives "$X" solve A <(array '1 4,-1; 3 8,-3') --right --trans c
}

a_vector_keeps_its_shape() {
    array "$lower" >L
    gives '1; 2; 3' solve L <(array '2; 9; 37')
    said 'condition  6.6e+00'
    gives '1 2 3' solve L <(array '2 9 37')
    gives '1; 2; 3' solve L <(array '13; 23; 24') --right
    gives '1 2 3' solve L <(array '13 23 24') --right
    npy '|u1' '(3,)' '\x02\x09\x25' >b.npy
    exits 0 solve L b.npy -o x.npy
    grep -qaF "'shape': (3,)," x.npy
    gives '1; 2; 3' solve <(array '1 0 0; 0 1 0; 0 0 1') x.npy
}

types_are_promoted() {
    array "$lower" >L
    gives '1,2; 2,4; 3,6' solve L <(array '2,4; 9,18; 37,74')
    gives '0,-2' solve <(array '0,2') <(array 4)
    npy '>f4' '(1, 1)' '\x40\x00\x00\x00' >two.npy
    npy '>c8' '(1, 1)' '\x40\x00\x00\x00\x40\x80\x00\x00' >complex.npy
    gives '0.10000000000000001' solve two.npy <(array 0.2)
    said 'real, double precision'
    gives '1,2' solve two.npy complex.npy
    said 'complex, single precision'
    gives '0.5' inv two.npy
    said 'real, single precision'
}

empty_and_tiny_matrices_work() {
    printf '%%%%MatrixMarket matrix array real general\n0 0\n' >empty
    gives '' inv empty
    gives '' solve empty empty
    array '1e-310 0; 0 1e-310' >tiny
    gives '1; 0' solve tiny <(array '1e-310; 0')
    said 'condition  1.0e+00'
}

a_numerical_failure_exits_with_1() {
    array '2 0 0; 1 0 0; 3 5 8' >S
    refuses 1 'S: the matrix is singular: the pivot in row 2 is zero' inv S
    refuses 1 'the pivot in row 2 is zero' solve S S
    refuses 1 'the result overflows: its entry (1, 1) is inf' inv <(array 1e-310)
}

near_singularity_is_a_warning() {
    array '1 0; -134217728 1' >A
    gives '1 0; 134217728 1' inv A
    said 'warning: A: the matrix is singular to working precision'
    gives '0; 1' solve A <(array '0; 1')
    said 'warning: A: the matrix is singular to working precision'
    gives '0; 1' solve <(array '1 0; -33554432 1') <(array '0; 1')
    [[ $(<err) != *warning* ]]

    # Only the norm overflows: the condition is 4.
    array '1e308 0; 1e308 1e308' >huge
    exits 0 inv huge
    [[ $(<err) != *warning* ]]
    exits 0 solve huge <(array '1e308; 1e308')
    [[ $(<err) != *warning* ]]
}

bad_input_exits_with_2() {
    array "$lower" >L
    array '1 0.25; 3 4' >A
    refuses 2 'not triangular, as entry (2, 1) is 3 and (1, 2) is 0.25' inv --unit A
    refuses 2 'the matrix is 1 by 2, not square' inv <(array '1 2')
    refuses 2 'entry (2, 1) is nan' inv <(array '1 0; nan 1')
    array '1; -inf; 3' >b
    refuses 2 'b: entry (2, 1) is -inf' solve L b
    refuses 2 'L: the matrix is 3 by 3, so A must have 3 rows, but it is 2 by 2' solve L A
    refuses 2 'so A must have 3 columns' solve L A --right
    refuses 2 'absent: cannot open' solve L absent
    refuses 2 'line 4: the file ends after 2 of the 9 entries' inv <(head -n 4 L)
}

run_tests either_triangle_is_detected what_is_not_in_use_is_ignored \
    every_side_and_transpose_is_solved a_vector_keeps_its_shape types_are_promoted \
    empty_and_tiny_matrices_work a_numerical_failure_exits_with_1 near_singularity_is_a_warning \
    bad_input_exits_with_2
