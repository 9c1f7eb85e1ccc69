/* The host's batch routines, with every instruction set that this processor has. */
#include <sys/mman.h>
#include <unistd.h>

#include "backends/cpu/openblas.h"
#include "backends/cpu/simd/batch.h"
#include "base/elements.h"
#include "support/kernel_matrices.h"

enum {
    MEMBERS = 19, /* more than any group, and a multiple of none */
    KINDS = 3,    /* member k equals member k % KINDS */
    OPERATIONS = BATCH_CHOL_SOLVE + 1,
    UNTOUCHED = 0xff /* such bytes make a NaN */
};

typedef enum Layout {
    BY_COLUMNS,
    BY_ROWS,
    PADDED,
    INTERLEAVED,
    SCATTERED,
    LAYOUTS
} Layout;

/* Members that end at an unmapped page. */
typedef struct Members {
    Tile first;
    dim_t stride;
    size_t mapped;
} Members;

typedef struct Case {
    const InstructionSet *set;
    FLA_Datatype type;
    BatchOperation operation;
    FLA_Uplo uplo;
    FLA_Diag diag;
    bool conj, shares_a;
    bool is_smooth; /* a kernel matrix or its factor, whose inverse has a tighter bound */
    Layout a_layout, b_layout;
    dim_t n, columns;
    Scalar alpha;
    Dense A[MEMBERS], B[MEMBERS]; /* as stored; the output is replaced by the result */
    FLA_Error statuses[MEMBERS];
} Case;

static uint64_t seed = 1;

