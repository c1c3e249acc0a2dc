use crate::Structured;
use crate::remove_dead_lanes::UsedLanes;
use nanopass::{Edit, Editor, IdMut, Step, generic_step};
use nanoshade_ir::prelude::*;

/// Does each operation that works lane by lane on just the lanes that are used.
///
/// ```text
/// pow(a, b).z    =>    pow(a.z, b.z)
/// ```
///
/// On a target with registers a swizzle is free, and each lane may cost a component or an instruction.
pub fn narrow_vectors<I: Structured>() -> Step<I, I> {
    generic_step!(I, "narrow_vectors", |module| {
        let mut narrower = Narrower(UsedLanes::in_program(&module));
        Editor::run(module, &mut narrower)
    })
}

struct Narrower(UsedLanes);

impl<I: Structured> Edit<I> for Narrower {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (p, used) = (e.program(), self.0.of(e.program(), inst));
        let count = p.result(inst, 0).map_or(0, |def| p.lanes(def.value()));
        let kept: List<u8> = (0..count).filter(|lane| used >> lane & 1 == 1).collect();
        if !UsedLanes::is_lane_wise(p, inst) || kept.is_empty() || kept.len() == usize::from(count)
        {
            return e.keep(self, inst);
        }
        let mut operands = Values::new();
        p.op(inst).visit(&mut |id| operands.extend(id.def().map(|def| def.value())));
        let narrow =
            |operand| if e.lanes(operand) > 1 { e.swizzle(operand, &kept) } else { operand };
        let mut operands = operands.into_iter().map(narrow).collect::<Values>().into_iter();
        let narrowed = e.copy(inst, &mut |id| {
            if let IdMut::Value(value) = id {
                *value = operands.next().unwrap_or(*value);
            }
        });
        let position = |lane| kept.iter().position(|&kept| kept == lane).unwrap_or(0) as u8;
        let widened = e.swizzle(narrowed.value(), &(0..count).map(position).collect::<List<_>>());
        e.replace(inst, &[widened]);
    }
}
