/* A row of blocks, and a program's kernel that mixes them. */
#ifndef TRIFLAME_TEST_SUPERMATRIX_USER_TASKS_H
#define TRIFLAME_TEST_SUPERMATRIX_USER_TASKS_H

#include <stdatomic.h>

#include "base/object.h"
#include "supermatrix/sched/scheduler.h"
#include "support/machines.h"

enum {
    ORDER = 4, /* of a block: a cramped device holds 32 */
    BLOCKS = 40,
    MOST_MIXED = 12, /* operands of a recipe */
    ELEMENTS = ORDER * ORDER * BLOCKS,
    BLOCK_BYTES = sizeof(double[ORDER][ORDER]),
    R = FLASH_ACCESS_READ,
    W = FLASH_ACCESS_WRITE,
    RW = FLASH_ACCESS_READ_WRITE
};

/* A row of blocks over an array. */
typedef struct Row {
    double array[ELEMENTS];
    FLA_Obj whole;
} Row;

static Row row;
static atomic_uint cpu_calls, cuda_calls;

static inline void fill_row(Row *filled, bool by_rows)
{
    dim_t size = ORDER;
    const dim_t width = size * BLOCKS;
    uint64_t seed = 1;

    for (size_t k = 0; k < ELEMENTS; k++)
        filled->array[k] = random_signed(&seed);
    assert_success(
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, size, width, 1, &size, &filled->whole));
    assert_success(FLASH_Obj_attach_buffer(filled->array, by_rows ? width : 1, by_rows ? 1 : size,
                                           &filled->whole));
    cpu_calls = cuda_calls = 0;
}

static inline FLA_Obj block(const Row *of, dim_t k)
{
    return FLASH_OBJ_PTR_AT(of->whole)[k];
}

/* The arguments of `mix`. */
typedef struct Recipe {
    unsigned count;
    FLASH_Access access[MOST_MIXED];
    FLA_Error outcome;
} Recipe;

/* Makes each written block a sum of those that are only read and, if it is read, of itself. */
static inline FLA_Error mix(const FLA_Obj blocks[], const Recipe *recipe)
{
    FLA_Error status = inside_task() ? recipe->outcome : FLA_FAILURE;

    for (unsigned out = 0; out < recipe->count; out++) {
        bool is_defined = recipe->access[out] == RW;

        if (is_defined && status == FLA_SUCCESS)
            status = FLA_Scal(FLA_MINUS_ONE_HALF, blocks[out]);
        for (unsigned in = 0; in < recipe->count && status == FLA_SUCCESS; in++) {
            if (recipe->access[out] == R || recipe->access[in] != R)
                continue;
            status = is_defined ? FLA_Axpy(FLA_ONE_HALF, blocks[in], blocks[out])
                                : FLASH_Copy(blocks[in], blocks[out]);
            is_defined = true;
        }
    }
    return status;
}

static inline FLA_Error mix_on_cpu(const FLA_Obj blocks[], const void *recipe)
{
    cpu_calls++;
    return FLA_Obj_is_on_device(blocks[0]) ? FLA_FAILURE : mix(blocks, recipe);
}

/* NOLINTBEGIN(readability-non-const-parameter) */
static inline FLA_Error mix_on_cuda(const FLA_Obj blocks[], const void *recipe,
                                    struct CUstream_st *stream, FLA_Error *status)
{
    cuda_calls++;
    return FLA_Obj_is_on_device(blocks[0]) && stream && *status == FLA_SUCCESS ? mix(blocks, recipe)
                                                                               : FLA_FAILURE;
}
/* NOLINTEND(readability-non-const-parameter) */

static inline FLASH_Kernel kernel_for(const char *name, const Recipe *recipe,
                                      FLASH_Cuda_function on_cuda)
{
    FLASH_Kernel kernel = NULL;

    assert_success(FLASH_Kernel_create(name, recipe->count, recipe->access, mix_on_cpu, &kernel));
    assert_success(FLASH_Kernel_set_cuda_function(kernel, on_cuda));
    return kernel;
}

/* On consecutive blocks of the row. The task gets a copy of the recipe that is gone on return. */
static inline FLA_Error submit_mix(FLASH_Kernel kernel, Recipe recipe, dim_t first)
{
    const FLA_Error status = FLASH_Kernel_submit(kernel, &FLASH_OBJ_PTR_AT(row.whole)[first],
                                                 &recipe, sizeof recipe, 100);

    memset(&recipe, 0xff, sizeof recipe);
    return status;
}

static const Recipe recipes[] = {
    {1, {RW}, FLA_SUCCESS},
    {2, {R, R}, FLA_SUCCESS},
    {3, {W, R, W}, FLA_SUCCESS},
    {4, {RW, RW, R, R}, FLA_SUCCESS},
    {5, {R, W, R, RW, R}, FLA_SUCCESS},
    {8, {RW, R, W, R, RW, R, R, W}, FLA_SUCCESS},
    {12, {W, R, RW, R, W, RW, W, RW, RW, W, RW, W}, FLA_SUCCESS},
};

#endif
