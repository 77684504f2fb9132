"""Hetionet's metagraph, which says how each code reads and whether it has a direction."""

import json
from pathlib import Path

from consilience.errors import InvalidInputError
from consilience.readers.streams import reading
from consilience.readers.vocabulary import Vocabulary


def read_metagraph(path: Path) -> Vocabulary:
    verbs, symmetric = {}, {}
    try:
        with reading(path):
            content = json.loads(path.read_bytes())
        letters = content["kind_to_abbrev"]
        for source, target, verb, direction in content["metaedge_tuples"]:
            for arrow in ("", ">"):
                code = f"{letters[source]}{letters[verb]}{arrow}{letters[target]}"
                verbs[code], symmetric[code] = str(verb), direction == "both" and source == target
    except ValueError, KeyError, TypeError:
        raise InvalidInputError(f"{path} is not a metagraph with metaedge_tuples and kind_to_abbrev") from None
    return Vocabulary(verbs=verbs, symmetric=symmetric)
