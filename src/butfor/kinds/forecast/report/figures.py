"""The report's figures. Each has a row or a panel for each design."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from sklearn.metrics import precision_recall_curve, roc_curve

from butfor.kinds.forecast.findings import ForecastFindings, View
from butfor.learning.metrics import calibration_by
from butfor.report.drawing import NARROW, WIDTH, new_figure, notice, panels, wrapped
from butfor.report.maps import frame_map
from butfor.report.names import BLUE, GREY, INK, PALE
from butfor.skill.baselines import COMBINED, model_label
from butfor.skill.figures import line_of, name_lines, skill_by_lead
from butfor.skill.report import METRIC_LABELS

RELIABILITY_BINS, PREDICTORS_SHOWN, POINTS_MAPPED = 10, 10, 5000


def skill(findings: ForecastFindings) -> Figure:
    views, models = findings.views, findings.evidence.scores["model"].unique().tolist()
    shown = [(view, metric) for view in views for metric in ("auc", "auc_pr")]
    titles = [_titled(METRIC_LABELS[metric], view) for view, metric in shown]
    figure, grid = panels(titles, height=0.19 * len(models) + 0.4, columns=2, sharey=True)
    for axes, (view, metric) in zip(grid, shown, strict=True):
        axes.axvline(0.5 if metric == "auc" else view.test["event"].mean(), color=GREY, lw=0.8)
        for row in view.own(findings.evidence.scores).query("metric == @metric").itertuples():
            place, colour = models.index(row.model), line_of(row.model)["color"]
            axes.plot([row.lower, row.upper], [place, place], color=colour)
            axes.plot(row.estimate, place, "D" if row.model == COMBINED else "o", color=colour)
        axes.set_yticks(range(len(models)), [wrapped(model_label(m), 30) for m in models])
        axes.set_ylim(len(models) - 0.5, -0.5)
        axes.grid(axis="x")
    return figure


def leads(findings: ForecastFindings) -> Figure:
    if not findings.settings.forecast.lead[1:]:
        return notice("The study has no list of leads to compare.")
    lead = {model.design: model.options.lead[0] for model in findings.forecasters}
    gains = findings.evidence.gains.query("metric == 'auc'")
    gains = gains.assign(lead=gains["design"].map(lead))
    # The forecast's own line is for the same days as the best baseline's.
    best = gains.drop_duplicates("design")
    own = best.assign(model=COMBINED, estimate=best["learner_score"])
    others = gains.assign(model=gains["baseline"], estimate=gains["baseline_score"])
    return skill_by_lead(pd.concat([own, others.query("model != 'base_rate'")]), best, "AUC")


def value(findings: ForecastFindings) -> Figure:
    views = findings.views
    if views[0].model.scale == "over-sampled":
        return notice("The value of the forecast cannot be told without the real rate of events.")
    width, titles = WIDTH if views[1:] else NARROW, [view.title for view in views]
    shown = findings.value[findings.value["model"].isin(_rivals(findings))]
    figure, grid = panels(titles, height=2.1, width=width, sharey=True)
    for axes, view in zip(grid, views, strict=True):
        for model, rows in view.own(shown).groupby("model", sort=False):
            axes.semilogx(rows["cost_ratio"], rows["value"], **line_of(model))
        axes.axvline(view.model.cost_ratio, color=PALE, zorder=0)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set(xlabel="False alarms that one miss is worth", ylabel="Cost saved")
        axes.set_ylim(-0.1, max(0.2, 1.1 * findings.value["value"].max()))
    name_lines(figure, _rivals(findings))
    return figure


def curves(findings: ForecastFindings) -> Figure:
    views, kinds = findings.views, ["ROC", "PR curve", "Reliability"]
    figure, grid = panels([_titled(k, view) for view in views for k in kinds], height=2.4)
    models = _rivals(findings)
    for number, view in enumerate(views):
        roc, precision, reliability = grid[3 * number : 3 * number + 3]
        for model, values in view.predictions.filter(models).items():
            scores, line = values.dropna(), line_of(model)
            events = view.test["event"][scores.index]
            roc.plot(*roc_curve(events, scores)[:2], **line)
            precisions, recalls, _ = precision_recall_curve(events, scores, drop_intermediate=True)
            # The last point is a convention, and not a threshold's.
            precision.step(recalls, np.r_[precisions[:-1], precisions[-2]], where="post", **line)
            # By rank, so that tied scores share a bin.
            bins = np.ceil(RELIABILITY_BINS * scores.rank(pct=True))
            table = calibration_by(bins, events.to_numpy(), scores.to_numpy())
            reliability.plot(table["mean_probability"], table["event_rate"], marker=".", **line)
        roc.set(xlabel="Share of non-events alarmed", ylabel="Share of events caught")
        precision.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.03))
        reliability.axline((0, 0), slope=1, color=PALE, zorder=0)
        reliability.set(xlabel=f"Mean {view.unit}", ylabel="Share of events")
    name_lines(figure, models)
    return figure


def importance(findings: ForecastFindings) -> Figure:
    views = findings.views
    width, titles = WIDTH if views[1:] else NARROW, [view.title for view in views]
    figure, grid = panels(titles, height=0.2 * PREDICTORS_SHOWN + 0.4, columns=2, width=width)
    for axes, view in zip(grid, views, strict=True):
        top = view.own(findings.evidence.importance).head(PREDICTORS_SHOWN)
        names = [wrapped(view.words.name(each).replace("_", " "), 30) for each in top["predictor"]]
        axes.barh(
            range(len(top)), top["auc_lost"], 0.65, xerr=top["spread"], color=BLUE, ecolor=INK
        )
        axes.set_yticks(range(len(top)), names)
        axes.set(xlabel="AUC lost", ylim=(len(top) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=4)
    return figure


def places(findings: ForecastFindings) -> Figure:
    views, cases = findings.views, findings.rows.cases
    if "latitude" not in cases:
        return notice("The study names no coordinates, so there is no map.")
    figure = new_figure(3.5 * len(views))
    east, north = ((cases[n].min() - 0.5, cases[n].max() + 0.5) for n in ("longitude", "latitude"))
    most = max(view.predictions[COMBINED].quantile(0.995) for view in views)
    scale = {"vmin": 0, "vmax": most, "s": 9, "linewidths": 0}
    for pair, view in zip(figure.subplots(len(views), 2, squeeze=False), views, strict=True):
        rows = view.test.assign(score=view.predictions[COMBINED])
        for axes, is_event in zip(pair, (True, False), strict=True):
            own = rows[rows["event"] == is_event]
            own = own.iloc[:: 1 + len(own) // POINTS_MAPPED].sort_values("score")
            dots = axes.scatter(own["longitude"], own["latitude"], c=own["score"], **scale)
            axes.set_title(_titled("Events" if is_event else "Non-events", view))
            frame_map(axes, east, north)
        label = f"The forecast's {view.unit}"
        figure.colorbar(dots, ax=pair, label=label, shrink=0.7, extend="max")
    return figure


def _rivals(findings: ForecastFindings) -> list[str]:
    """The forecast, and the two hardest baselines of each design."""
    gains = findings.evidence.gains.query("metric == 'auc' and baseline != 'base_rate'")
    return [COMBINED, *gains.groupby("design").head(2)["baseline"].unique()]


def _titled(title: str, view: View) -> str:
    short = view.model.design if view.against else view.title
    return f"{title} ({short})" if view.findings.forecasters[1:] else title
