//! Scheme's values, and their two cells in the interpreter.

use nanopass::interpret::{Datum, Trap, run};
use nanopass::{Field, Program};

/// A value of Scheme.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// `#f`, the only false value.
    False,
    /// `#t`.
    True,
    /// A number.
    Integer(i32),
}

impl Object {
    pub(crate) fn truth(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }

    pub(crate) fn of(datum: &Datum) -> Self {
        match [datum[0].word(), datum[1].word()] {
            [Some(1), Some(bits)] => Self::Integer(bits as i32),
            [_, bits] => Self::truth(bits != Some(0)),
        }
    }

    pub(crate) fn datum(self) -> Datum {
        let cells = match self {
            Self::Integer(number) => [1, number as u32],
            truth => [0, (truth == Self::True).into()],
        };
        cells.into_iter().map(Some).collect()
    }
}

/// The value of a program in any of the IRs.
pub fn evaluate(program: &dyn Program) -> Result<Object, Trap> {
    let results = run(program, &mut ())?;
    results.first().map(Object::of).ok_or_else(|| Trap::undefined("the program has no value"))
}
