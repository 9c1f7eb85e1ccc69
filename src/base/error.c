#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/drop_in.h"
#include "base/fork.h"
#include "base/services.h"

enum {
    MESSAGE_BYTES = 1024
};

static void print_line(FLA_Error code, const char *message, void *context)
{
    const PipeGuard guard = guard_writes();
    const char *kind = code == FLA_WARNING ? "warning: " : "";

    (void)context;
    end_guard(&guard, fprintf(stderr, "triflame: %s%s\n", kind, message) < 0);
}

typedef struct Handler {
    FLA_Error_handler call;
    void *context;
} Handler;

static Handler current = {print_line, NULL};
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local char last_message[2 * MESSAGE_BYTES];
static atomic_uint checking_level = FLA_FULL_ERROR_CHECKING;
static atomic_bool has_warned_of[1 - FLA_WARNING]; /* by minus the code, for the drop-in */

static void free_lock_in_child(void)
{
    handler_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void call_in_children(void (*repair)(void))
{
    if (!at_fork(NULL, NULL, repair))
        report(FLA_WARNING, "start-up", "no memory to prepare for fork");
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    call_in_children(free_lock_in_child);
}

void FLA_Error_handler_set(FLA_Error_handler handler, void *context)
{
    pthread_mutex_lock(&handler_lock);
    current = (Handler){handler ? handler : print_line, context};
    pthread_mutex_unlock(&handler_lock);
}

FLA_Error report_with(FLA_Error code, const char *subject, const char *format, va_list arguments)
{
    char cause[MESSAGE_BYTES];
    char message[sizeof last_message];
    const bool is_recovered = drop_in_call && code < FLA_SUCCESS && code > FLA_WARNING;

    if (is_recovered && atomic_exchange(&has_warned_of[-code], true))
        return code;
    vsnprintf(cause, sizeof cause, format, arguments);
    snprintf(message, sizeof message, "%.900s: %s%s", subject, cause,
             is_recovered ? "; the drop-in computes such calls in another way" : "");
    if (code != FLA_WARNING && !is_recovered)
        memcpy(last_message, message, strlen(message) + 1);

    pthread_mutex_lock(&handler_lock);
    const Handler handler = current;
    pthread_mutex_unlock(&handler_lock);

    /* Any calls that the handler makes are the program's. */
    const DropInCall *call = triflame_swap_drop_in_call(NULL);

    handler.call(is_recovered ? FLA_WARNING : code, message, handler.context);
    drop_in_call = call;
    return code;
}

const char *FLA_Error_last_message(void)
{
    return last_message;
}

void forget_drop_in_warnings(void)
{
    for (int k = 0; k <= -FLA_WARNING; k++)
        has_warned_of[k] = false;
}

FLA_Error report(FLA_Error code, const char *subject, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_with(code, subject, format, arguments);
    va_end(arguments);
    return code;
}

char *FLA_Error_string_for_code(int code)
{
    static char *const meanings[] = {
        [-FLA_SUCCESS] = "success",
        [-FLA_FAILURE] = "failure",
        [-FLA_INVALID_SIDE] = "invalid side",
        [-FLA_INVALID_UPLO] = "invalid uplo",
        [-FLA_INVALID_TRANS] = "invalid trans",
        [-FLA_INVALID_CONJ] = "invalid conj",
        [-FLA_INVALID_DIAG] = "invalid diag",
        [-FLA_INVALID_QUADRANT] = "invalid quadrant",
        [-FLA_INVALID_DATATYPE] = "invalid datatype",
        [-FLA_INVALID_ELEMTYPE] = "the object is flat or hierarchical where the other is needed",
        [-FLA_INVALID_STRIDES] = "invalid strides",
        [-FLA_INVALID_BLOCKSIZE] = "invalid block size",
        [-FLA_INVALID_VALUE] = "invalid value",
        [-FLA_NULL_POINTER] = "null pointer",
        [-FLA_UNINITIALIZED_OBJECT] = "the object is uninitialised or freed",
        [-FLA_INCONSISTENT_DATATYPES] = "the datatypes differ",
        [-FLA_NONCONFORMAL_DIMENSIONS] = "the dimensions do not match",
        [-FLA_NONCONFORMAL_BLOCKS] = "the blocks do not match",
        [-FLA_OBJECT_NOT_SQUARE] = "the object is not square",
        [-FLA_OBJECT_NOT_VECTOR] = "the object is not a vector",
        [-FLA_OBJECT_NOT_SCALAR] = "the object is not 1 by 1",
        [-FLA_OBJECT_IS_CONSTANT] = "the object is a constant",
        [-FLA_OBJECT_HAS_NO_BUFFER] = "the object has no buffer",
        [-FLA_OBJECTS_NOT_ADJACENT] = "the views are not adjacent",
        [-FLA_OBJECTS_OVERLAP] = "an output overlaps an input",
        [-FLA_SIZE_TOO_LARGE] = "the size is too large",
        [-FLA_NO_OPEN_REGION] = "no region is open",
        [-FLA_NOT_FINITE] = "a number is NaN or infinite",
        [-FLA_NOT_HERMITIAN] = "the matrix is not Hermitian",
        [-FLA_NOT_POSITIVE_DEFINITE] = "the matrix is not positive definite",
        [-FLA_CALLBACK_FAILED] = "a callback failed",
        [-FLA_WRONG_MEMORY] = "the data is in a memory that the call cannot use",
        [-FLA_RANK_DEFICIENT] = "the matrix does not have full rank",
        [-FLA_OUT_OF_MEMORY] = "out of memory",
        [-FLA_BLAS_UNAVAILABLE] = "OpenBLAS could not be loaded",
        [-FLA_DEVICE_UNAVAILABLE] = "a device is not available",
        [-FLA_DEVICE_FAILURE] = "a device failed",
        [-FLA_FILE_ERROR] = "a file could not be read or written",
        [-FLA_MALFORMED_FILE] = "a file is malformed",
        [-FLA_NOT_CONVERGED] = "the iteration has not converged",
        [-FLA_BATCH_FAILED] = "a member of the batch is singular or not positive definite",
        [-FLA_WARNING] = "warning",
    };

    if (code >= 0)
        return "a pivot failed: the matrix is singular or not positive definite";
    return code >= FLA_WARNING && meanings[-code] ? meanings[-code] : "unknown status";
}

unsigned FLA_Check_error_level(void)
{
    return checking_level;
}

unsigned FLA_Check_error_level_set(unsigned level)
{
    if (level <= FLA_FULL_ERROR_CHECKING)
        return atomic_exchange(&checking_level, level);
    report(FLA_INVALID_VALUE, __func__, "level is %u, not 0, 1 or 2", level);
    return checking_level;
}
