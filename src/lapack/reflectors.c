/* Single reflectors, and the way between their taus and T. */
#include "lapack/householder.h"

static bool is_one_task(const FLA_Obj operands[])
{
    (void)operands;
    return true;
}

static void run_kernel(Call *call, const Problem *problem)
{
    submit(call, problem->operation->kernel, problem->arguments, problem->operands);
}

static const Operation householder_operation = {OPERANDS(READ_WRITE, READ_WRITE, READ_WRITE),
                                                area_of_first,
                                                run_kernel,
                                                &householder_kernel,
                                                .is_one_chain = is_one_task,
                                                .partitions_itself = true};

/* With nothing under its first element, a reflector is the QR of that. */
static const Operation negation_operation = {
    OPERANDS(READ_WRITE, READ_WRITE), qr_multiplications,       run_kernel, &qr_kernel,
    .is_one_chain = is_one_task,      .partitions_itself = true};

static void check_one_element(Check *check, const char *name, FLA_Obj x)
{
    if (!failed(check) && (x.m != 1 || x.n != 1))
        refuse(check, FLA_OBJECT_NOT_SCALAR, "%s is %lu by %lu, not 1 by 1", name, x.m, x.n);
}

FLA_Error FLA_Househ2_UT(FLA_Side side, FLA_Obj chi1, FLA_Obj x2, FLA_Obj tau)
{
    Check check = check_call(__func__);
    const Arguments arguments = {one, .trans = side == FLA_RIGHT ? FLA_CONJ_NO_TRANSPOSE
                                                                 : FLA_NO_TRANSPOSE};

    check_side(&check, side);
    check_operand(&check, FLAT, "chi1", chi1);
    check_input(&check, FLAT, "x2", x2, "chi1", chi1);
    check_input(&check, FLAT, "tau", tau, "chi1", chi1);
    check_apart(&check, "tau", tau, "x2", x2);
    check_one_element(&check, "chi1", chi1);
    check_one_element(&check, "tau", tau);
    if (!failed(&check) && is_empty(x2))
        return dispatch(&check, FLAT, &negation_operation, &arguments, (FLA_Obj[]){tau, chi1});
    check_vector(&check, "x2", x2);
    if (failed(&check))
        return check.error;
    return dispatch(&check, FLAT, &householder_operation, &arguments,
                    (FLA_Obj[]){as_column(x2), tau, chi1});
}

static const Operation reflect_one_operation = {OPERANDS(READ, READ, READ_WRITE, READ_WRITE),
                                                reflect_one_multiplications,
                                                run_kernel,
                                                &reflect_one_kernel,
                                                .is_one_chain = is_one_task,
                                                .partitions_itself = true};

FLA_Error FLA_Apply_H2_UT(FLA_Side side, FLA_Obj tau, FLA_Obj u2, FLA_Obj a1, FLA_Obj A2)
{
    Check check = check_call(__func__);

    check_side(&check, side);
    check_operand(&check, FLAT, "A2", A2);
    check_input(&check, FLAT, "a1", a1, "A2", A2);
    check_input(&check, FLAT, "u2", u2, "A2", A2);
    check_input(&check, FLAT, "tau", tau, "A2", A2);
    check_apart(&check, "u2", u2, "a1", a1);
    check_apart(&check, "tau", tau, "a1", a1);
    check_one_element(&check, "tau", tau);
    check_vector(&check, "u2", u2);
    check_vector(&check, "a1", a1);
    if (failed(&check))
        return check.error;
    u2 = side == FLA_LEFT ? as_column(u2) : conjugated(as_column(u2));
    a1 = transposed(as_column(a1));
    A2 = side == FLA_LEFT ? A2 : transposed(A2);
    check_conformal(&check, "u2", u2, ROWS, "A2", A2, ROWS);
    check_conformal(&check, "a1", a1, COLUMNS, "A2", A2, COLUMNS);
    if (is_empty(u2)) /* Any one element stands for the vector, which is the implied 1. */
        return dispatch_apply_q(&check, FLA_NO_TRANSPOSE, tau, tau, a1);
    return dispatch(&check, FLAT, &reflect_one_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){tau, u2, a1, A2});
}

