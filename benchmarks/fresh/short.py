"""Six generators in the style of BBH. Where answers are few, `outcome` says which one the problem must have."""

import itertools
import operator
from collections import Counter
from collections.abc import Callable
from random import Random

from .items import Item, ask, listing, vocabulary

DIGITS = [digit for digit in range(-9, 10) if digit]
LARGEST_PRODUCT = 1_000_000
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
CONNECTIVES = {"and": operator.and_, "or": operator.or_}
LETTERS = "ABCDE"
DIRECTIONS = ("forward", "right", "backward", "left")  # clockwise
TURNS = ("", "Turn right. ", "Turn around. ", "Turn left. ")  # by quarter turns clockwise


def arithmetic(rng: Random, size: int, outcome: int) -> Item:
    expression, value, _ = _calculation(rng, size)
    return Item(ask("arithmetic", expression=expression), str(value))


def _calculation(rng: Random, operands: int) -> tuple[str, int, str]:
    """Its text, its value and its outermost operation."""
    if operands == 1:
        digit = rng.choice(DIGITS)
        return str(digit), digit, ""
    split = rng.randrange(1, operands)
    left, left_value, left_sign = _calculation(rng, split)
    right, right_value, right_sign = _calculation(rng, operands - split)
    # A factor of zero would make the other factor irrelevant.
    sign = rng.choice("+-*" if 0 < abs(left_value * right_value) <= LARGEST_PRODUCT else "+-")
    if sign == "*" and left_sign in ("+", "-"):
        left = f"({left})"
    if right_sign in ("+", "-"):
        right = f"({right})"
    return f"{left} {sign} {right}", OPERATIONS[sign](left_value, right_value), sign


def boolean_expressions(rng: Random, size: int, outcome: int) -> Item:
    value = bool(outcome)
    return Item(ask("boolean_expressions", expression=_formula(rng, size, value)), str(value))


def _formula(rng: Random, operands: int, value: bool) -> str:
    """Built down from its value, so that neither its shape nor its connectives say what that is."""
    connective = rng.choice(list(CONNECTIVES))
    pairs = [pair for pair in itertools.product((False, True), repeat=2) if CONNECTIVES[connective](*pair) == value]
    left, right = rng.choice(pairs)
    split = rng.randrange(1, operands)
    return f"{_operand(rng, split, left)} {connective} {_operand(rng, operands - split, right)}"


def _operand(rng: Random, operands: int, value: bool) -> str:
    negated = rng.random() < 0.5
    inner = str(value != negated) if operands == 1 else f"( {_formula(rng, operands, value != negated)} )"
    return f"not {inner}" if negated else inner


def word_sorting(rng: Random, size: int, outcome: int) -> Item:
    words = rng.sample(vocabulary("words").split(), size)
    while words == sorted(words):
        rng.shuffle(words)
    return Item(ask("word_sorting", words=" ".join(words)), " ".join(sorted(words)))


def object_counting(rng: Random, size: int, outcome: int) -> Item:
    categories = {name: members.split() for name, members in vocabulary("categories").items()}
    category = rng.choice(list(categories))
    members = categories.pop(category)
    counted = rng.sample(members, rng.randint(1, min(size - 1, len(members))))
    things = counted + rng.sample(list(itertools.chain(*categories.values())), size - len(counted))
    rng.shuffle(things)
    counts = {thing: rng.randint(1, 5) for thing in things}
    owned = listing([_quantity(count, thing) for thing, count in counts.items()])
    return Item(ask("object_counting", owned=owned, category=category), str(sum(counts[thing] for thing in counted)))


def _quantity(count: int, noun: str) -> str:
    if count == 1:
        return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
    return f"{('two', 'three', 'four', 'five')[count - 2]} {noun}s"


def shuffled_objects(rng: Random, size: int, outcome: int) -> Item:
    people = rng.sample(vocabulary("people"), len(LETTERS))
    objects = rng.sample(vocabulary("objects"), len(LETTERS))
    holding = dict(zip(people, objects, strict=True))
    start = listing([f"{person} has the {thing}" for person, thing in holding.items()])
    swaps: list[list[str]] = []
    moves: Counter[str] = Counter()
    while len(swaps) < size:
        first, second = pair = rng.sample(people, 2)
        if not swaps or set(pair) != set(swaps[-1]):
            swaps.append(pair)
            holding[first], holding[second] = holding[second], holding[first]
            moves.update((holding[first], holding[second]))
    # Three swaps among five people always move some object twice, so that no single swap gives the answer.
    asked = rng.choice([person for person in people if moves[holding[person]] >= 2])
    options = rng.sample([thing for thing in objects if thing != holding[asked]], len(LETTERS) - 1)
    options.insert(outcome, holding[asked])
    question = ask(
        "shuffled_objects",
        start=start,
        swaps=" ".join(f"{first} swaps with {second}." for first, second in swaps),
        person=asked,
        options="\n".join(f"({letter}) {thing}" for letter, thing in zip(LETTERS, options, strict=True)),
    )
    return Item(question, f"({LETTERS[outcome]})")


def navigation(rng: Random, size: int, outcome: int) -> Item:
    sideways = rng.choice([moves for moves in range(size + 1) if moves != 1 and size - moves != 1])
    walk = _there_and_back(rng, size - sideways, axis=0) + _there_and_back(rng, sideways, axis=1)
    rng.shuffle(walk)
    if not outcome:
        # A near miss: the directions and the parity of the total are still those of a closed walk.
        place = rng.randrange(size)
        heading, steps = walk[place]
        walk[place] = (
            heading,
            rng.choice([other for other in range(1, 10) if other != steps and other % 2 == steps % 2]),
        )
    if rng.random() < 0.5:
        moves = ["Never turn.", *(f"Take {_steps(steps)} {DIRECTIONS[heading]}." for heading, steps in walk)]
    else:
        turns = itertools.pairwise([(0, 0), *walk])
        moves = [f"{TURNS[(heading - before) % 4]}Take {_steps(steps)}." for (before, _), (heading, steps) in turns]
    return Item(ask("navigation", moves=" ".join(moves)), "Yes" if outcome else "No")


def _there_and_back(rng: Random, moves: int, axis: int) -> list[tuple[int, int]]:
    """Headings and distances along one axis that cancel out."""
    while sum(distances := rng.choices(DIGITS, k=moves)):
        pass
    return [(axis if distance > 0 else axis + 2, abs(distance)) for distance in distances]


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"


TASKS: dict[str, tuple[Callable[[Random, int, int], Item], int]] = {
    "arithmetic": (arithmetic, 1),
    "boolean_expressions": (boolean_expressions, 2),
    "word_sorting": (word_sorting, 1),
    "object_counting": (object_counting, 1),
    "shuffled_objects": (shuffled_objects, len(LETTERS)),
    "navigation": (navigation, 2),
}
"""Each generator, with the number of outcomes to balance."""
