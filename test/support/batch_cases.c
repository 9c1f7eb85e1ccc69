/* The batch calls on triangles in all their cases, and what their results must satisfy. */
#include "base/elements.h"
#include "support/batches.h"

unsigned case_count(BatchOperation operation)
{
    if (operation == BATCH_TRSM || operation == BATCH_TRMM)
        return 32;
    return operation == BATCH_TRINV ? 4 : 2;
}

BatchCase case_of(BatchOperation operation, FLA_Datatype type, unsigned number)
{
    number %= case_count(operation);
    return (BatchCase){operation,
                       type,
                       all_uplos[number % 2],
                       number / 2 % 2 ? FLA_UNIT_DIAG : FLA_NONUNIT_DIAG,
                       FLA_NO_TRANSPOSE + (FLA_Trans)(number / 4 % 4),
                       number / 16 ? FLA_RIGHT : FLA_LEFT,
                       1};
}

FLA_Error call_batch(BatchCase c, FLA_Batch A, FLA_Batch B, FLA_Error *statuses)
{
    Scalar value = {0};
    const Tile alpha = tile_packed(c.type, 1, 1, &value);

    tile_put(alpha, 0, 0, (Scalar){creal(c.alpha), cimag(c.alpha)});
    switch (c.operation) {
    case BATCH_TRINV:
        return FLA_Trinv_batch(c.uplo, c.diag, A, statuses);
    case BATCH_CHOL:
        return FLA_Chol_batch(c.uplo, A, statuses);
    case BATCH_SPDINV:
        return FLA_SPDinv_batch(c.uplo, A, statuses);
    case BATCH_CHOL_SOLVE:
        return FLA_Chol_solve_batch(c.uplo, A, B);
    default:
        return (c.operation == BATCH_TRSM ? FLA_Trsm_batch : FLA_Trmm_batch)(
            c.side, c.uplo, c.trans, c.diag, object_over(alpha, &(Base){0}), A, B);
    }
}

FLA_Error take_statuses(TestMemory memory, FLA_Error returned, FLA_Error statuses[])
{
    const FLA_Error *entries = (const FLA_Error *)memory.host;
    const dim_t count = memory.bytes / sizeof *entries - 1;
    FLA_Error outcome = FLA_SUCCESS;

    memory_fetch(memory);
    for (dim_t k = 0; k < count; k++) {
        statuses[k] = entries[k];
        outcome = entries[k] == FLA_SUCCESS ? outcome : FLA_BATCH_FAILED;
    }
    assert_status(returned, memory.device ? FLA_SUCCESS : outcome);
    assert_status(entries[count], NO_STATUS_BYTE * 0x01010101);
    memory_free(memory);
    return outcome;
}

static FLA_Error run_with_statuses(BatchCase c, FLA_Batch A, FLA_Error statuses[])
{
    const TestMemory memory = statuses_create(A.count);

    return take_statuses(memory, call_batch(c, A, A, statuses_for_call(memory)), statuses);
}

FLA_Error run_batch(BatchCase c, TestBatch A, TestBatch B, FLA_Error *statuses)
{
    const FLA_Error status = statuses && writes_a(c.operation)
                                 ? run_with_statuses(c, A.batch, statuses)
                                 : call_batch(c, A.batch, B.batch, NULL);

    memory_fetch(A.memory);
    if (!writes_a(c.operation))
        memory_fetch(B.memory);
    return status;
}

Dense random_a(BatchCase c, dim_t n, uint64_t *seed)
{
    if (c.operation == BATCH_CHOL || c.operation == BATCH_SPDINV)
        return only_triangle(c.uplo, c.diag, random_positive_definite(c.type, n, seed));

    const Dense A = random_triangle(c.type, c.uplo, c.diag, n, seed);

    for (dim_t i = 0; i < n && c.operation == BATCH_CHOL_SOLVE; i++)
        AT(A, i, i) = fabs(creal(AT(A, i, i)));
    return A;
}

Dense random_b(BatchCase c, dim_t n, dim_t sides, uint64_t *seed)
{
    return random_matrix(c.type, c.side == FLA_LEFT ? n : sides, c.side == FLA_LEFT ? sides : n,
                         seed);
}

