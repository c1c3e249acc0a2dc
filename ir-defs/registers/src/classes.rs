//! Which registers a resource needs.

use nanoshade_ir::prelude::*;

/// The classes of register that a variable needs in shader models 4 and 5. A texture with a sampler needs two.
pub fn register_classes(p: &dyn Program, var: Var) -> List<RegisterClass> {
    let (ty, mut classes) = (p.innermost(p.type_at(var)), List::new());
    if let Some(buffer) = p.variable_as::<Buffer>(var) {
        // GLSL's storage blocks are all writable views.
        let is_hlsl = p.shader_header().hlsl;
        classes.push(match buffer.kind {
            BufferKind::Storage(_)
                if is_hlsl && buffer.qualifiers.contains(&Qualifier::ReadOnly) =>
            {
                RegisterClass::T
            }
            BufferKind::Storage(_) => RegisterClass::U,
            _ if buffer.is_texture_buffer() => RegisterClass::T,
            _ => RegisterClass::B,
        });
    } else if p.variable_as::<Resource>(var).is_some() {
        let image = p.type_as::<Image>(p.type_as::<SampledImage>(ty).map_or(ty, |pair| pair.image));
        classes.extend(image.map(|image| {
            if image.storage.is_some() { RegisterClass::U } else { RegisterClass::T }
        }));
        classes.extend(p.type_as::<Image>(ty).is_none().then_some(RegisterClass::S));
    }
    classes
}

/// The space of a variable's registers.
pub fn space_of(p: &dyn Program, var: Var) -> u32 {
    let space =
        |said: &Qualifier| if let Qualifier::Space(space) = *said { Some(space) } else { None };
    qualifiers_of(p, var).into_iter().flatten().find_map(space).unwrap_or(0)
}
