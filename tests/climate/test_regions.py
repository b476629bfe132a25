import pandas as pd
import pytest

from butfor.climate.regions import refuse_other_region
from butfor.errors import ButforError
from small_study import study

ATLAS = {"atlas": ".", "region": "WNA", "baseline": [2003, 2014], "period": [1850, 1900]}


def check(north, east, **changes):
    keys = {"coordinates": {"latitude": "n", "longitude": "e"}, "worlds": {"past": {}}} | changes
    stray = {"n": [north, north, 0, None], "e": [east, east, 1, None]}
    refuse_other_region(pd.DataFrame(stray, dtype=float), study(**keys))


@pytest.mark.parametrize(
    ("region", "north", "east"),
    [
        ("NWN", 56.7, -111.4),  # Fort McMurray
        ("NWN", 56.7, 248.6),
        ("Western North America", 32.7, -117.2),  # San Diego, just past the border
        ("RAR", 66, -175),  # Chukotka
        ("EAU", -33.9, 151.2),  # Sydney
    ],
)
def test_rows_in_or_near_their_region_pass(region, north, east):
    check(north, east, region=region)
    with pytest.raises(ButforError, match="most rows lie far outside"):
        check(north, east, region="WCE")


def test_the_message_names_the_rows_own_region():
    with pytest.raises(ButforError, match=r"that of 'SAS'.*Most lie in or near 'SAU'"):
        check(-37.8, 144.9, region="SAS")
    with pytest.raises(ButforError, match=r"that of 'WNA'.*near 'NWN'"):
        check(56.7, -111.4, worlds={"past": {"warming": ATLAS}})


def test_western_longitudes_need_their_sign():
    with pytest.raises(ButforError, match="had the other sign"):
        check(56.7, 111.4, region="NWN")
