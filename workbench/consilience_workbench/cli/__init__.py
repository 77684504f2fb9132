"""The `consilience` command. Each command imports what it needs when it runs, so that none waits for another's."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, cast

import typer

from consilience.errors import ConsilienceError
from consilience_workbench.cells import printable

COMMANDS = {
    "demo": "demo",
    "fetch": "graphs",
    "inspect": "graphs",
    "train": "models",
    "serve": "services",
    "rank": "queries",
    "explain": "queries",
    "search": "queries",
    "export": "exports",
    "worksheet": "curation",
    "tally": "curation",
    "evaluate": "evaluation",
    "tune": "models",
    "rare": "rare",
    "rare-report": "rare",
    "export-pykeen": "exports",
    "dwpc": "graphs",
}
"""Each one's module."""


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("consilience", version("consilience"))
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _app(arguments: list[str]) -> typer.Typer:
    """Building a command's options takes a while, so only the one that is asked for is built."""
    app = typer.Typer(
        help="Drug-repurposing candidates from a knowledge graph, with the paths behind them. "
        "Candidates are research hypotheses, not medical advice.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_options)
    for name in [own for own in arguments[:1] if own in COMMANDS] or COMMANDS:
        app.command()(getattr(import_module(f"{__name__}.{COMMANDS[name]}"), name.replace("-", "_")))
    return app


def main() -> None:
    if COMMANDS.get("".join(sys.argv[1:2])) == "queries":
        gc.set_threshold(50_000)  # A question is mostly imports, which make many objects and no garbage.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC would log again what our own messages say.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    # Ending by an exception removes scratch files and stops child processes.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    gc.freeze()  # At exit, the collector would look through every module for nothing.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run a command. A failure is one line on standard error; CONSILIENCE_DEBUG=1 shows a bug's traceback."""
    try:
        status: int | None = _app(arguments)(arguments or ["--help"], prog_name="consilience", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except typer.TyperException as error:
        return _fail(error.format_message().replace("Value error, ", ""), 2)
    except ConsilienceError as error:
        return _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except Exception as error:
        if os.environ.get("CONSILIENCE_DEBUG"):
            raise
        return _fail(f"unexpected {type(error).__name__}: {error}; CONSILIENCE_DEBUG=1 shows where")


def _fail(message: str, status: int = 1) -> int:
    print(f"error: {printable(message)}", file=sys.stderr)
    return status
