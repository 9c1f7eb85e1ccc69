/* What a memory offers to compute with: a column-major BLAS on tiles, and a few helpers. */
#ifndef TRIFLAME_KERNELS_ROUTINES_H
#define TRIFLAME_KERNELS_ROUTINES_H

#include "base/status.h"
#include "base/tile.h"

/* An ordered queue of work on a device, as its back end defines it. The CPU has none. */
typedef struct Stream Stream;

/* The used part of a square tile, as the tile shows it. */
typedef struct Triangle {
    Tile tile;
    FLA_Uplo uplo;
    FLA_Diag diag;
} Triangle;

/* A square tile that mirrors its used triangle, with or without conjugating. */
typedef enum Symmetry {
    SYMMETRIC,
    HERMITIAN
} Symmetry;

typedef Status BandUpdate(Stream *stream, Band band, Scalar value, Tile A);
typedef Status GeneralUpdate(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C);
typedef Status TriangularUpdate(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B);
typedef Status TriangularVectorUpdate(Stream *stream, Triangle A, Tile x);

/* Leaves *pivot alone, or sets it to the row that failed, by the time the stream gets past here. */
typedef Status Factorization(Stream *stream, Triangle A, int *pivot);

/* Passes over the rows of tall matrices, for the eigensolver. See multivector_routines.h. */
typedef struct MultivectorRoutines MultivectorRoutines;

/*
 * No tile is empty, and all sizes and strides fit an int. An output matrix is column-major and not
 * conjugated. An input matrix is that, or row-major. A vector is a column that is not conjugated.
 * A routine is NULL where the back end lacks it; the first five are always there.
 */
typedef struct Routines {
    Status (*reserve)(Stream *stream, size_t bytes, void **workspace);
    Status (*release)(Stream *stream, void *workspace);
    Status (*copy)(Stream *stream, Band band, Tile from, Tile to); /* any layouts; ints too */
    BandUpdate *fill, *scale; /* of any layout; scaling by 0 does not read */

    GeneralUpdate *gemm, *gemv;
    TriangularUpdate *trsm, *trmm;
    TriangularVectorUpdate *trsv, *trmv;
    Factorization *chol, *ttmm;

    /* Solves X A = I. The transposed system has another residual, so A may also be row-major. */
    Factorization *trinv;

    /* B += alpha A, with A not conjugated. */
    Status (*axpy)(Stream *stream, Scalar alpha, Tile A, Tile B);

    /* C := alpha A A' + beta C. A is conjugated if, and only if, it is row-major and ' is ^H. */
    Status (*herk)(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta,
                   Triangle C);

    /* C := alpha A B' + (alpha A B')' + beta C. A and B have one layout, as herk takes it. */
    Status (*her2k)(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Tile B, Scalar beta,
                    Triangle C);

    /* C := alpha A B + beta C, or with B A. The inputs are laid out like an output. */
    Status (*hemm)(Stream *stream, Symmetry symmetry, FLA_Side side, Scalar alpha, Triangle A,
                   Tile B, Scalar beta, Tile C);

    /* X := inv(op(A)) X, for a vector or a matrix X. AB is band storage, laid out like an output,
     * and trans is N, T or C.
     */
    Status (*tbsv)(Stream *stream, char trans, Triangle AB, Tile X);

    /*
     * A := L \ U, where P A = L U. Step i swaps rows i and i + p[i]. The pivots are a packed column
     * of min(m, n) ints, or an empty tile for no pivoting. A zero pivot is reported like a
     * Factorization's, and the work goes on with that column left unscaled.
     */
    Status (*lu)(Stream *stream, Tile A, Tile p, int *pivot);

    /* A := P A, or P^T A if backward, for an A of any layout. A pivot outside A swaps nothing. */
    Status (*swap_rows)(Stream *stream, bool is_backward, Tile p, Tile A);

    /*
     * A := V \ R, where A = (I - V inv(T) V^H) R. A has no more columns than rows. T is square, and
     * what lies below its diagonal is scratch.
     */
    Status (*qr)(Stream *stream, Tile A, Tile T);

    /* On a device: adds sign (i + 1) to each int in row i, for a tile of any layout. */
    Status (*shift_pivots)(Stream *stream, int sign, Tile p);

    const MultivectorRoutines *multivector;
    const struct BatchRoutines *batch; /* see batch.h */
} Routines;

static inline Triangle triangle_transposed(Triangle A)
{
    const Triangle transposed = {tile_transposed(A.tile), other_uplo(A.uplo), A.diag};

    return transposed;
}

static inline Tile tile_adjoint(Tile A)
{
    return tile_conjugated(tile_transposed(A));
}

static inline Triangle triangle_adjoint(Triangle A)
{
    const Triangle adjoint = {tile_adjoint(A.tile), other_uplo(A.uplo), A.diag};

    return adjoint;
}

/* Conjugation aside. A stride that is never taken does not count. */
static inline bool is_column_major(Tile A)
{
    return (A.m == 1 || A.rs == 1) && (A.n == 1 || (A.cs >= A.m && A.cs <= INT_MAX));
}

/* How BLAS sees a tile that a routine is given: 'N', 'T' or 'C' of a column-major array. */
static inline char blas_trans(Tile A)
{
    if (A.conj)
        return 'C';
    return is_column_major(A) ? 'N' : 'T';
}

/* That array. */
static inline Tile blas_array(Tile A)
{
    return blas_trans(A) == 'N' ? A : tile_transposed(A);
}

static inline int blas_ld(Tile A)
{
    const Tile array = blas_array(A);

    return (int)(array.n == 1 ? array.m : array.cs);
}

static inline FLA_Uplo blas_uplo(Triangle A)
{
    return blas_trans(A.tile) == 'N' ? A.uplo : other_uplo(A.uplo);
}

static inline int blas_increment(Tile x)
{
    return x.m == 1 ? 1 : (int)x.rs;
}

#endif
