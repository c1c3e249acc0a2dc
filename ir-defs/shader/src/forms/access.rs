//! Forms that read and write memory.

use super::expect;
use crate::internal::*;

/// Checks that a place of type `stored` holds values of type `ty`, perhaps in a buffer's layout.
pub(super) fn can_hold(p: &dyn Program, stored: TypeId, ty: TypeId) -> Checked {
    let as_stored = |scalar| if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
    if stored == ty {
        return ensure(p.has_values(ty), "the place cannot be accessed whole");
    }
    let is_exposed = p.type_as::<PayloadStruct>(p.innermost(stored)).is_some();
    ensure(
        (crate::types::is_laid_out(stored, p) || is_exposed) && p.has_values(ty),
        "the types differ",
    )?;
    if let (Some((stored, length)), Some((element, other))) = (p.array(stored), p.array(ty)) {
        ensure(length == other, "the lengths differ").and_then(|()| can_hold(p, stored, element))
    } else if let (Some(members), Some(fields)) = (p.fields(stored), p.fields(ty)) {
        ensure(members.len() == fields.len(), "the fields differ")?;
        members.into_iter().zip(fields).try_for_each(|(member, field)| can_hold(p, member, field))
    } else if let Some(matrix) = p.matrix(ty) {
        ensure(
            p.matrix(stored) == Some(Matrix { scalar: as_stored(matrix.scalar), ..matrix }),
            "the types differ",
        )
    } else {
        let wanted = p.numeric(ty).map(|numeric| as_stored(numeric.scalar).times(numeric.lanes));
        ensure(wanted.is_some() && p.numeric(stored) == wanted, "the types differ")
    }
}

pub(super) fn load(m: &mut Machine, place: Place) -> Result<Datum, Trap> {
    storage::read(m.program, m.memory, m.address(place), m.program.type_at(place))
}

/// What a place holds, as a value of type `ty`, whose `bool`s may be words in a buffer.
pub(super) fn read(m: &mut Machine, place: Place, ty: TypeId) -> Result<Datum, Trap> {
    let mut datum = load(m, place)?;
    for (cell, (scalar, _)) in datum.iter_mut().zip(m.program.components(ty)) {
        *cell = storage::as_held(scalar, *cell);
    }
    Ok(datum)
}

pub(super) fn write(m: &mut Machine, place: Place, datum: &Datum) -> Eval {
    storage::write(m.program, m.memory, m.address(place), m.program.type_at(place), datum)
        .map(|()| Next::Done)
}

/// A load, a store or an offset in memory that Direct3D [addresses by the byte](crate::memory::is_addressed).
pub enum BufferPlace {}

impl cases::Case for BufferPlace {
    const INFO: &'static CaseInfo = &CaseInfo {
        name: "BufferPlace",
        occurs: |form, p| {
            let whole =
                || form.to().map(|of: &Load| of.place).or(form.to().map(|of: &Store| of.place));
            let lane = || {
                form.to()
                    .map(|of: &LoadComponent| of.vector)
                    .or(form.to().map(|of: &StoreComponent| of.vector))
            };
            let variable =
                form.to().map(|of: &Offset| of.variable).or_else(|| p.root(whole().or_else(lane)?));
            variable.is_some_and(|var| memory::is_addressed(p, var))
        },
    };
}

/// What a place holds.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(BufferPlace))]
pub struct Load {
    /// What is read.
    pub place: Place,
}

impl Operation for Load {
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = p.type_at(self.place);
        if p.has_values(ty) {
            return Ok(ty.into());
        }
        Ok(Typed::new(p.matrix(ty).ok_or("the place cannot be accessed whole")?))
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        load(m, self.place).map(Next::Value)
    }
}

/// Writes a value to a place.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form((), needs(BufferPlace))]
pub struct Store {
    /// What is written.
    pub place: Place,
    /// What it then holds.
    pub value: Value,
}

impl Operation for Store {
    fn typing(&self, p: &dyn Program) -> Typing {
        let (stored, ty) = (p.type_at(self.place), p.type_of(self.value));
        let fits =
            stored == ty || p.matrix(stored).is_some_and(|matrix| p.matrix(ty) == Some(matrix));
        ensure(fits, "the value's type is not the place's").map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        write(m, self.place, m.get(self.value))
    }
}

/// The start of a variable's life: what it holds is undefined from here.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Forget {
    /// Whose life starts.
    pub variable: Var,
}

impl Operation for Forget {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.variable(self.variable).is_some_and(Declaration::is_local), "expected a local")
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.variable.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.memory.forget(m.address(self.variable).region);
        Ok(Next::Done)
    }
}

