import re
from dataclasses import replace
from math import inf, nan

import pytest

from butfor.kinds import kind_named
from butfor.kinds.impacts.report.exhibits import evidence
from butfor.kinds.impacts.report.opening import opening_of
from butfor.kinds.impacts.verdict import measure_simulation
from butfor.report.terms import TERMS, terms_in
from butfor.report.words import capital
from report_cases import (
    HISTORY,
    MATH,
    PROVENANCE,
    SCRIPT,
    bare,
    drawn,
    page_of,
    section,
    text_of,
    usual,
    with_ratio,
    with_replicates,
    worded,
)


def both_worlds():
    findings = with_ratio(usual(), "past", 1.25, 1.11, 1.43)
    return with_ratio(findings, "furnace", 7.77, 6.66, 8.88, verdict="unsupported")


@pytest.fixture(scope="module")
def page():
    return page_of(both_worlds())


def test_the_first_page_is_in_the_studys_words():
    page = page_of(worded(both_worlds()))
    first = section(page, "finding")
    for said in [
        "How much did warming change the chance of a large fire?",
        f"A large fire is 1.25 times as likely in the observed world as in the world “{MATH}” "
        "(1.5 °C cooler). The 95% interval runs from 1.11 to 1.43,",
        "Large fires among every",
        "10 with no heat of the day",
        "It takes each fire's start as given",
        "It holds wind speed, fuel and",
        "gives no source for this warming",
        "one of 4 analyses",
    ]:
        assert said in first
    assert terms_in(first) == ["interval"]
    assert "DataA forest service LicenceCC0" in section(page, "sources")


def test_a_study_without_words_reads_sensibly_and_says_what_it_lacks(page):
    first = section(page, "finding")
    assert "the chance of an event (large is yes)?" in first
    assert "It takes each fire's start as given" in first
    assert "does not say where its data come from" in first
    assert "gives no licence" in section(page, "sources")


def test_an_unsupported_world_has_no_number_before_the_later_tables(page):
    for part in ("finding", "answers"):
        assert not re.search(r"7\.77|6\.66|8\.88|87\.1%", section(page, part))
    assert "unlike the weather that the models learnt from" in section(page, "finding")
    assert "7.77 6.66 to 8.88" in section(page, "learners")
    leading = page_of(with_ratio(usual(), "past", 7.77, 6.66, 8.88, verdict="unsupported"))
    assert "7.77" not in section(leading, "finding")
    assert "<svg" not in leading
    assert "<svg" in page


def test_each_reason_links_to_its_own_check_and_objections_come_first(page):
    first = page.partition('id="finding"')[2].partition("</section>")[0]
    links = dict(re.findall(r'<a href="#(check-[^"]+)">(.*?)</a>', first))
    assert "unlike the weather" in links["check-2-shift"]
    assert all(f'<tr id="{anchor}">' in page for anchor in links)
    statuses = re.findall(r'<tr id="check-1-.*?class="badge ([\w-]+)"', page)
    assert statuses.index("supported") > max(n for n, s in enumerate(statuses) if s == "caution")


def test_the_page_is_self_contained_and_users_text_stays_text(page):
    assert "<script" not in page
    assert SCRIPT in section(page, "data")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(anchors) == len(set(anchors))
    inside = [each for each in addresses if not each.startswith(("data:", "https://"))]
    assert {each.partition("#")[2] for each in inside} <= {*anchors, ""}
    assert "https://arxiv.org/abs/2511.19039" in addresses
    assert not re.search(r"url\(|@import", page)


def test_every_term_is_defined_once_right_after_its_first_use(page):
    unread = r"<nav.*?</nav>|<h2>Sources.*?</dl>|<(h\d|code)>.*?</\1>"
    body = re.sub(unread, "", page.partition("<main>")[2].partition("</main>")[0], flags=re.S)
    pieces, known = re.split(r'(<ul class="terms">.*?</ul>)', body), {"interval"}
    for prose, definitions in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        new = terms_in(text_of(prose.replace("<", " <")), known)
        assert all(f"{capital(term)}: {TERMS[term]}" in text_of(definitions) for term in new)
        known.update(new)
    assert {"learner", "risk ratio (RR)", "proxy-A distance"} < known
    assert max(map(body.count, re.findall("<dfn>.*?</dfn>", body))) == 1


def test_one_label_means_one_thing(page):
    assert "It leaves out paper_full_fit, model, ppi and" in section(page, "learners")
    assert not re.search(r"\d K\b|\(K\)", text_of(page))


