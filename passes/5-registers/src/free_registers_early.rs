use crate::dependencies::{makers, on_demand, reordered};
use crate::float_instruction::{base, users};
use crate::internal::*;
use nanopass::Step;
use rustc_hash::{FxHashMap, FxHashSet};

/// Moves an instruction of Direct3D 9 up to where its operands are ready, if it frees more
/// components than it fills.
///
/// ```text
/// m = ...;  n = dp3 m, a;  (lighting);  p = dp4 m, b    =>    m = ...;  n = dp3 m, a;  p = dp4 m, b;  (lighting)
/// ```
///
/// Code motion puts each value just before its first use, which keeps its operands alive until then.
/// The outputs of straight code are also tried in the opposite order.
pub fn free_registers_early(profile: Profile) -> Step<Sm3Legal, Sm3Legal> {
    Step::new("free_registers_early", move |module: Module<Sm3Legal>| {
        let (entry, users) = (module.entry(), users(&module));
        let mut blocks = vec![module.function(entry).body];
        module.walk(blocks[0], &mut |inst| blocks.extend(module.blocks_of(inst)));
        let order = |block| (block, best_order(&module, profile, &users, block));
        let orders: Vec<_> = blocks.into_iter().map(order).collect();
        reordered(module, orders)
    })
}

type Users = FxHashMap<Value, List<Option<Inst>>>;

fn best_order(p: &dyn Program, profile: Profile, users: &Users, block: Block) -> Vec<Inst> {
    let insts = &p.block(block).insts;
    let writes: Vec<_> =
        insts.iter().rev().copied().filter(|&inst| p.op(inst).to::<Write>().is_some()).collect();
    let is_free = |&inst: &Inst| p.blocks_of(inst).is_empty() && p.op(inst).to::<Kill>().is_none();
    let backwards =
        (writes.len() > 1 && insts.iter().all(is_free)).then(|| on_demand(p, insts, &writes));
    let schedule = |insts: &[Inst]| Schedule::new(p, profile, users, insts).run();
    let forwards = schedule(insts);
    backwards
        .map(|insts| schedule(&insts))
        .filter(|other| other.1 < forwards.1)
        .unwrap_or(forwards)
        .0
}

struct Schedule<'a> {
    p: &'a dyn Program,
    profile: Profile,
    users: &'a Users,
    insts: &'a [Inst],
    /// The instructions of the block that are still to be placed.
    left: FxHashSet<Inst>,
    /// How many uses of each value have been placed.
    served: FxHashMap<Value, usize>,
    order: Vec<Inst>,
    /// The values in registers, how many components they take, and the most that they have.
    live: FxHashSet<Value>,
    components: u32,
    peak: u32,
}

/// Whether it only spells an operand, and becomes no code.
fn is_operand(p: &dyn Program, inst: Inst) -> bool {
    let op = p.op(inst);
    op.to::<Pick>().is_some()
        || op.to::<Read>().is_some()
        || op.to::<Indexed>().is_some()
        || op.to::<Immediate>().is_some()
}

impl<'a> Schedule<'a> {
    fn new(p: &'a dyn Program, profile: Profile, users: &'a Users, insts: &'a [Inst]) -> Self {
        let (left, (served, order, live)) = (insts.iter().copied().collect(), Default::default());
        Self { p, profile, users, insts, left, served, order, live, components: 0, peak: 0 }
    }

    /// The order, and the most components that it has in use at once.
    fn run(mut self) -> (Vec<Inst>, u32) {
        for &inst in self.insts {
            let mut candidates = self.place(inst);
            while let Some(candidate) = candidates.pop() {
                if self.left.contains(&candidate)
                    && self.pays(candidate)
                    && self.is_ready(candidate)
                {
                    candidates.extend(self.place(candidate));
                }
            }
        }
        (self.order, self.peak)
    }

