use nanoshade_ir::prelude::*;

/// Negates the `y` of each position that a vertex, evaluation or geometry shader hands on.
///
/// ```text
/// gl_Position = p;    =>    gl_Position = p;  gl_Position.y = -gl_Position.y;
/// ```
///
/// Vulkan's `y` points down, and that of OpenGL and Direct3D up. This changes what a shader means, so it
/// only runs if it is asked for. What the shader reads back is what it wrote. It needs returns lowered and
/// the interface flat, so that the entry point has one end and the position is a variable.
#[derive(Default)]
pub struct InvertY {
    position: Option<Var>,
}

needs!(pub Target: Core { Varying, EmitVertex });

impl InvertY {
    fn negate<To: Target>(&self, b: &mut Builder<To>) {
        let Some(variable) = self.position else { return };
        let position = b.load(variable);
        let mut lanes = b.split(position);
        lanes[1] = b.math(Op::Neg, &[lanes[1]]);
        let inverted = b.vector(&lanes);
        b.store(variable, inverted);
    }
}

impl<To: Target> Pass<To> for InvertY {
    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        let results = b.splice(self, body);
        if b.is_in_entry() && matches!(b.stage(), Stage::Vertex | Stage::TessEvaluation) {
            self.negate(b);
        }
        results
    }
}

impl<To: Target> Rule<Varying, To> for InvertY {
    fn lower(&mut self, form: Varying, b: &mut Lowering<Self, To>) -> Var {
        let is_position =
            (form.direction, form.port.link) == (Direction::Out, Link::BuiltIn(BuiltIn::Position));
        let variable = b.emit(form);
        self.position = self.position.or(is_position.then_some(variable));
        variable
    }
}

impl<To: Target> Rule<EmitVertex, To> for InvertY {
    fn lower(&mut self, form: EmitVertex, b: &mut Lowering<Self, To>) {
        self.negate(b);
        b.emit(form);
        // Outputs are now undefined, but drivers keep them and shaders count on that.
        self.negate(b);
    }
}
