//! Rules that depend on which bits of an integer can be set, and the instructions on fields of bits.

use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Few, Opcode, Origin, Term};
use AluOp as A;

/// How many instructions back the bits of a value are followed.
const REACH: u32 = 5;

/// A shift left by a constant is the product that it stands for.
pub fn shift_as_product(mut made: Arithmetic) -> Arithmetic {
    let counts = made.operands.get(1).filter(|_| made.is(A::Ishl)).and_then(Term::words);
    if let Some(factors) = counts.and_then(|all| {
        all.iter().map(|&count| 1u32.checked_shl(count)).collect::<Option<List<_>>>()
    }) {
        (made.code, made.operands[1]) = (A::Imul.into(), Term::constant(factors));
    }
    made
}

/// The bits of all numbers up to one.
fn up_to(most: u64) -> u32 {
    u32::try_from(most)
        .map_or(u32::MAX, |most| u32::MAX.checked_shr(most.leading_zeros()).unwrap_or(0))
}

/// The lowest bit that is set, and all those above it.
fn from_lowest(bits: u32) -> u32 {
    bits | bits.wrapping_neg()
}

/// The bits that may be set in one lane of an integer.
fn possible(p: &dyn Program, term: &Term, lane: usize, reach: u32) -> u32 {
    let term = term.swizzled(&[lane as u32]).traced(p);
    let made = match &term.origin {
        Origin::Constant => return term.lanes[0],
        _ if !term.is_plain() || term.is_bool || reach == 0 => None,
        Origin::Register(register) => return up_to(most_of_input(p, register.0, term.lanes[0])),
        // A raw buffer is whole words.
        _ if matches!(
            term.maker(p).and_then(|op| op.to()),
            Some(BufferSize { stride: None, .. })
        ) =>
        {
            return !3;
        }
        _ => term.maker(p).and_then(|op| Arithmetic::of(p, op)),
    };
    let Some(made) = made.filter(|made| !made.saturate && !made.is(A::Dot)) else {
        return u32::MAX;
    };
    let (made, lane) = (shift_as_product(made), term.lanes[0] as usize);
    let of = |at: usize| possible(p, &made.operands[at], lane, reach - 1);
    let constant = |at: usize| made.operands[at].words().map(|words| words[lane]);
    let product = || match (of(0), of(1)) {
        (bits, factor) if factor.is_power_of_two() => bits.wrapping_mul(factor),
        (one, other) => {
            up_to(u64::from(one) * u64::from(other))
                & u32::MAX.checked_shl(one.trailing_zeros() + other.trailing_zeros()).unwrap_or(0)
        }
    };
    let sum = |one: u32, other: u32| {
        if one & other == 0 {
            one | other
        } else {
            up_to(u64::from(one) + u64::from(other)) & from_lowest(one | other)
        }
    };
    let field = || Some(((1u32 << (constant(0)? & 31)) - 1, constant(1)? & 31));
    match made.code {
        Opcode::Five(AluOp5::Ubfe) if let Some((mask, offset)) = field() => of(2) >> offset & mask,
        Opcode::Five(AluOp5::Bfi) if let Some((mask, offset)) = field() => {
            (of(2) & mask) << offset | of(3) & !(mask << offset)
        }
        Opcode::Four(A::And) => of(0) & of(1),
        Opcode::Four(A::Or | A::Xor | A::Umax) => of(0) | of(1),
        Opcode::Four(A::Movc) => of(1) | of(2),
        Opcode::Four(A::Umin | A::Urem) => up_to(of(0).min(of(1)).into()),
        Opcode::Four(A::Ushr) => {
            constant(1).and_then(|count| of(0).checked_shr(count)).unwrap_or(u32::MAX)
        }
        Opcode::Four(A::Imul) => product(),
        Opcode::Four(A::Iadd) => sum(of(0), of(1)),
        Opcode::Four(A::Imad) => sum(product(), of(2)),
        _ => u32::MAX,
    }
}

