/* Times FLASH_Trinv, and checks its result. This builds against libflame too. */
#include <FLAME.h>
#include <sys/resource.h>

static double peak_megabytes(void)
{
    struct rusage used;

    getrusage(RUSAGE_SELF, &used);
    return (double)used.ru_maxrss * 1024e-6;
}

/* The norm of inverse L x - x, for a random x. */
static double error_of(FLA_Obj inverse, FLA_Obj L)
{
    FLA_Obj x;
    FLA_Obj y;
    FLA_Obj norm;

    FLA_Obj_create(FLA_DOUBLE, FLA_Obj_length(L), 1, 0, 0, &x);
    FLA_Obj_create(FLA_DOUBLE, 1, 1, 0, 0, &norm);
    FLA_Random_matrix(x);
    FLA_Obj_create_copy_of(FLA_NO_TRANSPOSE, x, &y);
    FLA_Trmv(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, L, y);
    FLA_Trmv(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, inverse, y);
    FLA_Axpy(FLA_MINUS_ONE, x, y);
    FLA_Norm_frob(y, norm);

    const double error = *FLA_DOUBLE_PTR(norm);

    FLA_Obj_free(&x);
    FLA_Obj_free(&y);
    FLA_Obj_free(&norm);
    return error;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s ORDER BLOCK_SIZE THREADS\n", argv[0]);
        return EXIT_FAILURE;
    }

    const dim_t n = strtoul(argv[1], NULL, 10);
    dim_t block_size = strtoul(argv[2], NULL, 10);
    FLA_Obj L;
    FLA_Obj inverse;
    FLA_Obj blocks;

    FLA_Init();
    FLASH_Queue_set_num_threads((unsigned)strtoul(argv[3], NULL, 10));
    FLA_Obj_create(FLA_DOUBLE, n, n, 0, 0, &L);
    FLA_Random_spd_matrix(FLA_LOWER_TRIANGULAR, L);
    FLA_Chol(FLA_LOWER_TRIANGULAR, L);
    FLA_Obj_create_copy_of(FLA_NO_TRANSPOSE, L, &inverse);
    FLASH_Obj_create_hier_copy_of_flat(L, 1, &block_size, &blocks);

    const double memory = peak_megabytes();
    const double start = FLA_Clock();

    FLASH_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, blocks);
    printf("%.4f s, %.1f MB\n", FLA_Clock() - start, peak_megabytes() - memory);
    FLASH_Obj_flatten(blocks, inverse);

    const double error = error_of(inverse, L);

    FLASH_Obj_free(&blocks);
    FLA_Obj_free(&inverse);
    FLA_Obj_free(&L);
    FLA_Finalize();
    if (error < 1e-10)
        return EXIT_SUCCESS;
    fprintf(stderr, "wrong: the error is %g\n", error);
    return EXIT_FAILURE;
}
