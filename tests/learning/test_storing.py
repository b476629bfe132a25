import json
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from butfor.errors import ButforError
from butfor.learning import archives
from butfor.learning.registry import LEARNERS, learner_named
from butfor.learning.storing import INDEX, dumps, loads

rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=(400, 3)), rng.random(400) < 0.3]
Y = rng.random(400) < 1 / (1 + np.exp(1 - 2 * X[:, 0]))

OWN_LEARNER = """
from sklearn.naive_bayes import GaussianNB

class Bayes(GaussianNB):
    pass
"""


def final(name, x=X, **fields):
    learner = learner_named(name)
    fitted = learner.fit(learner.prepare(x), Y, learner.default(10), seed=1)
    return {"study": {}, "learner": name, "fitted": fitted} | fields


def assert_same_predictions(one, other, x=X):
    learner = learner_named(one["learner"])
    assert_array_equal(*(learner.predict(each["fitted"], 1.3 * x) for each in (one, other)))


@pytest.fixture
def own_learner(tmp_path, monkeypatch):
    """A stored model of a user's class, whose module has not been imported."""
    (tmp_path / "own_learner.py").write_text(OWN_LEARNER)
    monkeypatch.syspath_prepend(tmp_path)
    model = final("own_learner.Bayes")
    content = dumps([model])
    del sys.modules["own_learner"]
    yield model, content
    sys.modules.pop("own_learner", None)


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("name", [*LEARNERS, "sklearn.naive_bayes.GaussianNB"])
def test_a_stored_model_predicts_the_same_and_is_the_same_bytes_wherever_it_was(name, precision):
    x = X.astype(precision)
    model = final(name, x)
    content = dumps([model])
    (loaded,) = loads(content)
    assert_same_predictions(model, loaded, x)
    from_a_worker = pickle.loads(pickle.dumps(final(name, x)))
    assert dumps([from_a_worker]) == dumps([loaded]) == content


def test_a_forecasters_fields_keep_their_values_types_and_order():
    fit = {
        "encoder": {"z": np.float64(0.1), "a": 2},
        "models": {"xgboost": final("xgboost")["fitted"]},
    }
    given = {"study": {}, "final": fit, "refit": None, "scores": X[:, 0], "events": Y}
    (loaded,) = loads(dumps([given]))
    assert list(loaded["final"]["encoder"].items()) == [("z", 0.1), ("a", 2)]
    assert loaded["refit"] is None
    for name in ("scores", "events"):
        assert_array_equal(loaded[name], given[name], strict=True)
    assert loaded["final"]["models"]["xgboost"].save_raw() == fit["models"]["xgboost"].save_raw()


def test_a_users_learner_is_imported_only_with_trust(own_learner):
    model, content = own_learner
    with pytest.raises(ButforError, match=r"own_learner\.Bayes.*--trust-code"):
        loads(content)
    assert learner_named("own_learner.Bayes").default(10) == {}
    assert "own_learner" not in sys.modules
    assert_same_predictions(model, loads(content, trusted=True)[0])


@pytest.mark.parametrize("alias", ["sklearn.naive_bayes.GaussianNB", "logistic", "lightgbm"])
def test_a_users_learner_under_another_name_is_not_imported(own_learner, alias):
    files = archives.unzipped(own_learner[1])
    files[INDEX] = files[INDEX].replace(b"own_learner.Bayes", alias.encode())
    with pytest.raises(ButforError, match=r"--trust-code|damaged"):
        loads(archives.zipped(files))
    assert "own_learner" not in sys.modules


def test_a_users_forest_is_stored_as_the_same_bytes_each_time():
    one, other = (final("sklearn.ensemble.ExtraTreesClassifier") for _ in range(2))
    assert dumps([one]) == dumps([pickle.loads(pickle.dumps(other))])
    assert_same_predictions(one, loads(dumps([one]), trusted=True)[0])


def test_a_model_that_would_call_a_derived_function_needs_trust():
    study = {"derived": {"index": {"function": "indices.danger", "columns": ["wind"]}}}
    content = dumps([final("logistic", study=study)])
    with pytest.raises(ButforError, match=r"indices\.danger.*--trust-code"):
        loads(content)
    assert loads(content, trusted=True)[0]["study"] == study


def test_damaged_and_oversized_files_are_refused(monkeypatch):
    content = dumps([final("xgboost")])
    files = archives.unzipped(content)
    cut = files | {"fitted/0": files["fitted/0"][:200]}
    other = {INDEX: json.dumps([1]).encode()}
    for bad in (content[:-30], pickle.dumps([{}]), archives.zipped(cut), archives.zipped(other)):
        with pytest.raises(ButforError, match="damaged"):
            loads(bad)
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    with pytest.raises(ButforError, match="unpack to over"):
        loads(content)
