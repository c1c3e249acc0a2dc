mod rules;

use crate::float_instruction::{Instruction, base, repick, users};
use crate::internal::*;
use crate::lanes::{assemble, origins};
use crate::name_operands::join;
use crate::select_float_instructions::code::{lanes, operand};
use nanopass::{Edit, Editor, Step};
use nanoshade_optimize::must_be_exact;
use rustc_hash::FxHashMap;

/// Does the work of two of Direct3D 9's instructions in one, and drops the moves that it can.
///
/// ```text
/// add t, a, -b;  mad r, k, t, b         =>    lrp r, k, a, b
/// mul t.x, a.x, b.x;  mov o.xyz, t.x    =>    mul o.xyz, a.x, b.x
/// mov t.xy, a;  mov t.zw, b;  add r.xy, t.zw, c    =>    add r.xy, b, c
/// ```
pub fn simplify_float_instructions(profile: Profile) -> Step<Sm3Ssa, Sm3Ssa> {
    let step = Step::new("simplify_float_instructions", move |module: Module<Sm3Ssa>| {
        let uses = users(&module).into_iter().map(|(value, users)| (value, users.len())).collect();
        let (is_exact, joins, dots) =
            (must_be_exact(&module), Default::default(), Default::default());
        Editor::run(module, &mut Simplifier { profile, is_exact, uses, joins, dots })
    });
    step.inexact(1e-4)
}

/// The lanes of an operand, and whether their absolute values are taken.
type Factor = (List<Lane>, bool);

struct Simplifier {
    profile: Profile,
    is_exact: bool,
    /// How often each value is used. It only decides whether a rule pays.
    uses: FxHashMap<Value, usize>,
    joins: FxHashMap<(Block, Numeric, List<Lane>), Value>,
    /// The dot products so far, by their operands in either order and without their signs.
    dots: FxHashMap<(Block, [Factor; 2]), Modified>,
}

impl Edit<Sm3Ssa> for Simplifier {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm3Ssa>) {
        if repick(inst, e) {
            return;
        }
        let op = e.op(inst);
        let new = if let Some(instruction) = Instruction::at(e.program(), inst) {
            self.instruction(e, instruction)
        } else if let Some(Join { parts }) = op.to().cloned() {
            self.join(e, &parts)
        } else if let Some(sample) = op.to::<Sample>().cloned() {
            let coordinate = self.whole(e, sample.coordinate);
            e.emit(Sample { coordinate, ..sample })
        } else if let Some(write) = op.to::<Write>().cloned() {
            let is_last = |of: &Instruction| {
                of.op == FloatOp::Nrm.into() && self.is_used_once(e.program(), write.value)
            };
            let value = match Instruction::of(e.program(), write.value).filter(is_last) {
                Some(normal) => rules::normalized_output(e, &normal),
                None => self.whole(e, write.value),
            };
            return e.emit(Write { value, ..write });
        } else if let Some(mut indexed) = op.to::<Indexed>().cloned() {
            indexed.indices.iter_mut().for_each(|index| {
                index.plus = index.plus.map(|plus| unconverted(e.program(), plus))
            });
            let (new, old) = (e.emit(indexed).def(), e.result(inst, 0));
            return old.zip(new).into_iter().for_each(|(old, new)| e.replace_def(old, new));
        } else if let Some(&Kill { value }) = op.to() {
            let value = self.whole(e, value);
            return e.emit(Kill { value });
        } else {
            return e.keep(self, inst);
        };
        let old = e.result(inst, 0).and_then(|old| self.uses.get(&old.value())).copied();
        *self.uses.entry(base(e.program(), new)).or_default() += old.unwrap_or(0);
        e.replace(inst, &[new]);
    }
}

impl Simplifier {
    fn instruction(&mut self, b: &mut Builder<Sm3Ssa>, mut instruction: Instruction) -> Value {
        for own in &mut instruction.operands {
            *own = self.forwarded(b, *own);
        }
        let new = self.rewrite(b, &instruction).unwrap_or(instruction);
        match new.operands[0] {
            same if new.is(FloatOp::Mov)
                && same == same.value.into()
                && b.numeric_of(same.value) == Some(new.ty) =>
            {
                same.value
            }
            _ => new.emit(b),
        }
    }

    /// An operand from before any move that only changed its sign, or that joined it to other lanes.
    fn forwarded(&mut self, b: &mut Builder<Sm3Ssa>, own: Modified) -> Modified {
        let source = base(b.program(), own.value);
        let moved = operand(b.program(), source);
        let inner = match moved.value != source && b.numeric_of(moved.value) == b.numeric_of(source)
        {
            true => lanes(b, moved, &picked(b.program(), own.value)),
            false => own.value.into(),
        };
        let (absolute, negate) =
            (own.absolute || inner.absolute, own.negate ^ (inner.negate && !own.absolute));
        Modified { value: self.unjoined(b, inner.value), absolute, negate }
    }

