//! Tells the library two things that stable `cfg`s don't: whether a sanitizer
//! is on, and which of the newer atomic extensions the build is for.

use std::env;

/// Target features that `cfg(target_feature)` hides on some supported Rust.
const HIDDEN: [&str; 5] = ["lse2", "lse128", "zacas", "zabha", "zawrs"];

/// Starts of the names of CPUs that are Armv8.4 or later, and so have LSE2.
const LSE2_CPUS: &str = "ampere1 apple-m cobalt-100 cortex-a510 cortex-a520 cortex-a710 \
    cortex-a715 cortex-a720 cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 grace \
    neoverse-512tvb neoverse-n2 neoverse-n3 neoverse-v oryon-1";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(built_for, values(any()))");

    // Sanitizers can't see into assembly.
    if env::var_os("CARGO_CFG_SANITIZE").is_some() {
        println!("cargo::rustc-cfg=asm_atomics_portable");
    }

    let visible = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for name in built_for(&visible, &flags) {
        println!("cargo::rustc-cfg=built_for=\"{name}\"");
    }
}

/// Those of [`HIDDEN`] that are on, given the features that `cfg` shows and rustc's encoded flags.
pub fn built_for(visible: &str, flags: &str) -> Vec<&'static str> {
    // rustc takes `_` for `-` in the name of an option.
    let flags = flags.replace('_', "-");
    let values = |key| flags.split('\x1f').filter_map(move |flag| Some(flag.split_once(key)?.1));
    let cpu = values("target-cpu=").next_back().unwrap_or_default();

    let is_on = |&name: &&str| {
        let implied = visible.split(',').any(|feature| feature == name)
            || name == "lse2" && LSE2_CPUS.split(' ').any(|start| cpu.starts_with(start));
        // The last `+name` or `-name` wins, as it does in rustc.
        let switch = values("target-feature=")
            .flat_map(|list| list.split(','))
            .rfind(|switch| switch.get(1..) == Some(name));
        switch.map_or(implied, |switch| switch.starts_with('+'))
    };
    HIDDEN.into_iter().filter(is_on).collect()
}
