from contextlib import chdir

from click.testing import CliRunner

import generated
from butfor.commands import main
from forging import edit


def butfor(folder, *arguments):
    with chdir(folder):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_one_event_gets_a_range(finished):
    row = finished.load("claims").row_claims.query("event and world == 'past'").iloc[0]
    shown = butfor(finished.root, "event", row["id"].lower(), "--env", "fires").output
    assert row["smallest"] < row["largest"]
    assert f"{row['smallest']:.2f} to {row['largest']:.2f}" in shown
    assert "No row in use" in butfor(finished.root, "event", "G1", "--env", "fires").output


def test_new_drafts_a_study_and_overwrites_nothing(tmp_path):
    generated.fires().to_csv(tmp_path / "My Fires.csv", index=False)
    assert butfor(tmp_path, "new", "work", "--table", "My Fires.csv").exit_code == 0
    mine = [tmp_path / "work/conf" / name / "parameters.yml" for name in ("my_fires", "alberta")]
    assert "FILL_IN" in mine[0].read_text()
    for path in mine:
        path.write_text("my work")
    assert "my_fires_2" in butfor(tmp_path, "new", "work", "--table", "My Fires.csv").output
    assert [path.read_text() for path in mine] == ["my work"] * 2

    generated.fires(seed=1).to_csv(tmp_path / "My Fires.csv", index=False)
    assert "exists and differs" in butfor(tmp_path, "new", "work", "--table", "My Fires.csv").output


def test_commands_outside_a_workspace_or_before_a_run_say_so(tmp_path, workspace):
    assert "butfor new DIR" in butfor(tmp_path, "audit").output
    assert "Run: kedro run" in butfor(workspace.root, "verify").output
    assert "Run: kedro run" in butfor(workspace.root, "ui").output


def test_one_event_is_not_answered_from_the_results_of_another_table(copied):
    edit(copied.root / "data/raw/fires.csv", "pine", "grass")
    done = copied.butfor("event", "F00001", "--env", "fires")
    assert done.exit_code == 1
    assert "data/raw/fires.csv was changed" in done.output
