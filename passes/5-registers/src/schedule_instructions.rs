use crate::dependencies::{makers, operands, reordered};
use crate::internal::*;
use crate::terms::{Register, Term};
use nanopass::{Access, Step};
use rustc_hash::{FxHashMap, FxHashSet};

/// Orders each run of straight code in shader models 4 and 5 to need few temporaries.
///
/// ```text
/// a = sample(..);  b = sample(..);  c = sample(..);  s = a + b;  t = s + c    =>    a;  b;  s = a + b;  c;  t = s + c
/// ```
///
/// It tries the order that there is, and computing each result on demand, with the costliest operand first (Sethi and
/// Ullman, 1970). In each, an instruction that frees as many components as it fills goes as soon as it can.
pub fn schedule_instructions() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("schedule_instructions", |module: Module<Sm5Ssa>| {
        let orders = Facts::of(&module).orders();
        reordered(module, orders)
    })
}

struct Facts<'a> {
    p: &'a dyn Program,
    blocks: Vec<Block>,
    /// The temporaries that each instruction of the machine reads.
    reads: Vec<Option<Values>>,
    /// How many instructions and blocks read each temporary.
    readers: Vec<u32>,
    /// The writes of outputs that nothing else writes.
    free_writes: FxHashSet<Inst>,
    /// The components of each temporary. One that will be computed right in such an output has none.
    widths: Vec<u8>,
}

/// Whether it only spells an operand, and becomes no code.
pub fn is_operand(p: &dyn Program, inst: Inst) -> bool {
    let is_handle = |def: nanopass::Def| p.is_place(def) || p.is_opaque(p.type_of(def.value()));
    p.form::<Alu>(inst).is_none()
        && (p.form::<Pick>(inst).is_some()
            || p.form::<Immediate>(inst).is_some()
            || p.form::<Undef>(inst).is_some()
            || p.form::<WordTest>(inst).is_some()
            || p.form::<Read>(inst).is_some_and(|read| is_read_only(p, read.place))
            || p.blocks_of(inst).is_empty() && p.result(inst, 0).is_some_and(is_handle))
}

