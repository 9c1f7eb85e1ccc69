/* The kernels that CLBlast lacks. context.c builds them for each datatype, and sets the macros. */
#if !IS_SINGLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if IS_COMPLEX
#if IS_SINGLE
typedef float2 Number;
#else
typedef double2 Number;
#endif

Number conjugate(Number a)
{
    return (Number)(a.x, -a.y);
}

/* A real factor leaves an infinite part in its place. */
Number scaled(Number alpha, Number a)
{
    return alpha.y == 0 ? alpha.x * a : alpha.x * a + alpha.y * (Number)(-a.y, a.x);
}

Number times(Number a, Number b)
{
    return (Number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

int exponent_of(Number a)
{
    int exponent = 0;

    frexp(fmax(fabs(a.x), fabs(a.y)), &exponent);
    return exponent;
}

Number times_power_of_two(Number a, int exponent)
{
    return (Number)(ldexp(a.x, exponent), ldexp(a.y, exponent));
}

/* Both are brought near 1 first, so that only the result can overflow or underflow. */
Number quotient(Number x, Number y)
{
#pragma OPENCL FP_CONTRACT OFF /* or y / y would not be exactly 1 */
    if (y.y == 0)
        return x / y.x;

    const Number a = times_power_of_two(x, -exponent_of(x));
    const Number b = times_power_of_two(y, -exponent_of(y));
    const Number product = (Number)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);

    return times_power_of_two(product / (b.x * b.x + b.y * b.y), exponent_of(x) - exponent_of(y));
}
#else
#if IS_SINGLE
typedef float Number;
#else
typedef double Number;
#endif

#define conjugate(a)     (a)
#define scaled(alpha, a) ((alpha) * (a))
#define times(a, b)      ((a) * (b))
#define quotient(x, y)   ((x) / (y))
#endif

#define MATRIX(A)   global Number *A, int A##_first, int A##_rs, int A##_cs
#define AT(A, i, j) A[A##_first + A##_rs * (i) + A##_cs * (j)]
#define IN_GROUPS   __attribute__((reqd_work_group_size(GROUP_ROWS, GROUP_COLUMNS, 1)))

enum Update {
    COPY,
    COPY_CONJUGATE,
    FILL,
    SCALE,
    ADD
};

/* The elements of B with lowest <= i - j <= highest, an item for each. */
kernel IN_GROUPS void update(int how, Number value, MATRIX(A), MATRIX(B), int m, int n, int lowest,
                             int highest)
{
    const int i = get_global_id(0);
    const int j = get_global_id(1);

    if (i >= m || j >= n || i - j < lowest || i - j > highest)
        return;
    if (how == FILL) {
        AT(B, i, j) = value;
        return;
    }

    const Number a = AT(A, i, j);

    if (how == COPY || how == COPY_CONJUGATE)
        AT(B, i, j) = how == COPY ? a : conjugate(a);
    else
        AT(B, i, j) = how == SCALE ? scaled(value, a) : AT(B, i, j) + scaled(value, a);
}

#define BLOCK_ROWS         GROUP_ROWS
#define SHARE              (BLOCK_ROWS / GROUP_COLUMNS) /* of a tile, for one item */
#define FOR_OWN_COLUMNS(c) for (int c = 0; c < ITEM_COLUMNS; c++)

/* Where element k of an item lies in a tile of A. Neighbouring items fetch adjacent elements. */
int2 place_in_square(int k, bool runs_by_rows)
{
    const int2 place = (int2)(get_local_id(0), get_local_id(1) + k * GROUP_COLUMNS);

    return runs_by_rows ? place.yx : place;
}

/* An item's share of a tile of A, and of the solved rows that it multiplies. */
typedef struct Fetched {
    Number a[SHARE], x[ITEM_COLUMNS];
} Fetched;

/* The item wrote those elements of B itself, so it needs no fence to read them. */
Fetched fetch(MATRIX(A), int is_unit, MATRIX(B), int m, int n, int top, int left)
{
    const int column = get_global_id(1) * ITEM_COLUMNS;
    Fetched next;

    for (int k = 0; k < SHARE; k++) {
        const int2 at = (int2)(top, left) + place_in_square(k, abs(A_cs) < abs(A_rs));

        next.a[k] = at.x < m && at.x - at.y >= is_unit ? AT(A, at.x, at.y) : (Number)0;
    }
    FOR_OWN_COLUMNS (c)
        next.x[c] = left < top && column + c < n ? AT(B, left + (int)get_local_id(0), column + c)
                                                 : (Number)0;
    return next;
}

#define WHOLE(A) A, A##_first, A##_rs, A##_cs

/*
 * B := alpha inv(A) B by substitution, for a lower A. A work-group takes a few columns of B, and
 * goes down them one block row at a time. Each item has one row of the block row.
 */
kernel IN_GROUPS void solve(Number alpha, MATRIX(A), int is_conjugate, int is_unit, MATRIX(B),
                            int m, int n)
{
    /* The first array is column-major. The padding of each avoids bank conflicts. */
    local Number square[BLOCK_ROWS][BLOCK_ROWS + 1];
    local Number solved[BLOCK_ROWS][GROUP_COLUMNS * ITEM_COLUMNS + 2] __attribute__((aligned(16)));

    const int row = get_local_id(0);
    const int own = get_local_id(1) * ITEM_COLUMNS;
    const int column = get_global_id(1) * ITEM_COLUMNS;

    for (int top = 0; top < m; top += BLOCK_ROWS) {
        const int i = top + row;
        Fetched next = fetch(WHOLE(A), is_unit, WHOLE(B), m, n, top, 0);
        Number x[ITEM_COLUMNS];

        FOR_OWN_COLUMNS (c)
            x[c] = i < m && column + c < n ? scaled(alpha, AT(B, i, column + c)) : (Number)0;

        /* Each tile loads while the one before it is used. The last is on the diagonal. */
        for (int left = 0; left <= top; left += BLOCK_ROWS) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < SHARE; k++) {
                const int2 at = place_in_square(k, abs(A_cs) < abs(A_rs));

                square[at.y][at.x] = is_conjugate ? conjugate(next.a[k]) : next.a[k];
            }
            FOR_OWN_COLUMNS (c)
                solved[row][own + c] = next.x[c];
            barrier(CLK_LOCAL_MEM_FENCE);

            if (left < top)
                next = fetch(WHOLE(A), is_unit, WHOLE(B), m, n, top, left + BLOCK_ROWS);
            if (left < top && column < n) {
                for (int k = 0; k < BLOCK_ROWS; k++) {
                    FOR_OWN_COLUMNS (c)
                        x[c] -= times(square[k][row], solved[k][own + c]);
                }
            }
        }

        for (int k = 0; k < min(m - top, BLOCK_ROWS); k++) {
            if (row == k) {
                FOR_OWN_COLUMNS (c)
                    solved[k][own + c] = x[c] = is_unit ? x[c] : quotient(x[c], square[k][k]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (row > k) {
                FOR_OWN_COLUMNS (c)
                    x[c] -= times(square[k][row], solved[k][own + c]);
            }
        }

        FOR_OWN_COLUMNS (c) {
            if (i < m && column + c < n)
                AT(B, i, column + c) = x[c];
        }
    }
}
