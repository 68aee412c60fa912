"""Tables, figures and a page to browse, made from run records alone."""

from .command import write_report
from .frames import load_runs

__all__ = ["load_runs", "write_report"]
