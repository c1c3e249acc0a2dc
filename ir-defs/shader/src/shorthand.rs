//! Short ways to emit the common forms.

use crate::internal::*;

needs! {
    /// The forms that every IR of the ladder has.
    pub Core: Ir<Header = Header> {
        Numeric, Constant, Specialized, Math, Select, Convert, Bitcast, Construct, Extract, Swizzle, Load, Store,
    }
}

/// Short ways to emit the common forms. They emit nothing where an operand is already the answer.
pub trait Build<I: Core> {
    #[doc(hidden)]
    fn builder(&mut self) -> &mut Builder<I>;

    /// A scalar constant.
    fn constant(&mut self, literal: impl Into<Literal>) -> Value {
        self.builder().emit(Constant { literal: literal.into() })
    }

    /// A constant with the same value in each lane.
    fn constants(&mut self, literal: impl Into<Literal>, lanes: u8) -> Value {
        let scalar = self.constant(literal);
        self.splat(scalar, lanes)
    }

    /// The length of an array that is not a runtime array, as a `u32`.
    fn count(&mut self, length: &Length) -> Value {
        match length.spec() {
            Some(Spec::Literal(literal)) => self.constant(literal),
            Some(spec) => self.builder().emit(Specialized { spec: Arc::new(spec) }),
            None => Value::INVALID,
        }
    }

    /// Applies `op`.
    fn math(&mut self, op: Op, operands: &[Value]) -> Value {
        self.builder().emit(Math { op, operands: Values::from_slice(operands) })
    }

    /// Applies `op` to a value and a constant of its own type, or computes the result now.
    fn math_with(&mut self, op: Op, left: Value, right: u32) -> Value {
        let b = self.builder();
        let ty = b.numeric_of(left).unwrap_or(Scalar::U32.times(1));
        let right = Literal::U32(right).convert(ty.scalar).unwrap_or(Literal::U32(right));
        if let Some(folded) = b.literal(left).and_then(|left| op.fold(&[left, right])) {
            return b.constant(folded);
        }
        let right = b.constants(right, ty.lanes);
        b.math(op, &[left, right])
    }

    /// The sum of a `u32` and an index of either kind, computed now as far as it can be.
    fn offset_by(&mut self, offset: Value, index: Value) -> Value {
        let b = self.builder();
        let index = b.convert(Scalar::U32, index);
        match [offset, index].map(|term| b.literal(term).map(Literal::bits)) {
            [Some(0), _] => index,
            [_, Some(0)] => offset,
            [_, Some(index)] => b.math_with(Op::Add, offset, index),
            _ => b.math(Op::Add, &[offset, index]),
        }
    }

    /// Chooses by lane. A scalar condition reaches every lane.
    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let b = self.builder();
        let condition =
            if b.lanes(condition) == 1 { b.splat(condition, b.lanes(then)) } else { condition };
        b.emit(Select { condition, then, otherwise })
    }

    /// The same numbers as `scalar`.
    fn convert(&mut self, scalar: Scalar, value: Value) -> Value {
        let b = self.builder();
        if b.numeric_of(value).is_some_and(|from| from.scalar == scalar) {
            return value;
        }
        match b.literal(value).and_then(|literal| literal.convert(scalar)) {
            Some(literal) => b.constant(literal),
            None => b.emit(Convert { scalar, value }),
        }
    }

    /// The same bits as `scalar`.
    fn bitcast(&mut self, scalar: Scalar, value: Value) -> Value {
        let b = self.builder();
        if b.numeric_of(value).is_some_and(|from| from.scalar == scalar) {
            value
        } else {
            b.emit(Bitcast { scalar, value })
        }
    }

    /// A vector from scalars and shorter vectors.
    fn vector(&mut self, parts: &[Value]) -> Value {
        let b = self.builder();
        if let [only] = parts {
            return *only;
        }
        let scalar = parts
            .first()
            .and_then(|&part| b.numeric_of(part))
            .map_or(Scalar::F32, |part| part.scalar);
        let ty = b.emit(scalar.times(parts.iter().map(|&part| b.lanes(part)).sum()));
        b.emit(Construct { ty, parts: parts.into() })
    }

    /// A scalar, a vector or a matrix of type `ty`, from its scalars column by column.
    fn assemble(&mut self, ty: TypeId, scalars: &[Value]) -> Value {
        let b = self.builder();
        let Some(column) = b.column(ty) else { return Value::INVALID };
        let parts: Values =
            scalars.chunks(column.lanes.into()).map(|lanes| b.vector(lanes)).collect();
        if let [vector] = parts[..] { vector } else { b.emit(Construct { ty, parts }) }
    }

    /// A scalar in each of `lanes` lanes.
    fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        self.vector(&Values::from_elem(scalar, lanes.into()))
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
    fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Value {
        let b = self.builder();
        match lanes {
            _ if lanes.iter().copied().eq(0..b.lanes(vector)) => vector,
            _ if b.lanes(vector) == 1 => b.splat(vector, lanes.len() as u8),
            &[lane] => b.extract(vector, lane.into()),
            _ => b.emit(Swizzle { vector, lanes: lanes.into() }),
        }
    }

    /// What a place holds.
    fn load(&mut self, place: impl Into<Place>) -> Value {
        self.builder().emit(Load { place: place.into() })
    }

    /// Writes to a place.
    fn store(&mut self, place: impl Into<Place>, value: Value) {
        self.builder().emit(Store { place: place.into(), value });
    }

    /// Writes a constant to a place.
    fn set(&mut self, place: impl Into<Place>, literal: impl Into<Literal>) {
        let value = self.constant(literal);
        self.store(place, value);
    }

    /// What a place holds as a value of type `ty`, whether or not it is in a buffer.
    fn read(&mut self, place: Place, ty: TypeId) -> Value
    where
        I: Has<Decode>,
    {
        let b = self.builder();
        if b.type_at(place) == ty { b.load(place) } else { b.emit(Decode { ty, place }) }
    }

    /// Writes to a place, whether or not it is in a buffer.
    fn write(&mut self, place: Place, value: Value)
    where
        I: Has<Encode>,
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
        I: Has<Local>,
    {
        let b = self.builder();
        let variable = b.declare(name, Local { ty: b.type_of(value) });
        b.store(variable, value);
        variable
    }

    /// A new local `bool`, which is not yet set.
    fn flag(&mut self, name: &str) -> Var
    where
        I: Has<Local>,
    {
        let b = self.builder();
        let ty = b.emit(Scalar::Bool.times(1));
        b.declare(name, Local { ty })
    }

    /// An element or a column, at a constant index.
    fn element(&mut self, base: impl Into<Place>, index: u32) -> Place
    where
        I: Has<ElementOf>,
    {
        let index = self.constant(index);
        self.builder().emit(ElementOf { base: base.into(), index })
    }

    /// A lane, at a constant index.
    fn lane(&mut self, vector: impl Into<Place>, lane: u32) -> Place
    where
        I: Has<LaneOf>,
    {
        let lane = self.constant(lane);
        self.builder().emit(LaneOf { vector: vector.into(), lane })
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

impl<I: Core> Build<I> for Builder<I> {
    fn builder(&mut self) -> &mut Builder<I> {
        self
    }
}

impl<I: Core> Arithmetic for Builder<I> {
    type Number = Value;

    fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.math(op, operands)
    }
}
