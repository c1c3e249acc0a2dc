//! What is left to do on one path, up to the end of a loop or of the shader.

use super::path::{Code, Frame, Path, Role};
use crate::flatten_short_branches::is_worth_flattening;
use crate::internal::*;
use nanopass::analysis::NestedEffects;
use nanopass::{Def, IdMut};
use rustc_hash::FxHashMap;

/// The most instructions that a tail may pass, and the most that it may copy.
const LENGTH: usize = 512;
const COPIES: usize = 32;
/// The most `break`s of one loop. Each adds to the time that its liveness takes.
const BREAKS: usize = 32;

/// What was found of the program before it was edited.
pub struct Survey {
    pub effects: NestedEffects,
    /// How often each definition is used.
    pub uses: Vec<u32>,
    /// Whether each value decides a branch or a choice, or leaves its block. Any other is only part of a condition.
    pub decides: Vec<bool>,
    pub may_return: bool,
}

/// Where a jump is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// Just after a condition is computed. There may be a better place later, so it must cost nothing.
    Condition,
    /// Before a choice.
    Choice,
    /// At the end of one side of a branch.
    Side,
}

#[derive(Clone, Default)]
struct Tail {
    steps: usize,
    /// The branches and choices that the path decides, and those of them that would stay branches.
    decided: usize,
    guards: usize,
    /// What it runs of those branches.
    guarded: Vec<Inst>,
    /// Its writes to outputs. It has no other effect.
    writes: Vec<Inst>,
}

impl Tail {
    /// Goes on through some instructions, unless they have another effect.
    fn pass<'a>(
        &mut self,
        insts: impl Iterator<Item = &'a Inst>,
        (path, survey, e): (&Path, &Survey, &Code),
    ) -> Option<()> {
        for &inst in insts {
            self.steps = Some(self.steps + 1).filter(|&steps| steps <= LENGTH)?;
            let (op, effects) = (e.op(inst), survey.effects.get(inst));
            let is_output = |write: &Write| {
                let var = e.root(write.place).filter(|&var| !e.is_shared(var));
                var.is_some_and(|var| memory::direction(e.program(), var).is_some())
            };
            if let Some(branch) = op.to::<IfPhi>()
                && let Some(holds) = path.truth(e, branch.condition)
            {
                self.decided += 1;
                self.guards += usize::from(!is_worth_flattening(e.program(), branch));
                let side = if holds { branch.then } else { branch.otherwise };
                self.pass(e.block(side).insts.iter(), (path, survey, e))?;
                self.guarded.extend(&e.block(side).insts);
            } else if let Some(Alu { op: AluOp::Movc, operands, .. }) = op.to() {
                self.decided += usize::from(path.truth(e, operands[0].value).is_some());
            } else if op.to().is_some_and(is_output) {
                self.writes.push(inst);
            } else if effects.is_observable() || effects.pinned {
                return None;
            }
        }
        Some(())
    }
}

/// Whether the end of the innermost loop, or of the shader, is near enough for a tail to reach it.
pub fn is_end_near(path: &Path) -> bool {
    is_short(path.innermost())
}

fn is_short(frames: &[Frame]) -> bool {
    frames.iter().map(|frame| frame.rest.len()).sum::<usize>() <= LENGTH
}

/// A closed block that does all that is left on this path and jumps, if that makes the code shorter.
pub fn exit(
    path: &mut Path,
    survey: &Survey,
    site: Site,
    may_break: bool,
    e: &mut Code,
) -> Option<Block> {
    let (to_break, to_return) = follow(path, survey, e);
    // With outputs to write, a new branch only pays if it stands for more than the next one.
    let is_new = |tail: &Tail| site != Site::Side && to_break.is_none() && !tail.writes.is_empty();
    if let Some(tail) = to_return.filter(|tail| tail.guards > is_new(tail).into()) {
        let mut copier = Copier::new(path, survey, &tail, site, e);
        let is_done = tail.writes.iter().all(|&write| copier.write(write, e).is_some());
        e.emit(Return { values: Values::new() });
        let block = e.close(&[]);
        if is_done {
            for frame in &mut path.frames {
                if let Role::Body(exits) = &mut frame.role {
                    exits.has_jumps = true;
                }
            }
            return Some(block);
        }
    }
    let (at, tail) =
        to_break.filter(|(_, tail)| may_break && (tail.decided > 0 || site == Site::Side))?;
    let frame = &path.frames[at];
    let Role::Body(exits) = &frame.role else { return None };
    let mut copier = Copier::new(path, survey, &tail, site, e);
    let carried = |&at: &usize| Some(copier.def(frame.results[at].def(), false, e)?.value());
    let values: Option<Values> = exits.wanted.iter().map(carried).collect();
    values.iter().for_each(|values| e.emit(BreakWith { values: values.clone() }));
    let block = e.close(&[]);
    let Role::Body(exits) = &mut path.frames[at].role else { return None };
    exits.breaks.push(values.filter(|_| exits.breaks.len() < BREAKS)?);
    exits.has_jumps = true;
    Some(block)
}

