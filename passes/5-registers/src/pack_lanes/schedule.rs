//! Chooses the packs, and an order of the instructions that has room for them.

use super::groups::Groups;
use crate::internal::*;
use crate::terms::{Arithmetic, Opcode, Origin, Term};
use nanopass::Access;
use rustc_hash::FxHashMap;

/// How far back a partner is looked for, in instructions of the IR.
const WINDOW: usize = 384;
/// The most packs of the right kind that are looked at.
const CANDIDATES: usize = 32;
/// The most partners that are tried, and the most instructions of the machine that one takes along.
const TRIES: usize = 6;
const CARRIED: usize = 6;

/// Operations that become one instruction, each with its result.
#[derive(Clone)]
pub struct Pack(pub Vec<(Value, Arithmetic)>);

pub struct Schedule {
    /// By its first instruction. All arithmetic is in one, if only by itself.
    pub packs: Vec<Option<Pack>>,
    /// The new contents of each block.
    pub blocks: Vec<(Block, Vec<Inst>)>,
    has_vector_shifts: bool,
    only_neighbours: bool,
    groups: Groups,
    /// The instructions that come before this point on every path, in their new order.
    line: Vec<Inst>,
    /// Where each instruction is in the line, and which instruction of the line makes each definition.
    positions: Vec<usize>,
    makers: Vec<Option<Inst>>,
    /// For each parameter of a block, how long the line was at the block's start.
    parameters: FxHashMap<Value, usize>,
    /// The length of the line at the start of this block, and after the last instruction that was observable.
    start: usize,
    fence: usize,
    last_store: Option<Inst>,
    /// Of each pack. The search for a partner reads these alone, for speed.
    rooms: Vec<Option<Room>>,
}

/// What kind of operation a pack has, and in how many lanes.
#[derive(Clone, Copy)]
struct Room {
    kind: (Opcode, bool, bool),
    lanes: u8,
}

impl Room {
    fn of(operation: &Arithmetic) -> Self {
        let kind = (operation.code, operation.saturate, operation.scalar == Scalar::Bool);
        Self { kind, lanes: operation.lanes() as u8 }
    }

    fn takes(self, more: Self) -> bool {
        self.lanes + more.lanes <= 4 && self.kind == more.kind
    }
}

/// A way to pack an operation with an earlier one.
struct Offer {
    partner: Inst,
    operation: Arithmetic,
    /// The values that must then share a register.
    pairs: List<(Value, Value)>,
    merges: usize,
}

impl Schedule {
    pub fn of(p: &dyn Program, machine: Machine, only_neighbours: bool) -> Self {
        let mut this = Self {
            only_neighbours,
            packs: vec![None; p.inst_count()],
            blocks: Vec::new(),
            has_vector_shifts: matches!(machine, Machine::Model5),
            groups: Groups::of(p),
            line: Vec::new(),
            positions: vec![0; p.inst_count()],
            makers: vec![None; p.def_count()],
            parameters: FxHashMap::default(),
            start: 0,
            fence: 0,
            last_store: None,
            rooms: vec![None; p.inst_count()],
        };
        p.functions().for_each(|(_, function)| this.visit(p, function.body));
        this
    }

    fn visit(&mut self, p: &dyn Program, block: Block) {
        let outer =
            (std::mem::replace(&mut self.start, self.line.len()), self.fence, self.last_store);
        self.parameters.extend(p.block(block).params.iter().map(|&param| (param, self.start)));
        for &inst in &p.block(block).insts {
            if let Some((operation, result)) = Arithmetic::of(p, p.op(inst)).zip(p.result(inst, 0))
            {
                if self.pack(p, result.value(), &operation) {
                    continue;
                }
                self.rooms[inst.index()] = Some(Room::of(&operation));
                self.packs[inst.index()] = Some(Pack(vec![(result.value(), operation)]));
            }
            let blocks = p.blocks_of(inst);
            blocks.iter().for_each(|&inner| self.visit(p, inner));
            self.positions[inst.index()] = self.line.len();
            self.line.push(inst);
            p.results(inst).for_each(|def| self.makers[def.index()] = Some(inst));
            self.last_store = p.form::<StoreWords>(inst).map_or(self.last_store, |_| Some(inst));
            if p.op(inst).effects().steers || !blocks.is_empty() {
                self.fence = self.line.len();
            }
        }
        self.blocks.push((block, self.line.split_off(self.start)));
        (self.start, self.fence, self.last_store) = outer;
    }

