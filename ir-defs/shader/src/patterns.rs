//! What the last rungs before SPIR-V forbid, and no one form shows.

use crate::internal::*;

patterns! {
    /// The texel offset of a sample that is neither a constant nor a specialisation constant.
    ComputedOffset: |p| p.may_have::<Sample>().then(|| p.find(|inst| has_computed_offset(p, inst))).flatten();
    /// An image or a sampler that goes through a phi or a `NonUniform`, or that is used after other
    /// control flow than it was made in.
    StrayHandle: first_stray_handle;
    /// A recursive call, or one of a function that takes an image or memory other than a local, or whose code belongs in the entry function.
    UnpassableCall: crate::passing::first_unpassable_call;
    /// A call that passes a place.
    ReferenceArgument: |p| {
        let is_possible = p.functions().any(|(_, function)| !function.references.is_empty());
        is_possible.then(|| p.find(|inst| p.op(inst).to::<Call>().is_some_and(|call| !call.references.is_empty())))?
    };
}

/// Whether an instruction is a [`ComputedOffset`].
pub fn has_computed_offset(p: &dyn Program, inst: Inst) -> bool {
    p.op(inst).to::<Sample>().and_then(|sample| sample.offset).is_some_and(|offset| {
        let lanes =
            p.made_by::<Construct>(offset).map_or(std::slice::from_ref(&offset), |of| &of.parts);
        p.known(offset).is_none() && lanes.iter().any(|&lane| Spec::of(p, lane).is_none())
    })
}

fn first_stray_handle(p: &dyn Program) -> Option<Inst> {
    let is_handle: Vec<_> =
        (0..p.type_count()).map(|ty| p.is_opaque(TypeId::from_index(ty))).collect();
    if !is_handle.contains(&true) {
        return None;
    }
    let mut search = Search { p, is_handle, runs: vec![0; p.def_count()], run: 0 };
    p.functions().find_map(|(_, function)| search.block(function.body))
}

/// A run is some instructions in a row, with no control flow between them.
struct Search<'a> {
    p: &'a dyn Program,
    /// For each type.
    is_handle: Vec<bool>,
    /// The run that each handle is made in.
    runs: Vec<u32>,
    run: u32,
}

impl Search<'_> {
    fn is_handle(&self, value: Value) -> bool {
        self.is_handle[self.p.type_of(value).index()]
    }

    fn block(&mut self, block: Block) -> Option<Inst> {
        let p = self.p;
        self.run += 1;
        for &inst in &p.block(block).insts {
            let (op, blocks, mut is_stray) = (p.op(inst), p.blocks_of(inst), false);
            op.visit(&mut |id| {
                is_stray |= matches!(id, Id::Value(value) if self.is_handle(value) && self.runs[value.index()] != self.run)
            });
            for def in p.results(inst).filter(|&def| !p.is_place(def)) {
                if self.is_handle(def.value()) {
                    is_stray |= !blocks.is_empty()
                        || op.to::<Undef>().is_some()
                        || op.to::<NonUniform>().is_some();
                    self.runs[def.index()] = self.run;
                }
            }
            if is_stray
                || blocks
                    .iter()
                    .flat_map(|&inner| &p.block(inner).params)
                    .any(|&of| self.is_handle(of))
            {
                return Some(inst);
            }
            if let Some(found) = blocks.iter().find_map(|&inner| self.block(inner)) {
                return Some(found);
            }
            self.run += u32::from(!blocks.is_empty());
        }
        None
    }
}
