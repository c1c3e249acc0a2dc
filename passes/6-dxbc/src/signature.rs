//! Gives each input and output its registers, and keeps track of which are used.

use crate::Options;
use crate::elements::{self, Element, NO_REGISTER};
use crate::internal::*;
use crate::packing::{self, Spot};
use crate::semantics::{self, Family, Special};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// One of a shader's signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
    Patch,
}

/// Where a variable is.
pub enum Home {
    /// In these elements of a signature, one for each of its rows.
    Rows(Side, Range<usize>),
    Special(Special),
}

#[derive(Default)]
pub struct Interface {
    signatures: [Vec<Element>; 3],
    homes: FxHashMap<Var, Home>,
    per_vertex: FxHashSet<Var>,
    /// The special registers that this phase uses, with their components.
    pub specials: IndexMap<Special, u8>,
    /// The arrays that this phase indexes at run time, and whether it writes them.
    pub ranges: Vec<(Side, Range<usize>, bool)>,
}

/// The most registers that hold clip and cull distances.
const DISTANCE_REGISTERS: usize = 2;

impl Interface {
    pub fn of(p: &dyn Program, header: &Header, options: &Options) -> Result<Self> {
        let (mut interface, mut variables) = (Self::default(), p.globals().to_vec());
        if !header.hlsl {
            // Built-ins keep clear of locations. Of the two kinds of distance, the shorter goes first,
            // as the longer may end in its register.
            variables.sort_by_key(|&var| match p.variable_as::<Varying>(var) {
                Some(varying) => u32::from(glsl_spot(header.stage, varying).is_none()),
                None => 2 + p.variable_as::<PackedDistances>(var).map_or(0, |of| of.count),
            });
        }
        for var in variables {
            let refusal = |reason| Diagnostic::error(p.declared_at(var), reason);
            interface.add(p, header, options, var).map_err(refusal)?;
        }
        Ok(interface)
    }

    fn add(&mut self, p: &dyn Program, header: &Header, options: &Options, var: Var) -> Checked {
        let (varying, distances) =
            (p.variable_as::<Varying>(var), p.variable_as::<PackedDistances>(var));
        let (direction, per_vertex, ty) = match (varying, distances) {
            (Some(of), _) => (of.direction, of.per_vertex, of.one_vertex(p)),
            (_, Some(of)) => (of.direction, of.per_vertex, of.one_vertex(p)),
            _ => return Ok(()),
        };
        let row = p.numeric(p.innermost(ty)).filter(|ty| ty.scalar.words() == 1);
        let (row, stage) =
            (row.ok_or("Direct3D has no inputs or outputs that are doubles")?, header.stage);
        let special = varying.and_then(|of| semantics::special(p, header, options, of));
        if let Some((model, what)) =
            varying.and_then(|of| semantics::first_model(stage, of, special))
        {
            options.model.allows(model, what)?;
        }
        if let Some((special, varying)) = special.zip(varying) {
            self.add_special(var, special, varying, row);
            return Ok(());
        }
        let rows = (p.words(ty) / u64::from(row.lanes)) as u32;
        let elements = varying.and_then(|of| elements::of_varying(header, of, rows, row));
        let Some(elements) = elements.or(distances.map(elements::of_distances)) else {
            return Ok(());
        };
        let side = match (stage, direction, per_vertex) {
            (Stage::TessControl, Direction::Out, false)
            | (Stage::TessEvaluation, Direction::In, false) => Side::Patch,
            (_, Direction::In, _) => Side::Input,
            (_, Direction::Out, _) => Side::Output,
        };
        let is_target = (stage, side) == (Stage::Fragment, Side::Output);
        let given =
            varying.and_then(|of| glsl_spot(stage, of)).filter(|_| is_target || !header.hlsl);
        let vertices = p.array(p.type_at(var)).filter(|_| per_vertex).and_then(|of| of.1.count());
        let interpolation =
            semantics::interpolation(p, header, options, varying.map(|of| &of.port), row.scalar);
        let (all, stream) =
            (&mut self.signatures[side as usize], varying.map_or(0, |of| of.port.stream()));
        let signature = &mut Vec::from_iter(all.iter().filter(|of| of.stream == stream).cloned());
        let start = all.len();
        for (row, mut element) in (0..).zip(elements) {
            (element.interpolation, element.vertices) = (interpolation, vertices);
            let reserved = || packing::reserved(signature, &element).filter(|_| !header.hlsl);
            (element.register, element.first) = match given {
                Some((register, first)) => (register.saturating_add(row), first),
                None if let Some(spot) = reserved() => spot,
                // A built-in of GLSL stays out of the registers of an array that code may index.
                None if (stage, side) == (Stage::Vertex, Side::Input)
                    || !header.hlsl
                        && element.system.is_some_and(|of| of.family == Family::Primitive) =>
                {
                    (packing::end(signature), 0)
                }
                None => packing::packed(signature, &element, side == Side::Patch),
            };
            if is_target {
                element.semantic.1 = element.register;
            }
            all.push(element.clone());
            signature.push(element);
            within_limits(signature, register_limit(options.model, stage, side), p.name(var))?;
        }
        self.homes.insert(var, Home::Rows(side, start..all.len()));
        self.per_vertex.extend(per_vertex.then_some(var));
        Ok(())
    }

