"""Writing output so that an earlier file stays whole and no input is overwritten."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clicklift.errors import ClickliftError, InputError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same name, which becomes `path` only if the block finishes."""
    import shutil
    from tempfile import TemporaryDirectory

    target = Path(path).expanduser().resolve()
    try:
        with TemporaryDirectory(prefix=".clicklift-", dir=target.parent) as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise ClickliftError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_destination(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any long work, an output that has no folder or is one of the inputs."""
    target = Path(path).expanduser()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and any(Path(one).exists() and target.samefile(one) for one in inputs):
        raise InputError(f"{path} is also an input. Give the output another name.")
