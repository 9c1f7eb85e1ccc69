/*
 * A program in libflame's idiom, which test_libflame.sh builds against both libraries. Its numbers
 * are whole, and its pivots powers of two, so that nothing is rounded and the output is the same.
 */
#include "FLAME.h"

enum {
    ORDER = 7
};

static const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;

static FLA_Obj matrix(FLA_Datatype datatype, dim_t m, dim_t n)
{
    static int counter;
    FLA_Obj A;

    FLA_Obj_create(datatype, m, n, 0, 0, &A);
    for (dim_t k = 0; k < m * n; k++) {
        counter = (counter * 7 + 3) % 101;

        const int real = counter % 7 - 3;
        const int imag = counter % 5 - 2;
        scomplex narrow = {(float)real, (float)imag};
        dcomplex wide = {real, imag};
        const dim_t at = k % m * FLA_Obj_row_stride(A) + k / m * FLA_Obj_col_stride(A);

        memcpy((char *)FLA_Obj_buffer_at_view(A) + at * FLA_Obj_elem_size(A),
               FLA_Obj_is_single_precision(A) ? (void *)&narrow : (void *)&wide,
               FLA_Obj_elem_size(A));
    }
    return A;
}

static void show_and_free(char *name, FLA_Obj A)
{
    FLA_Obj_show(name, A, "%8.3f", "");
    FLA_Obj_free(&A);
}

static void vector_operations(FLA_Datatype datatype, FLA_Uplo uplo, FLA_Trans trans, FLA_Conj conj)
{
    FLA_Obj A = matrix(datatype, 3, 3);
    FLA_Obj x = matrix(datatype, 3, 1);
    FLA_Obj y = matrix(datatype, 1, 3);
    FLA_Obj alpha = matrix(datatype, 1, 1);
    FLA_Obj rho = matrix(datatype, 1, 1);
    FLA_Obj norm = matrix(FLA_Obj_datatype_proj_to_real(A), 1, 1);

    FLA_Dot(x, y, rho);
    FLA_Dots(alpha, x, x, FLA_TWO, rho);
    FLA_Dotcs(conj, alpha, x, y, FLA_MINUS_ONE_HALF, rho);
    FLA_Gemvc(trans, conj, alpha, A, x, FLA_TWO, y);
    FLA_Hemv(uplo, alpha, A, x, FLA_MINUS_ONE, y);
    FLA_Symv(uplo, FLA_THREE, A, x, FLA_ONE, y);
    FLA_Trmvsx(uplo, trans, FLA_UNIT_DIAG, alpha, A, x, FLA_ONE, y);
    FLA_Syr(uplo, alpha, x, A);
    FLA_Herc(uplo, conj, norm, x, A);
    FLA_Ger(alpha, x, y, A);
    FLA_Shift_diag(conj, alpha, A);
    FLA_Add_to_diag(FLA_Obj_buffer_at_view(rho), A);
    FLA_Norm1(A, norm);
    FLA_Obj_show("1-norm", norm, "%g", "");
    (conj == FLA_CONJUGATE ? FLA_Hermitianize : FLA_Symmetrize)(uplo, A);
    FLA_Norm_inf(A, norm);
    FLA_Absolute_square(alpha);
    printf("%g %d\n", FLA_Max_elemwise_diff(alpha, rho), FLA_Obj_equals(alpha, FLA_ONE));
    show_and_free("A", A);
    show_and_free("x", x);
    show_and_free("y", y);
    show_and_free("alpha", alpha);
    show_and_free("rho", rho);
    show_and_free("norm", norm);
}

