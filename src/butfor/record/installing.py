"""How to get the software that made a result, without taking any of it from the sender."""

import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution

from packaging.requirements import Requirement

from butfor import __version__
from butfor.record.stored import StoredRun

REQUIREMENTS = "requirements.txt"
PIN = re.compile(r"([\w.-]+)==([\w.+!]+)")


def steps(stored: StoredRun) -> str:
    """As constraints, the pins choose versions, and cannot add a package."""
    software, own = stored.making.software, stored.entry()
    release, python, source = (plain_word(software.get(n)) for n in ("butfor", "python", "source"))
    commit = own and own.cited.get("commits", {}).get("butfor")
    which = f"commit {plain_word(commit)}" if commit else "that release"
    refit = " --refit" if release == "0.2.0" else ""
    return f"""\
1. Clone butfor {release} from its makers, never from the sender, and check out {which}.
2. Unzip {REQUIREMENTS} from the bundle, and with Python {python} run:
     python -m venv then
     then/bin/pip install --constraint {REQUIREMENTS} PATH/TO/THE/CLONE
3. Run: then/bin/butfor verify{refit} BUNDLE
If that butfor has other source than {source[:12]}, the sender had changed it. Ask for the
changes, and read them before you run them."""


def plain_word(claimed: object) -> str:
    """The sender wrote it, and the receiver may paste it into a shell."""
    return re.sub(r"[^\w.+-]", "_", str(claimed or "none"))[:64]


def requirements(software: Mapping[str, str]) -> str:
    """All that butfor needs, as installed here. The run's own versions take precedence."""
    pins = "".join(f"{n}=={software.get(n, version)}\n" for n, version in _installed().items())
    return _heading(software) + pins


def requirement_faults(text: str, software: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Its faults, and the packages in it that only the sender's other software may have needed."""
    lines, here = text.removeprefix(_heading(software)).splitlines(), _installed()
    pins = {pin[1]: pin[2] for pin in map(PIN.fullmatch, lines) if pin}
    wrong = [line for line in lines if not PIN.fullmatch(line)]
    wrong += [f"{n}=={v}" for n, v in pins.items() if software.get(n, v) != v]
    added = [name for name in pins if name not in here]
    if here.items() <= pins.items() and software.get("butfor") == __version__:
        wrong, added = wrong + added, []
    return [f"{REQUIREMENTS} has {each!r}, which the run did not use." for each in wrong], added


def _heading(software: Mapping[str, str]) -> str:
    return f"# For butfor {software.get('butfor')} on Python {software.get('python')}.\n"


def _installed() -> dict[str, str]:
    pins, wanted = dict[str, str](), ["butfor"]
    for name in wanted:  # grows as it goes
        with suppress(PackageNotFoundError):
            if (package := distribution(name)).name.lower() not in pins:
                pins[package.name.lower()] = package.version
                needs = map(Requirement, package.requires or [])
                wanted += [
                    n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})
                ]
    return {name: pins[name] for name in sorted(pins) if name != "butfor"}
