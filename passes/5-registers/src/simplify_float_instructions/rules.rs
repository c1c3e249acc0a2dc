//! Each rule gives one instruction that has the same result as another, and leaves less work before it.

use super::Simplifier;
use crate::float_instruction::Instruction;
use crate::internal::*;
use crate::name_operands::join;
use crate::select_float_instructions::code::{is, lanes, number, numbers};
use FloatOp::{Add, Dp3, Dp4, Mad, Max, Mov, Mul};
use PixelOp::{Cmp, Lrp};

type Code = Builder<Sm3Ssa>;
type Rule = fn(&mut Simplifier, &mut Code, &Instruction) -> Option<Instruction>;

/// Each rule, and whether its result has the same bits.
const RULES: [(Rule, bool); 8] = [
    (repeated_dot, false),
    (negated_choice, true),
    (interpolation, true),
    (masked_product, false),
    (scaled_constants, false),
    (product_with_ones, false),
    (two_uniforms, true),
    (implied_abs, true),
];

impl Simplifier {
    pub(super) fn rewrite(&mut self, b: &mut Code, old: &Instruction) -> Option<Instruction> {
        let must_be_exact = self.is_exact;
        let mut allowed = RULES.iter().filter(|(_, is_exact)| *is_exact || !must_be_exact);
        let new = allowed.find_map(|(rule, _)| rule(self, b, old))?;
        Some(Instruction { saturate: old.saturate || new.saturate, ..new })
    }
}

fn are_same(p: &dyn Program, one: Modified, other: Modified) -> bool {
    let spelling =
        |of: Modified| (lanes_of(p, of.value), p.numeric_of(of.value), of.absolute, of.negate);
    spelling(one) == spelling(other)
}

fn signed(operand: Modified, negate: bool) -> Modified {
    if negate { -operand } else { operand }
}

/// The first two operands, in both orders.
fn either_way(of: &Instruction) -> [[Modified; 2]; 2] {
    [[of.operands[0], of.operands[1]], [of.operands[1], of.operands[0]]]
}

/// `dot(a, b)`, and later `dot(b, -a)`.
fn repeated_dot(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    let is_float =
        |of: &Modified| b.numeric_of(of.value).is_some_and(|ty| ty.scalar == Scalar::F32);
    ((old.is(Dp3) || old.is(Dp4)) && old.operands.iter().all(is_float)).then_some(())?;
    let negate = old.operands[0].negate != old.operands[1].negate;
    let keys = either_way(old)
        .map(|pair| (b.current(), pair.map(|of| (lanes_of(b.program(), of.value), of.absolute))));
    let dot = match keys.iter().find_map(|key| s.dots.get(key)) {
        Some(&earlier) => signed(earlier, negate),
        None => {
            let [key, _] = keys;
            let dot = old.clone().emit(b).into();
            s.dots.insert(key, signed(dot, negate));
            dot
        }
    };
    Some(Instruction::new(Mov, old.ty, &[dot]))
}

/// `-cmp(c, a, b)` is `cmp(c, -a, -b)`.
fn negated_choice(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    let moved = *old.operands.first().filter(|moved| old.is(Mov) && moved.negate)?;
    let [choice, then, otherwise] = *s.only_maker(b, moved).filter(|of| of.is(Cmp))?.operands
    else {
        return None;
    };
    Some(Instruction::new(Cmp, old.ty, &[choice, -then, -otherwise]))
}

/// `t * (a - b) + b` is `lrp(t, a, b)`, which takes one slot in a pixel shader.
fn interpolation(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    // An output of `ps_3_0` would need a move after it.
    (old.op == Mad.into() && s.profile.is_ps_2()).then_some(())?;
    let start = old.operands[2];
    either_way(old).into_iter().find_map(|[weight, difference]| {
        let sum = s.only_maker(b, difference).filter(|of| of.is(Add) && of.ty == old.ty)?;
        let mut terms = either_way(&sum)
            .map(|pair| pair.map(|term| signed(term, difference.negate)))
            .into_iter();
        let [end, _] = terms.find(|&[_, term]| are_same(b.program(), -term, start))?;
        Some(Instruction::new(Lrp, old.ty, &[weight, end, start]))
    })
}

/// `(c >= 0 ? 1 : 0) * a` is `cmp(c, a, 0)`. In a vertex shader, `sge(a, 0) * a` is `max(a, 0)`.
fn masked_product(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    (old.op == Mul.into() && old.ty.scalar == Scalar::F32).then_some(())?;
    either_way(old).into_iter().filter(|[mask, _]| !mask.negate).find_map(|[mask, value]| {
        let (made, zero) = (s.maker(b, mask)?, number(b, 0.0, value));
        let p = b.program();
        // The zero is a constant, which would take the port from a uniform.
        let is_uniform = |of: Modified| matches!(port(p, of.value), Some(ReadPort::Constant(..)));
        match *made.operands {
            _ if is_uniform(value) => None,
            [tested, limit]
                if made.is(VertexOp::Sge) && is(p, limit, 0.0) && are_same(p, tested, value) =>
            {
                Some(Instruction::new(Max, old.ty, &[value, zero]))
            }
            [tested, then, otherwise] if made.is(Cmp) && !is_uniform(tested) => {
                let weighted =
                    |side| is(p, side, 1.0).then_some(value).or(is(p, side, 0.0).then_some(zero));
                Some(Instruction::new(
                    Cmp,
                    old.ty,
                    &[tested, weighted(then)?, weighted(otherwise)?],
                ))
            }
            _ => None,
        }
    })
}

