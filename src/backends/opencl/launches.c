/* Tiles to the arguments of kernels.cl. */
#include "backends/opencl/module.h"

/* These must match the values in kernels.cl. */
typedef enum Update {
    COPY,
    COPY_CONJUGATE,
    FILL,
    SCALE,
    ADD
} Update;

/* A launch whose arguments are being set, in order. After a failure the rest do nothing. */
typedef struct Launch {
    cl_kernel kernel;
    cl_uint arguments;
    Status status;
} Launch;

static Launch launch_begin(Stream *stream, OwnKernel which, FLA_Datatype type)
{
    static const char *const names[OWN_KERNELS] = {"update", "solve"};
    cl_kernel *kernel = &stream->kernels[type_index(type)][which];
    cl_program program = NULL;
    cl_int code = CL_SUCCESS;
    const Status status = *kernel ? status_ok : program_for(stream->device_context, type, &program);

    if (program)
        *kernel = clCreateKernel(program, names[which], &code);
    return (Launch){*kernel, 0, first_error(status, from_opencl(code))};
}

static void pass(Launch *launch, const void *value, size_t bytes)
{
    if (is_ok(launch->status))
        launch->status =
            from_opencl(clSetKernelArg(launch->kernel, launch->arguments++, bytes, value));
}

/* Every index fits an int. The edge of a band or an unused stride may not, and is clamped. */
static void pass_int(Launch *launch, long value)
{
    pass(launch, &(cl_int){(cl_int)min(max(value, -INT_MAX), INT_MAX)}, sizeof(cl_int));
}

/* Passes the value as A stores it, which is conjugated if A is. */
static void pass_number(Launch *launch, Scalar value, Tile A)
{
    const Number number = number_as(A.type, conjugate_if(A.conj, value));

    pass(launch, &number, type_size(A.type));
}

/* A direction of -1 numbers those rows or columns from the last. */
static void pass_matrix(Launch *launch, Tile A, long down, long across)
{
    const Tile corner = tile_part(A, down < 0 ? A.m - 1 : 0, across < 0 ? A.n - 1 : 0, 1, 1);

    pass(launch, &(cl_mem){A.memory}, sizeof(cl_mem));
    pass_int(launch, (long)first_element(corner));
    pass_int(launch, down * (long)A.rs);
    pass_int(launch, across * (long)A.cs);
}

static Status launch_end(const Launch *launch, const Stream *stream, dim_t m, dim_t n)
{
    const size_t group[] = {GROUP_ROWS, GROUP_COLUMNS};
    const size_t items[] = {divide_up(m, GROUP_ROWS) * GROUP_ROWS,
                            divide_up(n, GROUP_COLUMNS) * GROUP_COLUMNS};

    if (!is_ok(launch->status))
        return launch->status;
    return from_opencl(clEnqueueNDRangeKernel(stream->queue, launch->kernel, 2, NULL, items, group,
                                              0, NULL, NULL));
}

static Status update(Stream *stream, Update how, Band band, Scalar value, Tile from, Tile to)
{
    if (tile_runs_by_rows(to))
        return update(stream, how, band_transposed(band), value, tile_transposed(from),
                      tile_transposed(to));

    Launch launch = launch_begin(stream, UPDATE_KERNEL, to.type);

    pass_int(&launch, how);
    pass_number(&launch, value, to);
    pass_matrix(&launch, from, 1, 1);
    pass_matrix(&launch, to, 1, 1);
    pass_int(&launch, (long)to.m);
    pass_int(&launch, (long)to.n);
    pass_int(&launch, band.lowest);
    pass_int(&launch, band.highest);
    return launch_end(&launch, stream, to.m, to.n);
}

Status opencl_copy(Stream *stream, Band band, Tile from, Tile to)
{
    return update(stream, from.conj == to.conj ? COPY : COPY_CONJUGATE, band, zero,
                  tile_without_integers(from), tile_without_integers(to));
}

Status opencl_fill(Stream *stream, Band band, Scalar value, Tile A)
{
    return update(stream, FILL, band, value, A, A);
}

Status opencl_scale(Stream *stream, Band band, Scalar alpha, Tile A)
{
    return update(stream, is_zero(alpha) ? FILL : SCALE, band, alpha, A, A);
}

Status opencl_axpy(Stream *stream, Scalar alpha, Tile A, Tile B)
{
    return update(stream, ADD, everything, alpha, A, B);
}

/* An upper triangle is a lower one, read backwards. */
Status opencl_substitute(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return opencl_substitute(stream, FLA_LEFT, alpha, triangle_transposed(A),
                                 tile_transposed(B));

    const long direction = A.uplo == FLA_LOWER_TRIANGULAR ? 1 : -1;
    Launch launch = launch_begin(stream, SOLVE_KERNEL, B.type);

    pass_number(&launch, alpha, B);
    pass_matrix(&launch, A.tile, direction, direction);
    pass_int(&launch, A.tile.conj);
    pass_int(&launch, A.diag == FLA_UNIT_DIAG);
    pass_matrix(&launch, B, direction, 1);
    pass_int(&launch, (long)B.m);
    pass_int(&launch, (long)B.n);
    return launch_end(&launch, stream, GROUP_ROWS, divide_up(B.n, ITEM_COLUMNS));
}
