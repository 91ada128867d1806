"""Splices sequences into litmus tests, and asks herd7 whether their outcome can happen."""

import hashlib
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from .isa import Kind, Modelled, Operands
from .sequences import CELL, Sequence, Step
from .targets import OUT

FOLDER = OUT / "litmus"
# Only runs in which each store-conditional succeeds are on a traced path.
HERD = ("herd7", "-variant", "success")
# Reading its model takes herd7 as long as judging three tests.
BATCH = 40
# A larger heap for young objects saves it a sixth of its time.
ENVIRONMENT = os.environ | {"OCAMLRUNPARAM": "s=1M,o=400"}
# The slowest batch takes some seconds. CPU time is limited, since a busy machine can starve a good one.
CPU_SECONDS = 300
NEVER_WRITTEN = 3
LOCKED, UNLOCKED = 1, (0, 2, 4)


@dataclass(frozen=True)
class Use:
    """One operation of a thread. A location starts at 0 and has up to two writers."""

    sequence: Sequence
    location: str = ""
    value: int = 1  # what it writes, if it writes: 1 or 2
    sees: int | None = None  # what it reads in the forbidden outcome


@dataclass(frozen=True)
class Test:
    threads: tuple[tuple[Use, ...], ...]
    final: int | None = None  # the value of x at the end of the forbidden outcome
    # The forbidden outcome is that a read's first and last parts disagree.
    # Other tests follow only the first.
    tearing: bool = False

    @property
    def mixed(self) -> bool:
        """Whether it needs herd7's slow mode. Parts of one size can be locations of their own."""
        sizes = {size for uses in self.threads for use in uses for size in use.sequence.sizes}
        return self.tearing and len(sizes) > 1


def repeated(value: int, size: int) -> int:
    """`value` in each 16 bits, so that each part of a location tells who wrote it."""
    return sum(value << shift for shift in range(0, 8 * size, 16))


class Thread:
    SOURCE, UNWATCHED = 0, 1

    def __init__(self, isa: Modelled, number: int, test: Test) -> None:
        self.isa, self.number, self.tearing, self.mixed = isa, number, test.tearing, test.mixed
        self.code: list[str] = []
        self.registers = 2
        self.addresses: dict[str, int] = {}
        self.path: list[str] = []  # what must hold for the traced path to be taken
        self.outcome: list[str] = []
        self.last_read: int | None = None  # the register that the current operation last read into

    def allocate(self) -> int:
        self.registers += 1
        return self.registers - 1

    def holds(self, register: int, value: int) -> str:
        return f"{self.number}:{self.isa.register(register)}={value}"

    def emit(self, step: Step, location: str, source: int, result: int | None) -> None:
        if step.offset and not self.mixed:
            location += "last"
        if location not in self.addresses:
            self.addresses[location] = self.allocate()
        offset, size = (step.offset, step.size) if self.mixed else (0, CELL)
        suffix = step.suffix if size == CELL else ""
        on = Operands(self.addresses[location], offset, size, source, result, self.label())
        self.code += self.isa.spell(step.kind, suffix, on)
        if step.kind.reads:
            self.last_read = result

    def label(self) -> str:
        return f"L{self.number}{len(self.code):02}"

    def splice(self, use: Use) -> None:
        versions: list[int] = []
        parts: dict[Step, int] = {}
        reads_matter = use.sees is not None or any(step.restores for step in use.sequence.steps)
        self.last_read = None
        for step in use.sequence.steps:
            if step.kind is Kind.FENCE:
                on = Operands(0, 0, CELL, 0, self.last_read, self.label())
                self.code += self.isa.spell(step.kind, step.suffix, on)
            elif step.place == "stack":
                self.emit(step, f"stack{self.number}", self.SOURCE, self.UNWATCHED)
            elif step.place == "lock":
                self.access_lock(use, step, versions)
            elif step.kind is Kind.LOAD and not step.suffix and not reads_matter:
                continue  # nothing looks at it, and each read multiplies herd7's work
            elif step.offset == 0 or (self.tearing and step.offset + step.size == CELL):
                self.access_atomic(use, step, parts)

        # A reader goes on, and a writer gets the lock, if it finds one even version throughout.
        if versions:
            equal = (" /\\ ".join(self.holds(r, even) for r in versions) for even in UNLOCKED)
            self.path.append("(" + " \\/ ".join(f"({both})" for both in equal) + ")")
        if self.tearing and use.sees is not None:
            whole = (
                " /\\ ".join(
                    self.holds(r, repeated(value, s.size) if self.mixed else value)
                    for s, r in parts.items()
                )
                for value in (0, 1)
            )
            self.outcome += [f"~({untorn})" for untorn in whole]

    def result(self, step: Step) -> int:
        register = self.allocate()
        if step.kind is Kind.STORE_CONDITIONAL:
            self.path.append(self.holds(register, 0))
        return register

    def access_lock(self, use: Use, step: Step, versions: list[int]) -> None:
        if step.kind.writes and not step.restores:
            version = 2 * use.value if step.kind is Kind.STORE else LOCKED
            self.code.append(self.isa.set(self.SOURCE, version))
        result = self.UNWATCHED if step.kind is Kind.STORE else self.result(step)
        if step.kind is Kind.CAS:
            self.code.append(self.isa.copy(result, versions[-1]))
        self.emit(
            step, f"lock{use.location}", versions[-1] if step.restores else self.SOURCE, result
        )
        if step.kind.reads:
            versions.append(result)

    def access_atomic(self, use: Use, step: Step, parts: dict[Step, int]) -> None:
        watched = step.decides or step.kind is Kind.STORE_CONDITIONAL
        result = self.result(step) if watched else self.UNWATCHED
        source = self.SOURCE
        if step.restores and step.decides:
            # One instruction reads and writes back, as core's failed compare-exchange of a `bool`
            # does on RISC-V. A swap does the same in the runs where it reads what it writes.
            self.code.append(self.isa.set(source, use.sees or 0))
            self.path.append(self.holds(result, use.sees or 0))
        elif step.restores:
            source = next(r for read, r in parts.items() if read.offset == step.offset)
        elif step.kind.writes:
            value = repeated(use.value, CELL) if self.mixed else use.value
            self.code.append(self.isa.set(source, value))

        sees = None if self.tearing else use.sees
        if step.kind is Kind.CAS:
            sees = sees or 0
        if step.kind in (Kind.CAS, Kind.FAILED_CAS):
            self.code.append(
                self.isa.set(result, NEVER_WRITTEN if step.kind is Kind.FAILED_CAS else sees or 0)
            )
        self.emit(step, use.location, source, None if step.discards else result)

        if step.decides:
            parts[step] = result
        if step.decides and sees is not None and step.discards:
            # With no register to look at, the last writer tells which came first.
            self.outcome.append(f"{use.location}={use.value if sees else 3 - use.value}")
        elif step.decides and sees is not None:
            self.outcome.append(self.holds(result, sees))


