"""A pytest plugin that ends the run with a line of TAP for each test, which test/run counts."""


def pytest_terminal_summary(terminalreporter):
    # A test has a report for each of its phases, and the worst of them counts.
    lines = {}
    for outcome in ("passed", "xpassed", "skipped", "xfailed", "failed", "error"):
        for report in terminalreporter.stats.get(outcome, []):
            if outcome in ("failed", "error"):
                line = f"not ok - {report.nodeid}"
            elif outcome == "skipped":
                line = f"ok # SKIP {report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}"
            elif outcome == "xfailed":
                line = f"ok # SKIP {report.nodeid}: it is known to fail: {report.wasxfail}"
            else:
                line = f"ok - {report.nodeid.replace('#', '')}"
            lines[report.nodeid] = " ".join(line.split())
    terminalreporter.write_line("\n".join(["", *lines.values()]))
