"""Stridelab in a notebook. `%load_ext stridelab` makes `%%stridelab` run a cell as a CUDA program.

The package holds none of the lab's rules. Each cell starts `stridelab serve`, and shows what that says.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: InteractiveShell) -> None:
    # Jupyter's server imports this package too, for `proxy`, and has no use for IPython.
    from .magics import load

    load(shell)
