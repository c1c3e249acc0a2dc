//! The built-in variables that only OpenGL has, or that it means differently. Each is one of the
//! IR's stand-ins, or an ordinary variable.

use super::table::{Meaning, Passed};
use crate::glsl::interface::Vertices;
use crate::internal::*;
use crate::limits::{MAX_DISTANCES, MAX_DRAW_BUFFERS};
use Direction::{In, Out};

fn variable_of(term: Term) -> Checked<Var> {
    let Held::Place(place, _) = term.held else { return Err(Reported) };
    place.as_var().ok_or(Reported)
}

impl Checker<'_> {
    /// Whether this stage's outputs go to the rasteriser.
    fn is_rasterized(&self) -> bool {
        matches!(self.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry)
            && matches!(self.link.next, None | Some(Stage::Fragment))
    }

    fn vulkan_variable(
        &mut self,
        text: &str,
        built_in: BuiltIn,
        direction: Direction,
        span: Span,
    ) -> Checked<Var> {
        self.plain_built_in(text, built_in, direction, &Qualifiers::default(), None, span)
    }

    /// What the shader sees of Vulkan's variable `own`: that itself, or a stand-in.
    pub(super) fn as_in_opengl(
        &mut self,
        text: &str,
        built_in: BuiltIn,
        direction: Direction,
        own: Var,
        span: Span,
    ) -> Checked<Var> {
        let (options, ty, is_rasterized) =
            (self.options.glsl, self.b.type_at(own), direction == Out && self.is_rasterized());
        Ok(match (built_in, options.point_size) {
            (BuiltIn::Position, _) if options.opengl && is_rasterized => {
                self.b.declare(text, ClipPosition { ty, output: own })
            }
            (BuiltIn::PointSize, Some(size)) if is_rasterized => {
                self.b.declare(text, FixedPointSize { ty, output: own, size: size.into() })
            }
            (BuiltIn::PointCoord, _) if options.opengl => {
                self.b.declare(text, SpriteCoord { ty, coordinate: own })
            }
            (BuiltIn::FragCoord, _) => {
                let (is_upper, whole) = self.origin().unwrap_or_default();
                let height = (is_upper && options.opengl)
                    .then(|| self.state("gl_FramebufferHeight", span))
                    .transpose()?;
                match height.map(|(_, height)| height) {
                    None if !whole => own,
                    height => {
                        self.b.declare(text, WindowCoord { ty, coordinate: own, height, whole })
                    }
                }
            }
            _ => own,
        })
    }

    pub(super) fn instance_id(&mut self, span: Span) -> Checked<Var> {
        let index = self.vulkan_variable("gl_InstanceIndex", BuiltIn::InstanceIndex, In, span)?;
        let (base, ty) = (
            self.vulkan_variable("gl_BaseInstance", BuiltIn::BaseInstance, In, span)?,
            self.lower(I32),
        );
        Ok(self.b.declare("gl_InstanceID", InstanceId { ty, index, base }))
    }

    /// What the shader sees of the clip distances `output`, of which some may be disabled.
    pub(super) fn enabled_distances(&mut self, output: Var) -> Var {
        let ty = self.b.type_at(output);
        match self.options.glsl.clip_planes.map(u32::from) {
            Some(enabled)
                if self.is_rasterized()
                    && u64::from(enabled.trailing_ones()) < self.b.words(ty) =>
            {
                self.b.declare("gl_ClipDistance", MaskedDistances { ty, output, enabled })
            }
            _ => output,
        }
    }

    /// A `gl_ClipVertex`, or one that has `position` clipped in its place, for the `enabled` planes.
    fn clip_vertex(&mut self, enabled: u8, position: Option<Var>, span: Span) -> Checked<Var> {
        let (_, planes) = self.state("gl_ClipPlane", span)?;
        let distances =
            self.array_of(F32.into(), Length::Fixed(u8::BITS - enabled.leading_zeros()), span)?;
        let (distances, ty) = (self.lower(distances), self.lower(Type::vector(F32, 4)));
        let output = self.b.declare(
            "gl_ClipDistance",
            Distances {
                direction: Out,
                kind: DistanceKind::Clip,
                ty: distances,
                per_vertex: false,
            },
        );
        Ok(self.b.declare(
            "gl_ClipVertex",
            ClipVertex { ty, output, planes, enabled: enabled.into(), position },
        ))
    }

    /// Refuses the second of `gl_FragColor` and `gl_FragData`.
    pub(super) fn fragment_colors(&mut self, span: Span) -> Checked {
        let has_other = [Meaning::FragColor, Meaning::FragData]
            .iter()
            .any(|&meaning| self.glsl.built_ins.terms.contains_key(&(meaning, Out)));
        require!(
            self,
            !has_other,
            span,
            "a shader cannot use both `gl_FragColor` and `gl_FragData`"
        );
        Ok(())
    }

    pub(super) fn frag_color(&mut self, declared: Field) -> Checked<Var> {
        let (count, span, ty) =
            (self.options.glsl.draw_buffers.max(1), declared.name.span, self.lower(declared.ty));
        self.fragment_colors(span)?;
        require!(
            self,
            count <= MAX_DRAW_BUFFERS,
            span,
            "too many draw buffers: the limit is {MAX_DRAW_BUFFERS}"
        );
        let outputs = self.all(0..count, |this, location| {
            this.at_location("gl_FragColor", declared.clone(), location, Out).and_then(variable_of)
        })?;
        Ok(self.b.declare("gl_FragColor", FragColor { ty, outputs }))
    }

    /// A colour, a texture coordinate or the like, with what the fixed functions do to it.
    pub(super) fn passed(
        &mut self,
        passed: Passed,
        declared: Field,
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let (span, is_rasterized, planes) = (
            declared.name.span,
            direction == Out && self.is_rasterized(),
            self.options.glsl.clip_planes,
        );
        let (text, ty) = (self.text(declared.name.symbol), self.lower(declared.ty));
        let variable = match passed {
            Passed::ClipVertex if is_rasterized && planes == Some(0) => {
                return self.unconnected(text, &declared, Out, None);
            }
            Passed::ClipVertex if is_rasterized => {
                self.clip_vertex(planes.unwrap_or(u8::MAX), None, span)?
            }
            _ if passed.is_color() && is_rasterized => {
                let output =
                    variable_of(self.passed_variable(passed, declared.clone(), Out, None)?)?;
                self.b.declare(text, ClampedColor { ty, output })
            }
            _ if passed.is_color()
                && self.stage == Stage::Fragment
                && self.options.glsl.two_sided =>
            {
                let back = if passed == Passed::FrontColor {
                    Passed::BackColor
                } else {
                    Passed::BackSecondaryColor
                };
                let [front, back] = [passed, back].map(|side| {
                    self.passed_variable(side, declared.clone(), In, None).and_then(variable_of)
                });
                let facing =
                    self.vulkan_variable("gl_FrontFacing", BuiltIn::FrontFacing, In, span)?;
                self.b.declare(text, FacingColor { ty, facing, front: front?, back: back? })
            }
            _ => return self.passed_variable(passed, declared, direction, vertices),
        };
        Ok(Term::place(declared.ty, variable, Storage::from(direction), span))
    }

    /// The ordinary variable that carries one of those to or from the neighbouring stage.
    fn passed_variable(
        &mut self,
        passed: Passed,
        mut declared: Field,
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let (name, span, mut count) =
            (passed.name(), declared.name.span, self.location_count(declared.ty));
        if passed == Passed::TexCoord {
            // The stages may give it different lengths, so each leaves room for the longest.
            count = count
                .max(self.implied_length(crate::glsl::Owner::BuiltIn(None), declared.name.symbol));
            if declared.qualifiers.has(Tag::Grows) {
                declared.ty = self.array_of(Type::vector(F32, 4), Length::Fixed(count), span)?;
            }
        }
        let has_neighbor =
            if direction == In { self.link.previous.is_some() } else { self.link.next.is_some() };
        let is_interpolated = |of: &Qualifiers| {
            of.has(Word::Flat) || of.has(Word::Smooth) || of.has(Word::NoPerspective)
        };
        match self.offered(name).filter(|_| direction == In) {
            Some(output) => {
                let is_own = is_interpolated(&declared.qualifiers);
                let is_inherited = |tag: Tag| {
                    matches!(tag, Tag::Location | Tag::Component)
                        || (tag.is_interpolation() && !is_own)
                };
                declared.qualifiers = declared.qualifiers.inside(&output.qualifiers, is_inherited);
                declared.qualifiers.set(Tag::Assigned, 0, span, None);
            }
            None if has_neighbor && direction == In => {
                let term = self.unconnected(name, &declared, In, vertices)?;
                self.preset(variable_of(term)?, None);
                return Ok(term);
            }
            None if has_neighbor => {}
            None => declared.qualifiers.set(Tag::Location, passed.fixed_location(), span, None),
        }
        if passed.is_color()
            && self.options.glsl.flat_shading
            && !is_interpolated(&declared.qualifiers)
        {
            declared.qualifiers.set(Word::Flat, 0, span, None);
        }
        self.placed(name, name, declared, count, direction, vertices)
    }

    /// The output with a meaning, if some code writes it, and where it is first named.
    fn written(&self, meaning: Meaning) -> Option<(Var, Span)> {
        let term = self.glsl.built_ins.terms.get(&(meaning, Out))?;
        variable_of(*term)
            .ok()
            .filter(|variable| self.glsl.written.contains(variable))
            .map(|variable| (variable, term.span))
    }

    /// Checks the built-in outputs together, and adds those that the state of OpenGL implies.
    pub fn finish_built_ins(&mut self, start: Span) -> Checked {
        self.finish_per_vertex()?;
        if let Some((own, span)) =
            self.written(Meaning::FragColor).or(self.written(Meaning::FragData))
        {
            let is_declared = |&variable: &Var| {
                let is_located = |varying: &Varying| matches!(varying.port.link, Link::Location(_));
                self.b.variable_as(variable).is_some_and(is_located)
                    || self.b.variable_as::<first::Unplaced>(variable).is_some()
            };
            let has_other =
                self.glsl.written.iter().any(|variable| *variable != own && is_declared(variable));
            require!(
                self,
                !has_other,
                span,
                "a shader cannot write both `{}` and an output of its own",
                self.b.name(own)
            );
        }
        if self.goal == Goal::Part {
            return Ok(());
        }
        let term =
            |meaning, direction| self.glsl.built_ins.terms.get(&(meaning, direction)).copied();
        let [clip, cull, vertex] =
            [Meaning::CLIP, Meaning::CULL, Meaning::Passed(Passed::ClipVertex)]
                .map(|meaning| term(meaning, Out));
        let has_size = term(Meaning::Plain(BuiltIn::PointSize), Out).is_some();
        if let (Some(vertex), Some(_), false) =
            (vertex, clip.or(cull), self.stage == Stage::TessControl)
        {
            return fail!(
                self,
                vertex.span,
                "a shader cannot use both `gl_ClipVertex` and clip or cull distances"
            );
        }
        if let (Some(clip), Some(cull), false) = (clip, cull, self.stage.shares_outputs()) {
            let count = self.types.facts(clip.ty).components + self.types.facts(cull.ty).components;
            require!(
                self,
                count <= MAX_DISTANCES.into(),
                cull.span,
                "too many clip and cull distances together: the limit is {MAX_DISTANCES}"
            );
        }
        let position = self.written(Meaning::Plain(BuiltIn::Position));
        let needs_position = self.goal == Goal::Program
            && self.stage == Stage::Vertex
            && !self.link.version.at_least(140, 100);
        require!(
            self,
            position.is_some() || !needs_position,
            start,
            "before version 140, a vertex shader must write `gl_Position`"
        );
        if !self.is_rasterized() {
            return Ok(());
        }
        if let (Some(enabled @ 1..), Some((position, span)), None) =
            (self.options.glsl.clip_planes, position, clip.or(vertex))
        {
            self.clip_vertex(enabled, Some(position), span)?;
        }
        if self.options.glsl.point_size.is_some() && !has_size {
            let own = self.vulkan_variable("gl_PointSize", BuiltIn::PointSize, Out, start)?;
            self.as_in_opengl("gl_PointSize", BuiltIn::PointSize, Out, own, start)?;
        }
        Ok(())
    }
}
