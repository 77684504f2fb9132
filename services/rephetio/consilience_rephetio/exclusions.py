"""Mayers' rules for leaving out the metapaths that only say "something similar is treated", written in roles."""

from consilience.graph.schema import RelationRole, Schema, Step
from consilience.metapaths.listing import Metapath, node_kinds

_THERAPEUTIC = {RelationRole.TREATS, RelationRole.RELIEVES, RelationRole.MARKS}
_CAUSAL = {RelationRole.ACTS, RelationRole.HARMS, RelationRole.TREATS, RelationRole.RELIEVES}


def is_excluded(schema: Schema, metapath: Metapath) -> bool:
    kinds = node_kinds(schema, metapath)
    drugs = [place for place, kind in enumerate(kinds) if kind in schema.drug_kinds]
    if len(drugs) > 2 or sum(kind in schema.disease_kinds for kind in kinds) > 1 or _therapeutic(schema, metapath[0]):
        return True
    if len(drugs) == 1:
        return False
    # A second drug must be something that the first one acts on, not one that merely shares its effects.
    between = metapath[: drugs[1]]
    if not any(_causal(schema, step) and not step & 1 for step in between):
        return True
    if _causal(schema, between[-1]) and between[-1] & 1:
        return True
    associated = schema.edge(between[-1]).role is RelationRole.ASSOCIATES
    return associated and drugs[1] == len(metapath) - 1 and _therapeutic(schema, metapath[-1])


def _therapeutic(schema: Schema, step: Step) -> bool:
    return step in schema.targets or schema.edge(step).role in _THERAPEUTIC


def _causal(schema: Schema, step: Step) -> bool:
    return schema.edge(step).role in _CAUSAL
