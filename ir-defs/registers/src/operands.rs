//! Operands, destinations and registers.

use crate::internal::*;
use nanoshade_ir::Literal;

/// Constants, written in the instruction that uses them.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Immediate {
    /// One for each lane, all of one scalar.
    pub lanes: List<Literal>,
}

impl Operation for Immediate {
    fn typing(&self, _: &dyn Program) -> Typing {
        let scalar = self.lanes.first().ok_or("expected a constant")?.scalar();
        let is_alike = self.lanes.iter().all(|lane| lane.scalar() == scalar);
        ensure(is_alike && self.lanes.len() <= 4 && scalar.bits() == 32, "expected one vector")?;
        Ok(Typed::new(scalar.times(self.lanes.len() as u8)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, _: &mut Machine) -> Eval {
        Ok(self.lanes.iter().map(|lane| Some(lane.bits())).collect::<Datum>().into())
    }
}

/// Some lanes of a value, with their bits taken as any scalar. It costs no instruction.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Pick {
    /// The scalar or vector.
    pub value: Value,
    /// Its lanes, which may repeat.
    pub lanes: List<u8>,
    /// What they are taken as.
    pub scalar: Scalar,
}

impl Operation for Pick {
    fn typing(&self, p: &dyn Program) -> Typing {
        Ok(Typed::new(self.scalar.times(within(p, p.type_of(self.value), &self.lanes)?)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let words = m.get(self.value);
        Ok(self.lanes.iter().map(|&lane| words[usize::from(lane)]).collect::<Datum>().into())
    }
}

/// The lanes of several values, brought together in one register.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Join {
    /// The values. The first gives the scalar.
    pub parts: Values,
}

impl Operation for Join {
    fn typing(&self, p: &dyn Program) -> Typing {
        let parts = self.parts.iter().map(|&part| numeric(p, p.type_of(part)));
        let parts = parts.collect::<Result<List<_>, _>>()?;
        let lanes: usize = parts.iter().map(|part| usize::from(part.lanes)).sum();
        ensure((1..=4).contains(&lanes), "expected one to four lanes")?;
        Ok(Typed::new(parts[0].scalar.times(lanes as u8)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.all(&self.parts).into_iter().flat_map(|part| part.0).collect::<Datum>().into())
    }
}

/// An index as a machine has it: a constant, and perhaps a value that is added to it.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Index {
    /// The constant.
    pub base: u32,
    /// The value, which is an integer.
    pub plus: Option<Value>,
}

/// One register or resource of an array of them.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct Indexed {
    /// The array.
    pub variable: Var,
    /// An index for each dimension.
    pub indices: List<Index>,
}

impl Operation for Indexed {
    fn typing(&self, p: &dyn Program) -> Typing {
        let step = |ty, index: &Index| {
            let is_index =
                |plus| p.numeric_of(plus).is_some_and(|ty| ty.lanes == 1 && ty.scalar.is_index());
            ensure(index.plus.is_none_or(is_index), "an index is one integer")?;
            Ok::<_, String>(p.array(ty).ok_or("expected an array")?.0)
        };
        Ok(self.indices.iter().try_fold(p.type_at(self.variable), step)?.into())
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(self.address(m)?.0.into())
    }
}

impl Indexed {
    /// Where it is, and what it holds.
    pub(crate) fn address(&self, m: &mut Machine) -> Result<(Address, TypeId), Trap> {
        let (mut address, mut ty) =
            (m.address(self.variable).clone(), m.program.type_at(self.variable));
        for &Index { base, plus } in &self.indices {
            let index = Cells.primitive(
                Op::Add,
                Scalar::U32,
                &[plus.map_or(0.into(), |plus| m.get(plus)[0]), base.into()],
            );
            address = nanoshade_ir::element_address(m, &address, ty, index)?;
            ty = m.program.array(ty).ok_or_else(|| Trap::Missing("expected an array".into()))?.0;
        }
        Ok((address, ty))
    }
}

/// Some components of a register, with their bits taken as any scalar.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Read {
    /// The register.
    pub place: Place,
    /// Its components, which may repeat.
    pub lanes: List<u8>,
    /// What they are taken as.
    pub scalar: Scalar,
}

impl Operation for Read {
    fn typing(&self, p: &dyn Program) -> Typing {
        Ok(Typed::new(self.scalar.times(within(p, p.type_at(self.place), &self.lanes)?)))
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(storage::read_lanes(
            m.memory,
            m.address(self.place),
            Scalar::U32,
            self.lanes.iter().copied(),
        )?
        .into())
    }
}

