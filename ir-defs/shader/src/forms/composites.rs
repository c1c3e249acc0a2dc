//! Putting vectors, matrices, arrays and structs together, and taking them apart.

use super::expect;
use crate::internal::*;

fn concatenate(m: &Machine, parts: &[Value]) -> Eval {
    Ok(parts.iter().flat_map(|&part| m.get(part).0.iter().copied()).collect::<Datum>().into())
}

/// The type of an element of an array, a column of a matrix or a lane of a vector, and their count.
pub(super) fn element(p: &dyn Program, ty: TypeId) -> Result<(Typed, Option<u32>), String> {
    if let Some((element, length)) = p.array(ty) {
        Ok((element.into(), length.count()))
    } else if let Some(matrix) = p.matrix(ty) {
        let stored = StoredVector { scalar: matrix.scalar, lanes: matrix.rows };
        let is_stored = !p.has_values(ty) && p.ir().has(StoredVector::INFO);
        Ok((
            if is_stored { Typed::new(stored) } else { Typed::new(matrix.column()) },
            Some(matrix.columns.into()),
        ))
    } else {
        let vector =
            expect::vector(p, ty).map_err(|_| "expected an array, a matrix or a vector")?;
        Ok((Typed::new(vector.scalar.times(1)), Some(vector.lanes.into())))
    }
}

/// How many elements, columns or lanes a type has.
pub(super) fn element_count(p: &dyn Program, ty: TypeId) -> Result<u32, Trap> {
    let of_array = p.array(ty).map(|(_, length)| length.count().unwrap_or(u32::MAX));
    let of_numbers = || p.matrix(ty).map(|of| of.columns).or(p.numeric(ty).map(|of| of.lanes));
    expect::typed(of_array.or_else(|| of_numbers().map(u32::from)))
}

/// Element `index` of a value, which is undefined if there is none.
pub(super) fn element_of(m: &Machine, value: Value, index: Cell) -> Eval {
    let (count, all) = (element_count(m.program, m.program.type_of(value))?, m.get(value));
    let cells = all.len() / count as usize;
    Ok(Next::Value(match Cells::below(index, count) {
        Some(index) => all.slice(index as usize * cells, cells),
        None => Datum::undefined(cells),
    }))
}

/// A vector from scalars and shorter vectors, a matrix from columns, or an array from elements.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Construct {
    /// The type of the result.
    pub ty: TypeId,
    /// Its lanes, columns or elements, in order.
    pub parts: Values,
}

impl Operation for Construct {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let fits = |&part: &Value| match (
            p.numeric(self.ty),
            p.type_as::<Matrix>(self.ty),
            p.type_as::<Array>(self.ty),
        ) {
            (Some(vector), ..) => {
                self.parts.len() > 1
                    && p.numeric_of(part).is_some_and(|part| part.scalar == vector.scalar)
            }
            (_, Some(matrix), _) => p.numeric_of(part) == Some(matrix.column()),
            (.., Some(array)) => {
                p.type_of(part) == array.element
                    && array.length == Length::Fixed(self.parts.len() as u32)
            }
            _ => false,
        };
        let bytes: u64 = self.parts.iter().map(|&part| p.bytes(p.type_of(part))).sum();
        ensure(!self.parts.is_empty() && self.parts.iter().all(fits), "a part does not fit")?;
        ensure(bytes == p.bytes(self.ty), "the parts do not fill the type")?;
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        concatenate(m, &self.parts)
    }
}

/// One lane of a vector, column of a matrix or element of an array.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Extract {
    /// The vector, matrix or array.
    pub value: Value,
    /// Which part.
    pub index: u32,
}

impl Operation for Extract {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let (element, count) = element(p, p.type_of(self.value))?;
        ensure(count.is_some_and(|count| self.index < count), "the index is out of range")?;
        Ok(element)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        element_of(m, self.value, self.index.into())
    }
}

