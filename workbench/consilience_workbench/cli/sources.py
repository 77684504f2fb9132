"""From the options that name a graph to that graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from consilience.errors import InvalidInputError
from consilience_workbench.cli.options import GRAPH_FORMATS, Format
from consilience_workbench.cli.terminal import note

if TYPE_CHECKING:
    from consilience.readers.graphs import Reading


@dataclass(frozen=True)
class Named:
    """A graph as a command line names it."""

    paths: list[Path]
    targets: list[str] | None = None
    columns: list[str] | None = None
    formats: list[str] | None = None
    """Of the graph, of what is printed, or both."""

    def __post_init__(self) -> None:
        if unknown := [own for own in self.formats or () if own.lower() not in (*Format, *GRAPH_FORMATS)]:
            raise InvalidInputError(
                f"--format {unknown[0]!r} is no way to print ({', '.join(Format)}) "
                f"or to read ({', '.join(GRAPH_FORMATS)})"
            )

    def style(self, default: Format = Format.TABLE) -> Format:
        return Format(self._last(tuple(Format)) or default)

    @property
    def format(self) -> str | None:
        return self._last(GRAPH_FORMATS)

    def read(self, supplied: bool = False, need_target: bool = True) -> Reading:
        from consilience.readers.graphs import Options
        from consilience_workbench.graphs import open_graph

        options = Options(self.paths[1:], self.format, self.columns or (), supplied, need_target)
        reading = open_graph(self.paths[0], self.targets or (), options)
        for own in (own for own in reading.sources if own.other_files or not need_target):
            unread = f"; not read: {', '.join(own.other_files)}" if own.other_files else ""
            note(f"Read as {own.format}: {', '.join(own.files)}{unread}")
        for warning in reading.warnings:
            note(f"warning: {warning}")
        if need_target and (counts := [f"{n:,} {cause.replace('_', ' ')}" for cause, n in reading.counts.items() if n]):
            note(f"Counted on reading: {', '.join(counts)}")
        return reading

    def _last(self, names: tuple[str, ...]) -> str | None:
        return next((own.lower() for own in reversed(self.formats or ()) if own.lower() in names), None)
