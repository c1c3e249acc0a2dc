//! What the invocations of a subgroup do together.
//!
//! Those are active that reach an instruction by the same way and in the same round of each loop. That is
//! Vulkan's maximal reconvergence, and what programs expect even where a driver does not promise it.

use super::expect;
use crate::internal::*;
use crate::run::{Event, SUBGROUP_SIZE};

const BOOL: Numeric = Scalar::Bool.times(1);
const INDEX: Numeric = Scalar::U32.times(1);
const BALLOT: Numeric = Scalar::U32.times(4);
/// It reads which invocations are active, which no place stands for. So an equal instruction outside
/// a branch does not give the same result.
pub(super) const TOGETHER: Effects =
    Effects { reads: nanopass::Access::Anything, pinned: true, ..Effects::PURE };

/// Which invocations count towards the result of one.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Every active one.
    All,
    /// Those before it, and itself.
    Inclusive,
    /// Those before it.
    Exclusive,
    /// Those in its cluster of this many, which is a power of two.
    Cluster(u32),
}

impl Reach {
    fn lanes(self, me: usize) -> Option<std::ops::Range<usize>> {
        Some(match self {
            Reach::All => 0..SUBGROUP_SIZE as usize,
            Reach::Inclusive => 0..me + 1,
            Reach::Exclusive => 0..me,
            Reach::Cluster(size @ ..=SUBGROUP_SIZE) => {
                me & !(size as usize - 1)..(me | (size as usize - 1)) + 1
            }
            Reach::Cluster(_) => return None,
        })
    }
}

/// What a subgroup does with values. Each means what GLSL's function of that name does.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubgroupOp {
    /// Whether this is the first active invocation.
    Elect,
    /// Whether a condition holds in all.
    All,
    /// Whether a condition holds in any.
    Any,
    /// Whether all have the same value.
    AllEqual,
    /// The value of the invocation with this index.
    Broadcast(u32),
    /// The value of the first active invocation.
    BroadcastFirst,
    /// A bit for each invocation in which a condition holds.
    Ballot,
    /// This invocation's bit of a ballot.
    InverseBallot,
    /// The bit of a ballot at an index.
    BallotBitExtract,
    /// How many bits of a ballot are set.
    BallotBitCount(Reach),
    /// The lowest bit of a ballot that is set.
    BallotFindLsb,
    /// The highest bit of a ballot that is set.
    BallotFindMsb,
    /// The value of the invocation at an index.
    Shuffle,
    /// The value of the invocation whose index differs in some bits.
    ShuffleXor,
    /// The value of the invocation so many before.
    ShuffleUp,
    /// The value of the invocation so many after.
    ShuffleDown,
    /// The value of the invocation with this index in its quad.
    QuadBroadcast(u32),
    /// Horizontally for 0, vertically for 1 and diagonally for 2.
    QuadSwap(u32),
    /// The value of the invocation so many after, going round in the subgroup or in a cluster of this size.
    Rotate(Option<u32>),
    /// Whether a condition holds in all of the quad.
    QuadAll,
    /// Whether a condition holds in any of the quad.
    QuadAny,
}

impl SubgroupOp {
    /// The types of its operands and its result. One that is `None` is any scalar or vector.
    pub fn types(self) -> (&'static [Option<Numeric>], Option<Numeric>) {
        use SubgroupOp::*;
        match self {
            Elect => (&[], Some(BOOL)),
            All | Any | QuadAll | QuadAny => (&[Some(BOOL)], Some(BOOL)),
            AllEqual => (&[None], Some(BOOL)),
            Broadcast(_) | BroadcastFirst | QuadBroadcast(_) | QuadSwap(_) => (&[None], None),
            Ballot => (&[Some(BOOL)], Some(BALLOT)),
            InverseBallot => (&[Some(BALLOT)], Some(BOOL)),
            BallotBitExtract => (&[Some(BALLOT), Some(INDEX)], Some(BOOL)),
            BallotBitCount(_) | BallotFindLsb | BallotFindMsb => (&[Some(BALLOT)], Some(INDEX)),
            Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | Rotate(_) => {
                (&[None, Some(INDEX)], None)
            }
        }
    }
}

