//! The subgroup functions.

use crate::internal::*;

/// What a function does, but for the constant that some take last.
#[derive(Clone, Copy)]
pub enum Call {
    Plain(SubgroupOp),
    /// The last argument is the invocation to take the value from.
    From(fn(u32) -> SubgroupOp),
    Scan(Op, Reach),
    Clustered(Op),
    ClusteredRotate,
    /// A ballot as one integer of 64 bits.
    LongBallot,
    Barrier(SubgroupBarrier),
}

/// The function called `name`, and what brings it.
#[rustfmt::skip]
pub fn named(name: &str) -> Option<(Call, Feature)> {
    use Feature::*;
    use SubgroupOp::*;
    let Some(rest) = name.strip_prefix("subgroup") else {
        match name {
            "ballotARB" => return Some((Call::LongBallot, ArbBallots)),
            "readInvocationARB" => return Some((Call::From(Broadcast), ArbBallots)),
            "readFirstInvocationARB" => return Some((Call::Plain(BroadcastFirst), ArbBallots)),
            _ => {}
        }
        let (stem, feature) = name.strip_suffix("ARB").map_or((name, GroupVotes), |stem| (stem, ArbGroupVotes));
        let op = match stem { "anyInvocation" => Any, "allInvocations" => All, "allInvocationsEqual" => AllEqual, _ => return None };
        return Some((Call::Plain(op), feature));
    };
    let barrier = |wait, shared, buffers, images| Some((Call::Barrier(SubgroupBarrier { wait, shared, buffers, images }), Subgroups));
    let combining = |word: &str| Scan::OPS.into_iter().find(|op| format!("{op:?}") == word);
    let (op, feature) = match rest {
        "Barrier" => return barrier(true, true, true, true),
        "MemoryBarrier" => return barrier(false, true, true, true),
        "MemoryBarrierShared" => return barrier(false, true, false, false),
        "MemoryBarrierBuffer" => return barrier(false, false, true, false),
        "MemoryBarrierImage" => return barrier(false, false, false, true),
        "Broadcast" => return Some((Call::From(Broadcast), Ballots)),
        "QuadBroadcast" => return Some((Call::From(QuadBroadcast), Quads)),
        "ClusteredRotate" => return Some((Call::ClusteredRotate, Rotations)),
        "Rotate" => (Rotate(None), Rotations),
        "QuadAll" => (QuadAll, QuadControl),
        "QuadAny" => (QuadAny, QuadControl),
        "Elect" => (Elect, Subgroups),
        "All" => (All, Votes),
        "Any" => (Any, Votes),
        "AllEqual" => (AllEqual, Votes),
        "BroadcastFirst" => (BroadcastFirst, Ballots),
        "Ballot" => (Ballot, Ballots),
        "InverseBallot" => (InverseBallot, Ballots),
        "BallotBitExtract" => (BallotBitExtract, Ballots),
        "BallotBitCount" => (BallotBitCount(Reach::All), Ballots),
        "BallotInclusiveBitCount" => (BallotBitCount(Reach::Inclusive), Ballots),
        "BallotExclusiveBitCount" => (BallotBitCount(Reach::Exclusive), Ballots),
        "BallotFindLSB" => (BallotFindLsb, Ballots),
        "BallotFindMSB" => (BallotFindMsb, Ballots),
        "Shuffle" => (Shuffle, Shuffles),
        "ShuffleXor" => (ShuffleXor, Shuffles),
        "ShuffleUp" => (ShuffleUp, RelativeShuffles),
        "ShuffleDown" => (ShuffleDown, RelativeShuffles),
        "QuadSwapHorizontal" => (QuadSwap(0), Quads),
        "QuadSwapVertical" => (QuadSwap(1), Quads),
        "QuadSwapDiagonal" => (QuadSwap(2), Quads),
        _ if let Some(word) = rest.strip_prefix("Clustered") => return Some((Call::Clustered(combining(word)?), Clusters)),
        _ => {
            let reaches = [("Inclusive", Reach::Inclusive), ("Exclusive", Reach::Exclusive), ("", Reach::All)];
            let (word, reach) = reaches.into_iter().find_map(|(prefix, reach)| Some((rest.strip_prefix(prefix)?, reach)))?;
            return Some((Call::Scan(combining(word)?, reach), Scans));
        }
    };
    Some((Call::Plain(op), feature))
}

