//! The wave and quad intrinsics, which are Vulkan's subgroup operations.

use crate::internal::*;

#[derive(Clone, Copy)]
enum Wave {
    Input(BuiltIn),
    Plain(SubgroupOp),
    Scan(Op, Reach),
    /// A count of the lanes for which a condition holds.
    Count(Reach),
    /// A condition over a quad, combined by `And` or `Or`.
    Quad(Op),
    /// Which lanes have the same value.
    Match,
    /// A prefix among the lanes of a mask.
    Masked(Op),
}

#[rustfmt::skip]
fn named(name: &str) -> Option<Wave> {
    use {Wave::*, SubgroupOp::*};
    Some(match name {
        "WaveGetLaneCount" => Input(BuiltIn::SubgroupSize),
        "WaveGetLaneIndex" => Input(BuiltIn::SubgroupLocalInvocationId),
        "GetGroupWaveIndex" => Input(BuiltIn::SubgroupId), "GetGroupWaveCount" => Input(BuiltIn::NumSubgroups),
        "QuadAny" => Quad(Op::Or), "QuadAll" => Quad(Op::And), "WaveMatch" => Match,
        "WaveMultiPrefixSum" | "WaveMultiPrefixCountBits" => Masked(Op::Add), "WaveMultiPrefixProduct" => Masked(Op::Mul),
        "WaveMultiPrefixBitAnd" => Masked(Op::And), "WaveMultiPrefixBitOr" => Masked(Op::Or), "WaveMultiPrefixBitXor" => Masked(Op::Xor),
        "WaveIsFirstLane" => Plain(Elect),
        "WaveActiveAnyTrue" => Plain(Any),
        "WaveActiveAllTrue" => Plain(All),
        "WaveActiveAllEqual" => Plain(AllEqual),
        "WaveActiveBallot" => Plain(Ballot),
        "WaveReadLaneFirst" => Plain(BroadcastFirst),
        "WaveReadLaneAt" | "QuadReadLaneAt" => Plain(Shuffle),
        "QuadReadAcrossX" => Plain(QuadSwap(0)),
        "QuadReadAcrossY" => Plain(QuadSwap(1)),
        "QuadReadAcrossDiagonal" => Plain(QuadSwap(2)),
        "WaveActiveCountBits" => Count(Reach::All),
        "WavePrefixCountBits" => Count(Reach::Exclusive),
        "WaveActiveSum" => Wave::Scan(Op::Add, Reach::All),
        "WaveActiveProduct" => Wave::Scan(Op::Mul, Reach::All),
        "WaveActiveMin" => Wave::Scan(Op::Min, Reach::All),
        "WaveActiveMax" => Wave::Scan(Op::Max, Reach::All),
        "WaveActiveBitAnd" => Wave::Scan(Op::And, Reach::All),
        "WaveActiveBitOr" => Wave::Scan(Op::Or, Reach::All),
        "WaveActiveBitXor" => Wave::Scan(Op::Xor, Reach::All),
        "WavePrefixSum" => Wave::Scan(Op::Add, Reach::Exclusive),
        "WavePrefixProduct" => Wave::Scan(Op::Mul, Reach::Exclusive),
        _ => return None,
    })
}

pub fn is_function(name: &str) -> bool {
    named(name).is_some()
}

impl Checker<'_> {
    /// The variable of an input that functions read, and no parameter.
    pub(super) fn built_in_place(&mut self, built_in: BuiltIn) -> Var {
        let variable = self.hlsl.inputs.get(&built_in).copied().unwrap_or_else(|| {
            let (BuiltInType { element, length }, is_flat) =
                (built_in.ty(), self.stage == Stage::Fragment);
            let port = Port {
                link: Link::BuiltIn(built_in),
                decorations: is_flat.then_some(Decoration::Flat).into_iter().collect(),
            };
            let element = self.b.emit(element);
            let ty = length.map_or(element, |length| {
                self.b.emit(Array { element, length: Length::Fixed(length) })
            });
            self.b.declare(
                format!("{built_in:?}"),
                Varying { direction: Direction::In, ty, port, per_vertex: false },
            )
        });
        self.hlsl.inputs.insert(built_in, variable);
        variable
    }

    pub(super) fn built_in_input(&mut self, built_in: BuiltIn) -> Value {
        let variable = self.built_in_place(built_in);
        self.b.load(variable)
    }
}

