//! Inputs and outputs. Each built-in is a variable of its own, in no block.

use crate::internal::*;
use crate::opcodes;

variable!(Varying, |e, var, form| {
    if let Some(root) = e.block_member(var, form)? {
        return Ok(root);
    }
    let ty = match transform(form) {
        Some(matrix) => e.matrix(matrix),
        None => e.ty(form.ty)?,
    };
    let mut root = e.stage_variable(var, form.direction, ty, form.per_vertex, e.program.name(var));
    e.require_storage(root.class, form.ty);
    match form.port.link {
        Link::Location(location) => e.out.decorate(root.id, Mark::Location, &[location]),
        Link::BuiltIn(built_in) => {
            let code = opcodes::built_in(built_in, form.direction);
            e.out.decorate(root.id, Mark::BuiltIn, &[code as u32]);
            // Demoting changes it while the shader runs.
            let is_helper =
                built_in == BuiltIn::HelperInvocation && e.is_at_least(Version::CORE_DEMOTION);
            if is_helper || memory::is_volatile_input(e.program, var) {
                root.sharing.is_volatile = e.survey.vulkan_model;
                if !e.survey.vulkan_model {
                    e.out.decorate(root.id, Mark::Volatile, &[]);
                }
            }
            let has_core_layers = e.is_at_least(Version::CORE_LAYERS);
            capabilities(built_in, e.header.stage, has_core_layers)
                .iter()
                .for_each(|&needed| e.out.require(needed));
        }
    }
    for (mark, operand) in e.port_marks(form) {
        e.out.decorate(root.id, mark, operand.as_slice());
    }
    Ok(root)
});

variable!(Distances, |e, var, form| {
    let root = e.ty(form.ty).map(|ty| {
        e.stage_variable(var, form.direction, ty, form.per_vertex, e.program.name(var))
    })?;
    let (built_in, capability) = match form.kind {
        DistanceKind::Clip => (spirv::BuiltIn::ClipDistance, Capability::ClipDistance),
        DistanceKind::Cull => (spirv::BuiltIn::CullDistance, Capability::CullDistance),
    };
    e.out.require(capability);
    e.out.decorate(root.id, Mark::BuiltIn, &[built_in as u32]);
    Ok(root)
});

/// The matrix that SPIR-V has for a built-in that the IR has as an array of columns.
fn transform(varying: &Varying) -> Option<Matrix> {
    let is_matrix =
        matches!(varying.port.link, Link::BuiltIn(BuiltIn::ObjectToWorld | BuiltIn::WorldToObject));
    is_matrix.then_some(Matrix { scalar: Scalar::F32, columns: 4, rows: 3 })
}

/// What a built-in needs, beyond what its stage does.
fn capabilities(built_in: BuiltIn, stage: Stage, has_core_layers: bool) -> &'static [Capability] {
    use BuiltIn::*;
    use Capability as C;
    match (built_in, stage) {
        (PointSize, Stage::Geometry) => &[C::GeometryPointSize],
        (PointSize, Stage::TessControl | Stage::TessEvaluation) => &[C::TessellationPointSize],
        (BaseVertex | BaseInstance | DrawIndex, _) => &[C::DrawParameters],
        (SubgroupSize | SubgroupLocalInvocationId | NumSubgroups | SubgroupId, _) => {
            &[C::GroupNonUniform]
        }
        (SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask, _) => {
            &[C::GroupNonUniformBallot]
        }
        (ViewIndex, _) => &[C::MultiView],
        (PrimitiveId | Layer, Stage::Fragment) => &[C::Geometry],
        (Layer, Stage::Vertex | Stage::TessEvaluation) if has_core_layers => &[C::ShaderLayer],
        (ViewportIndex, Stage::Vertex | Stage::TessEvaluation) if has_core_layers => {
            &[C::ShaderViewportIndex, C::MultiViewport]
        }
        (Layer | ViewportIndex, Stage::Vertex | Stage::TessEvaluation) => {
            &[C::ShaderViewportIndexLayerEXT]
        }
        (ViewportIndex, Stage::Mesh) => &[],
        (ViewportIndex, _) => &[C::MultiViewport],
        (SampleId | SamplePosition, _) => &[C::SampleRateShading],
        (DeviceIndex, _) => &[C::DeviceGroup],
        (FragSize | FragInvocationCount, _) => &[C::FragmentDensityEXT],
        (FullyCovered, _) => &[C::FragmentFullyCoveredEXT],
        (FragStencilRef, _) => &[C::StencilExportEXT],
        (CullMask, _) => &[C::RayCullMaskKHR],
        (HitTriangleVertexPositions, _) => &[C::RayTracingPositionFetchKHR],
        (ShadingRate, _) => &[C::FragmentShadingRateKHR],
        (BaryCoord | BaryCoordNoPersp, _) => &[C::FragmentBarycentricKHR],
        _ => &[],
    }
}

