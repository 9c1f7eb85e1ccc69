/**
 * @file
 * The statuses that calls return, and the error handler.
 *
 * A call returns FLA_SUCCESS, the zero-based row of a failed pivot, or an error. An error also goes
 * to the handler, as one line that names the function and the cause. The library never aborts.
 *
 * **What a failure leaves.**
 *
 * - After a bad argument, nothing has been written. An output that overlaps an input is a bad
 *   argument, unless the function says otherwise.
 * - After any other failure, the outputs of that call are undefined, unless the function says
 *   otherwise. So are the outputs of the calls that depend on it. All other outputs are right.
 *   Dependence goes by whole blocks, so a call on the other triangle of a failed matrix counts.
 * - Inside a region, a `FLASH_` call that only submits tasks returns only argument errors. The
 *   outermost FLASH_Queue_end() returns the first other failure. An `FLA_` call returns its own.
 * - On device memory, a call that only queues its work cannot report a kernel that fails later.
 *   CUDA reports that when you next wait for the stream.
 *
 * **Trouble that is no error.**
 *
 * - If there is no driver, card or CUDA module, the CPU runs, and `triflame info` says why.
 * - If a worker thread cannot start, the other threads do its work.
 * - If device memory is short, the cache holds fewer blocks. A task that does not fit runs on the
 *   CPU.
 * - OpenBLAS needs 128 MB of addresses for each thread. Under a tight `ulimit -v` or `ulimit -d`,
 *   Triflame warns and uses fewer threads, so that their buffers leave as much room again.
 */
#ifndef TRIFLAME_FLAME_ERRORS_H
#define TRIFLAME_FLAME_ERRORS_H

#include "types.h"

/**
 * The call succeeded. **This is not zero.**
 *
 * A status of 0 or more is the zero-based row of the first failed pivot. That is a result and not a
 * misuse, so it does not go to the handler.
 */
#define FLA_SUCCESS (-1)

/**
 * A failure with no code of its own. It goes to the handler, except from FLA_Sqrt() and the queue's
 * switches.
 */
#define FLA_FAILURE (-2)

/**
 * An option is not one of the constants that the call accepts, or an object has the wrong type.
 * This and all the statuses down to -39 mean a bad argument: the call has written nothing.
 */
#define FLA_INVALID_SIDE     (-10)
#define FLA_INVALID_UPLO     (-11)
#define FLA_INVALID_TRANS    (-12)
#define FLA_INVALID_CONJ     (-13)
#define FLA_INVALID_DIAG     (-14)
#define FLA_INVALID_QUADRANT (-15)
#define FLA_INVALID_DATATYPE (-16)
#define FLA_INVALID_ELEMTYPE (-17)

/** The strides would make elements overlap, or the call cannot take them. */
#define FLA_INVALID_STRIDES (-18)

/** A block size or a depth is out of range. */
#define FLA_INVALID_BLOCKSIZE (-19)

/** Another argument is out of range, or the call is not allowed in the present state. */
#define FLA_INVALID_VALUE (-20)

/** A pointer that is needed is NULL. */
#define FLA_NULL_POINTER (-21)

/** An object has not been created, or has been freed. */
#define FLA_UNINITIALIZED_OBJECT (-22)

/** The operands do not agree in their datatypes, their sizes or their blocks. */
#define FLA_INCONSISTENT_DATATYPES  (-23)
#define FLA_NONCONFORMAL_DIMENSIONS (-24)
#define FLA_NONCONFORMAL_BLOCKS     (-25)

/** An operand does not have the shape that the call needs. */
#define FLA_OBJECT_NOT_SQUARE (-26)
#define FLA_OBJECT_NOT_VECTOR (-27)
#define FLA_OBJECT_NOT_SCALAR (-28)

/** A constant such as FLA_ONE was given where a matrix or an output is needed. */
#define FLA_OBJECT_IS_CONSTANT (-29)

/** An object was created without a buffer, and none has been attached. */
#define FLA_OBJECT_HAS_NO_BUFFER (-30)

/** Views that are to be joined do not lie side by side in one matrix. */
#define FLA_OBJECTS_NOT_ADJACENT (-31)

