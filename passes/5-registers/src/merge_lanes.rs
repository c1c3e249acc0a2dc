use crate::float_instruction::{AnyOp, Instruction, repick, users};
use crate::internal::*;
use crate::lanes::assemble;
use crate::name_operands::{join, pick};
use nanopass::{Edit, Editor, Step};
use rustc_hash::{FxHashMap, FxHashSet};

/// Makes one of Direct3D 9's instructions of several that do the same to the same registers.
///
/// ```text
/// mul a.x, v.x, c.x;  mul b.x, v.y, c.x    =>    mul r.xy, v.xy, c.x
/// mul a.xyz, m, w.x;  mul b, m, w.x        =>    mul r, m, w.x
/// ```
///
/// The results are then in one register, so the instructions that use them may merge in turn. The
/// merged one stands where the first did, since all its operands are there already.
pub fn merge_lanes(profile: Profile) -> Step<Sm3Ssa, Sm3Ssa> {
    Step::new("merge_lanes", move |module: Module<Sm3Ssa>| {
        let mut plan = Plan { profile, users: users(&module), ..Plan::default() };
        plan.block(&module, module.function(module.entry()).body);
        Editor::run(module, &mut plan)
    })
}

/// How many instructions back a partner with no lane in common may be. It takes a register meanwhile.
const REACH: usize = 32;

/// Where the lanes of an operand are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Group(usize),
    Value(Value),
    Constants,
}

/// One lane of an operand: a component of its source, or the bits of a constant.
type Component = u32;

/// What instructions must have in common to merge.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    block: Block,
    op: (AnyOp, Scalar, bool),
    /// Each operand's source and scalar, and whether it is absolute and negated.
    operands: Vec<(Source, Scalar, bool, bool)>,
}

/// What a result is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Want {
    /// Operands, which can read it from any components.
    Operands,
    /// Only a join, from this position on.
    Part(Inst, u8),
    /// A register of its own.
    Register,
}

struct Group {
    key: Key,
    /// For each lane, that of each operand.
    lanes: Vec<List<Component>>,
    /// What the next member must be wanted for.
    next: Want,
    position: usize,
    members: usize,
    value: Option<Value>,
}

#[derive(Default)]
struct Plan {
    profile: Profile,
    users: FxHashMap<Value, List<Option<Inst>>>,
    groups: Vec<Group>,
    latest: FxHashMap<Key, usize>,
    /// The group of each result, and its lanes there.
    members: FxHashMap<Value, (usize, List<u8>)>,
    /// The first read of each register, and the one that stands for each later read.
    registers: FxHashMap<(Block, Register, List<u8>), Value>,
    reads: FxHashMap<Value, Value>,
    /// What each join has become.
    joins: FxHashMap<Value, Value>,
}

/// A variable, and the constant and the computed part of each index.
type Register = (Var, Vec<(u32, Option<(Source, List<Component>)>)>);

impl Plan {
    fn block(&mut self, p: &dyn Program, block: Block) {
        for &inst in &p.block(block).insts {
            p.blocks_of(inst).into_iter().for_each(|inner| self.block(p, inner));
            let Some(value) = p.result(inst, 0).map(|def| def.value()) else { continue };
            if let Some(read) = p.op(inst).to::<Read>() {
                self.read(p, block, read, value);
            } else if let Some(instruction) =
                Instruction::at(p, inst).filter(Instruction::is_lanewise)
            {
                self.add(p, block, &instruction, value);
            }
        }
    }

    fn read(&mut self, p: &dyn Program, block: Block, read: &Read, value: Value) {
        let (Some(ReadPort::Input(var, indices)) | Some(ReadPort::Constant(var, indices))) =
            port(p, value)
        else {
            return;
        };
        let index = |index: &Index| (index.base, index.plus.map(|plus| self.locate(p, plus)));
        let key = (block, (var, indices.iter().map(index).collect()), read.lanes.clone());
        self.reads.insert(value, *self.registers.entry(key).or_insert(value));
    }

    fn locate(&self, p: &dyn Program, operand: Value) -> (Source, List<Component>) {
        let locate = |lane| match lane {
            Lane::Of(value, lane) => match self.members.get(&value) {
                Some((group, lanes)) => (Source::Group(*group), lanes[usize::from(lane)].into()),
                None => (Source::Value(*self.reads.get(&value).unwrap_or(&value)), lane.into()),
            },
            Lane::Constant(literal) => (Source::Constants, literal.bits()),
            Lane::Undefined => (Source::Constants, 0),
        };
        let (sources, components): (List<_>, _) =
            lanes_of(p, operand).into_iter().map(locate).unzip();
        (sources[0], components)
    }

    fn want(&self, p: &dyn Program, value: Value) -> Want {
        let users = self.users.get(&value).map_or(&[][..], |users| users);
        let is_operand =
            |inst| Row::of(p.op(inst)).is_some() || p.op(inst).to::<Indexed>().is_some();
        if let &[Some(only)] = users
            && let Some(Join { parts }) = p.op(only).to()
            && let Some(at) = parts.iter().position(|&part| part == value)
        {
            return Want::Part(only, parts[..at].iter().map(|&part| p.lanes(part)).sum());
        }
        if users.iter().all(|user| user.is_some_and(is_operand)) {
            Want::Operands
        } else {
            Want::Register
        }
    }

