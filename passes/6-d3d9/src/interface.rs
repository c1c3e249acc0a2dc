//! Gives each input and output that is used its register.

use crate::internal::*;
use nanopass::Key;
use nanoshade_bytecode::parts;
use std::collections::BTreeMap;

/// The semantics that there are, in the order of their numbers.
#[rustfmt::skip]
const USAGES: [&str; 14] = [
    "POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE", "TEXCOORD", "TANGENT", "BINORMAL",
    "TESSFACTOR", "POSITIONT", "COLOR", "FOG", "DEPTH", "SAMPLE",
];

/// What `TEXCOORD0_centroid` ends in, once it has been given an index as any semantic is.
const CENTROID: &str = "_CENTROID0";

/// One vector of an input or an output.
struct Element {
    direction: Direction,
    name: String,
    index: u32,
    /// How many components of its register there are up to its last.
    reach: u8,
    /// The components that the code reads or writes.
    used: u8,
    centroid: bool,
    register: Register,
}

pub struct Interface {
    profile: Profile,
    /// By the number of the variable, and the row in it.
    elements: BTreeMap<(usize, u32), Element>,
}

/// A variable's first semantic. GLSL's location N is `TEXCOORD` N, or a pixel's `COLOR` N.
fn semantic(Varying { direction, port, .. }: &Varying, profile: Profile) -> Option<(String, u32)> {
    let written = port
        .decorations
        .iter()
        .find_map(|said| if let Decoration::Semantic(name) = said { Some(name) } else { None });
    let written = written.map(|text| {
        let text = text.strip_suffix(CENTROID).unwrap_or(text);
        text.split_at(text.trim_end_matches(|digit: char| digit.is_ascii_digit()).len())
    });
    let (name, index) = match (port.link, written) {
        (Link::BuiltIn(BuiltIn::Position), _) | (Link::Location(_), Some(("SV_POSITION", _))) => {
            ("POSITION", 0)
        }
        (Link::BuiltIn(BuiltIn::FragCoord), Some(_)) => ("VPOS", 0),
        (Link::BuiltIn(BuiltIn::PointSize), _) => ("PSIZE", 0),
        (Link::BuiltIn(BuiltIn::FrontFacing), _) => ("VFACE", 0),
        (Link::BuiltIn(BuiltIn::FragDepth), _) => ("DEPTH", 0),
        (Link::Location(location), _) if profile.is_pixel() && *direction == Direction::Out => {
            ("COLOR", location)
        }
        (_, Some((name, ""))) => (name, 0),
        (_, Some((name, index))) => (name, index.parse().ok()?),
        (Link::Location(location), None) => ("TEXCOORD", location),
        (Link::BuiltIn(_), None) => return None,
    };
    Some((name.into(), index))
}

/// The register of a semantic. `next` is the first that is free in a file that takes any semantic.
#[rustfmt::skip]
fn register(profile: Profile, direction: Direction, name: &str, index: u32, next: impl Fn(File) -> u32) -> Option<Register> {
    use Direction::*;
    let any = |file| {
        let number = if profile.is_level_9() { index } else { next(file) };
        (USAGES.contains(&name) && index < 16).then_some(Register(file, number))
    };
    let (is_vs_2, is_ps_2, is_ps_3) = (profile.is_vs_2(), profile.is_ps_2(), profile == Profile::Ps3);
    Some(match (direction, name, index) {
        (Out, "POSITION", 0) if is_vs_2 => Register::POSITION,
        (Out, "FOG", 0) if is_vs_2 => Register::FOG,
        (Out, "PSIZE", 0) if is_vs_2 => Register::POINT_SIZE,
        (Out, "COLOR", ..2) if is_vs_2 => Register(File::VERTEX_COLOUR, index),
        (Out, "TEXCOORD", ..8) if is_vs_2 => Register(File::VERTEX_COORDINATE, index),
        (In, "COLOR", ..2) if is_ps_2 => Register(File::INPUT, index),
        (In, "TEXCOORD", ..8) if is_ps_2 => Register(File::COORDINATE, index),
        (In, "VPOS", 0) if is_ps_3 => Register::PIXEL_POSITION,
        (In, "VFACE", 0) if is_ps_3 => Register::FACE,
        (Out, "COLOR", ..4) if profile.is_pixel() => Register(File::TARGET, index),
        (Out, "DEPTH", 0) if profile.is_pixel() => Register::DEPTH,
        (In, "POSITION", 0) if is_ps_3 => return None,
        (In, ..) if !is_ps_2 => any(File::INPUT)?,
        (Out, ..) if profile == Profile::Vs3 => any(File::OUTPUT)?,
        _ => return None,
    })
}

impl Interface {
    pub fn of(p: &dyn Program, profile: Profile) -> Result<Self> {
        let (mut used, entry) = (BTreeMap::<_, u8>::new(), p.function(p.entry()));
        p.walk(entry.body, &mut |inst| {
            let read = p.op(inst).to::<Read>().map(|read| (read.place, &read.lanes));
            let access = read.or(p.op(inst).to::<Write>().map(|write| (write.place, &write.lanes)));
            if let Some(((var, indices), lanes)) =
                access.and_then(|(place, lanes)| Some((parts(p, place)?, lanes)))
            {
                let mask = used.entry((var.index(), row(&indices))).or_default();
                lanes.iter().for_each(|lane| *mask |= 1 << lane);
            }
        });
        let mut interface = Self { profile, elements: BTreeMap::new() };
        for ((number, row), used) in used {
            let var = Var::from_index(number);
            let Some(varying) = p.variable_as::<Varying>(var) else { continue };
            let element = interface.element(p, var, varying, row, used);
            let element = element.map_err(|fault| {
                Diagnostic::error(p.declared_at(var), format!("`{}` {fault}", p.name(var)))
            })?;
            interface.elements.insert((number, row), element);
        }
        let needed = if profile.is_pixel() { "COLOR" } else { "POSITION" };
        let is_needed =
            |of: &Element| (of.direction, &*of.name, of.index) == (Direction::Out, needed, 0);
        if !interface.elements.values().any(is_needed) {
            return Err(Diagnostic::error(
                entry.span,
                format!("a shader for {profile} must write `{needed}0`"),
            ));
        }
        Ok(interface)
    }

