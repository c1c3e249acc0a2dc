use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use nanoshade_analyze::most_rounds;
use nanoshade_register_ir::static_flow::{count, flag, has_gradient, search};

/// Runs both sides of each `if` that a profile of Direct3D 9 cannot keep, and selects its results.
///
/// ```text
/// if (c) { x = tex2D(s, 2 * t);  discard; }    =>    x = c ? tex2D(s, 2 * t) : x;  if (c) discard;
/// ```
///
/// `ps_2_0` keeps none, and `vs_2_0` those on a `bool` uniform. `vs_2_a` and shader model 3 keep any that is not
/// nested too deeply and takes no gradient. An `if` that only discards is one instruction.
///
/// A loop that stays has the hint [`Hint::Keep`] just if nothing bounds its rounds, and then needs
/// more than one of the machine's loops.
pub fn flatten_for_profile(profile: Profile) -> Step<FixedIndicesSsa, ProfileFlow> {
    let flatten =
        move |module| Editor::run(module, &mut Flatten { profile, taken: None, depth: 0 });
    Step::new("flatten_for_profile", flatten).partial().establishing()
}

struct Flatten {
    profile: Profile,
    /// Whether the instruction being edited would have run. `None` outside what is flattened.
    taken: Option<Value>,
    depth: u32,
}

impl Edit<FixedIndicesSsa> for Flatten {
    fn edit(&mut self, inst: Inst, e: &mut Editor<FixedIndicesSsa>) {
        let (p, op) = (e.program(), e.op(inst));
        if let Some(branch) = op.to::<IfPhi>().filter(|branch| self.must_go(p, inst, branch)) {
            self.flatten(inst, branch.clone(), e);
        } else if let Some(form) = op.to::<UntilPhi>() {
            let is_static = count(p, form).is_some();
            self.keep_loop(inst, is_static, e);
        } else if let Some(taken) = self.taken {
            self.run_anyway(inst, taken, e);
        } else {
            e.keep(self, inst);
        }
    }

    fn enter(&mut self) {
        self.depth += 1;
    }

    fn leave(&mut self) {
        self.depth -= 1;
    }
}

impl Flatten {
    fn must_go(&self, p: &dyn Program, inst: Inst, branch: &IfPhi) -> bool {
        // The exit of a loop takes a level too.
        let is_too_deep = self.depth >= Profile::NESTING;
        match self.profile {
            _ if self.taken.is_some() => true,
            _ if only_discards(p, inst) => false,
            profile if profile.is_ps_2() => true,
            _ if is_too_deep || branch.hint == Some(Hint::Flatten) => true,
            _ if flag(p, branch.condition).is_some() => false,
            profile if !profile.has_dynamic_flow() => true,
            _ => search(p, inst, |inner| has_gradient(p, inner)).1,
        }
    }

    fn flatten(&mut self, inst: Inst, branch: IfPhi, e: &mut Editor<FixedIndicesSsa>) {
        let IfPhi { condition, results, then, otherwise, .. } = branch;
        if results.iter().any(|&ty| e.numeric(ty).is_none()) {
            return e.fail("Direct3D must know at compile time which texture or sampler is meant");
        }
        let (outer, never, fails) = (self.taken, e.constant(false), e.math(Op::Not, &[condition]));
        let [then, otherwise] = [(then, condition), (otherwise, fails)].map(|(side, holds)| {
            self.taken = Some(outer.map_or(holds, |outer| e.select(outer, holds, never)));
            e.splice(self, side, &[])
        });
        self.taken = outer;
        let chosen =
            then.into_iter().zip(otherwise).map(|(one, other)| e.select(condition, one, other));
        let chosen: Values = chosen.collect();
        e.replace(inst, &chosen);
    }

    /// A loop that might not end where it was never meant to run gets a branch of its own.
    fn keep_loop(&mut self, inst: Inst, is_static: bool, e: &mut Editor<FixedIndicesSsa>) {
        let steps = search(e.program(), inst, |_| false).0.saturating_mul(2048).min(1 << 20);
        let entries = most_rounds(e.program(), inst, steps);
        let rounds = entries.map_or(0, |entries| entries - 1);
        // Unless the machine counts, the last test takes a round of its own.
        let limit = Profile::ROUNDS as usize - usize::from(!is_static);
        if rounds > limit {
            return e
                .fail(format!("this loop has up to {rounds} rounds, and the limit is {limit}"));
        }
        let hint = (!is_static && entries.is_none()).then_some(Hint::Keep);
        let Some(condition) = self.taken.filter(|_| !is_static) else {
            let made = keep_with_hint(self, inst, hint, e);
            return e.replace(inst, &made);
        };
        e.open(&[]);
        self.taken = None;
        let made = keep_with_hint(self, inst, hint, e);
        self.taken = Some(condition);
        close_as_guard(inst, &made, condition, e);
    }

    fn run_anyway(&mut self, inst: Inst, taken: Value, e: &mut Editor<FixedIndicesSsa>) {
        let op = e.op(inst);
        if op.to::<Discard>().is_some() {
            let (then, otherwise) = (e.nested(|b| b.emit(Discard)), e.nested(|_| {}));
            e.emit(IfPhi { condition: taken, results: List::new(), hint: None, then, otherwise });
        } else if op.effects().is_observable() {
            let message =
                format!("{} cannot do this `{}` inside a branch", self.profile, op.mnemonic());
            e.fail(message);
        } else if let Some(&ElementOf { base, index }) = op.to()
            && e.literal(index).is_none()
        {
            // Only the branch may have kept the index in bounds.
            let is_signed = e.numeric_of(index) == Some(Scalar::I32.times(1));
            let first = if is_signed { e.constant(0) } else { e.constant(0u32) };
            let index = e.select(taken, index, first);
            let (new, old) = (e.emit(ElementOf { base, index }).def(), e.result(inst, 0));
            old.zip(new).into_iter().for_each(|(old, new)| e.replace_def(old, new));
        } else {
            e.put(inst);
        }
    }
}
