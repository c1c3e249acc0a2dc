//! Gives each input and output its registers, and keeps track of which are used.

use crate::Options;
use crate::internal::*;
use crate::semantics::{self, Special, SystemValue};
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

/// One semantic, in some components of one register.
#[derive(Clone, Debug)]
pub struct Element {
    pub semantic: (String, u32),
    pub system: Option<SystemValue>,
    pub scalar: Scalar,
    pub interpolation: (&'static str, u32),
    pub register: u32,
    pub first: u8,
    pub lanes: u8,
    /// How many vertices have one, if it is for each vertex.
    pub vertices: Option<u32>,
    /// The components that any code uses, and those that this phase reads and writes.
    pub used: u8,
    pub read: u8,
    pub written: u8,
}

impl Element {
    pub fn mask(&self) -> u8 {
        ((1 << self.lanes) - 1) << self.first
    }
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

/// Which registers a variable may have.
#[derive(Clone, Copy)]
enum Placement {
    At(u32, u8),
    /// Registers of its own, after all that are taken.
    Alone,
    /// The first components that are free, beside others of its kind.
    Packed,
}

impl Interface {
    pub fn of(p: &dyn Program, header: &Header, options: &Options) -> Result<Self> {
        let (mut interface, mut variables) = (Self::default(), p.globals().to_vec());
        if !options.is_hlsl {
            // A location has a register that is the same in every stage. Built-ins take what is left.
            let is_located = |var| {
                p.variable_as::<Varying>(var).is_some_and(|of| {
                    matches!(
                        of.port.link,
                        Link::Location(_) | Link::BuiltIn(BuiltIn::Position | BuiltIn::FragCoord)
                    )
                })
            };
            variables.sort_by_key(|&var| !is_located(var));
        }
        for var in variables {
            interface.add(p, header, options, var)?;
        }
        Ok(interface)
    }

