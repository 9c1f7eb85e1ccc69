#include "eigen/cost.h"

/* An iteration: for each row, each number in the block, and each multiplication in its passes. */
static const double per_row = 2.5e-8;
static const double per_element = 6e-9;
static const double per_dense_product = 2.5e-10; /* of n m^2 */
static const double per_sparse_product = 1.5e-10;
static const double per_swept_element = 5e-10;
static const double per_iteration = 1e-4;

/* A GPU runs the passes this much faster, but each iteration waits for it several times. */
static const double device_speed = 100;
static const double device_stream_speed = 10;
static const double per_device_iteration = 7e-4;
static const double per_crossing_byte = 1e-9;

/* A factorization: for each multiplication, each entry of the factor, and each row. */
static const double per_multiplication = 3e-11;
static const double per_band_byte = 6e-10;
static const double per_sparse_entry = 1.5e-8;
static const double per_sparse_row = 4e-7;

/* A solve: for each byte of the factor that is streamed, once for every so many real vectors. */
static const double per_solved_byte = 1.5e-10;
static const double vectors_per_stream = 8;
static const double per_solved_row = 4e-9; /* and vector */

/* An ordering: for each row and each entry of the matrix. */
static const double per_ordered_row[] = {[MINIMUM_DEGREE] = 5e-7, [NESTED_DISSECTION] = 3e-6};
static const double per_ordered_entry[] = {[MINIMUM_DEGREE] = 3e-8, [NESTED_DISSECTION] = 2e-7};

/* Supernodes are padded with zeros, and have indices. */
static const double padding = 1.5;

static double parts_of(const Operator *A)
{
    return is_complex(A->staging.in.type) ? 2 : 1;
}

static double rows_of(const Operator *A)
{
    return (double)A->staging.in.m;
}

static double entries_of(const Operator *M)
{
    return M->given.matrix ? (double)M->given.matrix->starts[M->given.matrix->m] : 0;
}

double iteration_cost(const Operator *A, const Operator *B, dim_t vectors)
{
    const double m = (double)vectors;
    const double words = (double)type_size(A->staging.in.type) / sizeof(double);
    const double passes =
        rows_of(A) * (per_row + m * (per_element + per_dense_product * m * parts_of(A)));
    const double products = 2 * (entries_of(A) + entries_of(B)) * m * per_sparse_product;
    const double on_host = words * ((is_given(B->given) ? 1.4 : 1) * passes + products);

    return is_device(A->staging.space) ? per_device_iteration + on_host / device_speed
                                       : per_iteration + on_host;
}

double sweep_cost(const Operator *A, dim_t vectors)
{
    const double words = (double)type_size(A->staging.in.type) / sizeof(double);

    return words * (double)vectors *
           (entries_of(A) * per_sparse_product + rows_of(A) * per_swept_element);
}

static double streaming_cost(const Operator *A, double bytes, dim_t vectors)
{
    return bytes * per_solved_byte * fmax(parts_of(A) * (double)vectors / vectors_per_stream, 1);
}

FactorCost band_cost(const Operator *A, dim_t bandwidth, dim_t vectors)
{
    const double n = rows_of(A);
    const double size = (double)type_size(A->staging.in.type);
    const bool is_dense = 2 * (double)bandwidth >= n;
    const double height = is_dense ? n : (double)bandwidth + 1;
    const double bytes = n * height * size;
    const double multiplications = n * height * height / (is_dense ? 6 : 2);
    const double stream =
        streaming_cost(A, bytes, vectors) / (is_device(A->staging.space) ? device_stream_speed : 1);
    const double solve = stream + n * (double)vectors * per_solved_row;

    return (FactorCost){multiplications * per_multiplication * parts_of(A) * size / sizeof(double) +
                            bytes * per_band_byte,
                        solve, bytes};
}

FactorCost sparse_cost(const Operator *A, Fill fill, dim_t vectors)
{
    const double parts = parts_of(A);
    const double bytes = padding * fill.entries * parts * sizeof(double);
    const double block_bytes = rows_of(A) * (double)vectors * parts * sizeof(double);
    const double crossing = is_device(A->staging.space) ? 2 * block_bytes * per_crossing_byte : 0;

    return (FactorCost){fill.multiplications * per_multiplication * parts * parts +
                            fill.entries * parts * per_sparse_entry + rows_of(A) * per_sparse_row,
                        streaming_cost(A, bytes, vectors) +
                            rows_of(A) * (double)vectors * per_solved_row + crossing,
                        bytes};
}

double ordering_cost(const Operator *A, OrderingMethod method)
{
    return rows_of(A) * per_ordered_row[method] + entries_of(A) * per_ordered_entry[method];
}