/* The Hermitian matrix that a triangle is the factor of. */
static Dense product_of_factor(FLA_Uplo uplo, Dense T)
{
    return times_on(uplo == FLA_LOWER_TRIANGULAR ? FLA_LEFT : FLA_RIGHT, T,
                    op(FLA_CONJ_TRANSPOSE, T));
}

static void assert_inverts(FLA_Datatype type, Dense left, Dense right)
{
    assert_small(type, combined(1, times(left, right), -1, identity(left.m)),
                 (double)left.m * norm(left) * norm(right));
}

/* That alpha T X = beta B, on the case's side. */
static void assert_relates(BatchCase c, Dense T, double complex alpha, Dense X, double complex beta,
                           Dense B)
{
    assert_small(c.type, combined(alpha, times_on(c.side, T, X), -beta, B),
                 cabs(alpha) * norm(T) * norm(X));
}

void assert_member_right(BatchCase c, Dense A, Dense B, Dense output)
{
    const Dense T = as_triangle(c.uplo, c.diag, A);

    if (writes_a(c.operation))
        assert_same(output, only_triangle(c.uplo, c.diag, output));
    switch (c.operation) {
    case BATCH_TRINV:
        assert_inverts(c.type, as_triangle(c.uplo, c.diag, output), T);
        break;
    case BATCH_CHOL:
        assert_small(c.type,
                     combined(1, product_of_factor(c.uplo, as_triangle(c.uplo, c.diag, output)), -1,
                              as_hermitian(c.uplo, A)),
                     (double)A.m * norm(as_hermitian(c.uplo, A)));
        break;
    case BATCH_SPDINV:
        assert_inverts(c.type, as_hermitian(c.uplo, A), as_hermitian(c.uplo, output));
        break;
    case BATCH_TRSM:
        assert_relates(c, op(c.trans, T), 1, output, c.alpha, B);
        break;
    case BATCH_TRMM:
        assert_relates(c, op(c.trans, T), c.alpha, B, 1, output);
        break;
    default:
        assert_relates(c, product_of_factor(c.uplo, T), 1, output, 1, B);
    }
}

void try_batch(BatchCase c, dim_t count, const Dense A[], const Dense B[], dim_t kinds,
               uint64_t *seed)
{
    const bool factors = writes_a(c.operation);
    const Layout a_layout = (Layout)random_below(seed, factors ? LAYOUTS : LAYOUTS + 1);
    const Layout b_layout = (Layout)random_below(seed, LAYOUTS);
    FLA_Error *statuses = random_below(seed, 2) ? calloc(count + 1, sizeof *statuses) : NULL;
    const TestBatch a = batch_create(c.type, a_layout, count, A, kinds);
    const TestBatch b = factors ? a : batch_create(c.type, b_layout, count, B, kinds);

    describe_case("operation %d, type %d, uplo %d, diag %d, trans %d, side %d, %lu members, "
                  "output %lu by %lu, layouts %d and %d",
                  c.operation, c.type, c.uplo, c.diag, c.trans, c.side, count, b.on_host.m,
                  b.on_host.n, a_layout, b_layout);
    assert_under("the call's error", fabs((double)(run_batch(c, a, b, statuses) - FLA_SUCCESS)), 1);
    for (dim_t k = 0; k < min_dim(kinds, count); k++) {
        const Dense given = A[a_layout == SHARED ? 0 : k];

        assert_member_right(c, given, factors ? given : B[k], member(b, k));
        if (!factors)
            assert_same(member(a, k), given);
    }
    assert_repeats(b, kinds);
    if (!factors) {
        assert_repeats(a, kinds);
        batch_free(b);
    }
    batch_free(a);
    free(statuses);
}

void try_random_batch(BatchCase c, dim_t count, dim_t n, dim_t sides, uint64_t *seed)
{
    Dense A[3];
    Dense B[COUNT(A)];
    const dim_t kinds = n > 100 ? 2 : COUNT(A);

    for (dim_t k = 0; k < kinds; k++) {
        A[k] = random_a(c, n, seed);
        B[k] = random_b(c, n, sides, seed);
    }
    if (random_below(seed, 4) > 0)
        c.alpha = random_number(c.type, seed);
    try_batch(c, count, A, B, kinds, seed);
    forget_matrices();
}
