"""report.html."""

import math

from butfor.answers.interval import Interval
from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.report.tables import page_tables
from butfor.kinds.forecast.report.views import View, model_label, views_of
from butfor.kinds.forecast.scores import FEWEST_BLOCKS, RESAMPLES
from butfor.learning.conformal import rows_needed
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import count, level, span
from butfor.report.opening import Finding, Opening
from butfor.report.pages import Pages, render
from butfor.report.provenance import Provenance
from butfor.report.words import Words

PAIRS = 1000
PLAIN_REASONS = {
    "events": "The test years hold too few cases to show how the forecast does.",
    "calibration": "The forecast expects clearly more events, or fewer, than occurred.",
    "log_loss": "A simple rule gives better chances than the forecast does.",
    "skill": "The forecast is not shown to beat a simple rule that knows no weather.",
    "scale": "The table over-samples events, so the forecast overstates every risk.",
}
RULES = {
    "base_rate": "how common events are",
    "season": "the time of year",
    "location": "the place",
}
METHODS = (
    "The test in later years follows Jadouli and El Amrani (2024), arXiv:2411.06202. Weights for "
    "over-sampled events: Manski and Lerman (1977)."
)


def render_page(findings: ForecastFindings, provenance: Provenance, **figures: bytes) -> Pages:
    views = views_of(findings)
    return render(
        __package__,
        opening_of(findings),
        findings,
        provenance,
        figures,
        options=findings.settings.forecast.given(findings.settings.study),
        views=views,
        several=len(views) > 1,
        tables=page_tables(views),
        rows_needed=rows_needed,
        resamples=RESAMPLES,
    )


def opening_of(findings: ForecastFindings) -> Opening:
    words, views = Words(findings.settings.study), views_of(findings)
    lead, cutoff = views[0], views[0].forecaster.options.cutoff
    tested = (
        f"Of those used, the forecast learnt from the ones before {cutoff}, and was tested on the "
        f"other {len(lead.test):,}."
    )
    started = " It is conditional on a fire having started." * words.are_fires
    return Opening(
        kind="Forecast report",
        findings=[_finding(view, words, level(findings.settings.confidence)) for view in views],
        data=f"{words.account(lead.cases, lead.left_out)} {tested} {lead.description}",
        limits=[
            f"It says nothing about warming, nor about what causes these events.{started}",
            "It shows how well cases are ranked. It does not show that alarms would be worth their "
            "cost: where events are rare, most alarms can be false even so.",
            "It holds for the test years, and for conditions as the table records them. Other "
            "years or places may differ, and so may weather that has itself to be forecast.",
        ],
        citations={"Methods": [METHODS]},
    )


def _finding(view: View, words: Words, confidence: str) -> Finding:
    """AUC is a share of pairs. The gain is told as the difference of the two counts."""
    gain = view.gain("auc")
    knows = RULES.get(gain["baseline"]) or model_label(gain["baseline"])
    rule = f"a simple rule that knows only {knows}"
    known, own = (round(PAIRS * gain[score]) for score in ("baseline_score", "learner_score"))
    lower, upper = (PAIRS * gain[end] for end in ("lower", "upper"))
    limits = span(count(lower), count(upper))
    interval = f"The {confidence} interval of that gain runs from {limits}"
    interval += "." if lower > 0 else ", so it may be chance."
    if math.isnan(lower):
        limits = "no interval"
        interval = (
            f"The test falls in under {FEWEST_BLOCKS} weeks or clusters, too few for an interval."
        )
    other = Interval(own, max(0, known + lower), min(PAIRS, known + upper))
    counts = Frequencies(PAIRS, known, other, differ=lower > 0)
    title = f"Right choices among every {PAIRS:,} pairs"
    note = f"Guessing gets {PAIRS // 2} right."
    return Finding(
        subject=view.title,
        question=f"How well can {words.defined} be foreseen, in years that the forecast never saw?",
        verdict=view.verdict,
        checks=view.checks,
        plain=PLAIN_REASONS,
        answer=f"Asked {PAIRS:,} times to pick out {words.event} from a pair of {words.rows}, the "
        f"forecast is right {count(own - known)} more times than {rule}.",
        interval=interval,
        brief=f"{count(own - known)} more right choices in {PAIRS:,} pairs ({limits})",
        picture=None
        if math.isnan(lower)
        else Picture(counts, title, f"by {rule}", "by the forecast", note),
    )
