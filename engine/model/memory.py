"""Keeping a long-running engine's memory flat."""

import atexit
import ctypes
import gc
import os
import platform


def bound_kernel_caches() -> None:
    """oneDNN keeps a compiled kernel for each of a search's many shapes. Call before any runs."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")


def collect_garbage_seldom() -> None:
    """At its usual pace, Python's collector takes a fifth of a start, and stalls quick verses."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # Or it sifts all of torch again on the way out.


def release_free_pages() -> None:
    """glibc holds on to the gaps that a search leaves in its heap, which add up to gigabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)
