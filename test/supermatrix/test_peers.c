/* A direct link is used only if it is right both ways, and faster than the host. */
#include "supermatrix/device/devices.h"
#include "support/device_streams.h"
#include "support/inversion.h"
#include "support/machines.h"

typedef Status PeerCopy(Stream *stream, Tile theirs, Tile ours);

static PeerCopy *faulty_copy;
static int faulty_receiver; /* the card whose copies from its peer are those */
static atomic_uint copies;

static Status copy_rightly(Stream *stream, Tile theirs, Tile ours)
{
    return test_backend.copy_from_peer(stream, theirs, ours);
}

static Status copy_only_the_first_word(Stream *stream, Tile theirs, Tile ours)
{
    return copy_rightly(stream, tile_part(theirs, 0, 0, 1, 1), tile_part(ours, 0, 0, 1, 1));
}

static Status lose_the_last_row(Stream *stream, Tile theirs, Tile ours)
{
    return copy_rightly(stream, tile_part(theirs, 0, 0, theirs.m - 1, theirs.n),
                        tile_part(ours, 0, 0, ours.m - 1, ours.n));
}

static Status misplace_a_word(Stream *stream, Tile theirs, Tile ours)
{
    const Status status = copy_rightly(stream, theirs, ours);

    return first_error(
        status, copy_rightly(stream, tile_part(theirs, 0, 0, 1, 1), tile_part(ours, 1, 0, 1, 1)));
}

static Status lose_every_second_copy(Stream *stream, Tile theirs, Tile ours)
{
    return copies++ % 2 ? status_ok : copy_rightly(stream, theirs, ours);
}

/* Through the host, a block takes the time of two copies. */
static Status take_three_times_as_long(Stream *stream, Tile theirs, Tile ours)
{
    Status status = status_ok;

    for (unsigned k = 0; k < 3; k++)
        status = first_error(status, copy_rightly(stream, theirs, ours));
    return status;
}

static Status take_half_as_long_again(Stream *stream, Tile theirs, Tile ours)
{
    const Status status = copy_rightly(stream, tile_part(theirs, 0, 0, theirs.m / 2, theirs.n),
                                       tile_part(ours, 0, 0, ours.m / 2, ours.n));

    return first_error(status, copy_rightly(stream, theirs, ours));
}

static Status fail_to_copy(Stream *stream, Tile theirs, Tile ours)
{
    return first_error(copy_rightly(stream, theirs, ours), injected_fault);
}

static Status copy_from_peer(Stream *stream, Tile theirs, Tile ours)
{
    return (stream->card->index == faulty_receiver ? faulty_copy : copy_rightly)(stream, theirs,
                                                                                 ours);
}

/* Cards 0 and 1 have the link under test, and cards 2 and 3 a sound one. */
static void assert_link(PeerCopy *copy, FLA_Device_link expected)
{
    static Backend backend;
    Inversion a = inversion_create((dim_t)8 * TEST_BLOCK, TEST_BLOCK);
    RuntimeInfo info;

    for (int receiver = 0; receiver < 2; receiver++) {
        use_test_devices(4, "2", NULL);
        backend = test_backend;
        backend.copy_from_peer = copy_from_peer;
        substitute_backend(KIND_CUDA, &backend);
        faulty_copy = copy;
        faulty_receiver = receiver;
        copies = 0;

        inversion_reset(&a);
        assert_success(invert_blocks(&a));
        assert_true(is_inverted(&a));
        get_runtime_info(&info);
        assert_int_equal(info.devices[1].links[0], expected);
        assert_int_equal(info.devices[2].links[1], FLA_LINK_MISSING);
        assert_int_equal(info.devices[3].links[2], FLA_LINK_IN_USE);
        assert_int_equal(info.devices[0].bytes_from_peers + info.devices[1].bytes_from_peers > 0,
                         expected == FLA_LINK_IN_USE);
        FLA_Finalize();
        assert_int_equal(test_device_counts().leaks, 0);
    }
    inversion_free(&a);
}

TEST(a_link_that_beats_the_host_is_used)
{
    assert_link(copy_rightly, FLA_LINK_IN_USE);
    assert_link(take_half_as_long_again, FLA_LINK_IN_USE);
}

TEST(a_link_that_corrupts_in_either_direction_is_not)
{
    assert_link(copy_only_the_first_word, FLA_LINK_CORRUPT);
    assert_link(lose_the_last_row, FLA_LINK_CORRUPT);
    assert_link(misplace_a_word, FLA_LINK_CORRUPT);
    assert_link(lose_every_second_copy, FLA_LINK_CORRUPT);
}

TEST(nor_is_one_that_is_slow_or_fails)
{
    assert_link(take_three_times_as_long, FLA_LINK_SLOW);
    assert_link(fail_to_copy, FLA_LINK_UNTESTED);
}

TEST(a_fault_during_the_test_costs_only_the_link)
{
    const Fault faults[] = {FAULT_ALLOCATE, FAULT_UPLOAD, FAULT_DOWNLOAD, FAULT_EVENT};
    RuntimeInfo info;

    for (size_t k = 0; k < COUNT(faults); k++) {
        bool has_struck = true;

        for (long nth = 1; has_struck; nth++) {
            use_test_devices(2, "1", NULL);
            test_device_inject(faults[k], nth);
            assert_success(start_devices().code);
            has_struck = test_device_counts().injected > 0;
            get_runtime_info(&info);
            assert_int_equal(info.devices[1].links[0],
                             has_struck ? FLA_LINK_UNTESTED : FLA_LINK_IN_USE);
            assert_true(has_struck || nth > 1);
            FLA_Finalize();
            assert_int_equal(test_device_counts().leaks, 0);
        }
    }
}

/* Whether it is the faster way depends on the card's load. */
static void a_card_copies_to_itself_rightly(void **state)
{
    RuntimeInfo info;

    use_machine_at_scale(state);
    get_runtime_info(&info);
    assert_true(info.devices[1].links[0] == FLA_LINK_IN_USE ||
                info.devices[1].links[0] == FLA_LINK_SLOW);
    FLA_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_that_beats_the_host_is_used),
        cmocka_unit_test(a_link_that_corrupts_in_either_direction_is_not),
        cmocka_unit_test(nor_is_one_that_is_slow_or_fails),
        cmocka_unit_test(a_fault_during_the_test_costs_only_the_link),
        ON_MACHINE(a_card_copies_to_itself_rightly, a_cramped_gpu_twice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
