//! Which locals can be promoted, and which instructions need phis for them.
//!
//! Two walks find both, with no set of live variables, so the time is linear in the phis made.

use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many inputs the phis of a variable may have: this many, and so many more for each access.
const PHI_INPUTS: [u32; 2] = [256, 16];

/// All ids are the source's.
#[derive(Default)]
pub struct Lifetimes {
    uses: Vec<Uses>,
    /// The position of the last instruction inside each block.
    ends: Vec<u32>,
    position: u32,
    written: FxHashMap<Inst, Vec<(usize, bool)>>,
    marked: FxHashSet<(Inst, Var)>,
    promoted: Vec<bool>,
    /// For each instruction, the variable that it sets, whole or in one lane.
    changed: Vec<Option<Var>>,
    /// For each loop and `switch`, how many jumps name it.
    jumps: FxHashMap<Inst, u32>,
}

/// What is around an instruction in the first walk.
#[derive(Clone, Copy, Default)]
struct Nesting {
    loops: u32,
    breaks: Option<Inst>,
    continues: Option<Inst>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// The block of the first use, if that sets the whole variable, and how deep in loops it is.
    born_in: Option<(Block, u32)>,
    last: u32,
    last_read: u32,
    has_address_taken: bool,
    accesses: u32,
    phi_inputs: u32,
}

impl Uses {
    fn is_crowded(self) -> bool {
        self.phi_inputs > PHI_INPUTS[0] + PHI_INPUTS[1] * self.accesses
    }
}

/// A block that the second walk is inside.
struct Enclosing {
    inst: Inst,
    block: Block,
    /// The position of the last instruction inside `inst`, and how many loops are around it.
    end: u32,
    loops: u32,
    /// How many inputs a variable adds to its phis.
    inputs: u32,
}

fn is_loop(p: &dyn Program, inst: Inst) -> bool {
    p.op(inst).to::<Loop>().is_some() || p.op(inst).to::<Until>().is_some()
}

/// The variable that an instruction sets whole.
fn overwritten(op: &(dyn nanopass::Operation + 'static)) -> Option<Var> {
    op.to::<Store>()
        .and_then(|store| store.place.as_var())
        .or_else(|| op.to::<Forget>().map(|forget| forget.variable))
}

impl Lifetimes {
    pub fn of(p: &dyn Program) -> Self {
        let mut this = Self {
            uses: vec![Uses::default(); p.var_count()],
            ends: vec![0; p.block_count()],
            changed: vec![None; p.inst_count()],
            ..Self::default()
        };
        p.functions()
            .for_each(|(_, function)| this.find_uses(p, function.body, Nesting::default()));
        this.promoted =
            (0..p.var_count()).map(|at| this.can_promote(p, Var::from_index(at))).collect();
        p.functions()
            .for_each(|(_, function)| this.find_writes(p, function.body, &mut Vec::new(), 0));
        this
    }

    pub fn is_promoted(&self, var: Var) -> bool {
        self.promoted[var.index()]
    }

    /// Whether a promoted variable would have so many more phis than accesses that it must stay in memory.
    pub fn is_crowded(&self, var: Var) -> bool {
        self.uses[var.index()].is_crowded()
    }

    fn can_promote(&self, p: &dyn Program, var: Var) -> bool {
        let ty = p.type_at(var);
        p.variable_as::<Local>(var).is_some()
            && p.has_values(ty)
            && p.array(ty).is_none()
            && !self.uses[var.index()].has_address_taken
    }

    /// The index of each variable that an instruction's blocks write, and whether anything may read it afterwards.
    pub fn written(&self, inst: Inst) -> Vec<(usize, bool)> {
        self.written
            .get(&inst)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&(var, _)| !self.uses[var].is_crowded())
            .collect()
    }

    fn find_uses(&mut self, p: &dyn Program, block: Block, nesting: Nesting) {
        for &inst in &p.block(block).insts {
            self.position += 1;
            let (position, op) = (self.position, p.op(inst));
            let target = nesting
                .breaks
                .filter(|_| op.to::<Break>().is_some())
                .or(nesting.continues.filter(|_| op.to::<Continue>().is_some()));
            target.into_iter().for_each(|target| *self.jumps.entry(target).or_default() += 1);
            op.visit(&mut |id| match (id, id.var()) {
                (nanopass::Id::Block(inner), _) if is_loop(p, inst) => self.find_uses(
                    p,
                    inner,
                    Nesting { loops: nesting.loops + 1, breaks: Some(inst), continues: Some(inst) },
                ),
                (nanopass::Id::Block(inner), _) => {
                    let breaks = op.to::<Switch>().map(|_| inst).or(nesting.breaks);
                    self.find_uses(p, inner, Nesting { breaks, ..nesting })
                }
                (_, Some(var)) => {
                    let (uses, set) = (&mut self.uses[var.index()], overwritten(op));
                    let in_part = op.to::<StoreComponent>().map(|_| var);
                    self.changed[inst.index()] = set.or(in_part);
                    if set.is_none() {
                        uses.last_read = position;
                        let is_read =
                            op.to::<Load>().is_some() || op.to::<LoadComponent>().is_some();
                        uses.has_address_taken |= !is_read && in_part.is_none();
                    } else if uses.last == 0 {
                        uses.born_in = Some((block, nesting.loops));
                    }
                    (uses.last, uses.accesses) = (position, uses.accesses + 1);
                }
                _ => {}
            });
        }
        self.ends[block.index()] = self.position;
    }

    fn find_writes(
        &mut self,
        p: &dyn Program,
        block: Block,
        around: &mut Vec<Enclosing>,
        loops: u32,
    ) {
        for &inst in &p.block(block).insts {
            if let Some(var) = self.changed[inst.index()].filter(|&var| self.is_promoted(var)) {
                self.mark(var, around);
            }
            let blocks = p.blocks_of(inst);
            let end = blocks.last().map_or(0, |last| self.ends[last.index()]);
            let inputs = blocks.len() as u32
                + blocks.first().and_then(|_| self.jumps.get(&inst)).copied().unwrap_or(0);
            for block in blocks {
                around.push(Enclosing { inst, block, end, loops, inputs });
                self.find_writes(p, block, around, loops + u32::from(is_loop(p, inst)));
                around.pop();
            }
        }
    }

    /// A variable that is born in a block and never used after it means nothing outside that block.
    fn mark(&mut self, var: Var, around: &[Enclosing]) {
        let uses = self.uses[var.index()];
        let home = uses.born_in.filter(|(block, _)| uses.last <= self.ends[block.index()]);
        for enclosing in around.iter().rev() {
            if home.is_some_and(|(block, _)| block == enclosing.block)
                || self.is_crowded(var)
                || !self.marked.insert((enclosing.inst, var))
            {
                break;
            }
            self.uses[var.index()].phi_inputs += enclosing.inputs;
            let comes_round_again = enclosing.loops > home.map_or(0, |(_, loops)| loops);
            let outlives = comes_round_again || uses.last_read > enclosing.end;
            self.written.entry(enclosing.inst).or_default().push((var.index(), outlives));
        }
    }
}
