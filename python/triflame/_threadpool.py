"""Lets threadpoolctl list and limit the library's threads."""

_MOST_THREADS = 1024  # that FLASH_Queue_set_num_threads accepts


def register_with_threadpoolctl() -> None:
    """Does nothing unless threadpoolctl 3.2 or later is installed."""
    try:
        from threadpoolctl import LibController, register
    except ImportError:
        return

    class TriflameController(LibController):
        # A program that limits the BLAS wants its linear algebra to leave the cores alone.
        user_api = "blas"
        internal_api = "triflame"
        filename_prefixes = ("libtriflame.so",)
        check_symbols = ("FLASH_Queue_set_num_threads",)

        def get_num_threads(self) -> int:
            return int(self.dynlib.FLASH_Queue_get_num_threads())

        def set_num_threads(self, num_threads: int) -> None:
            # As in OpenBLAS, a count below 1 restores the default.
            self.dynlib.FLASH_Queue_set_num_threads(min(max(num_threads, 0), _MOST_THREADS))

        def get_version(self) -> str:
            import ctypes

            self.dynlib.FLA_Version.restype = ctypes.c_char_p
            return str(self.dynlib.FLA_Version().decode())

    register(TriflameController)
