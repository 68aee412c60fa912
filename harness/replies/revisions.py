"""What follows an answer: a check that leaves it standing, or second thoughts that replace it."""

import re
from dataclasses import dataclass

from .prose import plain, sentences

_DOUBTS = re.compile(
    r"\b(?:Wait|Actually|Oops|Whoops|Correction|Hold on|Hmm+|Sorry|Scratch that|On (?:second thought|reflection))\b"
    r"|\b(?:(?:[Bb]ut|[Nn]o|[Oo]h),? wait|wait, no|sorry,|I mean,?\s|I (?:made an?|mis\w+|forgot|was wrong)\b)"
    r"|(?<=[.!] )No[,:]|\b(?:[Tt]hat|[Tt]his)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|\bLet me (?:re(?:do|c(?:alculate|ompute|onsider))|correct|fix)|(?<=[.—-] )(?:actually|wait)\b"
    r"|\b(?:But|However,|Oh,) (?:that|this|I|we) (?:ignor|forg[eo]t|miss|overlook|neglect)"
)
_ADMITS = re.compile(
    r"(?<!\bno )(?<!\bnot )(?<!n't )\b(?:forg[eo]ts?|mistake|error|wrong|incorrect|mis(?:read|sed|count|calc)\w*"
    r"|overlook\w*|ignor\w*|oops|correction|scratch that"
    r"|(?:not|n't) (?:right|correct)|wait,? no|no,? wait)\b",
    re.IGNORECASE,
)
CHECKS = re.compile(
    r"\b(?:verify(?:ing)?|verification|confirm|(?:double|sanity|quick|cross)[- ]check(?:ing)?|as a check"
    r"|(?:re-?)?check(?:ing)?(?=\*{0,2}[:,]| (?:this|that|it|our|my|by|again|the (?:answer|result|work|math))\b)"
    r"|(?:let me|let's|we can) (?:re-?)?check\W*$)",
    re.IGNORECASE,
)
AFFIRMS = re.compile(
    r"[✓✔✅]|\b(?:checks out|adds up\W*$|confirm(?:s|ed|ing)|as (?:expected|required|given|stated)|match(?:es|ing)"
    r"|consistent|(?:holds|stands)\W*$)|(?:\b(?:is|was|looks|seems|all)|'s) (?:indeed )?(?:correct|right|fine)\W*$",
    re.IGNORECASE,
)
CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Revision:
    text: str
    admits_error: bool  # so the answer is withdrawn, whether or not another follows


def revision_in(afterwards: str) -> Revision | None:
    """The second thoughts in what follows an answer, unless they only check it."""
    if (doubt := _DOUBTS.search(afterwards)) is None:
        return None
    text = afterwards[doubt.start() :]
    last = plain(next(reversed(sentences(text[-400:])), ""))
    admits_error = _ADMITS.search(re.sub(r"[^.!?\n]*\?", "", text[:400])) is not None
    changes_nothing = AFFIRMS.search(last) or re.search(r"^Yes\b.|\b(?:if|already)\b", last)
    only_checks = changes_nothing or (CHECKS.search(text) and not CONCLUDES.search(last))
    return Revision(text, admits_error) if admits_error or not only_checks else None
