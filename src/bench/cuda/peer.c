/*
 * cuBLAS and cuSOLVER as a peer. For a workload in host memory, a call copies whole matrices in and
 * the result out, in the default stream. For one in device memory, it runs in the benchmark's
 * stream.
 */
#include "bench/cuda/card.h"
#include "bench/cuda/uploads.h"
#include "bench/implementation.h"

__attribute__((visibility("default"))) extern const CudaPeer CUDA_PEER_SYMBOL;

static const Gpu *const gpu = &CUDA_PEER_SYMBOL.gpu;

/* These are made when a workload needs them. In device memory they are kept for the next one. */
static struct {
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    Buffer a, b, x, infos, pinned_infos, work, host_work, ones;
    Buffer identity, a_array, x_array; /* for batches */
} held;

/* The current workload's calls. */
static struct {
    const VendorRoutine *routines[MAX_ROUTINES];
    Arguments arguments;
    bool writes_identity; /* in each call */
    dim_t info_count;

    /* Of a burst's first call, on the card. Each has its own x, and its own a if it writes A. */
    char *a, *x;
    dim_t listed; /* the calls whose members are in the arrays of addresses */
} current;

/* These two do nothing after a failure, or with no bytes. */
static void *reserve(Status *status, Buffer *buffer, const Memory *memory, size_t bytes)
{
    if (is_ok(*status))
        *status = buffer_reserve(buffer, memory, bytes);
    return buffer->address;
}

static void copy(Status *status, void *to, const void *from, size_t bytes, enum cudaMemcpyKind way)
{
    if (is_ok(*status) && bytes > 0)
        *status = cuda_status(cudaMemcpy(to, from, bytes, way));
}

static Status release_held(void)
{
    Buffer *const buffers[] = {
        &held.a,         &held.b,    &held.x,        &held.infos,   &held.pinned_infos, &held.work,
        &held.host_work, &held.ones, &held.identity, &held.a_array, &held.x_array};
    Status status = status_ok;

    for (size_t k = 0; k < sizeof buffers / sizeof buffers[0]; k++)
        status = first_error(status, buffer_free(buffers[k]));
    if (held.solver)
        status = first_error(status, solver_status(cusolverDnDestroy(held.solver)));
    if (held.blas)
        status = first_error(status, blas_status(cublasDestroy(held.blas)));
    memset(&held, 0, sizeof held);
    return status;
}

static Status stop(void)
{
    const Status status = release_held();

    return first_error(status, stop_stream());
}

static Status prepare_blas(Arguments *p)
{
    const Status status = held.blas ? status_ok : blas_status(cublasCreate(&held.blas));

    p->blas = held.blas;
    return is_ok(status) && stream ? blas_status(cublasSetStream(p->blas, stream)) : status;
}

static Status prepare_solver(Arguments *p)
{
    const Status status = held.solver ? status_ok : solver_status(cusolverDnCreate(&held.solver));

    p->solver = held.solver;
    return is_ok(status) && stream ? solver_status(cusolverDnSetStream(p->solver, stream)) : status;
}

static bool offers_method(const Workload *workload)
{
    for (const char *const *name = workload->method.routines; *name; name++) {
        if (!vendor_routine(*name, workload->args.batch > 0))
            return false;
    }
    return true;
}

static Status find_routines(const Workload *workload)
{
    const char *const *names = workload->method.routines;

    if (!offers_method(workload))
        return (Status){FLA_DEVICE_UNAVAILABLE, "it lacks the routine"};
    for (unsigned k = 0; names[k]; k++)
        current.routines[k] = vendor_routine(names[k], workload->args.batch > 0);
    return status_ok;
}

/* Makes the routines' handles, and gives them a workspace that is enough for each. */
static Status prepare_routines(Arguments *p)
{
    Status status = p->members > 0 || current.writes_identity ? prepare_blas(p) : status_ok;

    for (unsigned k = 0; k < MAX_ROUTINES && current.routines[k] && is_ok(status); k++) {
        const VendorRoutine *routine = current.routines[k];

        status = routine->uses_solver ? prepare_solver(p) : prepare_blas(p);
        if (is_ok(status) && routine->size_workspace)
            status = routine->size_workspace(routine->queries[type_index(p->type)], p);
    }

    /* cuSOLVER wants a pointer even for no bytes. */
    p->work = reserve(&status, &held.work, &device_memory, max_dim(p->work_bytes, 1));
    p->host_work =
        reserve(&status, &held.host_work, &pageable_memory, max_dim(p->host_work_bytes, 1));
    return status;
}

