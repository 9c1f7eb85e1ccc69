/*
 * FLAME partitioning. Every call here joins the views it is given, checking that they are adjacent,
 * and cuts the whole again into a grid.
 */
#include "base/distribution.h"
#include "base/scalar_part.h"

/* The boundaries of up to three parts along one axis. */
typedef struct Cuts {
    dim_t parts;
    dim_t at[4];
} Cuts;

/* The end of an axis that a side or a quadrant names. */
typedef enum End {
    START,
    FINISH
} End;

static Cuts uncut(dim_t length)
{
    return (Cuts){1, {0, length}};
}

static Cuts in_two(dim_t length, dim_t size, End end)
{
    size = min_dim(size, length);
    return (Cuts){2, {0, end == START ? size : length - size, length}};
}

/* The middle part comes out of the one at `end`. */
static Cuts in_three(dim_t first, dim_t second, dim_t size, End end)
{
    if (end == START)
        return (Cuts){3, {0, first - min_dim(size, first), first, first + second}};
    return (Cuts){3, {0, first, first + min_dim(size, second), first + second}};
}

/* The middle part goes to the one at `end`. */
static Cuts absorbing(dim_t first, dim_t middle, dim_t last, End end)
{
    return in_two(first + middle + last, middle + (end == START ? first : last), end);
}

static End check_row_side(Check *check, FLA_Side side)
{
    if (side != FLA_TOP && side != FLA_BOTTOM)
        refuse(check, FLA_INVALID_SIDE, "side is %d, not FLA_TOP or FLA_BOTTOM", side);
    return side == FLA_TOP ? START : FINISH;
}

static End check_column_side(Check *check, FLA_Side side)
{
    check_side(check, side);
    return side == FLA_LEFT ? START : FINISH;
}

static End check_quadrant(Check *check, FLA_Quadrant quadrant, Axis axis)
{
    if (quadrant != FLA_TL && quadrant != FLA_TR && quadrant != FLA_BL && quadrant != FLA_BR)
        refuse(check, FLA_INVALID_QUADRANT, "quadrant is %d, not FLA_TL, FLA_TR, FLA_BL or FLA_BR",
               quadrant);
    return quadrant == FLA_TL || quadrant == (axis == ROWS ? FLA_TR : FLA_BL) ? START : FINISH;
}

/* The name of an argument in a grid of views, which are listed row by row. */
static const char *name_in_grid(dim_t height, dim_t width, dim_t k)
{
    static const char *const names[3][3][9] = {
        {{"A"}, {"AL", "AR"}, {"A0", "A1", "A2"}},
        {{"AT", "AB"}, {"ATL", "ATR", "ABL", "ABR"}},
        {{"A0", "A1", "A2"},
         {NULL},
         {"A00", "A01", "A02", "A10", "A11", "A12", "A20", "A21", "A22"}},
    };

    return names[height - 1][width - 1][k];
}

static FLA_Obj join(Check *check, dim_t height, dim_t width, const FLA_Obj views[])
{
    FLA_Obj whole = views[0];

    for (dim_t k = 0; k < height * width; k++) {
        const FLA_Obj view = views[k];
        const FLA_Obj row_start = views[k - k % width];
        const FLA_Obj column_start = views[k % width];
        const bool below = k < width || view.offm == views[k - width].offm + views[k - width].m;
        const bool beside = k % width == 0 || view.offn == views[k - 1].offn + views[k - 1].n;

        check_object(check, name_in_grid(height, width, k), view);
        if (view.base != whole.base || !below || !beside || view.offm != row_start.offm ||
            view.m != row_start.m || view.offn != column_start.offn || view.n != column_start.n)
            refuse(check, FLA_OBJECTS_NOT_ADJACENT,
                   "%s, %lu by %lu at (%lu, %lu), does not line up with the views before it",
                   name_in_grid(height, width, k), view.m, view.n, view.offm, view.offn);
        whole.m = view.offm + view.m - whole.offm;
        whole.n = view.offn + view.n - whole.offn;
    }
    return whole;
}

/* Views that could not be taken of a distributed matrix. A handle that has a matrix keeps it. */
SELDOM static void leave_tombstones(FLA_Obj A, dim_t count, FLA_Obj *const views[])
{
    const Distribution *distribution = distribution_of(A);

    for (dim_t k = 0; k < count && distribution; k++) {
        if (views[k] && !is_object(*views[k]))
            *views[k] = tombstone_for(distribution);
    }
}

static FLA_Error cut(Check *check, FLA_Obj A, Cuts down, Cuts across, FLA_Obj *const views[])
{
    for (dim_t k = 0; k < down.parts * across.parts; k++)
        check_pointer(check, name_in_grid(down.parts, across.parts, k), views[k]);
    if (failed(check)) {
        leave_tombstones(A, down.parts * across.parts, views);
        return check->error;
    }
    for (dim_t i = 0; i < down.parts; i++) {
        for (dim_t j = 0; j < across.parts; j++)
            *views[i * across.parts + j] =
                part(A, down.at[i], across.at[j], down.at[i + 1] - down.at[i],
                     across.at[j + 1] - across.at[j]);
    }
    return FLA_SUCCESS;
}

