# shellcheck shell=bash
# What the tests of the command share. Matrices are written by rows, as in '1 2; 3 4', and a complex
# number as real,imaginary.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
PATH=$TRIFLAME_BUILD/bin:$PATH

# Prints a matrix as a Matrix Market array.
array() {
    awk -v text="$1" 'BEGIN {
        complex = index(text, ",")
        m = split(text, rows, ";")
        for (i = 1; i <= m; i++) {
            n = split(rows[i], row, " ")
            for (j = 1; j <= n; j++)
                a[i, j] = complex && !sub(",", " ", row[j]) ? row[j] " 0" : row[j]
        }
        print "%%MatrixMarket matrix array", complex ? "complex" : "real", "general"
        print m, n + 0
        for (j = 1; j <= n; j++)
            for (i = 1; i <= m; i++)
                print a[i, j]
    }'
}

# npy TYPE SHAPE BYTES: prints a .npy file in C order, whose data is given in escapes.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n%b' \
        "{'descr': '$1', 'fortran_order': False, 'shape': $2, }" "$3"
}

# exits STATUS ARGUMENT...: runs the command into the files out and err.
exits() {
    local expected=$1 status=0
    shift
    triflame "$@" >out 2>err || status=$?
    ((status == expected)) || fail "triflame $* exited with $status, not $expected: $(cat err)"
}

said() {
    grep -qF -- "$1" err || fail "\"$1\" is not in: $(cat err)"
}

# gives MATRIX ARGUMENT...: the result must be exact, but for the sign of a zero, and the summary
# must find a residual of rounding errors only.
gives() {
    local expected=$1
    shift
    exits 0 "$@"
    diff <(array "$expected") <(sed -E 's/-0( |$)/0\1/g' out) || fail "from triflame $*"
    awk '/single precision/ { single = 1 }
        $1 == "residual" && $2 ~ /^[0-9]/ && $2 < (single ? 3e-7 : 5e-16) { small = 1 }
        END { exit !small }' err || fail "triflame $* found a large residual: $(cat err)"
}

# refuses STATUS WORDS ARGUMENT...: there must be one line of explanation, and no result.
refuses() {
    local status=$1 words=$2
    shift 2
    exits "$status" "$@"
    said "$words"
    [[ ! -s out && $(wc -l <err) == 1 ]] || fail "triflame $* printed more: $(cat out err)"
}
