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

/// A scalar that is known when the pipeline is made.
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    /// A plain constant.
    Literal(Literal),
    /// A specialisation constant: its id, name and default.
    Constant(u32, Name, Literal),
    /// Integer arithmetic, with one of [`Spec::OPS`].
    Math(Op, Vec<Spec>),
    /// An integer as the other kind of integer.
    Cast(Scalar, Arc<Spec>),
}

impl Spec {
    /// The operations that Vulkan can do while it specialises.
    pub const OPS: [Op; 12] = {
        use Op::*;
        [Neg, Add, Sub, Mul, Div, Rem, Not, And, Or, Xor, Shl, Shr]
    };
    /// The most nodes that [`Spec::of`] gives.
    pub const NODE_LIMIT: usize = 256;

    /// The expression that computes `value`, if that is made of constants and [`Spec::OPS`] alone.
    pub fn of(program: &dyn Program, value: Value) -> Option<Spec> {
        Self::within(program, value, &mut { Self::NODE_LIMIT })
            .filter(|spec| spec.default().is_some())
    }

    fn within(p: &dyn Program, value: Value, nodes: &mut usize) -> Option<Spec> {
        *nodes = nodes.checked_sub(1)?;
        if let Some(Math { op, operands }) = p.made_by(value) {
            let operands = operands.iter().map(|&operand| Self::within(p, operand, nodes));
            Some(Spec::Math(*op, operands.collect::<Option<_>>()?))
        } else if let Some(Convert { scalar, value }) = p.made_by(value) {
            Some(Spec::Cast(*scalar, Arc::new(Self::within(p, *value, nodes)?)))
        } else if let Some(Specialized { spec }) = p.made_by(value) {
            *nodes = nodes.checked_sub(spec.nodes())?;
            Some(Spec::clone(spec))
        } else {
            p.literal(value).map(Spec::Literal)
        }
    }

    fn nodes(&self) -> usize {
        match self {
            Spec::Literal(_) | Spec::Constant(..) => 1,
            Spec::Math(_, operands) => 1 + operands.iter().map(Spec::nodes).sum::<usize>(),
            Spec::Cast(_, operand) => 1 + operand.nodes(),
        }
    }

    /// Its type.
    pub fn scalar(&self) -> Scalar {
        match self {
            Spec::Literal(value) | Spec::Constant(_, _, value) => value.scalar(),
            Spec::Math(_, operands) => operands.first().map_or(Scalar::U32, Spec::scalar),
            Spec::Cast(scalar, _) => *scalar,
        }
    }

    /// Its value when nothing is specialised, or `None` if it is ill formed or undefined.
    pub fn default(&self) -> Option<Literal> {
        let integer = |spec: &Spec| spec.default().filter(|value| value.scalar().is_index());
        match self {
            Spec::Literal(value) | Spec::Constant(_, _, value) => Some(*value),
            Spec::Math(op, operands) if Self::OPS.contains(op) => {
                op.fold(&operands.iter().map(integer).collect::<Option<Vec<_>>>()?)
            }
            Spec::Cast(scalar, operand) if scalar.is_index() => integer(operand)?.convert(*scalar),
            Spec::Math(..) | Spec::Cast(..) => None,
        }
    }
}
