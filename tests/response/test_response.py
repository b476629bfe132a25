import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from butfor.learning.families import EVENTS, QuasiPoisson
from butfor.response.model import Design, Term, fit
from butfor.response.terms import cross_basis, natural_spline, sparse_natural_spline, strata

ROWS = 1200
POISSON = QuasiPoisson(np.ones(ROWS))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_intercept(x, ridge):
    return Design.of(intercept=Term(np.ones((len(x), 1))), slopes=Term(x, ridge))


@pytest.mark.parametrize("rows", [ROWS, 60_000])
def test_a_logistic_fit_is_scikit_learns(rng, rows):
    x = rng.normal(size=(rows, 3))
    y = rng.random(rows) < EVENTS.mean(x @ [1, 0, -0.5] - 2)
    theirs = LogisticRegression(C=1 / 5, tol=1e-10).fit(x, y)
    ours = fit(with_intercept(x, 5), y, EVENTS)
    assert ours.coefficients == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-4)


def test_a_poisson_fit_is_scikit_learns_and_an_offset_takes_its_part(rng):
    x = rng.normal(size=(ROWS, 2))
    y = rng.poisson(np.exp(1 + x @ [0.3, -0.2]))
    theirs = PoissonRegressor(alpha=0, tol=1e-10).fit(x, y)
    ours = fit(with_intercept(x, 0), y, POISSON, offset=0.1 * x[:, 0])
    assert ours.coefficients[1:] == pytest.approx(theirs.coef_ - [0.1, 0], abs=1e-4)


def test_sparse_storage_changes_no_number(rng):
    x, more, y = rng.normal(size=(ROWS, 2)), rng.normal(size=(ROWS, 1)), rng.poisson(9, ROWS)
    time = sparse_natural_spline(np.arange(ROWS), np.linspace(0, ROWS, 12))
    sparse, dense = (
        fit(Design.of(x=Term(x), more=Term(more, 3), time=Term(each)), y, POISSON)
        for each in (time, time.toarray())
    )
    assert sparse.coefficients == pytest.approx(dense.coefficients)
    assert sparse.hessian == pytest.approx(dense.hessian)


def test_the_influences_of_clusters_and_of_rows_are_what_refitting_gives(rng):
    x, years = rng.normal(size=(ROWS, 2)), np.arange(ROWS) // 200
    y = rng.poisson(np.exp(3 + x[:, 0] * rng.normal(0.1, 0.02, 6)[years]))

    def slopes(rows, y=y):
        design = Design.of(x=Term(x[rows]), years=Term(strata(years[rows])))
        return fit(design, y[rows], POISSON.subset(rows))

    whole = slopes(years >= 0)
    lost = [whole.coefficients[:2] - slopes(years != each).coefficients[:2] for each in range(6)]
    # Each year has a leverage of about 1/6, of which half is allowed for.
    assert whole.cluster_influences("x", years) == pytest.approx(np.array(lost) * 10 / 11, abs=2e-4)
    moved = slopes(years >= 0, y + 5 * (np.arange(ROWS) == 7)).coefficients - whole.coefficients
    assert moved[0] == pytest.approx(5 * whole.influence_weights(np.eye(8)[0])[7], rel=0.02)


def test_a_fit_on_some_rows_is_the_fit_to_those_rows(rng):
    x = rng.normal(size=(ROWS, 2))
    y, kept = rng.poisson(np.exp(1 + x[:, 0] ** 2 / 4)), x[:, 0] < 1
    ours = fit(with_intercept(x, 1), y, POISSON).on(kept)
    plain = fit(with_intercept(x[kept], 1), y[kept], POISSON.subset(kept))
    assert ours.coefficients == pytest.approx(plain.coefficients, abs=1e-5)
    assert ours.variances[kept] == pytest.approx(plain.variances, rel=1e-4)
    assert not (ours.residuals[~kept].any() or ours.variances[~kept].any())


def test_natural_splines_are_scipys_and_straight_beyond_their_knots():
    knots, x = np.array([-3.0, 4, 15, 19, 29]), np.linspace(-3, 29, 50)
    theirs = CubicSpline(knots, np.eye(5), bc_type="natural")
    assert natural_spline(x, knots) == pytest.approx(theirs(x), abs=1e-10)
    assert natural_spline(np.array([33.0]), knots)[0] == pytest.approx(
        theirs(29) + 4 * theirs(29, 1)
    )
    sparse = sparse_natural_spline(x, knots).toarray()
    assert sparse @ np.linalg.lstsq(sparse, theirs(x))[0] == pytest.approx(theirs(x), abs=1e-10)


def test_a_cross_basis_by_hand():
    found = cross_basis(np.array([[1.0], [10], [100]]), lags=np.array([[1.0, 1], [0, 2]]))
    np.testing.assert_array_equal(found, [[np.nan, np.nan], [10, 12], [100, 120]])
