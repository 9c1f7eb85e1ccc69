/* Batches in every layout and in either memory, with their members as reference matrices. */
#ifndef TRIFLAME_TEST_BATCHES_H
#define TRIFLAME_TEST_BATCHES_H

#include "base/object.h"
#include "kernels/batch.h"
#include "support/program.h"

/* A machine, and whether the batches are in its card's memory or on the host. */
typedef struct BatchMachine {
    Machine *machine;
    bool is_in_device_memory;
} BatchMachine;

#define FROM_HOST(test, machine)                                                                   \
    {                                                                                              \
#test " on " #machine, test, NULL, NULL, &(BatchMachine)                                   \
        {                                                                                          \
            &(machine), false                                                                      \
        }                                                                                          \
    }
#define IN_MEMORY_OF(test, machine)                                                                \
    {                                                                                              \
#test " in the memory of " #machine, test, NULL, NULL, &(BatchMachine)                     \
        {                                                                                          \
            &(machine), true                                                                       \
        }                                                                                          \
    }

/* Where the arithmetic differs, and then the other ways to get there. */
#define WITH_EVERY_KERNEL(test) FROM_HOST(test, the_cpu), IN_MEMORY_OF(test, one_gpu)
#define IN_EVERY_MEMORY(test)                                                                      \
    WITH_EVERY_KERNEL(test), IN_MEMORY_OF(test, one_test_device),                                  \
        IN_MEMORY_OF(test, one_opencl_device)
#define IN_EVERY_WAY(test)                                                                         \
    IN_EVERY_MEMORY(test), FROM_HOST(test, one_test_device), FROM_HOST(test, one_gpu)

/* Restart the library on the test's machine, and stop it. The rest is for use in between. */
void batches_begin(void **state);
void batches_end(void);

/* NULL for batches on the host. They are attached to its first stream. */
const Program *batch_program(void);

/* Whether the kernels are a real GPU's, which are many and quick. */
bool is_on_real_gpu(void);

typedef enum Layout {
    PACKED,
    PACKED_BY_ROWS,
    PADDED, /* with odd gaps, and no alignment beyond an element's */
    PADDED_BY_ROWS,
    INTERLEAVED_MEMBERS, /* a stride of 1 */
    STACKED,             /* one above another in one matrix */
    LAYOUTS,
    SHARED = LAYOUTS /* a stride of 0 */
} Layout;

/* Memory of the batches' kind, with a copy on the host. It starts as NaN in every type. */
typedef struct TestMemory {
    char *host;
    void *device;
    size_t bytes;
} TestMemory;

TestMemory memory_create(size_t bytes);
void memory_free(TestMemory memory);

/* To the device and back. They wait, and do nothing for batches on the host. */
void memory_send(TestMemory memory);
void memory_fetch(TestMemory memory);

typedef struct TestBatch {
    FLA_Batch batch; /* for the calls */
    Tile on_host;    /* the first member */
    TestMemory memory;
} TestBatch;

/* `first` is counted in elements. Free the result with FLA_Obj_free_without_buffer. */
FLA_Obj object_at(TestMemory memory, FLA_Datatype type, dim_t first, dim_t m, dim_t n, dim_t rs,
                  dim_t cs);

/* Member k is kinds[k % kind_count]. A shared one is the first kind. */
TestBatch batch_create(FLA_Datatype type, Layout layout, dim_t count, const Dense kinds[],
                       dim_t kind_count);

/* These two work on the host's copy. */
void set_member(TestBatch A, dim_t k, Dense values);
Dense member(TestBatch A, dim_t k);

/* That each member has the bits of the one `period` before it. */
void assert_repeats(TestBatch A, dim_t period);

/* Checks that nothing around or between the members was written. */
void batch_free(TestBatch A);

/* One call. A factorization has no B, and ignores what it has no use for. */
typedef struct BatchCase {
    BatchOperation operation;
    FLA_Datatype type;
    FLA_Uplo uplo;
    FLA_Diag diag;
    FLA_Trans trans;
    FLA_Side side;
    double complex alpha;
} BatchCase;

enum {
    NO_STATUS_BYTE = 0x55,
    OPERATIONS = BATCH_CHOL_SOLVE + 1 /* on triangles; the others are in batch_lu.h */
};

/* The cases of an operation in one type, and one of those with an alpha of 1. */
unsigned case_count(BatchOperation operation);
BatchCase case_of(BatchOperation operation, FLA_Datatype type, unsigned number);

FLA_Error call_batch(BatchCase c, FLA_Batch A, FLA_Batch B, FLA_Error *statuses);

/* Statuses in the memory where the calls want them. Their entries start as no status. */
TestMemory statuses_create(dim_t count);
FLA_Error *statuses_for_call(TestMemory statuses);

/* Checks them against what the call returned, copies and frees them, and returns the host's result.
 */
FLA_Error take_statuses(TestMemory memory, FLA_Error returned, FLA_Error statuses[]);

/*
 * Makes the call and fetches everything. `statuses` may be NULL, or is a host array to fill. The
 * result is that of the host: FLA_BATCH_FAILED, if it is the statuses alone that tell.
 */
FLA_Error run_batch(BatchCase c, TestBatch A, TestBatch B, FLA_Error *statuses);

/* A well-conditioned A with NaN where it must not be read, and a B with so many sides. */
Dense random_a(BatchCase c, dim_t n, uint64_t *seed);
Dense random_b(BatchCase c, dim_t n, dim_t sides, uint64_t *seed);

/* That the output of one member is within the manual's bounds, with the rest of it untouched. */
void assert_member_right(BatchCase c, Dense A, Dense B, Dense output);

/* Runs a batch in which the kinds take turns. Each result must be right, and equal ones equal. */
void try_batch(BatchCase c, dim_t count, const Dense A[], const Dense B[], dim_t kinds,
               uint64_t *seed);

/* The same with random members and a random alpha. */
void try_random_batch(BatchCase c, dim_t count, dim_t n, dim_t sides, uint64_t *seed);

#endif
