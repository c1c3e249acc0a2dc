//! The typed loads and stores of HLSL's `ByteAddressBuffer`.

use crate::internal::*;

fn check_access(
    p: &dyn Program,
    buffer: Place,
    address: Value,
    [ty, layout]: [TypeId; 2],
) -> Checked {
    let word = Some(Scalar::U32.times(1));
    let element = p.type_as::<Sequence>(p.type_at(buffer)).map(|words| words.element);
    ensure(element.and_then(|element| p.numeric(element)) == word, "expected a buffer of words")?;
    ensure(p.numeric_of(address) == word, "an address is a `u32`")?;
    let is_flat = p.has_values(ty) && p.is_flattenable(ty) && p.is_flattenable(layout);
    ensure(
        is_flat && p.component_count(ty) == p.component_count(layout),
        "the layout is of another type",
    )
}

/// Whether a layout has only numbers of 16 bits, so that it may start in the middle of a word.
pub fn is_of_shorts(p: &dyn Program, layout: TypeId) -> bool {
    p.components(layout).iter().all(|(scalar, _)| scalar.bits() == 16)
}

/// The start of the word that holds a byte, or of the half of one for a layout that [can start there](is_of_shorts).
fn start(m: &Machine, buffer: Place, address: Value, layout: TypeId) -> Result<Address, Trap> {
    let (base, byte) = (m.address(buffer), m.get(address)[0]);
    match is_of_shorts(m.program, layout) {
        true => storage::indexed(
            base,
            Cells.primitive(Op::Shr, Scalar::U32, &[byte, 1.into()]),
            u32::MAX,
            2,
        ),
        false => storage::word_at(base, byte),
    }
}

/// A value of any type of numbers, from a byte of a buffer of words on.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct LoadRaw {
    /// The type of the result.
    pub ty: TypeId,
    /// Where its components are, from the address.
    pub layout: TypeId,
    /// The words.
    pub buffer: Place,
    /// In bytes. The low two bits are ignored, or just the lowest for numbers of 16 bits.
    pub address: Value,
}

impl Operation for LoadRaw {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_access(p, self.buffer, self.address, [self.ty, self.layout]).map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects::reads(self.buffer)
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, start) = (m.program, start(m, self.buffer, self.address, self.layout)?);
        let stored = storage::read(p, m.memory, &start, self.layout)?;
        let held = |((scalar, _), cell): (_, Cell)| storage::as_held(scalar, cell);
        Ok(p.components(self.ty)
            .into_iter()
            .zip(stored.cells())
            .map(held)
            .collect::<Datum>()
            .into())
    }
}

/// Writes a value of any type of numbers, from a byte of a buffer of words on.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct StoreRaw {
    /// Where its components go, from the address.
    pub layout: TypeId,
    /// The words.
    pub buffer: Place,
    /// In bytes. The low two bits are ignored, or just the lowest for numbers of 16 bits.
    pub address: Value,
    /// What is written.
    pub value: Value,
}

impl Operation for StoreRaw {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_access(p, self.buffer, self.address, [p.type_of(self.value), self.layout])
            .map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects::writes(self.buffer)
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let start = start(m, self.buffer, self.address, self.layout)?;
        storage::write(m.program, m.memory, &start, self.layout, m.get(self.value))
            .map(|()| Next::Done)
    }
}
