# shellcheck shell=bash
# For tests written in shell: source this, define a function per test, and call run_tests with
# their names. Each runs under `set -e` in an empty folder of its own.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Ends the current test as skipped.
skip() {
    echo "$*"
    exit 77
}

fail() {
    echo "$*"
    exit 1
}

run_tests() {
    local number=0 name
    echo "1..$#"
    for name in "$@"; do
        number=$((number + 1))
        mkdir "$scratch/$name"
        (
            set -e -o pipefail
            cd "$scratch/$name"
            "$name"
        ) >"$scratch/log" 2>&1
        case $? in
        0) echo "ok $number - $name" ;;
        77) echo "ok $number # SKIP $name: $(tail -n 1 "$scratch/log")" ;;
        *) echo "not ok $number - $name" && sed 's/^/# /' "$scratch/log" ;;
        esac
    done
}