/// The most that a lane of an input can be. A thread's place in its group has a bound.
fn most_of_input(p: &dyn Program, input: Var, lane: u32) -> u64 {
    let size = || p.shader_header().local_size().map(u64::from);
    match p.variable_as::<Varying>(input).map(|varying| varying.port.link) {
        Some(Link::BuiltIn(BuiltIn::LocalInvocationId)) => {
            size()[lane.min(2) as usize].wrapping_sub(1)
        }
        Some(Link::BuiltIn(BuiltIn::LocalInvocationIndex)) => {
            size().into_iter().fold(1, u64::saturating_mul).wrapping_sub(1)
        }
        _ => u64::MAX,
    }
}

/// The width and the offset of each of some masks, if each is one run of bits that is not the whole word.
fn runs(masks: impl Iterator<Item = u32>) -> Option<[Term; 2]> {
    let run = |mask: u32| {
        let (width, offset) = (mask.count_ones(), mask.trailing_zeros());
        ((1..32).contains(&width) && (mask >> offset).trailing_ones() == width)
            .then_some((width, offset))
    };
    let all: List<_> = masks.map(run).collect::<Option<_>>()?;
    Some([Term::constant(all.iter().map(|run| run.0)), Term::constant(all.iter().map(|run| run.1))])
}

impl Combiner {
    pub(super) fn shorten_bits(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        let (Opcode::Four(op), [left, right]) = (arithmetic.code, &arithmetic.operands[..]) else {
            return None;
        };
        if op.scalar() == Scalar::F32 || left.is_bool || right.is_bool {
            return None;
        }
        let shorter = self.with_known_bits(b, op, left, right);
        shorter.or_else(|| {
            arithmetic.code.commutes().then(|| self.with_known_bits(b, op, right, left))?
        })
    }

    fn with_known_bits(&mut self, b: &mut Code, op: AluOp, x: &Term, y: &Term) -> Option<Term> {
        let (p, lanes) = (b.program(), x.lanes.len());
        let always = |holds: fn(u32, u32) -> bool| {
            (0..lanes).all(|lane| holds(possible(p, x, lane, REACH), possible(p, y, lane, REACH)))
        };
        let (is_known, both) = (y.words().is_some(), [*x, *y]);
        let makes_fields = self.fuses && self.is_model_5;
        Some(match op {
            A::And if is_known && always(|bits, mask| bits & !mask == 0) => *x,
            A::And if is_known && always(|bits, mask| bits & mask == 0) => Term::splat(0, lanes),
            A::Umin if is_known && always(|bits, most| bits <= most) => *x,
            A::Urem if is_known && always(|bits, divisor| bits < divisor) => *x,
            A::Ult if is_known && always(|bits, end| bits < end) => Term::splat(u32::MAX, lanes),
            A::Ilt if y.is_all(0) && always(|bits, _| bits >> 31 == 0) => Term::splat(0, lanes),
            A::Imax
                if x.is_plain() && *y == self.negated(x) && always(|bits, _| bits >> 31 == 0) =>
            {
                *x
            }
            A::Ishr if always(|bits, _| bits >> 31 == 0) => self.apply(b, A::Ushr, both),
            A::Imul
                if is_known
                    && x.made_by(p).is_some_and(|alu: &Alu| alu.op == A::Ushr)
                    && let Some(made) = self.maker(p, x).filter(|made| made.is(A::Ushr)) =>
            {
                let shifted = made.operands;
                let counts = shifted[1].words()?.iter().map(|&count| 1u32.checked_shl(count));
                counts.eq(y.lanes.iter().copied().map(Some)).then_some(())?;
                self.apply(b, A::And, [shifted[0], self.negated(y)])
            }
            A::Imul
                if makes_fields
                    && let Some(field) = y.words().and_then(|by| self.field(p, x, by)) =>
            {
                self.apply(b, AluOp5::Bfi, field)
            }
            A::And if is_known && makes_fields => return self.masked(b, x, &y.lanes),
            A::Or | A::Iadd if makes_fields && let Some(inserted) = self.insertion(p, x, y) => {
                self.apply(b, AluOp5::Bfi, inserted)
            }
            // A sum can take the shift as a factor.
            A::Or
                if self.fuses
                    && self.only_made_by(p, x, A::Imul).is_some()
                    && always(|one, other| one & other == 0) =>
            {
                self.apply(b, A::Iadd, both)
            }
            _ => return None,
        })
    }

