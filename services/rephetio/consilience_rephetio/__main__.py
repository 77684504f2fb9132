"""The rephetio service: `python -m consilience_rephetio`."""

from functools import partial

from consilience.rpc.backends import serve_backend
from consilience.rpc.server import main
from consilience_rephetio.methods import METHODS

serve = partial(serve_backend, "rephetio", METHODS)

if __name__ == "__main__":
    main(serve)
