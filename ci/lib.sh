# shellcheck shell=bash
# Every script in ci/ sources this file. It turns on strict mode, moves to the top of the
# repository, and puts the tools that ci/setup unpacks first on PATH.
#
# It also selects the compiler, so that no check depends on the machine's default. To try another,
# set ASM_ATOMICS_RUST to its version or to `default`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=$PWD/target/tools
# Worktrees and the copies that ci/mutate makes may share one folder through a link.
[[ ! -L $tools ]] || tools=$(realpath "$tools")
export PATH=$tools/bin:$PATH

die() {
    echo "error: $*" >&2
    exit 1
}

step() {
    echo "--- $*" >&2
}

have() {
    command -v "$1" >/dev/null
}

# The system's Python comes first. A version manager's takes longer to start, and is often built
# without the optimisations that make reading traces a third faster.
python=$(command -pv python3 || echo python3)

# Prints rows of the table of targets and CPUs, as ci/targets/README.md describes.
#
#   table CHECK FIELD...
#   table --target TARGET FIELD...
table() {
    "$python" -S ci/table.py "$@"
}

# Prints the words that go before a program to run it on a CPU. There are none for this machine's
# own target on `host`. The default CPU is `host` where that works, and otherwise `max`.
#
#   runner TARGET [CPU]
runner() {
    local cpu=${2:-} gnu qemu native
    read -r gnu qemu native < <(table --target "$1" gnu qemu native)
    [[ -n $cpu ]] || { [[ $native == - ]] && cpu=max || cpu=host; }
    qemu=qemu-$qemu
    [[ $cpu != old:* ]] || qemu=old-$qemu cpu=${cpu#old:}
    case $gnu:$cpu in
    *-mingw32:*) echo run-wine ;;
    *:kernel:*) echo "$PWD/ci/boot $1 ${cpu#kernel:}" ;;
    x86_64-*:host) ;;
    x86_64-*) echo "$qemu -cpu $cpu" ;;
    *:host) echo "/usr/$gnu/lib/ld-linux.so.2 --library-path /usr/$gnu/lib" ;;
    *) echo "$qemu -cpu $cpu -L /usr/$gnu -E LD_LIBRARY_PATH=/usr/$gnu/lib" ;;
    esac
}

# Installs the C library for this machine under a prefix, and has pkg-config find it there. The
# build is the one that ci/capi makes.
install_c_library() {
    local target=x86_64-unknown-linux-gnu
    ci/setup apt:{make,pkg-config}
    CARGO_TERM_QUIET=true STD=core make -s -C capi install PREFIX="$1" FEATURES=libatomic \
        TARGET=$target CARGO="../ci/cargo $target"
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
}

# The snapshots, the counts and the lints record what this compiler does.
recorded_rust=1.95.0

is_rust() {
    [[ $(rustc -V 2>/dev/null) == "rustc $1"[\ .]* ]]
}

# Puts this version of Rust first on PATH, for this script and those that it starts. It is fetched
# if the machine lacks it.
use_rust() {
    export ASM_ATOMICS_RUST=$1
    if [[ $1 == default ]] || is_rust "$1"; then return; fi
    ASM_ATOMICS_RUST=default ci/setup "rust:$1"
    export PATH=$tools/rust-$1/bin:$PATH
    is_rust "$1" || die "wanted Rust $1, and found $(rustc -V)"
}

# The folder in which ci/setup keeps `src`, `core` or `std` for the current compiler.
rust_folder() {
    echo "$tools/$1-$(rustc -V | cut -d' ' -f2)"
}

use_rust "${ASM_ATOMICS_RUST:-$recorded_rust}"
