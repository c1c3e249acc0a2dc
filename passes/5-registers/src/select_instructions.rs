use crate::internal::*;
use crate::name_operands::{immediate, join, pick};
use AluOp as A;
use Scalar::{Bool, F32, I32, U32};
use nanoshade_analyze::Uses;

/// Chooses an instruction of shader model 5 for each operation, and folds modifiers into it.
///
/// ```text
/// saturate(a - abs(b))    =>    add_sat a, -|b|
/// a <= b                  =>    ge b, a
/// ```
#[derive(Default)]
pub struct SelectInstructions {
    uses: InSource<Option<Uses>>,
}

needs!(pub Target: crate::name_operands::Target { Alu, Alu5, DiscardIf, IfPhi, Fetch, Interpolate, Snapped });

impl<To: Target> Pass<To> for SelectInstructions {
    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.uses = source.map(|p| Some(Uses::of(p)));
        Ok(())
    }
}

/// How an operation becomes instructions.
#[derive(Clone, Copy)]
enum Choice {
    One(AluOp),
    One5(AluOp5),
    Swapped(AluOp),
    /// A move that changes its operand: whether it drops the sign, and whether it then negates.
    Modifies(bool, bool),
    Subtracts(AluOp),
    Saturates,
    FindsTopBit,
    PacksHalves,
    UnpacksHalves,
}

use Choice::*;

#[rustfmt::skip]
fn choose(op: Op, scalar: Scalar) -> Option<Choice> {
    let by_scalar = |float, signed, unsigned| match scalar { F32 => float, I32 => signed, _ => unsigned };
    Some(match (op, scalar) {
        (Op::Neg, F32) => Modifies(false, true),
        (Op::Abs, F32) => Modifies(true, false),
        (Op::Neg, _) => One(A::Ineg),
        (Op::Add, _) => One(by_scalar(A::Add, A::Iadd, A::Iadd)),
        (Op::Sub, _) => Subtracts(by_scalar(A::Add, A::Iadd, A::Iadd)),
        (Op::Mul, _) => One(by_scalar(A::Mul, A::Imul, A::Imul)),
        (Op::MulHigh, I32) => One(A::ImulHigh),
        (Op::MulHigh, _) => One(A::UmulHigh),
        (Op::Div, F32) => One(A::Div),
        (Op::Div, U32) => One(A::Udiv),
        (Op::Rem, U32) => One(A::Urem),
        (Op::Min | Op::NMin, _) => One(by_scalar(A::Min, A::Imin, A::Umin)),
        (Op::Max | Op::NMax, _) => One(by_scalar(A::Max, A::Imax, A::Umax)),
        (Op::Eq, _) => One(by_scalar(A::Eq, A::Ieq, A::Ieq)),
        (Op::Ne, _) => One(by_scalar(A::Ne, A::Ine, A::Ine)),
        (Op::Lt, _) => One(by_scalar(A::Lt, A::Ilt, A::Ult)),
        (Op::Ge, _) => One(by_scalar(A::Ge, A::Ige, A::Uge)),
        (Op::Gt, _) => Swapped(by_scalar(A::Lt, A::Ilt, A::Ult)),
        (Op::Le, _) => Swapped(by_scalar(A::Ge, A::Ige, A::Uge)),
        (Op::Not, _) => One(A::Not),
        (Op::And, _) => One(A::And),
        (Op::Or, _) => One(A::Or),
        (Op::Xor, _) => One(A::Xor),
        (Op::Shl, _) => One(A::Ishl),
        (Op::Shr, I32) => One(A::Ishr),
        (Op::Shr, _) => One(A::Ushr),
        (Op::Saturate, _) => Saturates,
        (Op::Floor, _) => One(A::RoundNi),
        (Op::Ceil, _) => One(A::RoundPi),
        (Op::Trunc, _) => One(A::RoundZ),
        (Op::Round, _) => One(A::RoundNe),
        (Op::Fract, _) => One(A::Frc),
        (Op::Fma, _) => One(A::Mad),
        (Op::Sqrt, _) => One(A::Sqrt),
        (Op::InverseSqrt, _) => One(A::Rsq),
        (Op::Exp2, _) => One(A::Exp),
        (Op::Log2, _) => One(A::Log),
        (Op::Sin, _) => One(A::Sin),
        (Op::Cos, _) => One(A::Cos),
        (Op::Dot, _) => One(A::Dot),
        (Op::BitCount, _) => One5(AluOp5::Countbits),
        (Op::BitReverse, _) => One5(AluOp5::Bfrev),
        (Op::FindLsb, _) => One5(AluOp5::FirstbitLo),
        (Op::FindMsb, _) => FindsTopBit,
        (Op::PackHalf2x16, _) => PacksHalves,
        (Op::UnpackHalf2x16, _) => UnpacksHalves,
        _ => return None,
    })
}

