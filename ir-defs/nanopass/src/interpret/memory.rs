//! Regions of bytes, which threads may share. The low byte of a scalar comes first.

use super::races::{History, Touch};
use super::trap::Trap;
use super::{Address, Cell};
use std::ops::Range;

/// Regions of bytes, which threads may share.
#[derive(Default)]
pub struct Memory {
    regions: Vec<Region>,
    free: Vec<u32>,
    bytes: u64,
    /// The thread that is running, for finding races.
    pub thread: u16,
    epoch: u32,
    symbolic: Option<Box<dyn SymbolicMemory>>,
}

/// What stands in for [`Memory`] under a prover. Each method does what that of its name does.
#[allow(missing_docs)]
pub trait SymbolicMemory {
    fn allocate(&self, bytes: u64) -> Address;
    fn size(&self, region: u32) -> Cell;
    fn forget(&self, region: u32);
    fn peek(&self, address: &Address, bytes: Range<u32>) -> Cell;
    fn read(&self, address: &Address, bytes: Range<u32>) -> Cell;
    fn write(&self, address: &Address, bytes: Range<u32>, cell: Cell);
    fn update(&self, address: &Address, bytes: Range<u32>, change: &dyn Fn(Cell) -> Cell) -> Cell;
}

#[derive(Default)]
struct Region {
    bytes: Vec<Option<u8>>,
    /// One for each byte, if the region is watched for races.
    history: Vec<History>,
    /// The threads whose writes are lost.
    muted: Vec<u16>,
}

fn gather(bytes: &[Option<u8>]) -> Cell {
    bytes.iter().rev().try_fold(0, |bits, &byte| Some(bits << 8 | u64::from(byte?))).into()
}

fn spread(bytes: &mut [Option<u8>], cell: Cell) {
    for (shift, byte) in (0..).step_by(8).zip(bytes) {
        *byte = cell.bits().map(|bits| (bits >> shift) as u8);
    }
}

impl Memory {
    /// The most bytes that one run may allocate.
    pub const LIMIT: u64 = 1 << 28;

    /// Memory that hands every access to a prover.
    pub fn symbolic(memory: impl SymbolicMemory + 'static) -> Self {
        Self { symbolic: Some(Box::new(memory)), ..Self::default() }
    }

    /// A new region of undefined bytes.
    pub fn allocate(&mut self, bytes: u64) -> Result<Address, Trap> {
        if let Some(symbolic) = &self.symbolic {
            return Ok(symbolic.allocate(bytes));
        }
        self.bytes += bytes + 4;
        if self.bytes > Self::LIMIT {
            return Err(Trap::Limit(format!("{} bytes of memory", Self::LIMIT)));
        }
        let region = self.free.pop().unwrap_or_else(|| {
            self.regions.push(Region::default());
            self.regions.len() as u32 - 1
        });
        self.regions[region as usize].bytes.resize(bytes as usize, None);
        Ok(Address { region, ..Address::default() })
    }

    /// Gives a region back.
    pub fn release(&mut self, region: u32) {
        if self.symbolic.is_some() {
            return;
        }
        self.bytes -= std::mem::take(&mut self.regions[region as usize]).bytes.len() as u64 + 4;
        self.free.push(region);
    }

    /// From now on, a race on a byte of this region is a trap.
    pub fn watch(&mut self, region: u32) {
        let Region { bytes, history, .. } = &mut self.regions[region as usize];
        history.resize(bytes.len(), History::default());
    }

    /// From now on, what `thread` writes to this region is lost, and its atomics give no value.
    pub fn mute(&mut self, region: u32, thread: u16) {
        self.regions[region as usize].muted.push(thread);
    }

    /// All threads have met, so no earlier access races with a later one.
    pub fn synchronise(&mut self) {
        self.epoch += 1;
    }

