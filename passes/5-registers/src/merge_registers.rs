use crate::internal::*;
use crate::live_ranges::{
    Access, Accesses, Liveness, Timeline, lane_count, lane_number, touched, width,
};
use crate::mask_results::write_some;
use nanopass::{Edit, Editor, Step};
use nanoshade_analyze::{Dominance, Point};
use petgraph::unionfind::UnionFind;

/// Makes one virtual register of two that a move joins, wherever four components can hold both.
///
/// ```text
/// a.x = ...;  b.x = ...;  v.x = a.x;  v.y = b.x;  use(a.x, v.xy)    =>    v.x = ...;  v.y = ...;  use(v.x, v.xy)
/// ```
///
/// This is Chaitin's coalescing, lane by lane. Two lanes may share a component while only one is live, or while they
/// hold the same value (Boissinot and others, 2009). The moves in the most loops go first.
pub fn merge_registers() -> Step<Sm5Virtual, Sm5Virtual> {
    Step::new("merge_registers", |module| {
        let mut merger = Merger::of(&module);
        carry_out(module, !merger.is_changed.contains(&true), &mut merger)
    })
}

/// Names a value by its lane, and by the position of the write or the start of the loop that it comes from.
type Held = (usize, u32);

struct Merger {
    /// The number of each lane of the registers that may change.
    numbers: Vec<u32>,
    /// Whether a register has been merged, or has a lane that nothing accesses.
    is_changed: Vec<bool>,
    /// The lanes that share a component, and for the first of each set, what that holds when.
    components: UnionFind<usize>,
    timelines: Vec<Timeline<Held>>,
    /// The virtual registers that have become one, and for the first of each set, its components.
    registers: UnionFind<usize>,
    contents: Vec<List<usize>>,
    declared: Vec<Option<Var>>,
}

/// The positions where a lane may get another value: its writes, and the start of each loop around one.
fn changes(p: &dyn Program, tree: &Dominance, accesses: &[Access]) -> List<u32> {
    let writes = accesses.iter().filter(|access| access.is_write);
    let is_change = |at: &Point| matches!(*at, Point::Inst(inst) if p.form::<If>(inst).is_none());
    let mut all: List<_> = writes
        .flat_map(|write| tree.outwards(write.inst.into()).filter(is_change))
        .map(|at| tree.position(at))
        .collect();
    all.sort_unstable();
    all
}

impl Merger {
    fn of(p: &dyn Program) -> Self {
        let tree = Dominance::of(p);
        let (accesses, mut moves) = (Accesses::of(p, &tree), Vec::new());
        p.walk_all(&mut |inst| {
            moves.extend(ends(p, inst).map(|ends| (tree.loops(tree.block(inst)), ends)))
        });
        let (mut is_moved, mut is_changed) =
            (vec![false; p.var_count()], vec![false; p.var_count()]);
        moves.iter().flat_map(|of| of.1).for_each(|(var, _)| is_moved[var.index()] = true);
        let mut lanes = Vec::new();
        for var in p.variables().filter(|&var| p.variable_as::<Virtual>(var).is_some()) {
            let own = (0..width(p, var)).map(|lane| ((var, lane), accesses.to(var, lane)));
            is_changed[var.index()] = own.clone().any(|lane| lane.1.is_empty());
            if is_moved[var.index()] || is_changed[var.index()] {
                lanes.extend(own.filter(|lane| !lane.1.is_empty()));
            }
        }
        lanes.sort_by_cached_key(|(lane, accesses)| (accesses[0].position, lane.1));
        let mut this = Self {
            numbers: vec![0; lane_count(p)],
            is_changed,
            components: UnionFind::new(lanes.len()),
            timelines: Vec::new(),
            registers: UnionFind::new(p.var_count()),
            contents: vec![List::new(); p.var_count()],
            declared: vec![None; p.var_count()],
        };
        (0..)
            .zip(&lanes)
            .for_each(|(number, &((var, lane), _))| this.numbers[lane_number(var, lane)] = number);
        let liveness = Liveness::new(p, &tree, false);
        for (number, ((var, lane), accesses)) in lanes.iter().enumerate() {
            let (ranges, changes) = (liveness.ranges(accesses), changes(p, &tree, accesses));
            let is_set_once = accesses[1..].iter().all(|later| !later.is_write)
                && ranges.iter().all(|range| range.start >= accesses[0].position);
            let copied =
                is_set_once.then(|| this.copied(p, &tree, accesses[0].inst, *lane)).flatten();
            let mut timeline = Timeline::default();
            for range in ranges {
                let since = changes[..changes.partition_point(|&at| at <= range.start)].last();
                timeline.insert(range, copied.unwrap_or((number, since.copied().unwrap_or(0))));
            }
            this.timelines.push(timeline);
            this.contents[var.index()].push(number);
        }
        moves.sort_by_key(|&(loops, _)| std::cmp::Reverse(loops));
        moves.into_iter().for_each(|(_, ends)| _ = this.merge(ends));
        this
    }