static void small_steps(FLA_Datatype datatype, FLA_Uplo uplo, FLA_Trans trans, FLA_Conj conj)
{
    FLA_Obj A = matrix(datatype, 3, 3);
    FLA_Obj B = matrix(datatype, 3, 3);
    FLA_Obj x = matrix(datatype, 3, 1);
    FLA_Obj y = matrix(datatype, 1, 3);
    FLA_Obj alpha = matrix(datatype, 1, 1);
    FLA_Obj sum = matrix(FLA_Obj_datatype_proj_to_real(A), 1, 1);
    FLA_Obj parts = matrix(FLA_Obj_datatype_proj_to_real(A), 3, 1);
    FLA_Obj index;

    FLA_Obj_create(FLA_INT, 1, 1, 0, 0, &index);
    FLA_Copyr_external(uplo, B, A);
    FLA_Scalr(uplo, alpha, B);
    FLA_Axpyt(trans, alpha, B, A);
    FLA_Gerc(conj, FLA_CONJUGATE, alpha, x, y, A);
    FLA_Syr2(uplo, alpha, x, y, A);
    FLA_Her2(uplo, alpha, x, y, B);
    FLA_Syr_external(uplo, alpha, x, B);
    FLA_Setr(uplo, alpha, B);
    FLA_Transpose(A);
    FLA_Conjugate(A);
    FLA_Swap(x, y);
    FLA_Trsvsx(uplo, trans, FLA_UNIT_DIAG, alpha, B, x, FLA_TWO, y);
    FLA_Scalc(conj, alpha, x);
    FLA_Negate(x);
    FLA_Amax(x, index);
    FLA_Asum(x, sum);
    FLA_Obj_extract_imag_part(x, parts);
    FLA_Obj_set_imag_part(sum, x);
    FLA_Dotc(conj, x, x, alpha);
    FLA_Dots_external(FLA_TWO, x, x, FLA_ONE, alpha);
    FLA_Set_diag(alpha, A);
    FLA_Dot_external(x, x, alpha);
    printf("largest at %d\n", *FLA_INT_PTR(index));
    FLA_Obj_free(&index);
    show_and_free("A", A);
    show_and_free("B", B);
    show_and_free("x", x);
    show_and_free("y", y);
    show_and_free("alpha", alpha);
    show_and_free("sum", sum);
    show_and_free("parts", parts);
}

static void matrix_operations(FLA_Datatype datatype, FLA_Uplo uplo, FLA_Trans trans, FLA_Side side)
{
    const int turns = trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE;
    FLA_Obj A = matrix(datatype, 3, 3);
    FLA_Obj B = matrix(datatype, 3, 3);
    FLA_Obj C = matrix(datatype, 3, 3);
    FLA_Obj alpha = matrix(datatype, 1, 1);

    FLA_Her2k(uplo, turns ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE, alpha, A, B, FLA_TWO, C);
    FLA_Syr2k(uplo, turns ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE, alpha, A, B, FLA_ONE, C);
    FLA_Symm(side, uplo, alpha, A, B, FLA_ONE, C);
    FLA_Trmmsx(side, uplo, trans, FLA_NONUNIT_DIAG, alpha, A, B, FLA_ONE, C);
    FLA_Trsmsx(side, uplo, trans, FLA_UNIT_DIAG, alpha, A, B, FLA_TWO, C);
    FLA_Set_diag(FLA_TWO, B);
    FLA_Hermitianize(uplo, A);
    FLA_Eig_gest(side == FLA_LEFT ? FLA_INVERSE : FLA_NO_INVERSE, uplo, A, B);
    show_and_free("A", A);
    show_and_free("B", B);
    show_and_free("C", C);
    FLA_Obj_free(&alpha);
}

static void scalar_parts(void)
{
    FLA_Obj F = matrix(FLA_DOUBLE, ORDER, ORDER - 2);
    FLA_Obj H;
    FLA_Obj parts[4];
    dim_t block_size = 3;

    FLASH_Obj_create_hier_copy_of_flat(F, 1, &block_size, &H);
    FLASH_Part_create_2x2(H, &parts[0], &parts[1], &parts[2], &parts[3], 4, 2, FLA_TL);
    for (int k = 0; k < 4; k++) {
        printf("%lu by %lu blocks at (%lu, %lu) of %lu rows\n", FLA_Obj_length(parts[k]),
               FLA_Obj_width(parts[k]), FLASH_Obj_scalar_row_offset(parts[k]),
               FLASH_Obj_scalar_col_offset(parts[k]), FLASH_Obj_base_scalar_length(parts[k]));
        FLASH_Obj_show("part", parts[k], "%2g", "");
    }
    FLASH_Scal(FLA_TWO, parts[3]);
    FLASH_Part_free_2x2(&parts[0], &parts[1], &parts[2], &parts[3]);
    FLASH_Obj_show("whole", H, "%2g", "");
    printf("%d %d\n", f2c_abs(-FLA_SINGLE_PRECISION), f2c_abs(FLA_DOUBLE_PRECISION));
    FLASH_Obj_free(&H);
    FLA_Obj_free(&F);
}

