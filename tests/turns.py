"""Test files run side by side, but a test that puts services under deadlines has the machine to itself."""

import fcntl
import os

import pytest


def is_alone(item):
    return bool(item.get_closest_marker("alone")) or "cluster" in item.fixturenames


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slow folders go first, so that the workers finish together. One worker then takes those that run alone."""
    items.sort(key=lambda item: (is_alone(item), item.path.parent.name not in ("workbench", "suite")))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("alone" if is_alone(item) else item.path.stem))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    lock = os.open(item.config.rootpath / "tests", os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX if is_alone(item) else fcntl.LOCK_SH)
        return (yield)
    finally:
        os.close(lock)
