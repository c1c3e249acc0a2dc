use super::privately;
use nanoshade_ir::prelude::*;

/// Turns the clip planes that OpenGL has enabled into distances.
///
/// ```text
/// gl_ClipVertex = v;    =>    gl_ClipDistance[0] = dot(v, gl_ClipPlane[0]);  gl_ClipDistance[1] = 0.0;
/// ```
///
/// Vulkan has no planes, and clips by every distance that a shader declares. A distance of zero
/// clips nothing, so a disabled plane gives that, and a disabled distance is raised to that.
#[derive(Default)]
pub struct ApplyClipPlanes {
    vertices: Vec<(Var, ClipVertex)>,
    masked: Vec<(Var, MaskedDistances)>,
}

needs!(pub Target: Core { Private, ElementOf });

impl<To: Target> Rule<ClipVertex, To> for ApplyClipPlanes {
    fn lower(&mut self, form: ClipVertex, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.vertices)
    }
}

impl<To: Target> Rule<MaskedDistances, To> for ApplyClipPlanes {
    fn lower(&mut self, form: MaskedDistances, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.masked)
    }
}

at_the_edges!(ApplyClipPlanes: Target,
inputs: |pass, b| pass.masked.iter().for_each(|&(own, _)| set_distances(b, own, |b, _| b.constant(0.0))),
outputs: |pass, b| {
    for &(own, ClipVertex { output, planes, enabled, position, .. }) in &pass.vertices {
        let vertex = b.load(position.unwrap_or(own));
        set_distances(b, output, |b, index| {
            if enabled >> index & 1 == 0 {
                return b.constant(0.0);
            }
            let plane = element(b, planes, index);
            b.math(Op::Dot, &[vertex, plane])
        });
    }
    for &(own, MaskedDistances { output, enabled, .. }) in &pass.masked {
        set_distances(b, output, |b, index| {
            let distance = element(b, own, index);
            if enabled >> index & 1 == 0 { b.math_with(Op::Max, distance, 0) } else { distance }
        });
    }
});

fn element<To: Target>(b: &mut Builder<To>, array: Var, index: u32) -> Value {
    let place = b.expect_nth(array, index);
    b.load(place)
}

fn set_distances<To: Target>(
    b: &mut Builder<To>,
    array: Var,
    distance: impl Fn(&mut Builder<To>, u32) -> Value,
) {
    for index in 0..b.words(b.type_at(array)) as u32 {
        let (value, place) = (distance(b, index), b.expect_nth(array, index));
        b.store(place, value);
    }
}
