"""The kge service: `python -m consilience_kge`."""

from functools import partial

from consilience.rpc.server import main, serve_backend
from consilience_kge.methods import METHODS

serve = partial(serve_backend, "kge", METHODS)

if __name__ == "__main__":
    main(serve)
