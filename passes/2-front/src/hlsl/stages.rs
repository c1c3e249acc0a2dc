//! What an entry point's attributes and parameters ask of its stage.

use crate::internal::*;

/// The words for a geometry shader's input, with the vertices of each.
pub const PRIMITIVES: [(Word, u32, Mode); 5] = [
    (Word::Point, 1, Mode::InputPoints),
    (Word::Line, 2, Mode::InputLines),
    (Word::Triangle, 3, Mode::Triangles),
    (Word::LineAdj, 4, Mode::InputLinesAdjacency),
    (Word::TriangleAdj, 6, Mode::InputTrianglesAdjacency),
];

pub const DOMAINS: [(&str, Mode); 3] =
    [("tri", Mode::Triangles), ("quad", Mode::Quads), ("isoline", Mode::Isolines)];

pub const PATCH_LIMIT: u32 = 32;

/// The most components that one invocation of a geometry shader emits.
const EMITTED_LIMIT: u32 = 1024;

impl<'u> Checker<'u> {
    /// An attribute of a function. fxc reads those of its first declaration alone, and minds their case.
    pub(super) fn attribute_of(&self, function: usize, name: &str) -> Option<&'u ast::Attribute> {
        let Function { syntax, first, .. } = self.functions[function];
        let mut attributes =
            syntax.attributes.iter().filter(|_| !self.is_fxc()).chain(&first.attributes);
        attributes.find(|attribute| {
            let written = self.text(attribute.path.name);
            written == name || (!self.is_fxc() && written.eq_ignore_ascii_case(name))
        })
    }

    /// The arguments of an attribute that the stage needs.
    pub(super) fn needed_attribute<const N: usize>(
        &mut self,
        function: usize,
        name: &str,
    ) -> Checked<[ExprId; N]> {
        let Some(attribute) = self.attribute_of(function, name) else {
            return fail!(
                self,
                self.functions[function].syntax.name.span,
                "a {} shader needs the attribute `{name}`",
                self.stage
            );
        };
        self.unit[attribute.arguments]
            .try_into()
            .or_else(|_| fail!(self, attribute.span, "`{name}` takes {N} arguments"))
    }

    fn attribute_count(&mut self, expr: ExprId, name: &str) -> Checked<Spec> {
        if !self.is_fxc() {
            return self.symbolic_integer(expr, &format!("the argument of `{name}`"));
        }
        let (block, term) = self.block(|this| this.rvalue(expr));
        let (term, mut has_effects) = (term?, false);
        self.b.walk(block, &mut |inst| has_effects |= self.b.op(inst).effects().is_observable());
        let is_integer = term.ty == I32.into() || term.ty == U32.into();
        let (_, value) = self.block(|this| this.read(term));
        match self.known_scalar(value?).filter(|_| is_integer && !has_effects) {
            Some(literal) => Ok(Spec::Literal(literal)),
            None => fail!(self, term.span, "the argument of `{name}` must be a constant integer"),
        }
    }

    /// The one number of an attribute that the stage needs.
    pub(super) fn numbered_attribute(
        &mut self,
        function: usize,
        name: &str,
        range: std::ops::RangeInclusive<u32>,
    ) -> Checked<u32> {
        let [argument] = self.needed_attribute(function, name)?;
        match self.attribute_count(argument, name)? {
            Spec::Literal(literal) if range.contains(&literal.bits()) => Ok(literal.bits()),
            _ => fail!(
                self,
                self.unit[argument].span,
                "`{name}` takes a number from {} to {}",
                range.start(),
                range.end()
            ),
        }
    }

    /// The one string of an attribute that the stage needs.
    pub(super) fn string_attribute(
        &mut self,
        function: usize,
        name: &str,
    ) -> Checked<(&'u str, Span)> {
        let [argument] = self.needed_attribute(function, name)?;
        match self.unit[argument] {
            ast::Expr { kind: ExprKind::String(text), span } => Ok((self.text(text), span)),
            ast::Expr { span, .. } => fail!(self, span, "`{name}` takes a string"),
        }
    }

    /// What `table` says of the string of an attribute that the stage needs.
    pub(super) fn chosen_attribute<T: Clone>(
        &mut self,
        function: usize,
        name: &str,
        table: &[(&str, T)],
    ) -> Checked<T> {
        let (text, span) = self.string_attribute(function, name)?;
        let Some((_, meaning)) = table.iter().find(|(known, _)| *known == text) else {
            let known: Vec<_> = table.iter().map(|(known, _)| *known).collect();
            return fail!(self, span, "`{name}` takes one of: {}", known.join(", "));
        };
        Ok(meaning.clone())
    }

    pub(super) fn entry_attributes(&mut self, entry: usize) -> Checked {
        let mut modes = match self.stage {
            Stage::Compute | Stage::Task => vec![self.local_size(entry)?],
            Stage::Mesh => [vec![self.local_size(entry)?], self.mesh_modes(entry)?].concat(),
            Stage::Geometry => self.geometry_modes(entry)?,
            Stage::TessEvaluation => vec![self.chosen_attribute(entry, "domain", &DOMAINS)?],
            Stage::Fragment
                if let Some(attribute) = self.attribute_of(entry, "earlydepthstencil") =>
            {
                self.needs_model_5("`earlydepthstencil`", attribute.span)?;
                vec![Mode::EarlyFragmentTests]
            }
            _ => Vec::new(),
        };
        if self.is_dxbc() && self.attribute_of(entry, "RootSignature").is_some() {
            self.b.header().root_signature =
                Some(self.string_attribute(entry, "RootSignature")?.0.into());
        }
        let of_pixels = [
            ("post_depth_coverage", &[Mode::EarlyFragmentTests, Mode::PostDepthCoverage][..]),
            ("depth_unchanged", &[Mode::DepthUnchanged]),
            ("WaveOpsIncludeHelperLanes", &[Mode::MaximallyReconverges, Mode::RequireFullQuads]),
        ];
        for (name, asked) in of_pixels.iter().filter(|_| self.stage == Stage::Fragment) {
            modes.extend(
                self.attribute_of(entry, name).into_iter().flat_map(|_| asked.iter().cloned()),
            );
        }
        for mode in modes {
            if !self.b.header().modes.contains(&mode) {
                self.b.header().modes.push(mode);
            }
        }
        if let Some(attribute) = self.attribute_of(entry, "WaveSize") {
            self.b.header().subgroup_sizes = Some(self.wave_size(attribute)?);
        }

        self.b.header().defines_gradients = self.stage == Stage::Fragment && self.is_dxbc();
        self.one_patch_of_each_kind(entry)
    }

    /// `[WaveSize(size)]` or `[WaveSize(least, most, preferred)]`. SPIR-V for Vulkan cannot say this.
    fn wave_size(&mut self, attribute: &ast::Attribute) -> Checked<SubgroupSizes> {
        let span = attribute.span;
        self.for_fxc(false, span, "`WaveSize` needs shader model 6.6")?;
        let mut sizes = Vec::new();
        for &argument in &self.unit[attribute.arguments] {
            sizes.push(self.natural(argument, "a wave size")?);
        }
        let is_valid = |size: &u32| size.is_power_of_two() && (4..=128).contains(size);
        let (least, most) = match sizes[..] {
            _ if !sizes.iter().all(is_valid) => {
                return fail!(self, span, "a wave size is a power of two from 4 to 128");
            }
            [size] => (size, size),
            [least, most] | [least, most, _] if least <= most => (least, most),
            _ => {
                return fail!(
                    self,
                    span,
                    "`WaveSize` takes a size, or else the least, the most and perhaps the preferred"
                );
            }
        };
        require!(
            self,
            !self.lacks_reflection() || self.follows_dxc(),
            span,
            "only the application can ask Vulkan for a `WaveSize`: `compile --reflect` reports it"
        );
        Ok(SubgroupSizes { least, most })
    }

    pub(super) fn needs_model_5(&mut self, what: &str, span: Span) -> Checked {
        let has_it = self.options.hlsl.shader_model >= Some(crate::ShaderModel::Sm5_0);
        self.for_fxc(has_it, span, &format!("{what} needs shader model 5.0"))
    }

    pub(super) fn one_patch_of_each_kind(&mut self, function: usize) -> Checked {
        let parameters = self.functions[function].parameters.clone();
        for direction in
            [Direction::In, Direction::Out].into_iter().filter(|_| self.stage != Stage::Geometry)
        {
            if let Some(second) =
                parameters.iter().filter(|one| one.qualifiers.has(Tag::Patch(direction))).nth(1)
            {
                return fail!(self, second.span, "there is already a patch of this kind");
            }
        }
        Ok(())
    }

    fn local_size(&mut self, entry: usize) -> Checked<Mode> {
        let arguments: [_; 3] = self.needed_attribute(entry, "numthreads")?;
        let [x, y, z] = arguments.map(|size| match self.attribute_count(size, "numthreads")? {
            spec if !matches!(spec.default(), Some(Literal::I32(1..) | Literal::U32(1..))) => {
                fail!(self, self.unit[size].span, "the number of threads must be greater than zero")
            }
            Spec::Literal(literal) => Ok(Length::Fixed(literal.bits())),
            spec => Ok(Length::Specialized(Arc::new(spec))),
        });
        let (x, y, z) = (x?, y?, z?);
        let [width, height, depth] = [&x, &y, &z].map(|size| size.count().unwrap_or(1));
        let fits = depth <= 64 && width.saturating_mul(height).saturating_mul(depth) <= 1024;
        self.for_fxc(
            fits,
            self.unit[arguments[0]].span,
            "a group has at most 1,024 threads, and a depth of at most 64",
        )?;
        Ok(Mode::LocalSize(x, y, z))
    }

    fn geometry_modes(&mut self, entry: usize) -> Checked<Vec<Mode>> {
        let (parameters, span) =
            (self.functions[entry].parameters.clone(), self.functions[entry].syntax.name.span);
        let (most, mut input) =
            (self.numbered_attribute(entry, "maxvertexcount", 1..=EMITTED_LIMIT)?, None);
        let mut modes = vec![Mode::OutputVertices(most)];
        for parameter in parameters.iter() {
            if let Some(count) = self.input_vertices(parameter)? {
                let kind = (count, parameter.qualifiers.has(Tag::Patch(Direction::In)));
                require!(
                    self,
                    *input.get_or_insert(kind) == kind,
                    parameter.span,
                    "all inputs must be of one kind of primitive"
                );
            }
        }
        let streams = self.streams_of(entry);
        for stream in &streams {
            let components = self.types.facts(stream.vertex).components * u64::from(most);
            self.for_fxc(
                components <= EMITTED_LIMIT.into(),
                span,
                "a geometry shader emits at most 1,024 components",
            )?;
            require!(
                self,
                streams.len() == 1 || stream.kind == 0,
                span,
                "with several streams, each must be a `PointStream`"
            );
        }
        let Some((count, _)) = input else {
            return fail!(
                self,
                span,
                "a geometry shader needs an input such as `triangle V vertices[3]`"
            );
        };
        let primitive = PRIMITIVES.iter().find(|row| row.1 == count).map(|row| row.2.clone());
        require!(
            self,
            primitive.is_some() || self.options.hlsl.for_direct3d,
            span,
            "Vulkan has no primitive of {count} vertices, so this patch is not supported"
        );
        modes.extend(primitive);
        modes.push(super::STREAMS[streams.first().map_or(0, |of| of.kind.into())].1.clone());
        let instances = match self.attribute_of(entry, "instance") {
            Some(_) => self.numbered_attribute(entry, "instance", 1..=32)?,
            None => 1,
        };
        modes.push(Mode::Invocations(instances));
        Ok(modes)
    }

    /// How many vertices a parameter of an entry point is for, if it is an array over them.
    pub(super) fn input_vertices(&mut self, parameter: &Parameter) -> Checked<Option<u32>> {
        let (&Parameter { ty, ref qualifiers, span, .. }, stage) = (parameter, self.stage);
        let count = self.types.array(ty).and_then(|(_, length)| length.count());
        let primitive = PRIMITIVES.iter().find(|row| qualifiers.has(row.0));
        if let Some(&(word, vertices, _)) = primitive {
            require!(
                self,
                stage == Stage::Geometry,
                span,
                "only a geometry shader has a `{word}` input"
            );
            require!(self, count == Some(vertices), span, "a `{word}` is an array of {vertices}");
        }
        let is_allowed = match [Direction::In, Direction::Out]
            .map(|direction| qualifiers.has(Tag::Patch(direction)))
        {
            [true, _] => matches!(stage, Stage::TessControl | Stage::Geometry),
            [_, true] => stage == Stage::TessEvaluation,
            _ => return Ok(primitive.and(count)),
        };
        require!(self, is_allowed, span, "a {stage} shader cannot take this kind of patch");
        require!(
            self,
            count <= Some(PATCH_LIMIT),
            span,
            "a patch has at most {PATCH_LIMIT} control points"
        );
        self.needs_model_5("an `InputPatch`", span)?;
        if self.options.hlsl.for_direct3d {
            self.b.header().patches.get_or_insert_default().inputs = count;
        }
        Ok(count)
    }
}
