"""Finding the graph that a user names."""

from collections.abc import Sequence
from pathlib import Path

from consilience.readers.graphs import Options, Reading, read_graph

STARTER = Path(__file__).with_name("starter")


def open_graph(path: Path, targets: Sequence[str] = (), options: Options | None = None) -> Reading:
    """Read a folder or a file. `starter`, where no such path exists, is the graph that ships with the package."""
    return read_graph(STARTER if path == Path("starter") and not path.exists() else path, targets, options)
