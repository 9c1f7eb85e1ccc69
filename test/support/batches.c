/* The memory of test batches. batch_cases.c has the calls and their checks. */
#include "support/batches.h"

#include "base/elements.h"

enum {
    MARGIN_BYTE = 0xff /* NaN in every type */
};

static Program program;
static BatchMachine current;

void batches_begin(void **state)
{
    current = *(const BatchMachine *)*state;

    void *machine = current.machine;

    if (current.is_in_device_memory)
        program = program_begin(&machine);
    else if (current.machine->is_simulated)
        use_machine(&machine);
    else
        use_machine_at_scale(&machine);
}

void batches_end(void)
{
    if (current.is_in_device_memory)
        program_end(&program);
    forget_matrices();
}

const Program *batch_program(void)
{
    return current.is_in_device_memory ? &program : NULL;
}

bool is_on_real_gpu(void)
{
    return current.machine == &one_gpu && current.is_in_device_memory;
}

static TestMemory filled_memory(size_t bytes, int value, bool is_on_device)
{
    TestMemory memory = {malloc(bytes), NULL, bytes};

    assert_non_null(memory.host);
    memset(memory.host, value, bytes);
    if (is_on_device)
        assert_success(program.backend->allocate(program.context, bytes, &memory.device).code);
    memory_send(memory);
    return memory;
}

TestMemory memory_create(size_t bytes)
{
    return filled_memory(bytes, MARGIN_BYTE, current.is_in_device_memory);
}

TestMemory statuses_create(dim_t count)
{
    return filled_memory((count + 1) * sizeof(FLA_Error), NO_STATUS_BYTE,
                         current.is_in_device_memory && program.kind == KIND_CUDA);
}

FLA_Error *statuses_for_call(TestMemory statuses)
{
    return statuses.device ? statuses.device : (void *)statuses.host;
}

void memory_free(TestMemory memory)
{
    if (memory.device) {
        finish_stream(&program, program.streams[0]);
        assert_success(program.backend->release(program.context, memory.device).code);
    }
    free(memory.host);
}

static void move(TestMemory memory, bool is_upward)
{
    const Tile host = tile_packed(FLA_FLOAT, memory.bytes / sizeof(float), 1, memory.host);
    const Tile device = tile_packed(FLA_FLOAT, host.m, 1, memory.device);

    if (!memory.device)
        return;
    assert_success((is_upward ? program.backend->upload(program.streams[0], host, device)
                              : program.backend->download(program.streams[0], device, host))
                       .code);
    finish_stream(&program, program.streams[0]);
}

void memory_send(TestMemory memory)
{
    move(memory, true);
}

void memory_fetch(TestMemory memory)
{
    move(memory, false);
}

FLA_Obj object_at(TestMemory memory, FLA_Datatype type, dim_t first, dim_t m, dim_t n, dim_t rs,
                  dim_t cs)
{
    const size_t offset = first * type_size(type);
    FLA_Obj A;

    assert_success(FLA_Obj_create_without_buffer(type, m, n, &A));
    if (memory.device) {
        assert_success(attach_memory(&program, memory.device, rs, cs, program.streams[0], &A));
        A.base->offset = offset; /* the test device takes no pointer into a buffer */
    } else {
        assert_success(FLA_Obj_attach_buffer(memory.host + offset, rs, cs, &A));
    }
    return A;
}

typedef struct Strides {
    dim_t first, rs, cs, stride;
} Strides;

static Strides strides_of(Layout layout, dim_t m, dim_t n, dim_t count)
{
    const Strides table[] = {
        [PACKED] = {0, 1, m, m * n},
        [PACKED_BY_ROWS] = {0, n, 1, m * n},
        [PADDED] = {3, 1, m + 1, (m + 1) * n + 3},
        [PADDED_BY_ROWS] = {1, n + 3, 1, (n + 3) * m + 1},
        [INTERLEAVED_MEMBERS] = {0, count, count * m, 1},
        [STACKED] = {0, 1, count * m, m},
        [SHARED] = {0, 1, m, 0},
    };

    return table[layout];
}

static Tile tile_of_member(TestBatch A, dim_t k)
{
    A.on_host.offset += k * A.batch.stride * type_size(A.on_host.type);
    return A.on_host;
}

static char *element_of(Tile tile, dim_t k)
{
    return tile_address(tile_part(tile, k % tile.m, k / tile.m, 1, 1));
}

TestBatch batch_create(FLA_Datatype type, Layout layout, dim_t count, const Dense kinds[],
                       dim_t kind_count)
{
    const dim_t m = kinds[0].m;
    const dim_t n = kinds[0].n;
    const Strides s = strides_of(layout, max_dim(m, 1), max_dim(n, 1), max_dim(count, 1));
    const dim_t last = s.first + (max_dim(m, 1) - 1) * s.rs + (max_dim(n, 1) - 1) * s.cs +
                       (max_dim(count, 1) - 1) * s.stride;
    TestBatch A = {.memory = memory_create((last + 1 + s.first) * type_size(type))};

    A.batch = (FLA_Batch){object_at(A.memory, type, s.first, m, n, s.rs, s.cs), count, s.stride};
    A.on_host = (Tile){A.memory.host, s.first * type_size(type), m, n, s.rs, s.cs, type, false};
    for (dim_t k = 0; k < (layout == SHARED ? 1 : count); k++) {
        if (k < kind_count)
            set_member(A, k, kinds[k]);
        else
            tile_copy(everything, tile_of_member(A, k - kind_count), tile_of_member(A, k));
    }
    memory_send(A.memory);
    return A;
}

void set_member(TestBatch A, dim_t k, Dense values)
{
    for (dim_t j = 0; j < values.n; j++) {
        for (dim_t i = 0; i < values.m; i++)
            tile_put(tile_of_member(A, k), i, j,
                     (Scalar){creal(AT(values, i, j)), cimag(AT(values, i, j))});
    }
}

Dense member(TestBatch A, dim_t k)
{
    const Dense values = zeros(A.on_host.m, A.on_host.n);

    for (dim_t e = 0; e < values.m * values.n; e++) {
        const Scalar x = tile_get(tile_of_member(A, k), e % values.m, e / values.m);

        memcpy(&values.at[e], &x, sizeof x);
    }
    return values;
}

void assert_repeats(TestBatch A, dim_t period)
{
    const size_t size = type_size(A.on_host.type);
    const size_t distance = period * A.batch.stride * size;

    for (dim_t k = period; k < A.batch.count; k++) {
        const Tile tile = tile_of_member(A, k);

        for (dim_t e = 0; e < tile.m * tile.n; e++) {
            if (memcmp(element_of(tile, e), element_of(tile, e) - distance, size) != 0)
                assert_under("the first member whose bits are its own", (double)k, 0);
        }
    }
}

void batch_free(TestBatch A)
{
    const unsigned char *bytes = (const unsigned char *)A.memory.host;

    for (dim_t k = 0; k < max_dim(A.batch.count, 1); k++) {
        const Tile tile = tile_of_member(A, k);

        for (dim_t e = 0; e < tile.m * tile.n; e++)
            memset(element_of(tile, e), MARGIN_BYTE, type_size(tile.type));
    }
    assert_true(bytes[0] == MARGIN_BYTE && memcmp(bytes, bytes + 1, A.memory.bytes - 1) == 0);
    memory_free(A.memory);
    assert_success(FLA_Obj_free_without_buffer(&A.batch.first));
}
