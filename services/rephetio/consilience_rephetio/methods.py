"""The methods that the rephetio service offers."""

from consilience_rephetio.boosted import BOOSTED, MECHANISM
from consilience_rephetio.rephetio import REPHETIO

METHODS = (REPHETIO, BOOSTED, MECHANISM)
