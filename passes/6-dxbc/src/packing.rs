//! Where in a signature an element goes. Direct3D links two stages by register and component, so
//! HLSL's must go where fxc puts them, and GLSL's where any other stage of GLSL does.

use crate::elements::{Element, NO_REGISTER};
use crate::semantics::Family;

/// A register, and the first component in it.
pub type Spot = (u32, u8);

/// GLSL's distances have this register and the next. They are the last that every stage has.
const DISTANCES: u32 = 13;
/// The register of GLSL's layer, viewport, primitive id and point size, in that order.
const SCALARS: u32 = 15;

fn family(element: &Element) -> Option<Family> {
    element.system.map(|system| system.family)
}

fn occupants(signature: &[Element], register: u32) -> impl Iterator<Item = &Element> {
    signature.iter().filter(move |element| element.register == register)
}

/// The component after the last that is taken.
fn filled(signature: &[Element], register: u32) -> u8 {
    occupants(signature, register).map(|element| element.first + element.lanes).max().unwrap_or(0)
}

/// The register after all that are taken.
pub fn end(signature: &[Element]) -> u32 {
    let placed = signature.iter().filter(|element| element.register != NO_REGISTER);
    placed.map(|element| element.register + 1).max().unwrap_or(0)
}

/// How many registers hold distances.
pub fn distance_registers(signature: &[Element]) -> usize {
    let is_distance = |element: &Element| family(element) == Some(Family::Distance);
    (0..end(signature)).filter(|&register| occupants(signature, register).any(is_distance)).count()
}

/// Whether an element can be in the same register as one before it.
fn may_follow(before: &Element, after: &Element) -> bool {
    match (family(before), family(after)) {
        (Some(Family::Sample), Some(Family::Sample)) => true,
        (None | Some(Family::Primitive), Some(Family::Primitive))
        | (Some(Family::Distance), Some(Family::Distance))
        | (None, None) => before.interpolation == after.interpolation,
        _ => false,
    }
}

/// fxc's choice: the emptiest register that has room and suits, or else a new one. Nothing of a
/// patch is interpolated, so any of its constants can share.
pub fn packed(signature: &[Element], new: &Element, is_patch: bool) -> Spot {
    let suits = |&(register, first): &Spot| {
        first > 0
            && first + new.lanes <= 4
            && occupants(signature, register).all(|before| is_patch || may_follow(before, new))
    };
    let end = end(signature);
    let spots = (0..end).map(|register| (register, filled(signature, register))).filter(suits);
    spots.filter(|_| !new.is_aligned).min_by_key(|&(_, first)| first).unwrap_or((end, 0))
}

/// The spot of one of GLSL's built-ins that stages hand on, unless a location has its register.
/// It does not depend on the locations, of which the next stage may declare fewer.
pub fn reserved(signature: &[Element], new: &Element) -> Option<Spot> {
    let name = &*new.semantic.0;
    let is_located = |element: &Element| element.semantic.0.starts_with("TEXCOORD");
    let scalars = ["SV_RenderTargetArrayIndex", "SV_ViewportArrayIndex", "SV_PrimitiveID", "PSIZE"];
    if let Some(lane) = scalars.iter().position(|&known| known == name) {
        return (!occupants(signature, SCALARS).any(is_located)).then_some((SCALARS, lane as u8));
    }
    let both = [DISTANCES, DISTANCES + 1];
    let are_free = both.iter().all(|&register| !occupants(signature, register).any(is_located));
    // Each kind starts in a register of its own, and goes on in the other's.
    let register = both[(new.semantic.1 as usize + usize::from(name == "SV_CullDistance")) % 2];
    let first = filled(signature, register);
    (family(new) == Some(Family::Distance) && are_free && first + new.lanes <= 4)
        .then_some((register, first))
}