impl Checker<'_> {
    pub(super) fn subgroup_function(&mut self, site: &mut Site) -> Checked<Term> {
        let result = match named(site.name).ok_or(Reported)?.0 {
            Call::Barrier(barrier) => {
                if !barrier.buffers && !barrier.images {
                    self.is_in_stage(Stage::WORKGROUPS, site.name, site.span)?;
                }
                self.b.emit(SubgroupBarrier {
                    shared: barrier.shared && self.stage.has_workgroups(),
                    ..barrier
                });
                return Ok(Term::void(site.span));
            }
            Call::Plain(op) => {
                let operand = |wanted: &Option<Numeric>| match wanted {
                    Some(ty) => self.argument(site, Type::vector(ty.scalar, ty.lanes)),
                    None => self.lanes_argument(site, scalar_sets::SCALARS),
                };
                let operands = op.types().0.iter().map(operand).collect::<Checked<_>>()?;
                self.b.emit(Subgroup { op, operands })
            }
            Call::From(op) => {
                let value = self.lanes_argument(site, scalar_sets::SCALARS)?;
                if site.peek().is_some_and(|index| self.cells(index).is_none()) {
                    let index = self.argument(site, U32)?;
                    let taken = self.taken_from(op(0), value, index);
                    return Ok(self.numeric_term(taken, site.span));
                }
                let op = op(self.count_argument(site, "the invocation")?);
                self.b.emit(Subgroup { op, operands: [value].into() })
            }
            Call::Scan(op, reach) => {
                let value = self.lanes_argument(site, op.signature().scalars)?;
                self.b.emit(Scan { op, reach, value })
            }
            Call::LongBallot => {
                let operands = [self.argument(site, Bool)?].into();
                let words = self.b.emit(Subgroup { op: SubgroupOp::Ballot, operands });
                let low = self.first_lanes(words, 2);
                self.b.repack(U64, low)
            }
            Call::ClusteredRotate => {
                let operands =
                    [self.lanes_argument(site, scalar_sets::SCALARS)?, self.argument(site, U32)?]
                        .into();
                let op = SubgroupOp::Rotate(Some(self.cluster_argument(site)?));
                self.b.emit(Subgroup { op, operands })
            }
            Call::Clustered(op) => {
                let value = self.lanes_argument(site, op.signature().scalars)?;
                let size = self.cluster_argument(site)?;
                self.b.emit(Scan { op, reach: Reach::Cluster(size), value })
            }
        };
        Ok(self.numeric_term(result, site.span))
    }

    /// A broadcast from an invocation that is not a constant. Before SPIR-V 1.5 only a shuffle takes one.
    fn taken_from(&mut self, op: SubgroupOp, value: Value, index: Value) -> Value {
        if let SubgroupOp::Broadcast(_) = op {
            return self
                .b
                .emit(Subgroup { op: SubgroupOp::Shuffle, operands: [value, index].into() });
        }
        let quad = [0, 1, 2, 3].map(|lane| {
            self.b.emit(Subgroup { op: SubgroupOp::QuadBroadcast(lane), operands: [value].into() })
        });
        (1..4).fold(quad[0], |chosen, lane| {
            let is_it = self.b.math_with(Op::Eq, index, lane);
            self.b.select(is_it, quad[lane as usize], chosen)
        })
    }

    fn cluster_argument(&mut self, site: &mut Site) -> Checked<u32> {
        let size = self.count_argument(site, "the size of a cluster")?;
        require!(
            self,
            size.is_power_of_two(),
            site.span,
            "the size of a cluster must be a power of two"
        );
        Ok(size)
    }

    /// The next argument, which is a scalar or a vector of one of `scalars`.
    fn lanes_argument(&mut self, site: &mut Site, scalars: &[Scalar]) -> Checked<Value> {
        let term = self.next_argument(site)?;
        match term.ty.number() {
            Some(number) if scalars.contains(&number.scalar) && !number.shape.is_matrix() => {
                let feature = match number.scalar {
                    I8 | U8 => Feature::SubgroupBytes,
                    I16 | U16 => Feature::SubgroupShorts,
                    I64 | U64 => Feature::SubgroupLongs,
                    F16 => Feature::SubgroupHalves,
                    _ => Feature::Always,
                };
                self.need(feature, term.span).and_then(|()| self.read(term))
            }
            _ => self.inapplicable(site, term),
        }
    }
}
