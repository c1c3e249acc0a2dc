//! The ladder of IRs. Each says what can no longer be written.

use crate::*;
use nanopass::ir;

ir! {
    /// A shader for Vulkan: typed, with names resolved, and with all the languages' sugar.
    pub Source for Header,
    forms + {
        Constant, Specialized, Math, Select, Convert, Bitcast, NonUniform,
        Construct, Extract, Swizzle, ExtractLane, MakeStruct, ExtractField,
        Product, OuterProduct, Transpose, Determinant, Inverse, PerColumn,
        Coerce, Compose, Diagonal, Conditional, ShortCircuit, Update, Subscript, Equal,
        ElementOf, FieldOf, MemberOf, LaneOf, SwizzleOf, Subarray, ViewOf,
        Load, Store, Forget, Decode, Encode, Atomic, ArrayLength,
        If, For, DoWhile, Switch, Break, Continue, Return, Call, CallWithOutputs,
        Combine, ImageOf, Sample, Gather, QueryLod, Fetch, WriteTexel, TexelAtomic, Measure,
        Discard, Derivative, Interpolate, Barrier, EmitVertex, EndPrimitive,
        Subgroup, Scan, SubgroupBarrier,
    },
    types + {
        Numeric, Matrix, Array, Struct, Record, Sequence, StoredMatrix, Descriptors,
        Image, Sampler, SampledImage,
    },
    variables + { Local, Private, Shared, Buffer, Resource, Varying, Distances, Signature },
}

// What only OpenGL has. These rungs are above `Source`, so each is declared from the one below it.

ir! {
    /// No atomic counters.
    pub NoCounters: Source, types + { NestedDescriptors }
}
ir! {
    /// No uniforms outside a block.
    pub NoLooseUniforms: NoCounters, variables + { Counter }
}
ir! {
    /// No inputs but Vulkan's.
    pub VulkanInputs: NoLooseUniforms, variables + { Uniform }
}
ir! {
    /// No fixed-function colours, and no `gl_FragColor`.
    pub PlainColors: VulkanInputs, variables + { WindowCoord, SpriteCoord, InstanceId }
}
ir! {
    /// Positions and point sizes as Vulkan's rasteriser takes them.
    pub VulkanClipSpace: PlainColors, variables + { FragColor, ClampedColor, FacingColor }
}
ir! {
    /// No clip planes: every distance clips.
    pub NoClipPlanes: VulkanClipSpace, variables + { ClipPosition, FixedPointSize }
}
ir! {
    /// What both front ends write: `Source`, with what only OpenGL has.
    pub OpenGl: NoClipPlanes, variables + { ClipVertex, MaskedDistances }
}

// Desugaring.

ir! {
    /// No `out` or `inout` arguments.
    pub NoOutputArguments: Source, forms - { CallWithOutputs }
}
ir! {
    /// No compound assignment, `++` or `--`.
    pub NoUpdates: NoOutputArguments, forms - { Update }
}
ir! {
    /// No `&&`, `||` or `?:`.
    pub NoShortCircuits: NoUpdates, forms - { ShortCircuit, Conditional }
}
ir! {
    /// One kind of loop.
    pub PlainLoops: NoShortCircuits, forms - { For, DoWhile } + { Loop }
}
ir! {
    /// No implicit conversions or casts between shapes.
    pub NoCoercions: PlainLoops, forms - { Coerce }
}
ir! {
    /// No constructors that flatten or convert their arguments.
    pub NoConstructors: NoCoercions, forms - { Compose, Diagonal }
}
ir! {
    /// No aggregates or bools copied whole to or from a buffer.
    pub NoBufferCopies: NoConstructors, forms - { Decode, Encode }
}
ir! {
    /// No comparisons of aggregates.
    pub NoEquality: NoBufferCopies, forms - { Equal }
}
ir! {
    /// No component-wise arithmetic on matrices.
    pub NoPerColumn: NoEquality, forms - { PerColumn }
}
ir! {
    /// No run-time index into an array or a matrix that is not in memory.
    pub NoSubscripts: NoPerColumn, forms - { Subscript }
}
ir! {
    /// No swizzle that is a place.
    pub NoSwizzledPlaces: NoSubscripts, forms - { SwizzleOf } + { LoadLanes, StoreLanes }
}

// One function, with a flat interface and no structs.

ir! {
    /// No early returns.
    pub NoReturns: NoSwizzledPlaces, forms - { Return }
}
ir! {
    /// No place that is seen as another type.
    pub NoViews: NoReturns, forms - { ViewOf }
}
ir! {
    /// No calls, and so no need for private globals.
    pub Inlined: NoViews, forms - { Call, Subarray }, variables - { Private }
}
ir! {
    /// No aggregates or semantics on the entry point.
    pub FlatInterface: Inlined, variables - { Signature }
}
ir! {
    /// No struct values.
    pub NoStructs: FlatInterface, forms - { MakeStruct, ExtractField, FieldOf }, types - { Struct }
}

// The rest of the `default` pipeline.

ir! {
    /// No place inside a vector.
    pub WholeVectors: NoStructs,
    forms - { LaneOf, LoadLanes, StoreLanes } + { Insert, InsertLane, LoadComponent, StoreComponent }
}
ir! {
    /// No loads or stores of plain locals. It still has jumps, matrices and deref chains.
    pub Ssa: WholeVectors,
    forms - { If, Loop, Switch, Break, Continue, Forget }
          + { IfPhi, LoopPhi, SwitchPhi, BreakWith, ContinueWith, Undef },
    variables - { Local } + { InMemory }
}

// The rest of the `lowered` pipeline.

ir! {
    /// No array values: an array is only ever accessed by element.
    pub NoArrayValues: NoStructs, types - { Array }
}
ir! {
    /// No matrix values or matrix arithmetic.
    pub NoMatrices: NoArrayValues,
    forms - { Product, OuterProduct, Transpose, Determinant, Inverse }, types - { Matrix }
}
ir! {
    /// No clip or cull distances as arrays of floats.
    pub PackedClip: NoMatrices, variables - { Distances } + { PackedDistances }
}
ir! {
    /// No place inside a vector.
    pub NoVectorIndexing: PackedClip,
    forms - { LaneOf, LoadLanes, StoreLanes } + { Insert, InsertLane, LoadComponent, StoreComponent }
}
ir! {
    /// No `switch`.
    pub NoSwitches: NoVectorIndexing, forms - { Switch }
}
ir! {
    /// No `continue`, and no exit from a loop but the one at its end.
    pub NoJumps: NoSwitches, forms - { Loop, Break, Continue } + { Until }
}
ir! {
    /// No loads or stores of plain locals.
    pub JumplessSsa: NoJumps,
    forms - { If, Until, Forget } + { IfPhi, UntilPhi, Undef }, variables - { Local } + { InMemory }
}
ir! {
    /// No deref chains: a place is a variable and an offset.
    pub Offsets: JumplessSsa,
    forms - { ElementOf, MemberOf } + { Offset, Slot }, types - { Record, StoredMatrix }
}
ir! {
    /// Distances as Vulkan has them, in arrays of floats again.
    pub VulkanOffsets: Offsets, variables - { PackedDistances } + { Distances }
}

// For targets with no flow control.

ir! {
    /// No loops.
    pub NoLoops: JumplessSsa, forms - { UntilPhi }
}
ir! {
    /// No branches: one straight line of instructions.
    pub Straight: NoLoops, forms - { IfPhi, Discard } + { DiscardIf }
}
