"""Give freed memory back to the system."""

import ctypes
import sys


def release_freed() -> None:
    """Call between stages that run on different threads.

    glibc keeps what a thread frees for that thread alone, so their peaks would add up.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
