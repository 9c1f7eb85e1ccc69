# shellcheck shell=bash
# For tests that start ranks on this machine.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

needs_mpi() {
    [[ -n $HAVE_MPI ]] || skip "the build has no MPI"
    [[ $(mpirun --version 2>&1) == *"Open"* ]] || skip "Open MPI's mpirun is not installed"
}

# ranks COUNT [OPTION...] PROGRAM [ARGUMENT...]: a hang is a failure.
ranks() {
    needs_mpi
    OPENBLAS_NUM_THREADS=1 timeout 200 mpirun --oversubscribe --bind-to none \
        --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader -n "$@" </dev/null
}

# Installs the build under ./prefix, for pkg-config to find.
install_here() {
    needs_mpi
    "$MAKE" -s -C "$OLDPWD" O="$(realpath --relative-to="$OLDPWD" "$TRIFLAME_BUILD")" install prefix="$PWD/prefix"
    export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
}
