//! Putting vectors, matrices, arrays and structs together, and taking them apart.

use super::expect;
use crate::internal::*;

fn concatenate(m: &Machine, parts: &[Value]) -> Eval {
    Ok(parts.iter().flat_map(|&part| m.get(part).iter().copied()).collect::<Datum>().into())
}

/// The type of an element of an array, a column of a matrix or a lane of a vector, and their count.
pub(super) fn element(p: &dyn Program, ty: TypeId) -> Result<(Typed, Option<u32>), String> {
    if let Some((element, length)) = p.array(ty) {
        Ok((element.into(), length.count()))
    } else if let Some(matrix) = p.matrix(ty) {
        Ok((Typed::new(matrix.column()), Some(matrix.columns.into())))
    } else {
        let vector =
            expect::vector(p, ty).map_err(|_| "expected an array, a matrix or a vector")?;
        Ok((Typed::new(vector.scalar.times(1)), Some(vector.lanes.into())))
    }
}

/// How many elements, columns or lanes a type has, and the words of each.
pub(super) fn element_size(p: &dyn Program, ty: TypeId) -> (u32, u32) {
    match (p.array(ty), p.matrix(ty)) {
        (Some((element, length)), _) => {
            (length.count().unwrap_or(u32::MAX), p.words(element) as u32)
        }
        (_, Some(matrix)) => {
            (matrix.columns.into(), u32::from(matrix.rows) * matrix.scalar.words())
        }
        _ => p.numeric(ty).map_or((0, 1), |vector| (vector.lanes.into(), vector.scalar.words())),
    }
}

/// Element `index` of a value, which is undefined if there is none.
pub(super) fn element_of(m: &Machine, value: Value, index: Word) -> Eval {
    let (count, words) = element_size(m.program, m.program.type_of(value));
    Ok(Next::Value(match index.filter(|&index| index < count) {
        Some(index) => m.get(value).slice((index * words) as usize, words as usize),
        None => expect::undefined(words.into()),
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
        let words: u64 = self.parts.iter().map(|&part| p.words(p.type_of(part))).sum();
        ensure(!self.parts.is_empty() && self.parts.iter().all(fits), "a part does not fit")?;
        ensure(words == p.words(self.ty), "the parts do not fill the type")?;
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
        element_of(m, self.value, Some(self.index))
    }
}

/// Two to four lanes of a vector, in any order.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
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
        let words = expect::column(m, self.vector).words_of(&self.lanes);
        Ok(words.map(|word| m.get(self.vector)[word as usize]).collect::<Datum>().into())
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
        let words = expect::column(m, self.vector).words_of(&self.lanes);
        words.zip(m.get(self.value).iter()).for_each(|(at, &word)| vector[at as usize] = word);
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
        let value = m.get(self.value);
        match m.get(self.lane)[0].and_then(|lane| vector.chunks_mut(value.len()).nth(lane as usize))
        {
            Some(words) => words.copy_from_slice(value),
            None => vector.fill(None),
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
        let field = p.type_as::<Struct>(p.type_of(self.value)).map(|of| {
            let words = p.words(of.fields[self.field as usize].ty);
            m.get(self.value).slice(of.start(self.field, p) as usize, words as usize)
        });
        Ok(field.unwrap_or_default().into())
    }
}
