//! Buffers and shared memory, addressed by the byte.

use crate::internal::*;
use nanoshade_ir::AtomicOp;

/// Where some words are, in a storage buffer or in shared memory.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WordAddress {
    /// The whole buffer or variable.
    pub memory: Place,
    /// The bytes of one element, if it is a structured buffer.
    pub stride: Option<u32>,
    /// The element, if there is a stride, and then the byte unless that is apart: one or two `u32`s.
    pub position: Value,
    /// The byte within the element. Only an atomic needs both in one register.
    pub byte: Option<Value>,
}

impl WordAddress {
    /// The address that an instruction reads or writes, if it has one.
    pub fn of(op: &(dyn Operation + 'static)) -> Option<Self> {
        let load = op.to::<LoadWords>().map(|of| of.address);
        load.or(op.to::<StoreWords>().map(|of| of.address))
            .or(op.to::<AtomicWord>().map(|of| of.address))
    }

    fn check(&self, p: &dyn Program) -> Result<(), String> {
        let is_byte =
            |byte| self.stride.is_some() && p.numeric_of(byte) == Some(Scalar::U32.times(1));
        ensure(self.byte.is_none_or(is_byte), "a byte of its own is one `u32`, within an element")?;
        let expected =
            Scalar::U32.times(1 + u8::from(self.stride.is_some() && self.byte.is_none()));
        ensure(
            p.numeric_of(self.position) == Some(expected),
            "the position does not fit the memory",
        )
    }

    fn find(&self, m: &Machine) -> Result<Address, Trap> {
        let (whole, position) = (m.address(self.memory), m.get(self.position));
        let element = self.stride.map_or(Ok(whole.clone()), |stride| {
            storage::indexed(whole, position[0], u32::MAX, stride)
        })?;
        storage::word_at(
            &element,
            self.byte.map_or(position[position.len() - 1], |byte| m.get(byte)[0]),
        )
    }
}

/// Reads words that lie side by side.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct LoadWords {
    /// Where the first is.
    pub address: WordAddress,
    /// How many, and what they are taken as.
    pub ty: TypeId,
}

impl Operation for LoadWords {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.address.check(p).and(numeric(p, self.ty)).map(|_| self.ty.into())
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.address.memory)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = self.address.find(m)?;
        Ok(storage::read(m.program, m.memory, &address, self.ty)?.into())
    }
}

/// Writes words that lie side by side.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct StoreWords {
    /// Where the first is.
    pub address: WordAddress,
    /// The words.
    pub value: Value,
}

impl Operation for StoreWords {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.address.check(p).and(numeric(p, p.type_of(self.value))).map(|_| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.address.memory)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (address, words) = (self.address.find(m)?, m.get(self.value));
        storage::write_lanes(m.memory, &address, Scalar::U32, 0..words.len() as u8, words)
            .map(|()| Next::Done)
    }
}

/// Changes a word in one step. The result is the old one.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct AtomicWord {
    /// The change.
    pub op: AtomicOp,
    /// Where the word is.
    pub address: WordAddress,
    /// The operand.
    pub value: Value,
    /// What the word must be, for an exchange to happen.
    pub comparator: Option<Value>,
}

impl Operation for AtomicWord {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.address.check(p)?;
        ensure(
            self.address.byte.is_none(),
            "an atomic has its element and its byte in one operand",
        )?;
        self.op.check(p, numeric(p, p.type_of(self.value))?, self.value, self.comparator)
    }
    fn effects(&self) -> Effects {
        Effects::updates(self.address.memory)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = self.address.find(m)?;
        self.op.eval(m, &address, self.value, self.comparator)
    }
}

/// How many elements a structured buffer has, or how many bytes any other has.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct BufferSize {
    /// The whole buffer.
    pub memory: Place,
    /// The bytes of one element, if it is structured.
    pub stride: Option<u32>,
}

impl Operation for BufferSize {
    fn typing(&self, _: &dyn Program) -> Typing {
        ensure(self.stride != Some(0), "an element has no bytes")?;
        Ok(Typed::new(Scalar::U32.times(1)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = m.address(self.memory);
        if *address == Address::nowhere() {
            return Err(Trap::undefined("an access is out of bounds"));
        }
        let bytes = m.memory.size(address.region);
        Ok(Datum::of(Cells.primitive(
            Op::Div,
            Scalar::U32,
            &[bytes, self.stride.unwrap_or(1).into()],
        ))
        .into())
    }
}
