use crate::internal::*;
use nanopass::{Form, IdMut};
use rustc_hash::{FxHashMap, FxHashSet};

/// Puts each result in a virtual register, and turns phis into moves.
///
/// ```text
/// x = if (c) a + 1 else b;  use(x.y)    =>    if (c) { t = a + 1;  x = t; } else x = b;  use(x.y)
/// ```
///
/// A value that needs no instruction, such as a constant or part of an input, gets no register. It
/// is written out again before each instruction that uses it.
#[derive(Default, Pass)]
pub struct LeaveSsa {
    held: Deferred<Held>,
    /// The instruction's own result, for each texel that is held.
    texels: FxHashMap<Value, Value>,
    /// The results of the innermost loop that has a `break`.
    broken_to: Values,
}

/// Where a value or a place is, in terms of others that are held.
#[derive(Clone)]
enum Held {
    Read(Read),
    Immediate(Immediate),
    Undef(Undef),
    Indexed(Indexed),
    Load(Load),
    Combine(Combine),
    ImageOf(ImageOf),
}

needs!(pub Target: nanopass::Ir {
    Times<scalar::U32>, Virtual, If, Until, Read, Write, Immediate, Undef, Indexed, Combine, ImageOf,
} holds { Load });

impl OwnsControlFlow for LeaveSsa {}

macro_rules! held_as_they_are {
    ($($form:ident)*) => {$(
        impl<To: Target> Rule<$form, To> for LeaveSsa {
            fn lower(&mut self, form: $form, _: &mut Lowering<Self, To>) -> Value {
                self.held.defer(Held::$form(form))
            }
        }
    )*};
}

held_as_they_are!(Immediate Undef Load Combine ImageOf);

/// Gives the rule for machine instructions: fetch the operands, and store any result.
macro_rules! instructions {
    ($keep:expr => $($form:ident)*) => {$(
        impl<To: Target + Has<$form>> Rule<$form, To> for LeaveSsa {
            fn lower(&mut self, form: $form, b: &mut Lowering<Self, To>) -> <$form as Form>::Output {
                let result = self.emit_fetched(b, form);
                ($keep)(self, &mut **b, result)
            }
        }
    )*};
}

instructions!(LeaveSsa::keep::<To> => FloatAlu VertexAlu PixelAlu);
instructions!(LeaveSsa::keep::<To> => Alu Alu5 DoubleAlu Snapped AtomicWord BufferSize);
instructions!(LeaveSsa::keep::<To> => QueryLod TexelAtomic Measure FloatMeasure Derivative Interpolate DeviceQuery);
instructions!(LeaveSsa::keep_texel::<To> => Sample Gather Fetch LoadWords);
instructions!(|_, _, ()| () => Write StoreWords WriteTexel DiscardIf Kill);
// A condition is part of the branch or the loop that follows it.
instructions!(|_, _, condition| condition => Test Flag Exhausted WordTest);

/// A status is a second result of the instruction that read the texel.
impl<To: Target + Has<Residency>> Rule<Residency, To> for LeaveSsa {
    fn lower(&mut self, Residency { texel }: Residency, b: &mut Lowering<Self, To>) -> Value {
        let Some(&texel) = self.texels.get(&texel) else {
            return b.refuse("the status of this read is not supported on Direct3D");
        };
        let status = b.emit(Residency { texel });
        self.keep(b, status)
    }
}

impl<To: Target> Rule<Read, To> for LeaveSsa {
    fn lower(&mut self, read: Read, b: &mut Lowering<Self, To>) -> Value {
        let variable = match self.held.get(read.place) {
            Some(Held::Indexed(indexed)) => indexed.variable.into(),
            _ => read.place,
        };
        let is_constant = is_read_only(b.program(), variable);
        let value = self.held.defer(Held::Read(read));
        if is_constant { value } else { self.copy(b, value) }
    }
}

/// An index is in a register of the machine's own, never in an input or a constant.
impl<To: Target> Rule<Indexed, To> for LeaveSsa {
    fn lower(&mut self, mut indexed: Indexed, b: &mut Lowering<Self, To>) -> Place {
        let is_own = |p: &dyn Program, inst| {
            let Some(Indexed { variable, indices }) = p.form(inst) else { return false };
            indices.first().is_some_and(|&first| is_own_point(p, *variable, first))
        };
        let computed = indexed.indices.iter_mut().skip((b.ask_source(is_own) == Some(true)).into());
        for plus in computed.filter_map(|index| index.plus.as_mut()) {
            *plus = self.in_register(b, *plus);
        }
        self.held.defer(Held::Indexed(indexed))
    }
}

