/* The loops over the elements of tiles. */
#include "base/elements.h"
#include "base/leaves.h"
#include "base/samples.h"

static const Band bands[] = {
    {-BAND_EDGE, BAND_EDGE}, {0, 0}, {0, BAND_EDGE}, {-BAND_EDGE, -1}, {-2, 3}, {4, 5}, {20, 30}};

static bool in_band(Band band, dim_t i, dim_t j)
{
    return band.lowest <= (long)i - (long)j && (long)i - (long)j <= band.highest;
}

static void update_in_band(FLA_Datatype type, Form form, Band band)
{
    const Sample A = sample(type, 'A', 7, 9, form);
    const Sample B = sample(type, 'B', 9, 7, BY_COLUMNS);
    const Tile tile = tile_of(conjugated(A.object));

    tile_copy(band, tile_of(transposed(B.object)), tile);
    tile_scale(band, (Scalar){2, 1}, tile);
    FOR_EACH_ELEMENT (i, j, A.object) {
        const Value copied = conj(in_type(type, complex_of(2, 1)) * known(type, 'B', j, i));

        assert_value(get(A.object, i, j), in_band(band, i, j) ? copied : known(type, 'A', i, j));
    }
    discard(A);
    discard_unchanged(B, 'B');
}

TEST(copying_and_scaling_keep_to_the_band)
{
    FOR_EACH (FLA_Datatype, type, all_types) {
        FOR_EACH (Form, form, flat_forms) {
            FOR_EACH (Band, band, bands)
                update_in_band(type, form, band);
        }
    }
}

TEST(filling_keeps_to_the_band_across_blocks)
{
    FOR_EACH (Form, form, all_forms) {
        FOR_EACH (Band, band, bands) {
            const Sample A = sample(FLA_COMPLEX, 'A', 14, 13, form);

            fill_object(band, (Scalar){50, 60}, adjoint(A.object));
            FOR_EACH_ELEMENT (i, j, A.object)
                assert_value(get(A.object, i, j), in_band(band, j, i)
                                                      ? complex_of(50, -60)
                                                      : known(FLA_COMPLEX, 'A', i, j));
            discard(A);
        }
    }
}

TEST(scaling_spreads_no_nan)
{
    Scalar x[] = {{NAN, NAN}, {INFINITY, 1}};

    tile_scale(everything, zero, tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &x[0]));
    tile_scale(everything, minus_one, tile_packed(FLA_DOUBLE_COMPLEX, 1, 1, &x[1]));
    assert_true(is_zero(x[0]));
    assert_true(x[1].real == -INFINITY && x[1].imag == -1);
}

TEST(runs_stop_at_the_end_of_the_column)
{
    const Sample A = sample(FLA_COMPLEX, 'A', RUN_LENGTH + 3, 2, STRIDED);
    const Sample B = sample(FLA_COMPLEX, 'B', RUN_LENGTH + 3, 2, BY_COLUMNS);
    Scalar values[RUN_LENGTH];

    for (dim_t k = 0; k < 4; k++) {
        tile_get_run(tile_of(conjugated(A.object)), k / 2 * RUN_LENGTH, k % 2, values);
        tile_put_run(tile_of(B.object), k / 2 * RUN_LENGTH, k % 2, values);
    }
    assert_holds(B.object, FLA_CONJ_NO_TRANSPOSE, 'A');
    discard(A);
    discard(B);
}

TEST(a_pivot_is_zero_only_in_both_parts)
{
    scomplex A[9] = {[0] = {1, 0}, [4] = {0, 1}};

    assert_status(tile_first_zero_pivot(tile_packed(FLA_COMPLEX, 3, 3, A)), 2);
    A[8].real = NAN;
    assert_success(tile_first_zero_pivot(tile_packed(FLA_COMPLEX, 3, 3, A)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copying_and_scaling_keep_to_the_band),
        cmocka_unit_test(filling_keeps_to_the_band_across_blocks),
        cmocka_unit_test(scaling_spreads_no_nan),
        cmocka_unit_test(runs_stop_at_the_end_of_the_column),
        cmocka_unit_test(a_pivot_is_zero_only_in_both_parts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
