mod addresses;
mod bits;
mod dots;
mod joins;
mod patterns;
mod rules;
mod sizes;
#[cfg(test)]
mod tests;

use crate::internal::*;
use crate::terms::{self, Arithmetic, Few, Modifier, Opcode, Origin, Term};
use AluOp as A;
use nanopass::interpret::evaluate;
use nanopass::{Edit, Editor, Step};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

pub use addresses::split_sum;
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
        Editor::run(module, &mut combiner)
    })
    .tidied();
    step.inexact(nanoshade_optimize::TOLERANCE)
}

/// How many rules may be at work on what one instruction becomes.
const DEPTH: u32 = 24;

/// How many instructions read a value, and how many of those are sums and conversions to floats.
#[derive(Clone, Copy, Default)]
struct Readers {
    all: u32,
    sums: u32,
    conversions: u32,
}

type Scope = (u32, u32);

struct Combiner {
    is_model_5: bool,
    is_exact: bool,
    fuses: bool,
    /// They are counted once, and are only a guide after that. No rule needs them to be right.
    readers: Vec<Readers>,
    /// Where each lane that is computed is, by the hash of its [`lane_key`], and each `Join` by its lanes.
    computed: FxHashMap<u64, (Value, u32, Scope)>,
    joins: FxHashMap<Few<Term>, (Value, Scope)>,
    /// The size of a texture as floats, by that as integers, if only conversions read it.
    float_sizes: FxHashMap<Value, Value>,
    open_blocks: Vec<u32>,
    blocks: u32,
    depth: u32,
    /// The instruction that is being edited, if it can stay as it is.
    keepable: Option<(Inst, Value, Arithmetic)>,
}

type Code = Builder<Sm5Ssa>;

