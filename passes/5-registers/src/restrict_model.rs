//! Refuses what a target lacks. An older shader model has an IR without the newer instructions.

use crate::internal::*;
use nanopass::Step;

/// Refuses what only Vulkan has, at its place and by the name of its feature.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseVulkanForms;

refuses! { RefuseVulkanForms:
    ScopedBarrier => "memory scopes and semantics are not supported on Direct3D";
    Pointee => "buffer references are not supported on Direct3D";
    ScalarAt, Repack => "numbers of 8, 16 and 64 bits, and atomics on floats, are not supported on Direct3D";
    IntegerDot => "integer dot products are not supported on Direct3D";
    Print => "debug messages are not supported on Direct3D";
    Intrinsic, ForeignType, ForeignVariable => "SPIR-V intrinsics are not supported on Direct3D";
    RayQuery, RayQueryState, Opaque, AccelerationStructure => "ray queries are not supported on Direct3D";
    Payload, PayloadStruct => "payloads are not supported on Direct3D";
    ZeroedShared => "a shared variable with an initialiser is not supported on Direct3D";
    CooperativeMatrix, CooperativeLoad, CooperativeStore, CooperativeMulAdd, CooperativeMath, CooperativeFrom,
    CooperativeLength, ComponentOf => "cooperative matrices are not supported on Direct3D";
}

/// Refuses the first scalar that does not have 32 bits. No register has one.
pub fn refuse_doubles<From: nanopass::Ir>() -> Step<From, NoDoubles> {
    Step::refusing("refuse_doubles", |scalar| match scalar {
        "F64" => "doubles need shader model 5".into(),
        _ => format!("`{}` is not supported on Direct3D", scalar.to_lowercase()),
    })
}

/// Refuses what shader model 5.1 adds, at its place.
pub fn refuse_model_51() -> Step<Sm51, Sm5> {
    Step::refusing("refuse_model51", |_| {
        "an array of resources needs a constant index before shader model 5.1".into()
    })
}

/// Refuses the first `bitcast`. In Direct3D 9 an integer is a float, and has no bits.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseBitcasts;

refuses! {
    RefuseBitcasts:
    Bitcast => "taking the bits of a number needs shader model 4";
}

/// Refuses what only shader model 5 has, at its place. A program with none of it is left as it is.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseModel5;

refuses! { RefuseModel5:
    Alu5 => "this operation on bits needs shader model 5";
    DoubleAlu => "doubles need shader model 5";
    AtomicWord => "atomics need shader model 5";
    TexelAtomic => "atomics need shader model 5";
    BufferSize => "the size of a buffer needs shader model 5";
    WriteTexel => "writable textures need shader model 5";
    Interpolate, Snapped => "interpolating an input again needs shader model 5";
    Residency => "the status of a tiled resource needs shader model 5";
}

/// Refuses what shader model 4.1 adds, at its place.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseModel41;

refuses! { RefuseModel41:
    Gather => "gathering texels needs shader model 4.1";
    QueryLod => "asking for the level of detail needs shader model 4.1";
    DeviceQuery => "asking for the samples of the render target needs shader model 4.1";
}

/// Refuses what only a vertex shader of Direct3D 9 has.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseVertexForms;

refuses! { RefuseVertexForms:
    VertexAlu => "only a vertex shader has this instruction";
}

/// Refuses what `vs_3_0` adds to `vs_2_0`, at its place.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseVs3;

refuses! { RefuseVs3:
    Test => "the profile can only repeat `for (i = 0; i < uniform; i++)`, and this loop has no provable bound to unroll it by";
    Sample => NO_VERTEX_TEXTURES;
}

/// Refuses what `ps_3_0` adds to `ps_2_0`, at its place.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefusePs3;

const NO_LOOPS: &str =
    "a pixel shader of model 2 has no loops, and this one has no provable bound to unroll it by";

refuses! { RefusePs3:
    If => NO_LOOPS;
    Until => NO_LOOPS;
    Test => NO_LOOPS;
    Exhausted => NO_LOOPS;
    Flag => "a pixel shader of model 2 has no branches";
    Derivative => "derivatives need ps_2_a, level 9.3 or shader model 3";
}

impl<To: Holds<Sample>> Rule<Sample, To> for RefusePs3 {
    fn lower(&mut self, sample: Sample, b: &mut Lowering<Self, To>) -> Value {
        let refusal = if sample.lod.is_some() { NO_LEVELS } else { NO_GRADIENTS };
        b.try_emit(sample).unwrap_or_else(|| b.refuse(refusal))
    }
}

const NO_LEVELS: &str = "a sample at a given level needs shader model 3";
const NO_GRADIENTS: &str = "a sample with gradients needs ps_2_a, level 9.3 or shader model 3";

/// Refuses what `ps_3_0` adds to `ps_2_a`, at its place.
#[derive(Default, Pass)]
pub struct RefuseFlowAndLevels;

impl nanopass::Removes<GivenLevel> for RefuseFlowAndLevels {}

refuses! { RefuseFlowAndLevels:
    If, Until, Test, Flag, Exhausted => NO_LOOPS;
}

impl<To: Has<Sample> + nanopass::Ir> Rule<Sample, To> for RefuseFlowAndLevels {
    fn lower(&mut self, sample: Sample, b: &mut Lowering<Self, To>) -> Value {
        if sample.lod.is_some() { b.refuse(NO_LEVELS) } else { b.emit(sample) }
    }
}

/// Refuses what `vs_3_0` adds to `vs_2_a`, at its place.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RefuseVertexTextures;

refuses! { RefuseVertexTextures:
    Sample => NO_VERTEX_TEXTURES;
}

const NO_VERTEX_TEXTURES: &str = "sampling a texture in a vertex shader needs shader model 3";
