/* A call on a device's memory takes half the size of its operands at most, and 256 MiB more. */
#include "base/object.h"
#include "supermatrix/exec/stream_handles.h"
#include "support/device.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define PLAIN   FLA_NO_TRANSPOSE

static Program program;

/* The largest operands are views of one array, which only the device ever holds. */
static FLA_Obj view_at(FLA_Datatype type, void *memory, Tile layout)
{
    static Base base;
    FLA_Obj A = object_over(tile_packed(type, layout.m, layout.n, NULL), &base);

    assert_success(FLA_Obj_attach_cuda_buffer(memory, layout.rs, layout.cs, NULL, &A));
    return A;
}

static void make_identity(FLA_Obj A)
{
    StreamHandle *handle = NULL;

    assert_success(FLA_Scal(FLA_ZERO, A));
    assert_success(borrow_stream_handle(program.backend, 0, NULL, &handle).code);
    assert_success(
        program.backend->routines->fill(handle->stream, main_diagonal, one, tile_of(A)).code);
    assert_success(return_stream_handle(handle).code);
}

static void assert_workspace_fits(const char *what, FLA_Error status, FLA_Obj A, FLA_Obj B)
{
    const size_t bytes = tile_bytes(tile_of(A)) + (is_object(B) ? tile_bytes(tile_of(B)) : 0);
    StreamHandle *handle = NULL;
    size_t peak = 0;

    describe_case("%s, type %d", what, FLA_Obj_datatype(A));
    assert_success(status);
    finish_stream(&program, NULL);
    assert_success(borrow_stream_handle(program.backend, 0, NULL, &handle).code);
    assert_success(program.backend->interop->take_workspace_peak(handle->stream, &peak).code);
    assert_success(return_stream_handle(handle).code);
    assert_under("workspace", (double)peak, (double)bytes / 2 + (256 << 20) + 1);
}

static void try_large_triangles(FLA_Datatype type, void *memory, dim_t n, dim_t rs)
{
    const FLA_Obj none = {0};
    const FLA_Obj all = view_at(type, memory, (Tile){.m = n, .n = 2 * n, .rs = rs, .cs = rs * n});
    const FLA_Obj A = part(all, 0, 0, n, n);
    const FLA_Obj B = part(all, 0, n, n, n);
    const FLA_Obj thin = part(B, 0, 0, n, 16);

    make_identity(A);
    make_identity(B);
    assert_workspace_fits("trinv", FLA_Trinv(LOWER, NONUNIT, A), A, none);
    assert_workspace_fits("spdinv", FLA_SPDinv(LOWER, A), A, none);
    for (size_t k = 0; k < 2; k++) {
        const FLA_Trans trans = k == 0 ? PLAIN : FLA_CONJ_NO_TRANSPOSE;

        assert_workspace_fits("trsm", FLA_Trsm(FLA_LEFT, LOWER, trans, NONUNIT, FLA_ONE, A, B), A,
                              B);
        assert_workspace_fits("trmm", FLA_Trmm(FLA_LEFT, LOWER, trans, NONUNIT, FLA_ONE, A, B), A,
                              B);
        assert_workspace_fits("thin trsm",
                              FLA_Trsm(FLA_LEFT, LOWER, trans, NONUNIT, FLA_ONE, A, thin), A, thin);
    }
    assert_workspace_fits("wide tbsv",
                          FLA_Tbsv(LOWER, PLAIN, FLA_UNIT_DIAG, part(A, 1, 0, n / 8, n), thin),
                          part(A, 1, 0, n / 8, n), thin);
}

/* A hollow device has no numbers, so it may find a zero pivot, and has no pivots to invert with. */
static void try_lu(FLA_Datatype type, void *memory, Tile layout)
{
    /* The pivots go in the first row or column. */
    const FLA_Obj A = part(view_at(type, memory, layout), 1, 1, layout.m - 1, layout.n - 1);
    const FLA_Obj none = {0};
    FLA_Obj p;

    assert_success(FLA_Obj_create_without_buffer(FLA_INT, A.n, 1, &p));
    assert_success(FLA_Obj_attach_cuda_buffer(memory, 0, 0, NULL, &p));
    make_identity(A);

    const FLA_Error status = FLA_LU_piv(A, p);

    assert_workspace_fits("lu", is_simulated(&program) ? min(status, FLA_SUCCESS) : status, A,
                          none);
    if (A.m == A.n && !is_simulated(&program))
        assert_workspace_fits("inverse", FLA_LU_piv_inv(A, p), A, none);
    assert_success(FLA_Obj_free_without_buffer(&p));
}

static void try_long_band(FLA_Datatype type, void *memory, dim_t n, dim_t rs)
{
    const FLA_Obj all = view_at(type, memory, (Tile){.m = 66, .n = n, .rs = rs, .cs = rs * 66});
    const FLA_Obj AB = part(all, 0, 0, 65, n);
    const FLA_Obj x = part(all, 65, 0, 1, n);

    assert_success(FLA_Scal(FLA_ZERO, all));
    assert_workspace_fits("tbsv", FLA_Tbsv(LOWER, FLA_CONJ_NO_TRANSPOSE, FLA_UNIT_DIAG, AB, x), AB,
                          x);
}

/* A triangle of 1 GiB, so that a copy of it breaks the rule. A row stride of 2 must be packed. */
static void workspace_keeps_to_its_rule(void **state)
{
    void *memory = NULL;

    program = program_begin(state);
    if (is_simulated(&program))
        test_device_hollow();
    assert_success(program.backend->allocate(program.context, (size_t)5 << 30, &memory).code);
    for (dim_t rs = 1; rs <= 2; rs++) {
        try_large_triangles(FLA_DOUBLE, memory, 11600, rs);
        try_large_triangles(FLA_DOUBLE_COMPLEX, memory, 8200, rs);
        try_long_band(FLA_DOUBLE_COMPLEX, memory, 1000000, rs);
        try_lu(FLA_DOUBLE, memory, (Tile){.m = 11600, .n = 11600, .rs = rs, .cs = rs * 11600});
        try_lu(FLA_DOUBLE_COMPLEX, memory, (Tile){.m = 6144, .n = 6144, .rs = rs * 6144, .cs = rs});
        try_lu(FLA_DOUBLE, memory, (Tile){.m = 1 << 21, .n = 64, .rs = rs * 64, .cs = rs});
    }
    try_large_triangles(FLA_DOUBLE_COMPLEX, memory, 8193, 1); /* whose products are copied */
    assert_success(program.backend->release(program.context, memory).code);
    program_end(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_CARDS(workspace_keeps_to_its_rule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
