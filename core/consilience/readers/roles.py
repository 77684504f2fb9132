"""A user's table of the roles of kinds and relations."""

from pathlib import Path

from consilience.graph.schema import KindRole, RelationRole
from consilience.readers.tables import read_table
from consilience.readers.vocabulary import Vocabulary


def read_roles(path: Path) -> Vocabulary:
    table = read_table(path, {"name": "name|kind|relation", "role": "role"}, required=2)
    roles = [role.lower() for role in table.columns["role"].to_pylist()]
    for row, role in enumerate(roles):
        if role not in {*KindRole, *RelationRole}:
            choices = f"kinds take {', '.join(KindRole)}; relations take {', '.join(RelationRole)}"
            raise table.error(row, f"{role!r} is no role: {choices}")
    return Vocabulary(dict(zip(table.columns["name"].to_pylist(), roles, strict=True)))
