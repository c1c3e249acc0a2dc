//! The wave and quad intrinsics, which are Vulkan's subgroup operations.

use crate::internal::*;

#[derive(Clone, Copy)]
enum Wave {
    Input(BuiltIn),
    Plain(SubgroupOp),
    Scan(Op, Reach),
    /// A count of the lanes for which a condition holds.
    Count(Reach),
}

#[rustfmt::skip]
fn named(name: &str) -> Option<Wave> {
    use {Wave::*, SubgroupOp::*};
    Some(match name {
        "WaveGetLaneCount" => Input(BuiltIn::SubgroupSize),
        "WaveGetLaneIndex" => Input(BuiltIn::SubgroupLocalInvocationId),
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

fn input(c: &mut Checker, built_in: BuiltIn) -> Value {
    let variable = c.hlsl.wave_inputs.get(&built_in).copied().unwrap_or_else(|| {
        let decorations =
            (c.stage == Stage::Fragment).then_some(Decoration::Flat).into_iter().collect();
        let (ty, port) = (c.lower(U32), Port { link: Link::BuiltIn(built_in), decorations });
        c.b.declare(
            format!("{built_in:?}"),
            Varying { direction: Direction::In, ty, port, per_vertex: false },
        )
    });
    c.hlsl.wave_inputs.insert(built_in, variable);
    c.b.load(variable)
}

fn subgroup(b: &mut Writer, op: SubgroupOp, operands: &[Value]) -> Value {
    b.emit(Subgroup { op, operands: operands.into() })
}

/// A call of one of the intrinsics.
pub fn call(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (call, span) = (named(site.name).ok_or(Reported)?, site.span);
    require!(c, !c.is_fxc(), span, "`{}` needs shader model 6.0", site.name);
    let value = match call {
        Wave::Input(built_in) => input(c, built_in),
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
        Wave::Plain(_) | Wave::Scan(..) => return on_numbers(c, site, call),
    };
    Ok(c.numeric_term(value, span))
}

/// A call that works on each component of a scalar, a vector or a matrix.
fn on_numbers(c: &mut Checker, site: &mut Site, call: Wave) -> Checked<Term> {
    let term = c.next_argument(site)?;
    let fits = |number: &Number| !matches!(call, Wave::Scan(op, _) if !op.signature().scalars.contains(&number.scalar));
    let Some(number) = term.ty.number().filter(fits) else { return c.inapplicable(site, term) };
    let (value, mut lane) =
        (c.read(term)?, c.argument_if(site.name.ends_with("LaneAt"), site, U32)?);
    if let (Some(in_quad), true) = (lane, site.name.starts_with("Quad")) {
        let own = input(c, BuiltIn::SubgroupLocalInvocationId);
        let first = c.b.math_with(Op::And, own, !3);
        lane = Some(c.b.math(Op::Or, &[first, in_quad]));
    }
    Ok(c.by_column(number.shape, &[value], site.span, |c, x| match call {
        Wave::Scan(op, reach) => c.b.emit(Scan { op, reach, value: x[0] }),
        Wave::Plain(op @ SubgroupOp::AllEqual) => {
            super::intrinsics::each_lane(&mut c.b, x, |b, lane| subgroup(b, op, lane))
        }
        Wave::Plain(op) => subgroup(&mut c.b, op, &[x, lane.as_slice()].concat()),
        Wave::Input(_) | Wave::Count(_) => x[0],
    }))
}