    /// The same lanes from where they were made, if that is one place that a swizzle reaches.
    fn unjoined(&mut self, b: &mut Builder<Sm3Ssa>, value: Value) -> Value {
        let made = origins(b.program(), value);
        let source =
            |lane: &Lane| if let Lane::Of(source, _) = lane { Some(*source) } else { None };
        let components = (0..).zip(&made).filter_map(|(at, lane)| match lane {
            Lane::Of(_, component) => Some((at, *component)),
            _ => None,
        });
        let is_one = made.iter().all(|lane| source(lane) == source(&made[0]));
        let is_reached = source(&made[0]).is_none() || self.profile.swizzle(components).is_some();
        match b
            .numeric_of(value)
            .filter(|_| is_one && is_reached && made != lanes_of(b.program(), value))
        {
            Some(ty) => {
                // It was used once, by the join, and is now used as often as that.
                let more = self
                    .uses
                    .get(&base(b.program(), value))
                    .map_or(0, |uses| uses.saturating_sub(1));
                source(&made[0])
                    .into_iter()
                    .for_each(|source| *self.uses.entry(source).or_default() += more);
                assemble(b, ty.scalar, &made)
            }
            None => value,
        }
    }

    fn join(&mut self, b: &mut Builder<Sm3Ssa>, parts: &[Value]) -> Value {
        let parts: Values = parts.iter().map(|&part| self.part(b, part)).collect();
        let joined = join(b, &parts);
        let Some(ty) = b.numeric_of(joined) else { return joined };
        *self.joins.entry((b.current(), ty, origins(b.program(), joined))).or_insert(joined)
    }

    /// A value that is about to be moved. If that repeats a scalar, its instruction can do so itself.
    fn part(&mut self, b: &mut Builder<Sm3Ssa>, value: Value) -> Value {
        let value = self.unjoined(b, value);
        let is_repeated = b.lanes(value) > b.lanes(base(b.program(), value));
        let wide = is_repeated.then(|| self.only_maker(b, value.into())).flatten();
        wide.map_or(value, |wide| wide.emit(b))
    }

    /// A value that needs a register of its own, with its lanes in order.
    fn whole(&mut self, b: &mut Builder<Sm3Ssa>, value: Value) -> Value {
        let is_of_join =
            b.made_by::<Pick>(value).is_some_and(|of| b.made_by::<Join>(of.value).is_some());
        let is_shuffled = picked(b.program(), value) != all_lanes(b.lanes(value));
        match b.numeric_of(value).filter(|_| is_of_join && is_shuffled && self.profile.is_ps_2()) {
            Some(ty) => assemble(b, ty.scalar, &origins(b.program(), value)),
            None => self.part(b, value),
        }
    }

    /// An instruction that makes just the lanes of an operand, before its sign is changed.
    fn maker(&self, b: &mut Builder<Sm3Ssa>, own: Modified) -> Option<Instruction> {
        let (wanted, ty) = (picked(b.program(), own.value), b.numeric_of(own.value)?);
        let made = Instruction::of(b.program(), base(b.program(), own.value))?;
        if own.absolute || !made.is_lanewise() || made.ty.scalar != ty.scalar {
            return None;
        }
        let operands = made.operands.iter().map(|&operand| lanes(b, operand, &wanted)).collect();
        Some(Instruction { ty, operands, ..made })
    }

    /// Like [`maker`](Self::maker), if nothing else needs the instruction.
    fn only_maker(&self, b: &mut Builder<Sm3Ssa>, own: Modified) -> Option<Instruction> {
        self.is_used_once(b.program(), own.value).then(|| self.maker(b, own))?
    }

    fn is_used_once(&self, p: &dyn Program, value: Value) -> bool {
        self.uses.get(&base(p, value)) == Some(&1)
    }
}

/// Which lanes of its [base] a value is.
fn picked(p: &dyn Program, value: Value) -> List<u8> {
    p.made_by::<Pick>(value).map_or_else(|| all_lanes(p.lanes(value)), |pick| pick.lanes.clone())
}

/// An index from before a move that only made it another kind of integer.
fn unconverted(p: &dyn Program, index: Value) -> Value {
    let moved = operand(p, index);
    let is_integer = p.numeric_of(moved.value).is_some_and(|ty| ty.scalar.is_index());
    if is_integer && moved == moved.value.into() { moved.value } else { index }
}