impl Edit<Sm5Ssa> for Combiner {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        if let Some(address) = WordAddress::of(e.op(inst))
            && let Some(position) = self.unrounded(e, &address)
        {
            let mut new = Some(position);
            // The position is the first value of each access.
            e.change_operands(inst, &mut |id| {
                if let nanopass::IdMut::Value(value) = id {
                    *value = new.take().unwrap_or(*value)
                }
            });
        }
        let (Some(old), op) = (e.result(inst, 0), e.op(inst)) else { return e.keep(self, inst) };
        if let Some(arithmetic) = Arithmetic::of(e.program(), op) {
            let (scalar, fresh) = (arithmetic.scalar, e.def_count());
            let (mut is_direct, mut terms) = (true, arithmetic.operands.iter());
            op.visit(&mut |id| {
                let operand = id.def().and_then(|def| Some((def.value(), terms.next()?)));
                is_direct &=
                    operand.is_none_or(|(value, term)| is_at_origin(e.program(), value, term))
            });
            self.keepable = is_direct.then_some((inst, old.value(), arithmetic));
            let term = self.make(e, arithmetic);
            self.keepable = None;
            let term = self.as_result(e, term, scalar);
            if term.value() == Some(old.value()) {
                return;
            }
            self.inherit(old.value(), &term, fresh);
            let value = term.emit(e, scalar);
            e.replace(inst, &[value]);
        } else if op.to::<Join>().is_some()
            && let Some(ty) = e.numeric_of(old.value())
        {
            let same = self.same_join(e, inst, old.value()).emit(e, ty.scalar);
            if same != old.value() {
                e.replace(inst, &[same]);
            }
        } else if let Some(Indexed { variable, indices }) = op.to().cloned()
            && indices.iter().any(|index| index.plus.is_some())
        {
            let is_own = is_own_point(e.program(), variable, indices[0]);
            let simplified =
                |(at, index)| if at == 0 && is_own { index } else { self.index(e, index) };
            let indices = indices.into_iter().enumerate().map(simplified).collect();
            let place = e.emit(Indexed { variable, indices });
            place.def().into_iter().for_each(|new| e.replace_def(old, new));
        } else {
            e.keep(self, inst);
            self.measure_floats(e, old.value());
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

/// Whether an operand takes its lanes straight from where they are made.
fn is_at_origin(p: &dyn Program, operand: Value, term: &Term) -> bool {
    let swizzled = p.made_by::<Pick>(operand).map(|pick| pick.value);
    match term.value() {
        Some(origin) => origin == swizzled.unwrap_or(operand),
        None => swizzled.is_none() && p.made_by::<Join>(operand).is_none(),
    }
}

/// One lane of an instruction, in a form that equal lanes share.
fn lane_key(p: &dyn Program, arithmetic: &Arithmetic, lane: u32) -> Arithmetic {
    let mut key =
        if arithmetic.lanes() == 1 { *arithmetic } else { arithmetic.swizzled(p, &[lane]) };
    key.scalar = if key.scalar == Scalar::Bool { key.scalar } else { Scalar::U32 };
    let rank = |term: &Term| (term.value(), term.words().is_some(), term.lanes[0]);
    if key.code.commutes() && rank(&key.operands[0]) > rank(&key.operands[1]) {
        key.operands.swap(0, 1);
    }
    key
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
        Some((*operand).modified(Modifier { absolute: false, negate: true, is_integer: true }))
    } else {
        (arithmetic.is(A::Mov) && !arithmetic.saturate).then_some(*operand)
    }
}

/// An operand with the modifier of any move or negation that made it, if its instruction can take that.
fn with_signs(p: &dyn Program, term: &Term, user: Opcode, position: usize) -> Option<Term> {
    let is_sign = |alu: &Alu| matches!(alu.op, A::Mov | A::Ineg);
    let inner = as_operand(&Arithmetic::of(p, term.made_by(p).filter(|alu| is_sign(alu))?)?)?;
    (!inner.is_plain() && takes(user, position, inner.modifier))
        .then(|| inner.swizzled(&term.lanes).modified(term.modifier))
}

impl Combiner {
    fn new(p: &dyn Program, is_model_5: bool, fuses: bool) -> Self {
        let mut readers = vec![Readers::default(); p.def_count()];
        let mut count = 0;
        p.walk_all(&mut |inst| {
            let mut read = Values::new();
            terms::operands(p, inst, &mut |term| read.extend(term.value()));
            let alu = p.form::<Alu>(inst);
            if alu.is_some() {
                count += 1;
                read.sort_unstable();
                read.dedup();
            }
            for value in read {
                let readers = &mut readers[value.index()];
                readers.all += 1;
                readers.sums +=
                    u32::from(alu.is_some_and(|alu| matches!(alu.op, A::Add | A::Iadd)));
                readers.conversions +=
                    u32::from(alu.is_some_and(|alu| matches!(alu.op, A::Itof | A::Utof)));
            }
        });
        let (joins, float_sizes, open_blocks) = Default::default();
        let computed = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
        let is_exact = nanoshade_optimize::must_be_exact(p);
        Self {
            is_model_5,
            is_exact,
            fuses,
            readers,
            computed,
            joins,
            float_sizes,
            open_blocks,
            blocks: 0,
            depth: 0,
            keepable: None,
        }
    }

    /// Gives the readers of an old value to the term that stands for it. Values from `fresh` on had none.
    fn inherit(&mut self, old: Value, term: &Term, fresh: usize) {
        let Some(value) = term.value() else { return };
        self.readers.resize(self.readers.len().max(value.index() + 1), Readers::default());
        let (more, readers) = (self.readers[old.index()], &mut self.readers[value.index()]);
        let had = if value.index() >= fresh { Readers::default() } else { *readers };
        *readers = Readers {
            all: had.all + more.all,
            sums: had.sums + more.sums,
            conversions: had.conversions + more.conversions,
        };
    }

    /// This block, by its depth and its number.
    fn scope(&self) -> Scope {
        (self.open_blocks.len() as u32 - 1, self.open_blocks[self.open_blocks.len() - 1])
    }

    fn is_open(&self, (depth, block): Scope) -> bool {
        self.open_blocks.get(depth as usize) == Some(&block)
    }

    fn readers(&self, term: &Term) -> Readers {
        term.value().and_then(|value| self.readers.get(value.index()).copied()).unwrap_or_default()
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
            .for_each(|&at| made.operands[at] = made.operands[at].modified(term.modifier));
        Some(made)
    }

