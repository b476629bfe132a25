import numpy as np
import pandas as pd
import pytest

from butfor.climate.fuel import equilibrium_moisture, shifted_moisture
from butfor.climate.humidity import dew_point, saturation_pressure, warmed_vapour
from butfor.climate.predictors import compass_point
from butfor.climate.rounding import unround
from butfor.tables.units import RelativeHumidity, Temperature

CELSIUS = Temperature(column="t", units="degC")


def test_saturation_pressure_matches_steam_tables():
    temperature = pd.Series([0.01, 20, 30, 40])
    pressure = saturation_pressure(temperature)
    assert pressure.tolist() == pytest.approx([0.6117, 2.339, 4.247, 7.385], rel=0.003)
    assert dew_point(pressure).tolist() == pytest.approx(temperature.tolist())


def test_cooling_caps_vapour_at_saturation():
    before, after = pd.Series([20.0, 20.0]), pd.Series([10.0, 10.0])
    vapour = warmed_vapour(pd.Series([1.0, 2.0]), before=before, after=after, share=0)
    assert vapour.tolist() == pytest.approx([1.0, 1.226], abs=0.001)


def test_equilibrium_moisture_by_hand():
    # At 50%: Ed = 13.417 + 0.074 and Ew = 11.757 + 0.067; 10 K more gives c = -1.794.
    moisture = equilibrium_moisture(pd.Series([21.1, 31.1]), pd.Series([50, 50]))
    assert moisture.tolist() == pytest.approx([12.657, 10.863], abs=0.002)


def test_fuel_stays_moist():
    shifted = shifted_moisture(pd.Series([10, 2, 0.5]), pd.Series([-3, -3, -3]))
    assert shifted.tolist() == [7, 1, 0.5]


def test_compass_points():
    points = compass_point(pd.Series([0, 44, 45, 180, 314, 315, 360, -90, -1, np.nan]))
    assert points[:8].str[0].str.cat() == "nneswnnw"
    assert points[8:].isna().all()


def whole_fahrenheit(true):
    return ((true * 1.8 + 32).round() - 32) / 1.8


RECORDINGS = {
    "whole degrees": lambda true: true.round(),
    "mixed precision": lambda true: true.round().where(true.index % 2 == 0, true.round(1)),
    "whole kelvins": lambda true: (true + 273.15).round() - 273.15,
    "whole degF": whole_fahrenheit,
    "whole degF, saved as tenths of degC": lambda true: whole_fahrenheit(true).round(1),
    "degF and degC stations": lambda true: true.round().where(
        true.index % 2 == 0, whole_fahrenheit(true)
    ),
}


@pytest.mark.parametrize("recording", RECORDINGS)
def test_unrounded_readings_do_not_betray_a_small_shift(recording):
    rng = np.random.default_rng(0)
    recorded = RECORDINGS[recording](pd.Series(rng.normal(18, 6, 100_000)))

    def distance(values):
        """Total variation from a copy 0.25 K warmer: 0.017 for the true values, plus noise."""
        bins = np.arange(-10.013, 46, 0.05)
        first, second = (np.histogram(each, bins)[0] for each in (values, values + 0.25))
        return np.abs(first - second).sum() / 2 / len(values)

    spread = unround(recorded, CELSIUS, rng)
    assert distance(recorded) > 0.7
    assert distance(spread) < 0.06
    assert (spread - recorded).abs().max() < 0.8


def test_smooth_readings_are_left_alone():
    rng = np.random.default_rng(0)
    values = pd.Series(rng.normal(18, 6, 2000))
    assert unround(values, CELSIUS, rng).equals(values)


def test_unrounded_humidity_stays_possible():
    rng = np.random.default_rng(0)
    values = pd.Series(rng.integers(0, 101, 2000).astype(float))
    spread = unround(values, RelativeHumidity(column="h", units="percent"), rng)
    assert spread.between(0, 100).all()
    assert spread.is_unique
