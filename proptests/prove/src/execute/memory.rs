//! Memory in a symbolic run. There is one for all paths, and each write only happens where its path holds.
//!
//! Public memory lives in epochs. A barrier or an atomic starts a new one, in which it may hold anything.
//!
//! Each memory is held in grains: words, unless some access is to a part of one.

use super::state::{Problem, State, with};
use super::{Effect, Footprint, Spot};
use crate::internal::*;
use nanopass::interpret::{Address, SymbolicMemory};
use std::ops::Range;

/// The most words of private memory that an unknown index may reach.
const MOST_CANDIDATES: u32 = 1024;

/// No buffer has more words.
pub const MOST_WORDS: u32 = 1 << 28;

pub enum Region {
    /// Its size, and its grains by their first bytes.
    Private(u32, FxHashMap<u32, Number>),
    Public {
        name: Public,
        /// It has at least so many bytes, and exactly `size`.
        least: u32,
        size: Term,
        /// Whether other invocations may write it.
        is_shared: bool,
        epoch: Term,
    },
}

impl Footprint {
    /// Where a spot has been written, and what it then holds.
    pub fn written(&self, store: &mut Store, spot: Spot) -> (Guard, Number) {
        let mut found = (NEVER, store.undefined());
        store.spend(self.writes.len());
        for &(guard, other, value) in &self.writes {
            let is_here = spot.is(store, other);
            let hit = store.and(guard, is_here);
            if hit != NEVER {
                found = (store.or(found.0, hit), store.select(hit, value, found.1));
            }
        }
        found
    }
}

impl Spot {
    pub fn is(self, store: &mut Store, other: Spot) -> Guard {
        match store.equal(self.epoch, other.epoch) {
            NEVER => NEVER,
            is_then => {
                let is_there = store.equal(self.byte, other.byte);
                store.and(is_then, is_there)
            }
        }
    }
}

impl State {
    pub fn add_region(&mut self, region: Region) -> Address {
        self.run.regions.push(region);
        Address { region: self.run.regions.len() as u32 - 1, ..Address::default() }
    }

    /// The name of a region if it is public, and the bytes of its grains.
    fn grain(&self, region: u32) -> (Option<Public>, u32) {
        let name = match self.run.regions.get(region as usize) {
            Some(&Region::Public { name, .. }) => Some(name),
            _ => None,
        };
        (name, self.assumptions.grains.get(&name).copied().unwrap_or(4))
    }

    /// The first byte of each grain of a scalar, once its indices are required to be in range.
    fn grains(&mut self, address: &Address, bytes: Range<u32>) -> List<Term> {
        /// An address is a sum, of which a part may be a choice of sums.
        const DEPTH: u32 = 4;
        let (first, mut parts) = (address.position(bytes.start), List::new());
        let mut zeros = (first | bytes.len() as u32).trailing_zeros().min(2);
        if let Some(displacement) = address.displacement {
            let is_valid = self.number(displacement.is_valid);
            let holds = self.store.holds(is_valid.term);
            [is_valid.defined, holds].into_iter().for_each(|guard| self.require(guard));
            let further = self.number(displacement.bytes).term;
            zeros = zeros.min(self.store.low_zeros(further, DEPTH));
            parts.push((further, 1));
        }
        let (name, grain) = self.grain(address.region);
        if 1 << zeros < grain && (address.region as usize) < self.run.regions.len() {
            let finer = self.assumptions.finer.entry(name).or_insert(grain);
            *finer = (1 << zeros).min(*finer);
        }
        let offsets = (0..bytes.len() as u32)
            .step_by(grain as usize)
            .map(|offset| first.saturating_add(offset));
        offsets
            .map(|offset| {
                let offset = self.store.constant(offset);
                self.store.sum(parts.iter().copied().chain([(offset, 1)]))
            })
            .collect()
    }

