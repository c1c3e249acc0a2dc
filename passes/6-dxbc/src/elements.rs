//! The elements of a signature, and those that a variable stands for.

use crate::internal::*;
use crate::semantics::{self, SystemValue};

/// One semantic, in some components of one register.
#[derive(Clone, Debug)]
pub struct Element {
    pub semantic: (String, u32),
    pub system: Option<SystemValue>,
    pub scalar: Scalar,
    pub precision: Option<MinPrecision>,
    pub interpolation: u32,
    /// Whether it must be the first in its register.
    pub is_aligned: bool,
    /// Each stream of a geometry shader has registers of its own.
    pub stream: u32,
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

/// The register of an element that has a file of its own, such as `oDepth`.
pub const NO_REGISTER: u32 = !0;

impl Element {
    fn new(name: &str, index: u32, Numeric { scalar, lanes }: Numeric) -> Self {
        Self {
            semantic: (name.into(), index),
            system: None,
            scalar,
            precision: None,
            interpolation: 0,
            is_aligned: false,
            stream: 0,
            register: 0,
            first: 0,
            lanes,
            vertices: None,
            used: 0,
            read: 0,
            written: 0,
        }
    }

    /// A system value is a float or a `uint`.
    fn of_system(system: SystemValue, index: u32, ty: Numeric) -> Self {
        let scalar = if ty.scalar == Scalar::F32 { ty.scalar } else { Scalar::U32 };
        Self { system: Some(system), scalar, ..Self::new(system.semantic, index, ty) }
    }

    /// The element of an input or an output that has a file of its own.
    pub fn of_special(port: &Port, system: SystemValue, ty: Numeric) -> Self {
        Self { register: NO_REGISTER, ..Self::of_system(system, 0, ty).spelled(port) }
    }

    pub fn mask(&self) -> u8 {
        ((1 << self.lanes) - 1) << self.first
    }

    /// With its name in the case of the source, unless that has another name for it.
    fn spelled(mut self, port: &Port) -> Self {
        let spelling = port.decorations.iter().find_map(|said| match said {
            Decoration::Spelling(name) => Some(&**name),
            _ => None,
        });
        let written = spelling.or(semantic(port).map(|(name, _)| name));
        if let Some(name) = written.filter(|name| name.eq_ignore_ascii_case(&self.semantic.0)) {
            self.semantic.0 = name.into();
        }
        self
    }
}

/// The name and the index of a port's semantic.
fn semantic(port: &Port) -> Option<(&str, u32)> {
    let text = port.decorations.iter().find_map(|said| match said {
        Decoration::Semantic(text) => Some(text),
        _ => None,
    })?;
    let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((name, text[name.len()..].parse().unwrap_or(0)))
}

/// The first component of a port in each of its registers.
pub fn component(port: &Port) -> u8 {
    let first = |said: &Decoration| match *said {
        Decoration::Component(first) => Some(first as u8),
        _ => None,
    };
    port.decorations.iter().find_map(first).unwrap_or(0)
}

/// GLSL's distances, four to an element.
pub fn of_distances(&PackedDistances { kind, count, .. }: &PackedDistances) -> Vec<Element> {
    let element = |row: u32| {
        let ty = Scalar::F32.times((count - 4 * row).min(4) as u8);
        Element::of_system(semantics::distances(kind), row, ty)
    };
    (0..count.div_ceil(4)).map(element).collect()
}

/// The elements of a variable with `rows` of type `ty`, unless Direct3D has no such built-in.
pub fn of_varying(
    header: &Header,
    &Varying { direction, ref port, .. }: &Varying,
    rows: u32,
    ty: Numeric,
) -> Option<Vec<Element>> {
    let named = |name: &str, first: u32| {
        (0..rows).map(|row| Element::new(name, first.saturating_add(row), ty)).collect()
    };
    let end = (header.stage, direction);
    let is_vertex =
        end != (Stage::Vertex, Direction::In) && !port.decorations.contains(&Decoration::Patch);
    let elements: Vec<_> = match (port.link, semantic(port)) {
        (Link::BuiltIn(level @ (BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner)), _) => {
            let factors = semantics::factors(header, level == BuiltIn::TessLevelInner);
            let element = |(index, factor)| Element {
                is_aligned: true,
                ..Element::of_system(factor, index, ty)
            };
            (0..).zip(factors).map(element).collect()
        }
        (Link::BuiltIn(BuiltIn::PointSize), written) => {
            let (name, index) = written.unwrap_or(("PSIZE", 0));
            named(name, index)
        }
        (Link::BuiltIn(built_in), _) => {
            vec![Element::of_system(semantics::system_value(built_in)?, 0, ty)]
        }
        _ if end == (Stage::Fragment, Direction::Out) => named("SV_Target", 0),
        (_, Some((name, first))) => match semantics::passed_on(name).filter(|_| is_vertex) {
            Some(system) => (0..rows)
                .map(|row| Element::of_system(system, first.saturating_add(row), ty))
                .collect(),
            None => named(name, first),
        },
        (Link::Location(location), None) => match component(port) {
            0 => named("TEXCOORD", location),
            first => named(&format!("TEXCOORD_{}", char::from(b"xyzw"[first as usize])), location),
        },
    };
    let is_aligned = rows > 1 || port.decorations.contains(&Decoration::Aligned);
    let finished = |one: Element| Element {
        is_aligned: is_aligned || one.is_aligned,
        stream: port.stream(),
        precision: placement::minimum_precision(port),
        ..one.spelled(port)
    };
    Some(elements.into_iter().map(finished).collect())
}
