//! Giving out Direct3D's registers as fxc does for shader model 5.0.
//!
//! The registers that the source names are taken first, whether or not they are used. Then each
//! declaration that is used gets the lowest free row, in an order that depends on the class.

use super::Assignment;
use crate::internal::*;
use nanopass::Id;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many registers a class has.
fn limit(class: RegisterClass) -> u32 {
    match class {
        RegisterClass::B => 14,
        RegisterClass::T => 128,
        RegisterClass::U => 64,
        RegisterClass::Floats => 256,
        RegisterClass::S | RegisterClass::Integers | RegisterClass::Bools => 16,
    }
}

pub fn claim_of(p: &dyn Program, var: Var) -> Option<Claim> {
    Claim::first(qualifiers_of(p, var)?)
}

/// The array of resources that an instruction indexes, its length, and the index if that is a constant.
fn element(p: &dyn Program, inst: Inst) -> Option<(Place, u32, Option<u32>)> {
    let (array, index) = match p.op(inst).to() {
        Some(&ElementOf { base, index }) => (*base, p.literal(index).map(Literal::bits)),
        None => {
            let Indexed { variable, indices } = p.op(inst).to()?;
            (
                (*variable).into(),
                indices.first().filter(|index| index.plus.is_none()).map(|index| index.base),
            )
        }
    };
    Some((array, p.type_as::<Descriptors>(p.type_at(array))?.length.count().unwrap_or(1), index))
}

/// How a variable is used.
#[derive(Clone, Copy)]
struct Use {
    /// Where in the source it is first sampled.
    rank: Option<Span>,
    /// One more than the highest element that may be used.
    count: u32,
}

struct Uses<'a> {
    p: &'a dyn Program,
    found: BTreeMap<usize, Use>,
}

impl Uses<'_> {
    fn note(&mut self, place: Place, count: u32) {
        if let Some(var) = place.as_var() {
            let known = self.found.entry(var.index()).or_insert(Use { rank: None, count });
            known.count = known.count.max(count);
        }
    }

    fn walk(&mut self, block: Block, is_in_loop: bool) -> Result<(), Diagnostic> {
        let p = self.p;
        for &inst in &p.block(block).insts {
            if let Some((array, length, index)) = element(p, inst) {
                // fxc would unroll a loop.
                if index.is_none()
                    && !is_in_loop
                    && p.root(array).and_then(|var| claim_of(p, var)).is_some()
                {
                    return Err(Diagnostic::error(
                        p.span(inst),
                        "an array of resources needs a constant index before shader model 5.1",
                    ));
                }
                self.note(array, index.map_or(length, |index| index.saturating_add(1)));
            }
            p.op(inst).visit(&mut |id| match id {
                Id::Var(var) => self.note(var.into(), 1),
                Id::Place(place) => self.note(place, 1),
                _ => {}
            });
            let sampled = p
                .op(inst)
                .to::<Sample>()
                .and_then(|sample| p.made_by::<Load>(sample.texture)?.place.as_var());
            if let Some(known) = sampled.and_then(|var| self.found.get_mut(&var.index())) {
                known.rank = known.rank.into_iter().chain([p.span(inst)]).min();
            }
            let loops = is_in_loop || matches!(p.op(inst).flow(), nanopass::Flow::Cycle { .. });
            p.blocks_of(inst).into_iter().try_for_each(|inner| self.walk(inner, loops))?;
        }
        Ok(())
    }
}

/// The objects of one class in one declaration, or the textures that its samplers bring.
struct Row {
    class: RegisterClass,
    /// The variable to blame, and its claim.
    var: Var,
    claim: Claim,
    is_companions: bool,
    /// How many of its registers are used, and the rank of its first use.
    used: Option<Use>,
    start: Option<u32>,
}

impl Row {
    fn wish(&self) -> Option<u32> {
        self.claim.wish.filter(|_| !self.is_companions)
    }

    /// Samplers, and their textures, end at the last that is used.
    fn size(&self) -> u32 {
        self.used
            .filter(|_| self.claim.class == RegisterClass::S)
            .map_or(self.claim.size, |used| used.count)
    }

    /// Rows get registers in the order of this, and then of their declarations.
    fn priority(&self, p: &dyn Program) -> (bool, bool, Reverse<u32>, Option<Span>) {
        let (is_first, size, rank) = match (self.class, self.used) {
            (_, Some(used)) if self.is_companions => (true, used.count, used.rank),
            (RegisterClass::S, _) => (false, self.claim.size, None),
            _ => (p.name(self.var).starts_with('$'), 0, None),
        };
        (self.wish().is_none(), !is_first, Reverse(size), rank)
    }
}

