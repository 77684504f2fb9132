"""Batches, search and the options for evidence, over gRPC."""

import asyncio

import pytest

from consilience.answers import Side
from consilience.client import AsyncClient
from consilience.errors import InvalidInputError, NotFoundError
from consilience.rows import frame

OPTIONS = [
    {"similarity": "drop", "max_length": 3, "avoid": "ADRB2"},
    {"similarity": "penalise", "through": ["ADRB1", "propranolol"], "fold": False},
    {"flags": [("mine", "sotalol", "hypertension"), ("mine", "nothing", "gout")]},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_the_server_and_the_bundle_give_the_same_evidence(suite, local, options):
    ranking = {"exclude": ["asthma"], "discount": 0.5, **options}
    served = suite.client.rank_diseases("sotalol", **ranking)
    assert (
        served
        == local.rank_diseases("sotalol", **ranking)
        != local.rank_diseases("sotalol", exclude="asthma", discount=0.5)
    )
    assert suite.client.explain("sotalol", "hypertension", **options) == local.explain(
        "sotalol", "hypertension", **options
    )
    assert (served.header.discount, served.header.similarity) == (0.5, options.get("similarity", "keep"))


@pytest.mark.parametrize("side", Side)
def test_a_batch_equals_its_single_calls(suite, local, side):
    names = local.bundle.catalog.axis(side).table["name"].to_pylist()[:7] * 2
    batch = list(suite.client.rank_batch(side, names, top=4))
    single = {Side.DRUG: local.rank_diseases, Side.DISEASE: local.rank_drugs}[side]
    assert batch == [single(name, top=4) for name in names] == list(local.rank_batch(side, names, top=4))

    table = frame(batch)
    assert list(table[f"{side}_name"][::4]) == names
    assert list(table["rank_rotate"][:4]) == [own.method_ranks["rotate"] for own in batch[0].candidates]
    assert table[:4].equals(batch[0].to_frame().astype(table.dtypes))


def test_a_batch_names_all_unknown_queries_before_it_answers_and_can_be_left_early(suite, local):
    for source in (suite.client, local):
        with pytest.raises(NotFoundError, match=r"'asprin'.*1 more unknown: 'nothing'"):
            next(source.stream_batch(Side.DRUG, ["sotalol", "asprin", "nothing"]))
        rankings = source.rank_batch(Side.DRUG, ["sotalol"] * 500)
        assert next(rankings).header.query.name == "sotalol"
        rankings.close()


def test_search(suite, local):
    assert suite.client.search("SOTALOL")[0] == local.search("SOTALOL")[0]
    assert [(own.node.name, own.exact) for own in suite.client.search("adrb", top=2)] == [
        ("ADRB1", False),
        ("ADRB2", False),
    ]
    assert {own.node.kind for own in suite.client.search("hyper", Side.DISEASE)} == {"Disease"}
    with pytest.raises(InvalidInputError, match="top must be between 1 and 100"):
        suite.client.search("a", top=0)


def test_the_async_client(suite, local):
    async def ask():
        async with AsyncClient(suite.services["ensemble"].address) as client:
            return await client.rank_batch(Side.DRUG, ["sotalol", "aspirin"]), await client.search("gout")

    assert asyncio.run(ask()) == (list(local.rank_batch(Side.DRUG, ["sotalol", "aspirin"])), local.search("gout"))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"similarity": "hide"}, InvalidInputError, "similarity must be one of keep, penalise, drop"),
        ({"max_length": 5}, InvalidInputError, "max_length must be between 2 and 4"),
        ({"through": "ADRB"}, NotFoundError, r"through: no node is called 'ADRB'.*ADRB1"),
        ({"only": []}, InvalidInputError, "only is empty"),
        ({"only": ["aspirin"]}, NotFoundError, "only: 'aspirin' is of kind Compound"),
        ({"flags": [("", "a", "b")]}, InvalidInputError, "a label must have"),
        ({"discount": 1, "policy": "union"}, InvalidInputError, "only to the learned policy"),
    ],
)
def test_a_bad_option_is_named(suite, local, options, error, message):
    for source in (suite.client, local):
        with pytest.raises(error, match=message):
            source.rank_diseases("sotalol", **options)
