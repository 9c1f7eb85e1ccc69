/*
 * Argument checks. A function lists its checks in order and tests the outcome once: the first that
 * fails reports through the handler, and those after it do nothing. So a check may assume that the
 * ones before it passed. `name` is the argument's name in the public header.
 *
 * The checks that every operation makes pass flat operands inline, and leave the rest, with the
 * messages, to an examine_* function. A speculative check gives up there instead.
 */
#ifndef TRIFLAME_BASE_CHECK_H
#define TRIFLAME_BASE_CHECK_H

#include "base/hints.h"
#include "base/object.h"
#include "base/status.h"
#include "base/wait_cause.h"

typedef struct Check {
    const char *function;
    FLA_Error error;
    bool is_speculative;
} Check;

/* The error of a speculative check that has given up. Nothing was reported, and nothing done. */
#define GAVE_UP INT_MIN

static inline Check check_call(const char *function)
{
    explain_waits(function, NULL);
    return (Check){function, .error = FLA_SUCCESS};
}

static inline bool failed(const Check *check)
{
    return check->error != FLA_SUCCESS;
}

/* Takes the status of a call that has reported its own error. */
static inline void keep(Check *check, FLA_Error status)
{
    if (!failed(check))
        check->error = status;
}

/*
 * The slow way of an inline check. The function gets a copy: once the check's own address was
 * passed, the compiler would no longer know whether it is speculative, or has failed.
 */
#define EXAMINE(function, check, ...)                                                              \
    do {                                                                                           \
        Check copy = *(check);                                                                     \
                                                                                                   \
        if (!(check)->is_speculative)                                                              \
            function(&copy, __VA_ARGS__);                                                          \
        keep(check, (check)->is_speculative ? GAVE_UP : copy.error);                               \
    } while (0)