/* There is one for each routine, or for each member of a batch that is factored. */
static Status prepare_infos(const Workload *workload)
{
    const bool factors = workload->operation->returns_pivot && has_info(current.routines[0]);
    const dim_t count = max_dim(MAX_ROUTINES, factors ? workload->args.batch : 0);
    Status status = status_ok;

    reserve(&status, &held.infos, &device_memory, count * sizeof(int));
    reserve(&status, &held.pinned_infos, &pinned_memory, count * sizeof(int));
    if (!is_ok(status))
        return status;
    current.info_count = count;
    return cuda_status(cudaMemsetAsync(held.infos.address, 0, count * sizeof(int), stream));
}

static Status prepare_operands(const Workload *workload, Arguments *p)
{
    const Start from = workload->operation->start;
    const size_t burst_bytes = workload->result_count * workload->result_stride;
    Status status = status_ok;

    current.a = workload->A.memory;
    p->b = workload->B.memory;
    current.x = workload->X.memory;
    if (!workload->gpu) {
        if (from != X_STARTS_AS_A)
            current.a =
                reserve(&status, &held.a, &device_memory, operand_bytes(workload, workload->A));
        if (from != X_STARTS_AS_B || current.routines[0]->is_out_of_place)
            p->b = reserve(&status, &held.b, &device_memory, operand_bytes(workload, workload->B));
        current.x = reserve(&status, &held.x, &device_memory, burst_bytes);
    }
    if (from == X_STARTS_AS_A)
        current.a = workload->method.solves_identity
                        ? reserve(&status, &held.a, &device_memory, burst_bytes)
                        : current.x;
    p->x = current.x;
    return status;
}

static Status prepare(const Workload *workload)
{
    Status status = select_card();

    memset(&current, 0, sizeof current);
    current.arguments = arguments_for(workload);
    current.writes_identity = workload->method.solves_identity && workload->args.batch == 0;
    status = first_error(status, find_routines(workload));
    if (is_ok(status))
        status = prepare_infos(workload);
    if (is_ok(status))
        status = prepare_operands(workload, &current.arguments);
    if (is_ok(status) && current.writes_identity)
        status = upload_ones(gpu, workload->X.type, workload->X.n, &held.ones);
    else if (is_ok(status) && workload->method.solves_identity)
        status = upload_identity(gpu, workload->X, &held.identity);
    return is_ok(status) ? prepare_routines(&current.arguments) : status;
}

/*
 * Moves the inputs from x to a, unless they are yet to come from the host. A batch also gets its
 * identities here, untimed, because no routine of the vendor's writes them at full speed.
 */
static Status fill_second_array(const Workload *workload, dim_t calls)
{
    const size_t stride = workload->result_stride;
    Status status =
        workload->gpu ? copy_in_stream(current.a, current.x, calls * stride) : status_ok;

    if (!is_ok(status) || workload->args.batch == 0)
        return status;
    status = gpu_repeat(gpu, current.x, held.identity.address, tile_bytes(workload->X),
                        operand_bytes(workload, workload->X));
    return is_ok(status) ? gpu_repeat(gpu, current.x, current.x, stride, calls * stride) : status;
}

static Status start_burst(const Workload *workload, dim_t calls)
{
    const dim_t a_calls = workload->operation->start == X_STARTS_AS_A ? calls : 1;
    Status status =
        workload->method.solves_identity ? fill_second_array(workload, calls) : status_ok;

    if (is_ok(status) && workload->args.batch > 0 && calls > current.listed) {
        status = upload_addresses(gpu, workload, current.a, tile_bytes(workload->A), a_calls,
                                  &held.a_array);
        if (is_ok(status))
            status = upload_addresses(gpu, workload, current.x, tile_bytes(workload->X), calls,
                                      &held.x_array);
        current.listed = calls;
    }
    return first_error(status, wait_for_stream());
}