    fn add_special(&mut self, var: Var, special: Special, varying: &Varying, ty: Numeric) {
        if let Some(system) = special.listed {
            let side = if special.is_output { Side::Output } else { Side::Input };
            let element = Element::of_special(&varying.port, system, ty);
            self.signatures[side as usize]
                .push(Element { used: special.is_output.into(), ..element });
        }
        self.homes.insert(var, Home::Special(special));
    }

    pub fn elements(&self, side: Side) -> &[Element] {
        &self.signatures[side as usize]
    }

    pub fn has_minimum_precision(&self) -> bool {
        self.signatures.iter().flatten().any(|element| element.precision.is_some())
    }

    pub fn home(&self, var: Var) -> Option<&Home> {
        self.homes.get(&var)
    }

    pub fn side(&self, var: Var) -> Option<Side> {
        if let Home::Rows(side, _) = self.home(var)? { Some(*side) } else { None }
    }

    pub fn is_per_vertex(&self, var: Var) -> bool {
        self.per_vertex.contains(&var)
    }

    pub fn start_phase(&mut self) {
        (self.specials, self.ranges) = Default::default();
        self.signatures
            .iter_mut()
            .flatten()
            .for_each(|element| (element.read, element.written) = (0, 0));
    }

    pub fn note(
        &mut self,
        side: Side,
        rows: Range<usize>,
        lanes: &[u8],
        is_indexed: bool,
        is_write: bool,
    ) {
        for element in &mut self.signatures[side as usize][rows.clone()] {
            let mask = if is_indexed {
                element.mask()
            } else {
                mask(lanes) << element.first & element.mask()
            };
            *(if is_write { &mut element.written } else { &mut element.read }) |= mask;
            element.used |= mask;
        }
        let range = (side, rows, is_write);
        if is_indexed && !self.ranges.contains(&range) {
            self.ranges.push(range);
        }
    }

    pub fn note_special(&mut self, special: Special, lanes: &[u8]) {
        *self.specials.entry(special).or_default() |= mask(lanes);
        let inputs = self.signatures[Side::Input as usize].iter_mut();
        for element in inputs.filter(|of| of.register == NO_REGISTER && of.system == special.listed)
        {
            element.used = 1;
        }
    }
}

fn mask(lanes: &[u8]) -> u8 {
    lanes.iter().fold(0, |mask, lane| mask | 1 << lane)
}

/// The spot that a location, or GLSL's position, has in every stage.
fn glsl_spot(stage: Stage, Varying { direction, port, .. }: &Varying) -> Option<Spot> {
    let source = port.decorations.iter().find_map(|said| match *said {
        Decoration::Index(source) => Some(source),
        _ => None,
    });
    let register = match (port.link, stage, direction) {
        (Link::Location(location), Stage::Fragment, Direction::Out) => {
            location.saturating_add(source.unwrap_or(0))
        }
        (Link::Location(location), Stage::Vertex, Direction::In) => location,
        (Link::Location(location), ..) => location.saturating_add(1),
        (Link::BuiltIn(BuiltIn::Position | BuiltIn::FragCoord), ..) => 0,
        (Link::BuiltIn(_), ..) => return None,
    };
    Some((register.min(u16::MAX.into()), elements::component(port)))
}

fn register_limit(model: Model, stage: Stage, side: Side) -> u32 {
    match (stage, side) {
        (Stage::Fragment, Side::Output) => 8,
        (Stage::Vertex, _) | (Stage::Geometry, Side::Input) if model == Model::Sm4 => 16,
        _ => 32,
    }
}

/// Checks a signature, to which the variable `name` was just added.
fn within_limits(signature: &[Element], limit: u32, name: &str) -> Checked {
    let end = packing::end(signature);
    if end > limit {
        return Err(format!(
            "with `{name}`, its signature needs {end} registers, and the limit is {limit}"
        ));
    }
    let count = packing::distance_registers(signature);
    if count > DISTANCE_REGISTERS {
        return Err(format!(
            "with `{name}`, the distances need {count} registers, and the limit is {DISTANCE_REGISTERS}; put them in vectors"
        ));
    }
    Ok(())
}
