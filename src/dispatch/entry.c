#include "dispatch/entry.h"

static void check_distributed(Check *check, const char *name, FLA_Obj A)
{
    check_object(check, name, A);
    if (!failed(check) && !is_distributed(A))
        refuse(check, FLA_WRONG_MEMORY, "%s is local, but another operand is distributed", name);
}

void examine_operand(Check *check, Entry entry, const char *name, FLA_Obj A)
{
    if (entry == DISTRIBUTED) {
        check_distributed(check, name, A);
        return;
    }
    check_matrix_anywhere(check, name, A);
    if (entry == EXTERNAL)
        check_on_host(check, name, A);
    if (entry != HIERARCHICAL)
        check_flat(check, name, A);
}

void examine_input(Check *check, Entry entry, const char *name, FLA_Obj A, const char *output_name,
                   FLA_Obj output)
{
    examine_operand(check, entry, name, A);
    check_same_memory(check, name, A, output_name, output);
    check_same_datatype(check, name, A, output_name, output);
    check_apart(check, name, A, output_name, output);
}

FLA_Obj on_gpu(FLA_Obj A, void *memory, Base *base)
{
    if (!is_object(A) || !is_leaf(A) || is_constant(A))
        return A;
    return object_over(tile_packed(A.base->datatype, A.m, A.n, memory), base);
}
