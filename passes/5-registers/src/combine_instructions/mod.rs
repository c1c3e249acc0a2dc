mod bits;
mod dots;
mod joins;
mod patterns;
mod rules;
#[cfg(test)]
mod tests;

use crate::internal::*;
use crate::terms::{self, Arithmetic, Modifier, Opcode, Origin, Term};
use AluOp as A;
use nanopass::interpret::evaluate;
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

pub use bits::shift_as_product;

/// Rewrites arithmetic of shader models 4 and 5 to fewer instructions, by [rules](rules) that see through swizzles.
///
/// ```text
/// (i + 1) * 4 + 8            =>    i * 4 + 12
/// x * (c ? 1 : 0)            =>    c ? x : 0
/// dot(normalize(a), b)       =>    dot(a, b) * rsq(dot(a, a))
/// ```
///
/// It also folds constants and modifiers, and reuses any lanes that are already computed.
pub fn combine_instructions(machine: Machine) -> Step<Sm5Ssa, Sm5Ssa> {
    step("combine_instructions", machine, false)
}

/// [`combine_instructions`], with the rules that make one instruction of several: `mad`, `imad`, `dp2`, `ubfe`, `bfi`.
/// Those hide the sums that other passes look for, so they come later.
pub fn fuse_instructions(machine: Machine) -> Step<Sm5Ssa, Sm5Ssa> {
    step("fuse_instructions", machine, true)
}

fn step(name: &'static str, machine: Machine, fuses: bool) -> Step<Sm5Ssa, Sm5Ssa> {
    let step = Step::new(name, move |module| {
        let mut combiner = Combiner::new(&module, matches!(machine, Machine::Model5), fuses);
        let mut module = Editor::run(module, &mut combiner)?;
        nanopass::remove_dead_code(&mut module);
        Ok(module)
    });
    step.inexact(nanoshade_optimize::TOLERANCE)
}

/// How many rules may be at work on what one instruction becomes.
const DEPTH: u32 = 24;

/// How many instructions read a value, and how many of those are sums.
#[derive(Clone, Copy, Default)]
struct Readers {
    all: u32,
    sums: u32,
}

struct Combiner {
    is_model_5: bool,
    is_exact: bool,
    fuses: bool,
    /// They are counted once, and are only a guide after that. No rule needs them to be right.
    readers: FxHashMap<Value, Readers>,
    /// Each lane that is computed: where it is, and the depth and the number of its block.
    computed: FxHashMap<Arithmetic, (Value, u32, (usize, u32))>,
    open_blocks: Vec<u32>,
    blocks: u32,
    depth: u32,
}

type Code = Builder<Sm5Ssa>;

impl Edit<Sm5Ssa> for Combiner {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let (Some(old), op) = (e.result(inst, 0), e.op(inst)) else { return e.keep(self, inst) };
        if let Some(arithmetic) = Arithmetic::of(e.program(), op) {
            let (scalar, fresh) = (arithmetic.scalar, e.def_count());
            let term = self.make(e, arithmetic);
            let term = self.as_result(e, term, scalar);
            if let Some(value) = term.value() {
                let more = self.readers.get(&old.value()).copied().unwrap_or_default();
                let readers = self.readers.entry(value).or_default();
                let had = if value.index() >= fresh { Readers::default() } else { *readers };
                *readers = Readers { all: had.all + more.all, sums: had.sums + more.sums };
            }
            let value = term.emit(e, scalar);
            e.replace(inst, &[value]);
        } else if let Some(Indexed { variable, indices }) = op.to().cloned()
            && indices.iter().any(|index| index.plus.is_some())
        {
            let indices = indices.into_iter().map(|index| self.index(e, index)).collect();
            let place = e.emit(Indexed { variable, indices });
            place.def().into_iter().for_each(|new| e.replace_def(old, new));
        } else {
            e.keep(self, inst);
        }
    }

    fn enter(&mut self) {
        self.blocks += 1;
        self.open_blocks.push(self.blocks);
    }

    fn leave(&mut self) {
        self.open_blocks.pop();
    }
}

