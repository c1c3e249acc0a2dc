//! Conversions and constructors as the source languages have them.

use super::expect;
use crate::internal::*;

/// Each component of a value, after its scalar.
fn typed_cells(p: &dyn Program, ty: TypeId, datum: &Datum) -> Vec<(Scalar, Cell)> {
    p.components(ty).into_iter().map(|(scalar, _)| scalar).zip(datum.cells()).collect()
}

/// A value of type `ty` from the first of `cells`, each converted.
fn fill(p: &dyn Program, ty: TypeId, cells: impl Iterator<Item = (Scalar, Cell)>) -> Datum {
    p.components(ty)
        .into_iter()
        .zip(cells)
        .map(|((to, _), (from, cell))| Cells.converted(from, to, cell))
        .collect()
}

pub(super) fn can_coerce(p: &dyn Program, from: TypeId, to: TypeId) -> Checked {
    let fills = p.component_count(from) == 1
        || p.component_count(from) >= p.component_count(to)
        || p.matrix(from).and(p.matrix(to)).is_some();
    let is_broadcast = p.component_count(from) == 1 && p.column(p.innermost(to)).is_some();
    let converts = fills
        && p.has_values(to)
        && p.is_flattenable(from)
        && (p.is_flattenable(to) || is_broadcast);
    ensure(from == to || converts, "there is no such conversion")
}

pub(super) fn coerce(p: &dyn Program, datum: &Datum, from: TypeId, to: TypeId) -> Datum {
    let cells = typed_cells(p, from, datum);
    match (p.matrix(from), p.matrix(to)) {
        _ if from == to => datum.clone(),
        (Some(old), Some(new)) => {
            let cell = |(column, row): (u8, u8)| match column < old.columns && row < old.rows {
                true => cells[usize::from(column * old.rows + row)],
                false => (Scalar::Bool, u32::from(column == row).into()),
            };
            fill(
                p,
                to,
                (0..new.columns)
                    .flat_map(|column| (0..new.rows).map(move |row| (column, row)))
                    .map(cell),
            )
        }
        _ => fill(p, to, cells.into_iter().cycle()),
    }
}

/// An implicit conversion or a cast. Components are converted in order, and any left over are
/// dropped. A single component reaches all. A matrix gives a matrix its top left corner, padded
/// from the identity.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Coerce {
    /// The type of the result.
    pub ty: TypeId,
    /// What is converted.
    pub value: Value,
}

impl Operation for Coerce {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        can_coerce(p, p.type_of(self.value), self.ty).map(|()| self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(coerce(m.program, m.get(self.value), m.program.type_of(self.value), self.ty).into())
    }
}

/// A constructor or a flattening initialiser. The components of all parts are converted in order,
/// and any left over are dropped.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Compose {
    /// The type of the result.
    pub ty: TypeId,
    /// The source's arguments.
    pub parts: Values,
}

impl Operation for Compose {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let types = p.types_of(&self.parts);
        let flat =
            p.has_values(self.ty) && types.iter().chain([&self.ty]).all(|&ty| p.is_flattenable(ty));
        ensure(flat, "only numbers, in types of a known size, can be flattened")?;
        ensure(
            types.iter().map(|&ty| p.component_count(ty)).sum::<u64>()
                >= p.component_count(self.ty),
            "there are too few components",
        )?;
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let p = m.program;
        Ok(fill(
            p,
            self.ty,
            self.parts.iter().flat_map(|&part| typed_cells(p, p.type_of(part), m.get(part))),
        )
        .into())
    }
}

/// A matrix with a scalar on its diagonal, and zero elsewhere.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Diagonal {
    /// The type of the result.
    pub ty: TypeId,
    /// The scalar.
    pub value: Value,
}

impl Operation for Diagonal {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let matrix = p.type_as::<Matrix>(self.ty).ok_or("expected a matrix")?;
        expect::exactly(p, self.value, matrix.scalar.times(1)).map(|()| self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let Matrix { columns, rows, .. } = expect::typed(m.program.matrix(self.ty))?;
        let cell =
            |index: u8| if index / rows == index % rows { m.get(self.value)[0] } else { 0.into() };
        Ok((0..columns * rows).map(cell).collect::<Datum>().into())
    }
}
