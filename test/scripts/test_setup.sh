#!/usr/bin/env bash
# scripts/setup, on a pretended system: its PATH has no real package manager.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

# pretend COMMAND BODY
pretend() {
    printf '#!%s\n%s\n' "$BASH" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# A system that lacks only cmocka and the linters. pkg-config is provided by another package.
debian() {
    mkdir bin
    for tool in cat env grep; do
        ln -s "$(command -v $tool)" bin
    done
    printf 'installed %s, ,\n' build-essential libopenblas-dev libhwloc-dev zlib1g-dev libsuitesparse-dev \
        liblapacke-dev libflame-dev cmake libblas-test liblapack-test python3-scipy python3-dev python3-venv \
        libblas3 liblapack3 libopenblas0-openmp libopenblas0-serial libopenblas64-0-pthread \
        libclblast-dev ocl-icd-opencl-dev pocl-opencl-icd libstarpu-dev libopenmpi-dev openmpi-bin \
        libscalapack-openmpi-dev scalapack-mpi-test gfortran >packages
    echo "installed pkgconf, pkg-config (= 1.8)," >>packages
    echo "installed libarchive13t64, libarchive13 (= 3.7)," >>packages
    pretend dpkg-query 'cat packages'
    pretend apt-get 'echo "$*" >>calls'
    pretend id 'echo 0'
}

setup() {
    PATH=$PWD/bin "$BASH" "$TRIFLAME_SOURCE/scripts/setup" "$@" >out 2>&1
}

leaves_a_complete_system_alone() {
    debian
    setup
    [[ ! -e calls && ! -s out ]] || fail "$(cat out calls)"
}

installs_only_what_is_missing() {
    debian
    sed -i 's/installed libhwloc-dev/config-files libhwloc-dev/' packages
    setup tests
    grep -qx 'setup: installing libhwloc-dev libcmocka-dev' out
    head -n 1 calls | grep -q ' update$'
    tail -n 1 calls | grep -q ' install .*recommends libhwloc-dev libcmocka-dev$'
}

openblas_does_not_stand_in_for_the_reference() {
    debian
    sed -i '/ libblas3,/d; / liblapack3,/d' packages
    echo "installed libopenblas0-pthread, libblas.so.3, liblapack.so.3," >>packages
    setup tests
    grep -qx 'setup: installing libcmocka-dev libblas3 liblapack3' out
}

needs_root_or_sudo() {
    debian
    pretend id 'echo 1000'
    setup tests && fail "it succeeded without sudo"
    grep -q 'As root, run: apt-get install libcmocka-dev$' out

    pretend sudo 'echo "$*" >>elevated'
    setup tests
    grep -q 'apt-get .*install .*libcmocka-dev$' elevated
    [[ ! -e calls ]] || fail "apt-get ran without sudo"
}

reports_a_failed_installation() {
    debian
    pretend apt-get 'exit 100'
    setup tests && fail "it succeeded"
    grep -q 'could not install libcmocka-dev' out
}

names_the_packages_elsewhere() {
    debian
    rm bin/apt-get
    setup lint
    grep -q 'equivalents of: build-essential .*clang' out
}

run_tests leaves_a_complete_system_alone installs_only_what_is_missing needs_root_or_sudo \
    openblas_does_not_stand_in_for_the_reference reports_a_failed_installation \
    names_the_packages_elsewhere
