use crate::{Structured, may_speculate, pure_value};
use nanopass::{Edit, Editor, Step, generic_step};
use nanoshade_ir::memory::components;
use nanoshade_ir::prelude::*;

/// Runs both sides of a small `if`, and selects its results.
///
/// ```text
/// if (c) x = a + 1; else x = b;    =>    x = select(c, a + 1, b);
/// ```
///
/// Both sides must be safe to run anyway. A hint lifts the limit on their size, or keeps the branch.
pub fn flatten_branches<I: Structured>() -> Step<I, I> {
    generic_step!(I, "flatten_branches", |module| Editor::run(module, &mut Flatten))
}

/// The most instructions and results that are flattened with no hint.
const SMALL: usize = 8;

struct Flatten;

impl<I: Structured> Edit<I> for Flatten {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some(IfPhi { condition, results, hint, then, otherwise }) = e.op(inst).to().cloned()
        else {
            return e.keep(self, inst);
        };
        [then, otherwise].into_iter().for_each(|side| e.edit_block(self, side));
        let p = e.program();
        let mut insts = p.block(then).insts.iter().chain(&p.block(otherwise).insts);
        let is_flattened = hint != Some(Hint::Keep)
            && results.iter().all(|&ty| p.numeric(ty).is_some())
            && insts
                .try_fold(results.len(), |sum, &inst| {
                    Some(sum + cost(p, inst)?).filter(|&sum| hint.is_some() || sum <= SMALL)
                })
                .is_some();
        if !is_flattened {
            return e.put(inst);
        }
        let [then, otherwise] = [then, otherwise].map(|side| e.unnest(side));
        let chosen: Values = then
            .into_iter()
            .zip(otherwise)
            .map(|(then, otherwise)| e.select(condition, then, otherwise))
            .collect();
        e.replace(inst, &chosen);
    }
}

/// What it costs to run an instruction whose result is not wanted, if that is safe.
fn cost(p: &dyn Program, inst: Inst) -> Option<usize> {
    if let Some(value) = pure_value(p, inst).filter(|_| may_speculate(p, inst)) {
        return Some(usize::from(p.known(value).is_none() && p.made_by::<Undef>(value).is_none()));
    }
    match (p.op(inst).to::<Load>(), p.result(inst, 0)) {
        (Some(&Load { place }), _) => is_always_readable(p, place).then_some(1),
        (_, Some(def)) if p.is_place(def) => is_always_readable(p, def.place()).then_some(0),
        _ => None,
    }
}

/// Whether a place is in bounds and free of races, whatever the branch was guarding. A storage
/// buffer may be shorter than its type, and a descriptor may be unbound where it is not used.
fn is_always_readable(p: &dyn Program, place: Place) -> bool {
    if let Some(buffer) = place.as_var().and_then(|var| p.variable_as::<Buffer>(var)) {
        return !matches!(buffer.kind, BufferKind::Storage(_)) && buffer.contents(p) == buffer.ty;
    }
    match place.def().and_then(|def| p.op(p.definition(def)?).to::<MemberOf>()) {
        Some(member) => is_always_readable(p, *member.base),
        None => !p.is_shared(place) && components(p, place).is_some(),
    }
}
