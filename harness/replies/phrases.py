"""Free-form answers: names, lists of words, sequences of brackets."""

import re

from .characters import folded
from .numerals import bare_number
from .prose import WINDOW, bold_parts, plain, sentences, without_reasons

_BRACKETS = "()[]{}<>"
_ITEM = re.compile(r" {0,8}(?:\d{1,3}[.)]|[-*•]) +(\S.*)")
_QUOTED = r"""(?:'[^'\n]*'|"[^"\n]*"|-?[\d.]+)"""
_PYTHON_LIST = re.compile(rf"[\[(]\s*({_QUOTED}(?:,\s*{_QUOTED})*),?\s*[\])]")
_BARE_LIST = re.compile(r"[\[({]\s*+([\w'&.-]++(?:,?\s++[\w'&.-]++|,[\w'&.-]++)++)\s*[\])}]")
_LONE_WORD = re.compile(r"(?!-)[\w'\"&.,()\[\]{}<>-]+")
_LEAD_IN = re.compile(r"((?:The|Here|So|Therefore|Thus|Sorted|In|It)\b[^:]{0,200}?)(?::|\b(?:is|are|was)\b:?) +(\S.*)")
_ECHO = re.compile(r"([A-Z\d].{0,200}?) (?:is|are|was) (the .{1,200})\.")
_FRAMING = re.compile(
    "the|here|so|therefore|thus|it|in|of|is|are|a|final|correct(?:ly)?|result|answer|list|words|order|sorted"
    "|alphabetical(?:ly)?|sequence|closing|brackets|parentheses|remaining|needed|completed?|full|whole"
)
_REMARK = re.compile(r"(?:correct|right|helpful|clear|as follows|not .*)\.?")


def canonical(text: str) -> str:
    """Lower case, without quotes or a closing mark, and with single spaces where a list had commas or brackets."""
    text = folded(plain(text)).removesuffix(".").strip()
    if text.startswith("$") and text.endswith("$"):
        text = text.replace("$", "").strip()
    if len(text) <= WINDOW and (items := _PYTHON_LIST.fullmatch(text) or _bare_list(text)):
        text = items[1]
    if text and not text.strip(f"{_BRACKETS}\"',. \n"):
        return " ".join(character for character in text if character in _BRACKETS)
    if re.fullmatch(r"-?\d{1,3}(?:,\d{3})+", text):
        return text.replace(",", "")
    words = (word.strip("'") for word in re.split(r"[\s,;]+", text.replace('"', "")))
    phrase = " ".join(word for word in words if word)
    return phrase.lstrip("¿¡").rstrip(".!?' ") or phrase.rstrip(".")


def stated(text: str, question: str) -> str | None:
    lines = [line for line in text.split("\n") if line.strip()]
    if lines and lines[0].rstrip("* ").endswith(":"):
        lines = [line for line in lines[1:] if not line.startswith("```")]
    items = _leading_items(lines)
    if len(items) > 1 or len(items := _column(text, question)) > 1:
        return canonical(" ".join(items))
    lines[:1] = _leading_items(lines[:1]) or lines[:1]
    sentence = next(iter(sentences("\n".join(lines))), "")
    if _REMARK.fullmatch(sentence):
        return None
    return _of_sentence(sentence, question)


def concluded(reply: str, question: str) -> str | None:
    """A list or line that ends the reply, or its only sentence."""
    reply = reply[-WINDOW:]
    if fenced := re.findall(r"```\w*\n([^`]+)```", reply):
        return canonical(fenced[-1]) or None
    lines = [line for line in reply.split("\n") if line.strip()]
    if len(items := _leading_items(lines[::-1])) > 1 or (items and len(lines) == 1):
        return canonical(" ".join(reversed(items)))
    if len(lines) > 1 and all(len(line.split()) == 1 for line in lines[1:]):
        return canonical(" ".join(lines[lines[0].rstrip("* ").endswith(":") :])) or None
    if len(lines) > 1 and len(lines[0].split()) <= 3 and lines[0].rstrip("* ")[-1:] not in ":.!":
        return canonical(lines[0]) or None
    return _of_sentence(next(reversed(sentences(reply)), ""), question)


def same(answer: str, reference: str, question: str) -> bool:
    given, expected = (completion(canonical(text), question) for text in (answer, reference))
    number = bare_number(expected)
    as_list = re.sub(r" (?:and then|and|then) (?=\S+$)", " ", given)
    return (
        given == f"the {expected}"
        or expected in (given, as_list)
        or (number is not None and number == bare_number(given))
    )


def completion(answer: str, question: str) -> str:
    """Only what an answer adds to the brackets that the question ends on, if it repeats them first."""
    question = question.rstrip()
    begun = canonical(question[len(question.rstrip(f"{_BRACKETS} ")) :])
    is_sequence = not answer.strip(f"{_BRACKETS} ")
    return answer.removeprefix(f"{begun} ") if is_sequence and set(begun) & set("([{<") else answer


def _bare_list(text: str) -> re.Match[str] | None:
    """Words in a matching pair of brackets. "[0, 1)" is an interval."""
    return _BARE_LIST.fullmatch(text) if text[:1] + text[-1:] in ("[]", "()", "{}") else None


def _column(text: str, question: str) -> list[str]:
    """The words that open a text, one to a line. One that the question lacks is a remark if capitalised or apart."""
    words: list[str] = []
    apart = False
    for line in map(plain, text.split("\n")):
        if not line:
            apart = True
            continue
        is_asked = line.strip(".,").lower() in question[-WINDOW:].lower()
        if not _LONE_WORD.fullmatch(line) or (words and not is_asked and (apart or line != line.lower())):
            break
        words.append(line)
        if line.endswith("."):
            break
    return words


def _leading_items(lines: list[str]) -> list[str]:
    items = []
    for line in lines:
        if not (item := _ITEM.fullmatch(line)):
            break
        items.append(item[1])
    return items


def _of_sentence(sentence: str, question: str) -> str | None:
    """Without the words that only repeat the question, as in "The capital of Peru is Lima"."""
    stressed = bold_parts(sentence)
    text = plain(stressed[0] if len(stressed) == 1 else sentence)
    known = set(re.findall(r"\w+", question[-WINDOW:].casefold()))
    for pattern, framing, answer in ((_LEAD_IN, 1, 2), (_ECHO, 2, 1), (_LEAD_IN, 1, 2)):
        parts = pattern.fullmatch(text)
        if parts and all(map(_FRAMING.fullmatch, set(re.findall(r"\w+", parts[framing].casefold())) - known)):
            text = parts[answer]
    claim = without_reasons(text)
    # A reason follows a comma; a list may hold "because" as one of its words.
    is_listed = known.issuperset(re.findall(r"\w+", text[len(claim) :].casefold()))
    return canonical(text if is_listed else claim) or None
