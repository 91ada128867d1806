"""Reads an executable or an object file through llvm-objdump."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Instruction:
    address: int
    mnemonic: str  # with its prefix: "lock xadd"
    operands: str
    symbol: str = ""  # what a relocation makes it refer to


@dataclass
class Function:
    name: str
    instructions: list[Instruction] = field(default_factory=list)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def disassemble(file: Path, option: str, comment: str) -> list[Function]:
    """`option` and `comment` are the `objdump` and `comment` of the ISA's description."""
    listing = output(
        "llvm-objdump-22",
        *("--disassemble", "--reloc", "--demangle", "--no-show-raw-insn", "--no-print-imm-hex"),
        option,
        file,
    )
    functions: list[Function] = []
    code: list[Instruction] = []
    for line in listing.splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            if not label[1].startswith(".L"):
                functions.append(Function(label[1]))
                code = functions[-1].instructions
        elif relocation := re.fullmatch(r"\t+[0-9a-f]+: +\w+\t(.*)", line):
            code[-1].symbol = code[-1].symbol or relocation[1]
        elif parts := re.match(
            rf" *([0-9a-f]+): *\t((?:lock\t+)?\S+)\s*(.*?)(?:\s+(?:{comment}).*)?$", line
        ):
            if code and code[-1].mnemonic in ("lock", "rep"):
                code[-1].mnemonic += " " + parts[2]
                code[-1].operands = parts[3]
            else:
                code.append(Instruction(int(parts[1], 16), " ".join(parts[2].split()), parts[3]))
    name_targets(functions)
    return functions


def name_targets(functions: list[Function]) -> None:
    """Says which function each branch goes to, where llvm-objdump doesn't, as on s390x."""
    owners = {at.address: function.name for function in functions for at in function.instructions}
    for function in functions:
        for at in function.instructions:
            target = re.search(r"\b0x([0-9a-f]+)$", at.operands)
            if target and (name := owners.get(int(target[1], 16))):
                at.operands += f" <{name}>"


def symbols(file: Path) -> list[tuple[str, int | None]]:
    """Each symbol's name and, unless it is undefined, its address."""
    rows = re.findall(r"^([0-9a-f]*) +\w (.*)$", output("llvm-nm-22", file), re.MULTILINE)
    return [(name, int(address, 16) if address else None) for address, name in rows]
