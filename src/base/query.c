/* The public questions about an object. */
#include "base/check.h"
#include "base/leaves.h"

/* Other calls use these queries, and must stay the cause of their own waits. */
static bool answers(const char *function, FLA_Obj A)
{
    Check check = {function, .error = FLA_SUCCESS};

    check_object(&check, "the object", A);
    return !failed(&check);
}

static bool is_either(FLA_Obj A, FLA_Datatype first, FLA_Datatype second)
{
    return A.base->datatype == first || A.base->datatype == second || is_constant(A);
}

dim_t FLA_Obj_datatype_size(FLA_Datatype datatype)
{
    Check check = check_call(__func__);

    if (datatype == FLA_CONSTANT)
        return sizeof(Constant);
    check_datatype(&check, datatype);
    return failed(&check) ? 0 : type_size(datatype);
}

static dim_t element_size(FLA_Obj A)
{
    return is_leaf(A) ? FLA_Obj_datatype_size(A.base->datatype) : sizeof(FLA_Obj);
}

FLA_Datatype FLA_Obj_datatype(FLA_Obj A)
{
    return answers(__func__, A) ? A.base->datatype : 0;
}

/* As in libflame, a constant projects to single precision, and FLA_INT to double. */
FLA_Datatype FLA_Obj_datatype_proj_to_real(FLA_Obj A)
{
    return answers(__func__, A) ? real_type(is_constant(A) ? FLA_FLOAT : A.base->datatype) : 0;
}

FLA_Datatype FLA_Obj_datatype_proj_to_complex(FLA_Obj A)
{
    return answers(__func__, A) ? complex_type(is_constant(A) ? FLA_FLOAT : A.base->datatype) : 0;
}

FLA_Elemtype FLA_Obj_elemtype(FLA_Obj A)
{
    return answers(__func__, A) ? (is_leaf(A) ? FLA_SCALAR : FLA_MATRIX) : 0;
}

dim_t FLA_Obj_elem_size(FLA_Obj A)
{
    return answers(__func__, A) ? element_size(A) : 0;
}

dim_t FLA_Obj_length(FLA_Obj A)
{
    return answers(__func__, A) ? A.m : 0;
}

dim_t FLA_Obj_width(FLA_Obj A)
{
    return answers(__func__, A) ? A.n : 0;
}

dim_t FLA_Obj_min_dim(FLA_Obj A)
{
    return answers(__func__, A) ? min_dim(A.m, A.n) : 0;
}

dim_t FLA_Obj_max_dim(FLA_Obj A)
{
    return answers(__func__, A) ? max_dim(A.m, A.n) : 0;
}

dim_t FLA_Obj_vector_dim(FLA_Obj A)
{
    return answers(__func__, A) ? (A.m == 1 ? A.n : A.m) : 0;
}

dim_t FLA_Obj_vector_inc(FLA_Obj A)
{
    return answers(__func__, A) ? (A.m == 1 ? A.base->cs : A.base->rs) : 0;
}

dim_t FLA_Obj_row_stride(FLA_Obj A)
{
    return answers(__func__, A) ? A.base->rs : 0;
}

dim_t FLA_Obj_col_stride(FLA_Obj A)
{
    return answers(__func__, A) ? A.base->cs : 0;
}

dim_t FLA_Obj_row_offset(FLA_Obj A)
{
    return answers(__func__, A) ? A.offm : 0;
}

dim_t FLA_Obj_col_offset(FLA_Obj A)
{
    return answers(__func__, A) ? A.offn : 0;
}

dim_t FLA_Obj_base_length(FLA_Obj A)
{
    return answers(__func__, A) ? A.base->m : 0;
}

dim_t FLA_Obj_base_width(FLA_Obj A)
{
    return answers(__func__, A) ? A.base->n : 0;
}

FLA_Bool FLA_Obj_is_real(FLA_Obj A)
{
    return answers(__func__, A) && is_either(A, FLA_FLOAT, FLA_DOUBLE);
}

FLA_Bool FLA_Obj_is_complex(FLA_Obj A)
{
    return answers(__func__, A) && is_either(A, FLA_COMPLEX, FLA_DOUBLE_COMPLEX);
}

FLA_Bool FLA_Obj_is_single_precision(FLA_Obj A)
{
    return answers(__func__, A) && is_either(A, FLA_FLOAT, FLA_COMPLEX);
}

FLA_Bool FLA_Obj_is_double_precision(FLA_Obj A)
{
    return answers(__func__, A) && is_either(A, FLA_DOUBLE, FLA_DOUBLE_COMPLEX);
}

FLA_Bool FLA_Obj_is_floating_point(FLA_Obj A)
{
    return answers(__func__, A) && is_floating(A.base->datatype);
}

FLA_Bool FLA_Obj_is_int(FLA_Obj A)
{
    return answers(__func__, A) && A.base->datatype == FLA_INT;
}

FLA_Bool FLA_Obj_is_constant(FLA_Obj A)
{
    return answers(__func__, A) && is_constant(A);
}

FLA_Bool FLA_Obj_is_on_device(FLA_Obj A)
{
    return answers(__func__, A) && is_on_device(A);
}

struct CUstream_st *FLA_Obj_cuda_stream(FLA_Obj A)
{
    return answers(__func__, A) && A.base->location.kind == KIND_CUDA ? A.base->location.queue
                                                                      : NULL;
}

FLA_Bool FLA_Obj_is_scalar(FLA_Obj A)
{
    return answers(__func__, A) && A.m == 1 && A.n == 1;
}