    /// Adds an operation to the best of the earlier packs, and says whether any would take it.
    fn pack(&mut self, p: &dyn Program, result: Value, operation: &Arithmetic) -> bool {
        if operation.lanes() == 4 || operation.is(AluOp::Dot) {
            return false;
        }
        // A vector that is computed before a store, for use after it, soon costs another register.
        let stored = self.last_store.filter(|_| operation.lanes() > 1);
        let floor =
            stored.map_or(0, |store| self.positions[store.index()]).max(self.floor(operation));
        let (recent, room) = (self.line[floor..].iter().rev().take(WINDOW), Room::of(operation));
        let mut offers: Vec<_> = recent
            .filter(|partner| self.rooms[partner.index()].is_some_and(|own| own.takes(room)))
            .take(CANDIDATES)
            .filter_map(|&partner| self.offer(p, partner, result, operation))
            .take(TRIES)
            .collect();
        offers.sort_by_key(|offer| offer.merges);
        let Some((offer, carried)) = offers.into_iter().find_map(|offer| {
            let carried = self.carried(p, offer.partner, operation)?;
            Some((offer, carried))
        }) else {
            return false;
        };
        let from = self.positions[offer.partner.index()];
        if !carried.is_empty() {
            self.line[from..].sort_by_key(|inst| !carried.contains(inst));
            (from..)
                .zip(&self.line[from..])
                .for_each(|(at, inst)| self.positions[inst.index()] = at);
            self.fence += carried.iter().filter(|_| self.fence > from).count();
            self.fence = self.fence.min(self.line.len());
        }
        offer.pairs.into_iter().for_each(|(one, other)| self.groups.unite(one, other));
        self.makers[result.index()] = Some(offer.partner);
        self.rooms[offer.partner.index()].iter_mut().for_each(|own| own.lanes += room.lanes);
        self.packs[offer.partner.index()]
            .as_mut()
            .map(|pack| pack.0.push((result, offer.operation)))
            .is_some()
    }

    /// The first position in the line that an operation might move up to. Any further, and it would have to
    /// take along too long a chain.
    fn floor(&self, operation: &Arithmetic) -> usize {
        let latest_input = |of: &Arithmetic| {
            let makers = of.operands.iter().filter_map(|term| self.makers[term.value()?.index()]);
            let packs = makers.filter(|maker| self.packs[maker.index()].is_some());
            packs.max_by_key(|maker| self.positions[maker.index()])
        };
        let mut chain = std::iter::successors(latest_input(operation), |maker| {
            latest_input(&self.packs[maker.index()].as_ref()?.0[0].1)
        });
        chain.nth(CARRIED).map_or(0, |maker| self.positions[maker.index()])
    }

    fn offer(
        &self,
        p: &dyn Program,
        partner: Inst,
        result: Value,
        operation: &Arithmetic,
    ) -> Option<Offer> {
        let Pack(members) = self.packs[partner.index()].as_ref()?;
        let (first, model) = &members[0];
        let is_shift = [AluOp::Ishl, AluOp::Ishr, AluOp::Ushr].into_iter().any(|op| model.is(op));
        let counts = || Term::whole(&[model, operation].map(|shift| shift.operands[1]));
        if !self.groups.fit_together(*first, result)
            || self.groups.output(*first) != self.groups.output(result)
            || is_shift
                && !self.has_vector_shifts
                && !counts().is_some_and(|counts| counts.is_splat())
        {
            return None;
        }
        let in_order = |is_swapped: bool| {
            let mut pairs = List::from_slice(&[(*first, result)]);
            for (at, one) in model.operands.iter().enumerate() {
                let other = &operation.operands[at ^ usize::from(is_swapped && at < 2)];
                let are_alike = one.modifier == other.modifier && one.is_bool == other.is_bool;
                match (&one.origin, &other.origin) {
                    _ if !are_alike => return None,
                    (one, other) if one == other => {}
                    (&Origin::Value(first), &Origin::Value(second)) => {
                        let maker = |value: Value| self.makers[value.index()];
                        (!self.only_neighbours
                            || maker(first).is_some() && maker(first) == maker(second))
                        .then_some(())?;
                        (one.is_temporary(p) && other.is_temporary(p)).then_some(())?;
                        pairs.push((first, second))
                    }
                    _ => return None,
                }
            }
            let mut operation = *operation;
            if is_swapped {
                operation.operands.swap(0, 1);
            }
            Some(Offer { partner, operation, merges: self.groups.merges(&pairs)?, pairs })
        };
        let orders = [false, true].into_iter().take(1 + usize::from(operation.code.commutes()));
        orders.filter_map(in_order).min_by_key(|offer| offer.merges)
    }

    /// What an operation needs of the instructions after `partner`, if they are few and can go before it.
    fn carried(&self, p: &dyn Program, partner: Inst, operation: &Arithmetic) -> Option<Vec<Inst>> {
        let values = |of: &Arithmetic| {
            of.operands.iter().filter_map(|term| Some(term.value()?.def())).collect::<List<_>>()
        };
        let (to, mut needed) = (self.positions[partner.index()], values(operation).to_vec());
        let (mut carried, mut cost) = (Vec::new(), 0);
        while let Some(def) = needed.pop() {
            let Some(maker) = self.makers[def.index()] else {
                self.parameters.get(&def.value()).filter(|&&start| start <= to)?;
                continue;
            };
            if self.positions[maker.index()] < to || carried.contains(&maker) {
                continue;
            }
            let (op, effects) = (p.op(maker), p.op(maker).effects());
            let is_movable = match (&self.packs[maker.index()], effects.reads) {
                _ if maker == partner || to < self.start => false,
                (Some(_), _) => true,
                _ if effects.is_observable()
                    || !p.blocks_of(maker).is_empty()
                    || to < self.fence =>
                {
                    false
                }
                (_, Access::Place(place)) => is_read_only(p, place),
                (_, reads) => reads == Access::Nothing,
            };
            cost += usize::from(self.packs[maker.index()].is_some() || effects.pinned);
            (is_movable && cost <= CARRIED).then_some(())?;
            match &self.packs[maker.index()] {
                Some(Pack(members)) => {
                    needed.extend(members.iter().flat_map(|member| values(&member.1)))
                }
                None => op.visit(&mut |id| needed.extend(id.def())),
            }
            carried.push(maker);
        }
        Some(carried)
    }
}
