/**
 * @file
 * Status codes and the error handler.
 */
#ifndef TRIFLAME_FLAME_ERRORS_H
#define TRIFLAME_FLAME_ERRORS_H

#include "types.h"

/**
 * Success is not zero: a status of 0 or more is the zero-based row of a failed pivot. That is a
 * result, not a misuse, so it does not go to the handler.
 */
#define FLA_SUCCESS (-1)
#define FLA_FAILURE (-2)

/** A bad argument. The call has written nothing. */
#define FLA_INVALID_SIDE            (-10)
#define FLA_INVALID_UPLO            (-11)
#define FLA_INVALID_TRANS           (-12)
#define FLA_INVALID_CONJ            (-13)
#define FLA_INVALID_DIAG            (-14)
#define FLA_INVALID_QUADRANT        (-15)
#define FLA_INVALID_DATATYPE        (-16)
#define FLA_INVALID_ELEMTYPE        (-17)
#define FLA_INVALID_STRIDES         (-18)
#define FLA_INVALID_BLOCKSIZE       (-19)
#define FLA_INVALID_VALUE           (-20)
#define FLA_NULL_POINTER            (-21)
#define FLA_UNINITIALIZED_OBJECT    (-22)
#define FLA_INCONSISTENT_DATATYPES  (-23)
#define FLA_NONCONFORMAL_DIMENSIONS (-24)
#define FLA_NONCONFORMAL_BLOCKS     (-25)
#define FLA_OBJECT_NOT_SQUARE       (-26)
#define FLA_OBJECT_NOT_VECTOR       (-27)
#define FLA_OBJECT_NOT_SCALAR       (-28)
#define FLA_OBJECT_IS_CONSTANT      (-29)
#define FLA_OBJECT_HAS_NO_BUFFER    (-30)
#define FLA_OBJECTS_NOT_ADJACENT    (-31)
#define FLA_OBJECTS_OVERLAP         (-32)
#define FLA_SIZE_TOO_LARGE          (-33)
#define FLA_NO_OPEN_REGION          (-34)
#define FLA_NOT_FINITE              (-35)
#define FLA_NOT_HERMITIAN           (-36)
#define FLA_NOT_POSITIVE_DEFINITE   (-37)
#define FLA_CALLBACK_FAILED         (-38)
#define FLA_WRONG_MEMORY            (-39)
#define FLA_RANK_DEFICIENT          (-40)

/** Trouble with the machine or a file. */
#define FLA_OUT_OF_MEMORY      (-50)
#define FLA_BLAS_UNAVAILABLE   (-51)
#define FLA_DEVICE_UNAVAILABLE (-52)
#define FLA_DEVICE_FAILURE     (-53)
#define FLA_FILE_ERROR         (-54)
#define FLA_MALFORMED_FILE     (-55)

/** An iteration ended short of its tolerance. Like a pivot's row, it does not go to the handler. */
#define FLA_NOT_CONVERGED (-70)

/** A pivot failed in some member of a batch. The handler is told only if there are no statuses. */
#define FLA_BATCH_FAILED (-71)

/** Only a handler sees this one: the call goes on, and its result is right. */
#define FLA_WARNING (-99)

/**
 * Receives every error and warning, on the thread that made the call. The message is one line
 * with no newline, valid until the handler returns.
 */
typedef void (*FLA_Error_handler)(FLA_Error code, const char *message, void *context);

/** Sets the handler for the whole process. NULL restores the default, which prints to stderr. */
void FLA_Error_handler_set(FLA_Error_handler handler, void *context);

/**
 * The message of the calling thread's most recent error, as the handler received it, or "" if there
 * has been none. Warnings and successful calls do not change it. The string belongs to the thread,
 * and the next error overwrites it.
 */
const char *FLA_Error_last_message(void);

/** A few words on any status. The string is static: do not change or free it. */
char *FLA_Error_string_for_code(int code);

#define FLA_NO_ERROR_CHECKING   0
#define FLA_MIN_ERROR_CHECKING  1
#define FLA_FULL_ERROR_CHECKING 2

/**
 * The checking level, and a setter that returns the old one. The level is only recorded: the checks
 * cost so little that they always run.
 */
unsigned FLA_Check_error_level(void);
unsigned FLA_Check_error_level_set(unsigned level);

#endif
