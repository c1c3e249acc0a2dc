use super::privately;
use nanoshade_ir::prelude::*;

/// Computes the inputs that OpenGL counts from another origin than Vulkan.
///
/// ```text
/// layout(origin_upper_left) gl_FragCoord.y    =>    gl_FramebufferHeight - gl_FragCoord.y
/// gl_PointCoord.y                             =>    1.0 - gl_PointCoord.y
/// gl_InstanceID                               =>    gl_InstanceIndex - gl_BaseInstance
/// ```
#[derive(Default)]
pub struct ConvertInputs {
    windows: Vec<(Var, WindowCoord)>,
    sprites: Vec<(Var, SpriteCoord)>,
    instances: Vec<(Var, InstanceId)>,
}

needs!(pub Target: Core { Private });

impl<To: Target> Rule<WindowCoord, To> for ConvertInputs {
    fn lower(&mut self, form: WindowCoord, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.windows)
    }
}

impl<To: Target> Rule<SpriteCoord, To> for ConvertInputs {
    fn lower(&mut self, form: SpriteCoord, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.sprites)
    }
}

impl<To: Target> Rule<InstanceId, To> for ConvertInputs {
    fn lower(&mut self, form: InstanceId, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.instances)
    }
}

at_the_edges!(ConvertInputs: Target,
    inputs: |pass, b| {
        for &(own, WindowCoord { coordinate, height, whole, .. }) in &pass.windows {
            let height = height.map(|height| b.load(height));
            move_origin(b, own, coordinate, height, whole);
        }
        for &(own, SpriteCoord { coordinate, .. }) in &pass.sprites {
            let height = b.constant(1.0);
            move_origin(b, own, coordinate, Some(height), false);
        }
        for &(own, InstanceId { index, base, .. }) in &pass.instances {
            let operands = [index, base].map(|input| b.load(input));
            let id = b.math(Op::Sub, &operands);
            b.store(own, id);
        }
    },
    outputs: |_, _| ());

fn move_origin<To: Target>(
    b: &mut Builder<To>,
    to: Var,
    from: Var,
    height: Option<Value>,
    whole: bool,
) {
    let coordinate = b.load(from);
    let mut lanes = b.split(coordinate);
    if let Some(height) = height {
        lanes[1] = b.math(Op::Sub, &[height, lanes[1]]);
    }
    if whole {
        let half = b.constant(0.5);
        lanes[..2].iter_mut().for_each(|lane| *lane = b.math(Op::Sub, &[*lane, half]));
    }
    let moved = b.vector(&lanes);
    b.store(to, moved);
}
