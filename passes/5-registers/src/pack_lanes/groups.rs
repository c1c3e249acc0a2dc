//! Which values are meant to share a register.

use crate::internal::*;
use crate::terms::{self, Register, Term};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

pub struct Groups {
    sets: UnionFind<usize>,
    /// For the first of each set, how many components the set takes.
    sizes: Vec<u32>,
    /// The output of each value that is only written there.
    outputs: FxHashMap<Value, Register>,
}

impl Groups {
    /// The parts of a `Join` start as one group, as far as they fit.
    pub fn of(p: &dyn Program) -> Self {
        let (mut used, mut readers) = (vec![0u32; p.def_count()], vec![0u32; p.def_count()]);
        let mut insts = Vec::new();
        p.walk_all(&mut |inst| {
            insts.push(inst);
            terms::operands(p, inst, &mut |term| {
                let Some(value) = term.value() else { return };
                term.lanes.iter().for_each(|lane| used[value.index()] |= 1 << lane);
                readers[value.index()] += 1;
            })
        });
        let sizes = used.into_iter().map(u32::count_ones).collect();
        let mut this =
            Self { sets: UnionFind::new(p.def_count()), sizes, outputs: FxHashMap::default() };
        for &inst in insts.iter().rev() {
            let (op, result) = (p.op(inst), p.result(inst, 0).map(|def| def.value()));
            let output = match op.to::<Write>() {
                Some(write) => {
                    Register::at(p, write.place).filter(|to| memory::direction(p, to.0).is_some())
                }
                None => {
                    op.to::<Join>().and(result).and_then(|join| this.outputs.get(&join).cloned())
                }
            };
            if let Some(output) = output {
                terms::operands(p, inst, &mut |term| {
                    let only = term.value().filter(|value| readers[value.index()] == 1);
                    this.outputs.extend(only.map(|value| (value, output)));
                });
            }
        }
        for inst in insts {
            if let Some((Join { parts }, join)) = p.op(inst).to().zip(p.result(inst, 0)) {
                this.add_join(p, join.value(), parts);
            }
        }
        this
    }

    fn add_join(&mut self, p: &dyn Program, join: Value, parts: &[Value]) {
        for part in parts.iter().map(|&part| Term::of(p, part)).filter(|part| part.is_temporary(p))
        {
            let Some(value) = part.value() else { continue };
            let (own, other, shared) = (self.find(join), self.find(value), part.lanes.len() as u32);
            if own != other && self.sizes[own] + self.sizes[other] <= 4 + shared {
                self.sizes[own] = self.sizes[own].saturating_sub(shared);
                self.unite(join, value);
            }
        }
    }

    fn find(&self, value: Value) -> usize {
        self.sets.find(value.index())
    }

    pub fn output(&self, value: Value) -> Option<&Register> {
        self.outputs.get(&value)
    }

    /// Whether two values can be in one register.
    pub fn fit_together(&self, one: Value, other: Value) -> bool {
        let [one, other] = [one, other].map(|value| self.find(value));
        one == other || self.sizes[one] + self.sizes[other] <= 4
    }

    /// How many groups must merge for each pair to share a register, unless one would be too large.
    pub fn merges(&self, pairs: &[(Value, Value)]) -> Option<usize> {
        pairs.iter().all(|&(one, other)| self.fit_together(one, other)).then_some(())?;
        let mut merged = Vec::<List<usize>>::new();
        for &(one, other) in pairs {
            let mut group: List<_> = [one, other].map(|value| self.find(value))[..].into();
            let pair = group.clone();
            group.extend(
                merged.extract_if(.., |old| old.iter().any(|set| pair.contains(set))).flatten(),
            );
            group.sort_unstable();
            group.dedup();
            merged.push(group);
        }
        let fits = |group: &List<usize>| group.iter().map(|&set| self.sizes[set]).sum::<u32>() <= 4;
        merged.iter().map(|group| fits(group).then(|| group.len() - 1)).sum()
    }

    pub fn unite(&mut self, one: Value, other: Value) {
        let size = self.sizes[self.find(one)] + self.sizes[self.find(other)];
        if self.sets.union(one.index(), other.index()) {
            let set = self.find(one);
            self.sizes[set] = size;
        }
    }
}