/* Fails the check with the caller's message, unless it has failed already. Returns its error. */
FLA_Error refuse(Check *check, FLA_Error code, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* The same if the status is not ok. */
static inline FLA_Error check_status(Check *check, Status status)
{
    return is_ok(status) ? check->error : refuse(check, status.code, "%s", status.cause);
}

/* Replaces the code with which this thread last refused a call, and returns the old one. */
FLA_Error swap_last_refusal(FLA_Error code);

const char *datatype_name(FLA_Datatype datatype);

static inline void check_side(Check *check, FLA_Side side)
{
    if (side != FLA_LEFT && side != FLA_RIGHT)
        EXAMINE(refuse, check, FLA_INVALID_SIDE, "side is %d, not FLA_LEFT or FLA_RIGHT", side);
}

static inline void check_uplo(Check *check, FLA_Uplo uplo)
{
    if (uplo != FLA_LOWER_TRIANGULAR && uplo != FLA_UPPER_TRIANGULAR)
        EXAMINE(refuse, check, FLA_INVALID_UPLO,
                "uplo is %d, not FLA_LOWER_TRIANGULAR or FLA_UPPER_TRIANGULAR", uplo);
}

static inline void check_trans(Check *check, const char *name, FLA_Trans trans)
{
    if (trans < FLA_NO_TRANSPOSE || trans > FLA_CONJ_NO_TRANSPOSE)
        EXAMINE(refuse, check, FLA_INVALID_TRANS,
                "%s is %d, not FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_CONJ_TRANSPOSE or "
                "FLA_CONJ_NO_TRANSPOSE",
                name, trans);
}

static inline void check_conj(Check *check, FLA_Conj conj)
{
    if (conj != FLA_NO_CONJUGATE && conj != FLA_CONJUGATE)
        refuse(check, FLA_INVALID_CONJ, "conj is %d, not FLA_NO_CONJUGATE or FLA_CONJUGATE", conj);
}

static inline void check_diag(Check *check, FLA_Diag diag)
{
    if (diag != FLA_UNIT_DIAG && diag != FLA_NONUNIT_DIAG)
        EXAMINE(refuse, check, FLA_INVALID_DIAG,
                "diag is %d, not FLA_UNIT_DIAG or FLA_NONUNIT_DIAG", diag);
}

void check_datatype(Check *check, FLA_Datatype type); /* one that a new object may have */
void check_pointer(Check *check, const char *name, const void *pointer);

/* A user's m by n array as a tile, with strides of 0 made column-major. */
Tile check_array(Check *check, FLA_Datatype type, dim_t m, dim_t n, void *buffer, dim_t rs,
                 dim_t cs);

/* The same for an array that is still to be allocated. */
Tile check_layout(Check *check, FLA_Datatype type, dim_t m, dim_t n, dim_t rs, dim_t cs);

/* Any live object. */
void check_object(Check *check, const char *name, FLA_Obj A);

/*
 * The whole matrix behind *A, with no task pending on it. Blocks go only with their hierarchy. A
 * task cannot wait for others, so there a matrix that they use is refused.
 */
FLA_Obj check_owner(Check *check, const char *name, const FLA_Obj *A);

/* A live object that is not distributed. The three checks after this one include it. */
void check_local(Check *check, const char *name, FLA_Obj A);

/* A live object that is no constant and has its buffer, on the host. */
void check_stored(Check *check, const char *name, FLA_Obj A);

/* The same, in a floating-point datatype. */
void check_matrix(Check *check, const char *name, FLA_Obj A);

/* The same, on the host or on a device. No other check lets a device's numbers through. */
void check_matrix_anywhere(Check *check, const char *name, FLA_Obj A);

/* A flat floating-point matrix with its buffer on the host, which passes all of those. */
static inline bool is_ordinary(const FLA_Obj A)
{
    return is_object(A) && is_leaf(A) && is_floating(A.base->datatype) && A.base->buffer &&
           !is_on_device(A);
}

/* Whether alpha has A's datatype, or the real one that goes with it. */
static inline bool can_scale(const FLA_Obj alpha, const FLA_Obj A)
{
    const FLA_Datatype type = A.base->datatype;

    return alpha.base->datatype == type ||
           (is_complex(type) && alpha.base->datatype == real_type(type));
}

SELDOM void examine_scalar(Check *check, const char *name, FLA_Obj alpha, FLA_Obj A);

/* A constant or a 1 by 1 object, which can multiply the elements of A. */
static inline void check_scalar(Check *check, const char *name, const FLA_Obj alpha,
                                const FLA_Obj A)
{
    if (failed(check))
        return;
    if (is_object(alpha) && alpha.m == 1 && alpha.n == 1 &&
        (is_constant(alpha) || (is_ordinary(alpha) && can_scale(alpha, A))))
        return;
    EXAMINE(examine_scalar, check, name, alpha, A);
}

/* The checks below are for objects that have passed one of those above. */
void check_on_host(Check *check, const char *name, FLA_Obj A);
void check_flat(Check *check, const char *name, FLA_Obj A);
void check_same_datatype(Check *check, const char *a_name, FLA_Obj A, const char *b_name,
                         FLA_Obj B);
void check_same_memory(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B);
void check_same_shape(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B);
void check_apart(Check *check, const char *a_name, FLA_Obj A, const char *b_name, FLA_Obj B);

/* The diagonal of A, of any shape, runs through the corners of its blocks at every depth. */
void check_square_blocks(Check *check, const char *name, FLA_Obj A);

/* The tile's shape fits into A, from A's element (i, j) on. */
void check_fits(Check *check, Tile tile, dim_t i, dim_t j, const char *name, FLA_Obj A);

static inline void check_vector(Check *check, const char *name, const FLA_Obj x)
{
    if (!failed(check) && scalar_rows(x) != 1 && scalar_columns(x) != 1)
        EXAMINE(refuse, check, FLA_OBJECT_NOT_VECTOR, "%s is %lu by %lu, not a vector", name,
                scalar_rows(x), scalar_columns(x));
}

SELDOM void examine_square(Check *check, const char *name, FLA_Obj A);

/* Square, with square diagonal blocks. */
static inline void check_square(Check *check, const char *name, const FLA_Obj A)
{
    if (!failed(check) && !(is_leaf(A) && A.m == A.n))
        EXAMINE(examine_square, check, name, A);
}

SELDOM void examine_conformal(Check *check, const char *a_name, FLA_Obj A, Axis a_axis,
                              const char *b_name, FLA_Obj B, Axis b_axis);

/* One axis of A has the length and the blocks of one axis of B. The views may carry flags. */
static inline void check_conformal(Check *check, const char *a_name, const FLA_Obj A, Axis a_axis,
                                   const char *b_name, const FLA_Obj B, Axis b_axis)
{
    if (!failed(check) &&
        !(is_leaf(A) && is_leaf(B) && scalar_extent(A, a_axis) == scalar_extent(B, b_axis)))
        EXAMINE(examine_conformal, check, a_name, A, a_axis, b_name, B, b_axis);
}

#endif
