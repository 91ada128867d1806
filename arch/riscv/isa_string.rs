//! Features from the ISA string that a kernel has at hand.

use core::fmt;

use crate::arch::contract::{Feature, Features};

impl Features {
    /// Decodes a description of a RISC-V CPU, for [`init`](crate::cpu::init). It may be any of these:
    ///
    /// - An ISA string, from a device tree's `riscv,isa`, from firmware or from a compiler.
    /// - The `isa` line of `/proc/cpuinfo`, with or without its label.
    /// - A profile such as `rva23u64`, perhaps with more extensions after it. Only the profile's
    ///   mandatory extensions count.
    /// - A device tree's `riscv,isa-extensions`, in which a NUL ends each name.
    ///
    /// Letter case, versions, unknown extensions and white space around the text make no difference.
    ///
    /// ```
    /// # use asm_atomics::cpu::Features;
    /// let decode = |isa| Features::from_riscv_isa(isa).map(|features| features.to_string());
    /// assert_eq!(decode("rv64imafdc_zicsr_zacas1p0_zawrs\n").unwrap(), "zacas zawrs");
    /// assert_eq!(decode("rva23u64_zabha").unwrap(), "zabha zawrs");
    /// assert_eq!(decode("i\0m\0a\0zacas\0").unwrap(), "zacas");
    /// assert_eq!(decode("rv64gc zacas").unwrap_err().offset, 6);
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is malformed, or if it is ambiguous: `rv64gc_zicsrzacas` could have Zacas, or one
    /// unknown extension with a long name. The error gives the place.
    pub fn from_riscv_isa(isa: &str) -> Result<Self, IsaError> {
        let text = Text::without_surroundings(isa);
        if text.strip("rv").is_none() && isa.contains('\0') {
            return text.split(b'\0').try_fold(Self::NONE, add_list_entry);
        }
        let text = Text { bytes: text.bytes.strip_suffix(b"_").unwrap_or(text.bytes), ..text };
        let mut parts = text.split(b'_');
        let first = first_part(parts.next().unwrap_or(text))?;
        parts.try_fold(first, add_part)
    }
}

/// The RISC-V extensions that the library uses.
const EXTENSIONS: [Feature; 3] = [Feature::Zacas, Feature::Zabha, Feature::Zawrs];

/// Each profile, without the mode and width that end its name, and those of [`EXTENSIONS`] that it
/// makes mandatory. Zacas and Zabha are optional in all of them.
const PROFILES: [(&str, Features); 6] = [
    ("rvi20", Features::NONE),
    ("rva20", Features::NONE),
    ("rva22", Features::NONE),
    ("rva23", Features::NONE.with(Feature::Zawrs)),
    ("rvb23", Features::NONE.with(Feature::Zawrs)),
    ("rvm23", Features::NONE),
];

/// Reads what stands before the first `_`: a profile, or a width and the first extensions.
fn first_part(part: Text) -> Result<Features, IsaError> {
    if let Some(extensions) = part.strip("rv32").or(part.strip("rv64")) {
        // The base should come first, but some firmware lists the letters in alphabetical order.
        let letters = extensions.single_letters().bytes;
        if !extensions.starts_with_letter() || !letters.iter().any(|&byte| is_one_of(byte, b"ieg"))
        {
            return Err(extensions.expected("a base ISA: `i`, `e` or `g`"));
        }
        return add_part(Features::NONE, extensions);
    }
    for (name, features) in PROFILES {
        if let Some(mode) = part.strip(name) {
            let rest = ["u32", "u64", "s64"].iter().find_map(|end| mode.strip(end)).unwrap_or(mode);
            return if rest.bytes.is_empty() { Ok(features) } else { Err(rest.expected("`_`")) };
        }
    }
    Err(part.expected("`rv32`, `rv64` or a known profile, such as `rva23u64`"))
}

/// Reads what stands between two `_`: any single letters, and then perhaps one long name.
fn add_part(features: Features, part: Text) -> Result<Features, IsaError> {
    if !part.starts_with_letter() {
        return Err(part.expected("the name of an extension"));
    }
    let letters = part.single_letters();
    let name = part.skip(letters.bytes.len());
    let is_vendors = name.strip("x").is_some();
    letters.check_each(|byte| byte.is_ascii_alphanumeric())?;
    // Vendors' names have been seen with a `-`, and as a bare `x`.
    name.check_each(|byte| byte.is_ascii_alphanumeric() || byte == b'-' && is_vendors)?;
    if let Some(rest) = name.strip("z").filter(|rest| rest.skip_version().bytes.is_empty()) {
        return Err(rest.expected("the rest of an extension's name"));
    }
    // A vendor may call an extension anything. After single letters, though, an `x` may be one more
    // of them, which says only that the CPU has some vendor's extensions.
    if is_vendors && letters.bytes.is_empty() { Ok(features) } else { add_name(features, name) }
}

