#!/usr/bin/env bash
# chol, inv and solve on small positive definite matrices, whose results are exact.
# shellcheck source=test/cli/common.sh
source "$TRIFLAME_SOURCE/test/cli/common.sh"

# L L^H, for L = [2 0; i 1].
hermitian='4 0,-2; 0,2 2'

chol_writes_the_lower_factor() {
    gives '2 0; 1 3' chol <(array '4 2; 2 10')
    said 'positive definite'
    said 'condition  4.0e+00'
    gives '2 0; 0,1 1' chol <(array "$hermitian")
}

chol_reads_either_triangle() {
    gives '2 0; 1 3' chol --lower <(array '4 nan; 2 10')
    gives '2 0; 0,1 1' chol --upper <(array '4 0,-2; 7 2')
    refuses 2 'entry (1, 2) is inf' chol --upper <(array '4 inf; 2 10')
    refuses 2 'entry (2, 2) is 4+1i, which is not real' chol --lower <(array '4 0; 1 4,1')
    refuses 2 'give only one of --lower and --upper' chol --lower --upper A
}

the_inverse_is_whole() {
    array "$hermitian" >H
    gives '0.5 0,0.5; 0,-0.5 1' inv H
    gives '0.5 0,0.5; 0,-0.5 1' inv --spd H
}

# With X = [1 2; 3 4].
every_side_and_transpose_is_solved() {
    array "$hermitian" >H
    local X='1,0 2; 3 4'
    gives "$X" solve H <(array '4,-6 8,-8; 6,2 8,4')
    gives "$X" solve H <(array '4,-6 8,-8; 6,2 8,4') --trans c --spd
    gives "$X" solve H <(array '4,6 8,8; 6,-2 8,-4') --trans t
    gives "$X" solve H <(array '4,4 4,-2; 12,8 8,-6') --right
    gives "$X" solve H <(array '4,4 4,-2; 12,8 8,-6') --right --trans c
    gives "$X" solve H <(array '4,-4 4,2; 12,-8 8,6') --right --trans t
    gives '1,0 3' solve H <(array '4,-6 6,2')
}

a_computed_matrix_may_be_slightly_asymmetric() {
    gives '2 0; 1 3' chol <(array '4 2.000000000000001; 2 10')
    gives '2 0; 0 3' chol <(array '4 1e-17; 0 9')
    gives '2,0' chol <(array '4,1e-16')
    gives '2 0; 1 3' chol <(array '4 2.00006; 2 10')
    said 'asymmetry  9.5e-06'
    gives '1; 1' solve --spd <(array '4 2.00006; 2 10') <(array '6; 12')
    said 'asymmetry  9.5e-06'
    refuses 2 'not symmetric: entry (2, 1) is 2, but (1, 2) is 2.00007' chol <(array '4 2.00007; 2 10')
    refuses 2 'chol --lower or --upper uses one triangle' chol <(array '4 0; 2 10')
    exits 0 inv <(array '4 2.0000000001; 2 10')
    said general
    refuses 2 'entry (2, 1) is 1e-30, but (1, 2) is 2e-30' chol <(array '1e-29 2e-30; 1e-30 1e-29')
}

what_is_not_hermitian_is_refused() {
    refuses 2 'not symmetric: entry (2, 1) is 2, but (1, 2) is 0' inv --spd <(array '4 0; 2 10')
    refuses 2 'not Hermitian: entry (2, 1) is 0+1i, but (1, 2) is 0+1i' chol <(array '4 0,1; 0,1 4')
    refuses 2 'entry (2, 2) is 4+1i, which is not real' inv --spd <(array '4 1; 1 4,1')
    refuses 2 'entry (1, 2) is nan' chol <(array '4 nan; 1 4')
    refuses 2 'and not fit for --unit' inv --unit <(array "$hermitian")
    refuses 2 'cannot go with --spd' inv --unit --spd H
}

an_indefinite_matrix_exits_with_1() {
    array '1 2; 2 1' >A
    local words='A: the matrix is not positive definite: the pivot in row 2'
    refuses 1 "$words" chol A
    refuses 1 "$words" inv --spd A
    refuses 1 "$words" solve --spd A A
}

near_singularity_is_a_warning() {
    gives '1; 0' solve <(array '1 1; 1 1.0000000000000002') <(array '1; 1')
    said 'singular to working precision'

    # Neither all ones nor a walk from there meets the direction (0, 1, -1).
    array '1 0 0; 0 1 0.99999999999999989; 0 0.99999999999999989 1' >twins
    exits 0 chol twins
    said 'singular to working precision'
    exits 0 solve twins <(array '1; 1; 1')
    said 'singular to working precision'
}

run_tests chol_writes_the_lower_factor chol_reads_either_triangle the_inverse_is_whole \
    every_side_and_transpose_is_solved a_computed_matrix_may_be_slightly_asymmetric \
    what_is_not_hermitian_is_refused an_indefinite_matrix_exits_with_1 near_singularity_is_a_warning
