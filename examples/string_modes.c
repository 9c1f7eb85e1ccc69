/* The lowest modes of a string: eigenpairs of the tridiagonal matrix (-1, 2, -1). */
#include <FLAME.h>

enum {
    N = 1000,
    MODES = 4
};

static FLA_Error create_string(FLA_Sparse *A)
{
    static int row_starts[N + 1];
    static int columns[3 * N];
    static double values[3 * N];
    int count = 0;

    for (int i = 0; i < N; i++) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++) {
            columns[count] = j;
            values[count++] = i == j ? 2 : -1;
        }
        row_starts[i + 1] = count;
    }
    return FLA_Sparse_create_from_csr(FLA_DOUBLE, N, N, row_starts, columns, values, A);
}

int main(void)
{
    const FLA_Lobpcg_options options = {.tolerance = 1e-6};
    FLA_Operator A = {0};
    FLA_Obj lambda;
    FLA_Obj X;
    FLA_Lobpcg_result *result = NULL;

    if (create_string(&A.matrix) != FLA_SUCCESS ||
        FLA_Obj_create(FLA_DOUBLE, MODES, 1, 0, 0, &lambda) != FLA_SUCCESS ||
        FLA_Obj_create(FLA_DOUBLE, N, MODES, 0, 0, &X) != FLA_SUCCESS)
        return EXIT_FAILURE;

    const FLA_Error status = FLA_Lobpcg(A, &options, lambda, X, &result);

    if (status == FLA_SUCCESS) {
        printf("# %lu iterations\n", result->iterations);
        for (int j = 0; j < MODES; j++)
            printf("%d %.10e %.1e\n", j + 1, result->values[j], result->residuals[j]);
    }
    FLA_Lobpcg_result_free(result);
    FLA_Obj_free(&X);
    FLA_Obj_free(&lambda);
    FLA_Sparse_free(&A.matrix);
    return status == FLA_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
