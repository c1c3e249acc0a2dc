//! What a campaign really exercised.

use nanopass::{AnyStep, Id, Program, TypeForm, Var};
use rustc_hash::{FxHashSet, FxHasher};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};

/// How many programs had each form, and how many each pass changed.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The programs that were examined.
    pub programs: u64,
    /// For each pass, in order, its name and target IR, and how many programs it changed.
    pub passes: Vec<((&'static str, &'static str), u64)>,
    /// For each instruction and variable form of any IR, how many programs had it at some rung.
    pub forms: BTreeMap<&'static str, u64>,
    /// The form that a pass needs before it has work, if it says.
    subjects: BTreeMap<&'static str, &'static str>,
    /// The passes whose only job is to refuse some programs.
    refusals: BTreeSet<&'static str>,
}

/// The forms of a program's variables and instructions, in order, with each one's kind of type.
/// It leaves out functions that are never called, and the order in which functions are stored.
#[derive(Default)]
pub(crate) struct Outline {
    hasher: FxHasher,
    pub forms: FxHashSet<&'static str>,
}

impl Outline {
    pub fn of(program: &dyn Program) -> Self {
        let mut outline = Self::default();
        outline.add_variables(program, program.globals());
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![program.entry()]);
        while let Some(func) = waiting.pop() {
            outline.add_variables(program, &program.function(func).locals);
            program.walk(program.function(func).body, &mut |inst| {
                let (op, result) = (program.op(inst), program.result(inst, 0));
                op.mnemonic().hash(&mut outline.hasher);
                outline.add(
                    op.name(),
                    result.and_then(|def| program.ty(program.type_of(def.value()))),
                );
                op.visit(&mut |id| match id {
                    Id::Func(callee) if seen.insert(callee) => waiting.push(callee),
                    _ => {}
                });
            });
        }
        outline
    }

    pub fn differs_from(&self, other: &Outline) -> bool {
        self.hasher.finish() != other.hasher.finish()
    }

    fn add_variables(&mut self, program: &dyn Program, variables: &[Var]) {
        for (var, variable) in
            variables.iter().filter_map(|&var| Some((var, program.variable(var)?)))
        {
            nanoshade_ir::qualifiers_of(program, var).map(<[_]>::len).hash(&mut self.hasher);
            self.add(variable.name(), program.ty(variable.ty()));
        }
    }

    fn add(&mut self, form: &'static str, ty: Option<&dyn TypeForm>) {
        (form, ty.map(|ty| ty.name())).hash(&mut self.hasher);
        self.forms.insert(form);
    }
}

impl Coverage {
    /// No programs yet, for these passes.
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a AnyStep>) -> Self {
        let mut coverage = Self::default();
        for step in steps {
            coverage.changed_by(step.name, step.to.name);
            coverage.subjects.extend(step.subject.map(|form| (step.name, form.name)));
            coverage.refusals.extend(step.is_refusal.then_some(step.name));
            let forms =
                [step.from, step.to].into_iter().flat_map(|ir| ir.ops.iter().chain(ir.variables));
            coverage.forms.extend(forms.map(|form| (form.name, 0)));
        }
        coverage
    }

    fn changed_by(&mut self, pass: &'static str, target: &'static str) -> &mut u64 {
        let position =
            self.passes.iter().position(|(key, _)| *key == (pass, target)).unwrap_or_else(|| {
                self.passes.push(((pass, target), 0));
                self.passes.len() - 1
            });
        &mut self.passes[position].1
    }

    pub(crate) fn record(&mut self, changed: &[&AnyStep], forms: &FxHashSet<&'static str>) {
        self.programs += 1;
        // A pass that runs twice in one IR counts once.
        let changed: FxHashSet<_> = changed.iter().map(|step| (step.name, step.to.name)).collect();
        changed.into_iter().for_each(|(pass, target)| *self.changed_by(pass, target) += 1);
        self.forms
            .iter_mut()
            .filter(|(form, _)| forms.contains(*form))
            .for_each(|(_, count)| *count += 1);
    }

    /// Adds another's counts.
    pub fn merge(&mut self, other: &Coverage) {
        self.programs += other.programs;
        self.subjects.extend(&other.subjects);
        self.refusals.extend(&other.refusals);
        other
            .passes
            .iter()
            .for_each(|&((pass, target), count)| *self.changed_by(pass, target) += count);
        other.forms.iter().for_each(|(form, count)| *self.forms.entry(form).or_default() += count);
    }

    /// The passes that changed no program, but for those whose only job is to refuse some, and those
    /// whose subject was in no program.
    pub fn idle_passes(&self) -> Vec<&'static str> {
        let idle = self.passes.iter().filter(|(_, count)| *count == 0).map(|((pass, _), _)| *pass);
        let had_a_chance = |pass: &str| {
            self.subjects.get(pass).is_none_or(|form| self.forms.get(form) != Some(&0))
        };
        idle.filter(|pass| !self.refusals.contains(pass) && had_a_chance(pass)).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Programs that each pass changed, of {}:", self.programs)?;
        self.passes.iter().try_for_each(|((pass, target), count)| {
            writeln!(f, "{count:>9}  {pass} -> {target}")
        })?;
        writeln!(f, "Programs that had each form:")?;
        let cells: Vec<_> =
            self.forms.iter().map(|(form, count)| format!("{count:>9}  {form:<16}")).collect();
        cells.chunks(3).try_for_each(|row| writeln!(f, "{}", row.concat().trim_end()))
    }
}
