import numpy as np
import pytest

from butfor.climate.builtin import human_warming, regional_pattern, regions
from butfor.errors import ButforError


def test_human_warming_is_interpolated_and_extended():
    assert human_warming([1700, 2005, 2024, 2034]) == pytest.approx([-0.02, 0.86, 1.30, 1.55])
    with pytest.raises(ButforError, match="ends in 2034"):
        human_warming([2020, 2035])


def test_the_pattern_agrees_with_the_models_own_series():
    """33 models give 1.45 K for north-western North America in the Julys of 2006-2024."""
    pattern = regional_pattern("nwn")
    july = pattern.by_month[7] * pattern.past * human_warming(np.arange(2006, 2025)).mean()
    assert july == pytest.approx(1.45, abs=0.05)


def test_every_region_has_twelve_months_and_answers_to_its_name():
    assert len(regions()) == 44
    for acronym, name in regions().items():
        pattern = regional_pattern(name)
        assert pattern.region == acronym
        assert pattern.by_month.between(0.5, 4).sum() == 12
    with pytest.raises(ButforError, match="no IPCC reference region"):
        regional_pattern("Alberta")