/// Adds the extension with this long name, if the library uses it. If the name of such an extension
/// seems to have run into another, guessing could mean an illegal instruction, so that is an error.
fn add_name(features: Features, name: Text) -> Result<Features, IsaError> {
    for start in 0..name.bytes.len() {
        let place = name.skip(start);
        for feature in EXTENSIONS {
            let Some(rest) = place.strip(feature.name()).map(Text::skip_version) else { continue };
            match rest.bytes {
                [] if start == 0 => return Ok(features.with(feature)),
                [] => return Err(place.ambiguous(feature)),
                [next, _, ..] if is_one_of(*next, LONG_PREFIXES) => {
                    return Err(if start == 0 { rest } else { place }.ambiguous(feature));
                }
                _ => {}
            }
        }
    }
    Ok(features)
}

/// Reads one name of `riscv,isa-extensions`.
fn add_list_entry(features: Features, entry: Text) -> Result<Features, IsaError> {
    if entry.bytes.len() > 1 && !is_one_of(entry.bytes[0], LONG_PREFIXES) {
        return Err(entry.expected("`rv32`, `rv64`, or the name of one extension"));
    }
    add_part(features, entry)
}

/// The letters that start a name of more than one letter.
const LONG_PREFIXES: &[u8] = b"sxz";

fn is_one_of(byte: u8, letters: &[u8]) -> bool {
    letters.contains(&byte.to_ascii_lowercase())
}

/// A piece of the caller's string, which remembers its place for the sake of errors.
#[derive(Clone, Copy)]
struct Text<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Text<'a> {
    /// Drops the white space around `isa`, the NULs after it, and its label in `/proc/cpuinfo`.
    fn without_surroundings(isa: &'a str) -> Self {
        let isa = isa.trim_end_matches(|c: char| c == '\0' || c.is_ascii_whitespace());
        let skip_space = |text: Self| text.skip_while(|byte| byte.is_ascii_whitespace());
        let text = skip_space(Self { bytes: isa.as_bytes(), offset: 0 });
        let after_label = text.strip("isa").or(text.strip("hart isa"));
        after_label.and_then(|rest| skip_space(rest).strip(":")).map_or(text, skip_space)
    }

    fn skip(self, count: usize) -> Self {
        Self { bytes: &self.bytes[count..], offset: self.offset + count }
    }

    fn skip_while(self, skips: impl Fn(u8) -> bool) -> Self {
        self.skip(self.bytes.iter().take_while(|&&byte| skips(byte)).count())
    }

    /// Skips a version, such as `2` or `1p0`, if there is one.
    fn skip_version(self) -> Self {
        let number = |text: Self| {
            Some(text.skip_while(|byte| byte.is_ascii_digit())).filter(|n| n.offset > text.offset)
        };
        number(self).map_or(self, |rest| rest.strip("p").and_then(number).unwrap_or(rest))
    }

    /// What follows `prefix`, if the text starts with it in either case.
    fn strip(self, prefix: &str) -> Option<Self> {
        let start = self.bytes.get(..prefix.len())?;
        start.eq_ignore_ascii_case(prefix.as_bytes()).then(|| self.skip(prefix.len()))
    }

    fn split(self, separator: u8) -> impl Iterator<Item = Self> {
        self.bytes.split(move |&byte| byte == separator).scan(self.offset, |next, bytes| {
            let offset = *next;
            *next += bytes.len() + 1;
            Some(Self { bytes, offset })
        })
    }

    fn starts_with_letter(self) -> bool {
        self.bytes.first().is_some_and(u8::is_ascii_alphabetic)
    }

    /// The one-letter extensions, with their versions, that come before the first long name.
    fn single_letters(self) -> Self {
        // Older firmware puts `su` among the letters, for supervisor and user mode. Linux reads it
        // that way too, rather than as the start of a long name.
        let is_modes = |at| at > 0 && self.skip(at).strip("su").is_some();
        let is_long = |&at: &usize| is_one_of(self.bytes[at], LONG_PREFIXES) && !is_modes(at);
        let end = (0..self.bytes.len()).find(is_long).unwrap_or(self.bytes.len());
        Self { bytes: &self.bytes[..end], ..self }
    }

    fn check_each(self, is_valid: impl Fn(u8) -> bool) -> Result<(), IsaError> {
        let rest = self.skip_while(is_valid);
        if rest.bytes.is_empty() { Ok(()) } else { Err(rest.expected("a letter, a digit or `_`")) }
    }

    fn expected(self, what: &'static str) -> IsaError {
        IsaError { offset: self.offset, fault: Mistake::Expected(what) }
    }

    fn ambiguous(self, feature: Feature) -> IsaError {
        IsaError { offset: self.offset, fault: Mistake::Ambiguous(feature) }
    }
}

/// A malformed or ambiguous RISC-V ISA string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IsaError {
    /// The byte at which the string goes wrong.
    pub offset: usize,
    fault: Mistake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mistake {
    Expected(&'static str),
    Ambiguous(Feature),
}

impl fmt::Display for IsaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.offset;
        match self.fault {
            Mistake::Expected(what) => {
                write!(f, "malformed RISC-V ISA string: expected {what} at byte {offset}")
            }
            Mistake::Ambiguous(feature) => write!(
                f,
                "ambiguous RISC-V ISA string: `{}` may be part of a longer name; \
                 if it is an extension of its own, put a `_` at byte {offset}",
                feature.name()
            ),
        }
    }
}

impl core::error::Error for IsaError {}