/// Folds `step` over the index of each active lane. All lanes take each step together, so it can read any of them.
fn over_lanes(
    b: &mut Writer,
    first: Value,
    step: impl FnOnce(&mut Writer, Value, Value) -> Value,
) -> Value {
    let (yes, zero, total) = (b.constant(true), b.constant(0u32), b.local_with("total", first));
    let active = subgroup(b, SubgroupOp::Ballot, &[yes]);
    let (last, counter) =
        (subgroup(b, SubgroupOp::BallotFindMsb, &[active]), b.local_with("lane", zero));
    b.open(&[]);
    let lane = b.load(counter);
    let goes_on = b.math(Op::Le, &[lane, last]);
    let condition = b.close(&[goes_on]);
    let body = b.nested(|b| {
        let lane = b.load(counter);
        let is_active = subgroup(b, SubgroupOp::BallotBitExtract, &[active, lane]);
        let then = b.nested(|b| {
            let old = b.load(total);
            let new = step(b, old, lane);
            b.store(total, new);
        });
        b.when(is_active, then);
        let next = b.math_with(Op::Add, lane, 1);
        b.store(counter, next);
    });
    let step = b.nested(|_| {});
    b.emit(For { hint: None, condition, body, step });
    b.load(total)
}

/// The lanes in which `value` has the same bits.
fn matching(b: &mut Writer, value: Value) -> Value {
    let scalar = b.numeric_of(value).map_or(U32, |of| of.scalar);
    let (bits, none) = (
        if scalar.is_float() { b.bitcast(scalar.unsigned(), value) } else { value },
        b.constants(0u32, 4),
    );
    over_lanes(b, none, |b, found, lane| {
        let other = subgroup(b, SubgroupOp::Shuffle, &[bits, lane]);
        let equal = b.math(Op::Eq, &[bits, other]);
        let is_same = if b.lanes(equal) > 1 { b.math(Op::All, &[equal]) } else { equal };
        let same = subgroup(b, SubgroupOp::Ballot, &[is_same]);
        b.select(is_same, same, found)
    })
}

/// Combines the values of the lanes before this one that are in `mask`.
fn masked_prefix(c: &mut Checker, op: Op, value: Value, mask: Value) -> Value {
    let (own, Numeric { scalar, lanes }) = (
        c.built_in_input(BuiltIn::SubgroupLocalInvocationId),
        c.b.numeric_of(value).unwrap_or(U32.times(1)),
    );
    let identity = match op {
        Op::Mul => Literal::one(scalar),
        Op::And => Literal::from_cell(scalar, u64::MAX),
        _ => Literal::new(scalar, 0),
    };
    let first = c.b.constants(identity, lanes);
    over_lanes(&mut c.b, first, |b, total, lane| {
        let other = subgroup(b, SubgroupOp::Shuffle, &[value, lane]);
        let tests = [
            subgroup(b, SubgroupOp::BallotBitExtract, &[mask, lane]),
            b.math(Op::Lt, &[lane, own]),
        ];
        let (counts, combined) = (b.math(Op::And, &tests), b.math(op, &[total, other]));
        b.select(counts, combined, total)
    })
}

fn subgroup(b: &mut Writer, op: SubgroupOp, operands: &[Value]) -> Value {
    b.emit(Subgroup { op, operands: operands.into() })
}

