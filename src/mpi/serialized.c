#include "mpi/serialized.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define DEFINE_SERIALIZED(name, parameters, arguments)                                             \
    int serialized_##name parameters                                                               \
    {                                                                                              \
        pthread_mutex_lock(&lock);                                                                 \
                                                                                                   \
        const int result = MPI_##name arguments;                                                   \
                                                                                                   \
        pthread_mutex_unlock(&lock);                                                               \
        return result;                                                                             \
    }

FOR_SERIALIZED_FUNCTIONS(DEFINE_SERIALIZED)
DEFINE_SERIALIZED(Test, (MPI_Request * request, int *is_complete, MPI_Status *status),
                  (request, is_complete, status))