/// The registers of the variables that claim any. What fxc would refuse is an error.
pub fn assign(p: &dyn Program) -> nanopass::Result<Vec<Assignment>> {
    let mut uses = Uses { p, found: BTreeMap::new() };
    uses.walk(p.function(p.entry()).body, false)?;
    let claims: Vec<_> =
        p.globals().iter().filter_map(|&var| Some((var, claim_of(p, var)?))).collect();
    let (mut rows, mut sampled) = (BTreeMap::<_, Row>::new(), BTreeMap::new());
    for &(var, claim) in &claims {
        let used = uses
            .found
            .get(&var.index())
            .map(|used| Use { count: claim.first + used.count, ..*used });
        for (class, is_companions) in classes(claim) {
            let row = rows.entry((claim.group, class, is_companions)).or_insert(Row {
                class,
                var,
                claim,
                is_companions,
                used,
                start: None,
            });
            row.used = row.used.into_iter().chain(used).reduce(|one, other| Use {
                rank: one.rank.into_iter().chain(other.rank).min(),
                count: one.count.max(other.count),
            });
        }
        if claim.role == Role::Companion
            && used.is_some()
            && *sampled.entry(claim.group).or_insert(p.type_at(var)) != p.type_at(var)
        {
            return Err(blame(p, var, "samples textures of different shapes"));
        }
    }
    place(p, rows.values_mut().collect())?;
    let rows = &rows;
    let assignments = |(variable, claim): (Var, Claim)| {
        classes(claim).filter_map(move |(class, is_companions)| {
            let start = rows.get(&(claim.group, class, is_companions))?.start?;
            Some(Assignment { variable, class, first: start + claim.first, space: 0 })
        })
    };
    Ok(claims.into_iter().flat_map(assignments).collect())
}

/// The rows that a variable is in: the class of each, and whether it is of companions.
pub fn classes(claim: Claim) -> impl Iterator<Item = (RegisterClass, bool)> {
    (claim.role == Role::Companion)
        .then_some((RegisterClass::T, true))
        .into_iter()
        .chain([(claim.class, false)])
}

pub fn blame(p: &dyn Program, var: Var, fault: &str) -> Diagnostic {
    Diagnostic::error(p.declared_at(var), format!("`{}` {fault}", p.name(var)))
}

/// A pixel shader's render targets have the first `u` registers.
pub fn targets(p: &dyn Program) -> u32 {
    let outputs = p.globals().iter().filter_map(|&var| p.variable_as::<Varying>(var));
    let ends = outputs.filter_map(|output| match (output.direction, output.port.link) {
        (Direction::Out, Link::Location(location)) if p.stage() == Stage::Fragment => {
            Some(location + 1)
        }
        _ => None,
    });
    ends.max().unwrap_or(0)
}

fn place(p: &dyn Program, mut rows: Vec<&mut Row>) -> Result<(), Diagnostic> {
    rows.retain(|row| row.used.is_some() || row.wish().is_some());
    rows.sort_by_key(|row| row.priority(p));
    // For each class, whether each register is free, only reserved, or used.
    let mut taken = BTreeMap::<_, Vec<Option<bool>>>::new();
    for row in rows {
        let (letter, limit) = (row.class.letter(), limit(row.class));
        let (size, is_used) = (row.size() as usize, row.used.is_some());
        let slots = taken.entry(row.class).or_insert_with(|| {
            let targets = if row.class == RegisterClass::U { targets(p) } else { 0 };
            (0..limit).map(|number| (number < targets).then_some(true)).collect()
        });
        let start = match row.wish() {
            Some(wish) => Some(wish as usize),
            None if row.claim.needs_wish && !row.is_companions => {
                return Err(blame(
                    p,
                    row.var,
                    &format!("is placed by hand, so it needs a `{letter}` register"),
                ));
            }
            None => {
                slots.windows(size.max(1)).position(|window| window.iter().all(Option::is_none))
            }
        };
        match start.and_then(|start| slots.get_mut(start..start + size)) {
            Some(window) if is_used && window.contains(&Some(true)) => {
                return Err(blame(
                    p,
                    row.var,
                    &format!("is in a `{letter}` register that is already used"),
                ));
            }
            Some(window) => window.iter_mut().for_each(|slot| *slot = (*slot).max(Some(is_used))),
            None if is_used => {
                return Err(blame(
                    p,
                    row.var,
                    &format!("does not fit: there are {limit} `{letter}` registers"),
                ));
            }
            None => continue,
        }
        row.start = start.map(|start| start as u32);
    }
    Ok(())
}
