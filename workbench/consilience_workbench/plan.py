"""Which methods to train, and with which settings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from pydantic import TypeAdapter, ValidationError

from consilience.errors import InvalidInputError
from consilience.methods import Method, Settings
from consilience.requests import Preset, choose_methods
from consilience_workbench.registry import all_methods


@dataclass(frozen=True)
class Planned:
    backend: str
    method: Method[Any]
    settings: Settings


def plan_methods(asked: Sequence[str], preset: Preset, changes: Sequence[str]) -> dict[str, Planned]:
    """Defaults, then the preset, then each `method.name=value` in turn."""
    offered = all_methods()
    chosen = {name: offered[name] for name in choose_methods(asked, list(offered))}
    values = {
        name: asdict(method.defaults) | dict(method.presets.get(preset, {})) for name, (_, method) in chosen.items()
    }
    for change in changes:
        target, equals, value = change.partition("=")
        name, _, setting = target.strip().partition(".")
        if not equals or name not in chosen:
            raise InvalidInputError(f"--set {change!r} must be method.name=value, for one of {', '.join(chosen)}")
        values[name][setting.replace("-", "_")] = value.strip()
    return {
        name: Planned(backend, method, _validated(method, values[name])) for name, (backend, method) in chosen.items()
    }


def _validated(method: Method[Any], values: dict[str, Any]) -> Settings:
    names = [field.name for field in fields(method.defaults)]
    if unknown := sorted(set(values) - set(names)):
        raise InvalidInputError(f"{method.name} has no setting {unknown[0]!r}; it has {', '.join(names)}")
    try:
        settings: Settings = TypeAdapter(type(method.defaults)).validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(f"{method.name}.{problem['loc'][0]}: {problem['msg']}") from None
    return settings
