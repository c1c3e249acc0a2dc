use crate::internal::*;
use Scalar::{Bool, F64, U32};
use nanopass::{Keyword, distributes};

/// Makes each double a pair of words, and each vector of them a pair for each lane.
///
/// ```text
/// double2 c = a + abs(b);    =>    uint2 c.x = dadd(a.x, b.x & (~0, ~0 >> 1)), c.y = ...;
/// ```
///
/// Only arithmetic needs instructions of its own. Moves, selects and memory then take doubles as they take words.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct SplitDoubles;

type To = PairedDoubles;
type Out<'a> = Lowering<'a, SplitDoubles, To>;

impl OwnsControlFlow for SplitDoubles {}

needs!(pub Target: nanopass::Ir { Sequence, InMemory, Shared, Undef, NonUniform });
distributes!(SplitDoubles: Target { Sequence, InMemory, Shared, Undef, NonUniform });

/// The scalar of a value, and each lane alone.
fn lanes(b: &mut Out, value: Value) -> (Scalar, Values) {
    match b.parts(value) {
        Some(pairs) => (F64, pairs),
        None => (b.numeric_of(value).map_or(U32, |ty| ty.scalar), b.split(value)),
    }
}

/// The result of the operation that is being lowered, from its lanes.
fn whole(b: &mut Out, lanes: Values) -> Value {
    if b.parts(b.result_types()[0]).is_some() { b.bundle(lanes).result() } else { b.vector(&lanes) }
}

fn has_doubles(b: &Out, operands: &[Value]) -> bool {
    b.parts(b.result_types()[0]).is_some() || operands.iter().any(|&value| b.parts(value).is_some())
}

/// Single numbers, of which a double is a pair.
struct Pairs<'a>(&'a mut Builder<To>);

impl Pairs<'_> {
    fn alu(&mut self, op: DoubleOp, operands: &[Value]) -> Value {
        self.0.emit(DoubleAlu { op, operands: operands.into() })
    }

    fn with_bits(&mut self, op: Op, pair: Value, bits: u64) -> Value {
        let mask = self.number(Literal::from_cell(F64, bits));
        self.primitive(op, U32, &[pair, mask])
    }
}

impl Domain for Pairs<'_> {
    type Number = Value;

    fn number(&mut self, literal: Literal) -> Value {
        if literal.scalar() != F64 {
            return self.0.expect_emit(Constant { literal });
        }
        let words: Values = literal.words().into_iter().map(|word| self.0.constant(word)).collect();
        self.0.vector(&words)
    }

    fn primitive(&mut self, op: Op, scalar: Scalar, operands: &[Value]) -> Value {
        match op {
            _ if scalar != F64 => self.0.expect_emit(Math { op, operands: operands.into() }),
            _ if let Some(op) = DoubleOp::like(op) => self.alu(op, operands),
            Op::Neg => self.with_bits(Op::Xor, operands[0], 1 << 63),
            Op::Abs => self.with_bits(Op::And, operands[0], !0 >> 1),
            Op::Min => self.alu(DoubleOp::Min, operands),
            Op::Max => self.alu(DoubleOp::Max, operands),
            Op::Gt => self.alu(DoubleOp::Lt, &[operands[1], operands[0]]),
            Op::Le => self.alu(DoubleOp::Ge, &[operands[1], operands[0]]),
            Op::Saturate => {
                let [zero, one] = [0.0, 1.0].map(|end| self.number(Literal::double(end)));
                let is_positive = self.alu(DoubleOp::Lt, &[zero, operands[0]]);
                let at_most_one = self.alu(DoubleOp::Min, &[operands[0], one]);
                self.choose([is_positive, at_most_one, zero])
            }
            _ => self.0.refuse(format!("Direct3D has no `{}` for doubles", op.keyword())),
        }
    }

    fn choose(&mut self, [condition, then, otherwise]: [Value; 3]) -> Value {
        let condition = self.0.splat(condition, self.0.lanes(then));
        self.0.emit(Select { condition, then, otherwise })
    }

    fn converted(&mut self, from: Scalar, to: Scalar, number: Value) -> Value {
        match (from, to) {
            _ if from == to => number,
            _ if let Some(op) = DoubleOp::converting(from, to) => self.alu(op, &[number]),
            (Bool, F64) => {
                let [one, zero] = [1.0, 0.0].map(|side| self.number(Literal::double(side)));
                self.choose([number, one, zero])
            }
            (F64, Bool) => {
                let zero = self.number(Literal::double(0.0));
                self.alu(DoubleOp::Ne, &[number, zero])
            }
            (F64, _) | (_, F64) => self.0.refuse(ONLY_WORDS),
            _ => self.0.expect_emit(Convert { scalar: to, value: number }),
        }
    }

    fn reinterpreted(&mut self, _: Scalar, _: Value) -> Value {
        self.0.refuse(ONLY_WORDS)
    }
}

