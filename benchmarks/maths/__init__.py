"""Competition mathematics: MATH-500 and AIME."""

from .aime import Aime
from .math500 import Math500

__all__ = ["Aime", "Math500"]
