//! Short ways to emit the common forms.

use crate::internal::*;

needs! {
    /// The forms that every IR of the ladder has, though it may lack some operations, scalars or widths.
    pub Basic: Ir<Header = Header> { Select, Construct, Extract }
    holds { Numeric, Constant, Specialized, Math, Convert, Bitcast, Swizzle, Load, Store, Select, Construct, Extract }
}

needs! {
    /// An IR with the [`Basic`] forms, and with every operation, scalar and width.
    pub Core: Basic<Cases = AllCases> {}
}

/// A constant, and what an IR must have to hold it.
pub trait KnownScalar: Into<Literal> {
    /// One of the types in [`scalar`], or [`Scalar`] if it may be any.
    type Scalar;
}

macro_rules! known_scalars {
    ($($constant:ty: $scalar:ty),*) => { $(impl KnownScalar for $constant { type Scalar = $scalar; })* };
}
known_scalars!(bool: scalar::Bool, i32: scalar::I32, u32: scalar::U32, f32: scalar::F32, Literal: Scalar);

/// Short ways to emit the common forms. They emit nothing where an operand is already the answer.
pub trait Build<I: Basic> {
    #[doc(hidden)]
    fn builder(&mut self) -> &mut Builder<I>;

    /// A scalar constant.
    fn constant<L: KnownScalar>(&mut self, literal: L) -> Value
    where
        I: Has<L::Scalar>,
    {
        self.builder().expect_emit(Constant { literal: literal.into() })
    }

    /// A constant with the same value in each lane.
    fn constants<L: KnownScalar>(&mut self, literal: L, lanes: u8) -> Value
    where
        I: Has<L::Scalar> + Has<Width>,
    {
        let scalar = self.constant(literal);
        self.splat(scalar, lanes)
    }

    /// The length of an array that is not a runtime array, as a `u32`.
    fn count(&mut self, length: &Length) -> Value
    where
        I: Has<Specialized> + Has<Scalar>,
    {
        match length.spec() {
            Some(Spec::Literal(literal)) => self.constant(literal),
            Some(spec) => self.builder().emit(Specialized { spec: Arc::new(spec) }),
            None => self.builder().expected("an array with a length"),
        }
    }

    /// Applies `op`. In an IR that lacks any operation, emit one of the types in [`op`] instead.
    fn math(&mut self, op: Op, operands: &[Value]) -> Value
    where
        I: Has<Math>,
    {
        self.builder().emit(Math { op, operands: Values::from_slice(operands) })
    }

    /// Applies `op` to a value and a constant of its own type, or computes the result now.
    fn math_with(&mut self, op: Op, left: Value, right: u32) -> Value
    where
        I: Has<Math>,
    {
        with_constant(self.builder(), op, left, right)
    }

    /// Like [`math_with`](Self::math_with), for an operation that is named by its type: `op::Shl`.
    fn emit_with<R: OpRow>(&mut self, _op: fn(Value, Value) -> R, left: Value, right: u32) -> Value
    where
        I: Has<R>,
    {
        with_constant(self.builder(), R::OP, left, right)
    }

    /// The sum of a `u32` and an index of either kind, computed now as far as it can be.
    fn offset_by(&mut self, offset: Value, index: Value) -> Value
    where
        I: Has<op::Add> + Has<scalar::U32>,
    {
        let b = self.builder();
        let index = b.convert(scalar::U32, index);
        match [offset, index].map(|term| b.literal(term).map(Literal::bits)) {
            [Some(0), _] => index,
            [_, Some(0)] => offset,
            [_, Some(index)] => b.emit_with(op::Add, offset, index),
            _ => b.emit(op::Add(offset, index)),
        }
    }