/// Whether an instruction can apply a modifier to one of its operands.
fn takes(code: Opcode, position: usize, modifier: Modifier) -> bool {
    match code {
        Opcode::Four(A::Iadd | A::Imul | A::Imad | A::Imin | A::Imax | A::Ineg) => {
            modifier.is_integer
        }
        Opcode::Four(A::Movc) if position == 0 => false,
        _ => code.scalar() == Scalar::F32 && !modifier.is_integer,
    }
}

/// Whether an instruction can clamp its result.
fn saturates(code: Opcode) -> bool {
    code.scalar() == Scalar::F32
        && !matches!(
            code,
            Opcode::Five(_) | Opcode::Four(A::Eq | A::Ne | A::Lt | A::Ge | A::Ftoi | A::Ftou)
        )
}

/// The operand that an instruction only copies or changes the sign of.
fn as_operand(arithmetic: &Arithmetic) -> Option<Term> {
    let operand = &arithmetic.operands[0];
    if arithmetic.is(A::Ineg) && !operand.is_bool {
        Some(operand.clone().modified(Modifier { absolute: false, negate: true, is_integer: true }))
    } else {
        (arithmetic.is(A::Mov) && !arithmetic.saturate).then(|| operand.clone())
    }
}

impl Combiner {
    fn new(p: &dyn Program, is_model_5: bool, fuses: bool) -> Self {
        let mut readers = FxHashMap::<_, Readers>::default();
        p.walk_all(&mut |inst| {
            let mut read = Values::new();
            terms::operands(p, inst, &mut |term| read.extend(term.value()));
            let alu = p.op(inst).to::<Alu>();
            if alu.is_some() {
                read.sort_unstable();
                read.dedup();
            }
            for value in read {
                let readers = readers.entry(value).or_default();
                readers.all += 1;
                readers.sums +=
                    u32::from(alu.is_some_and(|alu| matches!(alu.op, A::Add | A::Iadd)));
            }
        });
        let (computed, open_blocks) = Default::default();
        let is_exact = nanoshade_optimize::must_be_exact(p);
        Self { is_model_5, is_exact, fuses, readers, computed, open_blocks, blocks: 0, depth: 0 }
    }

    fn readers(&self, term: &Term) -> Readers {
        term.value().and_then(|value| self.readers.get(&value).copied()).unwrap_or_default()
    }

    /// The instruction that makes an operand, with the operand's swizzle and sign moved to its own operands.
    fn maker(&self, p: &dyn Program, term: &Term) -> Option<Arithmetic> {
        let made = Arithmetic::of(p, term.maker(p)?).filter(|made| !made.saturate)?;
        let mut made = bits::shift_as_product(made.swizzled(p, &term.lanes));
        if term.is_plain() {
            return Some(made);
        }
        let negated: &[usize] = match made.code {
            _ if term.modifier.absolute || !takes(made.code, 0, term.modifier) => return None,
            Opcode::Four(A::Mul | A::Imul | A::Div) => &[0],
            Opcode::Four(A::Iadd) => &[0, 1],
            // These may lose the sign of a zero.
            Opcode::Four(A::Dot) if !self.is_exact => &[0],
            Opcode::Four(A::Add) if !self.is_exact => &[0, 1],
            Opcode::Four(A::Mad) if !self.is_exact => &[0, 2],
            _ => return None,
        };
        negated
            .iter()
            .for_each(|&at| made.operands[at] = made.operands[at].clone().modified(term.modifier));
        Some(made)
    }

    /// The operands of the `op` that makes a term, if nothing else needs that instruction.
    fn only_made_by(&self, p: &dyn Program, term: &Term, op: AluOp) -> Option<Vec<Term>> {
        let made = (self.readers(term).all <= 1).then(|| self.maker(p, term))??;
        made.is(op).then_some(made.operands)
    }

    fn apply(
        &mut self,
        b: &mut Code,
        code: impl Into<Opcode>,
        operands: impl Into<Vec<Term>>,
    ) -> Term {
        self.make(b, Arithmetic::new(code, operands))
    }

