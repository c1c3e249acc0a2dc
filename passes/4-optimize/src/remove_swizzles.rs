use crate::Structured;
use nanopass::{Edit, Editor, Step, generic_step};
use nanoshade_analyze::Uses;
use nanoshade_ir::memory::is_constant;
use nanoshade_ir::prelude::*;

/// Does without a swizzle where the instruction beside it can choose lanes itself.
///
/// ```text
/// vec4(c.rgb, a)       =>    insert(c, w, a)
/// load(u.size).y       =>    load_component(u.size, 1)
/// ```
///
/// In SPIR-V a swizzle is an instruction. It comes after `fold_swizzles`, which prefers the forms on the left.
pub fn remove_swizzles<I: Structured + Has<LoadComponent>>() -> Step<I, I> {
    generic_step!(I, "remove_swizzles", |module| {
        let mut remover = Remover(Uses::of(&module));
        Editor::run(module, &mut remover)
    })
}

struct Remover(Uses);

impl<I: Structured + Has<LoadComponent>> Edit<I> for Remover {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (p, op) = (e.program(), e.op(inst));
        let shorter = if let Some(insert) = op.to().and_then(|construct| as_insert(p, construct)) {
            e.emit(insert)
        } else if let Some(&Extract { value, index }) = op.to()
            && let Some(&Load { place: vector }) = p.made_by(value)
            // A whole variable is loaded with no access chain, so there is nothing to gain.
            && p.lanes(value) > 1 && vector.as_var().is_none() && is_constant(p, vector)
            && self.0.users(value.def()).len() == 1
        {
            let lane = e.constant(index);
            e.emit(LoadComponent { vector, lane })
        } else {
            return e.keep(self, inst);
        };
        e.replace(inst, &[shorter]);
    }
}

/// A vector of two parts as an insert of one, if the other only holds lanes of a like vector where that has them.
fn as_insert(p: &dyn Program, Construct { ty, parts }: &Construct) -> Option<Insert> {
    let (&[first, second], count) = (&parts[..], p.numeric(*ty)?.lanes) else { return None };
    let (front, back) = (0..p.lanes(first), p.lanes(first)..count);
    [(first, front.clone(), second, back.clone()), (second, back, first, front)]
        .into_iter()
        .find_map(|(kept, at, value, lanes)| {
            let vector = match (p.made_by::<Swizzle>(kept), p.made_by::<Extract>(kept)) {
                (Some(swizzle), _) => {
                    swizzle.lanes.iter().copied().eq(at).then_some(swizzle.vector)
                }
                (_, extract) => {
                    extract.filter(|of| at.map(u32::from).eq([of.index])).map(|of| of.value)
                }
            };
            Some(Insert {
                vector: vector.filter(|&vector| p.type_of(vector) == *ty)?,
                lanes: lanes.collect(),
                value,
            })
        })
}
