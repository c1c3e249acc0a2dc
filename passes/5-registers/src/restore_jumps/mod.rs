mod path;
mod tail;

use crate::internal::*;
use crate::terms::{Term, is_bool};
use nanopass::analysis::NestedEffects;
use nanopass::{Edit, Editor, Step};
use path::{Code, Exits, Fact, Frame, Path, Role};
use tail::{Site, Survey};

/// Gives back to shader models 4 and 5 the `break`s and `return`s that earlier passes made into flags.
///
/// ```text
/// loop { f = i >= n;  if (!f) { h = A;  f = h > 1; }  s = f ? s : s + h; } until (f)
///     =>    loop { if (i >= n) break;  h = A;  if (h > 1) break;  s += h; }
/// ```
///
/// It supposes that a condition holds, and follows the rest of the loop or of the shader. If that then does nothing
/// but write outputs, the path jumps. On the other path the condition is known, so its guards and choices fold.
pub fn restore_jumps() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("restore_jumps", |module: Module<Sm5Ssa>| {
        let p: &dyn Program = &module;
        if !p.may_have::<IfPhi>() && !p.may_have::<UntilPhi>() || p.functions().count() > 1 {
            return Ok(module);
        }
        let mut restorer = Restorer::of(p);
        let module = Editor::run(module, &mut restorer)?;
        if restorer.has_folded {
            nanoshade_optimize::remove_dead_phis().run(module)
        } else {
            Ok(module)
        }
    })
}

struct Restorer {
    survey: Survey,
    path: Path,
    has_folded: bool,
}

impl Edit<Sm5Ssa> for Restorer {
    fn edit(&mut self, inst: Inst, e: &mut Code) {
        if let Some(Alu { op: AluOp::Movc, operands, .. }) = e.op(inst).to()
            && let condition = operands[0].value
            && Term::of(e.program(), condition).is_splat()
        {
            self.try_both(condition, Site::Choice, e);
        }
        self.path.frames.last_mut().and_then(|frame| frame.rest.pop());
        let op = e.op(inst);
        if let Some(branch) = op.to::<IfPhi>() {
            self.edit_branch(inst, branch.clone(), e);
        } else if let Some(form) = op.to::<UntilPhi>() {
            self.edit_loop(inst, form.clone(), e);
        } else if let Some(result) = op.to::<Undef>().and(e.result(inst, 0))
            && is_bool(e.program(), result.value())
        {
            // What was only carried along may come to decide a jump.
            let lanes = e.lanes(result.value());
            let clear = crate::name_operands::immediate(e, false, lanes);
            e.replace(inst, &[clear]);
        } else if let Some(result) = op.to::<Alu>().and(e.result(inst, 0)) {
            self.edit_arithmetic(inst, result.value(), e);
        } else {
            // Nothing is known of the blocks of any other form, and they stay as they are.
            e.keep(&mut Unchanged, inst);
        }
        self.path.is_ahead[inst.index()] = false;
        if let Some(result) = e.form::<Alu>(inst).and(e.result(inst, 0)).map(|def| def.value())
            && self.survey.decides[result.index()]
            && e.lanes(result) == 1
            && is_bool(e.program(), result)
        {
            self.try_both(e.latest(result), Site::Condition, e);
        }
    }
}

/// What is known at the end of a side.
struct Ending {
    facts: Vec<Fact>,
    yields: List<Option<bool>>,
}

struct Unchanged;

impl Edit<Sm5Ssa> for Unchanged {
    fn edit(&mut self, inst: Inst, e: &mut Code) {
        e.keep(self, inst);
    }
}

fn frame(p: &dyn Program, holder: Option<Inst>, role: Role, block: Block) -> Frame {
    let (contents, skipped) = (p.block(block), matches!(role, Role::Body(_)).into());
    let rest = contents.insts.iter().rev().copied().collect();
    Frame { holder, role, rest, results: contents.results[skipped..].into() }
}

/// Emits a branch to a block that jumps.
fn jump_if(condition: Value, holds: bool, jump: Block, e: &mut Code) {
    let empty = e.nested(|_| {});
    let (then, otherwise) = if holds { (jump, empty) } else { (empty, jump) };
    e.emit(IfPhi { condition, results: List::new(), hint: None, then, otherwise });
}