/// A call of one of the intrinsics.
pub fn call(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (call, span) = (named(site.name).ok_or(Reported)?, site.span);
    require!(c, !c.is_fxc(), span, "`{}` needs shader model 6.0", site.name);
    let value = match call {
        Wave::Input(built_in) => {
            match c.is_in_stage(built_in.stages(Direction::In), site.name, span)? {
                true => c.built_in_input(built_in),
                false => return Ok(c.undefined(U32.into(), span)),
            }
        }
        Wave::Quad(op) => {
            let condition = c.argument(site, Bool)?;
            (0..2).fold(condition, |value, direction| {
                let other = subgroup(&mut c.b, SubgroupOp::QuadSwap(direction), &[value]);
                c.b.math(op, &[value, other])
            })
        }
        Wave::Masked(op) if site.name.ends_with("CountBits") => {
            let (condition, mask) =
                (c.argument(site, Bool)?, c.argument(site, Type::vector(U32, 4))?);
            let count = c.b.convert(U32, condition);
            masked_prefix(c, op, count, mask)
        }
        Wave::Match => {
            let term = c.next_argument(site)?;
            let Some(number) = term.ty.number() else { return c.inapplicable(site, term) };
            let value = c.read(term)?;
            let rows = if let Shape::Matrix(rows @ 2.., 2..) = number.shape {
                (0..rows.into()).map(|row| c.b.extract(value, row)).collect()
            } else {
                vec![value]
            };
            let masks: Values = rows.into_iter().map(|row| matching(&mut c.b, row)).collect();
            masks[1..].iter().fold(masks[0], |all, &mask| c.b.math(Op::And, &[all, mask]))
        }
        Wave::Plain(SubgroupOp::Elect) => subgroup(&mut c.b, SubgroupOp::Elect, &[]),
        Wave::Plain(op @ (SubgroupOp::Any | SubgroupOp::All | SubgroupOp::Ballot)) => {
            let condition = c.argument(site, Bool)?;
            subgroup(&mut c.b, op, &[condition])
        }
        Wave::Count(reach) => {
            let condition = c.argument(site, Bool)?;
            let ballot = subgroup(&mut c.b, SubgroupOp::Ballot, &[condition]);
            subgroup(&mut c.b, SubgroupOp::BallotBitCount(reach), &[ballot])
        }
        Wave::Plain(_) | Wave::Scan(..) | Wave::Masked(_) => return on_numbers(c, site, call),
    };
    Ok(c.numeric_term(value, span))
}

/// A call that works on each component of a scalar, a vector or a matrix.
fn on_numbers(c: &mut Checker, site: &mut Site, call: Wave) -> Checked<Term> {
    let term = c.next_argument(site)?;
    let fits = |number: &Number| !matches!(call, Wave::Scan(op, _) | Wave::Masked(op) if !op.signature().scalars.contains(&number.scalar));
    let Some(number) = term.ty.number().filter(fits) else { return c.inapplicable(site, term) };
    let (value, mut lane) =
        (c.read(term)?, c.argument_if(site.name.ends_with("LaneAt"), site, U32)?);
    if let (Some(in_quad), true) = (lane, site.name.starts_with("Quad")) {
        let own = c.built_in_input(BuiltIn::SubgroupLocalInvocationId);
        let first = c.b.math_with(Op::And, own, !3);
        lane = Some(c.b.math(Op::Or, &[first, in_quad]));
    }
    let mask = c.argument_if(matches!(call, Wave::Masked(_)), site, Type::vector(U32, 4))?;
    Ok(c.by_column(number.shape, &[value], site.span, |c, x| match call {
        Wave::Scan(op, reach) => c.b.emit(Scan { op, reach, value: x[0] }),
        Wave::Plain(op @ SubgroupOp::AllEqual) => {
            super::intrinsics::each_lane(&mut c.b, x, |b, lane| subgroup(b, op, lane))
        }
        Wave::Plain(op) => subgroup(&mut c.b, op, &[x, lane.as_slice()].concat()),
        Wave::Masked(op) => mask.map_or(x[0], |mask| masked_prefix(c, op, x[0], mask)),
        Wave::Input(_) | Wave::Count(_) | Wave::Quad(_) | Wave::Match => x[0],
    }))
}
