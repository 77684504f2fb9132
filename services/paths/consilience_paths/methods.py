"""The methods that the paths service offers."""

from consilience_paths.cbr import CBR
from consilience_paths.probcbr import PROBCBR

METHODS = (CBR, PROBCBR)
