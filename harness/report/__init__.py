"""Tables, figures and a page to browse, made from run records alone."""

from .loading import load_runs
from .writing import write_report

__all__ = ["load_runs", "write_report"]
