"""The paths service: `python -m consilience_paths`."""

from functools import partial

from consilience.rpc.backends import serve_backend
from consilience.rpc.server import main
from consilience_paths.methods import METHODS

serve = partial(serve_backend, "paths", METHODS)

if __name__ == "__main__":
    main(serve)
