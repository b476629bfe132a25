import html
import re
from dataclasses import replace
from math import inf, nan

import pytest

from butfor.kinds.impacts.report.exhibits import estimates, trust
from butfor.kinds.impacts.report.figures import FIGURES
from butfor.kinds.impacts.report.opening import cards
from butfor.kinds.impacts.report.page import render_page
from report_cases import HISTORY, MATH, PROVENANCE, SCRIPT, bare, usual, with_ratio, with_replicates


def page_of(findings, provenance=PROVENANCE):
    return render_page(findings, provenance, **{name: name.encode() for name in FIGURES})


def section(page, name):
    """Its text, as a reader sees it."""
    markup = re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


@pytest.fixture(scope="module")
def page():
    findings = with_ratio(usual(), "past", 1.25, 1.11, 1.43)
    return page_of(with_ratio(findings, "furnace", 7.77, 6.66, 8.88, verdict="unsupported"))


def test_the_opening_gives_the_finding_and_its_conditions(page):
    opening = section(page, "finding")
    assert (
        f"The event is 1.25 times as likely in the observed world as in the {MATH} world "
        "(95% interval: 1.11 to 1.43)." in opening
    )
    assert "Water vapour fixed 1.25" in opening
    assert "Relative humidity fixed 1.25" in opening
    assert "gives no source for this warming" in opening
    assert "gives no range" not in opening
    assert "Held fixed wind, fuel. Also" in opening
    assert "4 variants" in opening


def test_the_opening_withholds_an_unsupported_number_that_the_tables_keep(page):
    opening = section(page, "finding")
    assert not re.search(r"7\.77|6\.66|8\.88|87%", opening)
    assert all(reason in opening for reason in usual().verdicts.reasons("furnace"))
    assert "7.77 6.66 to 8.88" in section(page, "learners")


def test_the_page_is_self_contained_and_users_text_stays_text(page):
    assert "<script" not in page
    assert SCRIPT in section(page, "appendix")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    anchors = {f"#{name}" for name in re.findall(r' id="([^"]*)"', page)}
    assert all(address.startswith("data:") or address in anchors for address in addresses)
    assert not re.search(r"url\(|@import", page)


def test_the_appendix_closes_the_page_and_accounts_for_the_data(page):
    appendix = section(page, "appendix")
    assert re.findall(r'<section id="(\w+)"', page)[-1] == "appendix"
    for fact in [
        "ab" * 32,
        "cd" * 32,
        "kedro run",
        "Left out: no temperature10",
        "no legal opinion",
    ]:
        assert fact in appendix
    assert "Levels concentrated in one block" in appendix
    assert "conditional on a fire having started" in appendix


def test_every_figure_is_on_the_page_and_failed_fits_are_counted():
    failure = {"truth": "threshold", "replicate": 25, "learner": "logistic", "failure": SCRIPT}
    page = page_of(with_replicates(usual(), 25, failures=[failure]))
    assert len(set(re.findall(r'<img src="([^"]*)"', page))) == len(
        FIGURES.keys() - {"levels", "map"}
    )
    assert "1 fit failed" in section(page, "simulation")
    assert "too few" not in section(page, "simulation")


def test_few_replicates_and_the_history_are_disclosed(page):
    assert "too few to conclude anything" in section(page, "simulation")
    assert "7 runs" in section(page, "claims")
    assert "1.01 to 3.21" in section(page, "claims")
    altered = page_of(
        bare(), replace(PROVENANCE, history=replace(HISTORY, gaps=("A line is gone.",)))
    )
    assert "has been altered" in section(altered, "finding")
    assert "altered" not in section(page, "finding")


def test_a_bare_study_claims_nothing_that_it_lacks():
    page = page_of(bare(), replace(PROVENANCE, history=None))
    assert "no ledger is kept" in section(page, "claims")
    assert "declares no temperature" in section(page, "shift")
    assert not re.search(r"vapour|fires? |central warming", section(page, "finding"))
    assert 'id="outside"' not in page
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'src="[^"]*"', "", page))


@pytest.mark.parametrize(
    ("ratio", "conclusion", "sentence", "against_1", "against_2"),
    [
        ((3, 2.5, 4), "is higher", "3.00 times as likely", "above 1", "above 2"),
        ((0.8, 0.7, 0.9), "is lower", "0.80 times as likely", "below 1", "below 2"),
        ((1.3, 0.9, 2), "do not show", "0.90 to 2.00", "includes 1", "includes 2"),
        ((1, 1, 1), "no difference", "1.00 times as likely", "includes 1", "below 2"),
        ((inf, 1.5, inf), "is higher", "world is unbounded", "above 1", "includes 2"),
        ((nan, nan, nan), "do not show", "world is undefined", "undefined", "undefined"),
    ],
)
def test_the_words_follow_the_interval(ratio, conclusion, sentence, against_1, against_2):
    findings = with_ratio(usual(), "past", *ratio)
    answer = cards(findings)[0].answer
    assert conclusion in answer.conclusion
    assert sentence in answer.sentence
    past, furnace = estimates.thresholds(findings).filter(like="Against").to_numpy()
    assert [cell.splitlines()[0] for cell in past] == [against_1, against_2]
    assert list(furnace) == ["not compared"] * 2


def test_the_warmer_worlds_risk_comes_first():
    past, future = cards(with_ratio(usual(), "furnace", 2, 1.5, 3))
    for card in (past, future):
        warmer, cooler = re.search(r"is (\S+)% against (\S+)%", card.answer.details[0]).groups()
        assert float(warmer) > float(cooler)
    assert f"in the {SCRIPT} world as in the observed world" in future.answer.sentence


def test_a_direction_that_other_assumptions_lose_is_flagged():
    findings = with_ratio(usual(), "past", 1.25, 1.11, 1.43)
    assert "direction" not in cards(findings)[0].answer.sentence
    wider = replace(
        findings.claims, physical_range=findings.claims.physical_range.assign(lower=0.9)
    )
    assert "not even the direction" in cards(replace(findings, claims=wider))[0].answer.sentence


def test_each_check_is_listed_once_for_all_worlds_or_once_for_each():
    worlds = trust.checks(usual()).groupby("Check")["World"].agg(list)
    assert set(worlds.index) == set(usual().verdicts.checks.query("subject == 'headline'")["title"])
    assert worlds["Enough events"] == ["Every world"]
    assert worlds["Distribution shift"] == [f"Observed vs {MATH}", f"{SCRIPT} vs observed"]
