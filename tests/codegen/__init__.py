"""Checks on the machine code that the library compiles to: see docs/verification.md."""

import gc

SHOWN = 12

# The traces are millions of objects with no cycles, and searching them took a quarter of the time.
gc.disable()


def report(failures: list[str]) -> None:
    """Exits with the first few failures, if there are any."""
    if distinct := list(dict.fromkeys(failures)):
        raise SystemExit("\n".join([*distinct[:SHOWN], f"{len(distinct)} failed"]))