FLA_Error FLA_Part_2x2(FLA_Obj A, FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR, dim_t mb,
                       dim_t nb, FLA_Quadrant quadrant)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    return cut(&check, A, in_two(A.m, mb, check_quadrant(&check, quadrant, ROWS)),
               in_two(A.n, nb, check_quadrant(&check, quadrant, COLUMNS)),
               (FLA_Obj *[]){ATL, ATR, ABL, ABR});
}

FLA_Error FLA_Part_2x1(FLA_Obj A, FLA_Obj *AT, FLA_Obj *AB, dim_t mb, FLA_Side side)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    return cut(&check, A, in_two(A.m, mb, check_row_side(&check, side)), uncut(A.n),
               (FLA_Obj *[]){AT, AB});
}

FLA_Error FLA_Part_1x2(FLA_Obj A, FLA_Obj *AL, FLA_Obj *AR, dim_t nb, FLA_Side side)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    return cut(&check, A, uncut(A.m), in_two(A.n, nb, check_column_side(&check, side)),
               (FLA_Obj *[]){AL, AR});
}

FLA_Error FLA_Repart_2x2_to_3x3(FLA_Obj ATL, FLA_Obj ATR, FLA_Obj *A00, FLA_Obj *A01, FLA_Obj *A02,
                                FLA_Obj *A10, FLA_Obj *A11, FLA_Obj *A12, FLA_Obj ABL, FLA_Obj ABR,
                                FLA_Obj *A20, FLA_Obj *A21, FLA_Obj *A22, dim_t mb, dim_t nb,
                                FLA_Quadrant quadrant)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 2, 2, (FLA_Obj[]){ATL, ATR, ABL, ABR});

    return cut(&check, A, in_three(ATL.m, ABR.m, mb, check_quadrant(&check, quadrant, ROWS)),
               in_three(ATL.n, ABR.n, nb, check_quadrant(&check, quadrant, COLUMNS)),
               (FLA_Obj *[]){A00, A01, A02, A10, A11, A12, A20, A21, A22});
}

FLA_Error FLA_Repart_2x1_to_3x1(FLA_Obj AT, FLA_Obj *A0, FLA_Obj *A1, FLA_Obj AB, FLA_Obj *A2,
                                dim_t mb, FLA_Side side)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 2, 1, (FLA_Obj[]){AT, AB});

    return cut(&check, A, in_three(AT.m, AB.m, mb, check_row_side(&check, side)), uncut(A.n),
               (FLA_Obj *[]){A0, A1, A2});
}

FLA_Error FLA_Repart_1x2_to_1x3(FLA_Obj AL, FLA_Obj AR, FLA_Obj *A0, FLA_Obj *A1, FLA_Obj *A2,
                                dim_t nb, FLA_Side side)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 1, 2, (FLA_Obj[]){AL, AR});

    return cut(&check, A, uncut(A.m), in_three(AL.n, AR.n, nb, check_column_side(&check, side)),
               (FLA_Obj *[]){A0, A1, A2});
}

FLA_Error FLA_Cont_with_3x3_to_2x2(FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj A00, FLA_Obj A01,
                                   FLA_Obj A02, FLA_Obj A10, FLA_Obj A11, FLA_Obj A12, FLA_Obj *ABL,
                                   FLA_Obj *ABR, FLA_Obj A20, FLA_Obj A21, FLA_Obj A22,
                                   FLA_Quadrant quadrant)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 3, 3, (FLA_Obj[]){A00, A01, A02, A10, A11, A12, A20, A21, A22});

    return cut(&check, A, absorbing(A00.m, A11.m, A22.m, check_quadrant(&check, quadrant, ROWS)),
               absorbing(A00.n, A11.n, A22.n, check_quadrant(&check, quadrant, COLUMNS)),
               (FLA_Obj *[]){ATL, ATR, ABL, ABR});
}

FLA_Error FLA_Cont_with_3x1_to_2x1(FLA_Obj *AT, FLA_Obj A0, FLA_Obj A1, FLA_Obj *AB, FLA_Obj A2,
                                   FLA_Side side)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 3, 1, (FLA_Obj[]){A0, A1, A2});

    return cut(&check, A, absorbing(A0.m, A1.m, A2.m, check_row_side(&check, side)), uncut(A.n),
               (FLA_Obj *[]){AT, AB});
}

FLA_Error FLA_Cont_with_1x3_to_1x2(FLA_Obj *AL, FLA_Obj *AR, FLA_Obj A0, FLA_Obj A1, FLA_Obj A2,
                                   FLA_Side side)
{
    Check check = check_call(__func__);
    const FLA_Obj A = join(&check, 1, 3, (FLA_Obj[]){A0, A1, A2});

    return cut(&check, A, uncut(A.m), absorbing(A0.n, A1.n, A2.n, check_column_side(&check, side)),
               (FLA_Obj *[]){AL, AR});
}

