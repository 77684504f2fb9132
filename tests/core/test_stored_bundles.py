"""A bundle that a release wrote must open in every later one. Never regenerate the files under tests/bundles."""

import json
from pathlib import Path

import pytest

from consilience.answers import Side
from consilience.bundle.manifest import FORMAT
from consilience_workbench.local import LocalBundle

STORED = Path(__file__).parents[1] / "bundles"


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_bundle_gives_the_answers_that_it_gave(number):
    with LocalBundle(STORED / f"format-{number}") as local:
        for asked in json.loads((STORED / f"format-{number}.json").read_text()):
            header, *candidates = local.stream(
                Side(asked["side"]), asked["query"], top=3, strict=True, **asked["options"]
            )
            assert [own.node.id for own in candidates] == asked["ids"]
            assert [own.score for own in candidates] == pytest.approx(asked["scores"], abs=1e-3)
            assert candidates[0].method_ranks == asked["method_ranks"]
            assert bool(candidates[0].paths) == asked["has_paths"]
            assert not header.missing