/// The tail up to the end of the innermost loop, with the frame of that, and the tail up to the end of the shader.
fn follow(path: &Path, survey: &Survey, e: &Code) -> (Option<(usize, Tail)>, Option<Tail>) {
    let (mut tail, mut to_break, mut start) = (Tail::default(), None, path.frames.len());
    for (at, frame) in path.frames.iter().enumerate().rev() {
        if matches!(frame.role, Role::Side) {
            continue;
        }
        // The quick questions come first, since most tries fail.
        let frames = &path.frames[at..std::mem::replace(&mut start, at)];
        let ends = || match &frame.role {
            Role::Body(exits) => path.truth(e, exits.last) == Some(true),
            Role::Function => survey.may_return,
            Role::Side | Role::Continuing => false,
        };
        let rest = frames.iter().rev().flat_map(|frame| frame.rest.iter().rev());
        let is_passed = is_short(frames) && ends() && tail.pass(rest, (path, survey, e)).is_some();
        if !is_passed || at > 0 && !tail.writes.is_empty() {
            return (to_break, None);
        } else if at > 0 && to_break.is_none() {
            to_break = Some((at, tail.clone()));
            // A `break` gains as much up to here.
            (tail.decided, tail.guards) = (0, 0);
        }
    }
    (to_break, Some(tail))
}

/// Computes in an open block what a tail needs of the instructions that it passes.
struct Copier<'a> {
    path: &'a Path,
    survey: &'a Survey,
    tail: &'a Tail,
    copies: FxHashMap<Def, Def>,
    /// How many more instructions may be added that the other paths keep too, and how many of any kind.
    budget: usize,
    room: usize,
}

impl<'a> Copier<'a> {
    fn new(path: &'a Path, survey: &'a Survey, tail: &'a Tail, site: Site, e: &mut Code) -> Self {
        e.open(&[]);
        let budget = if site == Site::Condition { 0 } else { tail.decided.min(1) };
        Self { path, survey, tail, copies: FxHashMap::default(), budget, room: COPIES }
    }

    fn write(&mut self, inst: Inst, e: &mut Code) -> Option<()> {
        let Write { place, lanes, value } = e.op(inst).to::<Write>()?.clone();
        let is_common = self.path.resolve(e, value) == e.latest(value);
        self.budget = self.budget.checked_sub(is_common.into())?;
        let place = place.def().map_or(Some(place), |def| Some(self.def(def, true, e)?.place()))?;
        let value = self.def(value.def(), false, e)?.value();
        let cause = e.cause_of(inst);
        e.because_of(cause, |b| b.emit(Write { place, lanes, value }));
        Some(())
    }

    /// `is_own` says that only this path needs the user.
    fn def(&mut self, named: Def, is_own: bool, e: &mut Code) -> Option<Def> {
        let named = e.latest(named.value());
        let def = if e.is_place(named.def()) { named } else { self.path.resolve(e, named) }.def();
        let Some(inst) = self.path.ahead(e.program(), def) else { return Some(def) };
        if let Some(&copy) = self.copies.get(&def) {
            return Some(copy);
        } else if let Some(holds) = self.path.truth(e, def.value()) {
            let lanes = e.lanes(def.value());
            return Some(crate::name_operands::immediate(e, holds, lanes).def());
        }
        let is_own = (is_own || def != named.def())
            && self.survey.uses[def.index()] == 1
            && !self.tail.guarded.contains(&inst);
        let is_free = is_own || crate::schedule_instructions::is_operand(e.program(), inst);
        self.budget = self.budget.checked_sub((!is_free).into())?;
        self.room = self.room.checked_sub(1).filter(|_| e.blocks_of(inst).is_empty())?;
        let operands = crate::dependencies::operands(e.program(), inst);
        let operands = operands.into_iter().map(|operand| self.def(operand, is_own, e));
        let mut operands = operands.collect::<Option<List<_>>>()?.into_iter();
        let mut change = |id: IdMut| match id {
            IdMut::Value(value) => *value = operands.next().map_or(*value, Def::value),
            IdMut::Place(place) if place.def().is_some() => {
                *place = operands.next().map_or(*place, Def::place)
            }
            _ => {}
        };
        let cause = e.cause_of(inst);
        let copy = e.because_of(cause, |b| b.copy(inst, &mut change));
        self.copies.insert(def, copy);
        Some(copy)
    }
}