FLA_Bool FLA_Obj_is_vector(FLA_Obj A)
{
    return answers(__func__, A) && (A.m == 1 || A.n == 1);
}

FLA_Bool FLA_Obj_has_zero_dim(FLA_Obj A)
{
    return answers(__func__, A) && is_empty(A);
}

FLA_Bool FLA_Obj_buffer_is_null(FLA_Obj A)
{
    return answers(__func__, A) && !memory_of(A);
}

FLA_Bool FLA_Obj_is_conformal_to(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(__func__);

    check_trans(&check, "trans", trans);
    check_object(&check, "A", A);
    check_object(&check, "B", B);
    A = applied(trans, A);
    return !failed(&check) && rows(A) == rows(B) && columns(A) == columns(B);
}

FLA_Bool FLA_Obj_is(FLA_Obj A, FLA_Obj B)
{
    return answers(__func__, A) && answers(__func__, B) && A.base == B.base;
}

/* Blocks are not numbers: walking a hierarchy must not wait for the tasks on it. */
static void *first_element(const char *function, FLA_Obj A)
{
    if (!A.base->buffer || has_handle(A))
        return NULL;
    explain_waits(function, "it gives the program a pointer to memory that tasks use");
    if (is_leaf(A))
        await_object(A, TO_WRITE);
    return (char *)A.base->buffer + (A.offm * A.base->rs + A.offn * A.base->cs) * element_size(A);
}

void *FLA_Obj_buffer_at_view(FLA_Obj A)
{
    return answers(__func__, A) ? first_element(__func__, A) : NULL;
}

void *FLA_Obj_base_buffer(FLA_Obj A)
{
    return answers(__func__, A) ? first_element(__func__, view_of(A.base)) : NULL;
}

void *FLA_Obj_buffer_as(FLA_Datatype datatype, FLA_Obj A)
{
    if (!answers(__func__, A))
        return NULL;
    if (!is_constant(A))
        return first_element(__func__, A);

    Constant *constant = A.base->buffer;

    if (datatype == FLA_INT)
        return &constant->whole;
    return is_single(datatype) ? (void *)&constant->narrow : (void *)&constant->wide;
}

void *FLA_Submatrix_at(FLA_Datatype datatype, void *buffer, dim_t i, dim_t j, dim_t rs, dim_t cs)
{
    Check check = check_call(__func__);

    check_datatype(&check, datatype);
    check_pointer(&check, "buffer", buffer);
    return failed(&check) ? NULL : (char *)buffer + (i * rs + j * cs) * type_size(datatype);
}

void *FLASH_Obj_extract_buffer(FLA_Obj H)
{
    if (!answers(__func__, H))
        return NULL;
    if (is_leaf(H))
        return first_element(__func__, view_of(H.base));
    explain_waits(__func__, "it gives the program a pointer to memory that tasks use");
    await_object(view_of(root_of(H)), TO_WRITE);
    return memory_of(H);
}

FLA_Datatype FLASH_Obj_datatype(FLA_Obj H)
{
    return answers(__func__, H) ? H.base->datatype : 0;
}

dim_t FLASH_Obj_depth(FLA_Obj H)
{
    return answers(__func__, H) ? H.base->depth : 0;
}

dim_t FLASH_Obj_scalar_length(FLA_Obj H)
{
    return answers(__func__, H) ? scalar_rows(H) : 0;
}

dim_t FLASH_Obj_scalar_width(FLA_Obj H)
{
    return answers(__func__, H) ? scalar_columns(H) : 0;
}

/* What the program sees as the base of a view. */
static const Base *whole_of(FLA_Obj H)
{
    return H.base->cuts_blocks ? root_of(H) : H.base;
}

dim_t FLASH_Obj_scalar_min_dim(FLA_Obj H)
{
    return answers(__func__, H) ? min_dim(scalar_rows(H), scalar_columns(H)) : 0;
}

dim_t FLASH_Obj_scalar_max_dim(FLA_Obj H)
{
    return answers(__func__, H) ? max_dim(scalar_rows(H), scalar_columns(H)) : 0;
}

dim_t FLASH_Obj_scalar_row_offset(FLA_Obj H)
{
    return answers(__func__, H) ? root_offset(H, ROWS) - whole_of(H)->origin[ROWS] : 0;
}

dim_t FLASH_Obj_scalar_col_offset(FLA_Obj H)
{
    return answers(__func__, H) ? root_offset(H, COLUMNS) - whole_of(H)->origin[COLUMNS] : 0;
}

dim_t FLASH_Obj_base_scalar_length(FLA_Obj H)
{
    return answers(__func__, H) ? whole_of(H)->extent[ROWS] : 0;
}

dim_t FLASH_Obj_base_scalar_width(FLA_Obj H)
{
    return answers(__func__, H) ? whole_of(H)->extent[COLUMNS] : 0;
}

dim_t FLASH_Obj_blocksizes(FLA_Obj H, dim_t *b_m, dim_t *b_n)
{
    Check check = check_call(__func__);

    check_object(&check, "H", H);
    if (failed(&check) || is_leaf(H))
        return 0;
    check_pointer(&check, "b_m", b_m);
    check_pointer(&check, "b_n", b_n);
    if (failed(&check))
        return 0;
    for (dim_t depth = H.base->depth; depth > 0; depth--) {
        *b_m++ = block_size_at(H, depth, ROWS) / block_size_at(H, depth - 1, ROWS);
        *b_n++ = block_size_at(H, depth, COLUMNS) / block_size_at(H, depth - 1, COLUMNS);
    }
    return H.base->depth;
}