/// A vote, a ballot or an exchange of values among the invocations of a subgroup.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::Bool, scalar::U32, Vec4))]
pub struct Subgroup {
    /// What is done.
    pub op: SubgroupOp,
    /// The value, and then any index.
    pub operands: Box<[Value]>,
}

impl Subgroup {
    /// The result for the invocation `me`, when the first operands of those that are active are `all`.
    fn result(&self, ty: Numeric, index: Word, me: usize, all: &[Option<Datum>]) -> Option<Datum> {
        use SubgroupOp::*;
        let (from, active) = (|lane: usize| all.get(lane)?.clone(), || all.iter().flatten());
        let (first, vote) = (all.iter().position(Option::is_some)?, |one: &Option<Datum>| {
            one.as_ref().map_or(Some(0), Datum::first_word)
        });
        let votes = || all.iter().rev().try_fold(0, |votes, one| Some(votes << 1 | vote(one)?));
        let bits = || Some(from(me)?.first_word()? & ((1 << SUBGROUP_SIZE) - 1));
        let is_set =
            |lane: usize| Some((lane < SUBGROUP_SIZE as usize).then_some(bits()?)? >> lane & 1);
        let index = || Some(index? as usize);
        Some(Datum::word(match self.op {
            Elect => (me == first).into(),
            All | QuadAll => (votes()?.count_ones() as usize == active().count()).into(),
            Any | QuadAny => (votes()? != 0).into(),
            AllEqual => {
                let first = from(first)?;
                let mut lanes = active().flat_map(|one| Op::Eq.eval(ty, &[one, &first]).0);
                lanes.try_fold(1, |equal, lane| Some(equal & lane.word()?))?
            }
            Ballot => return Some([votes()?, 0, 0, 0].map(Some).into_iter().collect()),
            InverseBallot => is_set(me)?,
            BallotBitExtract => is_set(index()?)?,
            BallotBitCount(reach) => reach.lanes(me)?.map(is_set).sum::<Word>()?,
            BallotFindLsb => bits().filter(|&bits| bits != 0)?.trailing_zeros(),
            BallotFindMsb => bits()?.checked_ilog2()?,
            Broadcast(lane) | QuadBroadcast(lane) => return from(lane as usize),
            BroadcastFirst => return from(first),
            Shuffle => return from(index()?),
            ShuffleXor => return from(me ^ index()?),
            ShuffleUp => return from(me.checked_sub(index()?)?),
            ShuffleDown => return from(me + index()?),
            Rotate(cluster) => {
                let lanes = cluster.map_or(Reach::All, Reach::Cluster).lanes(me)?;
                return from(lanes.start + (me + index()?) % lanes.len());
            }
            QuadSwap(direction) => return from(me ^ (direction as usize + 1)),
        }))
    }
}

impl Operation for Subgroup {
    fn typing(&self, p: &dyn Program) -> Typing {
        let (operands, result) = self.op.types();
        let is_valid = !matches!(
            self.op,
            SubgroupOp::BallotBitCount(Reach::Cluster(_)) | SubgroupOp::QuadSwap(3..)
        ) && !matches!(self.op, SubgroupOp::Rotate(Some(size)) if !size.is_power_of_two());
        ensure(is_valid && operands.len() == self.operands.len(), "the operands do not fit")?;
        for (&operand, wanted) in self.operands.iter().zip(operands) {
            expect::exactly(p, operand, wanted.map_or_else(|| expect::numeric(p, operand), Ok)?)?;
        }
        Ok(result.map_or_else(|| p.type_of(self.operands[0]).into(), Typed::new))
    }
    fn effects(&self) -> Effects {
        TOGETHER
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let value =
            self.operands.first().map_or_else(Datum::default, |&value| m.get(value).clone());
        m.host::<Host>()?.post(value);
        Ok(Next::Pause)
    }
    fn wake(&self, m: &mut Machine) -> Eval {
        let ty = self.operands.first().map_or(Ok(BOOL), |&value| expect::column(m, value))?;
        let index = self.operands.get(1).and_then(|&index| m.get(index).first_word());
        let lanes = self.op.types().1.unwrap_or(ty).lanes;
        let (me, all) = m.host::<Host>()?.subgroup();
        Ok(all
            .and_then(|all| self.result(ty, index, me, &all))
            .unwrap_or_else(|| Datum::undefined(lanes.into()))
            .into())
    }
}