    /// The operands of the `op` that makes a term, if nothing else needs that instruction.
    fn only_made_by(&self, p: &dyn Program, term: &Term, op: AluOp) -> Option<Few<Term>> {
        term.made_by(p).filter(|alu: &&Alu| patterns::stands_for(alu.op, op.into()))?;
        let made = (self.readers(term).all <= 1).then(|| self.maker(p, term))??;
        made.is(op).then_some(made.operands)
    }

    fn apply(
        &mut self,
        b: &mut Code,
        code: impl Into<Opcode>,
        operands: impl IntoIterator<Item = Term>,
    ) -> Term {
        self.make(b, Arithmetic::new(code, operands))
    }

    /// Emits the shortest code that the rules find for an instruction.
    fn make(&mut self, b: &mut Code, mut arithmetic: Arithmetic) -> Term {
        // A modifier has `movc` treat both sides as floats, so it takes new ones only where the source has floats.
        let absorbs =
            !arithmetic.is(A::Movc) || self.depth == 0 && arithmetic.scalar == Scalar::F32;
        for (position, operand) in arithmetic.operands.iter_mut().enumerate() {
            if !operand.is_plain() && !takes(arithmetic.code, position, operand.modifier) {
                *operand = self.without_modifier(b, *operand);
            }
            if absorbs
                && let Some(signed) = with_signs(b.program(), operand, arithmetic.code, position)
            {
                *operand = signed;
            }
        }
        if arithmetic.code.commutes() && arithmetic.operands[0].words().is_some() {
            arithmetic.operands.swap(0, 1);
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
            if let Some(split) = self.split_joins(b, arithmetic) {
                return Some(split);
            }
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
        if let Some(size) = self.float_size(b.program(), arithmetic) {
            return Some(size);
        }
        let plain = bits::shift_as_product(Arithmetic { saturate: false, ..*arithmetic });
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
            let mut with_side = *arithmetic;
            with_side.operands[at] = *side;
            fold(b, &with_side)
        });
        let choice = Arithmetic::new(A::Movc, [choice[0], then?, otherwise?]);
        Some(self.make(b, Arithmetic { scalar: arithmetic.scalar, ..choice }))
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
        let (p, lanes) = (b.program(), 0..arithmetic.lanes() as u32);
        let keys: Few<_> = lanes
            .clone()
            .map(|lane| FxBuildHasher.hash_one(lane_key(p, &arithmetic, lane)))
            .collect();
        let earlier = |(own, key)| {
            let &(value, lane, scope) = self.computed.get(key).filter(|of| self.is_open(of.2))?;
            let made = Arithmetic::of(p, p.op(p.definition(value.def())?))?;
            (lane_key(p, &made, lane) == lane_key(p, &arithmetic, own))
                .then(|| (Term::of(p, value).swizzled(&[lane]), scope))
        };
        let earlier: Few<_> = lanes.zip(&keys).map(earlier).collect();
        let (found, scopes): (Few<_>, Few<_>) = earlier.iter().flatten().cloned().unzip();
        match scopes.first().and_then(|_| Term::whole(&found)) {
            Some(whole) if found.len() == keys.len() => return whole,
            // If it only adds lanes to an earlier instruction, `pack_lanes` can give them to that.
            Some(whole)
                if found.len() > 1
                    && scopes[0] == self.scope()
                    && whole
                        .value()
                        .is_some_and(|value| usize::from(b.lanes(value)) == found.len()) =>
            {
                let missing: List<_> = (0..keys.len() as u32)
                    .filter(|&lane| earlier[lane as usize].is_none())
                    .collect();
                let (rest, mut next) = (arithmetic.swizzled(b.program(), &missing), 0..);
                let rest = self.reuse(b, rest);
                let lane = |known: Option<(Term, _)>| {
                    known
                        .map_or_else(|| rest.swizzled(&[next.next().unwrap_or(0)]), |known| known.0)
                };
                return Term::joined(b, &earlier.into_iter().map(lane).collect::<Vec<_>>());
            }
            _ => {}
        }
        let value = match self.keepable.take_if(|kept| self.depth == 0 && kept.2 == arithmetic) {
            Some((inst, value, _)) => {
                b.put(inst);
                value
            }
            None => arithmetic.emit(b),
        };
        let scope = self.scope();
        self.computed.extend((0..).zip(keys).map(|(lane, key)| (key, (value, lane, scope))));
        Term::of(b.program(), value)
    }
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
