"""Loads CTranslate2, which runs Whisper. It reads its settings only once, so nothing else may import it first."""

import functools
import logging
import os
from typing import Any

import numpy as np

# NumPy's newer and older names for the same instructions.
_AVX512 = {"X86_V4", "AVX512_SKX"}
# Each token is hundreds of tiny parallel jobs. Once a process has more OpenMP threads than cores, as any with a loaded
# model has, they sleep after every job, and waking them takes longer than the work. This has them wait a little first.
_SHORT_SPIN = {"OMP_WAIT_POLICY": "active", "GOMP_SPINCOUNT": "10000"}


@functools.cache
def load_runtime() -> Any:
    # CTranslate2 stops at AVX2 unless it is told otherwise, and told wrongly it would not run at all.
    processor: Any = np.show_config(mode="dicts")
    if _AVX512 & set(processor.get("SIMD Extensions", {}).get("found", ())):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    ours = _SHORT_SPIN if _SHORT_SPIN.keys().isdisjoint(os.environ) else {}
    # Not through os.environ, which another thread may be copying for a program that it starts.
    for name, value in ours.items():
        os.putenv(name, value)
    try:
        import ctranslate2
    finally:
        # The programs that Sayso starts must not inherit these.
        for name in ours:
            os.unsetenv(name)
    library: Any = ctranslate2
    library.set_log_level(logging.CRITICAL)
    return library
