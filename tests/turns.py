"""Test files run side by side, but a test that is marked `alone` has the machine to itself."""

import fcntl
import os

import pytest

FIRST = ("cluster", "workbench", "suite")
"""The slow ones, so that the workers finish together."""


def group(item):
    """What one worker runs in a row, because it shares fixtures."""
    if item.get_closest_marker("alone"):
        return "alone"
    return "cluster" if "cluster" in item.fixturenames else f"{item.path.parent.name}.{item.path.stem}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: (group(item) == "alone", [not group(item).startswith(own) for own in FIRST]))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    lock = os.open(item.config.rootpath / "tests", os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX if group(item) == "alone" else fcntl.LOCK_SH)
        return (yield)
    finally:
        os.close(lock)
