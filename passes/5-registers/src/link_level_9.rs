//! Ties the Direct3D 9 half of a `level_9` shader to its half for shader model 4.
//!
//! The application only knows the second: its signatures, and the registers of its buffers, textures
//! and samplers. So the first takes all of those over, before any pass that depends on them.

use crate::internal::*;
use nanopass::{Edit, Editor, Span};
use rustc_hash::FxHashMap;

/// An element of a signature of the half for shader model 4.
#[derive(Clone, Debug)]
pub struct Element {
    /// Whether it is an input or an output.
    pub direction: Direction,
    /// Its name in upper case, and its index.
    pub semantic: (String, u32),
    /// Whether it is the position that is rasterised.
    pub is_position: bool,
    /// Its register.
    pub register: u32,
    /// Its first component.
    pub component: u32,
}

/// How many registers there are between the two stages.
const COORDINATES: u32 = 8;

/// Gives `module` the registers of `model_4`, which is the same shader at the end of its pipeline.
pub fn link_level_9(
    module: Module<Shadowed>,
    model_4: &dyn Program,
    signatures: &[Element],
) -> nanopass::Result<Module<Shadowed>> {
    let mut registers = FxHashMap::<_, Vec<_>>::default();
    for &var in model_4.globals() {
        let given = qualifiers_of(model_4, var).into_iter().flatten();
        let given = given.filter(|said| matches!(said, Qualifier::Register(..)));
        registers.entry(identity(model_4, var)).or_default().extend(given.cloned());
    }
    let (entry, globals) = (module.entry(), module.globals().to_vec());
    let mut b = Builder::resume(module);
    for var in globals {
        let mut given = registers.get(&identity(b.program(), var)).cloned().unwrap_or_default();
        if let Some(buffer) = b.variable_mut::<Buffer>(var) {
            // A loop may count by an integer of any constant buffer.
            given.extend([RegisterClass::Floats, RegisterClass::Integers].map(anywhere_in));
            buffer.qualifiers = given;
        } else if let Some(resource) = b.variable_mut::<Resource>(var) {
            resource.qualifiers = given;
        } else if let Some(port) = linked_port(b.program(), var, signatures)? {
            b.variable_mut::<Varying>(var).into_iter().for_each(|of| of.port = port.clone());
        }
    }
    Editor::run(b.finish(entry)?, &mut ImplyShadowLevels)
}

/// What tells a resource from all others, in any IR.
fn identity(p: &dyn Program, var: Var) -> (String, Span, Option<Claim>) {
    (p.name(var).to_string(), p.declared_at(var), qualifiers_of(p, var).and_then(Claim::first))
}

fn anywhere_in(class: RegisterClass) -> Qualifier {
    let (role, wish, needs_wish, texels) = (Role::Own, None, false, None);
    Qualifier::Claim(Claim { class, role, group: 0, first: 0, size: 1, wish, needs_wish, texels })
}

/// Register N of a signature is `TEXCOORD` N, and the position's register is not counted.
/// GLSL's locations are like that already.
fn linked_port(p: &dyn Program, var: Var, all: &[Element]) -> nanopass::Result<Option<Port>> {
    let Some(Varying { direction, port, ty, .. }) = p.variable_as(var) else { return Ok(None) };
    let is_semantic = |said: &&Decoration| matches!(said, Decoration::Semantic(_));
    let Some(Decoration::Semantic(written)) = port.decorations.iter().find(is_semantic) else {
        return Ok(None);
    };
    let is_pixel = p.stage() == Stage::Fragment;
    let others = port.decorations.iter().filter(|said| !is_semantic(said));
    let mut linked = Port { link: port.link, decorations: others.cloned().collect() };
    let name = written.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let semantic = (name.to_ascii_uppercase(), written[name.len()..].parse().unwrap_or(0));
    // These are plain data to this half, which would hand them on and clip nothing.
    if matches!(&*semantic.0, "SV_CLIPDISTANCE" | "SV_CULLDISTANCE")
        && (is_pixel || *direction == Direction::Out)
    {
        return Err(Diagnostic::error(p.declared_at(var), "level 9 has no clip or cull distances"));
    }
    let mut side = all.iter().filter(|element| element.direction == *direction);
    let is_data = matches!(port.link, Link::Location(_) | Link::BuiltIn(BuiltIn::PointSize))
        && !(is_pixel && *direction == Direction::Out);
    if let Some(own) = side.clone().find(|element| element.semantic == semantic && is_data) {
        let is_after_position = side.any(|of| of.is_position && of.register < own.register);
        let first = own.register - u32::from(is_after_position);
        let end = first + p.array(*ty).and_then(|(_, length)| length.count()).unwrap_or(1);
        if end > COORDINATES && (is_pixel || *direction == Direction::Out) {
            let message = format!(
                "with `{}`, the shader needs {end} registers between its stages, and the limit at level 9 is {COORDINATES}",
                p.name(var)
            );
            return Err(Diagnostic::error(p.declared_at(var), message));
        }
        linked.link = Link::Location(first);
        linked.decorations.retain(|said| !matches!(said, Decoration::Component(_)));
        linked.decorations.push(Decoration::Component(own.component));
    }
    Ok(Some(linked))
}

/// A shadow map has one level at level 9, so `SampleCmpLevelZero` is a plain comparison.
struct ImplyShadowLevels;

impl Edit<Shadowed> for ImplyShadowLevels {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Shadowed>) {
        let is_zero = |lod| e.literal(lod).is_some_and(|lod| lod.number() == 0.0);
        match e.op(inst).to::<Sample>().cloned() {
            Some(sample) if sample.compare.is_some() && sample.lod.is_some_and(is_zero) => {
                let plain = e.emit(Sample { lod: None, ..sample });
                e.replace(inst, &[plain]);
            }
            _ => e.keep(self, inst),
        }
    }
}