    /// The grains of a private region that a byte may be, each after when it is.
    fn candidates(&mut self, size: u32, grain: u32, byte: Term) -> Vec<(Guard, u32)> {
        if let Some(known) = self.store.alternatives(byte) {
            let (inside, outside): (Vec<_>, Vec<_>) =
                known.into_iter().partition(|&(_, byte)| byte + u64::from(grain) <= size.into());
            outside.into_iter().for_each(|(guard, _)| {
                let elsewhere = self.store.not(guard);
                self.require(elsewhere)
            });
            return inside.into_iter().map(|(guard, byte)| (guard, byte as u32)).collect();
        }
        // Comparing indices and not bytes gives the same atoms, however the elements are laid out.
        let (start, multiples) = self.store.linear(byte);
        let stride = multiples
            .iter()
            .fold(0, |divisor, &(_, factor)| {
                greatest_divisor(divisor, (factor as i32).unsigned_abs())
            })
            .max(1);
        let index =
            self.store.sum(multiples.into_iter().map(|(term, factor)| {
                (term, (i64::from(factor as i32) / i64::from(stride)) as u32)
            }));
        if size / stride > MOST_CANDIDATES {
            self.attempt.problem = Some(Problem::Unsupported("it indexes too large an array"));
            return Vec::new();
        }
        let (start, step) = (i64::from(start as i32), i64::from(stride));
        let bytes = (start.rem_euclid(step) as u32..size)
            .step_by(stride as usize)
            .filter(|byte| byte.is_multiple_of(grain));
        let all: Vec<_> = bytes
            .map(|byte| {
                let wanted = self.store.constant(((i64::from(byte) - start) / step) as u32);
                (self.store.equal(index, wanted), byte)
            })
            .collect();
        let missed =
            all.iter().fold(self.path(), |rest, &(guard, _)| self.store.but_not(rest, guard));
        self.run.summary.doubts.extend((missed != NEVER).then_some(missed));
        all
    }

    /// The spot of a byte in a public region, which is required to be in bounds.
    fn spot(&mut self, region: u32, byte: Term) -> Option<(Public, bool, Spot)> {
        let Some(&Region::Public { name, least, size, is_shared, epoch }) =
            self.run.regions.get(region as usize)
        else {
            self.require(NEVER);
            return None;
        };
        if self.store.known(byte).is_none_or(|byte| byte >= least.into()) {
            let is_inside = self.store.compare(Op::Lt, Scalar::U32, byte, size);
            self.require(is_inside);
        }
        let epoch = self.store.narrow(epoch.into(), self.attempt.part.path).term;
        Some((name, is_shared, Spot { epoch, byte }))
    }

    fn private(&mut self, region: u32) -> Option<(u32, &mut FxHashMap<u32, Number>)> {
        if let Some(Region::Private(size, words)) = self.run.regions.get_mut(region as usize) {
            Some((*size, words))
        } else {
            None
        }
    }

    fn read_grain(&mut self, region: u32, byte: Term, may_race: bool) -> Number {
        let (mut result, (_, grain)) = (self.store.undefined(), self.grain(region));
        if let Some((size, _)) = self.private(region) {
            for (position, (guard, byte)) in
                self.candidates(size, grain, byte).into_iter().enumerate()
            {
                let word = self
                    .private(region)
                    .and_then(|(_, words)| words.get(&byte).copied())
                    .unwrap_or_else(|| self.store.undefined());
                let word = self.store.narrow(word, self.attempt.part.path);
                result = if position == 0 { word } else { self.store.select(guard, word, result) };
            }
        } else if let Some((name, is_shared, spot)) = self.spot(region, byte) {
            let (path, footprint) =
                (self.path(), self.run.summary.memories.entry(name).or_default());
            if is_shared && may_race {
                let reads = footprint.reads.entry(spot).or_insert(NEVER);
                *reads = self.store.or(*reads, path);
            }
            let (is_written, word) = footprint.written(&mut self.store, spot);
            let old =
                self.store.unknown(Unknown::Memory(name), 8 * grain, &[spot.epoch, spot.byte]);
            result = self.store.select(is_written, word, old.into());
        }
        result
    }

    fn write_grain(&mut self, region: u32, byte: Term, word: Number) {
        let (_, grain) = self.grain(region);
        self.attempt.has_effects = true;
        if let Some((size, _)) = self.private(region) {
            for (guard, byte) in self.candidates(size, grain, byte) {
                let old = self
                    .private(region)
                    .and_then(|(_, words)| words.get(&byte).copied())
                    .unwrap_or_else(|| self.store.undefined());
                let guard = self.store.and(guard, self.attempt.part.path);
                let new = self.store.select(guard, word, old);
                self.private(region).map(|(_, words)| words.insert(byte, new));
            }
        } else if let Some((name, _, spot)) = self.spot(region, byte) {
            let visible = self.visible();
            self.run.summary.memories.entry(name).or_default().writes.push((visible, spot, word));
        }
    }

