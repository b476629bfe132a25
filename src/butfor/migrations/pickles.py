"""The pickled models of format 1. A pickle can run any code, so it may name only what ours did."""

import io
import pickle
from pathlib import Path
from typing import Any

from butfor.errors import ButforError
from butfor.learning import storing

OURS = {
    *("builtins.bytearray", "collections.OrderedDict", "collections.defaultdict"),
    *("numpy.dtype", "numpy.ndarray", "numpy._core.numeric._frombuffer"),
    *("numpy._core.multiarray._reconstruct", "numpy._core.multiarray.scalar"),
    *("numpy.random._mt19937.MT19937", "numpy.random._pickle.__randomstate_ctor"),
    "numpy.random._pickle.__bit_generator_ctor",
    *("lightgbm.basic.Booster", "xgboost.core.Booster", "glum._glm.GeneralizedLinearRegressor"),
    *("glum._distribution.BinomialDistribution", "glum._link.LogitLink"),
    "sklearn.neural_network._multilayer_perceptron.MLPClassifier",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.preprocessing._label.LabelBinarizer",
}


def as_data(path: Path, shown: str, *, trusted: bool) -> bytes:
    class Wary(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if not trusted and f"{module}.{name}" not in OURS:
                raise ButforError(
                    f"Converting {shown} would run {module}.{name}.\n"
                    "If you made this workspace yourself, run: butfor upgrade --trust-code"
                )
            return super().find_class(module, name)

    try:
        return storing.dumps(Wary(io.BytesIO(path.read_bytes())).load())
    except (pickle.UnpicklingError, ImportError, AttributeError, LookupError, TypeError) as error:
        raise ButforError(
            f"{shown} cannot be converted ({error}).\nRestore the code that it needs, or delete it."
        ) from error