    fn add(&mut self, p: &dyn Program, block: Block, instruction: &Instruction, value: Value) {
        let Instruction { op, ty, saturate, .. } = *instruction;
        let (mut operands, mut lanes) = (Vec::new(), vec![List::new(); ty.lanes.into()]);
        for &Modified { value, absolute, negate } in &instruction.operands {
            let ((source, components), scalar) =
                (self.locate(p, value), p.numeric_of(value).map(|ty| ty.scalar));
            operands.push((source, scalar.unwrap_or(Scalar::F32), absolute, negate));
            lanes.iter_mut().zip(components).for_each(|(lane, component)| lane.push(component));
        }
        let (key, want) =
            (Key { block, op: (op, ty.scalar, saturate), operands }, self.want(p, value));
        let next =
            if let Want::Part(join, at) = want { Want::Part(join, at + ty.lanes) } else { want };
        let partner = self
            .latest
            .get(&key)
            .and_then(|&at| Some((at, self.merged(&self.groups[at], &lanes, want)?)));
        let member = match partner {
            Some((at, (all, own))) => {
                let group = &mut self.groups[at];
                (group.lanes, group.next, group.members) = (all, next, group.members + 1);
                (at, own)
            }
            None => {
                self.latest.insert(key.clone(), self.groups.len());
                self.groups.push(Group {
                    key,
                    lanes,
                    next,
                    position: self.members.len(),
                    members: 1,
                    value: None,
                });
                (self.groups.len() - 1, all_lanes(ty.lanes))
            }
        };
        self.members.insert(value, member);
    }

    /// A group's lanes with some more, and where those are among them, unless that would cost a move.
    fn merged(
        &self,
        group: &Group,
        more: &[List<Component>],
        want: Want,
    ) -> Option<(Vec<List<Component>>, List<u8>)> {
        let mut all = group.lanes.clone();
        let place = |lane: &List<Component>| {
            let known =
                all.iter().position(|known| known == lane).filter(|_| want == Want::Operands);
            known.unwrap_or_else(|| {
                all.push(lane.clone());
                all.len() - 1
            }) as u8
        };
        let own: List<_> = more.iter().map(place).collect();
        let is_near = self.members.len() - group.position <= REACH
            || all.len() < group.lanes.len() + more.len();
        let fits = want == group.next && want != Want::Register && is_near && all.len() <= 4;
        let is_readable = || {
            want != Want::Operands || self.profile.swizzle((0..).zip(own.iter().copied())).is_some()
        };
        (fits && is_readable() && self.has_operands(&group.key, &all)).then_some((all, own))
    }

    /// Whether the profile has the swizzles for these lanes, and their constants fit in one register.
    fn has_operands(&self, key: &Key, lanes: &[List<Component>]) -> bool {
        let column = |at: usize| lanes.iter().map(move |lane| lane[at]);
        let (constants, registers): (List<_>, List<_>) =
            (0..key.operands.len()).partition(|&at| key.operands[at].0 == Source::Constants);
        let has_swizzle = |&at: &usize| {
            self.profile.swizzle((0..).zip(column(at).map(|lane| lane as u8))).is_some()
        };
        let distinct: FxHashSet<_> = constants.iter().flat_map(|&at| column(at)).collect();
        let are_splats = constants.iter().all(|&at| column(at).all(|bits| bits == lanes[0][at]));
        let may_share = distinct.len() <= 4 && (are_splats || !self.profile.is_basic_ps_2());
        registers.iter().all(has_swizzle) && (constants.len() < 2 || may_share)
    }

    fn emit(&self, b: &mut Builder<Sm3Ssa>, group: &Group) -> Option<Value> {
        let operand = |(at, &(source, scalar, absolute, negate)): (usize, &(Source, _, _, _))| {
            let lane = |lane: &List<Component>| match source {
                Source::Group(other) => Some(Lane::Of(self.groups[other].value?, lane[at] as u8)),
                Source::Value(value) => {
                    Some(Lane::Of(*self.joins.get(&value).unwrap_or(&value), lane[at] as u8))
                }
                Source::Constants => Some(Lane::Constant(Literal::new(scalar, lane[at]))),
            };
            let lanes: List<_> = group.lanes.iter().map(lane).collect::<Option<_>>()?;
            Some(Modified { value: assemble(b, scalar, &lanes), absolute, negate })
        };
        let operands = group.key.operands.iter().enumerate().map(operand).collect::<Option<_>>()?;
        let (op, scalar, saturate) = group.key.op;
        Some(
            Instruction { op, ty: scalar.times(group.lanes.len() as u8), operands, saturate }
                .emit(b),
        )
    }
}

impl Edit<Sm3Ssa> for Plan {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm3Ssa>) {
        let old = e.result(inst, 0).map(|def| def.value());
        if let Some((at, lanes)) = old.and_then(|old| self.members.get(&old)).cloned() {
            if self.groups[at].members == 1 {
                self.groups[at].value = old;
                return e.keep(self, inst);
            }
            let merged = self.groups[at].value.or_else(|| self.emit(e, &self.groups[at]));
            let merged = *self.groups[at]
                .value
                .insert(merged.unwrap_or_else(|| e.expected("the operands before")));
            let own = pick(e, merged, &lanes, None);
            e.replace(inst, &[own]);
        } else if let Some(Join { parts }) = e.op(inst).to().cloned() {
            let joined = join(e, &parts);
            self.joins.extend(old.map(|old| (old, joined)));
            e.replace(inst, &[joined]);
        } else if !repick(inst, e) {
            e.keep(self, inst);
        }
    }
}
