import json

from butfor.report.folder import write_report


def test_every_part_is_written_in_utf8(tmp_path):
    folder = tmp_path / "new" / "report"
    page = write_report(
        folder, page="20 °C", results={"format": 1}, tables={"a": "x\r\n"}, figures={"b": b"png"}
    )
    assert page == folder / "report.html"
    assert page.read_bytes() == "20 °C".encode()
    assert json.loads((folder / "results.json").read_text()) == {"format": 1}
    assert (folder / "tables/a.csv").read_bytes() == b"x\r\n"
    assert (folder / "figures/b.png").read_bytes() == b"png"
