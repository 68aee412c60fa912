"""Keeping names and model output as text in each format."""

import re
import unicodedata

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*`"},  # arguments of a row's end, and ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "×": r"$\times$",
    "γ": r"$\gamma$",
    "’": "'",
    **{letter: letter for letter in "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ"},
}
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@!]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//)")


def one_line(text: str) -> str:
    """Without line breaks, terminal escapes or characters that UTF-8 or XML cannot hold."""
    return "".join(
        " " if unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") or each in "\ufffe\uffff" else each
        for each in text
    )


def terminal(text: str) -> str:
    """Names and replies come from users and models, and must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def latex(text: str) -> str:
    """A character that plain pdfLaTeX would stop at is shown by its code."""
    return "".join(_LATEX.get(each, each if each.isascii() else f"(U+{ord(each):04X})") for each in one_line(text))


def markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet(text: str) -> str:
    text = one_line(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
