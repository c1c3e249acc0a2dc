//! Values in the interpreter's memory.

use crate::internal::*;
use std::ops::Range;

/// The bytes of a component that starts at `first`.
pub fn bytes_at((scalar, first): (Scalar, u32)) -> Range<u32> {
    first..first + scalar.bytes()
}

/// Calls `each` with every component of a type, and for a vector allocates nothing.
fn each_component(
    p: &dyn Program,
    ty: TypeId,
    mut each: impl FnMut((Scalar, u32)) -> Result<(), Trap>,
) -> Result<(), Trap> {
    match p.numeric(ty) {
        Some(Numeric { scalar, lanes }) => {
            (0..lanes.into()).try_for_each(|lane: u32| each((scalar, lane * scalar.bytes())))
        }
        None => p.components(ty).into_iter().try_for_each(each),
    }
}

/// One component. In a buffer, any word but zero is a true `bool`.
fn read_component(
    memory: &mut Memory,
    address: &Address,
    component: (Scalar, u32),
) -> Result<Cell, Trap> {
    let cell = memory.read(address, bytes_at(component))?;
    Ok(if component.0 == Scalar::Bool { cell.map(|bits| bits.min(1)) } else { cell })
}

/// The components of a `ty` that is at an address.
pub fn read(
    p: &dyn Program,
    memory: &mut Memory,
    address: &Address,
    ty: TypeId,
) -> Result<Datum, Trap> {
    let mut datum = Datum::default();
    each_component(p, ty, |component| {
        read_component(memory, address, component).map(|cell| datum.push(cell))
    })?;
    Ok(datum)
}

/// Writes the components of a `ty` at an address. Padding is left alone.
pub fn write(
    p: &dyn Program,
    memory: &mut Memory,
    address: &Address,
    ty: TypeId,
    datum: &Datum,
) -> Result<(), Trap> {
    let mut cells = datum.iter();
    each_component(p, ty, |component| {
        memory.write(address, bytes_at(component), cells.next().flatten())
    })
}

/// Some lanes of a row of `scalar`s.
pub fn read_lanes(
    memory: &mut Memory,
    address: &Address,
    scalar: Scalar,
    lanes: impl IntoIterator<Item = u8>,
) -> Result<Datum, Trap> {
    lanes
        .into_iter()
        .map(|lane| read_component(memory, address, (scalar, u32::from(lane) * scalar.bytes())))
        .collect()
}

/// Writes a value to some lanes of a row of `scalar`s.
pub fn write_lanes(
    memory: &mut Memory,
    address: &Address,
    scalar: Scalar,
    lanes: impl IntoIterator<Item = u8>,
    datum: &Datum,
) -> Result<(), Trap> {
    let mut cells = lanes.into_iter().zip(datum.iter());
    cells.try_for_each(|(lane, cell)| {
        memory.write(address, bytes_at((scalar, u32::from(lane) * scalar.bytes())), cell)
    })
}

/// A whole region as words.
pub(super) fn words(memory: &Memory, region: u32) -> Vec<Word> {
    let start = Address { region, ..Address::default() };
    let word =
        |word: u32| memory.peek(&start, bytes_at((Scalar::U32, 4 * word))).map(|bits| bits as u32);
    (0..memory.size(region) / 4).map(word).collect()
}

/// Sets the first words of a region from outside the shader.
pub(crate) fn set_words(
    memory: &mut Memory,
    start: &Address,
    words: impl IntoIterator<Item = u32>,
) {
    for (byte, word) in (0..).step_by(4).zip(words) {
        memory.poke(start, bytes_at((Scalar::U32, byte)), Some(word.into()));
    }
}
