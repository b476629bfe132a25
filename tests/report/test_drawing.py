import io

import matplotlib
import numpy as np
import pytest
from PIL import Image

from butfor.report.drawing import learner_keys, legend, panels, png
from butfor.report.names import LEARNERS, colour_of
from butfor.report.pages import Drawn
from report_cases import MATH


def four_panels():
    figure, grid = panels([MATH, "b", "c", "d " * 200], height=1.5)
    grid[0].bar([0], [1], color=colour_of("xgboost"))
    legend(figure, learner_keys(["lightgbm", MATH]))
    return figure


def test_a_figure_is_the_same_whatever_the_users_style():
    plain = png(four_panels)
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        assert png(four_panels) == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_the_palette_keeps_a_white_ground_and_a_learners_colour():
    pixels = np.asarray(Image.open(io.BytesIO(png(four_panels))).convert("RGB"), dtype=int)
    colours, counts = np.unique(pixels.reshape(-1, 3), axis=0, return_counts=True)
    ground, bar = colours[np.argsort(-counts)[:2]]
    assert list(ground) == [255, 255, 255]
    assert abs(bar - [0xE6, 0x9F, 0x00]).max() <= 2


def test_no_learner_shares_a_colour_with_one_of_ours():
    ours = {colour_of(name) for name in LEARNERS}
    assert len(ours) == len(LEARNERS)
    assert not ours & {colour_of(f"package.Classifier{n}") for n in range(50)}


@pytest.mark.filterwarnings("error::UserWarning")  # which is how matplotlib tells of an empty box
def test_a_name_that_the_font_lacks_gets_a_key():
    def named():
        figure, (axes,) = panels(["Observed vs 工业化前"], height=1.5)
        axes.set_yticks([0, 1, 2], ["غابة", "Пожар", "工业化前"])
        return figure

    drawn = Drawn.of(png(named))
    assert sorted(drawn.key.values()) == ["工业化前"]
    assert "Observed vs 工业化前" in drawn.description
