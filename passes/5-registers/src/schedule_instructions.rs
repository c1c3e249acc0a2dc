use crate::dependencies::makers;
use crate::internal::*;
use crate::terms::Register;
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
        let facts = Facts::of(&module);
        let orders = facts.blocks.iter().map(|&block| (block, facts.order(block))).collect();
        crate::pack_lanes::reordered(module, orders)
    })
}

struct Facts<'a> {
    p: &'a dyn Program,
    blocks: Vec<Block>,
    /// How many instructions and blocks read each temporary.
    readers: FxHashMap<Value, u32>,
    /// The writes of outputs that nothing else writes, and the values that will be computed right there.
    free_writes: FxHashSet<Inst>,
    outgoing: FxHashSet<Value>,
}

/// Whether it only spells an operand, and becomes no code.
pub fn is_operand(p: &dyn Program, inst: Inst) -> bool {
    let op = p.op(inst);
    let is_handle = |def: nanopass::Def| p.is_place(def) || p.is_opaque(p.type_of(def.value()));
    op.to::<Pick>().is_some()
        || op.to::<Immediate>().is_some()
        || op.to::<Undef>().is_some()
        || op.to::<WordTest>().is_some()
        || op.to::<Read>().is_some_and(|read| is_read_only(p, read.place))
        || p.blocks_of(inst).is_empty() && p.result(inst, 0).is_some_and(is_handle)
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
    let mut operands = List::new();
    p.op(inst).visit(&mut |id| operands.extend(id.def()));
    temporaries(p, operands)
}

impl<'a> Facts<'a> {
    fn of(p: &'a dyn Program) -> Self {
        let mut blocks: Vec<_> = p.functions().map(|(_, function)| function.body).collect();
        let (mut readers, mut outputs) =
            (FxHashMap::<_, u32>::default(), FxHashMap::<_, Vec<_>>::default());
        let mut count = |values: Values| {
            values.into_iter().for_each(|value| *readers.entry(value).or_default() += 1)
        };
        p.walk_all(&mut |inst| {
            blocks.extend(p.blocks_of(inst));
            if !is_operand(p, inst) {
                count(read_by(p, inst));
            }
            let written = p.op(inst).to::<Write>().and_then(|write| Register::at(p, write.place));
            if let Some(output) =
                written.filter(|to| memory::direction(p, to.0).is_some() && !p.is_shared(to.0))
            {
                outputs.entry(output).or_default().push(inst);
            }
        });
        blocks.iter().for_each(|&block| {
            count(temporaries(p, p.block(block).results.iter().map(|value| value.def()).collect()))
        });
        let free_writes: FxHashSet<_> =
            outputs.into_values().filter(|writes| writes.len() == 1).flatten().collect();
        let (mut waiting, mut outgoing) =
            (Vec::from_iter(free_writes.iter().copied()), FxHashSet::default());
        while let Some(inst) = waiting.pop() {
            for value in read_by(p, inst).into_iter().filter(|value| readers[value] == 1) {
                outgoing.insert(value);
                waiting.extend(p.made_by::<Join>(value).and(p.definition(value.def())));
            }
        }
        Self { p, blocks, readers, free_writes, outgoing }
    }

    /// Whether it can trade places with any other such instruction that it does not depend on.
    fn is_movable(&self, inst: Inst) -> bool {
        let (p, effects) = (self.p, self.p.op(inst).effects());
        let waits = effects.pinned && effects.reads == Access::Anything;
        self.free_writes.contains(&inst)
            || !effects.is_observable() && !waits && p.blocks_of(inst).is_empty()
    }

    fn width(&self, value: Value) -> i32 {
        if self.outgoing.contains(&value) { 0 } else { self.p.lanes(value).into() }
    }

    fn order(&self, block: Block) -> Vec<Inst> {
        let mut order = Vec::new();
        for run in self
            .p
            .block(block)
            .insts
            .chunk_by(|&one, &next| self.is_movable(one) && self.is_movable(next))
        {
            let (mut left, best) =
                (run.iter().copied().collect::<FxHashSet<_>>(), Run::of(self, run).best());
            for inst in best.into_iter().chain(run.iter().copied()) {
                self.place(inst, &mut left, &mut order);
            }
        }
        order
    }