/// The values of some invocations of a subgroup, combined by one of [`Scan::OPS`].
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(op::Add, op::Mul, op::Min, op::Max, op::And, op::Or, op::Xor))]
pub struct Scan {
    /// How values are combined.
    pub op: Op,
    /// Whose values.
    pub reach: Reach,
    /// This invocation's.
    pub value: Value,
}

impl Scan {
    /// The operations that can combine values.
    pub const OPS: [Op; 7] = [Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor];

    /// The result for no values.
    fn identity(&self, scalar: Scalar) -> Option<Literal> {
        match (self.op, scalar) {
            (Op::Mul, _) => Some(Literal::one(scalar)),
            (Op::Min | Op::Max, _) if scalar.kind() == ScalarKind::Signed => {
                Some(Literal::from_cell(
                    scalar,
                    (1 << (scalar.bits() - 1)) - u64::from(self.op == Op::Min),
                ))
            }
            (Op::Min, _) if scalar.is_float() => Literal::from(f32::INFINITY).convert(scalar),
            (Op::Max, _) if scalar.is_float() => Literal::from(f32::NEG_INFINITY).convert(scalar),
            (Op::Min | Op::And, _) => Some(Literal::from_cell(scalar, u64::MAX)),
            _ => Some(Literal::new(scalar, 0)),
        }
    }
}

impl Operation for Scan {
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = expect::numeric(p, self.value)?;
        ensure(
            Self::OPS.contains(&self.op) && self.op.result(&[ty, ty]).is_some(),
            "the operation does not fit",
        )?;
        ensure(
            !matches!(self.reach, Reach::Cluster(size) if !size.is_power_of_two()),
            "a cluster is a power of two",
        )?;
        Ok(p.type_of(self.value).into())
    }
    fn effects(&self) -> Effects {
        TOGETHER
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let value = m.get(self.value).clone();
        m.host::<Host>()?.post(value);
        Ok(Next::Pause)
    }
    fn wake(&self, m: &mut Machine) -> Eval {
        let ty = expect::column(m, self.value)?;
        let (me, all) = m.host::<Host>()?.subgroup();
        let each = |lane: Option<Literal>| {
            Ok(Datum(List::from_elem(lane.map(Literal::cell).into(), ty.lanes.into())).into())
        };
        let Some((all, lanes)) = all.zip(self.reach.lanes(me)) else { return each(None) };
        let values = all.into_iter().take(lanes.end).skip(lanes.start).flatten();
        values
            .reduce(|sum, value| self.op.eval(ty, &[&sum, &value]))
            .map_or_else(|| each(self.identity(ty.scalar)), |sum| Ok(sum.into()))
    }
}

/// Orders accesses to the kinds of memory that it names, as the subgroup sees them. With `wait`, it
/// also waits for the subgroup.
#[derive(Form, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[form(())]
pub struct SubgroupBarrier {
    /// Whether it waits for the subgroup.
    pub wait: bool,
    /// Whether it orders shared variables.
    pub shared: bool,
    /// Whether it orders buffers.
    pub buffers: bool,
    /// Whether it orders images.
    pub images: bool,
}

impl Operation for SubgroupBarrier {
    fn typing(&self, _: &dyn Program) -> Typing {
        ensure(self.shared || self.buffers || self.images, "it orders nothing")
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects { steers: false, ..Effects::ANY }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.host::<Host>()?.world().hand_on(Event::SubgroupBarrier(*self));
        if !self.wait {
            return Ok(Next::Done);
        }
        m.host::<Host>()?.post(Datum::default());
        Ok(Next::Pause)
    }
}