/// Two to four lanes of a vector, in any order.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Width))]
pub struct Swizzle {
    /// Where the lanes come from.
    pub vector: Value,
    /// The source of each lane of the result.
    pub lanes: List<u8>,
}

impl Operation for Swizzle {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(self.lanes.len() > 1, "one lane is an `extract`")?;
        Ok(Typed::new(expect::picked(expect::vector(p, p.type_of(self.vector))?, &self.lanes)?))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(self
            .lanes
            .iter()
            .map(|&lane| m.get(self.vector)[usize::from(lane)])
            .collect::<Datum>()
            .into())
    }
}

/// A vector with some of its lanes replaced by those of `value`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Insert {
    /// The vector before.
    pub vector: Value,
    /// Which are replaced, in the value's order.
    pub lanes: List<u8>,
    /// One component for each of `lanes`.
    pub value: Value,
}

impl Operation for Insert {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::exactly(
            p,
            self.value,
            expect::picked(expect::vector(p, p.type_of(self.vector))?, &self.lanes)?,
        )?;
        expect::distinct(&self.lanes)?;
        Ok(p.type_of(self.vector).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let mut vector = m.get(self.vector).clone();
        self.lanes
            .iter()
            .zip(m.get(self.value).cells())
            .for_each(|(&at, cell)| vector[usize::from(at)] = cell);
        Ok(vector.into())
    }
}

/// The lane of a vector at a run-time index.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ExtractLane {
    /// Where the lane comes from.
    pub vector: Value,
    /// Its index.
    pub lane: Value,
}

impl Operation for ExtractLane {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.lane)?;
        Ok(Typed::new(expect::vector(p, p.type_of(self.vector))?.scalar.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        element_of(m, self.vector, m.get(self.lane)[0])
    }
}

/// A vector with the lane at a run-time index replaced.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct InsertLane {
    /// The vector before.
    pub vector: Value,
    /// The index.
    pub lane: Value,
    /// A scalar.
    pub value: Value,
}

impl Operation for InsertLane {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.lane)?;
        expect::exactly(p, self.value, expect::vector(p, p.type_of(self.vector))?.scalar.times(1))?;
        Ok(p.type_of(self.vector).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let mut vector = m.get(self.vector).clone();
        match Cells::below(m.get(self.lane)[0], vector.len() as u32) {
            Some(lane) => vector[lane as usize] = m.get(self.value)[0],
            None => vector.fill(Cell::Undefined),
        }
        Ok(vector.into())
    }
}

/// A struct from its fields.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct MakeStruct {
    /// The type of the result.
    pub ty: TypeId,
    /// A value for each, in order.
    pub fields: Values,
}

impl Operation for MakeStruct {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let wanted = p
            .type_as::<Struct>(self.ty)
            .ok_or("expected a struct")?
            .fields
            .iter()
            .map(|field| field.ty);
        ensure(wanted.eq(p.types_of(&self.fields)), "the fields do not fit")?;
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        concatenate(m, &self.fields)
    }
}

/// The type of a struct's field.
pub(super) fn field_type(p: &dyn Program, ty: TypeId, field: u32) -> Typing {
    let fields = &p.type_as::<Struct>(ty).ok_or("expected a struct")?.fields;
    Ok(fields.get(field as usize).ok_or("there is no such field")?.ty.into())
}

/// One field of a struct.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ExtractField {
    /// The struct.
    pub value: Value,
    /// The field's index.
    pub field: u32,
}

impl Operation for ExtractField {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        field_type(p, p.type_of(self.value), self.field)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let p = m.program;
        let of = expect::typed(p.type_as::<Struct>(p.type_of(self.value)))?;
        let start: u64 = of.before(self.field).map(|ty| p.component_count(ty)).sum();
        let cells = p.component_count(of.fields[self.field as usize].ty);
        Ok(m.get(self.value).slice(start as usize, cells as usize).into())
    }
}
