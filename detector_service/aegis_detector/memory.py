"""Giving back the memory that loading a model used."""

import ctypes
import platform


def release_freed_memory() -> None:
    """Loading frees several copies of the weights, which glibc would keep for us, unused."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
