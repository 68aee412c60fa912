"""Options of a multiple-choice question, named by letter or by their text."""

import re
from string import ascii_uppercase

from .characters import folded
from .numerals import bare_number
from .prose import WINDOW, NoCommitmentError, bold_parts, plain, sentences, without_reasons

_OPTION_LINE = re.compile(r"^[-*# ]{0,6}\(?([A-Za-z])[).:]\*{0,2}(?: +|$)", re.MULTILINE)
_OPTION_INLINE = re.compile(r"(?<!\S)\(?([A-Za-z])\) ")
_ONLY_LETTER = re.compile(r"(?:(?:option|choice) )?[$\"'(\[{ ]{0,4}([a-z])[$\"')\]}.: ]{0,5}", re.IGNORECASE)
_LETTER = re.compile(
    r"(?<!\w)[(\[] ?([A-Za-z]) ?[)\]]|\b(?i:option|choice|letter) ([A-Z]\b|[b-z]\b)"
    # A lone "A" or "I" before an ordinary word is the article or the pronoun.
    r"|(?<![\w'.-])(?<!N/)(?<!\w\()(?![AI] (?!(?:is|or|and|because|since|seems)\b)\w)(?P<lone>[A-Z])(?![\w'-]|\.\w)"
    r"(?! ?[=+^<>] ?[\w\\(-])"  # a variable
)
_ALTERNATIVE = re.compile(
    r"\b(?:and|maybe|perhaps|possibly)\W*(?:option )?$|\bor\b.{0,25}$|^\W*[,/&]\W*$|^ ?$", re.IGNORECASE
)
_DENIAL = re.compile(r"\b(?:not|neither|nor|cannot|incorrect|wrong|eliminate|ruled? out)\b|n't\b", re.IGNORECASE)
_NEGATION = re.compile(rf"{_DENIAL.pattern}|\b(?:no|never|without|except)\b")
_REJECTS_NEXT = re.compile(
    rf"{_DENIAL.pattern}|\b(?:(?:exclud|eliminat|reject|discard)(?:e?s|e|ing)?|rul(?:es|ing) out)\b"
    r"|\b(?:instead of|rather than|unlike|except|anything but)\b|^\W*(?:since|because|as|while|(?:al)?though)\b",
    re.IGNORECASE,
)
_REJECTS_PREVIOUS = re.compile(
    r" *(?:(?:is|are|was|were|do|does|can|could|would|will|must|seems|looks|(?:has|gives) the)(?: be)?(?: \w+ly)?"
    r"(?: ?not|n?'t| too| wrong| incorrect| impossible| out| tempting)|fails?|won't"
    r"|(?:\w+ )?(?:ruled out|excluded|eliminated))\b"
)
_FOLLOWS = re.compile(r" ?(?:so|therefore|thus|hence|(?:which )?leav(?:es|ing))\b")
# A comma between options, as in "(A), (B) or (C)", ends no clause.
_CLAUSE_END = re.compile(
    r"[;:]|(?:(?<![A-Z)]), |, (?!\(?[A-Z]\)?(?:[,.]|$| or| and| nor)))(?!(?:or|and|nor|maybe|perhaps|possibly)\b)"
    r"| ?[–—] ?| - |(?<!anything )\b(?=(?:so|but|once|therefore|thus|hence|leav(?:es|ing))\b)"
)
_APPROVAL = re.compile(
    r"\b(?:is|be)(?: the)? (?:correct|answer|(?:right|best)(?: (?:one|option|choice|answer|fit)|\W*$))\b"
    r"|[(:–-] ?correct\b",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"(?:So|Therefore|Thus|Hence|Overall|(?:That|This|It) (?:is|leaves|means|matches))\b|.*\([A-Z]\)"
)
_MOST_REJECTIONS = 6
_SYNONYMS = {"true": "yes", "false": "no", "yes": "true", "no": "false"}


def options_of(question: str) -> dict[str, str]:
    """The text of each option by its letter, from the last list in the question that runs A, B, ..."""
    question = question[-4 * WINDOW :]
    for pattern, mark in ((_OPTION_LINE, "\n"), (_OPTION_INLINE, ") ")):
        if mark not in question:
            continue
        labels: list[re.Match[str]] = []
        for label in pattern.finditer(question):
            if label[1] in "Aa" and len(label[0].strip(" \n")) > 1 and label[0].strip() != "A:":
                labels = [label]
            elif ascii_uppercase.find(label[1].upper()) == len(labels):
                labels.append(label)
        if len(labels) > 1:
            ends = [*(label.start() for label in labels[1:]), len(question)]
            texts = (question[label.end() : end].partition("\n")[0] for label, end in zip(labels, ends, strict=True))
            return {letter: text.strip() for letter, text in zip(ascii_uppercase, texts, strict=False)}
    return {}


def bare(text: str, question: str) -> str | None:
    """A letter, an option's text or the part that sets it apart, or a letter with its text, and nothing else."""
    text, options = plain(text), options_of(question)
    if letter := _ONLY_LETTER.fullmatch(text):
        named = [key for key, option in options.items() if option == letter[1]]
        return f"({named[0] if named and letter[1].upper() not in options else letter[1].upper()})"
    label = _OPTION_LINE.match(text)
    if label and _key(text[label.end() :]) == _key(options.get(label[1].upper(), "")):
        return f"({label[1].upper()})"
    key, number = _key(text), bare_number(text)
    matching = (
        [letter for letter, option in options.items() if option == text]
        or [letter for letter, option in options.items() if key and _key(option) == key]
        or [letter for letter, option in options.items() if number is not None and bare_number(option) == number]
        or [letter for letter, option in options.items() if _key(option) == _SYNONYMS.get(key)]
        or (_set_apart_by(key, options) if key and number is None else [])  # 5 is not "less than 5"
    )
    return f"({matching[0]})" if len(matching) == 1 else None


