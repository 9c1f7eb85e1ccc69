#include "support/program.h"

#include "base/object.h"
#include "supermatrix/exec/stream_handles.h"
#include "support/device.h"

Program program_on_card(const Backend *backend, int card)
{
    Program program = {.backend = backend};
    DeviceFacts facts;

    assert_success(backend->open(card, &program.context, &facts).code);
    for (size_t k = 0; k < COUNT(program.streams); k++)
        assert_success(
            backend->create_stream(program.context, FOR_COPIES, &program.streams[k]).code);
    return program;
}

Program program_begin(void **state)
{
    const DeviceKind kind = ((const Machine *)*state)->kind;
    const Backend *backend = NULL;

    use_machine_at_scale(state);
    assert_success(FLASH_Queue_disable_gpu());
    assert_success(backend_alone(kind, &backend).code);

    Program program = program_on_card(backend, 0);

    program.kind = kind;
    return program;
}

void program_end(const Program *program)
{
    FLA_Finalize();
    for (size_t k = 0; k < COUNT(program->streams); k++) {
        finish_stream(program, program->streams[k]);
        assert_success(program->backend->destroy_stream(program->streams[k]).code);
    }
    assert_success(program->backend->close(program->context).code);
}

bool is_simulated(const Program *program)
{
    return program->backend == &test_backend;
}

struct CUstream_st *queue_for(const Program *program, Stream *stream)
{
    return stream ? program->backend->interop->queue_of(stream) : NULL;
}

FLA_Error attach_memory(const Program *program, void *memory, dim_t rs, dim_t cs, Stream *stream,
                        FLA_Obj *A)
{
    void *queue = queue_for(program, stream);

    return program->kind == KIND_CUDA ? FLA_Obj_attach_cuda_buffer(memory, rs, cs, queue, A)
                                      : FLA_Obj_attach_opencl_buffer(memory, 0, rs, cs, queue, A);
}

void finish_stream(const Program *program, Stream *stream)
{
    StreamHandle *handle = NULL;

    if (!stream)
        assert_success(borrow_stream_handle(program->backend, 0, NULL, &handle).code);
    assert_success(program->backend->finish(handle ? handle->stream : stream).code);
    if (handle)
        assert_success(return_stream_handle(handle).code);
}

/* All that lies between the first element and the last, as one column. */
static Tile span_of(FLA_Obj host)
{
    const Tile tile = stored_tile(host);

    return tile_packed(tile.type, tile_span(tile) / type_size(tile.type), 1, tile.memory);
}

static void move(Mirror mirror, bool up)
{
    const Backend *backend = mirror.program->backend;
    const Tile host = span_of(mirror.whole_host);
    const Tile device = tile_packed(host.type, host.m, 1, mirror.memory);
    Stream *stream = mirror.stream ? mirror.stream : mirror.program->streams[0];

    if (!mirror.stream)
        finish_stream(mirror.program, NULL);
    assert_success(
        (up ? backend->upload(stream, host, device) : backend->download(stream, device, host))
            .code);
    finish_stream(mirror.program, stream);
}

Mirror mirror_of(const Program *program, Stream *stream, FLA_Obj host)
{
    if (!stream && program->kind == KIND_OPENCL)
        stream = program->streams[0]; /* it has no default queue */

    Mirror mirror = {program, stream, .host = host, .whole_host = host};

    assert_success(
        program->backend->allocate(program->context, tile_bytes(span_of(host)), &mirror.memory)
            .code);
    assert_success(
        FLA_Obj_create_without_buffer(FLA_Obj_datatype(host), host.m, host.n, &mirror.device));
    assert_success(attach_memory(program, mirror.memory, FLA_Obj_row_stride(host),
                                 FLA_Obj_col_stride(host), stream, &mirror.device));
    mirror.whole_device = mirror.device;
    move(mirror, true);
    return mirror;
}

static FLA_Obj inside_border(FLA_Obj A)
{
    FLA_Obj border;

    assert_success(FLA_Part_2x2(A, &border, &border, &border, &A, 1, 1, FLA_TL));
    assert_success(FLA_Part_2x2(A, &A, &border, &border, &border, 2, 1, FLA_BR));
    return A;
}

Mirror random_mirror(const Program *program, Stream *stream, Trial *trial, Dense A)
{
    if (random_below(&trial->seed, 2))
        return mirror_of(program, stream, operand(trial, A));

    const Dense bordered = all_nan(A.m + 3, A.n + 2);

    for (dim_t j = 0; j < A.n; j++)
        memcpy(&AT(bordered, 1, j + 1), &AT(A, 0, j), A.m * sizeof *A.at);

    Mirror mirror = mirror_of(program, stream, operand(trial, bordered));

    mirror.host = inside_border(mirror.whole_host);
    mirror.device = inside_border(mirror.whole_device);
    return mirror;
}

void bring_home(Mirror mirror)
{
    move(mirror, false);
}

Dense device_contents(Mirror mirror)
{
    bring_home(mirror);
    return contents(mirror.host);
}

void assert_agree(Mirror mirror)
{
    const Dense expected = contents(mirror.whole_host);

    bring_home(mirror);

    const Dense got = contents(mirror.whole_host);

    for (dim_t k = 0; k < got.m * got.n; k++) {
        if (isnan(creal(expected.at[k])) && isnan(creal(got.at[k])))
            expected.at[k] = got.at[k] = 0;
    }
    assert_small(FLA_Obj_datatype(mirror.host), combined(1, got, -1, expected),
                 sqrt((double)mirror.host.m) * norm(expected));
}

void free_mirrors(const Mirror mirrors[], size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const Program *program = mirrors[k].program;
        FLA_Obj object = mirrors[k].whole_device;

        finish_stream(program, mirrors[k].stream);
        assert_success(program->backend->release(program->context, mirrors[k].memory).code);
        assert_success(FLA_Obj_free_without_buffer(&object));
    }
}

void free_packed_mirrors(Mirror mirrors[], size_t count)
{
    free_mirrors(mirrors, count);
    for (size_t k = 0; k < count; k++)
        assert_success(FLA_Obj_free(&mirrors[k].host));
}

Mirror filled_mirror(const Program *program, Stream *stream, dim_t n, FLA_Obj value)
{
    FLA_Obj host;

    assert_success(FLA_Obj_create(FLA_DOUBLE, n, n, 0, 0, &host));
    assert_success(FLA_Set(value, host));
    return mirror_of(program, stream, host);
}

void assert_filled_with(Mirror mirror, double value)
{
    const double *numbers = FLA_DOUBLE_PTR(mirror.host);
    dim_t k = 0;

    bring_home(mirror);
    while (k < mirror.host.m * mirror.host.n && numbers[k] == value)
        k++;
    assert_int_equal(k, mirror.host.m * mirror.host.n);
}
