//! The methods of textures.

use crate::internal::*;

/// Targets take only a constant offset. `Load` adds any other to its coordinate, and that of a
/// sample must become a constant when loops are unrolled.
enum Offset {
    Constant(Option<Value>),
    Computed(Value),
}

fn floats(lanes: u8) -> Type {
    Type::vector(F32, lanes)
}

impl Checker<'_> {
    pub(super) fn texture_method(
        &mut self,
        site: &mut Site,
        object: Term,
        of: Image,
        lanes: u8,
    ) -> Checked<Term> {
        self.allow_texels(lanes, site.span)?;
        let can_gather = of.has_levels() && matches!(of.dimension, Dimension::D2 | Dimension::Cube);
        match site.name {
            "SubpassLoad" => self.subpass_load(site, object),
            _ if of.dimension == Dimension::Subpass => self.no_method(site, object),
            "Load" if of.dimension != Dimension::Cube => self.load(site, object, of, lanes),
            "GetDimensions" => self.dimensions(site, object, of),
            "Sample" | "SampleBias" | "SampleLevel" | "SampleGrad" | "SampleCmp"
            | "SampleCmpLevel" | "SampleCmpLevelZero" | "SampleCmpBias" | "SampleCmpGrad"
                if of.has_levels() =>
            {
                self.sample(site, object, of, lanes)
            }
            "Gather" | "GatherRed" | "GatherCmp" | "GatherCmpRed" if can_gather => {
                self.gather(site, object, of, 0)
            }
            "GatherCmpGreen" | "GatherCmpBlue" | "GatherCmpAlpha" if !self.is_dxbc() => {
                fail!(self, site.span, "`{}` is not supported: Vulkan compares only red", site.name)
            }
            "GetSamplePosition" if of.multisampled => {
                let (image, index) = (self.image(object)?, self.argument(site, U32)?);
                let count = self.b.emit(Measure { extent: Extent::Samples, image, lod: None });
                self.sample_position(count, index, site.span)
            }
            "GatherGreen" | "GatherCmpGreen" if can_gather => self.gather(site, object, of, 1),
            "GatherBlue" | "GatherCmpBlue" if can_gather => self.gather(site, object, of, 2),
            "GatherAlpha" | "GatherCmpAlpha" if can_gather => self.gather(site, object, of, 3),
            "CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped" if of.has_levels() => {
                let (texture, coordinate) =
                    (self.with_sampler(site, object)?, self.argument(site, floats(of.axes()))?);
                if !self.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
                    return Ok(self.undefined(F32.into(), site.span));
                }
                let both = self.b.emit(QueryLod { texture, coordinate });
                Ok(Term::value(
                    F32,
                    self.b.extract(both, site.name.ends_with("Unclamped").into()),
                    site.span,
                ))
            }
            _ => self.no_method(site, object),
        }
    }

    /// The texture, with the sampler that is the first argument.
    fn with_sampler(&mut self, site: &mut Site, object: Term) -> Checked<Value> {
        let is_any_sampler = site.name.starts_with("Calculate")
            && !self.is_fxc()
            && site
                .peek()
                .is_some_and(|term| matches!(term.ty, Type::Sampler { compares: true, .. }));
        let (image, sampler) = (
            self.image(object)?,
            self.sampler_argument(site, site.name.contains("Cmp") || is_any_sampler, None)?,
        );
        Ok(self.b.emit(Combine { image, sampler }))
    }

    fn optional_offset(&mut self, site: &mut Site, of: Image) -> Checked<Offset> {
        if site.remaining() == 0
            || of.storage.is_some()
            || matches!(of.dimension, Dimension::Cube | Dimension::Buffer)
        {
            return Ok(Offset::Constant(None));
        }
        let span = site.peek().map_or(site.span, |term| term.span);
        let value = self.argument(site, Type::vector(I32, of.axes()))?;
        let Some(lanes) = self.known_lanes(value).into_iter().collect::<Option<List<_>>>() else {
            // fxc asks for a constant only after it has inlined calls and unrolled loops.
            let is_entry =
                |index: usize| self.unit[self.functions[index].syntax.name] == self.options.entry;
            let may_settle = self.body.loops > 0 || !self.body.function.is_none_or(is_entry);
            require!(self, may_settle, span, "a texel's offset must be a constant");
            return Ok(Offset::Computed(value));
        };
        self.for_fxc(
            lanes.iter().all(|lane| matches!(lane, Literal::I32(-8..8))),
            span,
            "a texel's offset is from -8 to 7",
        )?;
        let lanes: Values = lanes.into_iter().map(|lane| self.b.constant(lane)).collect();
        Ok(Offset::Constant(Some(self.b.vector(&lanes))))
    }

    /// A coordinate moved along its axes. The layer stays.
    fn moved(&mut self, of: Image, coordinate: Value, by: Value) -> Value {
        let axes = self.first_lanes(coordinate, of.axes());
        let mut lanes = vec![self.b.math(Op::Add, &[axes, by])];
        lanes.extend(of.arrayed.then(|| self.b.extract(coordinate, of.axes().into())));
        self.b.vector(&lanes)
    }

    pub(super) fn target_samples(&mut self, site: &Site) -> Checked<Value> {
        if !self.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
            return Ok(self.b.constant(1u32));
        }
        let call =
            DriverCall { op: DriverOp::TargetSamples, operands: Box::default(), payload: None };
        self.b.emit(call).first().copied().ok_or(Reported)
    }

    /// Where a sample is in Direct3D's standard pattern of `count`. One that is not in it is at the centre.
    pub(super) fn sample_position(
        &mut self,
        count: Value,
        index: Value,
        span: Span,
    ) -> Checked<Term> {
        #[rustfmt::skip]
const SIXTEENTHS: [[i8; 2]; 32] = [
    [0, 0], [0, 0], [4, 4], [-4, -4], [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];
        let position = |pair: &[i8; 2]| {
            let lanes = pair.map(|lane| self.b.constant(f32::from(lane) / 16.0));
            self.b.vector(&lanes)
        };
        let positions = SIXTEENTHS.iter().map(position).collect();
        let ty = self.array_of(floats(2), Length::Fixed(32), span)?;
        let (value, count, zero) =
            (self.assemble(ty, positions), self.b.convert(U32, count), self.b.constant(0u32));
        // The pattern of `count` samples starts at that index.
        let count = self.b.math_with(Op::And, count, 31);
        let (is_inside, at) =
            (self.b.math(Op::Lt, &[index, count]), self.b.math(Op::Add, &[count, index]));
        let index = self.b.select(is_inside, at, zero);
        Ok(Term::value(floats(2), self.b.emit(Subscript { value, index }), span))
    }

    /// Takes the status of a tiled resource, if that comes next. It is for the reads that gave `texels`.
    pub(super) fn optional_status(&mut self, site: &mut Site, texels: &[Value]) -> Checked {
        if site.remaining() == 0 {
            return Ok(());
        }
        // It means nothing but to that function, and asking for it takes a feature of the device.
        if self.unit.symbols.get("CheckAccessFullyMapped").is_none() {
            let zero = self.b.constant(0u32);
            return self.output_argument(site, zero);
        }
        let codes: Values = texels.iter().map(|&texel| self.b.emit(Residency { texel })).collect();
        let worst = codes.into_iter().reduce(|one, other| {
            let is_resident = self.b.emit(DriverCall {
                op: DriverOp::AreResident,
                operands: [one].into(),
                payload: None,
            });
            is_resident.first().map_or(one, |&is_resident| self.b.select(is_resident, other, one))
        });
        worst
            .map_or_else(|| fail!(self, site.span, "this read has no status"), Ok)
            .and_then(|code| self.output_argument(site, code))
    }

    fn sample(&mut self, site: &mut Site, object: Term, of: Image, lanes: u8) -> Checked<Term> {
        let name = site.name;
        let mut sample = Sample::new(
            self.with_sampler(site, object)?,
            self.argument(site, floats(of.sample_lanes()))?,
        );
        sample.compare = self.argument_if(name.contains("Cmp"), site, F32)?;
        sample.bias = self.argument_if(name.ends_with("Bias"), site, F32)?;
        sample.lod = self.argument_if(name.ends_with("Level"), site, F32)?;
        sample.lod = sample.lod.or_else(|| name.ends_with("Zero").then(|| self.b.constant(0.0)));
        sample.dx = self.argument_if(name.ends_with("Grad"), site, floats(of.axes()))?;
        sample.dy = self.argument_if(name.ends_with("Grad"), site, floats(of.axes()))?;
        sample.offset = match self.optional_offset(site, of)? {
            Offset::Constant(offset) => offset,
            Offset::Computed(offset) => Some(offset),
        };
        sample.min_lod =
            self.argument_if(sample.lod.is_none() && site.remaining() > 0, site, F32)?;
        require!(
            self,
            (sample.compare.is_none() && !self.is_fxc()) || of.scalar == F32,
            site.span,
            "`{name}` needs a texture of floats"
        );
        let lanes = if sample.compare.is_some() { 1 } else { lanes };
        if sample.is_implicit() && !self.is_in_stage(&[Stage::Fragment], name, site.span)? {
            (site.remaining() > 0).then(|| self.next_argument(site));
            return Ok(self.undefined(Type::vector(of.scalar, lanes), site.span));
        }
        let texel = self.b.emit(sample);
        self.optional_status(site, &[texel])?;
        Ok(self.texel_term(texel, lanes, site.span))
    }

    fn gather(&mut self, site: &mut Site, object: Term, of: Image, component: u8) -> Checked<Term> {
        let (texture, coordinate) =
            (self.with_sampler(site, object)?, self.argument(site, floats(of.sample_lanes()))?);
        let compare = self.argument_if(site.name.contains("Cmp"), site, F32)?;
        let count = match site.remaining() {
            _ if of.dimension == Dimension::Cube => 0,
            4.. => 4,
            given => given.min(1),
        };
        let offsets = self.all(0..count, |this, _| this.argument(site, Type::vector(I32, 2)))?;
        let mut at = |offset| {
            self.b.emit(Gather {
                texture,
                coordinate,
                component,
                compare,
                offset,
                offsets: Box::default(),
            })
        };
        // Four offsets need not be constants here, so each has a gather of its own.
        let gathers: Values =
            (0..count.max(1)).map(|corner| at(offsets.get(corner).copied())).collect();
        self.optional_status(site, &gathers)?;
        let corners: Values = gathers
            .iter()
            .zip(0..)
            .map(|(&all, corner)| if count == 4 { self.b.extract(all, corner) } else { all })
            .collect();
        let texels = self.b.vector(&corners);
        Ok(self.numeric_term(texels, site.span))
    }

    fn load(&mut self, site: &mut Site, object: Term, of: Image, lanes: u8) -> Checked<Term> {
        let (image, axes) = (self.image(object)?, of.texel_lanes());
        let location = self.argument(site, Type::vector(I32, axes + u8::from(of.has_levels())))?;
        let (coordinate, lod) = (
            self.first_lanes(location, axes),
            of.has_levels().then(|| self.b.extract(location, axes.into())),
        );
        let sample = self.argument_if(of.multisampled, site, I32)?;
        let (coordinate, offset) = match self.optional_offset(site, of)? {
            Offset::Constant(offset) => (coordinate, offset),
            Offset::Computed(offset) => (self.moved(of, coordinate, offset), None),
        };
        let texel = self.b.emit(Fetch { image, coordinate, lod, sample, offset });
        self.optional_status(site, &[texel])?;
        Ok(self.texel_term(texel, lanes, site.span))
    }

    /// `GetDimensions`: the sizes, between a level and the number of levels if there are more arguments.
    fn dimensions(&mut self, site: &mut Site, object: Term, of: Image) -> Checked<Term> {
        let (image, sizes) = (self.image(object)?, of.size_lanes());
        let has_level = of.has_levels() && site.remaining() > sizes.into();
        let lod = self
            .argument_if(has_level, site, U32)?
            .or_else(|| of.has_levels().then(|| self.b.constant(0)));
        let size = self.b.emit(Measure { extent: Extent::Size, image, lod });
        let mut outputs: Values =
            (0..sizes.into()).map(|lane| self.b.extract(size, lane)).collect();
        let last = [(has_level, Extent::Levels), (of.multisampled, Extent::Samples)]
            .into_iter()
            .find(|pair| pair.0);
        outputs.extend(last.map(|(_, extent)| self.b.emit(Measure { extent, image, lod: None })));
        outputs.into_iter().try_for_each(|output| self.output_argument(site, output))?;
        Ok(Term::void(site.span))
    }
}