static Members map_members(FLA_Datatype type, dim_t m, dim_t n, Layout layout)
{
    const dim_t steps[LAYOUTS][3] = {{1, m, m * n},
                                     {n, 1, m * n},
                                     {1, m + 3, (m + 3) * n + 1},
                                     {MEMBERS, MEMBERS * m, 1},
                                     {2 * n + 1, 2, (2 * n + 1) * m}};
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    Members members = {{NULL, 0, m, n, steps[layout][0], steps[layout][1], type, false},
                       .stride = steps[layout][2]};
    const size_t span = tile_span(members.first) + (MEMBERS - 1) * members.stride * type_size(type);
    const size_t bytes = divide_up(span, page) * page;
    char *memory = mmap(NULL, bytes + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_true(memory != MAP_FAILED);
    assert_int_equal(mprotect(memory, bytes, PROT_READ | PROT_WRITE), 0);
    memset(memory, UNTOUCHED, bytes);
    members.first.memory = memory;
    members.first.offset = bytes - span;
    members.mapped = bytes + page;
    return members;
}

static Tile member_of(const Members *members, dim_t k)
{
    Tile member = members->first;

    member.offset += k * members->stride * type_size(member.type);
    return member;
}

static void put_members(const Members *members, Band band, const Dense values[MEMBERS])
{
    for (dim_t k = 0; k < MEMBERS; k++) {
        const Tile member = member_of(members, k);

        for (dim_t j = 0; j < member.n; j++) {
            const RowRange rows = rows_in_band(band, j, 0, member.m);

            for (dim_t i = rows.first; i < rows.end; i++)
                tile_put(member, i, j,
                         (Scalar){creal(AT(values[k], i, j)), cimag(AT(values[k], i, j))});
        }
    }
}

/* Reads the bands and unmaps the members. Nothing else may have been written. */
static void take_members(const Members *members, Band band, Dense values[MEMBERS])
{
    const size_t bytes = members->mapped - (size_t)sysconf(_SC_PAGESIZE);
    const unsigned char *memory = members->first.memory;

    for (dim_t k = 0; k < MEMBERS; k++) {
        const Tile member = member_of(members, k);

        values[k] = all_nan(member.m, member.n);
        for (dim_t j = 0; j < member.n; j++) {
            const RowRange rows = rows_in_band(band, j, 0, member.m);

            for (dim_t i = rows.first; i < rows.end; i++) {
                const Scalar value = tile_get(member, i, j);

                memcpy(&AT(values[k], i, j), &value, sizeof value);
                memset(tile_address(tile_part(member, i, j, 1, 1)), UNTOUCHED,
                       type_size(member.type));
            }
        }
    }
    assert_true(memory[0] == UNTOUCHED && memcmp(memory, memory + 1, bytes - 1) == 0);
    assert_int_equal(munmap(members->first.memory, members->mapped), 0);
}

/* Returns the case as the routines leave it. */
static Case after_running(const Case *given)
{
    const Band band = triangle(given->uplo, given->diag);
    const Members A = map_members(given->type, given->n, given->n, given->a_layout);
    const Members B = map_members(given->type, given->n, given->columns, given->b_layout);
    Case result = *given;
    const Batch batch = {
        given->operation,
        MEMBERS,
        {given->conj ? tile_conjugated(A.first) : A.first, given->uplo, given->diag},
        B.first,
        given->shares_a ? 0 : A.stride,
        B.stride,
        given->alpha,
        .statuses = writes_a(given->operation) ? result.statuses : NULL};

    describe_case("%s, type %d, operation %d, n %lu, columns %lu, layouts %d and %d",
                  given->set->name, given->type, given->operation, given->n, given->columns,
                  given->a_layout, given->b_layout);
    put_members(&A, band, given->A);
    put_members(&B, everything, given->B);
    openblas_enter();
    const Status status = run_batch_with(given->set, &batch);
    openblas_leave();

    assert_success(status.code);
    take_members(&A, band, result.A);
    take_members(&B, everything, result.B);
    return result;
}

static bool factors(const Case *c)
{
    return c->operation == BATCH_CHOL || c->operation == BATCH_SPDINV;
}

static Dense output_of(const Case *c, dim_t k)
{
    return writes_a(c->operation) ? c->A[k] : c->B[k];
}

static void assert_same_bits(Dense A, Dense B)
{
    assert_memory_equal(A.at, B.at, A.m * A.n * sizeof *A.at);
}

static void check_inverse(const Case *given, Dense left, Dense right)
{
    assert_under("the inverse's ratio", inverse_ratio(given->type, left, right),
                 given->is_smooth ? 1 : 30);
}

static void check_update(const Case *given, Dense stored, Dense B, Dense X)
{
    const Dense A = op(given->conj ? FLA_CONJ_NO_TRANSPOSE : FLA_NO_TRANSPOSE,
                       as_triangle(given->uplo, given->diag, stored));
    const Dense M = given->operation == BATCH_CHOL_SOLVE ? times(A, op(FLA_CONJ_TRANSPOSE, A)) : A;
    const double complex alpha = given->alpha.real + given->alpha.imag * I;

    if (given->operation == BATCH_TRMM)
        assert_small(given->type, combined(alpha, times(A, B), -1, X),
                     cabs(alpha) * norm(A) * norm(B));
    else
        assert_small(given->type, combined(1, times(M, X), -alpha, B), norm(M) * norm(X));
    if (given->operation == BATCH_TRSM && is_one(given->alpha) && given->n > 1)
        assert_under("the componentwise error", componentwise_error(A, X, B),
                     (double)given->n * epsilon_of(given->type));
}

static void check_member(const Case *given, const Case *result, dim_t k)
{
    const Dense stored = given->A[given->shares_a ? 0 : k];
    const Dense X = as_triangle(given->uplo, given->diag, result->A[k]);

    if (!writes_a(given->operation)) {
        check_update(given, stored, given->B[k], result->B[k]);
        assert_same(result->A[k], given->A[k]);
        return;
    }
    assert_success(result->statuses[k]);
    if (given->operation == BATCH_TRINV) {
        check_inverse(given, X, as_triangle(given->uplo, given->diag, stored));
    } else if (given->operation == BATCH_SPDINV) {
        check_inverse(given, as_hermitian(given->uplo, stored), as_hermitian(given->uplo, X));
        assert_true(cimag(AT(X, 0, 0)) == 0);
    } else {
        const Dense A = as_hermitian(given->uplo, stored);

        assert_small(given->type, combined(1, times(X, op(FLA_CONJ_TRANSPOSE, X)), -1, A),
                     (double)given->n * norm(A));
    }
}

static Case random_case(const InstructionSet *set, FLA_Datatype type, BatchOperation operation,
                        dim_t n)
{
    const bool is_general = operation == BATCH_TRSM || operation == BATCH_TRMM;
    const bool is_triangular = is_general || operation == BATCH_TRINV;
    const Scalar alphas[] = {one, {-0.5, 0}, {0.75, is_complex(type) ? -2 : 0}};
    const dim_t columns[] = {1, 2, 7, n, n < 10 ? 150 : 21};
    Case c = {set, type, operation, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, .n = n};

    c.uplo = is_triangular ? all_uplos[random_below(&seed, 2)] : c.uplo;
    c.diag = is_triangular ? all_diags[random_below(&seed, 2)] : c.diag;
    c.conj = !writes_a(operation) && random_below(&seed, 2);
    c.shares_a = !writes_a(operation) && random_below(&seed, 4) == 0;
    c.a_layout = (Layout)random_below(&seed, LAYOUTS);
    c.b_layout = (Layout)random_below(&seed, LAYOUTS);
    c.columns = writes_a(operation) ? 1 : columns[random_below(&seed, COUNT(columns))];
    c.alpha = is_general ? alphas[random_below(&seed, COUNT(alphas))] : one;
    for (dim_t k = 0; k < KINDS; k++) {
        c.A[k] = factors(&c)
                     ? only_triangle(c.uplo, c.diag, random_positive_definite(type, n, &seed))
                     : random_triangle(type, c.uplo, c.diag, n, &seed);
        c.B[k] = random_matrix(type, n, c.columns, &seed);
    }
    for (dim_t k = 0; k < MEMBERS; k++) {
        c.A[k] = c.A[k % KINDS];
        c.B[k] = c.B[k % KINDS];
        c.statuses[k] = FLA_OUT_OF_MEMORY;
    }
    return c;
}

static void for_each_case(const InstructionSet *set, const dim_t orders[], size_t count,
                          void (*try_case)(Case *c))
{
    if (!set->is_available())
        skip_because("the processor lacks these instructions");
    for (size_t k = 0; k < count * OPERATIONS * FLOATING_TYPES; k++) {
        Case c = random_case(set, all_types[k % FLOATING_TYPES],
                             (BatchOperation)(k / FLOATING_TYPES % OPERATIONS),
                             orders[k / FLOATING_TYPES / OPERATIONS]);

        try_case(&c);
        forget_matrices();
    }
}

static void try_as_it_is(Case *c)
{
    const Case result = after_running(c);

    for (dim_t k = 0; k < KINDS; k++)
        check_member(c, &result, k);
    for (dim_t k = KINDS; k < MEMBERS; k++) {
        assert_same_bits(output_of(&result, k), output_of(&result, k % KINDS));
        assert_int_equal(result.statuses[k], result.statuses[k % KINDS]);
    }
}

static void results_are_right_and_the_same_in_every_lane(void **set)
{
    static const dim_t orders[] = {1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 9, 11, 14, 16, 17, 35};

    for_each_case(*set, orders, COUNT(orders), try_as_it_is);
}

static void try_kernel_matrices(Case *c)
{
    c->diag = FLA_NONUNIT_DIAG;
    c->is_smooth = true;
    for (unsigned k = 0; k < MEMBERS; k++) {
        if (k >= KINDS)
            c->A[k] = c->A[k % KINDS];
        else
            c->A[k] = only_triangle(c->uplo, c->diag,
                                    factors(c) ? kernel_matrix(c->type, k, c->n)
                                               : kernel_factor(c->type, k, c->uplo, c->n));
    }
    try_as_it_is(c);
}

static void kernel_matrices_keep_their_bounds(void **set)
{
    for_each_case(*set, (dim_t[]){16, 64}, 2, try_kernel_matrices);
}

static void try_bad_members(Case *c)
{
    const double pivots[] = {0, -1, NAN};
    const dim_t bad[] = {0, 6, MEMBERS - 1};

    c->diag = FLA_NONUNIT_DIAG;
    c->shares_a = false;
    for (dim_t k = 0; k < KINDS; k++) {
        for (dim_t i = 0; i < c->n; i++)
            AT(c->A[k], i, i) = (double)(2 * c->n);
    }

    const Case clean = after_running(c);

    for (dim_t b = 0; b < COUNT(bad); b++) {
        c->A[bad[b]] = only_triangle(c->uplo, c->diag, c->A[bad[b]]);
        AT(c->A[bad[b]], b + 1, b + 1) = AT(c->A[bad[b]], c->n - 1, c->n - 1) = pivots[b];
    }

    const Case result = after_running(c);

    for (dim_t k = 0, b = 0; k < MEMBERS; k++) {
        if (k != bad[b]) {
            assert_same_bits(output_of(&result, k), output_of(&clean, k));
            assert_int_equal(result.statuses[k], clean.statuses[k]);
            continue;
        }
        if (writes_a(c->operation))
            assert_status(result.statuses[k], factors(c) || b == 0 ? (int)b + 1 : FLA_SUCCESS);
        if (c->operation == BATCH_TRINV && b == 0)
            assert_same(result.A[k], c->A[k]);
        b++;
    }
}

static void a_bad_member_gets_its_row_and_spoils_no_other(void **set)
{
    for_each_case(*set, (dim_t[]){5, 18}, 2, try_bad_members);
}

/* A member and its B are `size` times the identity. Returns what the output's diagonal must be. */
static double put_extreme_member(Case *c, dim_t k, double size)
{
    const double diagonals[OPERATIONS] = {1 / size, sqrt(size), 1 / size, 1, size, 1 / size};
    const Dense multiple = combined(size, identity(c->n), 0, identity(c->n));

    c->A[k] = only_triangle(c->uplo, c->diag, multiple);
    c->B[k] = c->operation == BATCH_TRMM ? identity(c->n) : multiple;
    return diagonals[c->operation];
}

static void try_extreme_members(Case *c)
{
    const double huge = is_single(c->type) ? 0x1p126 : 0x1p1022;
    const bool overflows = c->operation == BATCH_SPDINV || c->operation == BATCH_CHOL_SOLVE;
    const double sizes[] = {huge, 1, overflows ? 1 / huge : 0x1p-8 / huge};
    double diagonals[MEMBERS];

    c->diag = FLA_NONUNIT_DIAG;
    c->shares_a = false;
    c->columns = c->n;
    c->alpha = one;
    for (dim_t k = 0; k < MEMBERS; k++)
        diagonals[k] = put_extreme_member(c, k, sizes[k % COUNT(sizes)]);

    const Case result = after_running(c);

    for (dim_t k = 0; k < MEMBERS; k++) {
        Dense expected = zeros(c->n, c->n);

        for (dim_t i = 0; i < c->n; i++)
            AT(expected, i, i) = diagonals[k];
        if (writes_a(c->operation)) {
            assert_success(result.statuses[k]);
            expected = only_triangle(c->uplo, c->diag, expected);
        }
        assert_same(output_of(&result, k), rounded(c->type, expected));
    }
}

static void extreme_diagonals_give_exact_answers(void **set)
{
    for_each_case(*set, (dim_t[]){1, 2, 9}, 3, try_extreme_members);
}

/* An infinity in B must not reach the rows that substitution has solved before it. */
static void try_late_infinity(Case *c)
{
    const bool is_lower = c->uplo == FLA_LOWER_TRIANGULAR;
    const dim_t row = is_lower ? c->n - 2 : 1;
    const Case clean = after_running(c);

    c->B[0] = combined(1, c->B[0], 0, c->B[0]);
    AT(c->B[0], row, 0) = INFINITY;

    const Case result = after_running(c);

    for (dim_t i = is_lower ? 0 : row + 1; i < (is_lower ? row : c->n); i++)
        assert_true(AT(result.B[0], i, 0) == AT(clean.B[0], i, 0));
}

/* Real members whose columns are whole vectors, with one column of B or a multiple of eight. */
static void solves_in_place_are_right_too(void **state)
{
    const InstructionSet *set = *state;

    if (!set->is_available())
        skip_because("the processor lacks these instructions");
    for (unsigned k = 0; k < 48; k++) {
        const dim_t n = (dim_t[]){16, 40, 64, 64}[k % 4];
        const BatchOperation operation = k % 3 ? BATCH_TRSM : BATCH_CHOL_SOLVE;
        Case c = random_case(set, k % 4 == 3 ? FLA_FLOAT : FLA_DOUBLE, operation, n);

        c.shares_a = false;
        c.a_layout = (Layout[]){BY_COLUMNS, BY_ROWS, PADDED}[k / 4 % 3];
        c.b_layout = k % 5 ? BY_COLUMNS : PADDED;
        c.columns = n == 16 ? 16 : c.type == FLA_DOUBLE && k >= 24 ? 8 : 1;
        for (dim_t m = 0; m < MEMBERS; m++)
            c.B[m] = m < KINDS ? random_matrix(c.type, n, c.columns, &seed) : c.B[m % KINDS];
        try_as_it_is(&c);
        if (operation == BATCH_TRSM)
            try_late_infinity(&c);
        if (n == 16)
            try_extreme_members(&c);
        forget_matrices();
    }
}

static void try_zero_alpha(Case *c)
{
    if (c->operation != BATCH_TRSM && c->operation != BATCH_TRMM)
        return;
    c->alpha = zero;
    for (dim_t k = 0; k < MEMBERS; k++) {
        c->A[k] = all_nan(c->n, c->n);
        c->B[k] = all_nan(c->n, c->columns);
    }

    const Case result = after_running(c);

    for (dim_t k = 0; k < MEMBERS; k++)
        assert_same(result.B[k], zeros(c->n, c->columns));
}

static void a_zero_alpha_reads_nothing(void **set)
{
    for_each_case(*set, (dim_t[]){6}, 1, try_zero_alpha);
}

int main(void)
{
    int failures = !is_ok(openblas_load());

    for (const InstructionSet *const *set = instruction_sets; *set; set++) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(results_are_right_and_the_same_in_every_lane, (void *)*set),
            cmocka_unit_test_prestate(kernel_matrices_keep_their_bounds, (void *)*set),
            cmocka_unit_test_prestate(a_bad_member_gets_its_row_and_spoils_no_other, (void *)*set),
            cmocka_unit_test_prestate(extreme_diagonals_give_exact_answers, (void *)*set),
            cmocka_unit_test_prestate(solves_in_place_are_right_too, (void *)*set),
            cmocka_unit_test_prestate(a_zero_alpha_reads_nothing, (void *)*set),
        };

        failures += cmocka_run_group_tests_name((*set)->name, tests, NULL, NULL);
    }
    return failures;
}
