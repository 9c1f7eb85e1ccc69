/* What the eigensolver's tests on hard problems share. */
#ifndef TRIFLAME_TEST_EIGEN_METHODS_H
#define TRIFLAME_TEST_EIGEN_METHODS_H

#include <math.h>

#include "support/eigenproblems.h"
#include "support/machines.h"

typedef FLA_Lobpcg_options Options;

static const FLA_Preconditioner built_in[] = {FLA_PRECONDITIONER_AUTO, FLA_PRECONDITIONER_NONE,
                                              FLA_PRECONDITIONER_JACOBI,
                                              FLA_PRECONDITIONER_CHOLESKY};

static inline void start_on(void **state)
{
    use_machine_at_scale(state);
    FLASH_Queue_set_num_threads(1);
}

/* Every type with every preconditioner, but for the test device, whose routines are the CPU's. */
static inline void for_each_method(void **state, void (*body)(FLA_Datatype type, Options options))
{
    static size_t turn;

    start_on(state);
    turn++;
    for (size_t t = 0; t < COUNT(all_types); t++) {
        for (size_t p = 0; p < COUNT(built_in); p++) {
            if (*state == &one_test_device && p != (t + turn) % COUNT(built_in))
                continue;
            describe_case("type %d, preconditioner %d", all_types[t], built_in[p]);
            body(all_types[t], (Options){.preconditioner = built_in[p], .seed = t + p});
            forget_matrices();
        }
    }
}

#define TEST_EACH_METHOD(name)                                                                     \
    static void name##_by(FLA_Datatype type, Options options);                                     \
    static void name(void **state)                                                                 \
    {                                                                                              \
        for_each_method(state, name##_by);                                                         \
    }                                                                                              \
    static void name##_by(FLA_Datatype type, Options options)

static inline double rank_three(dim_t i)
{
    return i < 3 ? 3 - (double)i : 0;
}

/* Each value must be right for its own size. Frees the result. */
static inline void assert_values(Solution solution, dim_t k, const double right[], double share)
{
    assert_success(solution.status);
    for (dim_t j = 0; j < k; j++)
        assert_under("the relative error", fabs(solution.result->values[j] / right[j] - 1), share);
    FLA_Lobpcg_result_free(solution.result);
}

#endif