    /// How many bytes a region has.
    pub fn size(&self, region: u32) -> Cell {
        if let Some(symbolic) = &self.symbolic {
            return symbolic.size(region);
        }
        self.regions.get(region as usize).map(|region| region.bytes.len() as u32).into()
    }

    /// Makes all of a region undefined.
    pub fn forget(&mut self, region: u32) {
        if let Some(symbolic) = &self.symbolic {
            return symbolic.forget(region);
        }
        self.regions[region as usize].bytes.fill(None);
    }

    /// A scalar, as the world outside sees it: that races with nothing, and is undefined out of bounds.
    pub fn peek(&self, address: &Address, bytes: Range<u32>) -> Cell {
        if let Some(symbolic) = &self.symbolic {
            return symbolic.peek(address, bytes);
        }
        let region = self.regions.get(address.region as usize);
        region
            .and_then(|region| region.bytes.get(address.span(bytes)))
            .map_or(Cell::Undefined, gather)
    }

    /// The bytes of a region, for the world outside. A prover's memory has none.
    pub fn bytes_mut(&mut self, region: u32) -> &mut [Option<u8>] {
        self.regions.get_mut(region as usize).map_or(&mut [], |region| &mut region.bytes)
    }

    /// Sets a scalar from the world outside, if it is in bounds.
    pub fn poke(&mut self, address: &Address, bytes: Range<u32>, cell: Cell) {
        if let Some(symbolic) = &self.symbolic {
            return symbolic.write(address, bytes, cell);
        }
        let region = self.regions.get_mut(address.region as usize);
        if let Some(bytes) = region.and_then(|region| region.bytes.get_mut(address.span(bytes))) {
            spread(bytes, cell);
        }
    }

    /// The scalar in some bytes of a place.
    pub fn read(&mut self, address: &Address, bytes: Range<u32>) -> Result<Cell, Trap> {
        if let Some(symbolic) = &self.symbolic {
            return Ok(symbolic.read(address, bytes));
        }
        Ok(self.touch(address, bytes, Touch::Read)?.map_or(Cell::Undefined, |bytes| gather(bytes)))
    }

    /// Puts a scalar in some bytes of a place.
    pub fn write(&mut self, address: &Address, bytes: Range<u32>, cell: Cell) -> Result<(), Trap> {
        match &self.symbolic {
            Some(symbolic) => symbolic.write(address, bytes, cell),
            None => self
                .touch(address, bytes, Touch::Write)?
                .into_iter()
                .for_each(|bytes| spread(bytes, cell)),
        }
        Ok(())
    }

    /// Changes a scalar in one step, which races with no other such change. It gives the old value.
    pub fn update(
        &mut self,
        address: &Address,
        bytes: Range<u32>,
        change: impl Fn(Cell) -> Cell,
    ) -> Result<Cell, Trap> {
        if let Some(symbolic) = &self.symbolic {
            return Ok(symbolic.update(address, bytes, &change));
        }
        let Some(bytes) = self.touch(address, bytes, Touch::Atomic)? else {
            return Ok(Cell::Undefined);
        };
        let old = gather(bytes);
        spread(bytes, change(old));
        Ok(old)
    }

    /// The bytes, unless they are to be written and the thread is muted.
    fn touch(
        &mut self,
        address: &Address,
        bytes: Range<u32>,
        touch: Touch,
    ) -> Result<Option<&mut [Option<u8>]>, Trap> {
        let (span, outside) =
            (address.span(bytes), || Trap::undefined("an access is out of bounds"));
        let Region { bytes, history, muted } =
            self.regions.get_mut(address.region as usize).ok_or_else(outside)?;
        if touch != Touch::Read && muted.contains(&self.thread) {
            return Ok(None);
        }
        let mut histories = history.get_mut(span.clone()).into_iter().flatten();
        if histories.any(|history| history.races(touch, self.thread, self.epoch)) {
            return Err(Trap::Race);
        }
        bytes.get_mut(span).map(Some).ok_or_else(outside)
    }
}
