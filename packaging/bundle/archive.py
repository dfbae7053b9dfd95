"""Writes the archive. It uses xz, since gzip would make it half as large again and many hosts lack zstd."""

import os
import tempfile
from pathlib import Path

from bundle.commands import BundleError, run


def suffix(level: int) -> str:
    return ".tar.xz" if level > 0 else ".tar"


def require_absent(output: Path) -> None:
    if os.path.lexists(output):
        raise BundleError(f"{output} already exists. Move it away, or name another folder.")


def write(bsdtar: Path, root: Path, output: Path, level: int) -> None:
    """The output appears only once it is whole. Neither the maker's name nor their umask is stored in it."""
    run("chmod", "-R", "u=rwX,go=rX", root)
    options = [
        "--uid=0",
        "--gid=0",
        "--uname=root",
        "--gname=root",
        "--no-xattrs",
        "--no-acls",
        "--no-fflags",
    ]
    if level > 0:
        options += ["--xz", f"--options=xz:compression-level={level},xz:threads=0"]
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=output.parent) as scratch:
        draft = Path(scratch, output.name)
        run(bsdtar, "--create", "--format=gnutar", *options, "--file", draft, "-C", root.parent, root.name)
        require_absent(output)
        draft.rename(output)