    /// The value that an instruction gives a lane, if it is a move.
    fn copied(&self, p: &dyn Program, tree: &Dominance, write: Inst, lane: u8) -> Option<Held> {
        let [(_, written), (source, read)] = ends(p, write)?;
        let source = self.number(source, read[written.iter().position(|&own| own == lane)?]);
        let at = tree.position(p.definition(p.op(write).to::<Write>()?.value.def())?);
        Some(self.timelines.get(source)?.during(at..at + 1).next()?.1)
    }

    fn number(&self, var: Var, lane: u8) -> usize {
        self.numbers[lane_number(var, lane)] as usize
    }

    fn component(&self, var: Var, lane: u8) -> usize {
        self.components.find(self.number(var, lane))
    }

    fn merge(&mut self, [(to, written), (from, read)]: [(Var, &[u8]); 2]) -> Option<()> {
        let [one, other] = [to, from].map(|var| self.registers.find(var.index()));
        let all =
            self.contents[one].iter().chain(self.contents[other].iter().filter(|_| one != other));
        let mut sets: Vec<List<usize>> =
            all.map(|&component| List::from_slice(&[component])).collect();
        let unite = |sets: &mut Vec<List<usize>>, first: usize, second: usize| {
            let agree = |&one: &usize| {
                sets[second]
                    .iter()
                    .all(|&other| self.timelines[one].agrees_with(&self.timelines[other]))
            };
            sets[first].iter().all(agree).then(|| {
                let later = sets.remove(first.max(second));
                sets[first.min(second)].extend(later);
            })
        };
        for (&written, &read) in written.iter().zip(read) {
            let [first, second] = [self.component(to, written), self.component(from, read)]
                .map(|component| sets.iter().position(|set| set.contains(&component)));
            if first != second {
                unite(&mut sets, first?, second?)?;
            }
        }
        while sets.len() > 4 {
            let mut pairs =
                (0..sets.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
            pairs.find_map(|(first, second)| unite(&mut sets, first, second))?;
        }
        self.registers.union(one, other);
        [to, from].into_iter().for_each(|var| self.is_changed[var.index()] = true);
        let contents = sets
            .into_iter()
            .filter_map(|set| set.into_iter().reduce(|one, other| self.share(one, other)))
            .collect();
        self.contents[self.registers.find(one)] = contents;
        Some(())
    }

    /// Makes one component of two.
    fn share(&mut self, one: usize, other: usize) -> usize {
        let mut both = [one, other].map(|component| std::mem::take(&mut self.timelines[component]));
        both.sort_by_key(Timeline::len);
        let [short, mut long] = both;
        short.iter().for_each(|(range, held)| long.insert(range, held));
        self.components.union(one, other);
        let shared = self.components.find(one);
        self.timelines[shared] = long;
        shared
    }

    fn locate(&mut self, b: &mut Builder<Sm5Virtual>, var: Var, lanes: &[u8]) -> (Place, List<u8>) {
        let register = self.registers.find(var.index());
        let contents = &self.contents[register];
        let new = *self.declared[register].get_or_insert_with(|| {
            let ty = b.emit(scalar::U32.times(contents.len() as u8));
            b.declare("v", Virtual { ty })
        });
        let position =
            |&lane: &u8| contents.iter().position(|&own| own == self.component(var, lane));
        (new.into(), lanes.iter().filter_map(position).map(|at| at as u8).collect())
    }
}

/// What a move between virtual registers writes, and what it reads.
fn ends(p: &dyn Program, inst: Inst) -> Option<[(Var, &[u8]); 2]> {
    let read = touched(p, p.definition(p.form::<Write>(inst)?.value.def())?)?;
    Some([touched(p, inst)?, read])
}

impl Edit<Sm5Virtual> for Merger {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Virtual>) {
        let Some((var, lanes)) = touched(e.program(), inst)
            .filter(|of| self.is_changed[of.0.index()])
            .map(|(var, lanes)| (var, List::from_slice(lanes)))
        else {
            return e.keep(self, inst);
        };
        let (place, lanes) = self.locate(e, var, &lanes);
        if let Some(&Write { value, .. }) = e.op(inst).to() {
            let source = e.made_by::<Read>(value).filter(|read| read.place == place);
            let moves = |&at: &usize| {
                !lanes[..at].contains(&lanes[at])
                    && source.is_none_or(|read| read.lanes[at] != lanes[at])
            };
            let wanted: List<_> = (0..lanes.len()).filter(moves).map(|at| at as u8).collect();
            write_some(e, Write { place, lanes, value }, &wanted);
        } else if let Some(&Read { scalar, .. }) = e.op(inst).to() {
            let value = e.emit(Read { place, lanes, scalar });
            e.replace(inst, &[value]);
        }
    }
}
