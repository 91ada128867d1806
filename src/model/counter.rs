//! The counters under loom.
//!
//! A real thread may move to another CPU between two adds, so a sum can see the second without the
//! first. Here each add goes to the next of a few words, and a sum loads them one by one.

use core::sync::atomic::Ordering::Relaxed;
use core::{array, fmt};
use std::boxed::Box;

use super::{Location, Unmodelled};

/// A sum may see any subset of this many adds in a row. More words would slow every sum.
const WORDS: usize = 4;

/// A total that many threads can add to.
pub struct Counter {
    words: [Location<u64>; WORDS],
    adds: Unmodelled<usize>,
}

impl Counter {
    /// A counter at zero.
    pub fn new() -> Self {
        Self { words: array::from_fn(|_| Location::new(0)), adds: Unmodelled::new(0) }
    }

    /// Adds `value`, wrapping. It is `Relaxed`.
    pub fn add(&self, value: u64) {
        let word = *self.adds.get() % WORDS;
        *self.adds.get() += 1;
        self.words[word].rmw(Relaxed, |total| total.wrapping_add(value));
    }

    /// The total of every `add` that happened before, and perhaps some others.
    pub fn sum(&self) -> u64 {
        self.words.iter().fold(0, |sum, word| sum.wrapping_add(word.load(Relaxed)))
    }
}

/// Totals whose number is chosen at run time.
pub struct CounterVec(Box<[Counter]>);

impl CounterVec {
    /// `len` counters at zero.
    pub fn new(len: usize) -> Self {
        Self((0..len).map(|_| Counter::new()).collect())
    }

    /// Adds `value` to one counter.
    #[track_caller]
    pub fn add(&self, index: usize, value: u64) {
        self.0[index].add(value);
    }

    /// The total of one counter.
    #[track_caller]
    pub fn sum(&self, index: usize) -> u64 {
        self.0[index].sum()
    }

    /// The total of each counter in turn.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone {
        self.0.iter().map(Counter::sum)
    }

    /// How many counters there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no counter.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// `N` totals. `CPUS` changes nothing under loom.
pub struct Counters<const N: usize, const CPUS: usize = 64>(CounterVec);

impl<const N: usize, const CPUS: usize> Counters<N, CPUS> {
    /// Counters that are all at zero.
    pub fn new() -> Self {
        Self(CounterVec::new(N))
    }

    /// Adds `value` to one counter.
    #[track_caller]
    pub fn add(&self, index: usize, value: u64) {
        self.0.add(index, value);
    }

    /// The total of one counter.
    #[track_caller]
    pub fn sum(&self, index: usize) -> u64 {
        self.0.sum(index)
    }

    /// The total of every counter.
    pub fn sums(&self) -> [u64; N] {
        array::from_fn(|index| self.sum(index))
    }
}

impl Default for Counter {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize, const CPUS: usize> Default for Counters<N, CPUS> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sum().fmt(f)
    }
}

impl fmt::Debug for CounterVec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<const N: usize, const CPUS: usize> fmt::Debug for Counters<N, CPUS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