const ONLY_WORDS: &str = "on Direct3D a double only converts to and from numbers of 32 bits";

/// Gives forms a rule for when they have a double among `operands` or as their result.
macro_rules! on_doubles {
    ($($form:ident $fields:tt if $operands:expr, |$b:ident| $rule:expr;)*) => {$(
        impl Rule<$form, To> for SplitDoubles {
            fn lower(&mut self, form: $form, $b: &mut Lowering<Self, To>) -> Value {
                let $form $fields = form.clone();
                if has_doubles($b, &$operands) {
                    let lanes = $rule;
                    whole($b, lanes)
                } else {
                    $b.expect_emit(form)
                }
            }
        }
    )*};
}

fn one(lane: Value) -> Values {
    Values::from_slice(&[lane])
}

fn is_lane(b: &mut Out, index: Value, lane: usize) -> Value {
    let scalar = b.numeric_of(index).map_or(U32, |ty| ty.scalar);
    let lane = Pairs(b).number(Literal::new(scalar, lane as u32));
    b.emit(op::Eq(index, lane))
}

fn chosen(b: &mut Out, pairs: Values, index: Value) -> Values {
    one((1..pairs.len()).fold(pairs[0], |otherwise, at| {
        let is_it = is_lane(b, index, at);
        Pairs(b).choose([is_it, pairs[at], otherwise])
    }))
}

on_doubles! {
    Constant { literal } if [], |b| one(Pairs(b).number(literal));
    Specialized { spec } if [], |b| one(Pairs(b).number(spec.default().unwrap_or(Literal::double(0.0))));
    Construct { parts, .. } if [], |b| b.leaves(&parts);
    Extract { value, index } if [], |b| one(b.leaves(&[value])[index as usize]);
    Swizzle { vector, lanes } if [], |b| lanes.iter().map(|&lane| b.leaves(&[vector])[usize::from(lane)]).collect();
    Insert { vector, lanes, value } if [], |b| {
        let mut all = b.leaves(&[vector]);
        lanes.iter().zip(b.leaves(&[value])).for_each(|(&lane, pair)| all[usize::from(lane)] = pair);
        all
    };
    ExtractLane { vector, lane } if [], |b| chosen(b, b.leaves(&[vector]), lane);
    InsertLane { vector, lane, value } if [], |b| {
        let (old, new) = (b.leaves(&[vector]), b.leaves(&[value])[0]);
        let choose = |(at, old)| {
            let is_it = is_lane(b, lane, at);
            Pairs(b).choose([is_it, new, old])
        };
        old.into_iter().enumerate().map(choose).collect()
    };
    Select { condition, then, otherwise } if [], |b| {
        let [conditions, then, otherwise] = [condition, then, otherwise].map(|value| lanes(b, value).1);
        let choose = |at| Pairs(b).choose([conditions[at % conditions.len()], then[at], otherwise[at]]);
        (0..then.len()).map(choose).collect()
    };
    Convert { scalar, value } if [value], |b| {
        let (from, lanes) = lanes(b, value);
        lanes.into_iter().map(|lane| Pairs(b).converted(from, scalar, lane)).collect()
    };
    Bitcast { value, .. } if [value], |b| one(b.refuse(ONLY_WORDS));
    LoadComponent { vector, lane } if [], |b| match b.literal(lane).and_then(|at| b.part(vector, at.bits() as usize)) {
        Some(place) => one(b.expect_emit(Load { place })),
        None => {
            let pairs = b.leaves(&[vector]).into_iter().map(|place| b.expect_emit(Load { place })).collect();
            chosen(b, pairs, lane)
        }
    };
    Load { place } if [], |b| b.leaves(&[place]).into_iter().map(|place| b.expect_emit(Load { place })).collect();
}

