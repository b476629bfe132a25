"""The first page in a few lines of text, for a terminal and for `print`.

Lines are `Text`, so that rich reads no markup in users' names.
"""

import re

from rich.text import Text

from butfor.report.opening import Finding, Opening

MOST_FINDINGS = 6
VERDICT_STYLES = {"supported": "green", "caution": "yellow", "unsupported": "red"}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL_CHARACTERS.sub(" ", text), style=style)


def summary(opening: Opening, title: str) -> Text:
    """An unsupported finding gets its reasons in place of a number."""
    lead, *others = opening.findings
    lines = [plain(title, "bold"), *map(plain, opening.warnings), plain(lead.question)]
    if lead.is_withheld:
        lines.append(plain(lead.instead, "bold"))
    else:
        lines.append(plain(lead.answer, "bold") + plain(f" {lead.interval}"))
    said: set[str] = set()
    lines.append(plain("Verdict: ") + _verdict(lead, said))
    for other in others[: MOST_FINDINGS - 1]:
        answer = "" if other.is_withheld else f"{other.brief}; "
        lines.append(plain(f"{other.subject}: {answer}") + _verdict(other, said))
    if more := others[MOST_FINDINGS - 1 :]:
        lines.append(plain(f"The report has {len(more)} more."))
    return Text("\n").join(lines)


def _verdict(finding: Finding, said: set[str]) -> Text:
    """With the reasons that have not been `said`, which gains them."""
    new = [reason for reason in finding.reasons.values() if reason not in said]
    stop = ", as above." if len(new) < len(finding.reasons) else "."
    said.update(new)
    word = plain(finding.verdict, f"bold {VERDICT_STYLES[finding.verdict]}")
    return Text.assemble(word, plain(" ".join([stop, *new])))
