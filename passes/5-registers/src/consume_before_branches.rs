use crate::dependencies::{on_demand, operands, reordered};
use crate::internal::*;
use crate::schedule_instructions::has_twin;
use crate::terms::{Register, Term};
use nanopass::Step;

/// Moves arithmetic above a branch or a loop, if no more components are then kept through it.
///
/// ```text
/// a = ..;  b = ..;  if (c) { .. }  s = a + b    =>    a = ..;  b = ..;  s = a + b;  if (c) { .. }
/// ```
///
/// `schedule_instructions` only sees the straight code between them.
pub fn consume_before_branches() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("consume_before_branches", |module: Module<Sm5Ssa>| {
        let p: &dyn Program = &module;
        if !(p.may_have::<IfPhi>() || p.may_have::<UntilPhi>() || p.may_have::<LoopPhi>()) {
            return Ok(module);
        }
        let mut mover = Mover::of(p);
        p.functions().for_each(|(_, function)| mover.block(function.body));
        let orders = mover.orders;
        reordered(module, orders)
    })
}

/// A position in the program, with nested blocks counted where they stand. Odd ones are for what moves.
type Time = u32;

#[derive(Clone, Copy, Default)]
struct Lane {
    /// How many of its readers are still to come, and where the last of the others is.
    readers: u32,
    read_at: Time,
}

struct Mover<'a> {
    p: &'a dyn Program,
    now: Time,
    /// From when on each definition can be used.
    ready: Vec<Time>,
    lanes: Vec<[Lane; 4]>,
    orders: Vec<(Block, Vec<Inst>)>,
}

/// The lanes that some values are spelled from, each once.
fn lanes_of(p: &dyn Program, values: &[Value]) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    for term in values.iter().map(|&value| Term::of(p, value)) {
        let Some(origin) = term.value() else { continue };
        found.extend(term.lanes.iter().map(|&lane| (origin.index(), lane as usize)));
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn values_of(p: &dyn Program, inst: Inst) -> Values {
    operands(p, inst).into_iter().map(nanopass::Def::value).collect()
}

/// Whether it is no code, and can go anywhere after its own operands.
fn is_spelling(p: &dyn Program, inst: Inst) -> bool {
    p.form::<Pick>(inst).is_some()
        || p.form::<Immediate>(inst).is_some()
        || Register::is_always_readable_by(p, inst)
}

impl<'a> Mover<'a> {
    fn of(p: &'a dyn Program) -> Self {
        let mut lanes = vec![[Lane::default(); 4]; p.def_count()];
        let mut count = |values: &[Value]| {
            lanes_of(p, values).into_iter().for_each(|(at, lane)| lanes[at][lane].readers += 1)
        };
        p.walk_all(&mut |inst| {
            p.blocks_of(inst).into_iter().for_each(|block| count(&p.block(block).results));
            if !is_spelling(p, inst) {
                count(&values_of(p, inst));
            }
        });
        Self { p, now: 0, ready: vec![0; p.def_count()], lanes, orders: Vec::new() }
    }

    fn note_reads(&mut self, read: &[(usize, usize)], time: Time) {
        for &(at, lane) in read {
            let Lane { readers, read_at } = self.lanes[at][lane];
            self.lanes[at][lane] = Lane { readers: readers - 1, read_at: read_at.max(time) };
        }
    }

    /// The earliest time at which an instruction frees as many components as it fills.
    fn pays_from(&self, inst: Inst, read: &[(usize, usize)]) -> Option<Time> {
        // A sine or a quotient stays where it may share its instruction.
        self.p.form::<Alu>(inst).filter(|alu| !has_twin(alu.op))?;
        let filled = self.p.lanes(self.p.result(inst, 0)?.value());
        let read = read.iter().map(|&(at, lane)| self.lanes[at][lane]);
        let mut freed: Vec<_> = read.filter(|of| of.readers == 1).map(|of| of.read_at).collect();
        freed.sort_unstable();
        freed.get(usize::from(filled) - 1).copied()
    }

    fn block(&mut self, block: Block) {
        let (p, contents) = (self.p, self.p.block(block));
        let (mut starts, mut timed, mut has_moved) = (Vec::new(), Vec::new(), false);
        for &inst in &contents.insts {
            let values = values_of(p, inst);
            let mut time = values.iter().map(|value| self.ready[value.index()]).max().unwrap_or(0);
            if is_spelling(p, inst) {
                timed.push((self.now, inst));
            } else {
                let read = lanes_of(p, &values);
                let earliest = starts
                    .first()
                    .and_then(|_| self.pays_from(inst, &read))
                    .map(|from| from.max(time));
                let start = earliest
                    .and_then(|from| starts.get(starts.partition_point(|&start| start <= from)));
                has_moved |= start.is_some();
                self.now += 2;
                time = start.map_or(self.now, |start| start - 1);
                self.note_reads(&read, time);
                timed.push((time, inst));
                let nested = p.blocks_of(inst);
                if !nested.is_empty() {
                    starts.push(time);
                    nested.into_iter().for_each(|nested| self.block(nested));
                    time = self.now;
                }
            }
            p.results(inst).for_each(|def| self.ready[def.index()] = time);
        }
        self.note_reads(&lanes_of(p, &contents.results), self.now);
        if has_moved {
            timed.sort_by_key(|&(time, _)| time);
            let wanted: Vec<_> = timed.into_iter().map(|(_, inst)| inst).collect();
            self.orders.push((block, on_demand(p, &contents.insts, &wanted)));
        }
    }
}
