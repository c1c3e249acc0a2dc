//! An array in each vertex of a patch or a primitive.

use crate::internal::*;
use crate::{Index, Indexed};
use nanoshade_ir::{Decoration, Direction, Link, Varying};

/// Reads one vertex of one of several inputs that are in consecutive registers.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ReadRow {
    /// The inputs, each of which is an array of the same type.
    pub rows: List<Var>,
    /// The vertex.
    pub vertex: Value,
    /// Which of the inputs it is.
    pub row: Value,
}

impl ReadRow {
    /// Whether some inputs for each vertex are sure to be in consecutive registers, in the same components.
    pub fn fits(p: &dyn Program, rows: &[Var]) -> bool {
        let location = |var| {
            let Varying { port, per_vertex: true, direction: Direction::In, .. } =
                p.variable_as(var)?
            else {
                return None;
            };
            let Link::Location(location) = port.link else { return None };
            let is_plain = port.decorations.contains(&Decoration::Aligned)
                && crate::placement::minimum_precision(port).is_none();
            (is_plain && p.numeric(p.array(p.type_at(var))?.0).is_some()).then_some(location)
        };
        let follows = |pair: &[Var]| {
            location(pair[0]).is_some_and(|first| location(pair[1]) == first.checked_add(1))
                && p.type_at(pair[0]) == p.type_at(pair[1])
        };
        rows.len() > 1
            && rows.windows(2).all(follows)
            && p.globals().windows(rows.len()).any(|run| run == rows)
    }

    fn in_row(&self, row: usize) -> Option<Indexed> {
        let indices = List::from_slice(&[Index { base: 0, plus: Some(self.vertex) }]);
        Some(Indexed { variable: *self.rows.get(row)?, indices })
    }
}

impl Operation for ReadRow {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(Self::fits(p, &self.rows), "expected inputs in consecutive registers")?;
        ensure(p.numeric_of(self.row) == Some(Scalar::U32.times(1)), "a row is one `u32`")?;
        self.in_row(0).ok_or("expected inputs")?.typing(p)
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let indexed = self.in_row(m.decider(self.row)? as usize);
        let indexed = indexed.ok_or_else(|| Trap::undefined("an access is out of bounds"))?;
        let (address, ty) = indexed.address(m)?;
        let lanes = m.program.numeric(ty).map_or(0, |ty| ty.lanes);
        Ok(storage::read_lanes(m.memory, &address, Scalar::U32, 0..lanes)?.into())
    }
}
