"""show_config and threadpoolctl."""

import os
import subprocess
import sys
import textwrap

import pytest

import triflame


def run(code, **variables):
    outcome = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], text=True,
                             env=os.environ | variables, capture_output=True)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    return outcome.stdout


def threads():
    return triflame.show_config("dicts")["threads"]


@pytest.fixture
def threadpoolctl():
    return pytest.importorskip("threadpoolctl", minversion="3.2")


def test_the_text_has_what_the_dict_has(capfd):
    config = triflame.show_config(mode="dicts")
    assert capfd.readouterr() == ("", "")
    assert config["blas"].startswith("OpenBLAS") and config["blas error"] is None
    assert bool(config["devices"]) != bool(config["devices error"])
    assert triflame.show_config() is None
    text = capfd.readouterr().out
    for key in ("version", "processor", "threads", "blas"):
        assert f" {config[key]}\n" in text
    for device in config["devices"]:
        assert f"{device['label']}, {device['name']}" in text and device["free memory"] > 0


def test_it_says_why_a_device_cannot_be_used():
    text = run("import triflame; triflame.show_config()", TRIFLAME_DEVICES="cuda:63",
               TRIFLAME_NUM_THREADS="5")
    assert "threads    5\n" in text
    assert "cuda" in text.partition("device     none: ")[2]


def test_an_unknown_mode_is_refused():
    with pytest.raises(ValueError, match="'stdout' or 'dicts'"):
        triflame.show_config("yaml")


@pytest.mark.parametrize("imports", ["triflame, threadpoolctl", "threadpoolctl, triflame"])
def test_threadpoolctl_lists_the_library_once_and_not_its_openblas(threadpoolctl, imports):
    run(f"""
        import {imports}
        before = threadpoolctl.threadpool_info()
        config = triflame.show_config("dicts")
        after = threadpoolctl.threadpool_info()
        assert sorted(map(str, before)) == sorted(map(str, after)), after
        [pool] = [pool for pool in after if "libtriflame" in pool["filepath"]]
        assert (pool["internal_api"], pool["num_threads"]) == ("triflame", 3), pool
        assert pool["version"] == config["version"]
    """, TRIFLAME_NUM_THREADS="3")


@pytest.mark.parametrize("user_api", [None, "blas"])
@pytest.mark.parametrize("limit", [1, 7])
def test_a_limit_holds_and_is_lifted(threadpoolctl, user_api, limit):
    before = threads()
    with threadpoolctl.threadpool_limits(limit, user_api):
        assert threads() == limit
    assert threads() == before


def test_a_limit_on_openmp_is_not_ours(threadpoolctl):
    before = threads()
    with threadpoolctl.threadpool_limits(before + 1, "openmp"):
        assert threads() == before


def test_limits_out_of_range_are_clipped(threadpoolctl, capfd):
    before = threads()
    ours = threadpoolctl.ThreadpoolController().select(internal_api="triflame")
    with ours.limit(limits=10**6):
        assert ours.info()[0]["num_threads"] == 1024
    with ours.limit(limits=-1):
        assert threads() == before
    assert capfd.readouterr().err == ""


def test_a_limit_of_one_starts_no_thread(threadpoolctl):
    run("""
        import os, numpy, threadpoolctl, triflame
        ours = threadpoolctl.ThreadpoolController().select(internal_api="triflame")

        def threads_started(limit):
            before = len(os.listdir("/proc/self/task"))
            with ours.limit(limits=limit):
                for n in (300, 1500):
                    assert (triflame.cholesky(4 * numpy.eye(n)) == 2 * numpy.eye(n)).all()
            return len(os.listdir("/proc/self/task")) - before

        assert threads_started(1) == 0
        assert threads_started(3) > 0
    """, TRIFLAME_DEVICES="cpu")


def test_the_package_needs_no_threadpoolctl():
    run("import sys; sys.modules['threadpoolctl'] = None; import triflame")