    /// Emits the shortest code that the rules find for an instruction.
    fn make(&mut self, b: &mut Code, mut arithmetic: Arithmetic) -> Term {
        for (position, operand) in arithmetic.operands.iter_mut().enumerate() {
            *operand = self.as_operand_of(b, operand.clone(), arithmetic.code, position);
        }
        if let Some(term) = as_operand(&arithmetic).or_else(|| fold(b, &arithmetic)) {
            return term;
        }
        self.depth += 1;
        let shorter = if self.depth > DEPTH { None } else { self.shorten(b, &arithmetic) };
        self.depth -= 1;
        shorter.unwrap_or_else(|| self.reuse(b, arithmetic))
    }

    fn shorten(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        if arithmetic.is(A::Mov) {
            let operand = &arithmetic.operands[0];
            let made = self.maker(b.program(), operand).filter(|_| self.readers(operand).all <= 1);
            let made = made.filter(|made| saturates(made.code) && made.scalar != Scalar::Bool)?;
            let lanes = made.lanes();
            let clamped = self.reuse(b, Arithmetic { saturate: true, ..made });
            return Some(if lanes == 1 {
                clamped.swizzled(&[0; 4][..operand.lanes.len()])
            } else {
                clamped
            });
        }
        let plain = bits::shift_as_product(Arithmetic { saturate: false, ..arithmetic.clone() });
        let shorter = (self.narrow_repeats(b, &plain))
            .or_else(|| self.split_joins(b, &plain))
            .or_else(|| self.shorten_dots(b, &plain))
            .or_else(|| self.shorten_bits(b, &plain))
            .or_else(|| self.apply_rules(b, &plain))
            .or_else(|| self.fold_choices(b, &plain))?;
        Some(match arithmetic.saturate {
            true => {
                self.make(b, Arithmetic { saturate: true, ..Arithmetic::new(A::Mov, [shorter]) })
            }
            false => shorter,
        })
    }

    /// `(c ? 2 : 3) + 1` is `c ? 3 : 4`.
    fn fold_choices(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        let mut computed =
            (0..).zip(&arithmetic.operands).filter(|(_, term)| term.words().is_none());
        let (at, term) =
            computed.next().filter(|_| computed.next().is_none() && !arithmetic.is(A::Dot))?;
        let choice = self.only_made_by(b.program(), term, A::Movc)?;
        let [then, otherwise] = [&choice[1], &choice[2]].map(|side| {
            let mut with_side = arithmetic.clone();
            with_side.operands[at] = side.clone();
            fold(b, &with_side)
        });
        let choice = Arithmetic::new(A::Movc, [choice[0].clone(), then?, otherwise?]);
        Some(self.make(b, Arithmetic { scalar: arithmetic.scalar, ..choice }))
    }

    /// A term with the modifiers that an instruction can take for it, and no others.
    fn as_operand_of(&mut self, b: &mut Code, term: Term, user: Opcode, position: usize) -> Term {
        let term = if takes(user, position, term.modifier) {
            term
        } else {
            self.without_modifier(b, term)
        };
        let p = b.program();
        let is_sign = |alu: &Alu| matches!(alu.op, A::Mov | A::Ineg);
        let made = term.maker(p).filter(|op| op.to().is_some_and(is_sign));
        let inner = made.and_then(|op| as_operand(&Arithmetic::of(p, op)?));
        match inner.filter(|inner| !inner.is_plain() && takes(user, position, inner.modifier)) {
            Some(inner) => inner.swizzled(&term.lanes).modified(term.modifier),
            None => term,
        }
    }

    fn without_modifier(&mut self, b: &mut Code, term: Term) -> Term {
        match term.modifier {
            _ if term.is_plain() => term,
            Modifier { is_integer: false, .. } => self.reuse(b, Arithmetic::new(A::Mov, [term])),
            _ => self.reuse(
                b,
                Arithmetic::new(A::Ineg, [Term { modifier: Modifier::default(), ..term }]),
            ),
        }
    }