static const Operation tau_operation = {
    OPERANDS(READ, WRITE),    area_of_first, run_kernel, &tau_kernel, .is_one_chain = is_one_task,
    .partitions_itself = true};

static FLA_Error recover_tau(const char *function, FLA_Obj T, FLA_Obj tau)
{
    Check check = check_call(function);

    check_operand(&check, FLAT, "tau", tau);
    check_input(&check, FLAT, "T", T, "tau", tau);
    check_vector(&check, "tau", tau);
    if (failed(&check) || is_empty(tau))
        return check.error;
    tau = as_column(tau);
    if (T.m == 0 || T.n < rows(tau))
        return refuse(&check, FLA_NONCONFORMAL_DIMENSIONS,
                      "tau has %lu elements, but T is only %lu by %lu", rows(tau), T.m, T.n);
    return dispatch(&check, FLAT, &tau_operation, &(Arguments){.alpha = one},
                    (FLA_Obj[]){part(T, 0, 0, T.m, rows(tau)), tau});
}

FLA_Error FLA_QR_UT_recover_tau(FLA_Obj T, FLA_Obj tau)
{
    return recover_tau(__func__, T, tau);
}

FLA_Error FLA_LQ_UT_recover_tau(FLA_Obj T, FLA_Obj tau)
{
    return recover_tau(__func__, T, tau);
}

static void accumulate(Call *call, const Problem *problem)
{
    const FLA_Obj T = problem->operands[2];
    const BlockColumns V = cut_into_panels(call, problem->operands[0], T);

    for (dim_t k = 0; k < V.count; k++) {
        const FLA_Obj V1 = block_column(V, k, k);
        const FLA_Obj tau1 = part(problem->operands[1], shift_at(V, k), 0, columns(V1), 1);

        submit_on_columns(call, &accumulate_kernel, (Arguments){.shift = (long)shift_at(V, k)},
                          (FLA_Obj[]){V1, tau1, triangles_of(V, T, k)});
        join_triangles(call, V, T, k);
    }
}

static double accumulation_multiplications(const Tile shapes[])
{
    return product_of(shapes[0].m, shapes[0].n, min_dim(shapes[2].m, shapes[2].n));
}

static const Operation accumulate_operation = {OPERANDS(READ, READ, READ_WRITE),
                                               accumulation_multiplications, accumulate,
                                               .takes_columns = true, .partitions_itself = true};

FLA_Error FLA_Accum_T_UT(FLA_Direct direct, FLA_Store storev, FLA_Obj A, FLA_Obj tau, FLA_Obj T)
{
    Check check = check_call(__func__);
    const FLA_Obj V = vectors_in(storev, A);

    check_direct_and_store(&check, direct, storev);
    if (direct == FLA_BACKWARD)
        refuse(&check, FLA_INVALID_VALUE,
               "direct is FLA_BACKWARD, but one T, made with FLA_FORWARD, serves both orders");
    check_operand(&check, FLAT, "T", T);
    check_input(&check, FLAT, "A", A, "T", T);
    check_input(&check, FLAT, "tau", tau, "T", T);
    check_vector(&check, "tau", tau);
    T = check_triangles(&check, V, T);
    if (failed(&check))
        return check.error;
    if (tau.m * tau.n < T.n)
        refuse(&check, FLA_NONCONFORMAL_DIMENSIONS, "A has %lu vectors, but tau has %lu elements",
               T.n, tau.m * tau.n);
    return dispatch(&check, FLAT, &accumulate_operation, &(Arguments){0},
                    (FLA_Obj[]){part(V, 0, 0, rows(V), T.n), as_column(tau), T});
}
