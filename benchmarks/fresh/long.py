"""Three generators of long inputs, with one record on each line."""

from collections.abc import Callable
from random import Random

from .items import Item, ask, listing, read_data, vocabulary

NEEDLES = 3


def needles(rng: Random, length: int) -> Item:
    """The records asked for look like all the others."""
    lockers = rng.sample(range(1_000_000, 10_000_000), _record_count("needles", length))
    passwords = dict(zip(lockers, rng.choices(vocabulary("words").split(), k=len(lockers)), strict=True))
    asked = rng.sample(lockers, NEEDLES)
    record = read_data("tasks")["needles"]["record"]
    return Item(
        ask("needles", lockers=listing([str(locker) for locker in asked])),
        " ".join(passwords[locker] for locker in asked),
        "\n".join(record.format(locker=locker, password=password) for locker, password in passwords.items()),
    )


def totals(rng: Random, length: int) -> Item:
    """No change is zero, so every record counts."""
    changes = [rng.choice((-1, 1)) * rng.randint(2, 99) for _ in range(_record_count("totals", length))]
    record, towns = read_data("tasks")["totals"]["record"], vocabulary("towns")
    records = (
        record.format(town=rng.choice(towns), verb="received" if change > 0 else "shipped", crates=abs(change))
        for change in changes
    )
    return Item(ask("totals"), str(sum(changes)), "\n".join(records))


def judgements(rng: Random, length: int) -> Item:
    """Each review has one word of praise and one of blame; only the sentence says which the writer means."""
    count = _record_count("judgements", length)
    pleased = rng.randint(count // 5, count * 4 // 5)  # varies widely, so that guessing half is no use
    reviews = [_review(rng, pleased=place < pleased) for place in range(count)]
    rng.shuffle(reviews)
    return Item(ask("judgements"), str(pleased), "\n".join(reviews))


def _review(rng: Random, pleased: bool) -> str:
    praise, blame = rng.choice(vocabulary("praise")), rng.choice(vocabulary("blame"))
    meant, other = (praise, blame) if pleased else (blame, praise)
    form: str = rng.choice(vocabulary("reviews"))
    return form.format(product=rng.choice(vocabulary("products")), meant=meant, other=other)


def _record_count(task: str, length: int) -> int:
    tokens_per_record: float = read_data("tasks")[task]["tokens_per_record"]
    return round(length / tokens_per_record)


TASKS: dict[str, Callable[[Random, int], Item]] = {"needles": needles, "totals": totals, "judgements": judgements}