def source(isa: Modelled, test: Test) -> str:
    """The test in herd7's language, without its first line."""
    threads = [Thread(isa, number, test) for number in range(len(test.threads))]
    for thread, uses in zip(threads, test.threads):
        for use in uses:
            thread.splice(use)
    state = [f"{isa.word} {name}" for name in sorted({n for t in threads for n in t.addresses})]
    for thread in threads:
        named = {index: name for name, index in thread.addresses.items()}
        for index in range(thread.registers):
            register = f"{thread.number}:{isa.register(index)}"
            declared = f"{isa.word} {register}"
            state.append(f"{register}={named[index]}" if index in named else declared)
    columns = [[f"P{thread.number}", *thread.code] for thread in threads]
    rows = (" | ".join(f"{cell:32}" for cell in row) for row in zip_longest(*columns, fillvalue=""))
    path = " /\\ ".join(condition for thread in threads for condition in thread.path)
    outcome = [condition for thread in threads for condition in thread.outcome]
    outcome += [] if test.final is None else [f"x={test.final}"]
    return "\n".join(
        [
            *(["variant=mixed"] if test.mixed else []),
            "{ " + "; ".join(state) + "; }",
            *(f"{row};" for row in rows),
            *([f"filter ({path})"] if path else []),
            "exists (" + " /\\ ".join(outcome) + ")\n",
        ]
    )


def write(isa: Modelled, test: Test) -> Path:
    """Equal tests get one file, and so one run."""
    language = isa.for_mixed_sizes() if test.mixed else isa
    text = f"model={language.model}\n" * bool(language.model) + source(language, test)
    file = FOLDER / f"{isa.name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.litmus"
    if not file.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{language.herd_name} {file.stem}\n{text}")
    return file


def reachable(files: set[Path]) -> set[Path]:
    """Those whose forbidden outcome the architecture's model allows."""
    # Verdicts are kept beside the tests: delete the folder to have a new herd7 judge again.
    new = sorted(file for file in files if not file.with_suffix(".verdict").exists())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(judge, (new[at : at + BATCH] for at in range(0, len(new), BATCH))))
    return {file for file in files if file.with_suffix(".verdict").read_text() != "Never"}


def judge(files: list[Path]) -> None:
    # Pruning incoherent executions early is quicker, but crashes herd7 on mixed sizes.
    prune = (
        [] if any("variant=mixed" in file.read_text() for file in files) else ["-optace", "true"]
    )
    by_model: dict[str, list[Path]] = {}
    for file in files:
        model = re.search(r"^model=(.*)", file.read_text(), re.MULTILINE)
        by_model.setdefault(model[1] if model else "", []).append(file)
    for name, alike in by_model.items():
        record(alike, [*HERD, *prune, *(["-model", name] if name else [])])


def record(files: list[Path], command: list[str]) -> None:
    limited = ["prlimit", f"--cpu={CPU_SECONDS}:{CPU_SECONDS + 10}", "--core=0", *command]
    result = subprocess.run([*limited, *files], text=True, capture_output=True, env=ENVIRONMENT)
    for file in files:
        found = re.search(rf"Observation {file.stem} (\w+) (\d+) (\d+)", result.stdout)
        if not found or result.stderr:
            late = result.returncode == -signal.SIGXCPU
            reason = f"it ran out of its {CPU_SECONDS} s" if late else result.stderr
            raise SystemExit(f"herd7 gave no clean verdict on {file}:\n{reason}")
        if found[2] == found[3] == "0":
            raise SystemExit(f"{file} proves nothing: no execution takes its path")
        file.with_suffix(".verdict").write_text(found[1])
