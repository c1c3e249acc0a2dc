//! Replaces a loop with copies of its body.
//!
//! ```text
//! for (i = 0; i < 2; i++) s += a[i];    =>    s += a[0];  s += a[1];
//! ```
//!
//! A loop with no hint is tried if [`most_rounds`] finds a bound quickly. Rounds are copied and
//! folded one by one, until the exit becomes certain. If a limit comes first, the copies are dropped
//! and the loop stays. So they are when rounds decide nothing. The hint is then left for the driver.

use crate::fold_branches::{jumps_out, only_exit};
use crate::{Structured, algebra, fold_branches, fold_constants, fold_swizzles};
use nanopass::{Edit, Editor, Step, generic_step};
use nanoshade_analyze::most_rounds;
use nanoshade_ir::prelude::*;

/// The most rounds of any loop, and the most instructions that one run of the pass copies.
const ROUND_LIMIT: usize = 256;
const COPY_LIMIT: usize = 500_000;
/// The most rounds in a row that are copied with no sign of an end.
const IDLE_LIMIT: usize = 2;
/// The most instructions in all rounds of a loop that has no hint.
const SMALL: usize = 64;
/// The same for one that has a hint, and whose copies may still `break`. A driver does as well with the hint.
const SMALL_WITH_EXITS: usize = 512;

/// Unrolls small loops, and those that the source asks for. It leaves any other as it is.
pub fn unroll_loops<I: Structured>() -> Step<I, I> {
    generic_step!(I, "unroll_loops", |module| Editor::run(module, &mut Unroller::new(None)))
}

/// Like [`unroll_loops`], and also tries each loop that `is_chosen` picks for a target.
pub fn unroll_chosen_loops<I: Structured>(
    is_chosen: impl Fn(&dyn Program, Inst) -> bool + Send + Sync + 'static,
) -> Step<I, I> {
    generic_step!(I, "unroll_chosen_loops", move |module| {
        if !module.may_have::<LoopPhi>() && !module.may_have::<UntilPhi>() {
            return Ok(module);
        }
        Editor::run(module, &mut Unroller::new(Some(&is_chosen)))
    })
}

/// Removes every loop, for targets that have none. `refuse` is `pass!(RefuseLoops: From => To)`,
/// which only the caller can write, since it needs both IRs by name.
pub fn unroll_all_loops<From: Structured, To: Core>(refuse: Step<From, To>) -> Step<From, To> {
    Step::new("unroll_all_loops", move |module| {
        refuse.run(unroll_chosen_loops(|_, _| true).run(module)?)
    })
    .partial()
}

/// Changes the IR once all loops are unrolled. One that is left is an error at that loop.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseLoops;

impl<To: Core> Rule<UntilPhi, To> for RefuseLoops {
    fn lower(&mut self, _: UntilPhi, b: &mut Lowering<Self, To>) -> Values {
        b.fail(format!(
            "the target has no loops, and this one has no provable bound within the limits of {ROUND_LIMIT} rounds and {COPY_LIMIT} instructions"
        ));
        Values::new()
    }
}

type Choice<'a> = &'a dyn Fn(&dyn Program, Inst) -> bool;

struct Unroller<'a> {
    /// The loops that the target wants unrolled, whatever their hints.
    is_chosen: Option<Choice<'a>>,
    copies_left: usize,
    /// Inside a copy, where folding is what finds the exit.
    is_copying: bool,
    /// Whether any condition has become a constant in this round.
    has_decided: bool,
}

/// What the two kinds of loop have in common.
struct Rounds {
    initial: Values,
    body: Block,
    continuing: Block,
    left: usize,
    size: usize,
    /// How many rounds in a row have decided nothing.
    idle: usize,
}

impl<I: Structured> Edit<I> for Unroller<'_> {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let is_done = self.unroll(inst, e)
            || (self.is_copying || self.is_chosen.is_some())
                && (self.fold_constant(inst, e)
                    || fold_swizzles::fold(self, inst, e)
                    || self.fold_branch(inst, e)
                    || algebra::apply(self, inst, e, false));
        if !is_done {
            e.keep(self, inst);
        }
    }
}

impl<'a> Unroller<'a> {
    fn new(is_chosen: Option<Choice<'a>>) -> Self {
        Self { is_chosen, copies_left: COPY_LIMIT, is_copying: false, has_decided: false }
    }

    fn fold_constant<I: Structured>(&mut self, inst: Inst, e: &mut Editor<I>) -> bool {
        let is_condition = e
            .result(inst, 0)
            .and_then(|def| e.numeric_of(def.value()))
            .is_some_and(|ty| ty.scalar == Scalar::Bool);
        let is_folded = fold_constants::fold(self, inst, e);
        self.has_decided |= is_folded && is_condition;
        is_folded
    }

    fn fold_branch<I: Structured>(&mut self, inst: Inst, e: &mut Editor<I>) -> bool {
        let is_folded = fold_branches::fold(self, inst, e);
        self.has_decided |= is_folded;
        is_folded
    }

