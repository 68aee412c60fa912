"""What a method, benchmark or back end says about itself, so that the core need not know it by name."""

from dataclasses import dataclass

from ..digests import without_defaults


@dataclass(frozen=True)
class Traits:
    """Each may have one as its `traits`. A run records their union, so reports need none of their code."""

    # Of a method
    baseline: int | None = None  # its rank among the baselines; others are compared with the lowest
    title: str = ""  # its full name
    variant_option: str = ""  # runs that differ in this option share a figure
    draws_option: str = ""  # counts its samples; runs that differ in this or the budget are joined by a line
    control: str = ""  # the method that samples plainly, beside which it is set at equal tokens
    control_inner: str = ""  # what that must sample, if it matters
    # Of a benchmark
    size_option: str = ""  # accuracy is drawn against this option
    large_download: bool = False  # so `doctor` does not fetch it
    grades_in_sandbox: bool = False  # even questions, and for a method that runs no code
    harmonic_mean: bool = False  # tables also give that of its tasks' percentages, each plus 1
    # Of a back end
    offline: bool = False  # it answers from files, where one request may stand for different problems
    imported: bool = False  # its replies were made elsewhere, untimed; `counts` says how many each problem has

    @classmethod
    def of(cls, *parts: object) -> "Traits":
        declared = (traits for part in parts if isinstance(traits := getattr(part, "traits", None), cls))
        return cls(**{name: value for traits in declared for name, value in without_defaults(traits).items()})
