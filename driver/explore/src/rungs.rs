//! What each IR on the way has, and so what a pass may write.

use indexmap::IndexMap;
use nanopass::IrInfo;
use nanoshade_compiler::Extras;
use serde::Serialize;

#[derive(Serialize)]
pub struct Rungs {
    members: Vec<Member>,
    rungs: Vec<Rung>,
}

/// A form, a case of one, or a pattern.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    name: &'static str,
    kind: Kind,
    summary: &'static str,
    fields: &'static [&'static str],
    /// A pass of any pipeline that removes it, for where the way has left that pass out.
    removed_by: Option<&'static str>,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Instruction,
    Type,
    Variable,
    Case,
    Pattern,
}

#[derive(Serialize)]
struct Rung {
    name: &'static str,
    summary: &'static str,
    /// Whether it allows each member.
    allows: Vec<u8>,
}

/// The forms that an IR has, and the cases and patterns that it does not.
fn named_by(ir: &IrInfo) -> impl Iterator<Item = Member> {
    let member =
        |kind, name, summary, fields| Member { name, kind, summary, fields, removed_by: None };
    let sets =
        [(Kind::Instruction, ir.ops), (Kind::Type, ir.types), (Kind::Variable, ir.variables)];
    let forms = sets.into_iter().flat_map(move |(kind, forms)| {
        forms.iter().map(move |form| member(kind, form.name, form.summary, form.fields))
    });
    let cases = ir.lacks.iter().map(move |case| member(Kind::Case, case.name, "", &[]));
    let patterns = ir
        .forbids
        .iter()
        .map(move |pattern| member(Kind::Pattern, pattern.name, pattern.summary.trim(), &[]));
    forms.chain(cases).chain(patterns)
}

impl Rungs {
    pub fn of(irs: &[&IrInfo], extras: &Extras) -> Self {
        let named = irs.iter().flat_map(|ir| named_by(ir));
        let mut members: IndexMap<_, _> =
            named.map(|member| ((member.kind, member.name), member)).collect();
        let allows = |ir: &IrInfo| {
            let is_excluded_by_name = |kind| matches!(kind, Kind::Case | Kind::Pattern);
            let mut allows: Vec<_> =
                members.keys().map(|&(kind, _)| u8::from(is_excluded_by_name(kind))).collect();
            for Member { kind, name, .. } in named_by(ir) {
                members
                    .get_index_of(&(kind, name))
                    .into_iter()
                    .for_each(|at| allows[at] = u8::from(!is_excluded_by_name(kind)));
            }
            allows
        };
        let rungs = irs
            .iter()
            .map(|ir| Rung { name: ir.name, summary: ir.summary, allows: allows(ir) })
            .collect();
        let ladder = extras.ladder();
        let removals = ladder.raw_edges().iter().rev().flat_map(|edge| {
            let removed = ladder[edge.source()].members_not_in(ladder[edge.target()]);
            removed.into_iter().map(|name| (name, edge.weight))
        });
        let removals: IndexMap<_, _> = removals.collect();
        members
            .values_mut()
            .for_each(|member| member.removed_by = removals.get(member.name).copied());
        Self { members: members.into_values().collect(), rungs }
    }
}
