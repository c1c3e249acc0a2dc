use super::privately;
use nanoshade_ir::prelude::*;

/// Moves each position from OpenGL's clip space to Vulkan's.
///
/// ```text
/// gl_Position = p;    =>    gl_Position = vec4(p.xy, (p.z + p.w) * 0.5, p.w);
/// ```
///
/// OpenGL keeps depths from `-w` to `w`, and Vulkan from 0. The shader works on a copy, so what it
/// reads back is what it wrote. A point size that OpenGL would take from its state becomes an
/// output, as Vulkan has no such state.
#[derive(Default)]
pub struct ConvertClipSpace {
    positions: Vec<(Var, ClipPosition)>,
    sizes: Vec<(Var, FixedPointSize)>,
}

needs!(pub Target: Core { Private });

impl<To: Target> Rule<ClipPosition, To> for ConvertClipSpace {
    fn lower(&mut self, form: ClipPosition, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.positions)
    }
}

impl<To: Target> Rule<FixedPointSize, To> for ConvertClipSpace {
    fn lower(&mut self, form: FixedPointSize, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.sizes)
    }
}

at_the_edges!(ConvertClipSpace: Target, inputs: |_, _| (), outputs: |pass, b| {
    for &(own, ClipPosition { output, .. }) in &pass.positions {
        let position = b.load(own);
        let mut lanes = b.split(position);
        let (sum, half) = (b.math(Op::Add, &lanes[2..]), b.constant(0.5));
        lanes[2] = b.math(Op::Mul, &[sum, half]);
        let converted = b.vector(&lanes);
        b.store(output, converted);
    }
    pass.sizes.iter().for_each(|(_, fixed)| b.set(fixed.output, fixed.size));
});
