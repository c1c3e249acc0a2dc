//! Forms that name a part of a variable. None of them touches memory.

use super::access::can_hold;
use super::composites::{element, element_count, field_type};
use super::expect;
use crate::internal::*;
use storage::bytes_at;

fn step(m: &Machine, base: &Address, ty: TypeId, index: Value) -> Result<Address, Trap> {
    element_address(m, base, ty, m.get(index)[0])
}

/// Where element `index` is, in an array or a matrix of type `ty` at `base`.
pub fn element_address(
    m: &Machine,
    base: &Address,
    ty: TypeId,
    index: Cell,
) -> Result<Address, Trap> {
    let (p, count) = (m.program, element_count(m.program, ty)?);
    let (descriptors, matrix) = (p.type_as::<Descriptors>(ty), p.type_as::<StoredMatrix>(ty));
    let pitch = match (matrix, p.type_as::<Sequence>(ty)) {
        (Some(matrix), _) => matrix.steps().0,
        (_, Some(sequence)) => sequence.pitch(p),
        _ if descriptors.is_some() => 4,
        _ => p.bytes(ty) as u32 / count,
    };
    let count = descriptors.map_or(count, Descriptors::bound);
    // A prover needs to know the region, and which bytes are meant.
    let is_listed = descriptors.is_some()
        || p.type_as::<NestedDescriptors>(ty).is_some()
        || !base.scatter.is_empty();
    let index = match index {
        Cell::Symbolic(_) if is_listed => Cells::holds(Op::Ge, index, 0)
            .map(|_| Cells::below(index, count).unwrap_or(count).into())?,
        index => index,
    };
    let start = storage::indexed(base, index, count, pitch)?;
    Ok(if start.region == Address::nowhere().region {
        Address::nowhere()
    } else if descriptors.is_some() {
        let region = m.memory.peek(&start, bytes_at((Scalar::U32, 0))).word();
        region.map_or_else(Address::nowhere, |region| Address { region, ..Address::default() })
    } else if let Some(matrix) = matrix {
        let rows = 0..u32::from(matrix.rows);
        start.pick(rows.flat_map(|row| bytes_at((matrix.scalar, row * matrix.steps().1))))
    } else {
        start
    })
}

/// An element of an array, or a column of a matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct ElementOf {
    /// The array or the matrix.
    pub base: PlaceOf<kind::Array>,
    /// An integer.
    pub index: Value,
}

impl Operation for ElementOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.index)?;
        ensure(p.numeric(p.type_at(self.base)).is_none(), "a vector has lanes, not elements")?;
        Ok(element(p, p.type_at(self.base))?.0)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(step(m, m.address(self.base), m.program.type_at(self.base), self.index)?.into())
    }
}

/// The part of an array of resources from `start` on, as an array of type `ty`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct Subarray {
    /// The type of the part.
    pub ty: TypeId,
    /// The whole array.
    pub base: Place,
    /// The index of the part's first element.
    pub start: Value,
}

impl Operation for Subarray {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.start)?;
        let element = |ty| p.type_as::<Descriptors>(ty).map(|of| of.element);
        let fits = element(self.ty).is_some() && element(self.ty) == element(p.type_at(self.base));
        ensure(fits, "expected arrays of the same resources").map(|()| self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, base, start) = (m.program, m.address(self.base), m.get(self.start)[0]);
        Cells::holds(Op::Ge, start, 0)?;
        let starts = (p.words(p.type_at(self.base)) + 1).saturating_sub(p.words(self.ty));
        let start = Cells::below(start, starts as u32).filter(|_| *base != Address::nowhere());
        Ok(start.map_or_else(Address::nowhere, |start| base.at(4 * start)).into())
    }
}

/// A field of a struct.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct FieldOf {
    /// The struct.
    pub base: PlaceOf<kind::Struct>,
    /// The field's index.
    pub field: u32,
}

impl Operation for FieldOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        field_type(p, p.type_at(self.base), self.field)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let of = expect::typed(m.program.type_as::<Struct>(m.program.type_at(self.base)))?;
        Ok(m.address(self.base)
            .at(of.before(self.field).map(|ty| m.program.bytes(ty) as u32).sum())
            .into())
    }
}

/// A member of a record in a buffer.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct MemberOf {
    /// The record.
    pub base: PlaceOf<kind::Record>,
    /// The member's index.
    pub member: u32,
}

impl MemberOf {
    /// The member's type and offset.
    pub fn find<'a>(&self, p: &'a dyn Program) -> Option<&'a Member> {
        p.type_as::<Record>(p.type_at(self.base))?.members.get(self.member as usize)
    }
}

impl Operation for MemberOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        Ok(self.find(p).ok_or("there is no such member")?.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.address(self.base).at(expect::typed(self.find(m.program))?.offset).into())
    }
}