/// `(a * 2 + 3) * 4` is `a * 8 + 12`, and likewise with no sum.
fn scaled_constants(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    (old.op == Mul.into() && old.ty.scalar == Scalar::F32).then_some(())?;
    either_way(old).into_iter().find_map(|[inner, scale]| {
        // Only a power of two leaves the rounding of the sum as it was.
        let is_power_of_two = |scale: &f32| scale.is_normal() && scale.to_bits() << 9 == 0;
        let scales = numbers(b.program(), signed(scale, inner.negate))?;
        let mut made =
            s.only_maker(b, inner).filter(|of| (of.is(Mad) || of.is(Mul)) && of.ty == old.ty)?;
        (made.is(Mul) || scales.iter().all(is_power_of_two)).then_some(())?;
        if numbers(b.program(), made.operands[0]).is_some() {
            made.operands.swap(0, 1);
        }
        for constant in &mut made.operands[1..] {
            let own = numbers(b.program(), *constant)?;
            let product = |(own, scale): (&f32, &f32)| {
                Some(own * scale).filter(|new| new.is_normal() || *own == 0.0).map(Literal::from)
            };
            let lanes = own.iter().zip(&scales).map(product).collect::<Option<_>>()?;
            *constant = b.emit(Immediate { lanes }).into();
        }
        Some(made)
    })
}

/// `(a, 1) * b` is `(a * b.xyz, b.w)`, which needs no move for `a`.
fn product_with_ones(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    (old.is(Mul) && old.ty.scalar == Scalar::F32).then_some(())?;
    either_way(old).into_iter().find_map(|[joined, other]| {
        let &[first, ones] = &b.made_by::<Join>(joined.value)?.parts[..] else { return None };
        let is_plain =
            |of: Modified| of == of.value.into() && b.numeric_of(of.value) == Some(old.ty);
        let (p, all) = (b.program(), all_lanes(old.ty.lanes));
        let pays =
            s.is_used_once(p, joined.value) && port(p, first).is_some() && is(p, ones.into(), 1.0);
        (pays && is_plain(joined) && is_plain(other)).then_some(())?;
        let (front, back) = all.split_at(b.lanes(first).into());
        let (factor, rest) = (lanes(b, other, front), lanes(b, other, back));
        let product = Instruction::new(Mul, b.numeric_of(first)?, &[first.into(), factor]).emit(b);
        Some(Instruction::new(Mov, old.ty, &[join(b, &[product, rest.value]).into()]))
    })
}

/// `mad` of two uniforms needs a move, so `mul` and `add` are as many, and need no register for it.
fn two_uniforms(_: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    (old.op == Mad.into() && old.ty.lanes > 1).then_some(())?;
    let uniform = |of: &Modified| {
        port(b.program(), of.value).filter(|port| matches!(port, ReadPort::Constant(..)))
    };
    let (addend, factors) = (uniform(&old.operands[2])?, &old.operands[..2]);
    factors.iter().filter_map(uniform).any(|factor| factor != addend).then_some(())?;
    let product = Instruction::new(Mul, Scalar::F32.times(old.ty.lanes), factors).emit(b);
    Some(Instruction::new(Add, old.ty, &[product.into(), old.operands[2]]))
}

/// `log`, `rsq` and `pow` drop the sign of their first operand themselves.
fn implied_abs(s: &mut Simplifier, b: &mut Code, old: &Instruction) -> Option<Instruction> {
    [FloatOp::Log, FloatOp::Rsq, FloatOp::Pow].iter().find(|&&op| old.op == op.into())?;
    let mut new = old.clone();
    new.operands[0] = s.maker(b, old.operands[0]).filter(|of| of.is(FloatOp::Abs))?.operands[0];
    Some(new)
}

/// `nrm` cannot write an output, so `dp3`, `rsq` and `mul` save a slot and a register there.
pub fn normalized_output(b: &mut Code, old: &Instruction) -> Value {
    let (vector, float) = (old.operands[0], Scalar::F32.times(1));
    let square = Instruction::new(Dp3, float, &[vector, vector]).emit(b);
    let scale = Instruction::new(FloatOp::Rsq, float, &[square.into()]).emit(b);
    let scale = lanes(b, scale.into(), &[0; 3]);
    Instruction { saturate: old.saturate, ..Instruction::new(Mul, old.ty, &[vector, scale]) }
        .emit(b)
}
