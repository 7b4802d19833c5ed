"""How a process of the harness's own manages memory. The library leaves its caller's settings alone."""

import atexit
import ctypes
import gc

# glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes.
KEPT_FREE, LARGEST_REUSED = (-1, 1 << 27), (-3, 1 << 25)


def favour_speed() -> None:
    # At its default pace the collector rescans torch and pandas so often that it takes a tenth of a run.
    gc.set_threshold(50_000)
    # Python would spend another second at exit on taking those libraries apart.
    atexit.register(gc.freeze)
    # glibc would hand each large temporary array back to the system, and take another tenth to get it again.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(*KEPT_FREE)
        mallopt(*LARGEST_REUSED)
