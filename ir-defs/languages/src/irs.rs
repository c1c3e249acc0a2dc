//! The rungs above the shared ladder. Each is declared from the one below it.

use crate::*;
use nanopass::ir;
use nanoshade_ir::irs::{NoCounters, OpenGl};

ir! {
    /// Every input and output has its location. Buffers and storage images are still passed by handle.
    pub LinkedGlsl: OpenGl, forms + { HandleOf, Deref }, types + { Handle };

    /// Every resource has its binding.
    pub BoundGlsl: LinkedGlsl, variables + { Unplaced };

    /// What the GLSL front end writes.
    pub Glsl: BoundGlsl, variables + { Unbound };
}

ir! {
    /// A raw buffer is only accessed by the word. Buffers and storage images are still held by handle.
    pub WordAccesses: NoCounters,
    forms + { HandleOf, Deref, CounterOf }, types + { Handle }, variables + { CounterLink };

    /// No sampler brings a texture with it.
    pub PlainSamplers: WordAccesses, forms + { LoadRaw, StoreRaw };

    /// No uniforms outside a buffer.
    pub NoGlobalUniforms: PlainSamplers, forms + { WithTexture, SamplerOf, TextureOf }, types + { LegacySampler };

    /// The entry point's parameters are copied from and to the stage's variables by plain code.
    pub NoSemantics: NoGlobalUniforms, variables + { GlobalUniform };

    /// A hull shader is one function, as Vulkan has it.
    pub OnePhase: NoSemantics, forms + { Receive, Send };

    /// A method is a function whose first reference is its object.
    pub NoMethods: OnePhase, forms + { PatchConstants };

    /// Every input and output has its location.
    pub PlacedHlsl: NoMethods, forms + { ObjectOf };

    /// Every resource has its binding.
    pub BoundHlsl: PlacedHlsl, variables + { Unplaced };

    /// What the HLSL front end writes.
    pub Hlsl: BoundHlsl, variables + { Unbound };
}