/* An algorithm by blocks, as users write them: each step is on views one block wide. */
static void cholesky_by_blocks(FLA_Obj H)
{
    /* NOLINTNEXTLINE(readability-isolate-declaration) */
    FLA_Obj HTL, HTR, HBL, HBR, H00, H01, H02, H10, H11, H12, H20, H21, H22;

    FLA_Part_2x2(H, &HTL, &HTR, &HBL, &HBR, 0, 0, FLA_TL);
    while (FLA_Obj_length(HTL) < FLA_Obj_length(H)) {
        FLA_Repart_2x2_to_3x3(HTL, HTR, &H00, &H01, &H02, &H10, &H11, &H12, HBL, HBR, &H20, &H21,
                              &H22, 1, 1, FLA_BR);
        FLA_Chol(lower, *FLASH_OBJ_PTR_AT(H11));
        FLASH_Queue_begin();
        FLASH_Trsm(FLA_RIGHT, lower, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, H11, H21);
        FLASH_Herk(lower, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, H21, FLA_ONE, H22);
        FLASH_Queue_end();
        FLA_Cont_with_3x3_to_2x2(&HTL, &HTR, H00, H01, H02, H10, H11, H12, &HBL, &HBR, H20, H21,
                                 H22, FLA_TL);
    }
}

static void factor_a_known_product(FLA_Datatype datatype)
{
    FLA_Obj L = matrix(datatype, ORDER, ORDER);
    FLA_Obj A;
    FLA_Obj H;
    FLA_Obj expected;
    dim_t block_size = 3;

    FLA_Triangularize(lower, FLA_UNIT_DIAG, L);
    FLA_Shift_diag(FLA_NO_CONJUGATE, FLA_ONE, L);
    FLA_Obj_create_conf_to(FLA_NO_TRANSPOSE, L, &A);
    FLA_Set(FLA_ZERO, A);
    FLA_Herk_external(lower, FLA_NO_TRANSPOSE, FLA_ONE, L, FLA_ZERO, A);
    FLASH_Obj_create_hier_copy_of_flat(A, 1, &block_size, &H);
    FLASH_Obj_create_hier_copy_of_flat(L, 1, &block_size, &expected);
    FLASH_Obj_show("L", expected, FLA_Obj_is_real(L) ? "%2g" : "%2g%+gi", "");
    cholesky_by_blocks(H);
    printf("%lu blocks, %lu rows, off by %g\n", FLA_Obj_length(H), FLASH_Obj_scalar_length(H),
           FLASH_Max_elemwise_diff(H, expected));
    FLASH_Obj_free(&H);
    FLASH_Obj_free(&expected);
    FLA_Obj_free(&A);
    FLA_Obj_free(&L);
}

int main(void)
{
    char uplos[] = "lu";
    char transes[] = "nthc";
    FLA_Uplo uplo;
    FLA_Trans trans;

    FLA_Init();
    FLASH_Queue_set_num_threads(2);
    for (FLA_Datatype datatype = FLA_FLOAT; datatype <= FLA_DOUBLE_COMPLEX; datatype++) {
        for (int k = 0; k < 16; k++) {
            FLA_Param_map_char_to_flame_uplo(&uplos[k % 2], &uplo);
            FLA_Param_map_char_to_flame_trans(&transes[k / 2 % 4], &trans);
            vector_operations(datatype, uplo, trans, k < 8 ? FLA_NO_CONJUGATE : FLA_CONJUGATE);
            small_steps(datatype, uplo, trans, k < 8 ? FLA_NO_CONJUGATE : FLA_CONJUGATE);
            matrix_operations(datatype, uplo, trans, k < 8 ? FLA_LEFT : FLA_RIGHT);
        }
        factor_a_known_product(datatype);
    }
    scalar_parts();
    FLA_Finalize();
    return 0;
}
