//! The rows in which both languages describe their built-in functions, and calls of them.

use super::calls::Pending;

use crate::internal::*;

pub const FLOAT: &[Scalar] = &[F32];
pub const NUMBER: &[Scalar] = &[I32, U32, F32];

/// Writes the IR for a result, given the inputs.
pub type Compute = fn(&mut Writer, &[Value]) -> Value;

type GenericCheck =
    fn(&mut Checker<'_>, &str, &[ast::TypeArgument], &[ExprId], Span) -> Checked<Term>;

/// A built-in function.
pub enum BuiltInFunction {
    /// Overloads on scalars and vectors, in the order to try them.
    Rows(Vec<Row>),
    /// One that checks its own arguments. The bits say which of them stay places.
    Special(u32, fn(&mut Checker<'_>, &mut Site<'_>) -> Checked<Term>),
    /// One that takes its arguments as they are written, since some are no values.
    Written(fn(&mut Checker<'_>, &[ExprId], Span) -> Checked<Term>),
    /// The same, with its name and its arguments in angle brackets.
    Generic(GenericCheck),
    /// One that the language has and this compiler lacks.
    Unsupported,
}

/// The type of a parameter, given the type `T` of an overload.
#[derive(Clone, Copy)]
pub enum Takes {
    /// `T` itself.
    Same,
    /// `T`, or with all others of its kind one lane of `T`, which then reaches every lane.
    Either,
    /// One lane of `T`.
    Lane,
    /// Three lanes of `T`.
    Three,
    /// The shape of `T`, of another scalar.
    Like(Scalar),
    /// One type, whatever `T` is.
    Just(Scalar, u8),
    /// An output in the shape of `T`.
    Out(Compute),
}

/// What an overload returns.
#[derive(Clone, Copy)]
enum Gives {
    Op(Op),
    Computed(Compute),
    Nothing,
}

/// Overloads that differ only in their type `T`.
pub struct Row {
    /// What `T` may be made of, from the narrowest.
    pub scalars: &'static [Scalar],
    pub parameters: List<Takes>,
    gives: Gives,
    /// Whether it works lane by lane, so that in HLSL `T` may be a matrix.
    pub by_lane: bool,
    /// Whether `T` must be a vector.
    pub needs_vector: bool,
    /// Whether it reads the bits of its arguments, which fxc then does not convert.
    pub keeps_bits: bool,
    /// What a GLSL shader needs to have it.
    feature: Feature,
}

impl Row {
    /// An operation, with the types that the IR gives it.
    pub fn op(op: Op) -> Self {
        let OpSignature { scalars, operands, result } = op.signature();
        let takes = |operand: &Operand| match *operand {
            Operand::Same | Operand::Integers => Takes::Same,
            Operand::Lane => Takes::Lane,
            Operand::Three => Takes::Three,
            Operand::Like(scalar) => Takes::Like(scalar),
            Operand::Just(scalar, lanes) => Takes::Just(scalar, lanes),
        };
        let is_geometric =
            matches!(op, Op::Normalize | Op::Cross | Op::FaceForward | Op::Reflect | Op::Refract);
        let by_lane = !is_geometric && matches!(result, Operand::Same | Operand::Like(_));
        Self {
            scalars,
            parameters: operands.iter().map(takes).collect(),
            gives: Gives::Op(op),
            by_lane,
            needs_vector: false,
            keeps_bits: false,
            feature: Feature::Always,
        }
    }

    /// A function that works lane by lane, and is made of operations.
    pub fn computed(scalars: &'static [Scalar], parameters: &[Takes], compute: Compute) -> Self {
        Self { gives: Gives::Computed(compute), ..Self::void(scalars, parameters) }
    }

    /// A function that only has outputs.
    pub fn void(scalars: &'static [Scalar], parameters: &[Takes]) -> Self {
        Self {
            scalars,
            parameters: parameters.into(),
            gives: Gives::Nothing,
            by_lane: true,
            needs_vector: false,
            keeps_bits: false,
            feature: Feature::Always,
        }
    }

    pub fn taking(self, parameters: &[Takes]) -> Self {
        Self { parameters: parameters.into(), ..self }
    }

    pub fn of(self, scalars: &'static [Scalar]) -> Self {
        Self { scalars, ..self }
    }

    pub fn keeping_bits(self) -> Self {
        Self { keeps_bits: true, ..self }
    }

    pub fn across_lanes(self) -> Self {
        Self { by_lane: false, ..self }
    }

    pub fn needing(self, feature: Feature) -> Self {
        Self { feature, ..self }
    }

    pub fn on_vectors(self) -> Self {
        Self { needs_vector: true, ..self }
    }

    /// Those of its scalars that need no extension.
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> {
        self.scalars.iter().copied().filter(|&scalar| scalar.is_portable() || scalar == Bool)
    }

    /// The shape that its first parameter fixes for `T`.
    pub fn fixed_shape(&self) -> Option<Shape> {
        match self.parameters[0] {
            Takes::Just(_, lanes) => Some(Shape::of(lanes)),
            Takes::Lane => Some(Shape::Scalar),
            Takes::Three => Some(Shape::Vector(3)),
            _ => None,
        }
    }
}

impl From<Row> for BuiltInFunction {
    fn from(row: Row) -> Self {
        BuiltInFunction::Rows(vec![row])
    }
}

impl Takes {
    /// The parameter's type, unless it is an output.
    fn given(self, generic: Number) -> Option<Number> {
        match self {
            Takes::Same | Takes::Either => Some(generic),
            Takes::Lane => Some(generic.shaped(Shape::Scalar)),
            Takes::Three => Some(generic.shaped(Shape::Vector(3))),
            Takes::Like(scalar) => Some(generic.of(scalar)),
            Takes::Just(scalar, lanes) => Some(Number::new(scalar, Shape::of(lanes))),
            Takes::Out(_) => None,
        }
    }
}

impl Checker<'_> {
    /// The type `T` with which a row takes some arguments.
    fn instance(&self, row: &Row, arguments: impl Iterator<Item = Term>) -> Option<Number> {
        let numbers: List<_> = arguments.map(|term| term.ty.number()).collect::<Option<_>>()?;
        (numbers.len() == row.parameters.len() && self.has(row.feature))
            .then(|| self.dialect.instance(self, row, &numbers))?
    }

    /// Whether arguments convert to a row's parameters. `either` is the shape of those that may be one lane.
    pub fn fits_row(
        &self,
        row: &Row,
        arguments: &[Number],
        generic: Number,
        either: Shape,
    ) -> bool {
        self.row_cost(row, arguments, generic, either).is_some()
    }

    /// How poor those conversions are, if they exist.
    pub fn row_cost(
        &self,
        row: &Row,
        arguments: &[Number],
        generic: Number,
        either: Shape,
    ) -> Option<u64> {
        let cost = |(takes, &from): (&Takes, &Number)| {
            let to = if matches!(takes, Takes::Either) {
                Some(generic.shaped(either))
            } else {
                takes.given(generic)
            };
            to.map_or(Some(0), |to| self.conversion_cost(from.into(), to.into()).map(u64::from))
        };
        row.parameters.iter().zip(arguments).map(cost).sum()
    }

    /// Whether a built-in function is known to take some arguments.
    pub fn takes(
        &self,
        built_in: &BuiltInFunction,
        arguments: impl Iterator<Item = Term> + Clone,
    ) -> bool {
        matches!(built_in, BuiltInFunction::Rows(rows) if rows.iter().any(|row| self.instance(row, arguments.clone()).is_some()))
    }

    pub fn call_built_in(
        &mut self,
        name: &str,
        built_in: BuiltInFunction,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        match built_in {
            BuiltInFunction::Unsupported => fail!(self, span, "`{name}` is not supported"),
            BuiltInFunction::Written(_) | BuiltInFunction::Generic(_) => {
                fail!(self, span, "`{name}` cannot have overloads")
            }
            BuiltInFunction::Special(places, check) => {
                self.with_site(name, arguments, places, span, check)
            }
            BuiltInFunction::Rows(rows) => {
                let mut terms: List<_> = arguments.iter().map(|&(_, term)| term).collect();
                if rows.iter().all(|row| {
                    row.parameters.iter().all(|takes| matches!(takes, Takes::Same | Takes::Lane))
                }) {
                    self.adapt_literals(&mut terms);
                }
                let arguments: &List<_> =
                    &arguments.iter().zip(terms).map(|(&(block, _), term)| (block, term)).collect();
                match rows.iter().find_map(|row| {
                    Some((row, self.instance(row, arguments.iter().map(|&(_, term)| term))?))
                }) {
                    Some((row, generic)) => self.call_row(row, generic, arguments, span),
                    None => {
                        let terms: Vec<_> = arguments.iter().map(|&(_, term)| term).collect();
                        fail!(
                            self,
                            span,
                            "no overload of `{name}` takes {}",
                            self.show_arguments(&terms)
                        )
                    }
                }
            }
        }
    }

    fn call_row(
        &mut self,
        row: &Row,
        generic: Number,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let mut inputs = Values::new();
        for (takes, &(block, term)) in row.parameters.iter().zip(arguments) {
            self.b.unnest(block);
            match takes.given(generic) {
                Some(to) if term.ty.scalar().is_some() => {
                    let value = self.read(term)?;
                    inputs.push(self.reshape(value, term.ty, to.into()));
                }
                Some(to) => inputs.push(self.convert(term, to.into())?),
                None => {}
            }
        }
        let result = match row.gives {
            Gives::Nothing => Term::void(span),
            Gives::Op(op) if generic.shape.is_grid() => {
                let scalar = op.signature().result.given(generic.scalar.times(1)).scalar;
                Term::value(generic.of(scalar), self.math(op, &inputs), span)
            }
            Gives::Op(op) => {
                self.by_column(generic.shape, &inputs, span, |this, inputs| this.math(op, inputs))
            }
            Gives::Computed(compute) => {
                self.by_column(generic.shape, &inputs, span, |this, inputs| {
                    compute(&mut this.b, inputs)
                })
            }
        };
        for (takes, &(_, target)) in row.parameters.iter().zip(arguments) {
            if let Takes::Out(compute) = takes {
                let output = self.by_column(generic.shape, &inputs, target.span, |this, inputs| {
                    compute(&mut this.b, inputs)
                });
                self.assign(target, output)?;
            }
        }
        let narrowed = |number: Number| {
            Number { narrow: generic.narrow && number.scalar == generic.scalar, ..number }.into()
        };
        Ok(Term { ty: result.ty.number().map_or(result.ty, narrowed), ..result })
    }

    /// Applies a function of vectors to operands of one shape: to matrices, column by column.
    pub fn by_column(
        &mut self,
        shape: Shape,
        operands: &[Value],
        span: Span,
        apply: impl Fn(&mut Self, &[Value]) -> Value,
    ) -> Term {
        let Shape::Matrix(count @ 2.., 2..) = shape else {
            let value = apply(self, operands);
            return match self.b.numeric_of(value) {
                Some(result) if result.lanes == shape.count() => {
                    Term::value(Number::new(result.scalar, shape), value, span)
                }
                _ => self.numeric_term(value, span),
            };
        };
        let column = |index| {
            let columns: Values =
                operands.iter().map(|&operand| self.b.extract(operand, index)).collect();
            apply(self, &columns)
        };
        let columns: Values = (0..count.into()).map(column).collect();
        let ty =
            Number::new(self.b.numeric_of(columns[0]).map_or(F32, |column| column.scalar), shape);
        Term::value(ty, self.assemble(ty.into(), columns), span)
    }
}

/// A float in each lane of `like`.
pub fn floats_like(b: &mut Writer, like: Value, value: f32) -> Value {
    let scalar = b.numeric_of(like).map_or(F32, |of| of.scalar);
    b.constants(Literal::from(value).convert(scalar).unwrap_or(value.into()), b.lanes(like).max(1))
}

/// The part of `x[0]` after its point, with its sign.
pub fn fraction(b: &mut Writer, x: &[Value]) -> Value {
    let whole = b.math(Op::Trunc, x);
    b.math(Op::Sub, &[x[0], whole])
}