/// Whether [`SelectInstructions`] takes an operation as it is.
pub fn is_in_model_5(op: Op, scalar: Scalar) -> bool {
    choose(op, scalar).is_some()
}

/// The same, less what has a formula and needs an instruction of shader model 5.
pub fn is_in_model_4(op: Op, scalar: Scalar) -> bool {
    !matches!(choose(op, scalar), None | Some(PacksHalves | UnpacksHalves | One5(_) | FindsTopBit))
}

impl<To: Target> Rule<Math, To> for SelectInstructions {
    fn lower(&mut self, Math { op, operands }: Math, b: &mut Lowering<Self, To>) -> Value {
        let (ty, first) = (b.result_types()[0], operands[0]);
        let Some(choice) = b.numeric_of(first).and_then(|first| choose(op, first.scalar)) else {
            return b.refuse(format!(
                "Direct3D has no instruction for `{}`",
                nanopass::Keyword::keyword(&op)
            ));
        };
        match choice {
            One(op) => alu(b, op, ty, &operands),
            One5(op) => alu5(b, op, ty, first),
            Swapped(op) => alu(b, op, ty, &[operands[1], first]),
            Modifies(absolute, negate) => {
                let inner = modified(b.program(), A::Mov, first);
                let negate = negate != (inner.negate && !absolute);
                let operand = Modified { absolute: absolute || inner.absolute, negate, ..inner };
                b.emit(Alu {
                    op: A::Mov,
                    ty,
                    operands: List::from_slice(&[operand]),
                    saturate: false,
                })
            }
            Subtracts(op) => {
                let [left, right] =
                    [first, operands[1]].map(|value| modified(b.program(), op, value));
                let operands = List::from_slice(&[left, -right]);
                b.emit(Alu { op, ty, operands, saturate: false })
            }
            Saturates => {
                let made = b
                    .made_by::<Alu>(first)
                    .filter(|made| made.op.scalar() == F32 && is_only_use(self.uses.as_ref(), b));
                let operands = List::from_slice(&[modified(b.program(), A::Mov, first)]);
                let plain =
                    made.cloned().unwrap_or(Alu { op: A::Mov, ty, operands, saturate: false });
                b.emit(Alu { saturate: true, ..plain })
            }
            FindsTopBit => find_top_bit(b, ty, first),
            PacksHalves => {
                let pair = b.expect_emit(U32.times(2));
                let halves = alu5(b, AluOp5::ToHalf, pair, first);
                let [low, high] = [0, 1].map(|lane| pick(b, halves, &[lane], None));
                let high = alu_with(b, A::Ishl, ty, high, 16);
                alu(b, A::Or, ty, &[low, high])
            }
            UnpacksHalves => {
                let word = b.type_of(first);
                let high = alu_with(b, A::Ushr, word, first, 16);
                let halves = join(b, &[first, high]);
                alu5(b, AluOp5::FromHalf, ty, halves)
            }
        }
    }
}

impl<To: Target> Rule<Select, To> for SelectInstructions {
    fn lower(
        &mut self,
        Select { condition, then, otherwise }: Select,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        // With a modifier, `movc` would treat all its operands as floats.
        let (ty, operands) = (b.type_of(then), [condition, then, otherwise].map(Modified::from));
        b.emit(Alu { op: A::Movc, ty, operands: operands[..].into(), saturate: false })
    }
}

impl<To: Target> Rule<Convert, To> for SelectInstructions {
    fn lower(&mut self, Convert { scalar, value }: Convert, b: &mut Lowering<Self, To>) -> Value {
        let (ty, Some(from)) = (b.result_types()[0], b.numeric_of(value)) else {
            return b.expected("numbers");
        };
        match (from.scalar, scalar) {
            (Bool, _) if scalar != Bool => alu_with(b, A::And, ty, value, Literal::one(scalar)),
            (F32, Bool) => alu_with(b, A::Ne, ty, value, 0.0),
            (I32 | U32, Bool) => alu_with(b, A::Ine, ty, value, 0),
            (F32, I32) => alu(b, A::Ftoi, ty, &[value]),
            (F32, U32) => alu(b, A::Ftou, ty, &[value]),
            (I32, F32) => alu(b, A::Itof, ty, &[value]),
            (U32, F32) => alu(b, A::Utof, ty, &[value]),
            _ => pick(b, value, &all_lanes(from.lanes), Some(scalar)),
        }
    }
}

impl<To: Target> Rule<MaskedDifferences, To> for SelectInstructions {
    fn lower(&mut self, form: MaskedDifferences, b: &mut Lowering<Self, To>) -> Value {
        let operands = [form.reference, form.source, form.sums].map(Modified::from)[..].into();
        let ty = b.type_of(form.sums);
        b.emit(Alu5 { op: AluOp5::Msad, ty, operands, saturate: false })
    }
}

