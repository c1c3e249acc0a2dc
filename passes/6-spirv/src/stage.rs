//! The entry point, and the forms that deal with the stage.

use crate::internal::*;
use crate::opcodes;
use crate::writer::string;
use spirv::ExecutionMode;

instruction!(Derivative, |e, &Derivative { axis, value, grain }| {
    if grain.is_some() {
        e.out.require(Capability::DerivativeControl);
    }
    e.apply(opcodes::derivative(axis, grain), &[value], &[])
});

instruction!(Interpolate, |e, form| {
    let chain = e.chain(form.place)?;
    if chain.root.class != StorageClass::Input {
        return Err(e.error("only an input can be interpolated"));
    }
    e.out.require(Capability::InterpolationFunction);
    let lane = form.lane.map(|lane| e.lane(&chain, lane)).transpose()?;
    let (pointer, ty) = e.pointer(&chain, lane)?;
    let (op, operands): (_, &[Id]) = match form.position {
        Position::Centroid => (Glsl::InterpolateAtCentroid, &[pointer]),
        Position::Sample(sample) => (Glsl::InterpolateAtSample, &[pointer, e.id(sample)?]),
        Position::Offset(offset) => (Glsl::InterpolateAtOffset, &[pointer, e.id(offset)?]),
    };
    Ok(e.out.extended(op, ty, operands))
});

instruction!(EmitVertex, |e, form| {
    e.on_stream(form.stream, Code::EmitVertex, Code::EmitStreamVertex);
    Ok(())
});

instruction!(EndPrimitive, |e, form| {
    e.on_stream(form.stream, Code::EndPrimitive, Code::EndStreamPrimitive);
    Ok(())
});

/// Whether a geometry shader has a stream besides the first.
pub(crate) fn has_streams(p: &dyn nanopass::Program) -> bool {
    if p.stage() != Stage::Geometry {
        return false;
    }
    let varyings = p.globals().iter().filter_map(|&var| p.variable_as::<Varying>(var));
    let mut said = varyings.flat_map(|varying| &varying.port.decorations);
    let mut found = said.any(|said| matches!(said, Decoration::Stream(_)));
    p.walk(p.function(p.entry()).body, &mut |inst| {
        found |= matches!(p.op(inst).to(), Some(EmitVertex { stream: Some(_) }))
            || matches!(p.op(inst).to(), Some(EndPrimitive { stream: Some(_) }));
    });
    found
}

impl Emitter<'_> {
    /// The `plain` instruction is only for a shader with one stream.
    fn on_stream(&mut self, stream: Option<u32>, plain: Code, numbered: Code) {
        if self.has_streams {
            let stream = self.uint(stream.unwrap_or(0));
            self.out.effect(numbered, &[stream]);
        } else {
            self.out.effect(plain, &[]);
        }
    }

    pub(crate) fn entry_point(&mut self, function: Id) -> Result<()> {
        let (model, capability) = opcodes::model(self.header.stage);
        let is_older = capability == Capability::RayTracingKHR && self.survey.has_nv_rays;
        self.out.require(if is_older { Capability::RayTracingNV } else { capability });
        if self.has_streams {
            self.out.require(Capability::GeometryStreams);
        }
        self.out.name(function, &self.options.entry);
        let mut rest = string(&self.options.entry);
        rest.extend(&self.interface);
        self.out.entries.push(Code::EntryPoint, &[model as u32, function], &rest);

        let mut modes = Vec::new();
        for mode in &self.header.modes {
            let operands = match mode {
                Mode::LocalSize(..) => self.header.local_size().to_vec(),
                Mode::OutputVertices(count)
                | Mode::OutputPrimitives(count)
                | Mode::Invocations(count) => vec![*count],
                _ => Vec::new(),
            };
            self.require_mode(mode);
            modes.push((opcodes::mode(mode), operands));
        }
        match self.header.stage {
            Stage::Fragment if self.options.opengl => {
                modes.push((ExecutionMode::OriginLowerLeft, Vec::new()))
            }
            Stage::Fragment => modes.push((ExecutionMode::OriginUpperLeft, Vec::new())),
            Stage::Geometry => modes.push((ExecutionMode::Invocations, vec![1])),
            stage if stage.has_workgroups() => modes.push((ExecutionMode::LocalSize, vec![1; 3])),
            _ => {}
        }
        modes.extend(self.implied_modes.iter().map(|&mode| (mode, Vec::new())));
        // The sort is stable, so what the shader says wins over a default.
        modes.sort_by_key(|&(mode, _)| mode);
        modes.dedup_by_key(|&mut (mode, _)| mode);
        for (mode, operands) in modes {
            self.out.modes.push(Code::ExecutionMode, &[function, mode as u32], &operands);
        }
        self.requirements(function)?;
        self.specialized_size()
    }

    fn require_mode(&mut self, mode: &Mode) {
        use {Capability::*, Mode::*};
        self.out.require(match mode {
            PixelInterlockOrderedEXT | PixelInterlockUnorderedEXT => {
                FragmentShaderPixelInterlockEXT
            }
            SampleInterlockOrderedEXT | SampleInterlockUnorderedEXT => {
                FragmentShaderSampleInterlockEXT
            }
            ShadingRateInterlockOrderedEXT | ShadingRateInterlockUnorderedEXT => {
                FragmentShaderShadingRateInterlockEXT
            }
            PostDepthCoverage => SampleMaskPostDepthCoverage,
            QuadDerivatives | RequireFullQuads => QuadControlKHR,
            Xfb => TransformFeedback,
            MaximallyReconverges => return self.out.extend("SPV_KHR_maximal_reconvergence"),
            SubgroupUniformControlFlow => {
                return self.out.extend("SPV_KHR_subgroup_uniform_control_flow");
            }
            _ => return,
        });
    }

    /// The `WorkgroupSize` built-in, which overrides `LocalSize`, if a size can be specialised.
    fn specialized_size(&mut self) -> Result<()> {
        let sizes = self.header.modes.iter().find_map(|mode| match mode {
            Mode::LocalSize(x, y, z) => Some([x, y, z]),
            _ => None,
        });
        let is_specialized = |size: &&Length| matches!(size, Length::Specialized(_));
        let Some(sizes) = sizes.filter(|sizes| sizes.iter().any(is_specialized)) else {
            return Ok(());
        };
        let one = Spec::Literal(Literal::U32(1));
        let sizes = sizes.iter().map(|size| self.spec(size.spec().as_ref().unwrap_or(&one)));
        let sizes = sizes.collect::<Result<Ids>>()?;
        let ty = self.numeric(Scalar::U32.times(3));
        let id = self.out.constant(Code::SpecConstantComposite, ty, &sizes);
        self.out.decorate(id, spirv::Decoration::BuiltIn, &[spirv::BuiltIn::WorkgroupSize as u32]);
        Ok(())
    }
}
