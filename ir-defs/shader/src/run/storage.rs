//! Values in the interpreter's memory.

use crate::internal::*;
use std::ops::Range;

/// The bytes of a component that starts at `first`.
pub fn bytes_at((scalar, first): (Scalar, u32)) -> Range<u32> {
    first..first + scalar.bytes()
}

/// Where element `index` is, among `count` that are `pitch` bytes apart.
pub fn indexed(base: &Address, index: Cell, count: u32, pitch: u32) -> Result<Address, Trap> {
    /// No buffer is larger, so an address that is in range never wraps.
    const BYTES: u32 = 1 << 30;
    if !index.is_symbolic() {
        let index =
            index.word().ok_or_else(|| Trap::undefined("a condition or an index is undefined"))?;
        return Ok(if index < count {
            base.at(index.saturating_mul(pitch))
        } else {
            Address::nowhere()
        });
    }
    let apply = |op, left, right| Cells.primitive(op, Scalar::U32, &[left, right]);
    let Displacement { bytes, is_valid } =
        base.displacement.unwrap_or(Displacement { bytes: 0.into(), is_valid: 1.into() });
    let is_in_range = apply(Op::Lt, index, count.min(BYTES.div_ceil(pitch.max(1))).into());
    let displacement = Displacement {
        bytes: apply(Op::Add, bytes, apply(Op::Mul, index, pitch.into())),
        is_valid: apply(Op::And, is_valid, is_in_range),
    };
    Ok(Address { displacement: Some(displacement), ..base.clone() })
}

/// The start of the word that holds a byte.
pub fn word_at(base: &Address, byte: Cell) -> Result<Address, Trap> {
    indexed(base, Cells.primitive(Op::Shr, Scalar::U32, &[byte, 2.into()]), u32::MAX, 4)
}

/// What memory holds as a scalar of a value, whose `bool`s may be any word there.
pub fn as_held(scalar: Scalar, cell: Cell) -> Cell {
    if scalar == Scalar::Bool { Cells.converted(Scalar::U32, scalar, cell) } else { cell }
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
    Ok(as_held(component.0, memory.read(address, bytes_at(component))?))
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
    let mut cells = datum.cells();
    each_component(p, ty, |component| {
        memory.write(address, bytes_at(component), cells.next().unwrap_or_default())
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
    let mut cells = lanes.into_iter().zip(datum.cells());
    cells.try_for_each(|(lane, cell)| {
        memory.write(address, bytes_at((scalar, u32::from(lane) * scalar.bytes())), cell)
    })
}

/// Sets the first words of a region from outside the shader.
pub(crate) fn set_words(
    memory: &mut Memory,
    start: &Address,
    words: impl IntoIterator<Item = u32>,
) {
    for (byte, word) in (0..).step_by(4).zip(words) {
        memory.poke(start, bytes_at((Scalar::U32, byte)), word.into());
    }
}