impl<To: Target> Rule<Discard, To> for SelectInstructions {
    fn lower(&mut self, _: Discard, b: &mut Lowering<Self, To>) {
        let condition = immediate(b, true, 1);
        b.emit(DiscardIf { condition });
    }
}

/// A branch that only discards is one instruction.
impl<To: Target> Rule<IfPhi, To> for SelectInstructions {
    fn lower(&mut self, branch: IfPhi, b: &mut Lowering<Self, To>) -> Values {
        if b.ask_source(only_discards) != Some(true) {
            return b.keep(self, branch);
        }
        b.emit(DiscardIf { condition: branch.condition });
        Values::new()
    }
}

/// The inner coverage is 1 for true, where the machine's own `bool`s have all bits set.
impl<To: Target> Rule<Read, To> for SelectInstructions {
    fn lower(&mut self, read: Read, b: &mut Lowering<Self, To>) -> Value {
        let varying = read.place.as_var().and_then(|var| b.variable_as::<Varying>(var));
        if varying.is_none_or(|of| of.port.link != Link::BuiltIn(BuiltIn::FullyCovered)) {
            return b.emit(read);
        }
        let (ty, word) = (b.result_types()[0], b.emit(Read { scalar: U32, ..read }));
        alu_with(b, A::Ine, ty, word, 0u32)
    }
}

/// `ld` takes the level in the last component of its coordinate's register.
impl<To: Target> Rule<Fetch, To> for SelectInstructions {
    fn lower(&mut self, fetch: Fetch, b: &mut Lowering<Self, To>) -> Value {
        let Some(lod) = fetch.lod else { return b.emit(fetch) };
        let (lanes, scalar) = (b.lanes(fetch.coordinate), b.numeric_of(lod).map(|ty| ty.scalar));
        let both = join(b, &[fetch.coordinate, lod]);
        let (coordinate, lod) =
            (pick(b, both, &all_lanes(lanes), None), pick(b, both, &[lanes], scalar));
        b.emit(Fetch { coordinate, lod: Some(lod), ..fetch })
    }
}

/// The machine counts an offset in sixteenths of a pixel. Only HLSL's is sure to be a whole number of them.
impl<To: Target> Rule<Interpolate, To> for SelectInstructions {
    fn lower(&mut self, form: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        let Interpolate { place, position: Position::Offset(offset), lane } = form else {
            return b.emit(form);
        };
        if !b.program().shader_header().hlsl {
            return b.refuse("interpolating at any offset is not supported on Direct3D");
        }
        let (floats, integers) = (b.type_of(offset), b.expect_emit(I32.times(2)));
        let scaled = alu_with(b, A::Mul, floats, offset, 16.0);
        let sixteenths = alu(b, A::Ftoi, integers, &[scaled]);
        b.emit(Snapped { place, sixteenths, lane })
    }
}

/// An operand of `user`, with the modifiers of any move that made it.
fn modified(p: &dyn Program, user: AluOp, value: Value) -> Modified {
    match p.made_by(value) {
        Some(Alu { op: A::Mov, operands, saturate: false, .. }) if user.scalar() == F32 => {
            operands[0]
        }
        _ => value.into(),
    }
}

fn alu<To: Target>(b: &mut Builder<To>, op: AluOp, ty: TypeId, operands: &[Value]) -> Value {
    let operands = operands.iter().map(|&value| modified(b.program(), op, value)).collect();
    b.emit(Alu { op, ty, operands, saturate: false })
}

fn alu_with<To: Target>(
    b: &mut Builder<To>,
    op: AluOp,
    ty: TypeId,
    left: Value,
    right: impl Into<Literal>,
) -> Value {
    let right = immediate(b, right, b.lanes(left));
    alu(b, op, ty, &[left, right])
}

fn alu5<To: Target>(b: &mut Builder<To>, op: AluOp5, ty: TypeId, operand: Value) -> Value {
    b.emit(Alu5 { op, ty, operands: List::from_slice(&[operand.into()]), saturate: false })
}

/// The machine counts bits from the top. Its -1 for none survives, since that has every bit set.
fn find_top_bit<To: Target>(b: &mut Builder<To>, ty: TypeId, mut value: Value) -> Value {
    if b.numeric_of(value).is_some_and(|ty| ty.scalar == I32) {
        let sign = alu_with(b, A::Ishr, ty, value, 31);
        value = alu(b, A::Xor, ty, &[value, sign]);
    }
    let from_the_top = alu5(b, AluOp5::FirstbitHi, ty, value);
    let position = alu_with(b, A::Xor, ty, from_the_top, 31);
    let none = alu_with(b, A::Ishr, ty, from_the_top, 31);
    alu(b, A::Or, ty, &[position, none])
}