impl Emitter<'_> {
    /// The matrix that a place is declared as, if it is the whole of such a built-in.
    pub(crate) fn built_in_matrix(&self, chain: &crate::places::Chain) -> Option<Matrix> {
        transform(self.program.variable_as(chain.root.var.filter(|_| chain.indices.is_empty())?)?)
    }

    pub(crate) fn stage_variable(
        &mut self,
        var: Var,
        direction: Direction,
        ty: Id,
        per_vertex: bool,
        name: &str,
    ) -> Root {
        let class =
            if direction == Direction::In { StorageClass::Input } else { StorageClass::Output };
        let root = self.named_variable(var, class, ty, name);
        if per_vertex && self.header.stage == Stage::Fragment {
            self.out.require(Capability::FragmentBarycentricKHR);
            self.out.decorate(root.id, Mark::PerVertexKHR, &[]);
        }
        root
    }

    /// The decorations that a port has, and those that Vulkan demands of it.
    pub(crate) fn port_marks(&mut self, varying: &Varying) -> Vec<(Mark, Option<u32>)> {
        let (p, end) = (self.program, (self.header.stage, varying.direction));
        // An HLSL struct may serve several stages, and bring modes that Vulkan forbids here.
        let interpolates =
            !matches!(end, (Stage::Vertex, Direction::In) | (Stage::Fragment, Direction::Out));
        let one = p.innermost(varying.ty);
        let needs_flat = p
            .matrix(one)
            .map(Matrix::column)
            .or(p.numeric(one))
            .is_some_and(|of| of.scalar.is_integer() || of.scalar == Scalar::F64);
        let is_level = matches!(
            varying.port.link,
            Link::BuiltIn(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner)
        );
        let demanded = [
            (needs_flat && end == (Stage::Fragment, Direction::In) && !varying.per_vertex)
                .then_some(&Decoration::Flat),
            is_level.then_some(&Decoration::Patch),
        ];
        let all = varying.port.decorations.iter().chain(demanded.into_iter().flatten());
        let marks = all.clone().filter_map(|decoration| match *decoration {
            Decoration::PerPrimitive => Some((Mark::PerPrimitiveEXT, None)),
            Decoration::Relaxed => Some((Mark::RelaxedPrecision, None)),
            Decoration::Captured(..) => None,
            Decoration::Flat => interpolates.then_some((Mark::Flat, None)),
            Decoration::NoPerspective => interpolates.then_some((Mark::NoPerspective, None)),
            Decoration::Centroid => interpolates.then_some((Mark::Centroid, None)),
            Decoration::Sample => interpolates.then_some((Mark::Sample, None)),
            Decoration::Patch => Some((Mark::Patch, None)),
            Decoration::Invariant => Some((Mark::Invariant, None)),
            Decoration::Component(first) => Some((Mark::Component, Some(first))),
            Decoration::Index(source) => Some((Mark::Index, Some(source))),
            Decoration::Stream(stream) => Some((Mark::Stream, Some(stream))),
            Decoration::Semantic(_)
            | Decoration::Spelling(_)
            | Decoration::Aligned
            | Decoration::MinPrecision(_)
            | Decoration::Member(..) => None,
        });
        let mut marks: Vec<_> = marks.collect();
        for decoration in all {
            if let Decoration::Captured(buffer, stride, offset) = *decoration {
                self.out.require(Capability::TransformFeedback);
                marks.extend([
                    (Mark::XfbBuffer, Some(buffer)),
                    (Mark::XfbStride, Some(stride)),
                    (Mark::Offset, Some(offset)),
                ]);
            } else if *decoration == Decoration::PerPrimitive {
                self.out.require(Capability::MeshShadingEXT);
            }
        }
        marks.sort_by_key(|&(mark, _)| mark);
        marks.dedup_by_key(|&mut (mark, _)| mark);
        if marks.contains(&(Mark::Flat, None)) {
            marks.retain(|&(mark, _)| mark != Mark::NoPerspective);
        }
        if marks.contains(&(Mark::Sample, None)) {
            self.out.require(Capability::SampleRateShading);
        }
        marks
    }
}