    /// A term that can stand for a result of `scalar`s. The interpreter holds a `bool` unlike its word.
    fn as_result(&mut self, b: &mut Code, term: Term, scalar: Scalar) -> Term {
        let term = self.without_modifier(b, term);
        match term.origin {
            Origin::Constant | Origin::Undefined => term,
            _ if term.is_bool == (scalar == Scalar::Bool) => term,
            _ => self.reuse(b, Arithmetic { scalar, ..Arithmetic::new(A::Mov, [term]) }),
        }
    }

    /// Emits an instruction as it is, unless one that is in scope has all its lanes.
    fn reuse(&mut self, b: &mut Code, arithmetic: Arithmetic) -> Term {
        let key = |lane: u32| {
            let mut key = arithmetic.clone().swizzled(b.program(), &[lane]);
            key.scalar = if key.scalar == Scalar::Bool { key.scalar } else { Scalar::U32 };
            let rank = |term: &Term| (term.value(), term.words().is_some(), term.lanes[0]);
            if key.code.commutes() && rank(&key.operands[0]) > rank(&key.operands[1]) {
                key.operands.swap(0, 1);
            }
            key
        };
        let keys: Vec<_> = (0..arithmetic.lanes() as u32).map(key).collect();
        let earlier = |key| {
            let &(value, lane, (depth, block)) = self.computed.get(key)?;
            (self.open_blocks.get(depth) == Some(&block))
                .then(|| Term::of(b.program(), value).swizzled(&[lane]))
        };
        if let Some(whole) =
            keys.iter().map(earlier).collect::<Option<Vec<_>>>().and_then(|all| Term::whole(&all))
        {
            return whole;
        }
        let (value, depth) = (arithmetic.emit(b), self.open_blocks.len() - 1);
        for (lane, key) in (0..).zip(keys) {
            self.computed.insert(key, (value, lane, (depth, self.open_blocks[depth])));
        }
        Term::of(b.program(), value)
    }

    /// An index with any constant of its sum in the base, and the rest in a temporary that others can share.
    fn index(&mut self, b: &mut Code, Index { mut base, plus }: Index) -> Index {
        let Some(mut term) = plus.map(|plus| Term::of(b.program(), plus)) else {
            return Index { base, plus };
        };
        if let Some((rest, more)) =
            split_sum(b.program(), &term).filter(|sum| sum.1.max(base) < 1 << 16)
        {
            (term, base) = (rest, base + more);
        }
        if !term.is_temporary(b.program()) {
            term = self
                .reuse(b, Arithmetic { scalar: Scalar::U32, ..Arithmetic::new(A::Mov, [term]) });
        }
        Index { base, plus: Some(term.emit(b, Scalar::U32)) }
    }
}

/// One integer as something plus a constant, if it is such a sum.
pub fn split_sum(p: &dyn Program, term: &Term) -> Option<(Term, u32)> {
    let sum =
        Arithmetic::of(p, term.maker(p)?).filter(|made| made.is(A::Iadd))?.swizzled(p, &term.lanes);
    [0, 1].into_iter().find_map(|at| {
        let rest = Some(&sum.operands[1 - at]).filter(|rest| rest.is_plain() && !rest.is_bool)?;
        Some((rest.clone(), sum.operands[at].words()?[0]))
    })
}

/// The result of an instruction on constants, by its own meaning, unless that is undefined.
fn fold(b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
    arithmetic.operands.iter().try_for_each(|term| term.words().map(drop))?;
    let (value, p) = (arithmetic.emit(b), b.program());
    let known = |operand| Some(Term::of(p, operand).words()?.iter().copied().map(Some).collect());
    let result = evaluate(p, p.definition(value.def())?, known)?;
    let words = Literal::each(arithmetic.scalar, &result).map(|literal| literal.map(machine_word));
    Some(Term::constant(words.collect::<Option<List<_>>>()?))
}

/// The result of an instruction, which is only emitted if it is not a constant.
pub fn fold_or_emit(b: &mut Code, arithmetic: &Arithmetic) -> Term {
    fold(b, arithmetic).unwrap_or_else(|| {
        let value = arithmetic.emit(b);
        Term::of(b.program(), value)
    })
}
