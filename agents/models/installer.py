"""Installing Ollama from conda-forge, with neither root nor conda."""

import asyncio
import shutil
from pathlib import Path
from typing import Any

from ...core import folders
from ...core.errors import SaysoError
from ...core.events import Emit, Progress

# The builds for CUDA are several gigabytes.
OLLAMA = "ollama 0.24.* cpu*"
_REPORTED_BYTES = 1_000_000


def ollama_prefix() -> Path:
    return folders.cache() / "ollama"


async def install(spec: str, prefix: Path, emit: Emit) -> None:
    """The prefix appears only once it is whole."""
    import rattler
    from filelock import AsyncFileLock
    from rattler.install import InstallerReporter

    name = spec.split()[0]
    label = f"Installing {name}"
    sizes: dict[int, tuple[int, int]] = {}

    class Reporter(InstallerReporter):
        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            if progress != total and progress - sizes.get(download_idx, (0, 0))[0] < _REPORTED_BYTES:
                return
            sizes[download_idx] = (progress, total or progress)
            done, whole = map(sum, zip(*sizes.values(), strict=True))
            emit(Progress(label=label, done=done, total=whole))

    scratch = prefix.with_name(f"{prefix.name}.partial")
    emit(Progress(label=label))
    async with AsyncFileLock(f"{scratch}.lock"):
        try:
            if (prefix / "bin").is_dir():
                return
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            gateway = rattler.Gateway(cache_dir=scratch / "index")
            machine = rattler.VirtualPackage.detect()
            records: Any = await rattler.solve(["conda-forge"], [spec], gateway, virtual_packages=machine)
            await rattler.install(
                records,
                scratch / "prefix",
                scratch / "packages",
                execute_link_scripts=False,
                show_progress=False,
                reporter=Reporter(),
                alternative_target_prefix=prefix,
            )
            (scratch / "prefix").rename(prefix)
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise SaysoError(
                f"Could not install {name}: {reason}.", "Check your connection and disk space, or install it yourself."
            ) from error
        finally:
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            emit(Progress(label=label, finished=True))
