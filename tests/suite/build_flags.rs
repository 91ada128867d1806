//! How the build script reads rustc's flags. A feature wrongly on is an illegal instruction.

#[allow(dead_code)]
#[path = "../../build.rs"]
mod script;

#[test]
fn every_spelling_of_a_flag_is_read_and_the_last_wins() {
    for (visible, flags, expected) in [
        ("", "", ""),
        ("lse,neon", "-Ctarget-feature=+lse", ""),
        ("a,zacas", "", "zacas"),
        ("", "-Ctarget-feature=+lse2,+lse128", "lse2 lse128"),
        ("", "-C target-feature=+zabha", "zabha"),
        ("", "--codegen=target_feature=+zawrs", "zawrs"),
        ("", "-Ctarget-feature=+zacas,-zacas", ""),
        ("", "-Ctarget-feature=-zacas -Ctarget-feature=+zacas", "zacas"),
        ("", "-Ctarget-feature=+zacas -Ctarget_feature=-zacas", ""),
        ("zacas", "-Ctarget-feature=-zacas", ""),
        ("", "-Ctarget-cpu=neoverse-v1", "lse2"),
        ("", "-Ctarget-cpu=neoverse-n1", ""),
        ("", "-Ctarget-cpu=neoverse-v1 -Ctarget_cpu=cortex-a53", ""),
        ("", "-Ctarget-cpu=neoverse-v1 -Ctarget-feature=-lse2", ""),
    ] {
        let found = script::built_for(visible, &flags.replace(' ', "\x1f"));
        assert_eq!(found.join(" "), expected, "{flags}");
    }
}