    fn read(&mut self, address: &Address, bytes: Range<u32>, may_race: bool) -> Cell {
        let (mut defined, mut parts) = (ALWAYS, List::new());
        for byte in self.grains(address, bytes) {
            let part = self.read_grain(address.region, byte, may_race);
            let part = self.store.narrow(part, self.attempt.part.path);
            defined = self.store.and(defined, part.defined);
            parts.push(part.term);
        }
        let term = self.store.glue(&parts, 8 * self.grain(address.region).1);
        self.cell(Number { defined, term })
    }

    /// Starts a new epoch, on this path, in each shared region that is chosen.
    pub fn start_epoch(&mut self, is_chosen: impl Fn(usize) -> bool) {
        for region in (0..self.run.regions.len()).filter(|&region| is_chosen(region)) {
            if let Region::Public { epoch, is_shared: true, .. } = self.run.regions[region] {
                let next = self.advanced(Some(epoch));
                if let Region::Public { epoch, .. } = &mut self.run.regions[region] {
                    *epoch = next;
                }
            }
        }
    }
}

fn greatest_divisor(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { greatest_divisor(other, one % other) }
}

pub struct Predicated;

impl SymbolicMemory for Predicated {
    fn allocate(&self, bytes: u64) -> Address {
        with(|state| state.add_region(Region::Private(bytes as u32, FxHashMap::default())))
    }

    fn size(&self, region: u32) -> Cell {
        with(|state| match state.run.regions.get(region as usize) {
            Some(&Region::Private(size, _)) => size.into(),
            Some(&Region::Public { size, .. }) => state.cell(size.into()),
            None => Cell::Undefined,
        })
    }

    fn forget(&self, region: u32) {
        with(|state| {
            let State { store, run, attempt, .. } = state;
            if let Some(Region::Private(_, words)) = run.regions.get_mut(region as usize) {
                store.spend(words.len());
                words
                    .values_mut()
                    .for_each(|word| word.defined = store.but_not(word.defined, attempt.part.path));
            }
            attempt.has_effects = true;
        })
    }

    fn peek(&self, address: &Address, bytes: Range<u32>) -> Cell {
        with(|state| state.read(address, bytes, false))
    }

    fn read(&self, address: &Address, bytes: Range<u32>) -> Cell {
        with(|state| state.read(address, bytes, true))
    }

    fn write(&self, address: &Address, bytes: Range<u32>, cell: Cell) {
        with(|state| {
            let (number, starts) = (state.number(cell), state.grains(address, bytes));
            let parts =
                state.store.cut(number.term, starts.len(), 8 * state.grain(address.region).1);
            for (byte, term) in starts.into_iter().zip(parts) {
                state.write_grain(address.region, byte, Number { term, ..number });
            }
        })
    }

    /// Other invocations may get there first, so the old word may be anything. What is made of it can be seen.
    fn update(&self, address: &Address, bytes: Range<u32>, change: &dyn Fn(Cell) -> Cell) -> Cell {
        if with(|state| state.private(address.region).is_some()) {
            let old = self.read(address, bytes.clone());
            self.write(address, bytes, change(old));
            return old;
        }
        let bits = 8 * bytes.len() as u32;
        let found = with(|state| {
            let starts = state.grains(address, bytes);
            state.spot(address.region, *starts.last()?)?;
            let (name, _, spot) = state.spot(address.region, starts[0])?;
            let term = state.store.unknown(
                Unknown::Form(format!("an atomic on {name:?}")),
                bits,
                &[spot.epoch, spot.byte],
            );
            let defined = state.visible();
            Some((name, spot, state.cell(Number { defined, term })))
        });
        let Some((name, spot, old)) = found else { return Cell::Undefined };
        let new = change(old);
        with(|state| {
            let numbers =
                vec![spot.byte.into(), state.store.constant(bits).into(), state.number(new)];
            state.observe(Some(name), Some(spot.epoch), Effect::Change(numbers));
            state.start_epoch(|region| region == address.region as usize);
        });
        old
    }
}