    /// The values in temporary registers that an instruction reads, once for each operand.
    fn operands(&self, inst: Inst) -> Values {
        let (p, mut operands) = (self.p, Values::new());
        p.op(inst).visit(&mut |id| match id {
            nanopass::Id::Value(value) if port(p, value).is_none() => operands.push(base(p, value)),
            _ => {}
        });
        operands
    }

    fn users(&self, value: Value) -> &'a [Option<Inst>] {
        self.users.get(&value).map_or(&[], |users| users)
    }

    /// Places an instruction after what spells its operands, and gives those that may now pay, last first.
    fn place(&mut self, inst: Inst) -> Vec<Inst> {
        if !self.left.remove(&inst) {
            return Vec::new();
        }
        makers(self.p, inst).into_iter().for_each(|maker| drop(self.place(maker)));
        self.order.push(inst);
        if is_operand(self.p, inst) {
            return Vec::new();
        }
        let mut changed = self.operands(inst);
        changed.iter().for_each(|&operand| *self.served.entry(operand).or_default() += 1);
        self.count_components(inst, &changed);
        // An instruction has at most three operands, so none of a value with more uses left is its last.
        changed.retain(|operand| {
            (1..=3).contains(&self.users(*operand).len().saturating_sub(self.served[operand]))
        });
        changed.extend(self.p.result(inst, 0).map(|def| def.value()));
        changed.iter().flat_map(|&value| self.users(value)).flatten().rev().copied().collect()
    }

    fn count_components(&mut self, inst: Inst, operands: &[Value]) {
        // A macro's result needs a register while its operands still have theirs.
        let is_macro = Row::of(self.p.op(inst)).is_some_and(|row| row.is_macro());
        let before = self.components;
        for operand in operands {
            if self.served[operand] == self.users(*operand).len() && self.live.remove(operand) {
                self.components -= u32::from(self.p.lanes(*operand));
            }
        }
        let result = self
            .p
            .result(inst, 0)
            .map(|def| def.value())
            .filter(|&of| self.p.numeric_of(of).is_some());
        if let Some(result) = result.filter(|&result| !self.goes_out(result, true)) {
            let lanes = u32::from(self.p.lanes(result));
            self.live.insert(result);
            self.peak = self.peak.max(if is_macro { before } else { self.components } + lanes);
            self.components += lanes;
        }
    }

    fn is_ready(&self, inst: Inst) -> bool {
        let is_there = |maker| {
            !self.left.contains(&maker) || is_operand(self.p, maker) && self.is_ready(maker)
        };
        makers(self.p, inst).into_iter().all(is_there)
    }

    /// Whether it is free to move, and fewer components are in use after it than before.
    fn pays(&self, inst: Inst) -> bool {
        let (p, op, operands) = (self.p, self.p.op(inst), self.operands(inst));
        if op.to::<Write>().is_some() {
            // Each lane of an output is written once, and nothing reads it.
            return true;
        }
        let is_movable = Row::of(op).is_some() || op.to::<Join>().is_some();
        let Some(result) = p.result(inst, 0).filter(|_| is_movable).map(|def| def.value()) else {
            return false;
        };
        let is_freed = |&(at, operand): &(usize, &Value)| {
            let own = operands.iter().filter(|other| *other == operand).count();
            !operands[..at].contains(operand)
                && self.served.get(operand).unwrap_or(&0) + own == self.users(*operand).len()
        };
        let freed: u8 =
            operands.iter().enumerate().filter(is_freed).map(|(_, &of)| p.lanes(of)).sum();
        freed >= p.lanes(result) || self.goes_out(result, true)
    }

    /// Whether a result will be written straight to an output.
    fn goes_out(&self, value: Value, may_be_joined: bool) -> bool {
        let (&[Some(only)], false) = (self.users(value), self.profile.is_ps_2()) else {
            return false;
        };
        let joined =
            self.p.op(only).to::<Join>().and(self.p.result(only, 0)).filter(|_| may_be_joined);
        self.p.op(only).to::<Write>().is_some()
            || joined.is_some_and(|def| self.goes_out(def.value(), false))
    }
}
