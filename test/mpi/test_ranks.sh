#!/usr/bin/env bash
# Starts the programs beside this file on several ranks.
# shellcheck source=test/mpi/mpi.sh
source "$TRIFLAME_SOURCE/test/mpi/mpi.sh"

# passes RANKS NAME
passes() {
    needs_mpi
    ranks "$1" "$TRIFLAME_BUILD/test/mpi/ranks_$2" | tee out
    grep -q '^ok ' out || fail "no test ran"
}

operations_on_1_rank() { passes 1 operations; }
operations_on_2_ranks() { passes 2 operations; }
operations_on_4_ranks() { passes 4 operations; }
operations_on_6_ranks() { passes 6 operations; }
failures_on_2_ranks() { passes 2 failures; }
failures_on_6_ranks() { passes 6 failures; }
handles_on_2_ranks() { passes 2 handles; }
handles_on_6_ranks() { passes 6 handles; }
regions_on_4_ranks() { passes 4 regions; }
resources_on_4_ranks() { passes 4 resources; }

run_tests operations_on_1_rank operations_on_{2,4,6}_ranks {failures,handles}_on_{2,6}_ranks \
    {regions,resources}_on_4_ranks
