mod groups;
mod schedule;

use crate::dependencies::reordered;
use crate::internal::*;
use crate::terms::{Arithmetic, Origin, Term};
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;
use schedule::{Pack, Schedule};

/// Does independent operations of one kind in one instruction, each in its own lanes.
///
/// ```text
/// a = rsq(v.x);  b = dot(p, p);  c = rsq(b);    =>    b = dot(p, p);  ac = rsq(float2(v.x, b));
/// ```
///
/// This is superword-level parallelism (Larsen and Amarasinghe, 2000) for a machine whose swizzles are free. The later
/// operation moves up to the earlier, and takes along the few that it needs. It may even leave a branch, as it
/// then costs nothing. They are only packed if their operands can share registers with no move.
pub fn pack_lanes(machine: Machine) -> Step<Sm5Ssa, Sm5Ssa> {
    step("pack_lanes", machine, false)
}

/// [`pack_lanes`], for just the operations whose operands are already side by side. Those go first, so that a
/// chance partner does not break up the same work on each lane of a vector.
pub fn pack_neighbours(machine: Machine) -> Step<Sm5Ssa, Sm5Ssa> {
    step("pack_neighbours", machine, true)
}

fn step(name: &'static str, machine: Machine, only_neighbours: bool) -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new(name, move |module| {
        let Schedule { packs, blocks, .. } = Schedule::of(&module, machine, only_neighbours);
        if packs.iter().flatten().all(|pack| pack.0.len() == 1) {
            return Ok(module);
        }
        let mut packer = Packer { packs, packed: FxHashMap::default() };
        carry_out(reordered(module, blocks)?, false, &mut packer)
    })
}

struct Packer {
    /// By the first instruction of each. The others are in no block any more.
    packs: Vec<Option<Pack>>,
    /// Where each result of arithmetic now is.
    packed: FxHashMap<Value, Term>,
}

impl Packer {
    fn moved(&self, term: &Term) -> Term {
        match term.value().and_then(|value| self.packed.get(&value)) {
            Some(new) => new.swizzled(&term.lanes).modified(term.modifier),
            None => *term,
        }
    }
}

impl Edit<Sm5Ssa> for Packer {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        let Some(Pack(members)) = self.packs.get_mut(inst.index()).and_then(Option::take) else {
            return e.keep(self, inst);
        };
        let first = &members[0].1;
        let operand = |at: usize| {
            let parts =
                members.iter().map(|member| self.moved(&member.1.operands[at]).traced(e.program()));
            let parts: Vec<_> = parts.collect();
            Term::joined(e, &parts)
        };
        let whole =
            Arithmetic { operands: (0..first.operands.len()).map(operand).collect(), ..*first };
        let (value, mut start) = (whole.emit(e), 0);
        for (old, member) in members {
            let lanes = (start..start + member.lanes() as u32).collect();
            start += member.lanes() as u32;
            let own = Term { origin: Origin::Value(value), lanes, ..Term::of(e.program(), old) };
            let new = own.emit(e, member.scalar);
            e.replace_def(old.def(), new.def());
            self.packed.insert(old, own);
        }
    }
}
