//! Memory that is reached by an address, or as another type than it is declared with.
//!
//! An address is a plain number, so a struct can hold one of itself, and every pass moves it as it does any other.

use super::expect;
use crate::internal::*;
use crate::run::DEVICE_MEMORY;

/// Checks that a value is an address: a `u64`, or a `u32x2` with the low word first.
pub(super) fn check_address(p: &dyn Program, address: Value) -> Checked {
    let is_address =
        [Scalar::U32.times(2), Scalar::U64.times(1)].contains(&expect::numeric(p, address)?);
    ensure(is_address, "expected an address, as a u32x2 or a u64")
}

/// The memory at an address on the device.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct Pointee {
    /// What is there, with its layout.
    pub ty: TypeId,
    /// A `u64`, or a `u32x2` with the low word first.
    pub address: Value,
    /// A power of two that the address is a multiple of.
    #[form(named)]
    pub alignment: u32,
    /// How the memory is used.
    #[form(named)]
    pub qualifiers: Box<[Qualifier]>,
}

impl Pointee {
    /// How many bytes the interpreter has for all addresses together. Each points into the first half.
    pub const MEMORY_BYTES: u32 = 1 << 14;
}

impl Operation for Pointee {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        check_address(p, self.address)?;
        ensure(self.alignment.is_power_of_two(), "an alignment is a power of two")?;
        ensure(crate::types::is_laid_out(self.ty, p), "expected a type with a layout")
            .map(|()| self.ty.into())
    }

    /// It drops the bits of the byte's position that the alignment forbids, since any number may be given.
    fn eval(&self, m: &mut Machine) -> Eval {
        let word = |long, start: u32| {
            Cells.converted(
                Scalar::U64,
                Scalar::U32,
                Cells.primitive(Op::Shr, Scalar::U64, &[long, start.into()]),
            )
        };
        let (low, high) = match m.get(self.address)[..] {
            [low, high] => (low, high),
            ref long => (word(long[0], 0), word(long[0], 32)),
        };
        let (host, memory) = m.host_and_memory::<Host>()?;
        let start = host.world().buffer(memory, DEVICE_MEMORY, Self::MEMORY_BYTES.into(), true)?;
        let byte = host.world().locate(low, high);
        let index = Cells.primitive(Op::Shr, Scalar::U32, &[byte, self.alignment.ilog2().into()]);
        Ok(storage::indexed(&start, index, u32::MAX, self.alignment)?.into())
    }
}

/// One number in a buffer that has become a row of words, or after an address. That lets a byte be stored
/// without its neighbours, and an atomic have the type that it needs.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Place, any(Scalar))]
pub struct ScalarAt {
    /// What is there.
    pub scalar: Scalar,
    /// A whole buffer, or a [`Pointee`].
    pub base: Place,
    /// A `u32`, which counts such numbers from the start.
    pub offset: Value,
}

impl Operation for ScalarAt {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.offset)?;
        let is_buffer = p.root(self.base).is_none_or(|var| {
            p.variable_as::<Buffer>(var)
                .is_some_and(|buffer| buffer.contents(p) == p.type_at(self.base))
        });
        ensure(is_buffer && self.scalar != Scalar::Bool, "expected a number in a buffer")?;
        Ok(Typed::new(self.scalar.times(1)))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(storage::indexed(
            m.address(self.base),
            m.get(self.offset)[0],
            u32::MAX,
            self.scalar.bytes(),
        )?
        .into())
    }
}
