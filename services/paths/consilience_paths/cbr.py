"""CBR: run the programs that lead similar drugs to their diseases, and count the paths."""

from functools import partial

from pydantic import PositiveInt

from consilience.methods import Method, Part, Settings, Training
from consilience_paths.cases import Cases
from consilience_paths.ranker import ProgramRanker


class CbrSettings(Settings):
    neighbours: PositiveInt = 10
    programs: PositiveInt = 25


def fit(training: Training, settings: CbrSettings) -> Part:
    cases = training.shared(Cases.collect)
    merit = cases.best_productive(cases.neighbour_votes(settings.neighbours), settings.programs)
    return Part({"merit": merit}, {"programs": cases.programs})


CBR = Method("cbr", CbrSettings(), fit, partial(ProgramRanker, name="cbr", weighted=False), explains=True)
