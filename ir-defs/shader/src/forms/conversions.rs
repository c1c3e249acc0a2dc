//! Conversions and constructors as the source languages have them.

use crate::internal::*;

/// Each component of a value, with what it is.
fn typed_words<'a>(
    p: &dyn Program,
    ty: TypeId,
    datum: &'a Datum,
) -> impl Iterator<Item = (Scalar, Word)> + use<'a> {
    p.components(ty).into_iter().map(|(scalar, _)| scalar).zip(datum.iter().copied())
}

/// A value of type `ty` from the first of `words`, each converted.
fn fill(p: &dyn Program, ty: TypeId, words: impl Iterator<Item = (Scalar, Word)>) -> Datum {
    p.components(ty)
        .into_iter()
        .zip(words)
        .map(|((to, _), (from, word))| from.convert(word?, to))
        .collect()
}

pub(super) fn can_coerce(p: &dyn Program, from: TypeId, to: TypeId) -> Checked {
    let fills = p.words(from) == 1
        || p.words(from) >= p.words(to)
        || p.matrix(from).and(p.matrix(to)).is_some();
    let converts = fills && p.has_values(to) && p.is_flattenable(from) && p.is_flattenable(to);
    ensure(from == to || converts, "there is no such conversion")
}

pub(super) fn coerce(p: &dyn Program, datum: &Datum, from: TypeId, to: TypeId) -> Datum {
    let words: Vec<_> = typed_words(p, from, datum).collect();
    match (p.matrix(from), p.matrix(to)) {
        _ if from == to => datum.clone(),
        (Some(old), Some(new)) => {
            let cell = |(column, row): (u8, u8)| match column < old.columns && row < old.rows {
                true => words[usize::from(column * old.rows + row)],
                false => (Scalar::Bool, Some((column == row).into())),
            };
            fill(
                p,
                to,
                (0..new.columns)
                    .flat_map(|column| (0..new.rows).map(move |row| (column, row)))
                    .map(cell),
            )
        }
        _ => fill(p, to, words.into_iter().cycle()),
    }
}

/// An implicit conversion or a cast. Components are converted in order, and any left over are
/// dropped. A single component reaches all. A matrix gives a matrix its top left corner, padded
/// from the identity.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Coerce {
    pub ty: TypeId,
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
    pub ty: TypeId,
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
            types.iter().map(|&ty| p.words(ty)).sum::<u64>() >= p.words(self.ty),
            "there are too few components",
        )?;
        Ok(self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let p = m.program;
        Ok(fill(
            p,
            self.ty,
            self.parts.iter().flat_map(|&part| typed_words(p, p.type_of(part), m.get(part))),
        )
        .into())
    }
}

/// A matrix with a scalar on its diagonal, and zero elsewhere.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Diagonal {
    pub ty: TypeId,
    pub value: Value,
}

impl Operation for Diagonal {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let matrix = p.type_as::<Matrix>(self.ty).ok_or("expected a matrix")?;
        super::expect::exactly(p, self.value, matrix.scalar.times(1)).map(|()| self.ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let rows = m.program.matrix(self.ty).map_or(1, |matrix| matrix.rows.into());
        let cell =
            |index: u64| if index / rows == index % rows { m.get(self.value)[0] } else { Some(0) };
        Ok((0..m.program.words(self.ty)).map(cell).collect::<Datum>().into())
    }
}
