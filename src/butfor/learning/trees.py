"""The three tree learners. Each bins its predictors once, and only swaps the outcomes."""

from math import comb
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import lightgbm
import numpy as np
import xgboost
from scipy.sparse import csr_array

from butfor.arrays import Floats, Integers, Outcomes
from butfor.learning.learner import Hyperparameters, RateLearner, Rates
from butfor.learning.leaves import Leaves, leaves_of

if TYPE_CHECKING:
    from optuna import Trial

BINS = 63
# The greatest chance that a node of a forest draws nothing but flags.
ONLY_FLAGS = 0.05

LIGHTGBM_FIXED = {
    "max_bin": BINS,
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
    # These two keep the bins valid for any seed and any leaf size.
    "data_random_seed": 0,
    "feature_pre_filter": False,
}
# A model is read once, however often it is asked.
_LEAVES = WeakKeyDictionary[lightgbm.Booster, Leaves | None]()


def _boosting_steps(trial: "Trial", trees: int) -> Hyperparameters:
    """Rounds and learning rate. Their product sets how far boosting goes, so that is drawn."""
    rounds = trial.suggest_int("rounds", max(1, trees // 3), trees)
    reach = trial.suggest_float("reach", 4, 14, log=True)
    return _steps(rounds, reach)


def _steps(rounds: int, reach: float) -> Hyperparameters:
    return {"n_estimators": rounds, "learning_rate": min(0.3, reach / rounds)}


class _LightGBMKernel(RateLearner):
    def prepare(self, x: Floats, weights: Floats | None = None) -> lightgbm.Dataset:
        return lightgbm.Dataset(x, weight=weights, params=LIGHTGBM_FIXED).construct()

    def _grow(self, binned: lightgbm.Dataset, y: Outcomes, settings: dict[str, Any]) -> Any:
        binned.set_label(y.astype(float))
        settings = LIGHTGBM_FIXED | settings
        rounds = settings.pop("n_estimators")
        # Keeping the booster skips a round trip through the model's text form.
        return lightgbm.train(settings, binned, rounds, keep_training_booster=True)

    def _predict(self, model: Any, x: Floats) -> Floats:
        if model not in _LEAVES:
            _LEAVES[model] = leaves_of(self.dump(model).decode())
        leaves = _LEAVES[model]
        return leaves.predict(x) if leaves else np.asarray(model.predict(x, num_threads=1))

    def dump(self, model: Any) -> bytes:
        """Up to the end of the trees: the notes after them vary with where the fit ran."""
        trees, end, _ = model.model_to_string().partition("end of trees\n")
        return str(trees + end).encode()

    def load(self, content: bytes) -> Any:
        try:
            return lightgbm.Booster(model_str=content.decode())
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(error) from error


class LightGBM(_LightGBMKernel):
    """Gradient boosting, leaf by leaf (Ke et al. 2017)."""

    def default(self, trees: int) -> Hyperparameters:
        shape = {"num_leaves": 8, "min_child_samples": 50, "colsample_bytree": 1.0}
        return _steps(min(trees, 50), 6) | shape | {"reg_lambda": 5.0}

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return _boosting_steps(trial, trees) | {
            "num_leaves": trial.suggest_int("num_leaves", 4, 32, log=True),
            "min_child_samples": trial.suggest_int("min_child_samples", 20, 200, log=True),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.5, 1),
            "reg_lambda": trial.suggest_float("reg_lambda", 1, 50, log=True),
        }

    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        loss: dict[str, Any] = {"objective": "binary"}
        if isinstance(y, Rates):
            prepared.set_weight(y.weights)
            # LightGBM would halve each step, where the ridge on leaves is guard enough.
            y, loss = y.values, {"objective": "poisson", "poisson_max_delta_step": 0.01}
        return self._grow(prepared, y, hyperparameters | loss | {"seed": seed})


class RandomForest(_LightGBMKernel):
    """A probability forest (Breiman 2001) on LightGBM's kernel.

    Under squared loss a split is chosen by Gini impurity, and a leaf holds its event rate. Each
    tree sees 63.2% of the rows, as many distinct ones as a bootstrap sample holds.
    """

    def default(self, trees: int) -> Hyperparameters:
        shape = {"num_leaves": 48, "min_child_samples": 10, "colsample_bynode": 0.3}
        return {"n_estimators": trees} | shape

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return {
            "n_estimators": trees,
            "num_leaves": trial.suggest_int("num_leaves", 16, 64, log=True),
            "min_child_samples": trial.suggest_int("min_child_samples", 5, 50, log=True),
            "colsample_bynode": trial.suggest_float("colsample_bynode", 0.2, 0.6),
        }

    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        if isinstance(y, Rates):
            prepared.set_weight(y.weights / y.weights.mean())
            y = y.values
        settings = hyperparameters | {"seed": seed}
        forest = {"objective": "l2", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.632}
        forest["colsample_bynode"] = max(settings["colsample_bynode"], _least_share(prepared))
        model = self._grow(prepared, y, settings | forest)
        if not all(model.get_leaf_output(tree, 0) for tree in range(model.num_trees())):
            _discount_unsplit(model, float(np.average(y, weights=prepared.get_weight())))
        return model


def _least_share(binned: lightgbm.Dataset) -> float:
    """Of the columns, for a node to draw.

    A flag may be too rare to split on, or used up. LightGBM then makes the node a leaf, where
    Breiman's forest would draw again, and that would flatten the response to the weather.
    """
    bins = np.array([binned.feature_num_bin(column) for column in range(binned.num_feature())])
    columns, flags = int((bins > 1).sum()), int(np.isin(bins, [2, 3]).sum())
    enough = (n for n in range(1, columns) if comb(flags, n) <= ONLY_FLAGS * comb(columns, n))
    return next(enough, columns) / columns if columns else 1


def _splits_by_tree(forest: lightgbm.Booster) -> Integers:
    so_far = [forest.feature_importance(iteration=n + 1).sum() for n in range(forest.num_trees())]
    return np.diff(so_far, prepend=0)


def _discount_unsplit(forest: lightgbm.Booster, event_rate: float) -> None:
    """Make the forest the mean of the trees that split or, if none does, the event rate.

    LightGBM counts an unsplit tree as predicting 0. The event rate would flatten the response.
    """
    splits = _splits_by_tree(forest)
    if splits.all():
        return
    for tree, count in enumerate(splits):
        for leaf in range(count + 1):
            rate = forest.get_leaf_output(tree, leaf)
            output = rate / np.mean(splits > 0) if splits.any() else event_rate
            forest.set_leaf_output(tree, leaf, output)


class XGBoost(RateLearner):
    """Gradient boosting, level by level (Chen and Guestrin 2016)."""

    def default(self, trees: int) -> Hyperparameters:
        shape = {"max_depth": 3, "min_child_weight": 1.0, "colsample_bytree": 1.0}
        return _steps(min(trees, 50), 7) | shape | {"reg_lambda": 5.0}

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return _boosting_steps(trial, trees) | {
            "max_depth": trial.suggest_int("max_depth", 2, 6),
            "min_child_weight": trial.suggest_float("min_child_weight", 0.5, 10, log=True),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.5, 1),
            "reg_lambda": trial.suggest_float("reg_lambda", 1, 50, log=True),
        }

    def prepare(self, x: Floats, weights: Floats | None = None) -> xgboost.QuantileDMatrix:
        options: dict[str, Any] = {"max_bin": BINS, "nthread": 1}
        edges = xgboost.QuantileDMatrix(_bin_edges(x), **options)
        # Most entries are the zeros of one-hot columns, and XGBoost skips what it takes as missing.
        return xgboost.QuantileDMatrix(csr_array(x), weight=weights, ref=edges, **options)

    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        loss: dict[str, Any] = {"objective": "binary:logistic"}
        if isinstance(y, Rates):
            prepared.set_weight(y.weights)
            # By default it too would halve each step.
            y, loss = y.values, {"objective": "count:poisson", "max_delta_step": 0}
        prepared.set_label(y)
        settings = hyperparameters | loss | {"seed": seed, "max_bin": BINS, "nthread": 1}
        rounds = settings.pop("n_estimators")
        return xgboost.train(settings, prepared, rounds)

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = model.inplace_predict(x, missing=0)
        return probabilities

    def dump(self, model: Any) -> bytes:
        return bytes(model.save_raw("json"))

    def load(self, content: bytes) -> Any:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(content))


def _bin_edges(x: Floats) -> Floats:
    """For each column, a floor and then the midpoints between its distinct quantiles.

    XGBoost's own edges lie on recorded values. With readings in whole degrees, it would take any
    cooling for a full degree, and a warming of under one degree for none.
    """
    edges = np.full((BINS, x.shape[1]), np.nan)
    places = np.linspace(0, len(x) - 1, BINS).round().astype(int)
    for column, values in enumerate(x.T):
        marks = np.unique(np.sort(values)[places])
        edges[: len(marks), column] = [marks[0] - 1, *(marks[:-1] + marks[1:]) / 2]
    return edges
