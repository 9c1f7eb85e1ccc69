/**
 * @file
 * The datatypes, the options that calls take, and the matrix object.
 */
#ifndef TRIFLAME_FLAME_TYPES_H
#define TRIFLAME_FLAME_TYPES_H

/** A size, an index or a stride. It has 64 bits and no sign. */
typedef unsigned long dim_t;

/** A complex number in single precision. */
typedef struct scomplex {
    float real, imag;
} scomplex;

/** A complex number in double precision. */
typedef struct dcomplex {
    double real, imag;
} dcomplex;

/** TRUE or FALSE. */
typedef int FLA_Bool;

/** A status: FLA_SUCCESS, the row of a failed pivot, or one of the errors in errors.h. */
typedef int FLA_Error;

/**
 * The type of a matrix's elements. FLA_INT is for pivots and indices. FLA_CONSTANT is the type of
 * the constants such as FLA_ONE, which go with any datatype.
 */
typedef int FLA_Datatype;
#define FLA_FLOAT          100
#define FLA_DOUBLE         101
#define FLA_COMPLEX        102
#define FLA_DOUBLE_COMPLEX 103
#define FLA_INT            104
#define FLA_CONSTANT       105

/** Whether an object's elements are blocks (FLA_MATRIX) or numbers (FLA_SCALAR). */
typedef int FLA_Elemtype;
#define FLA_MATRIX 150
#define FLA_SCALAR 151

/** A quadrant of a matrix: top left, top right, bottom left or bottom right. */
typedef int FLA_Quadrant;
#define FLA_TL 11
#define FLA_TR 12
#define FLA_BL 21
#define FLA_BR 22

/** A side of a matrix, or the side on which a matrix multiplies another. */
typedef int FLA_Side;
#define FLA_TOP    200
#define FLA_BOTTOM 201
#define FLA_LEFT   210
#define FLA_RIGHT  211

/** The triangle of a matrix that a call uses. */
typedef int FLA_Uplo;
#define FLA_LOWER_TRIANGULAR 300
#define FLA_UPPER_TRIANGULAR 301

/**
 * What op(A) means in a formula: A itself, its transpose, its conjugate transpose or its conjugate.
 */
typedef int FLA_Trans;
#define FLA_NO_TRANSPOSE      400
#define FLA_TRANSPOSE         401
#define FLA_CONJ_TRANSPOSE    402
#define FLA_CONJ_NO_TRANSPOSE 403

/** Whether an operand is conjugated. */
typedef int FLA_Conj;
#define FLA_NO_CONJUGATE 450
#define FLA_CONJUGATE    451

/**
 * Whether a triangle's diagonal is taken to be ones, or is read from the matrix. Only the calls in
 * utilities.h take FLA_ZERO_DIAG.
 */
typedef int FLA_Diag;
#define FLA_UNIT_DIAG    500
#define FLA_NONUNIT_DIAG 501
#define FLA_ZERO_DIAG    502

/** A floating-point precision. */
typedef int FLA_Precision;
#define FLA_SINGLE_PRECISION 1100
#define FLA_DOUBLE_PRECISION 1101

/** Whether FLA_Eig_gest() applies the inverse of its factor. */
typedef int FLA_Inv;
#define FLA_NO_INVERSE 1300
#define FLA_INVERSE    1301

/**
 * A matrix, or a view of a rectangle of one.
 *
 * It is passed by value, and copying it copies no elements. It is valid until its matrix is freed.
 * The struct's size and layout never change. Use the queries in objects.h, and not its fields.
 */
typedef struct FLA_Obj_view {
    dim_t offm, offn; /* where the view starts in its base */
    dim_t m, n;
    struct FLA_Obj_struct *base;
    unsigned flags;
    unsigned seal; /* tells an object from uninitialised memory */
    dim_t spare[2];
} FLA_Obj;

#endif
