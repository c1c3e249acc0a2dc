use nanoshade_ir::prelude::*;
use nanoshade_language_ir::PatchConstants;

/// Has the first invocation of a hull shader go on to the patch, once all control points are made.
///
/// ```text
/// patch_constants { ... }    =>    barrier();  if (gl_InvocationID == 0) { ... }
/// ```
///
/// Direct3D runs one function for each control point and another for the patch. Vulkan has only the first.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct SequenceHullPhases;

needs!(pub Target: Core { Barrier, If });

impl<To: Target> Rule<PatchConstants, To> for SequenceHullPhases {
    fn lower(
        &mut self,
        PatchConstants { point, reads_points, body }: PatchConstants,
        b: &mut Lowering<Self, To>,
    ) {
        if reads_points {
            b.emit(Barrier { wait: true, ..Barrier::default() });
        }
        let body = b.lower_block(self, body);
        let is_first = b.math_with(Op::Eq, point, 0);
        b.when(is_first, body);
    }
}