/// The same memory, as a place of type `ty`. That lets a reference stand for a part of a buffer,
/// whose layout differs from a value's, or for the first fields of a struct.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct ViewOf {
    /// A type that values have.
    pub ty: TypeId,
    /// What is seen.
    pub base: Place,
}

impl Operation for ViewOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let stored = p.type_at(self.base);
        match p.fields(stored).zip(p.fields(self.ty)) {
            // A derived struct may add no field to its base.
            Some((members, fields)) if fields.len() <= members.len() && p.has_values(self.ty) => {
                members
                    .into_iter()
                    .zip(fields)
                    .try_for_each(|(member, field)| can_hold(p, member, field))?
            }
            _ => can_hold(p, stored, self.ty)?,
        }
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let components = m.program.components(m.program.type_at(self.base));
        Ok(m.address(self.base).pick(components.into_iter().flat_map(bytes_at)).into())
    }
}

/// One lane of a vector.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct LaneOf {
    /// Where the vector is.
    pub vector: PlaceOf<kind::Vector>,
    /// An integer.
    pub lane: Value,
}

impl Operation for LaneOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::target(p, *self.vector, Some(self.lane)).map(Typed::new)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(expect::target_address(m, *self.vector, Some(self.lane))?.into())
    }
}

/// Two to four components of a vector, or of a matrix counted column by column, as a vector.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place, any(Width))]
pub struct SwizzleOf {
    /// The vector or the matrix.
    pub base: Place,
    /// The component that each lane stands for.
    pub lanes: List<u8>,
}

impl Operation for SwizzleOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(self.lanes.len() > 1, "one lane is a `lane_of`")?;
        let all = match p.matrix(p.type_at(self.base)) {
            Some(matrix) => matrix.scalar.times(matrix.columns * matrix.rows),
            None => expect::vector(p, p.type_at(self.base))?,
        };
        expect::picked(all, &self.lanes).map(Typed::new)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let components = m.program.components(m.program.type_at(self.base));
        Ok(m.address(self.base)
            .pick(self.lanes.iter().flat_map(|&lane| bytes_at(components[usize::from(lane)])))
            .into())
    }
}

/// The type that is left after `indices` index a variable in turn.
fn indexed(
    p: &dyn Program,
    variable: Var,
    indices: impl IntoIterator<Item = Value>,
) -> Result<TypeId, String> {
    indices.into_iter().try_fold(p.type_at(variable), |ty, index| {
        expect::index(p, index)?;
        let field =
            || p.type_as::<PayloadStruct>(ty)?.fields.get(p.literal(index)?.bits() as usize);
        Ok(p.array(ty)
            .map(|(element, _)| element)
            .or_else(|| Some(field()?.ty))
            .ok_or("expected an array")?)
    })
}

fn indexed_address(m: &Machine, variable: Var, indices: impl IntoIterator<Item = Value>) -> Eval {
    let (mut address, mut ty) = (m.address(variable).clone(), m.program.type_at(variable));
    for index in indices {
        if let Some(of) = m.program.type_as::<PayloadStruct>(ty) {
            let field = m.decider(index)?;
            (address, ty) = (address.at(of.offset(m.program, field)), of.fields[field as usize].ty);
            continue;
        }
        address = step(m, &address, ty, index)?;
        ty = expect::typed(m.program.array(ty))?.0;
    }
    Ok(address.into())
}

/// The element at an offset in a flat variable. `descriptor` picks one from an array of buffers.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place, needs(BufferPlace))]
pub struct Offset {
    /// The flat variable.
    pub variable: Var,
    /// Counted in its elements.
    pub offset: Value,
    /// The buffer's index, in an array of them.
    pub descriptor: Option<Value>,
}

impl Operation for Offset {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let is_descriptors = p.type_as::<Descriptors>(p.type_at(self.variable)).is_some();
        ensure(
            is_descriptors == self.descriptor.is_some(),
            "just an array of buffers takes a descriptor",
        )?;
        let element = indexed(p, self.variable, self.descriptor.into_iter().chain([self.offset]))?;
        ensure(p.has_values(element) || p.numeric(element).is_some(), "the variable is not flat")?;
        Ok(element.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        indexed_address(m, self.variable, self.descriptor.into_iter().chain([self.offset]))
    }
}

/// A part of an input, an output, a payload or an array of resources, by an index for each dimension or field.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct Slot {
    /// The input, output or array.
    pub variable: Var,
    /// The outermost first.
    pub indices: Values,
}

impl Operation for Slot {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        indexed(p, self.variable, self.indices.iter().copied()).map(Typed::Known)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        indexed_address(m, self.variable, self.indices.iter().copied())
    }
}
