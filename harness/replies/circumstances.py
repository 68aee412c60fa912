"""The numbers of a sentence that only surround its claim: reasons, purposes, comparisons and what is known."""

import re

from .numerals import Mention, mentions
from .quantities import asked_units, unit_of

ASIDE = re.compile(
    r"(?<=[\w%.]) \((?!(?:or|maybe|perhaps|possibly)\b)[^()]*\)(?! ?[-+*/=])"
    r"|(?:^|,? )\b(?:because|since|as (?:it|the|there|shown)|given that|assuming|rather than|but not|which is the)\b"
    r"(?:[^,;]|,\d)*|,? (?:or|which is) \d{1,3} hours?,? (?:and )?\d\d? minutes?",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(
    r"\b(?:for|in|over|from|with|after|before|across|during|at|on|per|among|within|if|when|out of|each|every|all"
    r"|the|his|her|their|its|these|those|(?<!\bby )(?:sell|buy|us|runn|work)ing|remaining|original|initial|other) \$?$",
    re.IGNORECASE,
)
_OPENS_PHRASE = re.compile(
    r"\b(?:to (?!(?:get|give|find|obtain|make|be|the|an?)\b)[a-z]+|(?:by|after|before|when|while|from) [a-z]+ing"
    r"|compared|versus|consisting|including)\b",
    re.IGNORECASE,
)
_AUXILIARY = re.compile(r"\b(?:needs?|needed|has|have|had|able|going|wants?|up|down|comes) to\b")
_ENDS_PHRASE = re.compile(
    r", |[;:]|\b(?:is|are|was|be|equals|gives?|gets?|results?|yields?|leaves|so|needs?|will|must)\b"
)
_COMPARES = re.compile(r"%?(?: [a-z]+)? (?:more|less|[a-z]+er)(?: [a-z]+)? than\b")
_ASKS_TO_COMPARE = re.compile(r"\b(?:more|less|fewer|than|difference|how much [a-z]+er)\b[^.]*$", re.IGNORECASE)
_REACH = 100


def is_circumstance(text: str, mention: Mention, question: str) -> bool:
    """As in "for 2 days", "to reach a score of 90" and "4 more than Ann"."""
    before = text[max(0, mention.start - _REACH) : mention.start]
    in_phrase = _OPENS_PHRASE.search(_ENDS_PHRASE.split(_AUXILIARY.sub("must", before))[-1])
    compares = _COMPARES.match(text, mention.end) and not _ASKS_TO_COMPARE.search(question[-2 * _REACH :].rstrip(". "))
    return bool(_PREPOSITION.search(before) or in_phrase or compares)


def without_asides(text: str, question: str) -> str:
    """But "(540 meters)" stays where it alone has the unit that is asked for."""

    def has_asked_unit(part: str) -> bool:
        return any(unit_of(part, mention) in asked for mention in mentions(part))

    asked = asked_units(question)
    if has_asked_unit(claim := ASIDE.sub("", text)):
        return claim
    return ASIDE.sub(lambda aside: aside[0] * (len(aside[0].split()) <= 2 and has_asked_unit(aside[0])), text)
