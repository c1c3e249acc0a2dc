//! The passes that remove what only OpenGL has.

/// Lets a pass add code where the inputs come in, and wherever the outputs are handed on.
macro_rules! at_the_edges {
    ($pass:ty: $target:path, inputs: |$reader:pat_param, $rb:pat_param| $inputs:expr, outputs: |$writer:pat_param, $wb:pat_param| $outputs:expr) => {
        impl $pass {
            fn hand_on<To: $target>(&self, b: &mut Builder<To>) {
                let ($writer, $wb) = (self, b);
                $outputs
            }
        }

        impl<To: $target> Pass<To> for $pass {
            const IS_ON_DEMAND: bool = true;

            fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
                if b.is_in_entry() {
                    let ($reader, $rb) = (&*self, &mut **b);
                    $inputs
                }
                let results = b.splice(self, body);
                if super::ends_the_shader(b) {
                    self.hand_on(b);
                }
                results
            }
        }

        impl<To: $target + Has<Return>> Rule<Return, To> for $pass {
            fn lower(&mut self, form: Return, b: &mut Lowering<Self, To>) {
                if super::ends_the_shader(b) {
                    self.hand_on(b);
                }
                b.emit(form);
            }
        }

        impl<To: $target + Has<EmitVertex>> Rule<EmitVertex, To> for $pass {
            fn lower(&mut self, form: EmitVertex, b: &mut Lowering<Self, To>) {
                self.hand_on(b);
                b.emit(form);
            }
        }
    };
}

mod apply_clip_planes;
mod convert_clip_space;
mod convert_inputs;
mod expand_colors;
mod flatten_descriptors;
mod gather;

pub use apply_clip_planes::ApplyClipPlanes;
pub use convert_clip_space::ConvertClipSpace;
pub use convert_inputs::ConvertInputs;
pub use expand_colors::ExpandColors;
pub use flatten_descriptors::FlattenDescriptors;
pub use gather::{GatherCounters, GatherUniforms};

use nanoshade_ir::prelude::*;

/// Whether leaving the current function hands the outputs on.
fn ends_the_shader<P: Pass<To>, To: Core>(b: &mut Lowering<P, To>) -> bool {
    b.is_in_entry() && b.stage() != Stage::Geometry
}

/// A private variable in place of one that stands in for others. `noted` remembers the pair.
fn privately<F, To: Core + Has<Private>>(
    b: &mut Builder<To>,
    ty: TypeId,
    form: F,
    noted: &mut Vec<(Var, F)>,
) -> Var {
    let variable = b.emit(Private { ty });
    noted.push((variable, form));
    variable
}
