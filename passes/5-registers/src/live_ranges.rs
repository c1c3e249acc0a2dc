//! Where each lane of each virtual register is live. Positions are those of [`Dominance`].

use crate::internal::*;
use nanoshade_analyze::{Dominance, Point};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

/// The virtual register that an instruction reads or writes, with the lanes.
pub fn touched(p: &dyn Program, inst: Inst) -> Option<(Var, &[u8])> {
    let read = p.form::<Read>(inst).map(|read| (read.place, &read.lanes));
    let (place, lanes) =
        read.or_else(|| p.form::<Write>(inst).map(|write| (write.place, &write.lanes)))?;
    Some((place.as_var().filter(|&var| p.variable_as::<Virtual>(var).is_some())?, lanes))
}

/// How many lanes a virtual register has.
pub fn width(p: &dyn Program, var: Var) -> u8 {
    p.numeric(p.type_at(var)).map_or(0, |ty| ty.lanes)
}

/// A read or a write of a lane.
#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Inst,
    pub position: u32,
    pub is_write: bool,
}

/// A number for each lane of each variable, for tables with [`lane_count`] entries.
pub fn lane_number(var: Var, lane: u8) -> usize {
    4 * var.index() + usize::from(lane)
}

pub fn lane_count(p: &dyn Program) -> usize {
    4 * p.var_count()
}

/// The accesses to each lane, in order.
pub struct Accesses {
    /// Where each lane's run of `all` starts.
    starts: Vec<u32>,
    all: Vec<Access>,
}