    /// Adds an instruction after what spells its operands.
    fn place(&self, inst: Inst, left: &mut FxHashSet<Inst>, order: &mut Vec<Inst>) {
        if left.remove(&inst) {
            makers(self.p, inst).into_iter().for_each(|maker| self.place(maker, left, order));
            order.push(inst);
        }
    }
}

/// An instruction of the machine. Others are named by their positions in the run.
struct Node {
    inst: Inst,
    reads: Values,
    makers: List<usize>,
    width: i32,
    /// About how many components it takes to compute.
    need: i32,
}

struct Run<'a> {
    facts: &'a Facts<'a>,
    nodes: Vec<Node>,
    users: FxHashMap<Value, List<usize>>,
}

impl<'a> Run<'a> {
    fn of(facts: &'a Facts<'a>, insts: &[Inst]) -> Self {
        let (p, mut this, mut positions) = (
            facts.p,
            Self { facts, nodes: Vec::new(), users: FxHashMap::default() },
            FxHashMap::default(),
        );
        for (at, &inst) in insts.iter().filter(|&&inst| !is_operand(p, inst)).enumerate() {
            let (reads, result) = (read_by(p, inst), p.result(inst, 0).map(|def| def.value()));
            let mut makers: List<usize> =
                reads.iter().filter_map(|value| positions.get(value).copied()).collect();
            makers.sort_by_key(|&maker| this.nodes[maker].width - this.nodes[maker].need);
            let (width, mut held) = (result.map_or(0, |value| facts.width(value)), 0);
            let need = makers.iter().fold(width, |need, &maker| {
                held += this.nodes[maker].width;
                need.max(held - this.nodes[maker].width + this.nodes[maker].need)
            });
            reads.iter().for_each(|&value| this.users.entry(value).or_default().push(at));
            positions.extend(result.map(|value| (value, at)));
            this.nodes.push(Node { inst, reads, makers, width, need });
        }
        this
    }

    fn users_of(&self, node: usize) -> &[usize] {
        let result = self.facts.p.result(self.nodes[node].inst, 0);
        result.and_then(|def| self.users.get(&def.value())).map_or(&[], |users| users)
    }

    fn best(&self) -> Vec<Inst> {
        let all = Vec::from_iter(0..self.nodes.len());
        let roots: Vec<_> =
            all.iter().copied().filter(|&node| self.users_of(node).is_empty()).collect();
        let backwards = roots.iter().rev().copied().collect();
        let tries =
            [all, roots, backwards].into_iter().take(if self.nodes.len() > 2 { 3 } else { 1 });
        let best = tries.map(|wanted| self.simulate(wanted)).min_by_key(|tried| tried.1);
        best.map_or_else(Vec::new, |(order, _)| order)
    }

    /// The order that computing some nodes on demand gives, and the most components that it adds at once.
    fn simulate(&self, mut wanted: Vec<usize>) -> (Vec<Inst>, i32) {
        let (mut is_placed, mut served) =
            (vec![false; self.nodes.len()], FxHashMap::<Value, u32>::default());
        let (mut order, mut live, mut peak) = (Vec::new(), 0, 0);
        wanted.reverse();
        while let Some(&next) = wanted.last() {
            if let Some(&maker) = self.nodes[next].makers.iter().find(|&&maker| !is_placed[maker]) {
                wanted.push(maker);
                continue;
            }
            let mut candidates = Vec::from_iter(wanted.pop());
            while let Some(at) = candidates.pop() {
                let node = &self.nodes[at];
                let left = |served: &FxHashMap<_, _>, value: &Value| {
                    self.facts.readers[value] - served.get(value).unwrap_or(&0)
                };
                if is_placed[at] || node.makers.iter().any(|&maker| !is_placed[maker]) {
                    continue;
                }
                let freed: i32 = node
                    .reads
                    .iter()
                    .filter(|value| left(&served, value) == 1)
                    .map(|&value| self.facts.width(value))
                    .sum();
                if at != next && freed < node.width {
                    continue;
                }
                is_placed[at] = true;
                order.push(node.inst);
                live += node.width - freed;
                peak = peak.max(live);
                for value in &node.reads {
                    *served.entry(*value).or_default() += 1;
                    if left(&served, value) == 1 {
                        candidates.extend(self.users[value].iter().rev());
                    }
                }
                candidates.extend(self.users_of(at).iter().rev());
            }
        }
        (order, peak)
    }
}
