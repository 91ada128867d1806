"""Reduces a trace to the accesses and barriers that a memory model judges.

Whatever is left out here (arithmetic, and with it dependencies; failed attempts;
first guesses) could only have added order. So an outcome that the reduced
sequence can't reach, the real one can't either.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from .isa import Kind
from .probes import Event, Trace

# Every atomic becomes a location of this size, and its parts shrink in proportion.
CELL = 8

ONLY_READ = {"load", "load_consume", "spin_until", "try_spin_until", "load_bytes", "load_unaligned"}
ONLY_WRITE = {"store", "store_bytes", "store_unaligned", "fill_words", "copy_words"}
READ_HALF = {"Release": "Relaxed", "AcqRel": "Acquire"}
WRITE_HALF = {"Acquire": "Relaxed", "AcqRel": "Release"}


@dataclass(frozen=True)
class Step:
    kind: Kind
    suffix: str = ""
    place: str = ""  # "atomic", "lock", "stack", or nothing for a fence
    offset: int = 0
    size: int = CELL
    decides: bool = False  # the operation goes by the value that this reads
    restores: bool = False  # it writes back what was read
    discards: bool = False


@dataclass(frozen=True)
class Sequence:
    """What an operation executed, and what Rust promises of it."""

    steps: tuple[Step, ...]
    reads: str = ""  # the ordering of its read, if it has one
    writes: str = ""
    fences: str = ""
    failed: bool = False  # it is a conditional operation that declined
    partner: bool = False  # the compiler's, or a load or store: others are paired with it
    compilers: bool = False  # it is core's, and is kept apart from an equal one of ours
    origin: str = field(default="", compare=False)

    @property
    def sizes(self) -> set[int]:
        return {step.size for step in self.steps if step.place == "atomic"}

    @property
    def locked_parts(self) -> int:
        """How many parts it accesses under a lock: 0 if it is lock-free."""
        locked = any(step.place == "lock" for step in self.steps)
        return CELL // min(self.sizes) if locked else 0


def reduce(trace: Trace, locks: set[int], origin: str) -> Sequence:
    probe = trace.probe
    operation = probe.operation
    wrote = not trace.declined and operation not in ONLY_READ and operation != "fence"
    steps = settle(tuple(s for e in trace.events for s in relevant(e, probe.size, locks)), wrote)
    if wrote and not any(step.place == "atomic" and step.kind.writes for step in steps):
        raise SystemExit(f"{origin} must write even when that changes nothing, and didn't")

    partner = probe.path == "core" or operation in ("load", "store", "fence")
    sequence = Sequence(steps, failed=trace.declined, partner=partner, origin=origin)
    if operation == "fence":
        return replace(sequence, fences=probe.order)
    if not wrote:
        return replace(sequence, reads=probe.failure)
    # A compare-exchange that succeeds has the union of its orderings, unless it may be core's.
    failure = "Relaxed" if probe.path == "hybrid" else probe.failure
    reads = strongest(READ_HALF.get(probe.order, probe.order), failure)
    writes = WRITE_HALF.get(probe.order, probe.order)
    if probe.path != "core" and reads == "SeqCst":
        writes = reads
    return replace(sequence, reads="" if operation in ONLY_WRITE else reads, writes=writes)


def strongest(*orders: str) -> str:
    return max(orders, key=["Relaxed", "Acquire", "SeqCst"].index)


def relevant(event: Event, size: int, locks: set[int]) -> Iterator[tuple[Step, bool]]:
    """The event as a step, if it matters, and whether the CPU may split it."""
    access = event.access
    if event.place == "atomic" and event.offset < size:
        offset, part = event.offset * CELL // size, min(access.size, size) * CELL // size
        step = Step(access.kind, access.suffix, "atomic", offset, part, discards=access.discards)
        yield step, access.splits and size > min(access.size // 2, 8)
    elif event.offset in locks:
        yield Step(access.kind, access.suffix, "lock", discards=access.discards), False
    elif access.kind is Kind.FENCE or (event.place == "stack" and access.suffix):
        yield Step(access.kind, access.suffix, event.place, discards=access.discards), False


@cache
def settle(steps: tuple[tuple[Step, bool], ...], wrote: bool) -> tuple[Step, ...]:
    """Works back from the end to find the accesses that took effect."""
    kept: list[Step] = []
    unread = set(range(CELL))
    for step, splits in reversed(steps):
        later = [other for other in kept if other.place == step.place]
        if step.place == "lock":
            # Only the last use of the lock counts: its two reads, or one that is linked.
            reads = [other.kind for other in later if other.kind.reads]
            if len(reads) < 2 and Kind.LOAD_LINKED not in reads:
                kept.append(replace(step, restores=step.kind is Kind.STORE and not wrote))
            continue
        if step.place != "atomic":
            kept.append(step)
            continue

        if step.kind is Kind.CAS and (later or not wrote):
            step = replace(step, kind=Kind.FAILED_CAS)
        if step.kind is Kind.LOAD_LINKED and later and later[-1].kind is Kind.STORE_CONDITIONAL:
            splits = False  # the store's success shows that the pair was read as one
        covered = set(range(step.offset, step.offset + step.size))
        decides = step.kind.reads and bool(unread & covered)
        if step.kind is Kind.STORE_CONDITIONAL and later:
            continue
        if step.kind.reads and not decides and not (step.kind is Kind.LOAD and step.suffix):
            continue
        if decides:
            unread -= covered
        step = replace(step, decides=decides, restores=step.kind.writes and not wrote)
        kept.extend(reversed(halves(step) if splits else [step]))
    kept.reverse()
    repeats = (s.place != "lock" and s in kept[i + 1 : i + 2] for i, s in enumerate(kept))
    return tuple(step for step, repeat in zip(kept, repeats) if not repeat)


def halves(step: Step) -> list[Step]:
    kind = Kind.LOAD if step.kind.reads else Kind.STORE
    size = step.size // 2
    return [replace(step, kind=kind, offset=step.offset + at, size=size) for at in (0, size)]


def unordered(sequence: Sequence) -> Sequence:
    """The sequence without its barriers, suffixes and prefixes."""
    steps = (
        replace(step, suffix="") for step in sequence.steps if step.place in ("atomic", "lock")
    )
    return replace(sequence, steps=tuple(steps))


def divided(sequence: Sequence) -> Sequence:
    """The sequence without its lock, and with a load or store for each half of each access."""
    steps: list[Step] = []
    for step in sequence.steps:
        for kind, wanted in (Kind.LOAD, step.decides), (Kind.STORE, step.kind.writes):
            if wanted and step.place == "atomic":
                restores = step.restores and kind.writes
                plain = replace(step, kind=kind, suffix="", decides=kind.reads, restores=restores)
                steps += halves(plain) if step.size == CELL else [plain]
    return replace(sequence, steps=tuple(steps))
