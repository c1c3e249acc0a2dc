//! Where each lane of each virtual register is live. Positions are those of [`Dominance`].

use crate::internal::*;
use nanoshade_analyze::{Dominance, Point};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// The virtual register that an instruction reads or writes, with the lanes.
pub fn touched(p: &dyn Program, inst: Inst) -> Option<(Var, &[u8])> {
    let read = p.op(inst).to::<Read>().map(|read| (read.place, &read.lanes));
    let (place, lanes) =
        read.or(p.op(inst).to::<Write>().map(|write| (write.place, &write.lanes)))?;
    Some((place.as_var().filter(|&var| p.variable_as::<Virtual>(var).is_some())?, lanes))
}

/// A read or a write of a lane.
#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Inst,
    pub position: u32,
    pub is_write: bool,
}

/// The accesses to each lane, in order.
pub fn accesses(p: &dyn Program, tree: &Dominance) -> FxHashMap<(Var, u8), List<Access>> {
    let mut all = FxHashMap::<_, List<_>>::default();
    p.walk_all(&mut |inst| {
        let Some((var, lanes)) = touched(p, inst) else { return };
        let access = Access {
            inst,
            position: tree.position(inst),
            is_write: p.op(inst).to::<Write>().is_some(),
        };
        lanes.iter().for_each(|&lane| all.entry((var, lane)).or_default().push(access));
    });
    all
}

/// Follows one lane backwards, through only the branches and loops that access it.
pub struct Liveness<'a> {
    pub p: &'a dyn Program,
    pub tree: &'a Dominance,
    /// Whether a lane that one round leaves for the next counts as live in all of the loop.
    pub fills_loops: bool,
}

type Ranges = List<Range<u32>>;

impl Liveness<'_> {
    /// The ranges of a lane, in no order. Each write starts one, and so does each block that accesses the lane while it is live.
    pub fn ranges(&self, accesses: &[Access]) -> Ranges {
        let (mut ranges, Some(first), Some(last)) =
            (Ranges::new(), accesses.first(), accesses.last())
        else {
            return Ranges::new();
        };
        let around =
            self.tree.before_both(first.inst.into(), last.inst.into()).unwrap_or(first.inst.into());
        let block = self.tree.block(around);
        if self.through(block, accesses, false, Some(&mut ranges)) {
            // Some path reads it before it is written, so it may come from an earlier round of any loop.
            ranges.clear();
            let outermost = self.tree.outwards(around).last().unwrap_or(around);
            self.through(self.tree.block(outermost), accesses, false, Some(&mut ranges));
        }
        ranges
    }

    /// Whether the lane is live at the start of a block, given whether it is at the end.
    fn through(
        &self,
        block: Block,
        mut accesses: &[Access],
        mut is_live: bool,
        mut ranges: Option<&mut Ranges>,
    ) -> bool {
        let (tree, mut end) = (self.tree, self.tree.position(block) + 1);
        while let Some(&last) = accesses.last() {
            let own = tree.outwards(last.inst.into()).find(|&at| tree.block(at) == block);
            let Some(Point::Inst(inst)) = own else { break };
            let (at, inside);
            at = tree.position(inst);
            (accesses, inside) =
                accesses.split_at(accesses.partition_point(|access| access.position < at));
            if let [first, second] = self.p.blocks_of(inst)[..] {
                let after = tree.position(second) + 1;
                ranges
                    .iter_mut()
                    .for_each(|all| all.extend((is_live && after < end).then_some(after..end)));
                is_live = self.through_both(
                    inst,
                    [first, second],
                    inside,
                    is_live,
                    ranges.as_deref_mut(),
                );
                end = at + 1;
            } else if last.is_write {
                ranges.iter_mut().for_each(|all| all.push(at..if is_live { end } else { at + 1 }));
                is_live = false;
            } else if !is_live {
                (is_live, end) = (true, at + 1);
            }
        }
        let start = self
            .p
            .block(block)
            .insts
            .first()
            .map_or(tree.position(block), |&first| tree.position(first));
        ranges.iter_mut().for_each(|all| all.extend(is_live.then_some(start..end)));
        is_live
    }

    /// The same for a branch or a loop.
    fn through_both(
        &self,
        inst: Inst,
        [first, second]: [Block; 2],
        accesses: &[Access],
        after: bool,
        mut ranges: Option<&mut Ranges>,
    ) -> bool {
        let (early, late) = accesses.split_at(
            accesses.partition_point(|access| access.position < self.tree.position(first)),
        );
        if self.p.op(inst).to::<Until>().is_none() {
            return self.through(first, early, after, ranges.as_deref_mut())
                | self.through(second, late, after, ranges);
        }
        let at_start =
            self.through(first, early, self.through(second, late, false, None) || after, None);
        match ranges {
            Some(ranges) if at_start && self.fills_loops => {
                ranges.push(self.tree.position(inst) + 1..self.tree.position(second) + 1)
            }
            Some(ranges) => {
                let goes_on = self.through(second, late, at_start, Some(ranges));
                self.through(first, early, goes_on || after, Some(ranges));
            }
            None => {}
        }
        at_start
    }
}

/// When one component is taken, and by what. Ranges of the same thing may overlap.
#[derive(Clone)]
pub struct Timeline<T>(BTreeMap<u32, (u32, T)>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy + PartialEq> Timeline<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Range<u32>, T)> {
        self.0.iter().map(|(&start, &(end, what))| (start..end, what))
    }

    /// What it holds in a range, from the last back.
    pub fn during(&self, range: Range<u32>) -> impl Iterator<Item = (Range<u32>, T)> {
        let earlier =
            self.0.range(..range.end).rev().map(|(&start, &(end, what))| (start..end, what));
        earlier.take_while(move |(own, _)| own.end > range.start)
    }

    pub fn insert(&mut self, mut range: Range<u32>, what: T) {
        for (old, _) in self.during(range.clone()).collect::<List<_>>() {
            self.0.remove(&old.start);
            range = range.start.min(old.start)..range.end.max(old.end);
        }
        self.0.insert(range.start, (range.end, what));
    }

    /// Whether both could be one component.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let (short, long) = if self.len() < other.len() { (self, other) } else { (other, self) };
        short.iter().all(|(range, what)| long.during(range).all(|held| held.1 == what))
    }
}
