use crate::internal::*;

/// Gives each output a local to stand for it, and copies that out when the outputs are handed on.
///
/// ```text
/// colour = a;  if (c) colour *= 2;    =>    t = a;  if (c) t *= 2;  colour = t;
/// ```
///
/// An output register can be neither read nor indexed. The outputs of tessellation control are
/// memory that invocations share, and stay as they are.
#[derive(Default)]
pub struct ShadowOutputs {
    /// Each output, after its shadow.
    pairs: Vec<(Var, Var)>,
}

needs!(pub Target: Core { Local, ElementOf, Varying, PackedDistances, EmitVertex });
runs_after!(ShadowOutputs: Call, Return, Matrix, Distances, Signature);

impl nanopass::Removes<OutputRead> for ShadowOutputs {}

impl<To: Target> Pass<To> for ShadowOutputs {
    const IS_ON_DEMAND: bool = true;

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        let results = b.splice(self, body);
        if b.stage() != Stage::Geometry {
            self.hand_on(b, 0);
        }
        results
    }
}

impl<To: Target> Rule<Varying, To> for ShadowOutputs {
    fn lower(&mut self, varying: Varying, b: &mut Lowering<Self, To>) -> Var {
        let (direction, variable) = (varying.direction, b.emit(varying));
        self.shadow(b, direction, variable)
    }
}

impl<To: Target> Rule<PackedDistances, To> for ShadowOutputs {
    fn lower(&mut self, distances: PackedDistances, b: &mut Lowering<Self, To>) -> Var {
        let (direction, variable) = (distances.direction, b.emit(distances));
        self.shadow(b, direction, variable)
    }
}

impl<To: Target> Rule<EmitVertex, To> for ShadowOutputs {
    fn lower(&mut self, emit: EmitVertex, b: &mut Lowering<Self, To>) {
        self.hand_on(b, emit.stream.unwrap_or(0));
        b.emit(emit);
    }
}

impl ShadowOutputs {
    /// Whether a program has any outputs.
    pub fn is_wanted(p: &dyn Program) -> bool {
        p.globals().iter().any(|&var| memory::direction(p, var) == Some(Direction::Out))
    }

    fn shadow<To: Target>(&mut self, b: &mut Builder<To>, direction: Direction, var: Var) -> Var {
        if direction == Direction::In || b.is_shared(var) {
            return var;
        }
        let shadow = b.emit(Local { ty: b.type_at(var) });
        self.pairs.push((shadow, var));
        shadow
    }

    fn hand_on<To: Target>(&self, b: &mut Builder<To>, stream: u32) {
        for &(shadow, output) in &self.pairs {
            if b.variable_as::<Varying>(output).map_or(0, |of| of.port.stream()) == stream {
                copy(b, shadow.into(), output.into());
            }
        }
    }
}

fn copy<To: Target>(b: &mut Builder<To>, from: Place, to: Place) {
    let Some(count) = b.array(b.type_at(from)).and_then(|(_, length)| length.count()) else {
        let value = b.load(from);
        return b.store(to, value);
    };
    for index in 0..count {
        let [from, to] = [from, to].map(|array| b.expect_nth(array, index));
        copy(b, from, to);
    }
}