    /// Chooses by lane. A scalar condition reaches every lane.
    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let b = self.builder();
        let condition =
            if b.lanes(condition) == 1 { spread(b, condition, b.lanes(then)) } else { condition };
        b.emit(Select { condition, then, otherwise })
    }

    /// The same numbers as `scalar`, which is a [`Scalar`] or one of the types in [`scalar`].
    fn convert<S: Into<Scalar>>(&mut self, scalar: S, value: Value) -> Value
    where
        I: Has<S>,
    {
        let (b, scalar) = (self.builder(), scalar.into());
        if b.numeric_of(value).is_some_and(|from| from.scalar == scalar) {
            return value;
        }
        match b.literal(value).and_then(|literal| literal.convert(scalar)) {
            Some(literal) => b.expect_emit(Constant { literal }),
            None => b.expect_emit(Convert { scalar, value }),
        }
    }

    /// The same bits as `scalar`.
    fn bitcast<S: Into<Scalar>>(&mut self, scalar: S, value: Value) -> Value
    where
        I: Has<S>,
    {
        let (b, scalar) = (self.builder(), scalar.into());
        if b.numeric_of(value).is_some_and(|from| from.scalar == scalar) {
            return value;
        }
        b.expect_emit(Bitcast { scalar, value })
    }

    /// The same bits as scalars of any size.
    fn repack(&mut self, scalar: Scalar, value: Value) -> Value
    where
        I: Has<Repack> + Has<Scalar>,
    {
        let b = self.builder();
        match b.numeric_of(value).is_some_and(|from| from.scalar.bits() == scalar.bits()) {
            true => b.bitcast(scalar, value),
            false => b.emit(Repack { scalar, value }),
        }
    }

    /// A vector from scalars and shorter vectors.
    fn vector(&mut self, parts: &[Value]) -> Value
    where
        I: Has<Width>,
    {
        join(self.builder(), parts)
    }

    /// A scalar, a vector or a matrix of type `ty`, from its scalars column by column.
    fn assemble(&mut self, ty: TypeId, scalars: &[Value]) -> Value
    where
        I: Has<Width>,
    {
        let b = self.builder();
        let Some(column) = b.column(ty) else { return b.expected("numbers") };
        let parts: Values =
            scalars.chunks(column.lanes.into()).map(|lanes| b.vector(lanes)).collect();
        if let [vector] = parts[..] { vector } else { b.emit(Construct { ty, parts }) }
    }

    /// A scalar in each of `lanes` lanes.
    fn splat(&mut self, scalar: Value, lanes: u8) -> Value
    where
        I: Has<Width>,
    {
        spread(self.builder(), scalar, lanes)
    }

    /// A lane, column or element. Lane 0 of a scalar is the scalar.
    fn extract(&mut self, value: Value, index: u32) -> Value {
        let b = self.builder();
        let lanes = usize::from(b.lanes(value));
        let parts = b
            .made_by::<Construct>(value)
            .map(|made| &made.parts)
            .filter(|parts| lanes == 0 || lanes == parts.len());
        match parts.and_then(|parts| parts.get(index as usize)) {
            Some(&part) => part,
            None if lanes == 1 && index == 0 => value,
            None => b.emit(Extract { value, index }),
        }
    }

    /// Each lane of a vector or a scalar.
    fn split(&mut self, vector: Value) -> Values {
        (0..self.builder().lanes(vector)).map(|lane| self.extract(vector, lane.into())).collect()
    }

    /// Some lanes of a vector or a scalar.
    fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Value
    where
        I: Has<Width>,
    {
        let b = self.builder();
        match lanes {
            _ if lanes.iter().copied().eq(0..b.lanes(vector)) => vector,
            _ if b.lanes(vector) == 1 => b.splat(vector, lanes.len() as u8),
            &[lane] => b.extract(vector, lane.into()),
            _ => b.expect_emit(Swizzle { vector, lanes: lanes.into() }),
        }
    }

    /// What a place holds.
    fn load(&mut self, place: impl Into<Place>) -> Value
    where
        I: Has<Load>,
    {
        self.builder().emit(Load { place: place.into() })
    }

    /// Writes to a place.
    fn store(&mut self, place: impl Into<Place>, value: Value)
    where
        I: Has<Store>,
    {
        self.builder().emit(Store { place: place.into(), value });
    }

    /// Writes a constant to a place.
    fn set<L: KnownScalar>(&mut self, place: impl Into<Place>, literal: L)
    where
        I: Has<Store> + Has<L::Scalar>,
    {
        let value = self.constant(literal);
        self.store(place, value);
    }

    /// What a place holds as a value of type `ty`, whether or not it is in a buffer.
    fn read(&mut self, place: Place, ty: TypeId) -> Value
    where
        I: Has<Decode> + Has<Load>,
    {
        let b = self.builder();
        if b.type_at(place) == ty { b.load(place) } else { b.emit(Decode { ty, place }) }
    }

    /// Writes to a place, whether or not it is in a buffer.
    fn write(&mut self, place: Place, value: Value)
    where
        I: Has<Encode> + Has<Store>,
    {
        let b = self.builder();
        if b.type_at(place) == b.type_of(value) {
            b.store(place, value)
        } else {
            b.emit(Encode { place, value })
        }
    }

    /// An implicit conversion or a cast.
    fn coerce(&mut self, ty: TypeId, value: Value) -> Value
    where
        I: Has<Coerce>,
    {
        let b = self.builder();
        if b.type_of(value) == ty { value } else { b.emit(Coerce { ty, value }) }
    }

    /// A new local that is undefined from here.
    fn local(&mut self, name: impl Into<Name>, ty: TypeId) -> Var
    where
        I: Has<Local> + Has<Forget>,
    {
        let b = self.builder();
        let variable = b.declare(name, Local { ty });
        b.emit(Forget { variable });
        variable
    }

    /// A new local that holds `value`.
    fn local_with(&mut self, name: impl Into<Name>, value: Value) -> Var
    where
        I: Has<Local> + Has<Store>,
    {
        let b = self.builder();
        let variable = b.declare(name, Local { ty: b.type_of(value) });
        b.store(variable, value);
        variable
    }

    /// A new local `bool`, which is not yet set.
    fn flag(&mut self, name: &str) -> Var
    where
        I: Has<Local> + Has<scalar::Bool>,
    {
        let b = self.builder();
        let ty = b.emit(scalar::Bool);
        b.declare(name, Local { ty })
    }

    /// An element or a column of a place that the caller knows to hold an array or a matrix. If it does
    /// not, the build fails.
    fn expect_element(&mut self, base: impl Into<Place>, index: Value) -> Place
    where
        I: Has<ElementOf>,
    {
        let b = self.builder();
        let base = b.expect_place(base);
        b.emit(ElementOf { base, index })
    }

    /// Like [`expect_element`](Self::expect_element), at a constant index.
    fn expect_nth(&mut self, base: impl Into<Place>, index: u32) -> Place
    where
        I: Has<ElementOf> + Has<scalar::U32>,
    {
        let index = self.constant(index);
        self.expect_element(base, index)
    }

    /// A lane of a place that the caller knows to hold a vector. If it does not, the build fails.
    fn expect_lane(&mut self, vector: impl Into<Place>, lane: Value) -> Place
    where
        I: Has<LaneOf>,
    {
        let b = self.builder();
        let vector = b.expect_place(vector);
        b.emit(LaneOf { vector, lane })
    }

    /// A field of a place that the caller knows to hold a struct. If it does not, the build fails.
    fn expect_field(&mut self, base: impl Into<Place>, field: u32) -> Place
    where
        I: Has<FieldOf>,
    {
        let b = self.builder();
        let base = b.expect_place(base);
        b.emit(FieldOf { base, field })
    }

    /// A member of a place that the caller knows to hold a record. If it does not, the build fails.
    fn expect_member(&mut self, base: impl Into<Place>, member: u32) -> Place
    where
        I: Has<MemberOf>,
    {
        let b = self.builder();
        let base = b.expect_place(base);
        b.emit(MemberOf { base, member })
    }

    /// An `if` with no `else`.
    fn when(&mut self, condition: Value, then: Block)
    where
        I: Has<If>,
    {
        let b = self.builder();
        let otherwise = b.nested(|_| {});
        b.emit(If { condition, hint: None, then, otherwise });
    }

    /// An `if` with only an `else`.
    fn unless(&mut self, condition: Value, otherwise: Block)
    where
        I: Has<If>,
    {
        let b = self.builder();
        let then = b.nested(|_| {});
        b.emit(If { condition, hint: None, then, otherwise });
    }
}

