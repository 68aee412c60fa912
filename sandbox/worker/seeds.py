"""Seeds the random numbers of libraries, whenever they come to be imported."""

import random
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

SEED = 0


def _seed_numpy(module: ModuleType) -> None:
    module.seed(SEED)
    module.bit_generator.randbits = random.Random(SEED).getrandbits  # what `default_rng()` draws its seed from


SEEDERS: dict[str, Callable[[ModuleType], object]] = {
    "numpy.random": _seed_numpy,
    "torch": lambda module: module.default_generator.manual_seed(SEED),
}


class _SeedingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        SEEDERS[self.name](module)


class _SeedingFinder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in SEEDERS else None
        if spec and spec.origin:
            spec.loader = _SeedingLoader(name, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _SeedingFinder())