    fn plan(&self, p: &dyn Program, inst: Inst) -> Option<Rounds> {
        let (initial, hint, body, continuing) =
            match (p.op(inst).to::<LoopPhi>(), p.op(inst).to::<UntilPhi>()) {
                (Some(of), _) => (&of.initial, of.hint, of.body, of.continuing),
                (_, of) => of.map(|of| (&of.initial, of.hint, of.body, of.continuing))?,
            };
        let is_asked = hint == Some(Hint::Flatten)
            || self.is_chosen.is_some_and(|is_chosen| is_chosen(p, inst));
        if !is_asked && (hint.is_some() || most_rounds(p, inst, 2 * SMALL).is_none()) {
            return None;
        }
        if self.is_chosen.is_none() && has_specialized_test(p, body) {
            return None;
        }
        let (mut size, mut small) = (1, SMALL);
        for block in [body, continuing] {
            p.walk(block, &mut |inst| {
                size += 1;
                // Each copy must set all the outputs again, so little of it folds away.
                if p.op(inst).to::<EmitVertex>().is_some() {
                    small = SMALL / 2;
                }
            });
        }
        // A `continue` would need somewhere to land between the copies.
        let continues = p.block(body).insts.iter().any(|&inst| jumps_out(p, inst, false));
        let left = if is_asked { ROUND_LIMIT } else { small / size };
        (!continues).then(|| Rounds {
            initial: initial.clone(),
            body,
            continuing,
            left: left + 1,
            size,
            idle: 0,
        })
    }

    fn unroll<I: Structured>(&mut self, inst: Inst, e: &mut Editor<I>) -> bool {
        let Some(mut rounds) = self.plan(e.program(), inst) else { return false };
        let (has_jumps, was_copying) =
            (e.op(inst).to::<LoopPhi>().is_some(), std::mem::replace(&mut self.is_copying, true));
        let had_decided = std::mem::take(&mut self.has_decided);
        e.open(&[]);
        let results = if has_jumps {
            self.copy_until_break(&mut rounds, e)
        } else {
            self.copy_until_exit(&mut rounds, e)
        };
        let copies = e.close(results.as_deref().unwrap_or_default());
        (self.is_copying, self.has_decided) = (was_copying, had_decided);
        if results.is_none() {
            return false;
        }
        let results = match only_exit(e.program(), copies) {
            _ if !has_jumps => e.unnest(copies),
            Some(results) => {
                e.pop(copies);
                e.unnest(copies);
                results
            }
            // Breaks that depend on the run still need a loop to leave, though it runs only once.
            None => {
                let continuing = e.nested(|_| {});
                e.emit_changed(inst, |op| {
                    if let Some(form) = op.to_mut::<LoopPhi>() {
                        (form.initial, form.hint, form.body, form.continuing) =
                            (Values::new(), None, copies, continuing);
                    }
                })
            }
        };
        e.replace(inst, &results);
        true
    }

    fn copy<I: Structured>(
        &mut self,
        block: Block,
        arguments: &[Value],
        e: &mut Editor<I>,
    ) -> Values {
        let copy = e.duplicate(block);
        e.splice(self, copy, arguments)
    }

    fn next_round<I: Structured>(
        &mut self,
        rounds: &mut Rounds,
        arguments: &[Value],
        e: &mut Editor<I>,
    ) -> Option<Values> {
        rounds.idle = if std::mem::take(&mut self.has_decided) { 0 } else { rounds.idle + 1 };
        // A flag may take a round or two to become a constant with nothing folded.
        if rounds.idle > IDLE_LIMIT {
            return None;
        }
        rounds.left = rounds.left.checked_sub(1)?;
        self.copies_left = self.copies_left.checked_sub(rounds.size)?;
        Some(self.copy(rounds.body, arguments, e)).filter(|_| e.error().is_none())
    }

    fn copy_until_break<I: Structured>(
        &mut self,
        rounds: &mut Rounds,
        e: &mut Editor<I>,
    ) -> Option<Values> {
        let mut carried = rounds.initial.clone();
        loop {
            let start = e.block(e.current()).insts.len();
            let yielded = self.next_round(rounds, &carried, e)?;
            if e.has_diverged() {
                return Some(Values::new());
            }
            let may_break = e.block(e.current()).insts[start..]
                .iter()
                .any(|&inst| jumps_out(e.program(), inst, true));
            if may_break && self.is_chosen.is_none() {
                rounds.left = rounds.left.min(SMALL_WITH_EXITS / rounds.size);
            }
            carried = self.copy(rounds.continuing, &yielded, e);
        }
    }

    /// A round whose exit depends on the run puts all later rounds in its `else`.
    fn copy_until_exit<I: Structured>(
        &mut self,
        rounds: &mut Rounds,
        e: &mut Editor<I>,
    ) -> Option<Values> {
        let (mut carried, mut undecided) = (rounds.initial.clone(), Vec::new());
        let mut results = loop {
            let Some(mut values) = self.next_round(rounds, &carried, e) else { break None };
            let exit = values.remove(0);
            match e.literal(exit) {
                Some(Literal::Bool(true)) => break Some(values),
                Some(_) => {}
                None => {
                    undecided.push((exit, values.clone()));
                    e.open(&[]);
                    let no = e.constant(false);
                    values.iter_mut().filter(|value| **value == exit).for_each(|value| *value = no);
                }
            }
            carried = self.copy(rounds.continuing, &values, e);
        };
        for (condition, values) in undecided.into_iter().rev() {
            let otherwise = e.close(results.as_deref().unwrap_or_default());
            e.open(&[]);
            let (then, types) = (e.close(&values), e.types_of(&values));
            results = results
                .map(|_| e.emit(IfPhi { condition, results: types, hint: None, then, otherwise }));
        }
        results
    }
}

/// Whether a loop starts by comparing with a specialisation constant, so that only the driver knows its rounds.
fn has_specialized_test(p: &dyn Program, body: Block) -> bool {
    let first =
        p.block(body).insts.iter().find_map(|&inst| Some((inst, p.op(inst).to::<IfPhi>()?)));
    let test = first
        .filter(|&(inst, _)| jumps_out(p, inst, true))
        .and_then(|(_, branch)| p.made_by::<Math>(branch.condition));
    let is_specialized =
        |&operand: &Value| Spec::of(p, operand).is_some() && p.known(operand).is_none();
    test.is_some_and(|test| test.operands.iter().any(is_specialized))
}