/// Puts a value's bits in some components of a register. Where the value is an operand, it is a move.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Write {
    /// The register.
    pub place: Place,
    /// The component for each lane of the value.
    pub lanes: List<u8>,
    /// The value.
    pub value: Value,
}

impl Operation for Write {
    fn typing(&self, p: &dyn Program) -> Typing {
        let count = within(p, p.type_at(self.place), &self.lanes)?;
        let mask = self.lanes.iter().fold(0u8, |mask, lane| mask | 1 << lane);
        ensure(mask.count_ones() == count.into(), "a component is written twice")?;
        ensure(numeric(p, p.type_of(self.value))?.lanes == count, "the lanes differ")?;
        Ok(Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (address, lanes) = (m.address(self.place), self.lanes.iter().copied());
        storage::write_lanes(m.memory, address, Scalar::U32, lanes, m.get(self.value))
            .map(|()| Next::Done)
    }
}

/// Some lanes of an instruction's result, which are all that its destination takes.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Masked {
    /// The result.
    pub value: Value,
    /// Its lanes, which may repeat.
    pub lanes: List<u8>,
}

impl Masked {
    fn as_pick(&self) -> Pick {
        Pick { value: self.value, lanes: self.lanes.clone(), scalar: Scalar::U32 }
    }
}

impl Operation for Masked {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.as_pick().typing(p)
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        self.as_pick().eval(m)
    }
}

/// Whether a word is zero, or whether it is not. It is part of the branch, the exit or the discard that it decides.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct WordTest {
    /// The word.
    pub value: Value,
    /// Whether the test holds for zero.
    pub is_zero: bool,
}

impl Operation for WordTest {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(numeric(p, p.type_of(self.value))?.lanes == 1, "expected a scalar")?;
        Ok(Typed::new(Scalar::Bool.times(1)))
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let op = if self.is_zero { Op::Eq } else { Op::Ne };
        Ok(Datum::of(Cells.primitive(op, Scalar::U32, &[m.get(self.value)[0], 0.into()])).into())
    }
}

/// An array of constants, in the immediate constant buffer.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Table {
    /// An array of scalars or vectors.
    pub ty: TypeId,
    /// The lanes of each element in turn.
    pub contents: Vec<Literal>,
}

impl Table {
    /// How many elements all of a shader's tables may have.
    pub const VECTORS: u32 = 4096;
}

impl Declaration for Table {
    fn ty(&self) -> TypeId {
        self.ty
    }
    fn check(&self, p: &dyn Program) -> Result<(), String> {
        numeric(p, p.array(self.ty).ok_or("expected an array")?.0)?;
        ensure(p.words(self.ty) == self.contents.len() as u64, "expected a constant for each lane")
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let address = m.memory.allocate(m.program.bytes(self.ty))?;
        for (component, literal) in m.program.components(self.ty).into_iter().zip(&self.contents) {
            m.memory.poke(&address, storage::bytes_at(component), literal.bits().into());
        }
        Ok(address)
    }
}

/// Whether nothing writes a place: it is an input, a uniform or a [`Table`].
pub fn is_read_only(p: &dyn Program, place: Place) -> bool {
    nanoshade_ir::memory::is_constant(p, place)
        || p.root(place).is_some_and(|var| p.variable_as::<Table>(var).is_some())
}

/// One of any number of registers, with as many components as it needs.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Virtual {
    /// One to four `u32`s.
    pub ty: TypeId,
}

/// One of the machine's own registers.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Temp {
    /// Four `u32`s.
    pub ty: TypeId,
    /// Its number.
    pub number: u32,
}

/// The register that Direct3D 9's vertex shaders index by.
#[derive(Form, Clone)]
#[form(Var)]
pub struct AddressRegister {
    /// Four `u32`s.
    pub ty: TypeId,
}

macro_rules! registers {
    ($($form:ident: $lanes:expr,)*) => {$(
        impl Declaration for $form {
            fn ty(&self) -> TypeId {
                self.ty
            }
            fn check(&self, p: &dyn Program) -> Result<(), String> {
                let Numeric { scalar, lanes } = numeric(p, self.ty)?;
                ensure(scalar == Scalar::U32 && $lanes.contains(&lanes), "expected a register's words")
            }
            fn is_local(&self) -> bool {
                true
            }
        }
    )*};
}

registers! {
    Virtual: 1..=4,
    Temp: 4..=4,
    AddressRegister: 4..=4,
}