/// Reads a struct, an array or bools out of a buffer's layout, as a value of type `ty`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Decode {
    /// The type of the result.
    pub ty: TypeId,
    /// The part of a buffer that is read.
    pub place: Place,
}

impl Operation for Decode {
    fn typing(&self, p: &dyn Program) -> Typing {
        can_hold(p, p.type_at(self.place), self.ty).map(|()| self.ty.into())
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        read(m, self.place, self.ty).map(Next::Value)
    }
}

/// Writes a struct, an array or bools into a buffer's layout. Padding is left alone.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Encode {
    /// The part of a buffer that is written.
    pub place: Place,
    /// What it then holds.
    pub value: Value,
}

impl Operation for Encode {
    fn typing(&self, p: &dyn Program) -> Typing {
        can_hold(p, p.type_at(self.place), p.type_of(self.value)).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        write(m, self.place, m.get(self.value))
    }
}

/// Reads some lanes of a vector, and no others.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Width))]
pub struct LoadLanes {
    /// Where the vector is.
    pub vector: Place,
    /// Which are read, in the result's order.
    pub lanes: List<u8>,
}

impl Operation for LoadLanes {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::picked(expect::vector(p, p.type_at(self.vector))?, &self.lanes).map(Typed::new)
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let scalar = expect::held(m, self.vector)?.scalar;
        Ok(storage::read_lanes(
            m.memory,
            m.address(self.vector),
            scalar,
            self.lanes.iter().copied(),
        )?
        .into())
    }
}

/// Writes some lanes of a vector, and no others.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct StoreLanes {
    /// Where the vector is.
    pub vector: Place,
    /// Which are written, in the value's order.
    pub lanes: List<u8>,
    /// One component for each of `lanes`.
    pub value: Value,
}

impl Operation for StoreLanes {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::exactly(
            p,
            self.value,
            expect::picked(expect::vector(p, p.type_at(self.vector))?, &self.lanes)?,
        )?;
        expect::distinct(&self.lanes).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (scalar, lanes) = (expect::held(m, self.vector)?.scalar, self.lanes.iter().copied());
        storage::write_lanes(m.memory, m.address(self.vector), scalar, lanes, m.get(self.value))
            .map(|()| Next::Done)
    }
}

/// Reads one component of a vector whose others another invocation may be writing.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(BufferPlace))]
pub struct LoadComponent {
    /// Where the vector is.
    pub vector: Place,
    /// The component's index.
    pub lane: Value,
}

impl Operation for LoadComponent {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::target(p, self.vector, Some(self.lane)).map(Typed::new)
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (address, scalar) = (
            expect::target_address(m, self.vector, Some(self.lane))?,
            expect::held(m, self.vector)?.scalar,
        );
        Ok(storage::read_lanes(m.memory, &address, scalar, [0])?.into())
    }
}

/// Writes one component of a vector whose others another invocation may be using.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form((), needs(BufferPlace))]
pub struct StoreComponent {
    /// Where the vector is.
    pub vector: Place,
    /// The component's index.
    pub lane: Value,
    /// A scalar.
    pub value: Value,
}

impl Operation for StoreComponent {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::exactly(p, self.value, expect::target(p, self.vector, Some(self.lane))?)
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = expect::target_address(m, self.vector, Some(self.lane))?;
        let scalar = expect::held(m, self.vector)?.scalar;
        storage::write_lanes(m.memory, &address, scalar, [0], m.get(self.value))
            .map(|()| Next::Done)
    }
}

/// How many elements the runtime array at the end of a buffer has, as a `u32`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::U32))]
pub struct ArrayLength {
    /// The array.
    pub place: Place,
}

impl Operation for ArrayLength {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let sequence = p.type_as::<Sequence>(p.type_at(self.place));
        ensure(
            sequence.is_some_and(|sequence| sequence.length == Length::Runtime),
            "expected a runtime array",
        )?;
        Ok(Typed::new(Scalar::U32.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, address) = (m.program, m.address(self.place));
        let pitch = expect::typed(p.type_as::<Sequence>(p.type_at(self.place)))?.pitch(p);
        let apply = |op, left, right: u32| Cells.primitive(op, Scalar::U32, &[left, right.into()]);
        let size = m.memory.size(address.region);
        // Counting in words where it can gives the prover the same term before and after offsets are lowered.
        let unit = if (pitch | address.offset).is_multiple_of(4) { 4 } else { 1 };
        let rest = apply(Op::Sub, apply(Op::Div, size, unit), address.offset / unit);
        let count = apply(Op::Div, rest, pitch / unit);
        Ok(Datum::of(Cells.only_if(apply(Op::Ge, size, address.offset), count)).into())
    }
}
