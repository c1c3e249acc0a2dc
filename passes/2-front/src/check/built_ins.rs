//! The rows in which both languages describe their built-in functions, and calls of them.

use super::calls::Pending;
use super::convert::common_number;
use crate::internal::*;

pub const FLOAT: &[Scalar] = &[F32];
pub const INTEGER: &[Scalar] = &[I32, U32];
pub const NUMBER: &[Scalar] = &[I32, U32, F32];

/// Writes the IR for a result, given the inputs.
pub type Compute = fn(&mut Writer, &[Value]) -> Value;

/// A built-in function.
pub enum Intrinsic {
    /// Overloads on scalars and vectors, in the order to try them.
    Rows(Vec<Row>),
    /// One that checks its own arguments. The bits say which of them stay places.
    Special(u32, fn(&mut Checker<'_>, &mut Site<'_>) -> Checked<Term>),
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
    scalars: &'static [Scalar],
    parameters: List<Takes>,
    gives: Gives,
    /// Whether it works lane by lane, so that in HLSL `T` may be a matrix.
    by_lane: bool,
    /// Whether `T` must be a vector.
    needs_vector: bool,
    /// Whether it reads the bits of its arguments, which fxc then does not convert.
    keeps_bits: bool,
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

    /// Those of its scalars that the languages have.
    fn scalars(&self) -> impl Iterator<Item = Scalar> {
        self.scalars.iter().copied().filter(|&scalar| scalar.is_portable() || scalar == Bool)
    }

    /// The shape that its first parameter fixes for `T`.
    fn fixed_shape(&self) -> Option<Shape> {
        match self.parameters[0] {
            Takes::Just(_, lanes) => Some(Shape::of(lanes)),
            Takes::Lane => Some(Shape::Scalar),
            Takes::Three => Some(Shape::Vector(3)),
            _ => None,
        }
    }
}

impl From<Row> for Intrinsic {
    fn from(row: Row) -> Self {
        Intrinsic::Rows(vec![row])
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
        let pairs = || row.parameters.iter().copied().zip(numbers.iter().copied());
        let fits = |generic: &Number, either: Shape| {
            pairs().all(|(takes, from)| match (takes, takes.given(*generic)) {
                (Takes::Either, _) => {
                    self.conversion_cost(from.into(), generic.shaped(either).into()).is_some()
                }
                (_, Some(to)) => self.conversion_cost(from.into(), to.into()).is_some(),
                (_, None) => true,
            })
        };
        if numbers.len() != row.parameters.len() || !self.has(row.feature) {
            return None;
        }
        if self.is_hlsl() {
            let mut generic = pairs()
                .filter(|(takes, _)| matches!(takes, Takes::Same | Takes::Either))
                .map(|(_, number)| number);
            let has = |is_of: fn(Shape) -> bool| numbers.iter().any(|number| is_of(number.shape));
            let is_exact = |(takes, from): (Takes, Number)| match takes {
                Takes::Lane => from.shape.count() == 1 || row.fixed_shape().is_none(),
                Takes::Just(_, 4) => matches!(from.shape, Shape::Scalar | Shape::Vector(4)),
                _ => !row.keeps_bits || row.scalars.contains(&from.scalar),
            };
            let mixes = has(Shape::is_matrix)
                && (has(|shape| matches!(shape, Shape::Vector(_))) || !row.by_lane);
            if self.is_fxc() && (mixes || !pairs().all(is_exact)) {
                return None;
            }
            let first = generic.next().unwrap_or(numbers[0]);
            let common = generic.try_fold(first, common_number)?;
            let mut scalars = row.scalars();
            let only = || row.scalars().next().filter(|_| row.scalars().count() == 1);
            let scalar = scalars.find(|&scalar| scalar >= common.scalar).or_else(only)?;
            let generic = common.of(scalar).shaped(row.fixed_shape().unwrap_or(common.shape));
            return ((row.by_lane || !generic.shape.is_grid()) && fits(&generic, generic.shape))
                .then_some(generic);
        }
        let shape = row.fixed_shape().or(pairs()
            .find(|(takes, _)| matches!(takes, Takes::Same))
            .map(|(_, number)| number.shape))?;
        // In 1.10 no other overload could take integers, and drivers have these.
        let has_integers = row.needs_vector
            || self.has(Feature::IntegerFunctions)
            || (self.has(Feature::Desktop) && !self.has(Feature::ConversionsToFloat));
        let mut candidates = row
            .scalars()
            .filter(|scalar| has_integers || !scalar.is_integer())
            .map(|scalar| Number::new(scalar, shape));
        let is_shaped = !(shape.is_matrix() || (row.needs_vector && shape == Shape::Scalar));
        candidates
            .find(|generic| is_shaped && (fits(generic, shape) || fits(generic, Shape::Scalar)))
    }

    /// Whether a built-in function is known to take some arguments.
    pub fn takes(
        &self,
        built_in: &Intrinsic,
        arguments: impl Iterator<Item = Term> + Clone,
    ) -> bool {
        matches!(built_in, Intrinsic::Rows(rows) if rows.iter().any(|row| self.instance(row, arguments.clone()).is_some()))
    }

    pub fn call_built_in(
        &mut self,
        name: &str,
        built_in: Intrinsic,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        match built_in {
            Intrinsic::Unsupported => fail!(self, span, "`{name}` is not supported"),
            Intrinsic::Special(places, check) => {
                self.with_site(name, arguments, places, span, check)
            }
            Intrinsic::Rows(rows) => {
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
        Ok(result)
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
    b.constants(value, b.lanes(like).max(1))
}

/// The part of `x[0]` after its point, with its sign.
pub fn fraction(b: &mut Writer, x: &[Value]) -> Value {
    let whole = b.math(Op::Trunc, x);
    b.math(Op::Sub, &[x[0], whole])
}
