//! The lengths of arrays, which may depend on specialisation constants.

use crate::internal::*;

/// How many elements an array has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// Known now.
    Fixed(u32),
    /// Known when the pipeline is made.
    Specialized(Arc<Spec>),
    /// As many as the bound buffer or descriptor set holds.
    Runtime,
}

impl Length {
    /// The length, with specialisation constants at their defaults.
    pub fn count(&self) -> Option<u32> {
        match self {
            Length::Fixed(count) => Some(*count),
            Length::Specialized(spec) => spec.default().map(Literal::bits),
            Length::Runtime => None,
        }
    }

    /// The length as an unsigned expression.
    pub fn spec(&self) -> Option<Spec> {
        match self {
            Length::Fixed(count) => Some(Spec::Literal(Literal::U32(*count))),
            Length::Specialized(spec) if spec.scalar() == Scalar::U32 => Some(Spec::clone(spec)),
            Length::Specialized(spec) => Some(Spec::Cast(Scalar::U32, spec.clone())),
            Length::Runtime => None,
        }
    }

    /// `self op other`, which stays symbolic if either is.
    #[must_use]
    pub fn combine(&self, op: Op, other: &Length) -> Length {
        let (Some(left), Some(right)) = (self.spec(), other.spec()) else { return Length::Runtime };
        let spec = Spec::Math(op, vec![left, right]);
        match (self, other, op) {
            (Length::Fixed(_), Length::Fixed(_), _) => {
                Length::Fixed(spec.default().map_or(0, Literal::bits))
            }
            (Length::Fixed(1), length, Op::Mul) | (length, Length::Fixed(1), Op::Mul) => {
                length.clone()
            }
            _ => Length::Specialized(Arc::new(spec)),
        }
    }
}

impl Field for Length {
    fn print(&self, printer: &mut text::Printer<'_>) {
        match self {
            Length::Fixed(count) => count.print(printer),
            Length::Specialized(spec) => spec.print(printer),
            Length::Runtime => printer.write("runtime"),
        }
    }

    fn parse(parser: &mut text::Parser<'_>) -> nanopass::Result<Self> {
        if parser.eat_word("runtime") {
            return Ok(Length::Runtime);
        }
        if let Ok(count) = u32::parse(parser) {
            return Ok(Length::Fixed(count));
        }
        let (invalid, spec) = (parser.expected("an integer expression"), Spec::parse(parser)?);
        let is_integer = spec.default().is_some_and(|value| value.scalar().is_index());
        if is_integer { Ok(Length::Specialized(Arc::new(spec))) } else { Err(invalid) }
    }
}
