//! Passes that are wrong on purpose, each in a way that a real one could be.

use nanoshade_ir::prelude::*;

/// Defines a pass with one rule, for a target that has `Core` and the forms in braces.
macro_rules! mistake {
    ($(#[$doc:meta])* $pass:ident { $($needs:ty),* }, |$form:ident: $ty:ty, $b:ident| $body:expr) => {
        $(#[$doc])*
        #[derive(Default)]
        pub struct $pass;
        impl<To: Core> Pass<To> for $pass {}
        impl<To: Core $(+ Has<$needs>)*> Rule<$ty, To> for $pass {
            fn lower(&mut self, $form: $ty, $b: &mut Lowering<Self, To>) -> <$ty as nanopass::Form>::Output {
                $body
            }
        }
    };
}

pub(crate) use mistake;

fn loads(p: &dyn Program, load: &Load, name: &str) -> bool {
    load.place.as_var().is_some_and(|var| &**p.name(var) == name)
}

mistake! {
    /// What follows a `continue` runs anyway.
    MissingExecuteGuard {}, |load: Load, b| if loads(b.program(), &load, "execute_flag") { b.constant(true) } else { b.emit(load) }
}

mistake! {
    /// What follows a `return` runs anyway.
    MissingReturnGuard {}, |load: Load, b| if loads(b.program(), &load, "return_flag") { b.constant(false) } else { b.emit(load) }
}

mistake! {
    /// A copy reads each field just before it writes it, and so after it has written others.
    StoreBeforeAllAreRead {}, |store: Store, b| {
        let source = b.made_by::<Load>(store.value).map(|load| load.place).filter(|&source| b.root(source) != b.root(store.place));
        let value = source.map_or(store.value, |source| b.load(source));
        b.store(store.place, value)
    }
}

mistake! {
    /// Arrays in buffers have no padding.
    WrongStride { Sequence }, |sequence: Sequence, b| {
        let stride = sequence.stride.map(|_| 4 * b.words(sequence.element) as u32);
        b.emit(Sequence { stride, ..sequence })
    }
}

mistake! {
    /// A store to one component of shared memory writes the whole vector.
    WideComponentStore { InsertLane }, |store: StoreComponent, b| {
        let vector = b.load(store.vector);
        let vector = b.emit(InsertLane { vector, lane: store.lane, value: store.value });
        b.store(store.vector, vector)
    }
}

mistake! {
    /// A load of shared memory goes before the last barrier in its block.
    LoadAcrossBarrier {}, |load: Load, b| {
        let (is_shared, value, block) = (b.is_shared(load.place), b.emit(load), b.current());
        let mut insts = b.take(block);
        if let Some(barrier) = insts.iter().rposition(|&inst| is_shared && b.op(inst).to::<Barrier>().is_some_and(|barrier| barrier.wait)) {
            insts[barrier..].rotate_left(1);
        }
        insts.into_iter().for_each(|inst| b.put(inst));
        value
    }
}

mistake! {
    /// Distance `i` is in lane `i & 1`.
    WrongDistanceLane { LaneOf }, |place: LaneOf, b| {
        let is_packed = b.root(place.vector).is_some_and(|var| b.variable_as::<PackedDistances>(var).is_some());
        let lane = if is_packed { b.math_with(Op::And, place.lane, 1) } else { place.lane };
        b.emit(LaneOf { lane, ..place })
    }
}

mistake! {
    /// `x++` gives the new value.
    PostfixAsPrefix { Update }, |update: Update, b| b.keep(&mut PostfixAsPrefix, Update { postfix: false, ..update })
}

mistake! {
    /// A fragment is never dropped.
    LostDiscard {}, |_discard: Discard, _b| ()
}

mistake! {
    /// A `false` is taken for a value that does not matter.
    LessDefined { Undef }, |constant: Constant, b| {
        let ty = b.emit(Scalar::Bool.times(1));
        if constant.literal == Literal::Bool(false) { b.emit(Undef { ty }) } else { b.emit(constant) }
    }
}

mistake! {
    /// A swizzle gives its whole vector, which has another type.
    IllTyped {}, |swizzle: Swizzle, _b| swizzle.vector
}

mistake! {
    /// Multiplies by a reciprocal, which rounds twice. That is wrong unless it is declared.
    Rounding {}, |math: Math, b| {
        let floats = b.numeric_of(math.operands[0]).filter(|ty| math.op == Op::Div && ty.scalar == Scalar::F32);
        let Some(Numeric { lanes, .. }) = floats else { return b.emit(math) };
        let one = b.constants(1.0, lanes);
        let reciprocal = b.math(Op::Div, &[one, math.operands[1]]);
        b.math(Op::Mul, &[math.operands[0], reciprocal])
    }
}

/// `a[i++] += x` evaluates `i++` for the load, and again for the store.
#[derive(Default, Pass)]
pub struct IndexEvaluatedTwice {
    /// The last `++` or `--` that nothing has followed, with its result.
    last: Option<(Update, Value)>,
}

impl<To: Core + Has<Update>> Rule<Update, To> for IndexEvaluatedTwice {
    fn lower(&mut self, update: Update, b: &mut Lowering<Self, To>) -> Value {
        let earlier = self
            .last
            .take()
            .filter(|&(_, result)| depends_on(b.program(), update.place.def(), result));
        let result = b.keep(self, update.clone());
        if let Some((index, _)) = earlier {
            b.keep(self, index);
        }
        self.last = Some((update, result));
        result
    }
}

fn depends_on(p: &dyn Program, def: Option<nanopass::Def>, value: Value) -> bool {
    let mut found = def == Some(value.def());
    if let Some(inst) = def.and_then(|def| p.definition(def)) {
        p.op(inst).visit(&mut |id| found |= depends_on(p, id.def(), value));
    }
    found
}
