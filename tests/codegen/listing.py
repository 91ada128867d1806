"""The text of a snapshot."""

import re
import textwrap

from .disassembly import Function, Instruction, output
from .fold import fold
from .isa import Isa
from .probes import Executable, Probe

PADDING = ("int3", "nop", "udf", "unimp", "...")
SHORT = 12
WAITS = ("isb", "pause")
BARRIERS = ("dmb", "fence", "mfence", "wfe", "wrs")
ON_STACK = re.compile(r"\b([er]?sp|x29|ebp)\b")
HEADER = """\
# What each probe compiles to for {triple}, with {compiler}.
# `ci/snapshots --refresh` writes this file.
#
# `{{a,b}}` has an alternative for each ordering and `<a,b>` one for each type, in the order of the
# heading. A heading without orderings has all that the operation takes, weakest first; for a
# compare-exchange that is five for success with each of three for failure. `@` is a relocation.
# Of a long retry loop or lock, only the kinds of access, barrier and call are shown, after `~`.
# A section leaves out what an earlier one has already shown.
"""


def short(symbol: str) -> str:
    """The last name in a symbol, with nothing that changes from build to build."""
    return re.sub(r"::h[0-9a-f]{16}.*|[-+]0x.*|\.llvm\..*", "", symbol).split("::")[-1]


def text(isa: Isa, function: Function) -> str:
    """Its instructions on one line, with labels and names for addresses."""
    code = [at for at in function.instructions if not at.mnemonic.startswith(PADDING)]
    jump = re.compile(r"0x([0-9a-f]+) <(.*)>$")
    targets = {int(found[1], 16) for at in code if (found := jump.search(at.operands))}
    labels = {a: n for n, a in enumerate(sorted(targets & {at.address for at in code[1:]}), 1)}

    def callee(at: Instruction) -> str:
        if at.mnemonic in ("jalr", "jr", "call") and not jump.search(at.operands):
            return short(at.symbol or at.operands.partition("<")[2].removesuffix(">")) or "call"
        found = jump.search(at.operands)
        outside = found and not code[0].address <= int(found[1], 16) <= code[-1].address
        return short(found[2]) if found and outside and at.mnemonic != "adrp" else ""

    def operands(at: Instruction) -> str:
        if found := jump.search(at.operands):
            label = f"L{labels.get(int(found[1], 16), 0)}"
            place = "@" if at.mnemonic == "adrp" else callee(at) or label
            return at.operands[: found.start()] + place
        if callee(at):
            return callee(at)
        if at.symbol:
            number = r"(?<![\w.])#?-?(?:0x[0-9a-f]+|\d+)(?=[^\d]*$|\(\w+\)$)"
            return re.sub(number, "@", at.operands)
        return re.sub(r"\b0x[0-9a-f]+$", "@", at.operands)

    if len(code) > SHORT and any(callee(at) or at.mnemonic in WAITS for at in code):
        kinds = (callee(at) or outline(isa, at) for at in code)
        return "~ " + "; ".join(filter(None, dict.fromkeys(kinds)))

    lines = []
    for at in code:
        label = f"L{labels[at.address]}: " if at.address in labels else ""
        compact = operands(at).replace(" ptr ", "").replace(", ", " ")
        compact = compact.replace(" + ", "+").replace(" - ", "-")
        lines.append(f"{label}{at.mnemonic} {compact}".strip())
    return "; ".join(lines)


def outline(isa: Isa, at: Instruction) -> str:
    if (own := isa.outline(at)) is not None:
        return own
    if at.mnemonic.startswith(BARRIERS):
        return f"{at.mnemonic} {at.operands.replace(' ', '')}".strip()
    memory = re.search(r"(?:ptr |, )\[.*\]|\(\w+\)$", at.operands)
    shared = memory and not at.symbol and not ON_STACK.search(memory[0])
    return at.mnemonic if at.mnemonic.startswith("lock") or shared and at.mnemonic != "lea" else ""


def section(title: str, bodies: dict[Probe, str]) -> str:
    table: dict[str, dict[str, dict[str, str]]] = {}
    for probe, body in bodies.items():
        order = probe.order + (f"/{probe.failure}" if "exchange" in probe.operation else "")
        table.setdefault(probe.operation, {}).setdefault(probe.type, {})[order] = body

    entries: dict[tuple[str, str], list[str]] = {}
    for operation, by_type in table.items():
        by_orders: dict[str, dict[str, str]] = {}
        for type, by_order in by_type.items():
            for orders, body in fold(by_order, "{}"):
                heading = "" if len(orders) == len(by_order) else " {" + ",".join(orders) + "}"
                by_orders.setdefault(heading, {})[type] = body
        for heading, by_type_folded in by_orders.items():
            for types, body in fold(by_type_folded, "<>"):
                entries.setdefault((f"<{','.join(types)}>{heading}", body), []).append(operation)

    lines = [f"\n## {title}\n"] if entries else []
    for (heading, body), operations in entries.items():
        lines.append(f"{' '.join(operations)} {heading}")
        glued = body.replace(" ", "\0").replace(";\0", "; ")
        wrapped = textwrap.wrap(glued, 116, break_long_words=False, break_on_hyphens=False)
        lines += ["    " + line.replace("\0", " ") for line in wrapped]
    return "".join(f"{line}\n" for line in lines)


def snapshot(executable: Executable, lists: list[list[Probe]]) -> str:
    """`lists` has the probes of each of the target's CPUs."""
    compiler = " ".join(output("rustc", "-V").split()[:2])
    first = lists[0]
    sections = [
        (f"token: {cpu.features}", "token", probes)
        for cpu, probes in zip(executable.target.cpus, lists)
    ]
    sections += [("no token", "dispatch", first), ("Local", "local", first)]
    sections += [("AtomicCell", "cell", first)]

    parts = [HEADER.format(triple=executable.target.triple, compiler=compiler)]
    shown: set[tuple[str, ...]] = set()
    for title, path, probes in sections:
        groups: dict[tuple[str, str], dict[Probe, str]] = {}
        for probe in probes:
            if probe.path == path and not probe.operation.startswith("between "):
                body = text(executable.target.isa, executable.functions[probe.address])
                groups.setdefault((probe.operation, probe.type), {})[probe] = body
        new: dict[Probe, str] = {}
        for key, bodies in groups.items():
            if (signature := (*key, *bodies.values())) not in shown:
                shown.add(signature)
                new |= bodies
        parts.append(section(title, new))
    return "".join(parts)