impl Restorer {
    fn of(p: &dyn Program) -> Self {
        let (mut uses, mut decides) = (vec![0; p.def_count()], vec![false; p.def_count()]);
        p.walk_all(&mut |inst| {
            let choice =
                p.form::<Alu>(inst).filter(|alu| matches!(alu.op, AluOp::Movc | AluOp::Not));
            let condition = p.form::<IfPhi>(inst).map(|branch| branch.condition);
            let condition = condition.or(choice.map(|alu| alu.operands[0].value));
            let origin = condition.and_then(|condition| Term::of(p, condition).value());
            origin.into_iter().for_each(|value| decides[value.index()] = true);
            p.op(inst).visit(&mut |id| match id {
                nanopass::Id::Block(block) => p.block(block).results.iter().for_each(|value| {
                    uses[value.index()] += 1;
                    decides[value.index()] = true;
                }),
                _ => id.def().into_iter().for_each(|def| uses[def.index()] += 1),
            })
        });
        // A hull shader goes on to its patch.
        let may_return = p.may_have::<IfPhi>() && p.stage() != Stage::TessControl;
        let mut path = Path::default();
        path.frames.push(frame(p, None, Role::Function, p.function(p.entry()).body));
        path.is_ahead = vec![true; p.inst_count()];
        let survey = Survey { effects: NestedEffects::of(p), uses, decides, may_return };
        Self { survey, path, has_folded: false }
    }

    /// Jumps from here if a condition holds, or if it does not, where either pays.
    fn try_both(&mut self, condition: Value, site: Site, e: &mut Code) {
        if !tail::is_end_near(&self.path) || self.path.truth(e, condition).is_some() {
            return;
        }
        // A loop that ends anyway gains nothing by a new branch.
        let may_break = !self.path.is_leaving_loop(e);
        for holds in [true, false] {
            let mark = self.path.mark();
            self.path.assume(e.program(), condition, holds);
            let jump = tail::exit(&mut self.path, &self.survey, site, may_break, e);
            self.path.forget(mark);
            if let Some(jump) = jump {
                let first = crate::name_operands::pick(e, condition, &[0], None);
                jump_if(first, holds, jump, e);
                self.has_folded = true;
                return self.path.assume(e.program(), condition, !holds);
            }
        }
    }

    fn edit_arithmetic(&mut self, inst: Inst, result: Value, e: &mut Code) {
        let same = match self.path.truth(e, result) {
            Some(holds) => {
                let lanes = e.lanes(result);
                crate::name_operands::immediate(e, holds, lanes)
            }
            None => self.path.resolve(e, result),
        };
        if same == result {
            return e.put(inst);
        }
        self.has_folded = true;
        e.replace(inst, &[same]);
    }

    fn edit_branch(&mut self, inst: Inst, branch: IfPhi, e: &mut Code) {
        let IfPhi { condition, then, otherwise, .. } = branch;
        let results = if let Some(holds) = self.path.truth(e, condition) {
            self.splice(inst, if holds { then } else { otherwise }, e)
        } else if let Some(first) = self.edit_side(inst, (condition, true), then, e) {
            if let Some(second) = self.edit_side(inst, (condition, false), otherwise, e) {
                for (result, (one, other)) in
                    e.results(inst).zip(first.yields.into_iter().zip(second.yields))
                {
                    if let Some(holds) = one.filter(|_| one == other) {
                        self.path.assume(e.program(), result.value(), holds);
                    }
                }
                return e.put(inst);
            }
            jump_if(condition, false, otherwise, e);
            first.facts.into_iter().for_each(|fact| _ = self.path.learn(fact));
            e.unnest(then)
        } else {
            jump_if(condition, true, then, e);
            self.path.assume(e.program(), condition, false);
            self.splice(inst, otherwise, e)
        };
        self.has_folded = true;
        e.replace(inst, &results);
    }

    fn splice(&mut self, branch: Inst, side: Block, e: &mut Code) -> Values {
        self.path.frames.push(frame(e.program(), Some(branch), Role::Side, side));
        let results = e.splice(self, side, &[]);
        self.path.frames.pop();
        results
    }

