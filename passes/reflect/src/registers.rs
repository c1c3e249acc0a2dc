//! Giving out Direct3D's registers as fxc does for shader model 5.0.
//!
//! The registers that the source names are taken first, whether or not they are used. Then each
//! declaration that is used gets the lowest free row, in an order that depends on the class.

use nanopass::{Block, Diagnostic, Id, Key, Place, Program, Span, Var};
use nanoshade_ir::*;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One of Direct3D's registers. The elements of an array take those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Register {
    /// `b`, `t`, `s` or `u`.
    pub class: char,
    /// Its number.
    pub number: u32,
}

/// What one buffer or resource of a program gets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// Its variable.
    pub variable: Var,
    /// What that is to the object that the source declares.
    pub role: Role,
    /// Whether the program uses it.
    pub used: bool,
    /// Its register, and for a companion also its sampler's. One that is neither used nor placed has none.
    pub registers: Vec<Register>,
}

/// The letter of a class, and how many registers it has.
fn describe(class: RegisterClass) -> (char, u32) {
    match class {
        RegisterClass::B => ('b', 14),
        RegisterClass::T => ('t', 128),
        RegisterClass::S => ('s', 16),
        RegisterClass::U => ('u', 64),
        RegisterClass::Floats => ('c', 256),
        RegisterClass::Integers => ('i', 16),
        RegisterClass::Bools => ('b', 16),
    }
}

/// The qualifiers of a global that has a binding.
fn bound(p: &dyn Program, var: Var) -> Option<&[Qualifier]> {
    let buffer =
        p.variable_as::<Buffer>(var).filter(|buffer| buffer.kind != BufferKind::PushConstants);
    buffer
        .map(|of| &of.qualifiers[..])
        .or(p.variable_as::<Resource>(var).map(|of| &of.qualifiers[..]))
}

fn claim_of(p: &dyn Program, var: Var) -> Option<Claim> {
    Claim::first(bound(p, var)?)
}

/// Whether any resource of a program claims a register.
pub fn has_claims(p: &dyn Program) -> bool {
    p.globals().iter().any(|&var| claim_of(p, var).is_some())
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
    is_strict: bool,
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
            let element = p
                .op(inst)
                .to::<ElementOf>()
                .and_then(|of| Some((of, p.type_as::<Descriptors>(p.type_at(of.base))?)));
            if let Some((&ElementOf { base, index }, array)) = element {
                let index = p.literal(index).map(Literal::bits);
                // fxc would unroll a loop.
                if index.is_none() && self.is_strict && !is_in_loop {
                    return Err(Diagnostic::error(
                        p.span(inst),
                        "an array of resources needs a constant index before shader model 5.1",
                    ));
                }
                self.note(
                    base,
                    index
                        .map_or(array.length.count().unwrap_or(1), |index| index.saturating_add(1)),
                );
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
            let loops = is_in_loop || p.op(inst).to::<LoopPhi>().is_some();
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

/// What each buffer and resource of an optimised program in the IR `Ssa` gets, in the order of
/// their declarations. With `is_strict`, what fxc would refuse is an error. Without it, this only
/// says what is used.
pub fn allocate_registers(p: &dyn Program, is_strict: bool) -> Result<Vec<Allocation>, Diagnostic> {
    let mut uses = Uses { p, is_strict, found: BTreeMap::new() };
    uses.walk(p.function(p.entry()).body, false)?;
    let variables: Vec<_> =
        p.globals().iter().copied().filter(|&var| bound(p, var).is_some()).collect();
    let (mut rows, mut sampled) = (BTreeMap::<_, Row>::new(), BTreeMap::new());
    for (var, claim) in
        variables.iter().filter(|_| is_strict).filter_map(|&var| Some((var, claim_of(p, var)?)))
    {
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
    let allocation = |variable: Var| {
        let claim = claim_of(p, variable);
        let register = |claim: Claim, (class, is_companions)| {
            let start = rows.get(&(claim.group, class, is_companions))?.start?;
            Some(Register { class: describe(class).0, number: start + claim.first })
        };
        Allocation {
            variable,
            role: claim.map_or(Role::Own, |claim| claim.role),
            used: uses.found.contains_key(&variable.index()),
            registers: claim
                .into_iter()
                .flat_map(|claim| classes(claim).filter_map(move |key| register(claim, key)))
                .collect(),
        }
    };
    Ok(variables.into_iter().map(allocation).collect())
}

/// The rows that a variable is in: the class of each, and whether it is of companions.
fn classes(claim: Claim) -> impl Iterator<Item = (RegisterClass, bool)> {
    (claim.role == Role::Companion)
        .then_some((RegisterClass::T, true))
        .into_iter()
        .chain([(claim.class, false)])
}

fn blame(p: &dyn Program, var: Var, fault: &str) -> Diagnostic {
    Diagnostic::error(p.declared_at(var), format!("`{}` {fault}", p.name(var)))
}

/// A pixel shader's render targets have the first `u` registers.
fn targets(p: &dyn Program) -> u32 {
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
        let ((letter, limit), size, is_used) =
            (describe(row.class), row.size() as usize, row.used.is_some());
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
