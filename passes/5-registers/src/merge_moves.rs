use crate::coalesce_moves::sees_registers;
use crate::internal::*;
use crate::terms::{Register, is_bool};
use nanopass::{Edit, Editor, Step, generic_step};
use rustc_hash::FxHashMap;

/// Does a move together with an earlier one between the same two registers.
///
/// ```text
/// r0.x = 1;  r0.y = a * b;  r0.w = 0;    =>    r0.xw = (1, 0);  r0.y = a * b;
/// ```
pub fn merge_moves<I: Moves>() -> Step<I, I> {
    generic_step!(I, "merge_moves", |module| {
        let (mut plan, p): (_, &dyn Program) = (Plan::default(), &module);
        p.functions().for_each(|(_, function)| plan.search(p, function.body));
        carry_out(module, plan.0.is_empty(), &mut plan)
    })
}

needs!(pub Moves: nanopass::Ir { Read, Write, Immediate });

/// For each move that has taken over others, all their writes. Those others have none.
#[derive(Default)]
struct Plan(FxHashMap<Inst, Vec<Write>>);

impl Plan {
    fn search(&mut self, p: &dyn Program, block: Block) {
        // Positions in the block: of the last move between two registers, and of each component's last write and last use.
        let (mut moves, mut written, mut used) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for (mut at, &inst) in p.block(block).insts.iter().enumerate() {
            if let Some(Read { place, lanes, .. }) = p.form(inst)
                && let Some(register) = Register::at(p, *place)
            {
                if !moves.is_empty() {
                    used.extend(lanes.iter().map(|&lane| ((register, lane), at)));
                }
            } else if let Some(write) = p.form::<Write>(inst)
                && let Some(to) = Register::at(p, write.place)
            {
                let read = p.made_by::<Read>(write.value);
                let from = read.and_then(|read| Register::at(p, read.place));
                if from.is_some() || p.made_by::<Immediate>(write.value).is_some() {
                    let first =
                        moves.entry((to, from, is_bool(p, write.value))).or_insert((at, inst));
                    let is_before = |last: Option<&usize>| last.is_none_or(|&last| last < first.0);
                    let mut sources = read
                        .zip(from)
                        .into_iter()
                        .flat_map(|(read, from)| read.lanes.iter().map(move |&lane| (from, lane)));
                    if write.lanes.iter().all(|&lane| is_before(used.get(&(to, lane))))
                        && sources.all(|lane| is_before(written.get(&lane)))
                        && first.1 != inst
                    {
                        at = first.0;
                        let own = || Vec::from_iter(p.form::<Write>(first.1).cloned());
                        self.0.entry(first.1).or_insert_with(own).push(write.clone());
                        self.0.insert(inst, Vec::new());
                    } else {
                        *first = (at, inst);
                    }
                }
                for last in [&mut written, &mut used].into_iter().filter(|_| !moves.is_empty()) {
                    last.extend(write.lanes.iter().map(|&lane| ((to, lane), at)));
                }
            } else if let blocks = p.blocks_of(inst)
                && (!blocks.is_empty() || sees_registers(p, inst))
            {
                (moves, written, used) = Default::default();
                blocks.into_iter().for_each(|inner| self.search(p, inner));
            }
        }
    }
}

impl<I: Moves> Edit<I> for Plan {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some(writes) = self.0.remove(&inst) else {
            return e.keep(self, inst);
        };
        let Some(first) = writes.first() else { return };
        let value = if let Some(read) = e.made_by::<Read>(first.value).cloned() {
            let reads = writes.iter().filter_map(|write| e.made_by::<Read>(write.value));
            let lanes = reads.flat_map(|read| read.lanes.iter().copied()).collect();
            e.emit(Read { lanes, ..read })
        } else {
            let constants = writes.iter().filter_map(|write| e.made_by::<Immediate>(write.value));
            let literals: List<_> = constants.flat_map(|of| of.lanes.iter().copied()).collect();
            e.emit(Immediate {
                lanes: literals
                    .iter()
                    .map(|lane| Literal::new(literals[0].scalar(), lane.bits()))
                    .collect(),
            })
        };
        e.emit(Write {
            place: first.place,
            lanes: writes.iter().flat_map(|write| write.lanes.iter().copied()).collect(),
            value,
        });
    }
}