/// The temporaries that some operands are spelled from, each once.
fn temporaries(p: &dyn Program, mut waiting: List<nanopass::Def>) -> Values {
    let mut found = Values::new();
    while let Some(def) = waiting.pop() {
        match p.definition(def).filter(|&inst| is_operand(p, inst)) {
            Some(inst) => p.op(inst).visit(&mut |id| waiting.extend(id.def())),
            None => found.push(def.value()),
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn read_by(p: &dyn Program, inst: Inst) -> Values {
    temporaries(p, operands(p, inst))
}

/// Whether its instruction can give another operation's result too.
pub fn has_twin(op: AluOp) -> bool {
    op.encoding().2 != Slots::Only && op != AluOp::Imul
}

/// The opcode and the operands, if an instruction takes one of two scalar results, as a sine or a remainder does.
fn shared_instruction(p: &dyn Program, inst: Inst) -> Option<(u32, List<Term>)> {
    let Alu { op, operands, .. } = p.form(inst)?;
    let (_, opcode, _) = op.encoding();
    (has_twin(*op) && p.lanes(operands[0].value) == 1)
        .then(|| (opcode, operands.iter().map(|operand| Term::of(p, operand.value)).collect()))
}

impl<'a> Facts<'a> {
    fn of(p: &'a dyn Program) -> Self {
        let mut blocks: Vec<_> = p.functions().map(|(_, function)| function.body).collect();
        let (mut readers, mut reads) = (vec![0; p.def_count()], vec![None; p.inst_count()]);
        let mut outputs = FxHashMap::<_, Vec<_>>::default();
        let mut count =
            |values: &[Value]| values.iter().for_each(|value| readers[value.index()] += 1);
        p.walk_all(&mut |inst| {
            blocks.extend(p.blocks_of(inst));
            if !is_operand(p, inst) {
                count(reads[inst.index()].insert(read_by(p, inst)));
            }
            let written = p.form::<Write>(inst).and_then(|write| Register::at(p, write.place));
            if let Some(output) =
                written.filter(|to| memory::direction(p, to.0).is_some() && !p.is_shared(to.0))
            {
                outputs.entry(output).or_default().push(inst);
            }
        });
        blocks.iter().for_each(|&block| {
            count(&temporaries(p, p.block(block).results.iter().map(|value| value.def()).collect()))
        });
        let free_writes: FxHashSet<_> =
            outputs.into_values().filter(|writes| writes.len() == 1).flatten().collect();
        let mut widths = Vec::from_iter((0..p.def_count()).map(|def| match readers[def] {
            0 => 0,
            _ => p.lanes(Value::from_index(def)),
        }));
        let mut waiting = Vec::from_iter(free_writes.iter().copied());
        while let Some(inst) = waiting.pop() {
            for value in read_by(p, inst).into_iter().filter(|value| readers[value.index()] == 1) {
                widths[value.index()] = 0;
                waiting.extend(p.made_by::<Join>(value).and(p.definition(value.def())));
            }
        }
        Self { p, blocks, reads, readers, free_writes, widths }
    }

    /// Whether it can trade places with any other such instruction that it does not depend on.
    fn is_movable(&self, inst: Inst) -> bool {
        let (p, effects) = (self.p, self.p.op(inst).effects());
        let waits = effects.pinned && effects.reads == Access::Anything;
        !effects.is_observable() && !waits && p.blocks_of(inst).is_empty()
            || self.free_writes.contains(&inst)
    }

    fn width(&self, value: Value) -> i32 {
        self.widths[value.index()].into()
    }

    /// The blocks whose order changes, each with the new one.
    fn orders(&self) -> Vec<(Block, Vec<Inst>)> {
        let mut is_left = vec![false; self.p.inst_count()];
        let mut slots = vec![None; self.p.def_count()];
        let order = |&block: &Block| {
            let (old, mut order) = (&self.p.block(block).insts, Vec::new());
            let flagged = Vec::from_iter(old.iter().map(|&inst| (inst, self.is_movable(inst))));
            for run in flagged.chunk_by(|one, next| one.1 && next.1) {
                let run = run.iter().map(|of| of.0);
                run.clone().for_each(|inst| is_left[inst.index()] = true);
                for inst in Run::of(self, run.clone(), &mut slots).best().into_iter().chain(run) {
                    self.place(inst, &mut is_left, &mut order);
                }
            }
            (order != *old).then_some((block, order))
        };
        self.blocks.iter().filter_map(order).collect()
    }

    /// Adds an instruction after what spells its operands.
    fn place(&self, inst: Inst, is_left: &mut [bool], order: &mut Vec<Inst>) {
        if std::mem::take(&mut is_left[inst.index()]) {
            makers(self.p, inst).into_iter().for_each(|maker| self.place(maker, is_left, order));
            order.push(inst);
        }
    }
}

/// An instruction of the machine. Others are named by their positions in the run, and values by theirs in its table.
struct Node {
    inst: Inst,
    reads: List<u32>,
    result: Option<u32>,
    makers: List<u32>,
    /// The node that the machine can do in the same instruction, if that comes just after it.
    twin: Option<u32>,
    width: i32,
    /// About how many components it takes to compute.
    need: i32,
}

/// A value that a run reads or makes.
struct Temporary {
    value: Value,
    maker: Option<u32>,
    users: List<u32>,
}

struct Run<'a> {
    facts: &'a Facts<'a>,
    nodes: Vec<Node>,
    values: Vec<Temporary>,
}

impl<'a> Run<'a> {
    /// `slots` is room for the position of each value, and is left empty.
    fn of(
        facts: &'a Facts<'a>,
        insts: impl Iterator<Item = Inst>,
        slots: &mut [Option<u32>],
    ) -> Self {
        let (mut nodes, mut values) = (Vec::<Node>::new(), Vec::new());
        let mut slot = |value: Value, maker, values: &mut Vec<_>| {
            *slots[value.index()].get_or_insert_with(|| {
                values.push(Temporary { value, maker, users: List::new() });
                values.len() as u32 - 1
            })
        };
        let mut halves = FxHashMap::default();
        let machines = insts.filter_map(|inst| Some((inst, facts.reads[inst.index()].as_ref()?)));
        for (at, (inst, reads)) in (0..).zip(machines) {
            let reads: List<_> =
                reads.iter().map(|&value| slot(value, None, &mut values)).collect();
            let mut makers: List<_> =
                reads.iter().filter_map(|&read| values[read as usize].maker).collect();
            makers.sort_by_key(|&maker| nodes[maker as usize].width - nodes[maker as usize].need);
            let result = facts.p.result(inst, 0).map(|def| def.value());
            let (width, mut held) = (result.map_or(0, |value| facts.width(value)), 0);
            let need =
                makers.iter().map(|&maker| &nodes[maker as usize]).fold(width, |need, maker| {
                    held += maker.width;
                    need.max(held - maker.width + maker.need)
                });
            reads.iter().for_each(|&read| values[read as usize].users.push(at));
            let result = result.map(|value| slot(value, Some(at), &mut values));
            let twin =
                shared_instruction(facts.p, inst).and_then(|shared| halves.insert(shared, at));
            twin.into_iter().for_each(|twin| nodes[twin as usize].twin = Some(at));
            nodes.push(Node { inst, reads, result, makers, twin, width, need });
        }
        values.iter().for_each(|of| slots[of.value.index()] = None);
        Self { facts, nodes, values }
    }

    fn users_of(&self, node: u32) -> &[u32] {
        self.nodes[node as usize].result.map_or(&[], |result| &self.values[result as usize].users)
    }

    fn best(&self) -> Vec<Inst> {
        if self.nodes.len() <= 2 {
            return self.nodes.iter().map(|node| node.inst).collect();
        }
        let all = Vec::from_iter(0..self.nodes.len() as u32);
        let roots: Vec<_> =
            all.iter().copied().filter(|&node| self.users_of(node).is_empty()).collect();
        let backwards = (roots.len() > 1).then(|| roots.iter().rev().copied().collect());
        let tries = [all, roots].into_iter().chain(backwards);
        let best = tries.map(|wanted| self.simulate(wanted)).min_by_key(|tried| tried.1);
        best.map_or_else(Vec::new, |(order, _)| order)
    }

    /// The order that computing some nodes on demand gives, and the most components that it adds at once.
    fn simulate(&self, mut wanted: Vec<u32>) -> (Vec<Inst>, i32) {
        let mut is_placed = vec![false; self.nodes.len()];
        let mut left =
            Vec::from_iter(self.values.iter().map(|of| self.facts.readers[of.value.index()]));
        let (mut order, mut candidates, mut live, mut peak) = (Vec::new(), Vec::new(), 0, 0);
        wanted.reverse();
        while let Some(&next) = wanted.last() {
            let waits_for = |at: u32, is_placed: &[bool]| {
                self.nodes[at as usize]
                    .makers
                    .iter()
                    .copied()
                    .find(|&maker| !is_placed[maker as usize])
            };
            if let Some(maker) = waits_for(next, &is_placed) {
                wanted.push(maker);
                continue;
            }
            let mut twin = None;
            candidates.extend(wanted.pop());
            while let Some(at) = candidates.pop() {
                if is_placed[at as usize] || waits_for(at, &is_placed).is_some() {
                    continue;
                }
                let node = &self.nodes[at as usize];
                let last_reads = node.reads.iter().filter(|&&read| left[read as usize] == 1);
                let freed: i32 = last_reads
                    .map(|&read| self.facts.width(self.values[read as usize].value))
                    .sum();
                if at != next && twin != Some(at) && freed < node.width {
                    continue;
                }
                is_placed[at as usize] = true;
                order.push(node.inst);
                live += node.width - freed;
                peak = peak.max(live);
                for read in node.reads.iter().map(|&read| read as usize) {
                    left[read] -= 1;
                    if left[read] == 1 {
                        candidates.extend(self.values[read].users.iter().rev());
                    }
                }
                candidates.extend(self.users_of(at).iter().rev());
                twin = node.twin;
                candidates.extend(twin);
            }
        }
        (order, peak)
    }
}
