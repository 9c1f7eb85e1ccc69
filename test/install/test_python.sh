#!/usr/bin/env bash
# Builds an sdist and a wheel from it, installs that in a new environment, and runs test/python
# and the manual's Python there. With no network, or with TRIFLAME_TEST_WHEEL=no, it runs them
# in $PYTHON instead, on the package that `make python` has built.
# Time limit: 1500 s
set -euo pipefail
configured=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
given_path=${PYTHONPATH-}
unset PYTHONPATH

skip() {
    echo "ok # SKIP $*"
}

# quietly WHAT COMMAND...
quietly() {
    "${@:2}" >log 2>&1 && return
    echo "not ok - $1"
    tail -n 40 log | sed 's/^/# /'
    exit 1
}

# run_tests PYTHON
run_tests() {
    local status=0
    PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$TRIFLAME_SOURCE/test/support "$1" -m pytest -qq \
        -p pytest_tap -p no:cacheprovider "$TRIFLAME_SOURCE/test/python" || status=$?
    (cd "$configured" && "$TRIFLAME_SOURCE/test/docs/test_snippets.py" "$1") || status=$?
    return $status
}

test_built_tree() {
    skip "the wheel: $1"
    export PYTHONPATH=$TRIFLAME_BUILD/python${given_path:+:$given_path}
    if "$PYTHON" -c 'import numpy, pytest, scipy' 2>log; then
        run_tests "$(command -v "$PYTHON")"
    else
        skip "the Python tests: $(tail -n 1 log) in $PYTHON"
    fi
}

# The objects are kept between runs, and the CUDA kernels are those of the build under test.
build_wheel() {
    local kept=$TRIFLAME_BUILD/wheel generations=none
    [[ -z $NVCC ]] || generations=
    quietly "the sdist" env/bin/python -m build --sdist --outdir . "$TRIFLAME_SOURCE"
    rm -rf "$kept/source" && mkdir -p "$kept/source"
    tar -xzf triflame-*.tar.gz -C "$kept/source" --strip-components=1
    quietly "the wheel" env TRIFLAME_BUILD_DIR="$kept/objects" TRIFLAME_CUDA_ARCHS="$generations" \
        MAKEFLAGS="KERNELS_FROM=$TRIFLAME_BUILD" env/bin/python -m build --wheel --outdir . "$kept/source"
    echo "ok - a wheel is built from the sdist"
}

if [[ -z $HAVE_PYTHON ]]; then
    skip "the Python tests: $PYTHON is not Python 3.11 or later with its headers"
elif [[ ${TRIFLAME_TEST_WHEEL-} == no ]]; then
    test_built_tree "TRIFLAME_TEST_WHEEL is no"
elif ! "$PYTHON" -m venv env >log 2>&1; then
    test_built_tree "$PYTHON cannot make an environment; install python3-venv"
elif ! env/bin/pip install --retries 1 --timeout 20 build >log 2>&1; then
    test_built_tree "pip cannot reach its index"
else
    build_wheel
    # shellcheck disable=SC2086 # It is a list.
    quietly "installing the wheel" env/bin/pip install --no-compile --only-binary :all: \
        "$(echo triflame-*.whl)[test]" ${TRIFLAME_TEST_PACKAGES-}
    # Only the modules that the tests import are compiled, and not into the checkout.
    unset PYTHONDONTWRITEBYTECODE
    PYTHONPYCACHEPREFIX=$scratch/bytecode run_tests "$scratch/env/bin/python"
fi
