"""Which methods to train, and with which settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from consilience.errors import InvalidInputError
from consilience.methods import Method, Settings
from consilience.requests import Preset, choose_methods
from consilience_workbench.registry import all_methods

PYKEEN = "pykeen"


@dataclass(frozen=True)
class Planned:
    backend: str
    method: Method[Any]
    settings: Settings

    @property
    def imported(self) -> bool:
        """An imported model cannot be refitted on folds, so it stays out of the stack."""
        return bool(getattr(self.settings, "run", ""))


def plan_methods(
    asked: Sequence[str],
    preset: Preset,
    changes: Sequence[str] = (),
    pykeen: Sequence[str] = (),
    tuned: Mapping[str, Mapping[str, Any]] | None = None,
    scored: bool = False,
) -> dict[str, Planned]:
    """Defaults, then the preset, then tuned values, then each `method.name=value` in turn.

    `scored` says whether the graph's edges have confidences.
    """
    offered = all_methods()
    voter = offered.pop(PYKEEN)
    no_source: dict[str, str] = {}
    asked = asked or [name for name, (_, method) in offered.items() if scored or not method.for_confidences]
    chosen = {name: (*offered[name], no_source) for name in choose_methods(asked, list(offered))}
    for name, source in map(_pykeen_source, pykeen):
        if name in chosen:
            raise InvalidInputError(f"two --pykeen voters would both be called {name}")
        chosen[name] = (*voter, source)
    values = {
        name: {**asdict(method.defaults), **method.presets.get(preset, {}), **source, **(tuned or {}).get(name, {})}
        for name, (_, method, source) in chosen.items()
    }
    for change in changes:
        target, equals, value = change.partition("=")
        name, _, setting = target.strip().partition(".")
        if not equals or not setting:
            raise InvalidInputError(f"--set {change!r} must look like method.name=value")
        if name not in chosen:
            raise InvalidInputError(f"--set: {name!r} is not among the methods to train: {', '.join(chosen)}")
        values[name][setting.replace("-", "_")] = value.strip()
    return {name: Planned(own[0], own[1], _validated(name, own[1], values[name])) for name, own in chosen.items()}


def _pykeen_source(text: str) -> tuple[str, dict[str, str]]:
    """The voter's name, and the setting that says where it comes from."""
    if (folder := Path(text)).is_dir():
        return f"{PYKEEN}_{re.sub('[^a-z0-9]+', '_', folder.resolve().name.lower())}", {"run": text}
    from consilience_kge.pykeen_models import model_class

    return f"{PYKEEN}_{model_class(text).__name__.lower()}", {"model": text}


def _validated(name: str, method: Method[Any], values: dict[str, Any]) -> Settings:
    names = [field.name for field in fields(method.defaults)]
    if unknown := sorted(set(values) - set(names)):
        raise InvalidInputError(f"{name} has no setting {unknown[0]!r}; it has {', '.join(names)}")
    try:
        settings: Settings = TypeAdapter(type(method.defaults)).validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(f"{name}.{problem['loc'][0]}: {problem['msg']}") from None
    return settings