/* Points the arguments at the operands of the call whose result is `x`. */
static void select_operands(const Workload *workload, const char *x)
{
    const size_t stride = workload->result_stride;
    const dim_t call = (size_t)(x - (const char *)workload->X.memory) / stride;
    const dim_t a_call = workload->operation->start == X_STARTS_AS_A ? call : 0;
    Arguments *p = &current.arguments;

    p->a = a_call > 0 ? current.a + a_call * stride : current.a;
    p->x = current.x + call * stride;
    p->auxiliary = auxiliary_of(workload, p->x).memory;
    if (workload->args.batch > 0) {
        p->a_array = (void **)held.a_array.address + a_call * workload->args.batch;
        p->x_array = (void **)held.x_array.address + call * workload->args.batch;
    }
}

static Status call_routines(void)
{
    Arguments *p = &current.arguments;
    Status status =
        current.writes_identity ? write_identity(p, held.ones.address, stream) : status_ok;

    for (unsigned k = 0; k < MAX_ROUTINES && current.routines[k] && is_ok(status); k++) {
        const VendorRoutine *routine = current.routines[k];

        p->info = (int *)held.infos.address + k;
        status = routine->call(routine->functions[type_index(p->type)], p);
    }
    return status;
}

static Status read_infos(void)
{
    int *infos = held.pinned_infos.address;
    Status status = status_ok;

    if (current.info_count > 0)
        status = copy_in_stream(infos, held.infos.address, current.info_count * sizeof *infos);
    status = first_error(status, wait_for_stream());
    for (dim_t k = 0; k < current.info_count && is_ok(status); k++)
        status = status_of_info(infos[k]);
    return status;
}

static Status run_with_copies(const Workload *workload, void *x)
{
    const Start from = workload->operation->start;
    const Arguments *p = &current.arguments;
    const Tile auxiliary = auxiliary_of(workload, x);
    Status status = status_ok;

    select_operands(workload, x);
    copy(&status, p->a, from == X_STARTS_AS_A ? x : workload->A.memory,
         operand_bytes(workload, workload->A), cudaMemcpyHostToDevice);
    copy(&status, from != X_STARTS_AS_B || current.routines[0]->is_out_of_place ? p->b : p->x,
         from == X_STARTS_AS_B ? x : workload->B.memory, operand_bytes(workload, workload->B),
         cudaMemcpyHostToDevice);
    if (is_ok(status))
        status = call_routines();

    /* The handles use the default stream, so a copy to the host waits for the call. */
    copy(&status, x, p->x, operand_bytes(workload, workload->X), cudaMemcpyDeviceToHost);
    copy(&status, auxiliary.memory, p->auxiliary, operand_bytes(workload, auxiliary),
         cudaMemcpyDeviceToHost);
    return is_ok(status) && has_info(current.routines[0]) ? read_infos() : status;
}

/* The peer waits for an info that may name a pivot, as Triflame does. In a batch, neither waits. */
static Status run_on_device(const Workload *workload, void *x)
{
    const bool waits = workload->operation->returns_pivot && has_info(current.routines[0]) &&
                       workload->args.batch == 0;

    select_operands(workload, x);

    const Status status = call_routines();

    return is_ok(status) && waits ? read_infos() : status;
}

static Status finish_with_copies(const Workload *workload)
{
    (void)workload;
    return release_held();
}

static Status finish_on_device(const Workload *workload)
{
    (void)workload;
    return read_infos();
}

const CudaPeer CUDA_PEER_SYMBOL = {
    .open = open_card,
    .with_copies = {"cuda", "cuBLAS/cuSOLVER, with copies", prepare, run_with_copies,
                    finish_with_copies, start_burst, offers_method, .loads_code_lazily = true},
    .on_device = {"cuda", "cuBLAS/cuSOLVER", prepare, run_on_device, finish_on_device, start_burst,
                  offers_method, .loads_code_lazily = true},
    .pinned_memory = &pinned_memory,
    .gpu = {start_stream, stop, &device_memory, copy_in_stream, fill_with_nan, wait_for_stream, pin,
            unpin},
};