impl<I: Basic> Build<I> for Builder<I> {
    fn builder(&mut self) -> &mut Builder<I> {
        self
    }
}

// These make no scalar that their operands do not have, and their callers answer for the widths.

fn join<I: Basic>(b: &mut Builder<I>, parts: &[Value]) -> Value {
    if let [only] = parts {
        return *only;
    }
    let Some(first) = parts.first().and_then(|&part| b.numeric_of(part)) else {
        return b.expected("numbers");
    };
    let ty = b.expect_emit(first.scalar.times(parts.iter().map(|&part| b.lanes(part)).sum()));
    b.emit(Construct { ty, parts: parts.into() })
}

fn spread<I: Basic>(b: &mut Builder<I>, scalar: Value, lanes: u8) -> Value {
    join(b, &Values::from_elem(scalar, lanes.into()))
}

fn with_constant<I: Basic>(b: &mut Builder<I>, op: Op, left: Value, right: u32) -> Value {
    let typed =
        b.numeric_of(left).and_then(|ty| Some((Literal::U32(right).convert(ty.scalar)?, ty.lanes)));
    let Some((literal, lanes)) = typed else { return b.expected("numbers") };
    if let Some(literal) = b.literal(left).and_then(|left| op.fold(&[left, literal])) {
        return b.expect_emit(Constant { literal });
    }
    let right = b.expect_emit(Constant { literal });
    let operands = Values::from_slice(&[left, spread(b, right, lanes)]);
    b.expect_emit(Math { op, operands })
}
