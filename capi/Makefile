# Builds and installs the C library. See docs/c-library.md.
#
#   make [install] [PREFIX=DIR] [LIBDIR=DIR] [DESTDIR=DIR] [FEATURES=libatomic]
#                  [TARGET=RUST-TRIPLE CC=CROSS-GCC]
#   make bench

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
export CARGO_TARGET_DIR ?= $(abspath ../target)

ifeq ($(filter /%,$(firstword $(PREFIX))),)
$(error PREFIX must be an absolute path, not '$(PREFIX)')
endif

version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
soname := libasmatomics.so.0
built := $(CARGO_TARGET_DIR)/$(TARGET)/capi
out := $(built)/c
# Inlining is what removes each operation's panic for an invalid ordering.
llvm := -inlinehint-threshold=5000
# A jump table for each operation's orderings would double the archive on RISC-V.
llvm += -riscv-min-jump-table-entries=16
# A short function that straddles two cache lines is a tenth slower. The other ISAs' archives have no room.
llvm += $(if $(filter x86_64%,$(or $(TARGET),$(shell uname -m))),-align-all-functions=6)

.PHONY: all install bench

# Cargo's archive also holds compiler_builtins, whose sqrt, fmod and libgcc names
# would displace the system's. Both libraries are made from our one object alone.
all:
	$(CARGO) rustc --locked -p asm-atomics-capi --lib --crate-type staticlib --profile capi \
		--features '$(FEATURES)' $(if $(TARGET),--target $(TARGET)) -- $(addprefix -Cllvm-args=,$(llvm))
	mkdir -p '$(out)'
	$(AR) p '$(built)/libasmatomics.a' "$$($(AR) t '$(built)/libasmatomics.a' | grep '^asmatomics')" \
		>'$(out)/lto.o'
	$(CC) -r -nostdlib -Wl,--force-group-allocation,-T,merge.ld -o '$(out)/asmatomics.o' '$(out)/lto.o'
	$(OBJCOPY) --localize-hidden --strip-unneeded '$(out)/asmatomics.o'
	rm -f '$(out)/libasmatomics.a'
	$(AR) rcsD '$(out)/libasmatomics.a' '$(out)/asmatomics.o'
	$(CC) $(LDFLAGS) -shared -o '$(out)/$(soname)' '$(out)/asmatomics.o' \
		-Wl,-soname,$(soname),--version-script=versions.map,--undefined-version,-z,defs

install: all
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 include/*.h '$(DESTDIR)$(PREFIX)/include'
	install -m 644 '$(out)/libasmatomics.a' '$(DESTDIR)$(LIBDIR)'
	install -m 755 '$(out)/$(soname)' '$(DESTDIR)$(LIBDIR)'
	ln -sf $(soname) '$(DESTDIR)$(LIBDIR)/libasmatomics.so'
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(version)|' asm-atomics.pc.in \
		>'$(DESTDIR)$(LIBDIR)/pkgconfig/asm-atomics.pc'

bench: FEATURES = libatomic
bench: all
	$(CC) -O2 -pthread -o '$(out)/bench' benches/libatomic.c -ldl
	'$(out)/bench' '$(out)/$(soname)'