impl<To: Target + Has<ReadRow>> Rule<ReadRow, To> for LeaveSsa {
    fn lower(
        &mut self,
        ReadRow { rows, vertex, row }: ReadRow,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let [vertex, row] = [vertex, row].map(|index| self.in_register(b, index));
        let read = self.emit_fetched(b, ReadRow { rows, vertex, row });
        self.keep(b, read)
    }
}

impl<To: Target> Rule<Pick, To> for LeaveSsa {
    fn lower(&mut self, pick: Pick, b: &mut Lowering<Self, To>) -> Value {
        let Pick { value, lanes, scalar } = pick;
        let at = lanes.iter().map(|&lane| usize::from(lane));
        let held = match self.held.get(value) {
            Some(Held::Read(read)) => Held::Read(Read {
                place: read.place,
                lanes: at.map(|at| read.lanes[at]).collect(),
                scalar,
            }),
            Some(Held::Immediate(Immediate { lanes })) => Held::Immediate(Immediate {
                lanes: at.map(|at| Literal::new(scalar, lanes[at].bits())).collect(),
            }),
            _ => Held::Undef(Undef { ty: b.result_types()[0] }),
        };
        let picked = self.held.defer(held);
        if let Some(&texel) = self.texels.get(&value) {
            self.texels.insert(picked, texel);
        }
        picked
    }
}

impl<To: Target> Rule<Join, To> for LeaveSsa {
    fn lower(&mut self, Join { parts }: Join, b: &mut Lowering<Self, To>) -> Value {
        let (ty, mut first) = (b.result_types()[0], 0);
        let joined = self.fresh(b, ty);
        for part in parts {
            let value = self.fetch(b, part).value();
            let lanes = (first..first + b.lanes(value)).collect();
            first += b.lanes(value);
            self.write(b, joined, Some(lanes), value);
        }
        joined
    }
}

impl<To: Target> Rule<IfPhi, To> for LeaveSsa {
    fn lower(&mut self, branch: IfPhi, b: &mut Lowering<Self, To>) -> Values {
        let results: Values = branch.results.iter().map(|&ty| self.fresh(b, ty)).collect();
        let [then, otherwise] = [branch.then, branch.otherwise].map(|side| {
            b.nested(|b| {
                let yielded = b.splice(self, side);
                self.move_all(b, &results, &yielded);
            })
        });
        let condition = self.fetch(b, branch.condition).value();
        b.emit(If { condition, hint: branch.hint, then, otherwise });
        results
    }
}

/// What the body yields stays where it is: the exit comes before anything can overwrite it.
impl<To: Target> Rule<UntilPhi, To> for LeaveSsa {
    fn lower(&mut self, form: UntilPhi, b: &mut Lowering<Self, To>) -> Values {
        let carried: Values =
            b.param_types(form.body).iter().map(|&ty| self.fresh(b, ty)).collect();
        self.move_all(b, &carried, &form.initial);
        b.open(&[]);
        let mut results = b.splice_with(self, form.body, &carried);
        let exit = self.fetch(b, results.remove(0)).value();
        let body = b.close(&[exit]);
        let continuing = b.nested(|b| {
            let next = b.splice_with(self, form.continuing, &results);
            self.move_all(b, &carried, &next);
        });
        b.emit(Until { hint: form.hint, body, continuing });
        results
    }
}

impl<To: Target + Has<Loop>> Rule<LoopPhi, To> for LeaveSsa {
    fn lower(&mut self, form: LoopPhi, b: &mut Lowering<Self, To>) -> Values {
        let [carried, results]: [Values; 2] = [b.param_types(form.body), form.results]
            .map(|types| types.iter().map(|&ty| self.fresh(b, ty)).collect());
        self.move_all(b, &carried, &form.initial);
        let outer = std::mem::replace(&mut self.broken_to, results);
        b.open(&[]);
        let yielded = b.splice_with(self, form.body, &carried);
        let body = b.close(&[]);
        let continuing = b.nested(|b| {
            if !b.block(body).diverges {
                let next = b.splice_with(self, form.continuing, &yielded);
                self.move_all(b, &carried, &next);
            }
        });
        b.emit(Loop { hint: form.hint, body, continuing });
        std::mem::replace(&mut self.broken_to, outer)
    }
}

impl<To: Target + Has<Break>> Rule<BreakWith, To> for LeaveSsa {
    fn lower(&mut self, BreakWith { values }: BreakWith, b: &mut Lowering<Self, To>) {
        self.move_all(b, &self.broken_to.clone(), &values);
        b.emit(Break);
    }
}