/** An output shares memory with another operand. */
#define FLA_OBJECTS_OVERLAP (-32)

/**
 * A size is beyond what the call can address. An `_external` call, or a single block, may have at
 * most 2^31 - 1 rows and columns. Strides and offsets may be larger.
 */
#define FLA_SIZE_TOO_LARGE (-33)

/** FLASH_Queue_end() was called with no FLASH_Queue_begin() to match. */
#define FLA_NO_OPEN_REGION (-34)

/** A matrix has a NaN or an infinity, in a call that checks for them. */
#define FLA_NOT_FINITE (-35)

/** A matrix lacks a property that FLA_Lobpcg() needs. */
#define FLA_NOT_HERMITIAN         (-36)
#define FLA_NOT_POSITIVE_DEFINITE (-37)

/** A callback of FLA_Lobpcg() did not return FLA_SUCCESS. */
#define FLA_CALLBACK_FAILED (-38)

/** The operands lie in different memories, or the call does not work in theirs. */
#define FLA_WRONG_MEMORY (-39)

/** A least-squares matrix does not have full rank. See FLA_QR_UT_solve(). */
#define FLA_RANK_DEFICIENT (-40)

/**
 * The host has no memory, or a device has no room for workspace. Nothing leaks, and later calls
 * work.
 */
#define FLA_OUT_OF_MEMORY (-50)

/** OpenBLAS cannot be loaded, or it takes 64-bit integers. */
#define FLA_BLAS_UNAVAILABLE (-51)

/**
 * A device that `TRIFLAME_DEVICES` names, or that holds an operand, cannot be used. A device that
 * fails to start is not tried again until FLA_Finalize().
 */
#define FLA_DEVICE_UNAVAILABLE (-52)

/**
 * A copy or a kernel failed on a device.
 *
 * The message names the call whose output is undefined, and the next call works. If CUDA has lost
 * its context, later calls on host memory run on the CPU. For OpenCL, the message has the name of
 * the status, such as `CL_OUT_OF_RESOURCES`.
 */
#define FLA_DEVICE_FAILURE (-53)

/** A file cannot be opened, read or written. */
#define FLA_FILE_ERROR (-54)

/** The content of a file cannot be read as a matrix. */
#define FLA_MALFORMED_FILE (-55)

/** FLA_Lobpcg() ended short of its tolerance. This status does not go to the handler. */
#define FLA_NOT_CONVERGED (-70)

/** A pivot failed in some member of a batch. The handler is told only if `statuses` is NULL. */
#define FLA_BATCH_FAILED (-71)

/** A warning, which only a handler sees. The call goes on, and its result is right. */
#define FLA_WARNING (-99)

/**
 * A function that receives every error and warning.
 *
 * The message is one line with no newline, and is valid until the handler returns. The handler runs
 * on the thread that made the call. Inside a task of your own, that may be a worker. Several
 * threads may be in the handler at once.
 */
typedef void (*FLA_Error_handler)(FLA_Error code, const char *message, void *context);

/** Sets the handler for the whole process. NULL restores the default, which prints to stderr. */
void FLA_Error_handler_set(FLA_Error_handler handler, void *context);

/**
 * Returns the message of the calling thread's most recent error, or "" if there has been none.
 *
 * Warnings and successful calls do not change it. The string belongs to the thread, and the next
 * error overwrites it. A wrapper for another language can set a handler that does nothing, and
 * fetch the message when a call fails.
 */
const char *FLA_Error_last_message(void);

/** Returns a few words on any status. The string is static: do not change or free it. */
char *FLA_Error_string_for_code(int code);

/**
 * The checking levels. A level is only recorded: the checks cost so little that they always run.
 */
#define FLA_NO_ERROR_CHECKING   0
#define FLA_MIN_ERROR_CHECKING  1
#define FLA_FULL_ERROR_CHECKING 2

/** Returns the checking level. */
unsigned FLA_Check_error_level(void);

/** Sets the checking level, and returns the old one. */
unsigned FLA_Check_error_level_set(unsigned level);

#endif
