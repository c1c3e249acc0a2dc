use crate::internal::*;
use crate::terms::{Arithmetic, Register, Term};
use nanopass::{Edit, Editor, Step};

/// Runs both sides of a branch of arithmetic, where a `movc` for each result is shorter than the branch.
///
/// ```text
/// if (c) x = pow(a, 2.4); else x = a * b;    =>    x = c ? pow(a, 2.4) : a * b;
/// ```
///
/// Unlike `flatten_branches`, it knows what is an instruction, and that none of them can trap.
pub fn flatten_short_branches() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("flatten_short_branches", |module| Editor::run(module, &mut Flatten))
}

/// The most instructions that may run in vain.
const SHORT: usize = 24;

struct Flatten;

impl Edit<Sm5Ssa> for Flatten {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let Some(branch) = e.op(inst).to::<IfPhi>().cloned() else { return e.keep(self, inst) };
        let sides = [branch.then, branch.otherwise];
        // The rules on instructions decide some conditions that those on operations do not.
        let known = Term::of(e.program(), branch.condition)
            .words()
            .map(|words| sides[usize::from(words[0] == 0)]);
        if let Some(taken) =
            known.filter(|&taken| !e.block(taken).diverges && !has_break(e.program(), inst))
        {
            let results = e.splice(self, taken, &[]);
            return e.replace(inst, &results);
        }
        sides.into_iter().for_each(|side| e.edit_block(self, side));
        if !is_worth_flattening(e.program(), &branch) {
            return e.put(inst);
        }
        let [then, otherwise] = sides.map(|side| e.unnest(side));
        let choose = |(then, otherwise): (Value, Value)| {
            let p = e.program();
            let scalar = p.numeric_of(then).map_or(Scalar::U32, |ty| ty.scalar);
            let condition = Term::of(p, branch.condition).swizzled(&[0; 4][..p.lanes(then).into()]);
            let choice = Arithmetic::new(
                AluOp::Movc,
                [condition, Term::of(p, then), Term::of(p, otherwise)],
            );
            Arithmetic { scalar, ..choice }.emit(e)
        };
        let chosen: Values = then.into_iter().zip(otherwise).map(choose).collect();
        e.replace(inst, &chosen);
    }
}

/// A loop that lost its last `break` would have results that nothing gives.
fn has_break(p: &dyn Program, branch: Inst) -> bool {
    static_flow::search(p, branch, |inst| p.form::<BreakWith>(inst).is_some()).1
}

pub fn is_worth_flattening(p: &dyn Program, branch: &IfPhi) -> bool {
    let sides = [branch.then, branch.otherwise].map(|side| p.block(side));
    let mut insts = sides.iter().flat_map(|side| &side.insts);
    let is_short = insts
        .try_fold(0, |sum, &inst| Some(sum + cost(p, inst)?).filter(|&sum| sum <= SHORT))
        .is_some();
    // The branch takes `if` and `endif`, and a side that does anything takes its moves and perhaps an `else`.
    let moves = sides.map(|side| {
        side.results.iter().filter(|&&value| !Term::of(p, value).is_temporary(p)).count()
    });
    let is_busy =
        |at: usize| moves[at] > 0 || sides[at].insts.iter().any(|&inst| cost(p, inst) != Some(0));
    is_short
        && branch.hint != Some(Hint::Keep)
        && branch.results.iter().all(|&ty| p.numeric(ty).is_some())
        && branch.results.len() <= 2 + usize::from(is_busy(0) && is_busy(1)) + moves[0] + moves[1]
}

/// How many instructions it is, if it may run where the program would have skipped it.
fn cost(p: &dyn Program, inst: Inst) -> Option<usize> {
    let op = p.op(inst);
    if op.to::<Alu>().is_some() || op.to::<Alu5>().is_some() {
        return Some(1);
    }
    let is_operand = op.to::<Pick>().is_some()
        || op.to::<Join>().is_some()
        || op.to::<Immediate>().is_some()
        || op.to::<Undef>().is_some();
    (is_operand || Register::is_always_readable_by(p, inst)).then_some(0)
}