def stated(text: str, question: str) -> str | None:
    opening = sentences(text)[:_MOST_REJECTIONS] or [""]
    if answer := bare(text.partition("\n")[0], question) or bare(opening[0], question):
        return answer
    options = options_of(question)
    claim = without_reasons(plain(opening[0]))
    if not _letters(claim, options) and (answer := bare(claim, question) or _by_text(claim, options)):
        return answer
    for sentence in map(plain, opening):  # as long as they only reject options
        if not _letters(sentence, options):
            break
        if standing := _letters(claim := _without_rejected(sentence, options), options):
            letter, first = standing[0]
            for other, mention in standing[1:]:
                if other != letter and _ALTERNATIVE.search(claim[first.end() : mention.start()]):
                    raise NoCommitmentError
            return f"({letter})"
        if answer := _by_text(claim, options):
            return answer
    return None


def concluded(reply: str, question: str) -> str | None:
    """The one option that the reply approves, ends on or opens with."""
    options = options_of(question)
    ending = sentences(reply[-WINDOW:])
    approved = {
        _only(sentence[: approval.start()], options)
        for sentence in map(plain, ending)
        if (approval := _APPROVAL.search(sentence)) and not _DENIAL.search(sentence, 0, approval.end())
    } - {None}
    if approved:
        return approved.pop() if len(approved) == 1 else None
    listed = {label[1] for label in _OPTION_LINE.finditer(reply)}
    if len(listed) == 1 and _OPTION_LINE.match(reply):
        return stated(reply[:WINDOW], question)
    if not ending or (len(listed) > 1 and _OPTION_LINE.match(reply.rstrip().rpartition("\n")[2])):
        return None
    is_brief = len(ending) <= 3 and len(listed) < 2
    for sentence in (ending[-1], *ending[:is_brief]):
        claim, stressed = without_reasons(plain(sentence)), bold_parts(sentence)
        concludes = is_brief or stressed or _CONCLUDES.match(claim) or bare(claim, question)
        if _letters(claim, options):
            claim = _without_rejected(plain(sentence), options)
        if concludes and not _DENIAL.search(_without_options(claim, options)):
            claim = plain(stressed[0]) if len(stressed) == 1 else claim
            if answer := _only(claim, options) or _by_text(claim, options):
                return answer
    return None


def same(answer: str, reference: str, question: str) -> bool:
    given = bare(answer, question)
    return given is not None and given == bare(reference, question)


def _letters(text: str, options: dict[str, str]) -> list[tuple[str, re.Match[str]]]:
    found = [(mention[mention.lastindex or 0].upper(), mention) for mention in _LETTER.finditer(text)]
    marked = any(not mention["lone"] for _, mention in found)
    return [
        (letter, mention)
        for letter, mention in found
        if not mention["lone"]
        or (letter in (options or ascii_uppercase) and (not marked or mention.start() == 0 or " or " in text))
    ]


def _without_rejected(sentence: str, options: dict[str, str]) -> str:
    """Without its reasons, and the clauses that name an option only to rule it out."""
    kept: list[str] = []
    for letter, option in options.items():  # its own words are no judgement of it
        sentence = sentence.replace(f"{letter}) {option}", f"{letter})")
    for clause in _CLAUSE_END.split(sentence):
        claim = without_reasons(clause)
        found = _letters(claim, options)
        before, after = (claim[: found[0][1].start()], claim[found[-1][1].end() :]) if found else ("", "")
        if _REJECTS_NEXT.search(before) or _REJECTS_PREVIOUS.match(after):
            continue
        # What follows from the clauses before it outranks them, unless the sentence opened with its pick.
        if found and _FOLLOWS.match(claim) and not any(_ONLY_LETTER.fullmatch(first.strip()) for first in kept[:1]):
            kept.clear()
        kept.append(claim)
    return ", ".join(filter(str.strip, kept))


def _only(text: str, options: dict[str, str]) -> str | None:
    letters = {letter for letter, _ in _letters(text, options)}
    if len(letters) > 1:
        raise NoCommitmentError
    return f"({letters.pop()})" if letters else None


def _by_text(text: str, options: dict[str, str]) -> str | None:
    """The one option that the text quotes. "light blue" does not also quote "blue"."""
    rest, quoted = f" {_key(text)} ", []
    for letter, option in sorted(options.items(), key=lambda item: -len(item[1])):
        if _key(option) and f" {_key(option)} " in rest:
            quoted.append(letter)
            rest = rest.replace(f" {_key(option)} ", " | ")
    if len(quoted) > 1 and " or " in rest:
        raise NoCommitmentError
    return f"({quoted[0]})" if len(quoted) == 1 and not _DENIAL.search(rest) else None


def _set_apart_by(key: str, options: dict[str, str]) -> list[str]:
    """The option that alone has this phrase, if the rest of it is in others too: "pears" for "The pears are ripe"."""
    keys = {letter: _key(option) for letter, option in options.items()}
    having = [letter for letter in keys if f" {key} " in f" {keys[letter]} "]
    if len(having) != 1:
        return []
    rest = f" {keys[having[0]]} ".replace(f" {key} ", " ")
    elsewhere = {word for letter in keys if letter not in having for word in keys[letter].split()}
    return having if set(rest.split()) <= elsewhere and not _NEGATION.search(rest) else []


def _without_options(text: str, options: dict[str, str]) -> str:
    for option in options.values():
        text = text.replace(option, "") if len(option) > 3 else text
    return text


def _key(text: str) -> str:
    return " ".join(re.findall(r"-?\w+(?:['./:]\w+)*|[+#<>=]", folded(text)))