    fn negated(&self, term: &Term) -> Term {
        (*term).modified(crate::terms::Modifier { absolute: false, negate: true, is_integer: true })
    }

    /// `x >> 4 & 15` is a `ubfe`, and `x << 4 & 0xf0` a `bfi` into zero.
    fn masked(&mut self, b: &mut Code, x: &Term, masks: &[u32]) -> Option<Term> {
        let p = b.program();
        let made = |op| Some((op, self.only_made_by(p, x, op)?));
        if let Some((op, operands)) = made(A::Ushr).or_else(|| made(A::Ishr)) {
            let [width, _] = runs(masks.iter().copied()).filter(|run| run[1].is_all(0))?;
            let (shifted, count) = (&operands[0], &operands[1]);
            // The field must not reach the copies of a sign.
            let fits = |(&count, &width): (&u32, &u32)| {
                count < 32 && (op == A::Ushr || count + width <= 32)
            };
            count.words()?.iter().zip(&width.lanes).all(fits).then_some(())?;
            return Some(self.apply(b, AluOp5::Ubfe, [width, *count, *shifted]));
        }
        let (field, factors) = self.shifted(p, x)?;
        let [width, offset] =
            runs(masks.iter().zip(&factors).map(|(mask, factor)| mask & factor.wrapping_neg()))?;
        offset.lanes.iter().map(|offset| 1 << offset).eq(factors).then_some(())?;
        Some(self.apply(b, AluOp5::Bfi, [width, offset, field, Term::splat(0, masks.len())]))
    }

    /// What a term shifts left, and by which powers of two.
    fn shifted(&self, p: &dyn Program, term: &Term) -> Option<(Term, List<u32>)> {
        let product =
            self.only_made_by(p, term, A::Imul).filter(|product| product[0].is_plain())?;
        let factors =
            product[1].words().filter(|all| all.iter().all(|factor| factor.is_power_of_two()))?;
        Some((product[0], factors.into()))
    }

    /// The operands of a `bfi` for `(x & mask) * factors`, if that moves the low bits of `x` up.
    fn field(&self, p: &dyn Program, masked: &Term, factors: &[u32]) -> Option<Few<Term>> {
        let masked = self.only_made_by(p, masked, A::And).filter(|both| !both[0].is_bool)?;
        let masks = masked[1].words().filter(|_| factors.iter().all(|by| by.is_power_of_two()))?;
        runs(masks.iter().copied()).filter(|run| run[1].is_all(0))?;
        let [width, offset] =
            runs(masks.iter().zip(factors).map(|(mask, &by)| mask.wrapping_mul(by)))?;
        Some([width, offset, masked[0], Term::splat(0, factors.len())].into())
    }

    /// The operands of a `bfi` for `field | rest`, if the field is cut out by a mask and the rest lacks its bits.
    fn insertion(&self, p: &dyn Program, field: &Term, rest: &Term) -> Option<Few<Term>> {
        let lanes = field.lanes.len();
        let mut operands = match field.maker(p)?.to::<Alu5>() {
            Some(_) => {
                self.maker(p, field)
                    .filter(|made| {
                        made.code == AluOp5::Bfi.into()
                            && made.operands[3].is_all(0)
                            && self.readers(field).all <= 1
                    })?
                    .operands
            }
            None => {
                let (masked, factors) =
                    self.shifted(p, field).unwrap_or((*field, List::from_elem(1, lanes)));
                self.field(p, &masked, &factors)?
            }
        };
        let (widths, offsets) = (operands[0].words()?, operands[1].words()?);
        let mask = |lane: usize| ((1u32 << (widths[lane] & 31)) - 1) << (offsets[lane] & 31);
        (0..lanes).all(|lane| possible(p, rest, lane, REACH) & mask(lane) == 0).then_some(())?;
        // The instruction clears the field itself.
        let cleared = self.only_made_by(p, rest, A::And);
        let cleared = cleared.filter(|both| {
            both[1].words().is_some_and(|kept| (0..lanes).all(|lane| kept[lane] == !mask(lane)))
        });
        operands[3] = cleared.map_or_else(|| *rest, |both| both[0]);
        Some(operands)
    }
}