impl Accesses {
    pub fn of(p: &dyn Program, tree: &Dominance) -> Self {
        let (mut found, mut starts) = (Vec::new(), vec![0; lane_count(p) + 1]);
        p.walk_all(&mut |inst| {
            let Some((var, lanes)) = touched(p, inst) else { return };
            let (position, is_write) = (tree.position(inst), p.form::<Write>(inst).is_some());
            for number in lanes.iter().map(|&lane| lane_number(var, lane)) {
                found.push((number as u32, Access { inst, position, is_write }));
                starts[number] += 1;
            }
        });
        (1..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
        let mut all = Vec::from_iter(found.iter().map(|found| found.1));
        for (number, access) in found.into_iter().rev() {
            starts[number as usize] -= 1;
            all[starts[number as usize] as usize] = access;
        }
        Self { starts, all }
    }

    pub fn to(&self, var: Var, lane: u8) -> &[Access] {
        let number = lane_number(var, lane);
        &self.all[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}

/// Follows one lane backwards, through only the branches and loops that access it.
pub struct Liveness<'a> {
    p: &'a dyn Program,
    tree: &'a Dominance,
    /// Whether a lane that one round leaves for the next counts as live in all of the loop.
    fills_loops: bool,
    /// The `break`s of each loop, as if they read every lane.
    breaks: FxHashMap<Inst, Vec<Access>>,
}

type Ranges = List<Range<u32>>;

/// Whether a lane is live at the end of a block, and after the loop around that.
#[derive(Clone, Copy, Default)]
struct After {
    block: bool,
    exit: bool,
}

impl<'a> Liveness<'a> {
    pub fn new(p: &'a dyn Program, tree: &'a Dominance, fills_loops: bool) -> Self {
        let mut breaks = FxHashMap::<_, Vec<_>>::default();
        let mut note = |inst: Inst| {
            let is_loop = |at| matches!(at, Point::Inst(at) if p.form::<Loop>(at).is_some());
            if let Some(Point::Inst(left)) = tree.outwards(inst.into()).find(|&at| is_loop(at)) {
                let access = Access { inst, position: tree.position(inst), is_write: false };
                breaks.entry(left).or_default().push(access);
            }
        };
        if p.may_have::<Break>() {
            p.walk_all(&mut |inst| p.form::<Break>(inst).into_iter().for_each(|_| note(inst)));
        }
        Self { p, tree, fills_loops, breaks }
    }

    /// The ranges of a lane, in no order. Each write starts one, and so does each block that accesses the lane while it is live.
    pub fn ranges(&self, accesses: &[Access]) -> Ranges {
        let (mut ranges, Some(first), Some(last)) =
            (Ranges::new(), accesses.first(), accesses.last())
        else {
            return Ranges::new();
        };
        let around =
            self.tree.before_both(first.inst.into(), last.inst.into()).unwrap_or(first.inst.into());
        let (block, dead) = (self.tree.block(around), After::default());
        if self.through(block, accesses, dead, Some(&mut ranges)) {
            // Some path reads it before it is written, so it may come from an earlier round of any loop.
            ranges.clear();
            let outermost = self.tree.outwards(around).last().unwrap_or(around);
            self.through(self.tree.block(outermost), accesses, dead, Some(&mut ranges));
        }
        ranges
    }

    /// Whether the lane is live at the start of a block.
    fn through(
        &self,
        block: Block,
        mut accesses: &[Access],
        after: After,
        mut ranges: Option<&mut Ranges>,
    ) -> bool {
        let (tree, mut end) = (self.tree, self.tree.position(block) + 1);
        let (contents, mut is_live) = (self.p.block(block), after.block);
        if let Some(&jump) = contents.insts.last().filter(|_| contents.diverges) {
            is_live = after.exit && self.p.form::<Break>(jump).is_some();
            accesses = &accesses[..accesses.len()
                - usize::from(accesses.last().is_some_and(|last| last.inst == jump))];
        }
        while let Some(&last) = accesses.last() {
            let own = tree.outwards(last.inst.into()).find(|&at| tree.block(at) == block);
            let Some(Point::Inst(inst)) = own else { break };
            let (at, inside) = (tree.position(inst), accesses);
            if inst != last.inst
                && let [first, second] = self.p.blocks_of(inst)[..]
            {
                accesses = &inside[..inside.partition_point(|access| access.position < at)];
                let next = tree.position(second) + 1;
                ranges
                    .iter_mut()
                    .for_each(|all| all.extend((is_live && next < end).then_some(next..end)));
                is_live = self.through_both(
                    inst,
                    [first, second],
                    &inside[accesses.len()..],
                    After { block: is_live, ..after },
                    ranges.as_deref_mut(),
                );
                end = at + 1;
                continue;
            }
            accesses = &inside[..inside.len() - 1];
            if last.is_write {
                ranges.iter_mut().for_each(|all| all.push(at..if is_live { end } else { at + 1 }));
                is_live = false;
            } else if !is_live {
                (is_live, end) = (true, at + 1);
            }
        }
        if is_live {
            let start =
                contents.insts.first().map_or(tree.position(block), |&first| tree.position(first));
            ranges.iter_mut().for_each(|all| all.push(start..end));
        }
        is_live
    }

    /// The same for a branch or a loop.
    fn through_both(
        &self,
        inst: Inst,
        [first, second]: [Block; 2],
        accesses: &[Access],
        after: After,
        mut ranges: Option<&mut Ranges>,
    ) -> bool {
        let (early, late) = accesses.split_at(
            accesses.partition_point(|access| access.position < self.tree.position(first)),
        );
        if self.p.form::<If>(inst).is_some() {
            return self.through(first, early, after, ranges.as_deref_mut())
                | self.through(second, late, after, ranges);
        }
        let mut early = Cow::from(early);
        if let Some(breaks) = self.breaks.get(&inst) {
            early.to_mut().extend(breaks);
            early.to_mut().sort_by_key(|access| access.position);
        }
        let (exit, ends_there) = (after.block, self.p.form::<Until>(inst).is_some());
        let round = |is_live, mut ranges: Option<&mut Ranges>| {
            let next = After { block: is_live, exit };
            let goes_on = self.through(second, late, next, ranges.as_deref_mut());
            self.through(
                first,
                &early,
                After { block: goes_on || exit && ends_there, exit },
                ranges,
            )
        };
        let at_start = round(false, None);
        match ranges {
            Some(ranges) if at_start && self.fills_loops => {
                ranges.push(self.tree.position(inst) + 1..self.tree.position(second) + 1)
            }
            Some(ranges) => _ = round(at_start, Some(ranges)),
            None => {}
        }
        at_start
    }
}

/// When one component is taken, and by what. Ranges of the same thing may overlap.
#[derive(Clone)]
pub struct Timeline<T> {
    /// The end of each range but the last, and what it holds, by its start.
    earlier: BTreeMap<u32, (u32, T)>,
    /// Most timelines have one range, and most questions are about the last.
    last: Option<(u32, (u32, T))>,
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self { earlier: BTreeMap::new(), last: None }
    }
}

impl<T: Copy + PartialEq> Timeline<T> {
    pub fn len(&self) -> usize {
        self.earlier.len() + usize::from(self.last.is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Range<u32>, T)> {
        let earlier = self.earlier.iter().map(|(&start, &rest)| (start, rest));
        earlier.chain(self.last).map(|(start, (end, what))| (start..end, what))
    }

    /// What it holds in a range, from the last back.
    pub fn during(&self, range: Range<u32>) -> impl Iterator<Item = (Range<u32>, T)> {
        let earlier = std::iter::once_with(move || self.earlier.range(..range.end).rev());
        let earlier = earlier.flatten().map(|(&start, &rest)| (start, rest));
        let all = self.last.filter(|last| last.0 < range.end).into_iter().chain(earlier);
        all.map(|(start, (end, what))| (start..end, what))
            .take_while(move |(own, _)| own.end > range.start)
    }

    pub fn is_free(&self, range: &Range<u32>) -> bool {
        match self.last {
            Some((start, (end, _))) if start < range.end => end <= range.start,
            _ => self.during(range.clone()).next().is_none(),
        }
    }

    pub fn insert(&mut self, mut range: Range<u32>, what: T) {
        if !self.is_free(&range) {
            for (old, _) in self.during(range.clone()).collect::<List<_>>() {
                self.earlier.remove(&old.start);
                self.last.take_if(|last| last.0 == old.start);
                range = range.start.min(old.start)..range.end.max(old.end);
            }
        }
        let mut new = Some((range.start, (range.end, what)));
        if self.last.is_none_or(|last| last.0 < range.start) {
            std::mem::swap(&mut new, &mut self.last);
        }
        self.earlier.extend(new);
    }

    /// Whether both could be one component.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let (short, long) = if self.len() < other.len() { (self, other) } else { (other, self) };
        short.iter().all(|(range, what)| long.during(range).all(|held| held.1 == what))
    }
}
