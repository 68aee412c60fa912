"""Each module measures one part beside its peer: `python -m perf.NAME`."""
