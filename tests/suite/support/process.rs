//! Panics, and processes in which the library has not been used yet.

use std::panic::{self, AssertUnwindSafe};
use std::{any, cell::Cell, env, process::Command, sync::Once};

/// The message of the panic that `body` ends in, if it does.
pub fn panic_of<T>(body: impl FnOnce() -> T) -> Option<String> {
    // Printing a backtrace for each expected panic would take most of the run.
    thread_local!(static EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !EXPECTED.get() {
                print(info);
            }
        }));
    });
    EXPECTED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    EXPECTED.set(false);
    let payload = result.err()?;
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    Some(literal.or_else(|| payload.downcast_ref().cloned()).expect("a panic without a message"))
}

const NUMBER: &str = "ASM_ATOMICS_PROCESS";

/// Whether [`in_fresh_processes`] started this one.
#[cfg_attr(miri, allow(dead_code))]
pub fn is_fresh_process() -> bool {
    env::var_os(NUMBER).is_some()
}

/// Runs `body`, a closure written in a test function, in `times` new processes.
/// Each is told its number.
#[cfg_attr(miri, allow(dead_code))]
pub fn in_fresh_processes<F: FnOnce(usize)>(times: usize, body: F) {
    if let Ok(number) = env::var(NUMBER) {
        return body(number.parse().unwrap());
    }
    let path = any::type_name::<F>().trim_end_matches("::{{closure}}");
    let test = path.split_once("::").unwrap().1;
    let runner = env::var("ASM_ATOMICS_RUNNER").unwrap_or_default();
    // Under a loader, `current_exe` would name the loader.
    let program = env::args().next().unwrap();
    let words: Vec<_> = runner.split_whitespace().chain([&program, "--exact", test]).collect();
    for number in 0..times {
        let mut command = Command::new(words[0]);
        let output = command.args(&words[1..]).env(NUMBER, number.to_string()).output().unwrap();
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let passed = output.status.success() && stdout.contains(" 1 passed");
        assert!(passed, "process {number}: {}\n{stdout}{stderr}", output.status);
    }
}