static FLA_Error merge(const char *function, dim_t height, dim_t width, const FLA_Obj views[],
                       FLA_Obj *A)
{
    Check check = check_call(function);
    const FLA_Obj whole = join(&check, height, width, views);

    return cut(&check, whole, uncut(whole.m), uncut(whole.n), &A);
}

FLA_Error FLA_Merge_2x2(FLA_Obj ATL, FLA_Obj ATR, FLA_Obj ABL, FLA_Obj ABR, FLA_Obj *A)
{
    return merge(__func__, 2, 2, (FLA_Obj[]){ATL, ATR, ABL, ABR}, A);
}

FLA_Error FLA_Merge_2x1(FLA_Obj AT, FLA_Obj AB, FLA_Obj *A)
{
    return merge(__func__, 2, 1, (FLA_Obj[]){AT, AB}, A);
}

FLA_Error FLA_Merge_1x2(FLA_Obj AL, FLA_Obj AR, FLA_Obj *A)
{
    return merge(__func__, 1, 2, (FLA_Obj[]){AL, AR}, A);
}

static IndexRange between(Cuts cuts, dim_t k)
{
    return (IndexRange){cuts.at[k], cuts.at[k + 1] - cuts.at[k]};
}

/* The same as `cut`, into four parts at most, by cuts that count numbers. */
static FLA_Error cut_numbers(Check *check, FLA_Obj A, Cuts down, Cuts across,
                             FLA_Obj *const views[])
{
    const dim_t count = down.parts * across.parts;
    FLA_Obj made[4] = {{0}};

    check_local(check, "A", A);
    for (dim_t k = 0; k < count; k++)
        check_pointer(check, name_in_grid(down.parts, across.parts, k), views[k]);
    for (dim_t k = 0; k < count && !failed(check); k++)
        made[k] = create_scalar_part(check, A, between(down, k / across.parts),
                                     between(across, k % across.parts));
    for (dim_t k = 0; k < count; k++) {
        if (failed(check))
            free_scalar_part(made[k]);
        else
            *views[k] = made[k];
    }
    return check->error;
}

FLA_Error FLASH_Part_create_2x2(FLA_Obj A, FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR,
                                dim_t mb, dim_t nb, FLA_Quadrant quadrant)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    if (failed(&check))
        return check.error;
    return cut_numbers(&check, A,
                       in_two(scalar_rows(A), mb, check_quadrant(&check, quadrant, ROWS)),
                       in_two(scalar_columns(A), nb, check_quadrant(&check, quadrant, COLUMNS)),
                       (FLA_Obj *[]){ATL, ATR, ABL, ABR});
}

FLA_Error FLASH_Part_create_2x1(FLA_Obj A, FLA_Obj *AT, FLA_Obj *AB, dim_t mb, FLA_Side side)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    if (failed(&check))
        return check.error;
    return cut_numbers(&check, A, in_two(scalar_rows(A), mb, check_row_side(&check, side)),
                       uncut(scalar_columns(A)), (FLA_Obj *[]){AT, AB});
}

FLA_Error FLASH_Part_create_1x2(FLA_Obj A, FLA_Obj *AL, FLA_Obj *AR, dim_t nb, FLA_Side side)
{
    Check check = check_call(__func__);

    check_object(&check, "A", A);
    if (failed(&check))
        return check.error;
    return cut_numbers(&check, A, uncut(scalar_rows(A)),
                       in_two(scalar_columns(A), nb, check_column_side(&check, side)),
                       (FLA_Obj *[]){AL, AR});
}

static FLA_Error free_parts(const char *function, dim_t height, dim_t width, FLA_Obj *const views[])
{
    Check check = check_call(function);

    for (dim_t k = 0; k < height * width; k++) {
        const char *name = name_in_grid(height, width, k);

        if (!views[k])
            return refuse(&check, FLA_NULL_POINTER, "%s is NULL", name);
        check_object(&check, name, *views[k]);
        for (dim_t earlier = 0; earlier < k && !failed(&check); earlier++) {
            if (views[k]->base->cuts_blocks && views[k]->base == views[earlier]->base)
                refuse(&check, FLA_INVALID_VALUE, "%s and %s are the same part",
                       name_in_grid(height, width, earlier), name);
        }
    }
    for (dim_t k = 0; k < height * width && !failed(&check); k++) {
        free_scalar_part(*views[k]);
        *views[k] = (FLA_Obj){0};
    }
    return check.error;
}

FLA_Error FLASH_Part_free_2x2(FLA_Obj *ATL, FLA_Obj *ATR, FLA_Obj *ABL, FLA_Obj *ABR)
{
    return free_parts(__func__, 2, 2, (FLA_Obj *[]){ATL, ATR, ABL, ABR});
}

FLA_Error FLASH_Part_free_2x1(FLA_Obj *AT, FLA_Obj *AB)
{
    return free_parts(__func__, 2, 1, (FLA_Obj *[]){AT, AB});
}

FLA_Error FLASH_Part_free_1x2(FLA_Obj *AL, FLA_Obj *AR)
{
    return free_parts(__func__, 1, 2, (FLA_Obj *[]){AL, AR});
}
