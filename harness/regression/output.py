"""The gate's findings for a terminal, a job summary and a test reporter."""

import re
from itertools import chain
from xml.etree import ElementTree

from ..escape import markdown, one_line
from .rules import Findings, Flip

LISTED = 50  # in a terminal
LISTED_IN_MARKDOWN = 1000  # GitHub refuses a job summary over 1 MiB


def as_text(findings: Findings) -> str:
    lines = [findings.subject]
    lines += [f"  {'ok  ' if rule.passed else 'FAIL'}  {rule.name}: {rule.finding}" for rule in findings.rules]
    lines += [f"  note  {note}" for note in findings.notes]
    lines += [f"    | {line}" for fault in findings.faults for line in fault]
    lines += [f"    {_line(flip)}" for flip in findings.flips[:LISTED]]
    if len(findings.flips) > LISTED:
        lines.append(f"    and {len(findings.flips) - LISTED:,} more; junit=FILE lists them all")
    lines.append(_outcome(findings))
    return "\n".join(map(one_line, lines))


def as_markdown(findings: Findings) -> str:
    lines = [f"## {_outcome(findings)}: {markdown(findings.subject)}", ""]
    for rule in findings.rules:
        lines.append(f"- {'ok' if rule.passed else '**FAIL**'}, {rule.name}: {markdown(rule.finding)}")
    lines += [f"- {markdown(note)}" for note in findings.notes]
    for fault in findings.faults:
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", "\n".join(fault)))])
        lines += ["", f"{fence}diff", *map(one_line, fault), fence]
    if findings.flips:
        lines += ["", "| Problem | Baseline | Candidate | Flip |", "|---|---|---|---|"]
        for flip in findings.flips[:LISTED_IN_MARKDOWN]:
            lines.append(f"| {markdown(flip.sample)} | {flip.before} | {flip.after} | {flip.kind} |")
    if len(findings.flips) > LISTED_IN_MARKDOWN:
        lines += ["", f"And {len(findings.flips) - LISTED_IN_MARKDOWN:,} more."]
    return "\n".join(lines) + "\n"


def as_junit(findings: Findings) -> str:
    """One test case per rule, so that a reporter goes red exactly when the gate does."""
    root = ElementTree.Element("testsuites")
    subject = one_line(findings.subject)
    failures = sum(not rule.passed for rule in findings.rules)
    suite = ElementTree.SubElement(
        root, "testsuite", name=subject, tests=str(len(findings.rules)), failures=str(failures), errors="0"
    )
    details = "\n".join(map(one_line, [*findings.notes, *chain(*findings.faults), *map(_line, findings.flips)]))
    for rule in findings.rules:
        case = ElementTree.SubElement(suite, "testcase", classname=subject, name=rule.name)
        if rule.passed:
            ElementTree.SubElement(case, "system-out").text = one_line(rule.finding)
        else:
            ElementTree.SubElement(case, "failure", message=one_line(rule.finding)).text = details
    ElementTree.SubElement(suite, "system-out").text = details
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _line(flip: Flip) -> str:
    return f"{flip.kind:<7} {flip.sample}: {flip.before} -> {flip.after}"


def _outcome(findings: Findings) -> str:
    return "Passed" if findings.passed else "Failed"
