//! What a pass rewrote.

use crate::{Key, Program, Provenance, Span};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// Which program a program's ids belong to, and what it kept of the one that it was lowered from.
#[derive(Clone, Default)]
pub(crate) struct Lineage {
    /// Copies and edits of a program keep its ids, and so this number.
    pub family: u64,
    pub kept: Option<Kept>,
    pub provenance: Option<Box<Provenance>>,
}

/// The instructions and variables of a family that are left as they were.
#[derive(Clone)]
pub(crate) struct Kept {
    pub family: u64,
    pub insts: Vec<bool>,
    pub variables: Vec<bool>,
}

impl Lineage {
    pub fn new() -> Self {
        static FAMILIES: AtomicU64 = AtomicU64::new(1);
        Self { family: FAMILIES.fetch_add(1, Ordering::Relaxed), ..Self::default() }
    }
}

impl Kept {
    pub fn nothing_of(p: &dyn Program) -> Self {
        let (insts, variables) = (vec![false; p.inst_count()], vec![false; p.var_count()]);
        Self { family: p.shape().lineage.family, insts, variables }
    }

    fn all_of(p: &dyn Program) -> Self {
        let mut kept = Self::nothing_of(p);
        for (_, function) in p.functions() {
            p.walk(function.body, &mut |inst| kept.insts[inst.index()] = true);
        }
        p.variables().for_each(|var| kept.variables[var.index()] = true);
        kept
    }
}

/// The instructions and variables that a pass replaced or removed. It displays as a count of each form.
#[derive(Clone, Debug, Default)]
pub struct Rewrites(
    /// The form of each, and where it came from.
    pub Vec<(&'static str, Span)>,
);

impl Rewrites {
    /// What a pass rewrote of `before` to make `after`.
    pub fn between(before: &dyn Program, after: &dyn Program) -> Self {
        let (family, lineage) = (before.shape().lineage.family, &after.shape().lineage);
        let kept = match &lineage.kept {
            _ if lineage.family == family => Kept::all_of(after),
            Some(kept) if kept.family == family => kept.clone(),
            _ => Kept::nothing_of(before),
        };
        let gone = before.variables().filter(|var| !kept.variables[var.index()]);
        let mut rewrites: Vec<_> = gone
            .filter_map(|var| Some((before.variable(var)?.name(), before.declared_at(var))))
            .collect();
        for (_, function) in before.functions() {
            before.walk(function.body, &mut |inst| {
                if !kept.insts[inst.index()] {
                    rewrites.push((before.op(inst).name(), before.span(inst)));
                }
            });
        }
        Self(rewrites)
    }
}

/// `3 Load, 1 If`, with the commonest first.
impl fmt::Display for Rewrites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = BTreeMap::<_, usize>::new();
        self.0.iter().for_each(|(form, _)| *counts.entry(form).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let parts: Vec<_> = counts.iter().map(|(form, count)| format!("{count} {form}")).collect();
        f.write_str(&parts.join(", "))
    }
}