impl LeaveSsa {
    /// A value that is all of a new register.
    fn fresh<To: Target>(&mut self, b: &mut Builder<To>, ty: TypeId) -> Value {
        let Some(Numeric { scalar, lanes }) = b.numeric(ty) else {
            return b
                .refuse("Direct3D must know at compile time which texture or sampler is meant");
        };
        let ty = b.emit(scalar::U32.times(lanes));
        let place = b.declare("v", Virtual { ty }).into();
        self.held.defer(Held::Read(Read { place, lanes: all_lanes(lanes), scalar }))
    }

    /// Writes a real value to the register of a fresh one.
    fn write<To: Target>(
        &self,
        b: &mut Builder<To>,
        to: Value,
        lanes: Option<List<u8>>,
        value: Value,
    ) {
        if let Some(Held::Read(whole)) = self.held.get(to) {
            b.emit(Write {
                place: whole.place,
                lanes: lanes.unwrap_or(whole.lanes.clone()),
                value,
            });
        }
    }

    /// Holds a real value in a new register.
    fn keep<To: Target>(&mut self, b: &mut Builder<To>, value: Value) -> Value {
        let kept = self.fresh(b, b.type_of(value));
        self.write(b, kept, None, value);
        kept
    }

    fn keep_texel<To: Target>(&mut self, b: &mut Builder<To>, texel: Value) -> Value {
        let held = self.keep(b, texel);
        self.texels.insert(held, texel);
        held
    }

    fn copy<To: Target>(&mut self, b: &mut Builder<To>, held: Value) -> Value {
        let value = self.fetch(b, held).value();
        self.keep(b, value)
    }

    fn in_register<To: Target>(&mut self, b: &mut Builder<To>, held: Value) -> Value {
        if self.register(b.program(), held).is_some() { held } else { self.copy(b, held) }
    }

    /// Writes out the operand that stands for a value or a place.
    fn fetch<To: Target>(
        &self,
        b: &mut Builder<To>,
        id: impl Key + Into<nanopass::Id>,
    ) -> nanopass::Def {
        let index = match self.held.get(id).cloned() {
            Some(Held::Read(form)) => self.emit_fetched(b, form).index(),
            Some(Held::Immediate(form)) => b.emit(form).index(),
            Some(Held::Undef(form)) => b.emit(form).index(),
            Some(Held::Indexed(form)) => self.emit_fetched(b, form).index(),
            Some(Held::Load(Load { place })) => {
                let place = self.fetch(b, place).place();
                b.expect_emit(Load { place }).index()
            }
            Some(Held::Combine(form)) => self.emit_fetched(b, form).index(),
            Some(Held::ImageOf(form)) => self.emit_fetched(b, form).index(),
            None => id.index(),
        };
        nanopass::Def::from_index(index)
    }

    fn emit_fetched<To: Target + Has<F>, F: Form>(
        &self,
        b: &mut Builder<To>,
        mut form: F,
    ) -> F::Output {
        form.visit_mut(&mut |id| match id {
            IdMut::Value(value) => *value = self.fetch(b, *value).value(),
            IdMut::Place(place) => *place = self.fetch(b, *place).place(),
            _ => {}
        });
        b.emit(form)
    }

    /// The virtual register that a value is in.
    fn register(&self, p: &dyn Program, value: Value) -> Option<Var> {
        let Some(Held::Read(read)) = self.held.get(value) else { return None };
        read.place.as_var().filter(|&var| p.variable_as::<Virtual>(var).is_some())
    }

    /// The virtual registers that fetching a value reads.
    fn registers_read(&self, p: &dyn Program, value: Value) -> List<Var> {
        let place = self.held.get(value).and_then(|held| {
            if let Held::Read(read) = held { self.held.get(read.place) } else { None }
        });
        let Some(Held::Indexed(Indexed { indices, .. })) = place else {
            return self.register(p, value).into_iter().collect();
        };
        indices.iter().filter_map(|index| self.register(p, index.plus?)).collect()
    }

    /// Moves all at once. A source that an earlier move would overwrite is first copied aside.
    fn move_all<To: Target>(&mut self, b: &mut Builder<To>, targets: &[Value], sources: &[Value]) {
        let (mut overwritten, mut safe) = (FxHashSet::default(), Values::new());
        for (&target, &source) in targets.iter().zip(sources) {
            let is_at_risk = self
                .registers_read(b.program(), source)
                .iter()
                .any(|read| overwritten.contains(read));
            safe.push(if is_at_risk { self.copy(b, source) } else { source });
            overwritten.extend(self.register(b.program(), target));
        }
        for (&target, source) in targets.iter().zip(safe) {
            let value = self.fetch(b, source).value();
            self.write(b, target, None, value);
        }
    }
}
