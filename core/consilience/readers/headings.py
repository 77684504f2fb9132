"""Finding wanted columns among a table's headings."""

import re
from collections.abc import Mapping, Sequence

type Patterns = Mapping[str, str | tuple[str, ...]]
"""For each wanted column, what its plain heading may be; of several patterns, the first that any heading fits."""

_NEO4J_TYPE = re.compile(r":(string|int|long|float|double|boolean|ignore)(\[\])?$")


def plain(heading: str) -> str:
    """In lower case, with one underscore between words."""
    return _NEO4J_TYPE.sub("", re.sub(r"[\s_-]+", "_", heading.strip().lower().lstrip("#").strip(' "')))


def find_columns(headings: Sequence[str], patterns: Patterns, required: int = 0) -> dict[str, int]:
    """The place of each column that is there. Empty unless the first `required` of them all are."""
    if len(headings) < required:
        return {}
    spelled, places = list(map(plain, headings)), {}
    for number, (name, own) in enumerate(patterns.items()):
        choices = (own,) if isinstance(own, str) else own
        fitting = (place for choice in choices for place, text in enumerate(spelled) if re.fullmatch(choice, text))
        if (place := next(fitting, None)) is not None:
            places[name] = place
        elif number < required:
            return {}
    return places
