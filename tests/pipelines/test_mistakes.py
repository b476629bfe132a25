"""A mistake in a study gets a few lines that name its cause."""

import pytest
from click import ClickException

import generated


@pytest.mark.parametrize(
    ("study", "settings", "message"),
    [
        ({"predictor": ["wind"]}, {}, "unknown key 'predictor'"),
        ({}, {"sead": 1}, "unknown key 'sead'"),
        ({}, {"effort": "fast"}, "effort"),
        ({}, {"learners": ["lightbgm"]}, "Unknown learner 'lightbgm'"),
        ({"predictors": ["temperature", "gust"], "categorical": []}, {}, "gust"),
        ({"event": {"column": "large", "above": 5}}, {}, "(?i)no (row|event)"),
        ({"block_years": 5}, {}, "Too few blocks"),
        ({"hazard": "precipitation"}, {}, "precipitation"),
        ({"worlds": {}}, {}, "worlds"),
        ({"worlds": {"../out": {"warming": 1}}}, {}, "names files"),
    ],
)
def test_mistakes_in_the_study_file(workspace, study, settings, message):
    workspace.add_fires(study=study, **settings)
    with pytest.raises(ClickException, match=message) as refusal:
        workspace.run()
    assert len(refusal.value.message.splitlines()) <= 4


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ("albreta", "no study file conf/albreta/parameters.yml. The studies are: alberta"),
        ("raw", "cannot name a study"),
        ("../conf/alberta", "cannot name a study"),
        ("california", "Where to get it: Hanley"),
        ("heatwave", "--pipeline heatwave"),
    ],
)
def test_studies_that_cannot_be_attributed(workspace, env, message):
    with pytest.raises(ClickException, match=message):
        workspace.run(env=env)


@pytest.mark.parametrize("text", ["study: [", "- a list", "seed: 1\nseed: 2", "just words"])
def test_a_file_that_is_no_yaml_mapping(workspace, text):
    workspace.add_fires()
    (workspace.root / "conf/fires/parameters.yml").write_text(text)
    with pytest.raises(ClickException, match=r"conf/fires/parameters\.yml"):
        workspace.run()


def test_an_unreadable_table_ends_the_command_without_a_traceback(workspace):
    workspace.add_fires(table=generated.fires().assign(temperature=-9999))
    process = workspace.start("kedro", "run", "--env", "fires", "--pipeline", "ingest")
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "-9999" in output
    assert len(output.splitlines()) <= 5, output
