import subprocess
import sys

import pandas as pd

import generated
from butfor import api


def test_a_data_frame_gives_the_pipelines_numbers_and_a_report(finished, tmp_path):
    table = generated.fires()
    result = api.attribute(table, generated.study(), **generated.SMALL, candidates=3, replicates=2)
    assert result.results["worlds"] == finished.results()["worlds"]
    assert "Generated fires" in result.write_report(tmp_path).read_text(encoding="utf-8")
    pd.testing.assert_frame_equal(table, generated.fires())


def test_importing_it_leaves_the_callers_logging_alone():
    code = "import logging, butfor.api; exit(bool(logging.getLogger().handlers))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
