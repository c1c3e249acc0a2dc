use super::privately;
use nanoshade_ir::prelude::*;

/// Writes out what OpenGL's fixed functions do with colours.
///
/// ```text
/// gl_FrontColor = c;    =>    front = clamp(c, 0.0, 1.0);
/// gl_Color              =>    gl_FrontFacing ? front : back
/// gl_FragColor = c;     =>    target0 = c;  target1 = c;
/// ```
#[derive(Default)]
pub struct ExpandColors {
    clamped: Vec<(Var, ClampedColor)>,
    facing: Vec<(Var, FacingColor)>,
    broadcast: Vec<(Var, FragColor)>,
}

needs!(pub Target: Core { Private });

impl<To: Target> Rule<ClampedColor, To> for ExpandColors {
    fn lower(&mut self, form: ClampedColor, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.clamped)
    }
}

impl<To: Target> Rule<FacingColor, To> for ExpandColors {
    fn lower(&mut self, form: FacingColor, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.facing)
    }
}

impl<To: Target> Rule<FragColor, To> for ExpandColors {
    fn lower(&mut self, form: FragColor, b: &mut Lowering<Self, To>) -> Var {
        privately(b, form.ty, form, &mut self.broadcast)
    }
}

at_the_edges!(ExpandColors: Target,
inputs: |pass, b| {
    for &(own, FacingColor { facing, front, back, .. }) in &pass.facing {
        let [facing, front, back] = [facing, front, back].map(|input| b.load(input));
        let color = b.select(facing, front, back);
        b.store(own, color);
    }
},
outputs: |pass, b| {
    for &(own, ClampedColor { output, .. }) in &pass.clamped {
        let color = b.load(own);
        let clamped = b.math(Op::Saturate, &[color]);
        b.store(output, clamped);
    }
    for (own, FragColor { outputs, .. }) in &pass.broadcast {
        let color = b.load(*own);
        outputs.iter().for_each(|&output| b.store(output, color));
    }
});
