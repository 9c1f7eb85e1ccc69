"""Starts the `triflame` command, which is a program inside the package.

This module is outside the package so that the command does not wait for NumPy to be imported.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "triflame", "bin", "triflame")
    os.execv(program, ["triflame", *sys.argv[1:]])