impl Rule<Math, To> for SplitDoubles {
    fn lower(&mut self, Math { op, operands }: Math, b: &mut Lowering<Self, To>) -> Value {
        let results = match op {
            _ if !has_doubles(b, &operands) => return b.expect_emit(Math { op, operands }),
            Op::UnpackDouble2x32 => return b.leaves(&operands)[0],
            Op::PackDouble2x32 => operands,
            _ => {
                let all: Vec<_> = operands.iter().map(|&operand| lanes(b, operand)).collect();
                let (first, each) =
                    (all[0].0.times(all[0].1.len() as u8), all.iter().map(|of| &of.1[..]));
                op.compute(&mut Pairs(b), first, &each.collect::<Vec<_>>())
            }
        };
        whole(b, results)
    }
}

impl Rule<Numeric, To> for SplitDoubles {
    fn lower(&mut self, ty: Numeric, b: &mut Lowering<Self, To>) -> TypeId {
        if ty.scalar != F64 {
            return b.expect_emit(ty);
        }
        let pair = b.expect_emit(U32.times(2));
        b.bundle((0..ty.lanes).map(|_| pair)).result()
    }
}

impl Rule<Image, To> for SplitDoubles {
    fn lower(&mut self, image: Image, b: &mut Lowering<Self, To>) -> TypeId {
        b.try_emit(image).unwrap_or_else(|| b.refuse("Direct3D has no textures of doubles"))
    }
}

impl Rule<Offset, To> for SplitDoubles {
    fn lower(&mut self, form: Offset, b: &mut Lowering<Self, To>) -> Place {
        let Some(variables) = b.parts(form.variable) else { return b.expect_emit(form) };
        let places: List<_> = variables
            .into_iter()
            .map(|variable| b.expect_emit(Offset { variable, ..form }))
            .collect();
        b.bundle(places).result()
    }
}

impl Rule<Store, To> for SplitDoubles {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        for (place, value) in b.leaves(&[place]).into_iter().zip(b.leaves(&[value])) {
            b.expect_emit(Store { place, value });
        }
    }
}

impl Rule<StoreComponent, To> for SplitDoubles {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        let Some(value) = b.part(store.value, 0) else { return b.expect_emit(store) };
        for (at, place) in b.leaves(&[store.vector]).into_iter().enumerate() {
            let (condition, otherwise) = (is_lane(b, store.lane, at), b.nested(|_| {}));
            let then = b.nested(|b| b.expect_emit(Store { place, value }));
            b.emit(IfPhi { condition, results: List::new(), hint: None, then, otherwise });
        }
    }
}

impl Rule<Varying, To> for SplitDoubles {
    fn lower(&mut self, varying: Varying, b: &mut Lowering<Self, To>) -> Var {
        match b.parts(varying.ty) {
            Some(_) => b.refuse("Direct3D has no inputs or outputs that are doubles"),
            None => b.emit(varying),
        }
    }
}

impl SplitDoubles {
    /// Lowers a block that takes values of `types`, with each pair a parameter or a result of its own.
    fn block(&mut self, b: &mut Out, block: Block) -> (Block, List<TypeId>) {
        let types = b.param_types(block);
        let leaves = b.leaves(&types);
        let params = b.open(&leaves);
        let params = b.regroup(&types, &mut params.into_iter());
        let results = b.splice_with(self, block, &params);
        let results = b.leaves(&results);
        (b.close(&results), types)
    }
}

impl Rule<IfPhi, To> for SplitDoubles {
    fn lower(&mut self, branch: IfPhi, b: &mut Lowering<Self, To>) -> Values {
        let [then, otherwise] = [branch.then, branch.otherwise].map(|side| self.block(b, side).0);
        let results = b.leaves(&branch.results);
        let made = b.emit(IfPhi { results, then, otherwise, ..branch });
        b.regroup(&branch.results, &mut made.into_iter())
    }
}

impl Rule<UntilPhi, To> for SplitDoubles {
    fn lower(&mut self, form: UntilPhi, b: &mut Lowering<Self, To>) -> Values {
        let ((body, _), (continuing, results)) =
            (self.block(b, form.body), self.block(b, form.continuing));
        let initial = b.leaves(&form.initial);
        let made = b.emit(UntilPhi { initial, body, continuing, ..form });
        b.regroup(&results, &mut made.into_iter())
    }
}
