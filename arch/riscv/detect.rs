//! The optional features. Linux says which of them every hart has, and elsewhere only `cpu::init` can.

use super::Backend;
use crate::arch::contract::Feature::{Zabha, Zacas, Zawrs};
use crate::arch::contract::{Detect, Extension, Features, Question, Source};

const KEY_IMA_EXT_0: i64 = 4;

impl Detect for Backend {
    const EXTENSIONS: &[Extension] = &[
        Extension::new(Zacas, cfg!(built_for = "zacas")),
        Extension::new(Zabha, cfg!(built_for = "zabha")),
        Extension::new(Zawrs, cfg!(built_for = "zawrs")),
    ];

    const SOURCES: &[Source] = &[Source::Hwprobe];

    fn detect(ask: impl Fn(Question) -> u64) -> Features {
        decode(ask(Question::Hwprobe(KEY_IMA_EXT_0)))
    }
}

const fn decode(bits: u64) -> Features {
    // Early versions of Linux 6.8 know 36 bits, and copy bit 31 (Zvfhmin) into all the bits above.
    let trust_upper = bits >> 36 != u64::MAX >> 36;
    Features::NONE
        .with_if(Zacas, bits & 1 << 34 != 0)
        .with_if(Zawrs, bits & 1 << 48 != 0 && trust_upper)
        .with_if(Zabha, bits & 1 << 58 != 0 && trust_upper)
}

// No emulator gives that kernel's answer, so it is tested at compile time.
const _: () = assert!(Features::NONE.covers(decode(0xFFFF_FFF0_8000_0000)));
