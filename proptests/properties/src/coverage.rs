//! What a campaign really exercised.

use nanopass::{AnyStep, Program};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// How many programs had each form, and how many each pass changed.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The programs that were examined.
    pub programs: u64,
    /// For each pass, in order, its name and target IR, and how many programs it changed.
    pub passes: Vec<((&'static str, &'static str), u64)>,
    /// For each instruction and variable form of any IR, how many programs had it at some rung.
    pub forms: BTreeMap<&'static str, u64>,
}

/// The forms of a program's variables and instructions, in order, with each result's kind of type.
pub(crate) fn outline(program: &dyn Program) -> Vec<&'static str> {
    let mut names = Vec::with_capacity(2 * program.inst_count());
    let locals = program.functions().flat_map(|(_, function)| &function.locals);
    for variable in program.globals().iter().chain(locals).filter_map(|&var| program.variable(var))
    {
        names.extend(
            [variable.name()].into_iter().chain(program.ty(variable.ty()).map(|ty| ty.name())),
        );
    }
    for (_, function) in program.functions() {
        program.walk(function.body, &mut |inst| {
            names.push(program.op(inst).name());
            names.extend(
                program
                    .results(inst)
                    .filter_map(|def| Some(program.ty(program.type_of(def.value()))?.name())),
            );
        });
    }
    names
}

impl Coverage {
    /// No programs yet, for these passes.
    pub fn of(steps: &[AnyStep]) -> Self {
        let mut coverage = Self::default();
        for step in steps {
            coverage.changed_by(step.name, step.to.name);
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

    pub(crate) fn record(&mut self, changed: &[&AnyStep], forms: &BTreeSet<&'static str>) {
        self.programs += 1;
        changed.iter().for_each(|step| *self.changed_by(step.name, step.to.name) += 1);
        self.forms
            .iter_mut()
            .filter(|(form, _)| forms.contains(*form))
            .for_each(|(_, count)| *count += 1);
    }

    /// Adds another's counts.
    pub fn merge(&mut self, other: &Coverage) {
        self.programs += other.programs;
        other
            .passes
            .iter()
            .for_each(|&((pass, target), count)| *self.changed_by(pass, target) += count);
        other.forms.iter().for_each(|(form, count)| *self.forms.entry(form).or_default() += count);
    }

    /// The passes that changed no program.
    pub fn idle_passes(&self) -> Vec<&'static str> {
        self.passes.iter().filter(|(_, count)| *count == 0).map(|((pass, _), _)| *pass).collect()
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
