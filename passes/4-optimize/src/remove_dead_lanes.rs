use crate::Structured;
use nanopass::{Edit, Editor, Id, Step, generic_step};
use nanoshade_ir::prelude::*;

/// Cuts off what only computes lanes that nothing uses, so that dead-code removal can take it.
///
/// ```text
/// (vec4(a, f(b)) * c).xyz    =>    (vec4(a, undef) * c).xyz
/// ```
pub fn remove_dead_lanes<I: Structured>() -> Step<I, I> {
    generic_step!(I, "remove_dead_lanes", |module| {
        let mut used = UsedLanes::in_program(&module);
        Editor::run(module, &mut used)
    })
}

const ALL: u8 = 0xf;

/// A mask for each value.
pub struct UsedLanes(Vec<u8>);

fn mask(lanes: impl IntoIterator<Item = u8>) -> u8 {
    lanes.into_iter().fold(0, |mask, lane| mask | 1 << lane)
}

/// Each part of a vector, with the lanes of it that `used` covers.
fn parts_used<'a>(
    p: &'a dyn Program,
    parts: &'a [Value],
    mut used: u8,
) -> impl Iterator<Item = (Value, u8)> + 'a {
    parts.iter().map(move |&part| {
        let own = used & mask(0..p.lanes(part));
        used >>= p.lanes(part);
        (part, own)
    })
}

impl UsedLanes {
    pub fn in_program(p: &dyn Program) -> Self {
        let mut used = Self(vec![0; p.def_count()]);
        p.functions().for_each(|(_, function)| used.find(p, function.body));
        used
    }

    /// Whether each lane of an instruction's result depends only on that lane of its operands.
    pub fn is_lane_wise(p: &dyn Program, inst: Inst) -> bool {
        let op = p.op(inst);
        op.to::<Math>().is_some_and(|math| math.op.is_lane_wise())
            || op.to::<Select>().is_some()
            || op.to::<Derivative>().is_some()
            || op.to::<Convert>().is_some()
            || op.to::<Bitcast>().is_some()
    }

    pub fn of(&self, p: &dyn Program, inst: Inst) -> u8 {
        p.result(inst, 0).and_then(|def| self.0.get(def.index()).copied()).unwrap_or(ALL)
    }

    fn find(&mut self, p: &dyn Program, block: Block) {
        p.block(block).results.iter().for_each(|value| self.0[value.index()] = ALL);
        for &inst in p.block(block).insts.iter().rev() {
            let (op, used) = (p.op(inst), self.of(p, inst));
            let lanes = || (0..4u8).filter(move |lane| used >> lane & 1 == 1);
            let mut need = |value: Value, lanes| self.0[value.index()] |= lanes;
            if let Some(Swizzle { vector, lanes: picked }) = op.to() {
                need(
                    *vector,
                    mask(lanes().filter_map(|lane| picked.get(usize::from(lane)).copied())),
                );
            } else if let Some(&Extract { value, index }) =
                op.to().filter(|of: &&Extract| p.lanes(of.value) > 0)
            {
                need(value, (used & 1) << index);
            } else if let Some(Insert { vector, lanes: written, value }) = op.to() {
                need(*vector, used & !mask(written.iter().copied()));
                need(
                    *value,
                    mask(
                        (0..)
                            .zip(written)
                            .filter(|&(_, lane)| used >> lane & 1 == 1)
                            .map(|(at, _)| at),
                    ),
                );
            } else if let Some(Construct { parts, .. }) =
                op.to().filter(|of: &&Construct| p.numeric(of.ty).is_some())
            {
                parts_used(p, parts, used).for_each(|(part, lanes)| need(part, lanes));
            } else {
                let is_lane_wise = Self::is_lane_wise(p, inst);
                op.visit(&mut |id| match id {
                    Id::Value(value) => {
                        self.0[value.index()] |=
                            if is_lane_wise && p.lanes(value) > 1 { used } else { ALL }
                    }
                    Id::Block(inner) => self.find(p, inner),
                    _ => {}
                });
            }
        }
    }
}

impl<I: Structured> Edit<I> for UsedLanes {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let used = self.of(e.program(), inst);
        if let Some(Insert { vector, lanes, .. }) = e.op(inst).to().cloned()
            && used & mask(lanes) == 0
        {
            e.replace(inst, &[vector]);
        } else if let Some(Construct { ty, mut parts }) = e.op(inst).to().cloned()
            && let Some(dead) = dead_parts(e.program(), ty, &parts, used)
        {
            for part in parts.iter_mut().filter(|part| dead.contains(part)) {
                let ty = e.type_of(*part);
                *part = e.emit(Undef { ty });
            }
            let vector = e.emit(Construct { ty, parts });
            e.replace(inst, &[vector]);
        } else {
            e.keep(self, inst);
        }
    }
}

/// The parts of a used vector that cost something and are in no used lane, if there are any.
fn dead_parts(p: &dyn Program, ty: TypeId, parts: &[Value], used: u8) -> Option<Values> {
    p.numeric(ty).filter(|_| used != 0)?;
    let is_free = |part| p.literal(part).is_some() || p.made_by::<Undef>(part).is_some();
    let is_used =
        |part| parts_used(p, parts, used).any(|(other, lanes)| other == part && lanes != 0);
    let dead: Values =
        parts.iter().copied().filter(|&part| !is_free(part) && !is_used(part)).collect();
    (!dead.is_empty()).then_some(dead)
}
