/**
 * @file
 * Types and constants.
 */
#ifndef TRIFLAME_FLAME_TYPES_H
#define TRIFLAME_FLAME_TYPES_H

typedef unsigned long dim_t;

typedef struct scomplex {
    float real, imag;
} scomplex;

typedef struct dcomplex {
    double real, imag;
} dcomplex;

typedef int FLA_Bool;
typedef int FLA_Error;

typedef int FLA_Datatype;
#define FLA_FLOAT          100
#define FLA_DOUBLE         101
#define FLA_COMPLEX        102
#define FLA_DOUBLE_COMPLEX 103
#define FLA_INT            104
#define FLA_CONSTANT       105 /**< FLA_ONE and its kin, which go with any datatype */

typedef int FLA_Elemtype;
#define FLA_MATRIX 150 /**< the elements are blocks */
#define FLA_SCALAR 151 /**< the elements are numbers */

typedef int FLA_Quadrant;
#define FLA_TL 11
#define FLA_TR 12
#define FLA_BL 21
#define FLA_BR 22

typedef int FLA_Side;
#define FLA_TOP    200
#define FLA_BOTTOM 201
#define FLA_LEFT   210
#define FLA_RIGHT  211

typedef int FLA_Uplo;
#define FLA_LOWER_TRIANGULAR 300
#define FLA_UPPER_TRIANGULAR 301

typedef int FLA_Trans;
#define FLA_NO_TRANSPOSE      400
#define FLA_TRANSPOSE         401
#define FLA_CONJ_TRANSPOSE    402
#define FLA_CONJ_NO_TRANSPOSE 403

typedef int FLA_Conj;
#define FLA_NO_CONJUGATE 450
#define FLA_CONJUGATE    451

typedef int FLA_Diag;
#define FLA_UNIT_DIAG    500
#define FLA_NONUNIT_DIAG 501
#define FLA_ZERO_DIAG    502 /**< for utilities only */

typedef int FLA_Precision;
#define FLA_SINGLE_PRECISION 1100
#define FLA_DOUBLE_PRECISION 1101

typedef int FLA_Inv;
#define FLA_NO_INVERSE 1300
#define FLA_INVERSE    1301

/**
 * A view of a rectangle of a matrix, passed by value. Copying it copies no elements, and it is
 * valid until its matrix is freed. Its size and layout never change; use the FLA_Obj_* queries
 * rather than the fields.
 */
typedef struct FLA_Obj_view {
    dim_t offm, offn; /**< where the view starts in its base */
    dim_t m, n;
    struct FLA_Obj_struct *base;
    unsigned flags;
    unsigned seal; /**< tells an object from uninitialised memory */
    dim_t spare[2];
} FLA_Obj;

#endif
