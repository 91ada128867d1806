"""Holds `cpu::lowering` to what executes, and writes docs/lowering.md from it."""

from collections.abc import Iterator

from .fold import fold
from .isa import Kind
from .probes import Event, Executable, Probe, Trace
from .sequences import READ_HALF
from .targets import Target

INTRODUCTION = """\
# Lowering

What `cpu::lowering` reports on each CPU tier: the accesses and barriers of an operation that meets
no contention. `ci/snapshots` checks each entry against the instructions that run under QEMU, and
`ci/snapshots --refresh` writes this page. [tests/snapshots](../tests/snapshots) has the disassembly.

- An empty cell is the same as the one to its left.
- An entry is wait-free unless it is marked ↻ (a lock-free loop) or is the lock table (blocking).
- ✎ marks a load that needs writable memory.
- `{a,b}` has one alternative for each ordering of its row.
- 16 bits are like 8. A row that names only `Relaxed` takes the other orderings as `swap` or
  `compare_exchange` does.
- A signed integer, `bool`, pointer or pair is the unsigned word of its size, except where it is
  compared. `update`, `raise_to`, float arithmetic, `inc_not_zero` and their kin are a `load`
  and a `compare_exchange` in a loop. `load_consume` is a `Relaxed` load.
"""
BY_ORDERING = ("load", "store", "swap", "compare_exchange", "fence")
MANY = 12


def spelled(event: Event) -> str:
    at = event.instruction
    if event.access.suffix.startswith("bcr "):
        return event.access.suffix  # the disassembler shows this barrier of s390x as a branch
    return (
        f"{at.mnemonic} {at.operands.replace(' ', '')}".strip() if not event.place else at.mnemonic
    )


def misreports(executable: Executable, traces: list[Trace]) -> Iterator[str]:
    for trace in traces:
        probe = trace.probe
        # `lowering` takes one ordering, which implies the other.
        implied = READ_HALF.get(probe.order, probe.order)
        if probe.path != "dispatch" or not probe.instruction:
            continue
        if trace.declined or probe.failure != implied:
            continue

        shared = [e for e in trace.events if e.place in ("atomic", "") or e.access.suffix]
        locked = any(event.offset in executable.locks for event in trace.events)
        ran = "lock table" if locked else "; ".join(map(spelled, shared)) or "none"
        linked = any(event.access.kind is Kind.STORE_CONDITIONAL for event in shared)
        retries = ran.count(";") > probe.instruction.count(";")
        if probe.progress == "wait-free" and (locked or retries or linked):
            yield f"{probe} is said to be wait-free, but ran {ran}"
        if locked and probe.progress != "blocking":
            yield f"{probe} is said to be {probe.progress}, but takes a lock"
        if probe.may_write != any(e.place == "atomic" and e.access.kind.writes for e in shared):
            yield f"{probe} has may_write = {probe.may_write}, but ran {ran}"
        if not trace.contended and not agrees(executable, probe, ran):
            yield f"{probe} is said to be `{probe.instruction}`, but ran `{ran}`"


def agrees(executable: Executable, probe: Probe, ran: str) -> bool:
    said = probe.instruction
    if probe.operation == "spin_until":  # the probe's condition holds at once
        return said.startswith(ran)
    if (probe.type, probe.operation) == ("bool", "fetch_nand"):  # the operand picks one of two
        return ran in said
    # On 32-bit Arm the compiler merges two barriers in a row, unless a branch comes between them.
    return ran in (said, said.replace("dmb ish; dmb ish", "dmb ish"))


def cell(probe: Probe) -> str:
    text = probe.instruction
    marks = " ↻" * (probe.progress == "lock-free") + " ✎" * (
        probe.operation == "load" and probe.may_write
    )
    return (text if text in ("lock table", "none") else f"`{text}`") + marks


def table(heading: list[str], rows: list[tuple[list[str], tuple[str, ...]]]) -> str:
    lines = [heading, ["---"] * len(heading)]
    for labels, cells in rows:
        lines.append([*labels, *(now * (now != left) for left, now in zip(("", *cells), cells))])
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def chapter(target: Target, lists: list[list[Probe]]) -> str:
    """Rows that differ only by suffix, or not at all, are one row."""
    cells: dict[str, dict[str, dict[str, str]]] = {}
    for tiers in zip(*lists):
        probe = tiers[0]
        wanted = probe.path == "dispatch" and probe.type in ("u8", "u32", "u64", "u128", "-")
        composed = probe.may_decline or probe.operation in ("update", "spin_until", "load_consume")
        if wanted and probe.instruction and (probe.operation in BY_ORDERING or not composed):
            by_order = cells.setdefault(probe.operation, {}).setdefault(probe.type, {})
            by_order.setdefault(probe.order, " | ".join(map(cell, tiers)))

    rows: dict[tuple[str, str, str], list[str]] = {}
    for operation, by_type in cells.items():
        types: dict[tuple[str, str], list[str]] = {}
        for type, by_order in by_type.items():
            if operation not in BY_ORDERING or type == "u8":
                by_order = {"Relaxed": by_order["Relaxed"]}
            apart = [([order], text) for order, text in by_order.items()]
            for orders, text in apart if operation == "fence" else fold(by_order, "{}"):
                label = "all" if len(orders) == len(by_order) > 1 else ", ".join(orders)
                types.setdefault((label, text), []).append(type.removeprefix("u"))
        for (label, text), sizes in types.items():
            rows.setdefault((", ".join(sizes), label, text), []).append(f"`{operation}`")

    columns = [cpu.features.replace("none", "baseline") for cpu in target.cpus]
    body = [
        (
            [" ".join(ops) if len(ops) <= MANY else "other updates", bits, order],
            tuple(text.split(" | ")),
        )
        for (bits, order, text), ops in rows.items()
    ]
    return f"\n## {target.name}\n\n" + table(["Operation", "Bits", "Ordering", *columns], body)
