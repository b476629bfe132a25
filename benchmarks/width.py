"""The width of Alberta's sampling interval beside the paper's, on the study's own predictors."""

import numpy as np

from alberta import alberta, made

if __name__ == "__main__":
    settings = alberta(candidates=1, study={"surrounding_days": False})
    (attribution,) = made(settings, "attribution")
    paper = attribution.estimates.query("estimator == 'paper'")
    ours, theirs = (
        np.log(table["risk_ratio_upper"] / table["risk_ratio_lower"])
        .groupby(table["scenario"])
        .mean()
        for table in (attribution.headline, paper)
    )
    for scenario in ("preindustrial", "preindustrial/vapour/central"):
        share = ours[scenario] / theirs[scenario]
        print(f"{scenario}: {ours[scenario]:.3f} against {theirs[scenario]:.3f}, or {share:.2f}")
