//! Builds the C peers, where the machine has them.

fn main() {
    urcu();
    println!("cargo::rerun-if-changed=rows/peers.c");
    let mut build = cc::Build::new();
    build.file("rows/peers.c").opt_level(3).flag_if_supported("-fno-plt");
    // rows/peers.rs names the libraries, since cargo would pass them only to a library target.
    build.cargo_metadata(false);
    println!("cargo::rustc-link-search={}", std::env::var("OUT_DIR").unwrap());
    println!("cargo::rustc-check-cfg=cfg(c_peers)");
    if build.try_compile("peers").is_ok() {
        println!("cargo::rustc-cfg=c_peers");
    } else {
        missing("no C peers: they need x86_64, libatomic and Debian's libck-dev");
    }

    println!("cargo::rerun-if-changed=waiting/cxx20.cpp");
    println!("cargo::rustc-check-cfg=cfg(cxx20_peer)");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++20").file("waiting/cxx20.cpp").opt_level(3).cargo_metadata(false);
    if build.try_compile("cxx20").is_ok() {
        println!("cargo::rustc-cfg=cxx20_peer");
    } else {
        missing("no C++20 peer: it needs a C++ compiler");
    }
}

/// liburcu's light fence, for counters.rs.
fn urcu() {
    println!("cargo::rerun-if-changed=counters/urcu.c");
    println!("cargo::rustc-check-cfg=cfg(urcu)");
    let mut build = cc::Build::new();
    build.file("counters/urcu.c").opt_level(3).cargo_metadata(false);
    if build.try_compile("urcu_peer").is_ok() {
        println!("cargo::rustc-cfg=urcu");
    } else {
        missing("liburcu is not a peer: that needs Debian's liburcu-dev");
    }
}

/// Warns that a peer is missing, and has Cargo try again when headers are installed.
fn missing(message: &str) {
    println!("cargo::warning={message}");
    println!("cargo::rerun-if-changed=/usr/include");
}
