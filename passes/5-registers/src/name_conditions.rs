use crate::internal::*;
use crate::terms::{Arithmetic, Term};
use nanopass::{Edit, Editor, Step};

/// Lets a branch, an exit or a discard test a word itself, for zero or for anything else.
///
/// ```text
/// if (x == 0)    =>    if_z x
/// if (!c)        =>    if_z c
/// ```
pub fn name_conditions() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("name_conditions", |module| Editor::run(module, &mut Namer)).tidied()
}

struct Namer;

/// The word that a `bool` only compares with zero, and whether it holds where that is zero.
fn tested(p: &dyn Program, term: &Term) -> Option<(Term, bool)> {
    let made = Arithmetic::of(p, term.maker(p)?)?.swizzled(p, &term.lanes);
    match &made.operands[..] {
        [word] if made.is(AluOp::Not) && word.is_bool => Some((*word, true)),
        [word, zero] | [zero, word]
            if zero.is_all(0) && (made.is(AluOp::Ieq) || made.is(AluOp::Ine)) =>
        {
            Some((*word, made.is(AluOp::Ieq)))
        }
        _ => None,
    }
}

fn named(b: &mut Builder<Sm5Ssa>, condition: Value) -> Value {
    let Some((word, is_zero)) = tested(b.program(), &Term::of(b.program(), condition)) else {
        return condition;
    };
    let value = word.emit(b, if word.is_bool { Scalar::Bool } else { Scalar::U32 });
    b.emit(WordTest { value, is_zero })
}

impl Edit<Sm5Ssa> for Namer {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        e.blocks_of(inst).into_iter().for_each(|block| e.edit_block(self, block));
        let op = e.op(inst);
        if let Some(body) = op.to::<UntilPhi>().map(|form| form.body) {
            let mut results = e.reopen(body);
            results[0] = named(e, results[0]);
            e.close(&results);
        } else if let Some(old) =
            op.to::<IfPhi>().map(|of| of.condition).or(op.to::<DiscardIf>().map(|of| of.condition))
        {
            let new = named(e, old);
            e.change_operands(inst, &mut |id| {
                if let nanopass::IdMut::Value(condition) = id {
                    *condition = new;
                }
            });
        }
        e.put(inst);
    }
}
