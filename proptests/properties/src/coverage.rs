//! What a campaign really exercised.

use nanopass::{AnyStep, Program, Var};
use nanoshade_ir::{Math, Op, Query, Scalar, Stage, called};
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
    /// For each form of any IR, each operation, each stage and each scalar that is no word, how many programs had it at some rung.
    pub forms: BTreeMap<&'static str, u64>,
    /// The form that a pass needs before it has work, if it says.
    subjects: BTreeMap<&'static str, &'static str>,
    /// The passes whose only job is to refuse some programs.
    refusals: BTreeSet<&'static str>,
}

/// A hash of the forms of a program's variables and instructions, in order.
/// It leaves out functions that are never called, and the order in which functions are stored.
#[derive(PartialEq)]
pub(crate) struct Outline(u64);

impl Outline {
    pub fn of(program: &dyn Program) -> Self {
        let mut hasher = FxHasher::default();
        let add_variables = |variables: &[Var], hasher: &mut FxHasher| {
            for (var, variable) in
                variables.iter().filter_map(|&var| Some((var, program.variable(var)?)))
            {
                let qualifiers = nanoshade_ir::qualifiers_of(program, var).map(<[_]>::len);
                (
                    qualifiers,
                    variable.name().as_ptr(),
                    program.ty(variable.ty()).map(|ty| ty.name().as_ptr()),
                )
                    .hash(hasher);
            }
        };
        add_variables(program.globals(), &mut hasher);
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![program.entry()]);
        while let Some(func) = waiting.pop() {
            add_variables(&program.function(func).locals, &mut hasher);
            program.walk(program.function(func).body, &mut |inst| {
                let op = program.op(inst);
                (op.name().as_ptr(), op.to::<Math>().map(|math| math.op)).hash(&mut hasher);
                let callee = called(program, inst).map(|(callee, _)| callee);
                waiting.extend(callee.filter(|&callee| seen.insert(callee)));
            });
        }
        Self(hasher.finish())
    }
}

/// The names of a program's forms.
pub(crate) fn forms(program: &dyn Program) -> impl Iterator<Item = &'static str> {
    program.forms().into_iter().map(|form| form.name)
}

/// The scalars that are counted, with their names.
const SCALARS: [(Scalar, &str); 9] = {
    use Scalar::*;
    [
        (F64, "F64"),
        (F16, "F16"),
        (Bf16, "Bf16"),
        (I8, "I8"),
        (U8, "U8"),
        (I16, "I16"),
        (U16, "U16"),
        (I64, "I64"),
        (U64, "U64"),
    ]
};

/// Those, with its stage, its operations, and the [`SCALARS`] that it computes with.
pub(crate) fn names(program: &dyn Program) -> FxHashSet<&'static str> {
    let mut names: FxHashSet<_> =
        forms(program).chain([Stage::EXTENSIONS[program.stage() as usize].1]).collect();
    program.walk_all(&mut |inst| {
        if let Some(Math { op, operands }) = program.op(inst).to() {
            let own = program.numeric_of(operands[0]).map(|ty| ty.scalar);
            let counted = SCALARS.iter().find(|(scalar, _)| Some(*scalar) == own);
            names.extend([op.name()].into_iter().chain(counted.map(|(_, name)| *name)));
        }
    });
    names
}

impl Coverage {
    /// No programs yet, for these passes.
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a AnyStep>) -> Self {
        let mut coverage = Self::default();
        let names = Op::ALL
            .iter()
            .map(|op| op.name())
            .chain(Stage::EXTENSIONS.map(|(_, name)| name))
            .chain(SCALARS.map(|(_, name)| name));
        coverage.forms.extend(names.map(|name| (name, 0)));
        for step in steps {
            coverage.changed_by(step.name, step.to.name);
            coverage.subjects.extend(step.subject.map(|form| (step.name, form.name)));
            coverage.refusals.extend(step.is_refusal.then_some(step.name));
            let forms = [step.from, step.to].into_iter().flat_map(|ir| ir.forms());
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

    /// Whether a pass should change some program, and has not yet.
    pub(crate) fn awaits(&self, step: &AnyStep) -> bool {
        !step.is_refusal && self.is_idle(step.name)
    }

    fn is_idle(&self, pass: &str) -> bool {
        self.passes.iter().all(|&((name, _), count)| name != pass || count == 0)
    }

    /// The forms that were in no program.
    pub fn absent_forms(&self) -> Vec<&'static str> {
        self.forms.iter().filter(|(_, count)| **count == 0).map(|(form, _)| *form).collect()
    }

    /// The passes that changed no program, but for those whose only job is to refuse some, and those
    /// whose subject was in no program.
    pub fn idle_passes(&self) -> Vec<&'static str> {
        let idle = self.passes.iter().map(|((pass, _), _)| *pass).filter(|pass| self.is_idle(pass));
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
