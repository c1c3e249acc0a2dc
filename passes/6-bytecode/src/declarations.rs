//! What a shader may declare for Vulkan, and no profile of Direct3D can say.

use nanoshade_ir::prelude::*;

/// Refuses the stages, modes and heaps that only Vulkan has. Its instructions are gone by type.
pub fn refuse_vulkan_declarations(p: &dyn Program) -> nanopass::Result<()> {
    let (header, start) = (p.shader_header(), p.function(p.entry()).span);
    let is_heap = |&&var: &&Var| {
        qualifiers_of(p, var)
            .is_some_and(|all| all.iter().any(|said| matches!(said, Qualifier::Heap(_))))
    };
    let is_foreign = |mode: &&Mode| {
        use Mode::*;
        let is_interlock = mode.is_interlock() && **mode != PixelInterlockOrderedEXT;
        is_interlock || matches!(mode, PostDepthCoverage | QuadDerivatives | RequireFullQuads | Xfb)
    };
    let (span, what) =
        if matches!(header.stage, Stage::Task | Stage::Mesh) || header.stage.is_ray_tracing() {
            (start, format!("a {} shader", header.stage))
        } else if let Some(mode) = header.modes.iter().find(is_foreign) {
            (start, format!("the mode `{mode:?}`"))
        } else if !header.requirements.is_empty() {
            (start, "a requirement of SPIR-V".into())
        } else if let Some(&var) = p.globals().iter().find(is_heap) {
            (p.declared_at(var), "a descriptor heap".into())
        } else {
            return Ok(());
        };
    Err(Diagnostic::error(span, format!("{what} is not supported on Direct3D")))
}
