"""Checks that the library's imports go one way. ci/lint runs this.

The compiler can't do it, because the modules of one crate may import each other in circles, and
because it sees only one back end at a time. So this reads the paths that start with `crate` or
`super` in every file. The retry loops and the lock are above `arch`, so the order below is also
what keeps a back end from naming them.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer may use itself and those before it. ISA is any one back end, `Backend` is the one that
# arch/mod.rs picked, and API is every other module of src/.
ORDER = "contract ISA Backend os lower sync bulk model API".split()

SKIPPED = r'''//[^\n]*|/\*.*?\*/|r(?P<marks>#*)".*?"(?P=marks)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])\''''
TOKEN = re.compile(rf"{SKIPPED}|(?P<token>\w+|::|\S)", re.S)


def layer_of(path: list[str]) -> str:
    match path:
        case ["arch", "contract" | "Backend" as layer, *_]:
            return layer
        case ["arch", name, *_] if name != "*":
            return "ISA"
        case [layer, *_] if layer in ORDER:
            return layer
    return "API"


def read_tree(tokens: list[str], prefix: list[str]) -> Iterator[list[str]]:
    """Takes a path, or a `use` tree such as `a::{b, c::*}`, off the end of the reversed tokens."""
    token = tokens.pop()
    if token == "{":
        while tokens[-1] != "}":
            yield from read_tree(tokens, prefix)
            while tokens[-1] not in (",", "}"):
                tokens.pop()
            if tokens[-1] == ",":
                tokens.pop()
        tokens.pop()
        return
    keywords: dict[str, list[str]] = {"crate": [], "super": prefix[:-1], "self": prefix}
    path = keywords.get(token, [*prefix, token])
    if tokens[-1] == "::":
        tokens.pop()
        yield from read_tree(tokens, path)
    else:
        yield path


def paths(source: str, module: list[str]) -> Iterator[list[str]]:
    """Each path in the source of this module, made absolute.

    >>> text = 'use super::{b as c, super::*}; mod m { fn f() { super::g("crate::x") } }'
    >>> ["::".join(path) for path in paths(text, ["os", "fence", "linux"])]
    ['os::fence::b', 'os::*', 'os::fence::linux::g']
    """
    tokens = [found["token"] for found in TOKEN.finditer(source) if found["token"]][::-1]
    scopes = [module]  # the module that each open brace is in
    while tokens:
        match tokens[-1:-4:-1]:
            case ["crate" | "super" | "self", "::", *_]:
                yield from read_tree(tokens, scopes[-1])
                continue
            case ["mod", name, "{"]:
                scopes.append([*scopes[-1], name])
                del tokens[-2:]
            case ["{", *_]:
                scopes.append(scopes[-1])
            case ["}", *_]:
                scopes.pop()
        tokens.pop()


def may_use(module: list[str], path: list[str]) -> bool:
    """Whether a module may name a path. A back end may name no other.

    >>> may_use(["arch", "x86"], ["arch", "contract", "Isa"]), may_use(["sync"], ["lower", "route"])
    (True, True)
    >>> [may_use(["arch", "x86"], ["arch", other]) for other in ("riscv", "Backend", "*")]
    [False, False, False]
    >>> may_use(["lower"], ["sync"]), may_use(["bulk"], ["cpu"])
    (False, False)
    """
    user, used = layer_of(module), layer_of(path)
    if user == used == "ISA":
        return module[1] == path[1]
    return ORDER.index(used) <= ORDER.index(user)


def faults() -> Iterator[str]:
    for file in sorted([*Path("arch").rglob("*.rs"), *Path("src").rglob("*.rs")]):
        module = [part for part in file.with_suffix("").parts if part not in ("src", "mod")]
        if module in (["arch"], ["lib"]):
            continue
        source = file.read_text()
        for path in paths(source, module):
            if not may_use(module, path):
                yield f"{file}: it may not use crate::{'::'.join(path)}"
        if re.search(r"#\[path = |include!\(", source):
            yield f"{file}: a module's path must be its file's path"
        if re.search(r"^[^/]*target_os", source, re.M) and module[0] not in ("arch", "os"):
            yield f"{file}: only arch/ and src/os/ may name a system"


if __name__ == "__main__":
    if found := list(faults()):
        sys.exit("\n".join([*found, f"each may use only what is before it: {', '.join(ORDER)}"]))