    /// Gives nothing if the side now jumps.
    fn edit_side(
        &mut self,
        branch: Inst,
        (condition, holds): (Value, bool),
        side: Block,
        e: &mut Code,
    ) -> Option<Ending> {
        let mark = self.path.mark();
        self.path.assume(e.program(), condition, holds);
        self.path.frames.push(frame(e.program(), Some(branch), Role::Side, side));
        e.edit_block(self, side);
        if !e.block(side).diverges
            && let Some(jump) = tail::exit(&mut self.path, &self.survey, Site::Side, true, e)
        {
            e.at_end(side, |b| _ = b.unnest(jump));
        }
        self.path.frames.pop();
        let yields = e.block(side).results.iter().map(|&value| self.path.truth(e, value)).collect();
        Some(Ending { yields, facts: self.path.forget(mark) }).filter(|_| !e.block(side).diverges)
    }

    fn edit_loop(&mut self, inst: Inst, form: UntilPhi, e: &mut Code) {
        let UntilPhi { ref initial, hint, body, continuing } = form;
        let (last, mark) = (e.block(body).results[0], self.path.mark());
        // A round only follows one whose flag for leaving was clear.
        for (param, first, next) in carried(e.program(), &form) {
            if next == Some(last) && self.path.truth(e, first) == Some(false) {
                self.path.assume(e.program(), param, false);
            }
        }
        let is_used = |&(_, def): &(_, nanopass::Def)| self.survey.uses[def.index()] > 0;
        let (wanted, old): (_, List<_>) = e.results(inst).enumerate().filter(is_used).unzip();
        let exits = Exits { last, wanted, breaks: Vec::new(), has_jumps: false };
        self.path.frames.push(frame(e.program(), Some(inst), Role::Body(exits), body));
        e.edit_block(self, body);
        let may_end = |&last: &Value| self.path.truth(e, last) != Some(false);
        let last = e.block(body).results.first().copied().filter(may_end);
        let edited = self.path.frames.pop();
        self.path.forget(mark);
        self.path.frames.push(frame(e.program(), Some(inst), Role::Continuing, continuing));
        e.edit_block(self, continuing);
        self.path.frames.pop();
        let Some(Frame { role: Role::Body(mut exits @ Exits { has_jumps: true, .. }), .. }) =
            edited
        else {
            return e.put(inst);
        };
        let unchanged: Vec<_> =
            carried(e.program(), &form).filter(|of| of.2 == Some(of.0)).collect();
        let yields: Values = e.reopen(body).into_iter().skip(1).collect();
        if let Some(last) = last {
            let values: Values = exits.wanted.iter().map(|&at| yields[at]).collect();
            exits.breaks.push(values.clone());
            let jump = e.nested(|b| b.emit(BreakWith { values }));
            jump_if(last, true, jump, e);
        }
        e.close(&yields);
        let results = old.iter().map(|def| e.type_of(def.value())).collect();
        let new = e.emit(LoopPhi { initial: initial.clone(), results, hint, body, continuing });
        if exits.breaks.is_empty() {
            // It is only left by a `return`, so nothing after it can run.
            return e.emit(Return { values: Values::new() });
        }
        // The flag of a `return` is as it was before the loop, once the paths that set it have left.
        for (at, (old, new)) in old.into_iter().zip(new).enumerate() {
            let is_always = |param| exits.breaks.iter().all(|values| values[at] == param);
            let first = unchanged.iter().find(|of| is_always(of.0));
            e.replace_def(old, first.map_or(new, |of| of.1).def());
        }
    }
}

/// Each parameter of a loop, its first value, and its next one if the body has that already.
fn carried<'a>(
    p: &'a dyn Program,
    form: &'a UntilPhi,
) -> impl Iterator<Item = (Value, Value, Option<Value>)> + 'a {
    let (body, continuing) = (p.block(form.body), p.block(form.continuing));
    let passed: rustc_hash::FxHashMap<_, _> =
        continuing.params.iter().zip(body.results.iter().skip(1)).collect();
    let all = body.params.iter().zip(&form.initial).zip(&continuing.results);
    all.map(move |((&param, &first), next)| (param, first, passed.get(next).map(|&&next| next)))
}