    fn element(
        &self,
        p: &dyn Program,
        var: Var,
        varying: &Varying,
        row: u32,
        used: u8,
    ) -> std::result::Result<Element, String> {
        let (profile, &Varying { direction, ty, ref port, .. }) = (self.profile, varying);
        let end = if direction == Direction::In { "an input" } else { "an output" };
        let (name, first) =
            semantic(varying, profile).ok_or(format!("cannot be {end} of {profile}"))?;
        let (index, Numeric { scalar, lanes }) =
            (first.saturating_add(row), p.numeric(p.innermost(ty)).ok_or("is not a vector")?);
        let next =
            |file| self.elements.values().filter(|other| other.register.0 == file).count() as u32;
        let register = register(profile, direction, &name, index, next).ok_or(format!(
            "has the semantic `{name}{index}`, which {end} of {profile} cannot have"
        ))?;
        let is_lacking = |said: &Decoration| match said {
            Decoration::Flat => scalar == Scalar::F32 && profile.is_pixel(),
            Decoration::NoPerspective | Decoration::Sample => profile.is_pixel(),
            Decoration::Component(1..) => !profile.is_level_9(),
            _ => matches!(said, Decoration::Index(1..)),
        };
        let is_twice = !profile.is_level_9()
            && self.elements.values().any(|other| {
                (other.direction, &other.name, other.index) == (direction, &name, index)
            });
        let wanted_lanes = match (direction, &*name, index) {
            (Direction::Out, "POSITION", 0) => 4,
            _ if register.0 == File::TARGET => 4,
            (Direction::Out, "PSIZE", _) => 1,
            _ if register == Register::FOG => 1,
            _ => lanes,
        };
        nanopass::ensure(
            !port.decorations.iter().any(is_lacking),
            "has a qualifier that needs shader model 4",
        )?;
        nanopass::ensure(!is_twice, "has a semantic that is already taken")?;
        nanopass::ensure(
            p.array(ty).is_none_or(|(inner, _)| p.array(inner).is_none()),
            "is an array of arrays or of matrices",
        )?;
        nanopass::ensure(lanes == wanted_lanes, &format!("must have {wanted_lanes} components"))?;
        nanopass::ensure(
            register != Register::PIXEL_POSITION || used < 4,
            "has only `x` and `y` in Direct3D 9",
        )?;
        let is_centroid = |said: &Decoration| match said {
            Decoration::Semantic(name) => name.ends_with(CENTROID),
            _ => *said == Decoration::Centroid,
        };
        let centroid = profile.is_pixel() && port.decorations.iter().any(is_centroid);
        let reach = (0..lanes).map(|lane| varying_component(p, var, lane) + 1).max().unwrap_or(0);
        Ok(Element { direction, name, index, reach, used, centroid, register })
    }

    pub fn register(&self, var: Var, indices: &[Index]) -> Option<Register> {
        Some(self.elements.get(&(var.index(), row(indices)))?.register)
    }

    /// Whether an output takes one number, and no mask.
    pub fn is_scalar(&self, register: Register) -> bool {
        let is_size = |of: &Element| of.register == register && of.name == "PSIZE";
        matches!(register, Register::FOG | Register::DEPTH)
            || register.0 != File::TEMP && self.elements.values().any(is_size)
    }

    pub fn declarations(&self) -> Vec<Instruction> {
        let mut all = Vec::from_iter(self.elements.values());
        all.sort_by_key(|element| element.direction == Direction::Out);
        if self.profile.is_level_9() {
            // Of the elements that share a register, the last is declared for all.
            all.sort_by_key(|of| (of.register.0, of.register.1, std::cmp::Reverse(of.reach)));
            all.dedup_by_key(|element| element.register);
        }
        all.into_iter().filter_map(|element| self.declaration(element)).collect()
    }

    fn declaration(&self, element: &Element) -> Option<Instruction> {
        let &Element { direction, ref name, index, reach, used, centroid, register } = element;
        let is_whole = !self.profile.is_pixel() && (direction == Direction::In || name == "PSIZE");
        let mask = match register {
            _ if is_whole || register == Register::FACE => 15,
            Register::PIXEL_POSITION => 3,
            _ if direction == Direction::Out => used,
            _ => (1 << reach) - 1,
        };
        let usage =
            USAGES.iter().position(|usage| usage == name).filter(|_| !self.profile.is_ps_2());
        let usage = usage.map_or(0, |usage| usage as u32 | index << 16);
        (direction == Direction::In || self.profile == Profile::Vs3).then(|| {
            Instruction::declaration(usage, Destination { mask, centroid, ..register.into() })
        })
    }
}

fn row(indices: &[Index]) -> u32 {
    indices.first().map_or(0, |index| index.base)
}