    fn add(&mut self, p: &dyn Program, header: &Header, options: &Options, var: Var) -> Result<()> {
        let (varying, distances) =
            (p.variable_as::<Varying>(var), p.variable_as::<PackedDistances>(var));
        let (direction, per_vertex, ty) = match (varying, distances) {
            (Some(of), _) => (of.direction, of.per_vertex, of.one_vertex(p)),
            (_, Some(of)) => (of.direction, of.per_vertex, of.one_vertex(p)),
            _ => return Ok(()),
        };
        let Some(Numeric { scalar, lanes }) =
            p.numeric(p.innermost(ty)).filter(|ty| ty.scalar.words() == 1)
        else {
            return Ok(());
        };
        let (port, stage) = (varying.map(|of| &of.port), header.stage);
        let (link, decorations) =
            (port.map(|port| port.link), port.map_or(&[][..], |port| &port.decorations));
        let built_in =
            link.and_then(
                |link| if let Link::BuiltIn(built_in) = link { Some(built_in) } else { None },
            );
        if let Some(special) =
            built_in.and_then(|built_in| semantics::special(built_in, header, direction))
        {
            let element =
                |name: &str| Element { register: !0, ..plain((name.into(), 0), scalar, 1) };
            self.signatures[Side::Output as usize].extend(
                special.semantic.map(element).map(|element| Element { used: 1, ..element }),
            );
            self.homes.insert(var, Home::Special(special));
            return Ok(());
        }
        let is_target = (stage, direction) == (Stage::Fragment, Direction::Out);
        let rows = (p.words(ty) / u64::from(lanes)) as u32;
        let Some(mut elements) =
            name(header, port, distances, is_target, rows, scalar.times(lanes))
        else {
            return Ok(());
        };
        let is_position = matches!(built_in, Some(BuiltIn::Position | BuiltIn::FragCoord));
        for element in &mut elements {
            element.interpolation = semantics::interpolation(decorations, scalar, is_position);
            element.vertices = p
                .array(p.type_at(var))
                .filter(|_| per_vertex)
                .and_then(|(_, length)| length.count());
        }
        let side = match (stage, direction) {
            (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
                if !per_vertex =>
            {
                Side::Patch
            }
            (_, Direction::In) => Side::Input,
            (_, Direction::Out) => Side::Output,
        };
        let is_vertex_input = (stage, direction) == (Stage::Vertex, Direction::In);
        let said = |wanted: fn(&Decoration) -> Option<u32>| {
            decorations.iter().find_map(wanted).unwrap_or(0)
        };
        let component =
            said(|said| if let Decoration::Component(first) = *said { Some(first) } else { None })
                as u8;
        let source =
            said(|said| if let Decoration::Index(source) = *said { Some(source) } else { None });
        let placement = match link {
            Some(Link::Location(location)) if is_target => {
                Placement::At(location + source, component)
            }
            Some(Link::Location(location)) if !options.is_hlsl => {
                Placement::At(location + u32::from(!is_vertex_input), component)
            }
            _ if is_position && !options.is_hlsl => Placement::At(0, 0),
            _ if is_vertex_input
                || elements.len() > 1
                || side == Side::Patch && built_in.is_some() =>
            {
                Placement::Alone
            }
            _ => Placement::Packed,
        };
        let limit = match (stage, side) {
            (Stage::Fragment, Side::Output) => 8,
            (Stage::Vertex, _) | (Stage::Geometry, Side::Input) if options.model == Model::Sm4 => {
                16
            }
            _ => 32,
        };
        let end = self.place(var, side, elements, placement, is_target);
        self.per_vertex.extend(per_vertex.then_some(var));
        if end > limit {
            let message = format!(
                "with `{}`, its signature needs {end} registers, and the limit is {limit}",
                p.name(var)
            );
            return Err(Diagnostic::error(p.declared_at(var), message));
        }
        Ok(())
    }

    /// Gives the register after its last.
    fn place(
        &mut self,
        var: Var,
        side: Side,
        elements: Vec<Element>,
        placement: Placement,
        is_target: bool,
    ) -> u32 {
        let signature = &mut self.signatures[side as usize];
        let end = signature
            .iter()
            .filter_map(|element| element.register.checked_add(1))
            .max()
            .unwrap_or(0);
        let beside_others = |new: &Element| {
            (0..end).find_map(|register| {
                let mut others =
                    signature.iter().filter(|other| other.register == register).peekable();
                others.peek()?;
                let after = others.try_fold(0, |after, other| {
                    may_follow(other, new).then(|| after.max(other.first + other.lanes))
                })?;
                (after + new.lanes <= 4).then_some((register, after))
            })
        };
        let (start, first) = match placement {
            Placement::At(register, first) => (register, first),
            Placement::Alone => (end, 0),
            Placement::Packed => elements.first().and_then(beside_others).unwrap_or((end, 0)),
        };
        let (rows, end) =
            (signature.len()..signature.len() + elements.len(), start + elements.len() as u32);
        for (register, mut element) in (start..).zip(elements) {
            element.semantic.1 = if is_target { register } else { element.semantic.1 };
            signature.push(Element { register, first, ..element });
        }
        self.homes.insert(var, Home::Rows(side, rows));
        end
    }

    pub fn elements(&self, side: Side) -> &[Element] {
        &self.signatures[side as usize]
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
    }
}

fn mask(lanes: &[u8]) -> u8 {
    lanes.iter().fold(0, |mask, lane| mask | 1 << lane)
}

fn plain(semantic: (String, u32), scalar: Scalar, lanes: u8) -> Element {
    let (register, first, used, read, written) = Default::default();
    Element {
        semantic,
        system: None,
        scalar,
        interpolation: ("", 0),
        register,
        first,
        lanes,
        vertices: None,
        used,
        read,
        written,
    }
}

/// The elements of a variable, with no registers yet, unless Direct3D has no such built-in.
fn name(
    header: &Header,
    port: Option<&Port>,
    distances: Option<&PackedDistances>,
    is_target: bool,
    rows: u32,
    ty: Numeric,
) -> Option<Vec<Element>> {
    let system = |(index, system): (u32, SystemValue), lanes| {
        let scalar = if ty.scalar == Scalar::F32 { ty.scalar } else { Scalar::U32 };
        Element { system: Some(system), ..plain((system.semantic.into(), index), scalar, lanes) }
    };
    let user = |name: &str, first: u32| {
        (first..first + rows)
            .map(|index| plain((name.into(), index), ty.scalar, ty.lanes))
            .collect()
    };
    let Some(port) = port else {
        let &PackedDistances { kind, count, .. } = distances?;
        return Some(
            (0..rows)
                .map(|row| {
                    system((row, semantics::distances(kind)), (count - 4 * row).min(4) as u8)
                })
                .collect(),
        );
    };
    let semantic = port
        .decorations
        .iter()
        .find_map(|said| if let Decoration::Semantic(name) = said { Some(name) } else { None });
    Some(match (port.link, semantic) {
        (Link::BuiltIn(level @ (BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner)), _) => {
            let factors = semantics::factors(header, level == BuiltIn::TessLevelInner);
            (0..).zip(factors).map(|factor| system(factor, 1)).collect()
        }
        (Link::BuiltIn(BuiltIn::PointSize), _) => user("PSIZE", 0),
        (Link::BuiltIn(built_in), _) => {
            vec![system((0, semantics::system_value(built_in, header.stage)?), ty.lanes)]
        }
        _ if is_target => user("SV_Target", 0),
        (_, Some(semantic)) => {
            let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
            user(name, semantic[name.len()..].parse().unwrap_or(0))
        }
        (Link::Location(location), None) => {
            match port.decorations.iter().find(|said| matches!(said, Decoration::Component(1..))) {
                Some(Decoration::Component(first)) => {
                    user(&format!("TEXCOORD_{}", nanoshade_bytecode::letters(1 << first)), location)
                }
                _ => user("TEXCOORD", location),
            }
        }
    })
}

/// Whether an element can be in the same register as one before it.
fn may_follow(before: &Element, after: &Element) -> bool {
    let is_generated = |element: &Element| element.system.is_some_and(|system| system.is_generated);
    let kind = |element: &Element| {
        element.system.map(|system| system.number).map_or(0, |number| match number {
            2 | 3 => 1,
            11.. => 2,
            _ => 0,
        })
    };
    before.interpolation == after.interpolation
        && kind(before) == kind(after)
        && (is_generated(after) || !is_generated(before))
}
