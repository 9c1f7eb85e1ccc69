#include <FLAME.h>

int main(void)
{
    double a[] = {2, 0, 0, 1, 4, 0, 3, 5, 8}; /* by rows */
    FLA_Obj A;

    FLA_Obj_create_without_buffer(FLA_DOUBLE, 3, 3, &A);
    FLA_Obj_attach_buffer(a, 3, 1, &A);
    if (FLA_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A) == FLA_SUCCESS)
        FLA_Obj_show("inv(A) = [", A, "%9.6f", "]");
    FLA_Obj_free_without_buffer(&A);
}
