"""The result of a tuning study, as `train` reads it."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs

SETTINGS = "settings.json"


class Tuned(BaseModel):
    methods: dict[str, dict[str, Any]]
    """All the settings of each method's best trial."""
    dev: list[tuple[str, str]]
    """Ids of the pairs that they were chosen by."""

    @classmethod
    def read(cls, folder: Path) -> Tuned:
        try:
            return cls.model_validate_json((folder / SETTINGS).read_bytes())
        except ValidationError:
            raise InvalidInputError(f"{folder / SETTINGS} is not what `tune` writes") from None

    def dev_pairs(self, catalog: Catalog) -> Pairs:
        """Those that this graph has. Settings may come from another."""
        drugs, diseases = (catalog.names[side] for side in Side)
        found = [(a, b) for drug, ill in self.dev for a in drugs.matches(drug) for b in diseases.matches(ill)]
        return Pairs.of(found)