def test_the_record_and_the_data_are_accounted_for(page):
    assert all(fact in section(page, "reproduction") for fact in ("ab" * 32, "butfor verify --env"))
    assert "Left out: no temperature10" in section(page, "data")
    assert "Levels concentrated in one block" in section(page, "data")


def test_every_figure_is_on_the_page_and_failed_fits_are_counted():
    failure = {"truth": "threshold", "replicate": 25, "learner": "logistic", "failure": SCRIPT}
    page = page_of(with_replicates(usual(), 25, failures=[failure]))
    assert page.count("<img ") == len(drawn(bare).keys() - {"levels"})
    assert "1 fit failed" in section(page, "simulation")
    assert "too few" not in section(page, "simulation")


def test_few_replicates_and_the_history_are_disclosed(page):
    assert "too few to conclude anything" in section(page, "simulation")
    assert "7 runs" in section(page, "disclosure")
    assert "1.011 to 3.21" in section(page, "disclosure")
    gone = replace(PROVENANCE, history=replace(HISTORY, gaps=("A line is gone.",)))
    assert "A line is gone" in section(page_of(bare(), gone), "finding")
    assert "has gaps" not in section(page, "finding")


def test_a_bare_study_claims_nothing_that_it_lacks():
    page = "".join(
        kind_named("impacts").report.page(bare(), replace(PROVENANCE, history=None), **drawn(bare))
    )
    assert "no ledger is kept" in section(page, "disclosure")
    assert "declares no temperature" in section(page, "shift")
    assert not re.search(r"vapour|fires? |°C", section(page, "finding"))
    assert 'id="outside"' not in page
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'src="[^"]*"', "", page))


@pytest.mark.parametrize(
    ("ratio", "answer", "interval", "against_1", "against_2"),
    [
        ((3, 2.5, 4), "3.00 times as likely", "is an increase", "above 1", "above 2"),
        ((0.8, 0.7, 0.9), "0.80 times as likely", "is a decrease", "below 1", "below 2"),
        (
            (1.3, 0.9, 2),
            "do not show",
            "0.90 to 2.00, which includes no",
            "includes 1",
            "includes 2",
        ),
        ((1, 1, 1), "do not show", "no difference", "includes 1", "below 2"),
        ((inf, 1.5, inf), "at least 1.50 times", "no upper one", "above 1", "includes 2"),
        ((nan, nan, nan), "do not show", "", "undefined", "undefined"),
    ],
)
def test_the_words_follow_the_interval(ratio, answer, interval, against_1, against_2):
    findings = with_ratio(usual(), "past", *ratio)
    lead = opening_of(findings).findings[0]
    assert answer in lead.answer
    assert interval in lead.interval
    past, furnace = evidence.thresholds(findings).filter(like="Against").to_numpy()
    assert [cell.splitlines()[0] for cell in past] == [against_1, against_2]
    assert list(furnace) == ["not compared"] * 2


def test_the_warmer_world_comes_first_and_has_the_more_events():
    past, future = opening_of(with_ratio(both_worlds(), "furnace", 2, 1.5, 3)).findings
    assert "(19.0\N{NO-BREAK SPACE}°C warmer) as in the observed world" in future.answer
    for finding, ratio in [(past, 1 / 1.25), (future, 2)]:
        counts = finding.picture.counts
        assert counts.other.estimate / counts.known == pytest.approx(ratio, rel=0.003)
        assert counts.known / counts.per == pytest.approx(
            usual().observations.cases["event"].mean(), abs=0.5 / counts.per
        )


def test_a_direction_that_other_assumptions_lose_is_flagged():
    findings = both_worlds()
    assert "direction" not in opening_of(findings).findings[0].interval
    wider = replace(
        findings.claims, physical_range=findings.claims.physical_range.assign(lower=0.9)
    )
    lead = opening_of(replace(findings, claims=wider)).findings[0]
    assert "not even the direction" in lead.interval


def test_each_check_quotes_a_figure_that_the_tables_show():
    findings = with_replicates(usual(), 20)
    checks, page = findings.verdicts.checks_of("past").set_index("check"), page_of(findings)
    assert checks.loc["range", "value_text"] in section(page, "shift")
    assert checks.loc["confounding", "value_text"] in section(page, "doubts")
    error = measure_simulation("past", findings.simulation, 0.95)["simulated_error"]
    assert f"{error:.2g}" in section(page, "simulation")
    assert "No learner" in section(page, "learners")


def test_a_small_change_is_told_as_a_percentage():
    lead = opening_of(with_ratio(usual(), "past", 0.99911, 0.9985, 0.9996)).findings[0]
    assert "0.089% less likely in the observed world than in" in lead.answer
    assert "0.15% less likely to 0.040% less likely" in lead.interval
