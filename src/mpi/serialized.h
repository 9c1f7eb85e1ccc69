/*
 * StarPU sends and receives on a thread of its own, but makes some datatypes on the calling thread.
 * So it gets these versions of MPI's functions, of which only one runs at a time.
 */
#ifndef TRIFLAME_MPI_SERIALIZED_H
#define TRIFLAME_MPI_SERIALIZED_H

#include "mpi/core.h"

// clang-format off
#define FOR_COUNTING_FUNCTIONS(apply, suffix, Count)                                               \
    apply(Irecv##suffix,                                                                           \
          (void *x, Count n, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request *r), \
          (x, n, type, rank, tag, comm, r))                                                        \
    apply(Isend##suffix,                                                                           \
          (void *x, Count n, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request *r), \
          (x, n, type, rank, tag, comm, r))                                                        \
    apply(Issend##suffix,                                                                          \
          (void *x, Count n, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request *r), \
          (x, n, type, rank, tag, comm, r))                                                        \
    apply(Send##suffix, (void *x, Count n, MPI_Datatype type, int rank, int tag, MPI_Comm comm),   \
          (x, n, type, rank, tag, comm))                                                           \
    apply(Type_size##suffix, (MPI_Datatype type, Count size[]), (type, size))                      \
    apply(Type_vector##suffix, (Count n, Count m, Count ld, MPI_Datatype old, MPI_Datatype *made), \
          (n, m, ld, old, made))

#if MPI_VERSION >= 4
#define FOR_LARGE_COUNTS(apply) FOR_COUNTING_FUNCTIONS(apply, _c, MPI_Count)
#else
#define FOR_LARGE_COUNTS(apply)
#endif

/* Those that StarPU calls while it moves matrices, but for MPI_Test, which polling.h wraps again. */
#define FOR_SERIALIZED_FUNCTIONS(apply)                                                            \
    FOR_COUNTING_FUNCTIONS(apply, , int)                                                           \
    FOR_LARGE_COUNTS(apply)                                                                        \
    apply(Type_commit, (MPI_Datatype *type), (type))                                               \
    apply(Type_free, (MPI_Datatype *type), (type))                                                 \
    apply(Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))                                     \
    apply(Comm_size, (MPI_Comm comm, int *size), (comm, size))
// clang-format on

#define DECLARE_SERIALIZED(name, parameters, arguments) int serialized_##name parameters;

FOR_SERIALIZED_FUNCTIONS(DECLARE_SERIALIZED)
int serialized_Test(MPI_Request *request, int *is_complete, MPI_Status *status);

#endif
