"""Matplotlib, kept out of the home folder."""

import atexit
import os
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> "Figure":
    """In inches."""
    if "MPLCONFIGDIR" not in os.environ:  # Importing Matplotlib writes its list of fonts there.
        folder = TemporaryDirectory(prefix="aegis-plots-")
        atexit.register(folder.cleanup)
        os.environ["MPLCONFIGDIR"] = folder.name
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")
