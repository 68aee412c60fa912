import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(50_000, 2, 2)  # at the usual 700 objects, collections take a fifth of the start-up
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # a reply may hold any character
    from .cli.main import main

    status = main(sys.argv[1:])
    gc.freeze()  # spares the last collections
    sys.exit(status)
