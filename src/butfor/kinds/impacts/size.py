"""The largest attribution, and the memory that one needs."""

from butfor import memory
from butfor.errors import ButforError
from butfor.study.events import Study

MAX_ROWS = 5_000_000
MAX_PREDICTORS = 100

_SCENARIOS = 9  # of a world: three humidities, by three sizes of warming


def check_width(study: Study) -> None:
    if len(study.predictors) > MAX_PREDICTORS:
        raise ButforError(
            f"The study has {len(study.predictors):,} predictors, and an attribution takes at most "
            f"{MAX_PREDICTORS}.\nKeep the weather, and whatever drives both it and the outcome."
        )


def check_length(study: Study, rows: int, *, learners: int = 1, candidates: int = 1) -> None:
    """By default for the least that a run could ask, so that this can be said at once."""
    if rows > MAX_ROWS:
        raise ButforError(
            f"The study has {rows:,} rows, and an attribution takes at most {MAX_ROWS:,}.\nKeep "
            "every event and a random share of the other rows, and give the whole table's share "
            "of events as `population_rate`. Or study one region at a time."
        )
    needed, present = bytes_needed(study, rows, learners, candidates), memory.total_bytes()
    if needed > present:
        raise ButforError(
            f"This study needs about {needed / 1e9:.1f} GB of memory, and may use "
            f"{present / 1e9:.1f} GB.\nGive it fewer rows (a sample, with `population_rate`), "
            "fewer `worlds` in one study, or fewer `predictors`, `learners` or `candidates`."
        )


def bytes_needed(study: Study, rows: int, learners: int, candidates: int) -> float:
    """With one worker. The constants are set by the peaks that `benchmarks/scale.py` measures."""
    scenarios = sum(1 if world.is_supplied else _SCENARIOS for world in study.worlds.values())
    of_row = 700 + 70 * len(study.predictors) + scenarios * (25 + 6 * learners)
    return 0.7e9 + rows * (of_row + 16 * learners * candidates * (1 + len(study.worlds)))
