//! Runs the local simplifications in one walk.
//!
//! Each often makes work for another: a folded branch gives a constant, which gives a swizzle.
//! Together, and with all that they emit simplified in its turn, a chain of any length needs no
//! second round.

use crate::number_values::Numbers;
use crate::{
    Structured, TOLERANCE, algebra, fold_branches, fold_casts, fold_constants, fold_swizzles,
    must_be_exact,
};
use nanopass::{Edit, Editor, Step, generic_step};
use nanoshade_ir::prelude::*;

/// One of the simplifications that [`simplify`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simplification {
    /// Computes what only depends on constants.
    FoldConstants,
    /// Sees through swizzles, constructors and casts.
    FoldSwizzles,
    /// Takes the branches whose conditions are known.
    FoldBranches,
    /// Applies the algebraic rules.
    ApplyAlgebra,
    /// Reuses an earlier instruction with the same result.
    NumberValues,
}

use Simplification::*;

impl Simplification {
    /// Each, with its name as a pass.
    pub const ALL: [(Simplification, &str); 5] = [
        (FoldConstants, "fold_constants"),
        (FoldSwizzles, "fold_swizzles"),
        (FoldBranches, "fold_branches"),
        (ApplyAlgebra, "apply_algebra"),
        (NumberValues, "number_values"),
    ];
}

struct Simplifier {
    only: Option<Simplification>,
    is_relaxed: bool,
    numbers: Numbers,
}

/// Every exact simplification.
pub fn simplify<I: Structured>() -> Step<I, I> {
    step("simplify", None, false)
}

/// One simplification alone, so that it can be tested and watched.
pub fn simplify_only<I: Structured>(only: Simplification) -> Step<I, I> {
    step(Simplification::ALL[only as usize].1, Some(only), false)
}

/// [`simplify`], with the inexact algebraic rules too where the shader allows them.
pub fn relax_algebra<I: Structured>() -> Step<I, I> {
    step("relax_algebra", None, true).inexact(TOLERANCE)
}

fn step<I: Structured>(
    name: &'static str,
    only: Option<Simplification>,
    is_relaxed: bool,
) -> Step<I, I> {
    generic_step!(I, name, move |module| {
        let is_relaxed = is_relaxed && !must_be_exact(&module);
        Editor::run(module, &mut Simplifier { only, is_relaxed, numbers: Numbers::default() })
    })
}

impl<I: Structured> Edit<I> for Simplifier {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (only, is_relaxed) = (self.only, self.is_relaxed);
        let runs = |one| only.is_none_or(|only| only == one);
        let is_done = (runs(FoldConstants) && fold_constants::fold(self, inst, e))
            || (runs(FoldSwizzles)
                && (fold_swizzles::fold(self, inst, e) || fold_casts::fold(self, inst, e)))
            || (runs(FoldBranches) && fold_branches::fold(self, inst, e))
            || (runs(ApplyAlgebra) && algebra::apply(self, inst, e, is_relaxed))
            || (runs(NumberValues) && self.numbers.reuse(inst, e));
        if !is_done {
            e.keep(self, inst);
        }
    }

    fn enter(&mut self) {
        self.numbers.enter();
    }

    fn leave(&mut self) {
        self.numbers.leave();
    }
}
