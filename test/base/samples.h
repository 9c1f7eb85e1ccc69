/*
 * Matrices of small whole numbers, on which arithmetic is exact, in every form of storage. Elements
 * are reached as a user would reach them: by strides, and down FLASH_OBJ_PTR_AT.
 */
#ifndef TRIFLAME_TEST_BASE_SAMPLES_H
#define TRIFLAME_TEST_BASE_SAMPLES_H

#include <complex.h>

#include "support/testing.h"

#define FOR_EACH(type, name, array)                                                                \
    for (size_t name##_k = 0, name##_go = 1; name##_k < COUNT(array); name##_k++, name##_go = 1)   \
        for (const type name = (array)[name##_k]; name##_go; name##_go = 0)

#define FOR_EACH_ELEMENT(i, j, A)                                                                  \
    for (dim_t j = 0; (j) < FLASH_Obj_scalar_width(A); (j)++)                                      \
        for (dim_t i = 0; (i) < FLASH_Obj_scalar_length(A); (i)++)

#define assert_value(actual, expected)                                                             \
    do {                                                                                           \
        const Value is = (actual);                                                                 \
        const Value should_be = (expected);                                                        \
        if (is != should_be)                                                                       \
            fail_msg("%s is %.17g%+.17gi, not %.17g%+.17gi", #actual, creal(is), cimag(is),        \
                     creal(should_be), cimag(should_be));                                          \
    } while (0)

typedef double complex Value;

typedef enum Form {
    BY_COLUMNS,
    BY_ROWS,
    STRIDED,
    BLOCKS,
    DEEP_OBLONG_BLOCKS,
    BLOCKS_OVER_ROWS
} Form;

static const Form flat_forms[] = {BY_COLUMNS, BY_ROWS, STRIDED};
static const Form all_forms[] = {BY_COLUMNS,         BY_ROWS,         STRIDED, BLOCKS,
                                 DEEP_OBLONG_BLOCKS, BLOCKS_OVER_ROWS};

typedef struct Shape {
    dim_t m, n;
} Shape;

static const Shape all_shapes[] = {{0, 0}, {0, 3}, {3, 0}, {1, 1},  {1, 7},
                                   {7, 1}, {6, 6}, {5, 9}, {14, 13}};

/* An object, and the array under it if that has gaps. */
typedef struct Sample {
    FLA_Obj object;
    unsigned char *array;
    size_t bytes;
} Sample;

enum {
    GAP = 0xa5
};

static inline void *address_of(FLA_Obj A, dim_t i, dim_t j)
{
    const dim_t rs = FLA_Obj_row_stride(A);
    const dim_t cs = FLA_Obj_col_stride(A);

    if (FLA_Obj_elemtype(A) == FLA_SCALAR)
        return (char *)FLA_Obj_buffer_at_view(A) + (i * rs + j * cs) * FLA_Obj_elem_size(A);

    const FLA_Obj *blocks = FLASH_OBJ_PTR_AT(A);
    const dim_t height = FLASH_Obj_scalar_length(*blocks);
    const dim_t width = FLASH_Obj_scalar_width(*blocks);

    return address_of(blocks[i / height * rs + j / width * cs], i % height, j % width);
}

static inline Value get(FLA_Obj A, dim_t i, dim_t j)
{
    const void *x = address_of(A, i, j);

    switch (FLA_Obj_datatype(A)) {
    case FLA_FLOAT:
        return *(const float *)x;
    case FLA_DOUBLE:
        return *(const double *)x;
    case FLA_COMPLEX:
        return *(const float complex *)x;
    case FLA_DOUBLE_COMPLEX:
        return *(const Value *)x;
    default:
        return *(const int *)x;
    }
}

static inline void put(FLA_Obj A, dim_t i, dim_t j, Value value)
{
    void *x = address_of(A, i, j);

    switch (FLA_Obj_datatype(A)) {
    case FLA_FLOAT:
        *(float *)x = (float)creal(value);
        break;
    case FLA_DOUBLE:
        *(double *)x = creal(value);
        break;
    case FLA_COMPLEX:
        *(float complex *)x = (float complex)value;
        break;
    case FLA_DOUBLE_COMPLEX:
        *(Value *)x = value;
        break;
    default:
        *(int *)x = (int)creal(value);
    }
}

static inline Value complex_of(double real, double imag)
{
    const union {
        double parts[2];
        Value value;
    } number = {{real, imag}};

    return number.value;
}

/* The number as that datatype would keep it. */
static inline Value in_type(FLA_Datatype type, Value x)
{
    return type == FLA_COMPLEX || type == FLA_DOUBLE_COMPLEX ? x : creal(x);
}

/* Element (i, j) of the sample with this name, which is any letter. */
static inline Value known(FLA_Datatype type, char name, dim_t i, dim_t j)
{
    uint64_t seed = ((uint64_t)name * 1009 + i) * 1013 + j;
    const double real = (double)random_below(&seed, 31) - 15;

    return in_type(type, complex_of(real, (double)random_below(&seed, 31) - 15));
}

static inline bool swaps(FLA_Trans trans)
{
    return trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE;
}

/* The same, of op(the sample). */
static inline Value known_under(FLA_Trans trans, FLA_Datatype type, char name, dim_t i, dim_t j)
{
    const Value x = known(type, name, swaps(trans) ? j : i, swaps(trans) ? i : j);

    return trans == FLA_CONJ_TRANSPOSE || trans == FLA_CONJ_NO_TRANSPOSE ? conj(x) : x;
}

static inline bool in_triangle(FLA_Uplo uplo, dim_t i, dim_t j)
{
    return uplo == FLA_LOWER_TRIANGULAR ? i >= j : i <= j;
}

static inline Sample sample(FLA_Datatype type, char name, dim_t m, dim_t n, Form form)
{
    const dim_t rs = form == BY_COLUMNS ? 1 : form == STRIDED ? 2 : n + 1;
    const dim_t cs = form == BY_COLUMNS ? m + 2 : form == STRIDED ? 2 * m + 3 : 1;
    Sample s = {0};

    if (form == BLOCKS) {
        assert_success(FLASH_Obj_create(type, m, n, 1, (dim_t[]){4}, &s.object));
    } else if (form == DEEP_OBLONG_BLOCKS) {
        assert_success(
            FLASH_Obj_create_ext(type, m, n, 3, (dim_t[]){2, 1, 3}, (dim_t[]){2, 2, 2}, &s.object));
    } else {
        s.bytes = (m * rs + n * cs + 1) * FLA_Obj_datatype_size(type);
        s.array = malloc(s.bytes);
        assert_non_null(s.array);
        memset(s.array, GAP, s.bytes);
        assert_success(FLASH_Obj_create_without_buffer(type, m, n, form == BLOCKS_OVER_ROWS ? 2 : 0,
                                                       (dim_t[]){2, 3}, &s.object));
        assert_success(FLASH_Obj_attach_buffer(s.array, rs, cs, &s.object));
    }
    FOR_EACH_ELEMENT (i, j, s.object)
        put(s.object, i, j, known(type, name, i, j));
    return s;
}

static inline Sample scalar_sample(FLA_Datatype type, Value value)
{
    const Sample s = sample(type, 's', 1, 1, BY_COLUMNS);

    put(s.object, 0, 0, value);
    return s;
}

static inline void assert_holds(FLA_Obj A, FLA_Trans trans, char name)
{
    FOR_EACH_ELEMENT (i, j, A)
        assert_value(get(A, i, j), known_under(trans, FLA_Obj_datatype(A), name, i, j));
}

/* Frees a sample, and checks that nothing was written between its elements. */
static inline void discard(Sample s)
{
    FOR_EACH_ELEMENT (i, j, s.object)
        memset(address_of(s.object, i, j), GAP, FLA_Obj_datatype_size(FLA_Obj_datatype(s.object)));
    for (size_t k = 0; k < s.bytes; k++)
        assert_int_equal(s.array[k], GAP);
    FLASH_Obj_free(&s.object);
}

/* The same, for one that must still hold what it started with. */
static inline void discard_unchanged(Sample s, char name)
{
    assert_holds(s.object, FLA_NO_TRANSPOSE, name);
    discard(s);
}

/* The m by n part of A that starts at (i, j), in A's own units. */
static inline FLA_Obj view_at(FLA_Obj A, dim_t i, dim_t j, dim_t m, dim_t n)
{
    FLA_Obj rest;

    assert_success(FLA_Part_2x2(A, &rest, &rest, &rest, &A, i, j, FLA_TL));
    assert_success(FLA_Part_2x2(A, &A, &rest, &rest, &rest, m, n, FLA_TL));
    return A;
}

/* For calls that return no status. */
#define assert_reports(call, code, words)                                                          \
    do {                                                                                           \
        capture_messages();                                                                        \
        call;                                                                                      \
        assert_one_message(code, words);                                                           \
    } while (0)

static const FLA_Obj no_object;

#endif
