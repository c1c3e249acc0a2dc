//! Declaring a built-in variable or block again, to give it a length or qualifiers.

use super::Key;
use super::table::{Meaning, Passed};
use crate::glsl::modes::has_mode;
use crate::internal::*;
use Direction::{In, Out};

/// Whether `gl_FragCoord` is `origin_upper_left` and `pixel_center_integer`, if it is declared again.
pub type Origin = Option<(bool, bool)>;

const FRAG_COORD: Key = (Meaning::Plain(BuiltIn::FragCoord), In);

/// A `gl_PerVertex` that a file uses or declares.
#[derive(Clone)]
pub struct PerVertex {
    /// Its members, if it is declared again.
    members: Option<Vec<Symbol>>,
    span: Span,
}

impl Checker<'_> {
    /// `out float gl_ClipDistance[2];` and the like.
    pub fn redeclare_built_in(&mut self, declared: &Field, direction: Direction) -> Checked {
        let (text, span, key) = (
            self.text(declared.name.symbol),
            declared.name.span,
            self.built_in_here(declared.name)?,
        );
        require!(
            self,
            direction == key.1,
            span,
            "`{text}` is an {}",
            if key.1 == In { "input" } else { "output" }
        );
        if key.0.is_indices() {
            return Ok(());
        }
        let feature = match key.0 {
            Meaning::Distances(_) | Meaning::Passed(Passed::TexCoord) => Feature::Always,
            Meaning::Passed(passed) if passed.is_color() => Feature::Glsl130,
            Meaning::Plain(BuiltIn::FragCoord) => Feature::Origins,
            Meaning::Plain(BuiltIn::FragDepth) => Feature::DepthLayouts,
            Meaning::Plain(BuiltIn::Position | BuiltIn::PointSize) => Feature::VaryingLocations,
            Meaning::Plain(
                BuiltIn::SampleMask
                | BuiltIn::Layer
                | BuiltIn::ViewportIndex
                | BuiltIn::FragStencilRef,
            ) => Feature::Always,
            _ => return fail!(self, span, "`{text}` cannot be declared again"),
        };
        if !self.has(feature) {
            return Err(self.lacks(feature, &format!("declarations of `{text}`"), span));
        }
        let is_in_block =
            self.file.built_ins.blocks[direction as usize].is_some() && key.0.is_per_vertex();
        require!(self, !is_in_block, span, "`{text}` belongs in this shader's `gl_PerVertex`");
        let earlier = self.origin();
        self.restate(declared, key)?;
        require!(
            self,
            earlier.is_none() || earlier == self.origin(),
            span,
            "`{text}` is already declared with another layout"
        );
        self.set_modes(&declared.qualifiers, direction, Some(text))
    }

    fn restate(&mut self, declared: &Field, key: Key) -> Checked {
        let (text, span) = (self.text(declared.name.symbol), declared.name.span);
        self.allow(&declared.qualifiers, &format!("`{text}`"), |tag| {
            matches!(
                tag,
                Tag::Word(Word::In | Word::Out | Word::Invariant)
                    | Tag::Mode(_)
                    | Tag::Stream
                    | Tag::XfbBuffer
                    | Tag::XfbOffset
                    | Tag::XfbStride
            ) || (tag.is_interpolation() && matches!(key.0, Meaning::Passed(_)))
        })?;
        let ty = self.built_in_shape(key.0, span)?;
        let (fits, is_open) = match (self.types.array(ty), self.types.array(declared.ty)) {
            (Some((element, length)), Some((other, count))) => {
                let is_open = length == Length::Runtime;
                (
                    element == other && (length == count || is_open || count == Length::Runtime),
                    is_open,
                )
            }
            _ => (ty == declared.ty, false),
        };
        require!(self, fits, span, "`{text}` must be a `{}`", self.show(ty));
        let declared = Field { ty: if is_open { declared.ty } else { ty }, ..declared.clone() };
        self.settle_built_in(key, &mut declared.clone())?;
        let file = &mut self.file.built_ins;
        let (earlier, is_used) =
            (file.redeclared.insert(key, declared.clone()), file.used.contains_key(&key));
        let has_length = earlier.as_ref().is_some_and(|earlier| earlier.ty != ty);
        require!(
            self,
            !has_length || earlier.as_ref().is_some_and(|earlier| earlier.ty == declared.ty),
            span,
            "`{text}` already has another length"
        );
        require!(
            self,
            is_open || earlier.is_some() || !is_used,
            span,
            "`{text}` cannot be declared again after it is used"
        );
        Ok(())
    }

    /// What this file has said of `gl_FragCoord`.
    pub(super) fn origin(&self) -> Origin {
        let qualifiers = &self.file.built_ins.redeclared.get(&FRAG_COORD)?.qualifiers;
        Some((
            has_mode(qualifiers, "origin_upper_left"),
            has_mode(qualifiers, "pixel_center_integer"),
        ))
    }

    /// `out gl_PerVertex { ... };`, which `is_single` unless it has more arrays than that over vertices.
    pub fn redeclare_per_vertex(
        &mut self,
        block: &ast::Block,
        fields: &[Field],
        direction: Direction,
        is_single: bool,
    ) -> Checked {
        let (span, is_arrayed) = (block.name.span, self.vertices(direction).is_some());
        require!(
            self,
            self.stage != Stage::Fragment,
            span,
            "a fragment shader has no `gl_PerVertex`"
        );
        let instance = is_arrayed.then_some(match direction {
            In => "gl_in",
            Out if self.stage == Stage::Mesh => "gl_MeshVerticesEXT",
            Out => "gl_out",
        });
        require!(
            self,
            is_single && block.instance.map(|name| self.text(name.symbol)) == instance,
            span,
            "this `gl_PerVertex` must have {}",
            instance
                .map_or("no instance name".into(), |name| format!("the instance name `{name}[]`"))
        );
        require!(
            self,
            self.first_per_vertex(direction).is_none(),
            span,
            "`gl_PerVertex` must come before any use of its members"
        );
        let members = Some(fields.iter().map(|field| field.name.symbol).collect());
        self.file.built_ins.blocks[direction as usize] = Some(PerVertex { members, span });
        self.all(fields, |this, field| {
            this.vertex_member(field.name)
                .and_then(|meaning| this.restate(field, (meaning, direction)))
        })
        .map(drop)
    }

    /// Where this file first uses or declares a member of a `gl_PerVertex`.
    fn first_per_vertex(&self, direction: Direction) -> Option<Span> {
        let file = &self.file.built_ins;
        let all = file
            .used
            .iter()
            .map(|(key, span)| (key, *span))
            .chain(file.redeclared.iter().map(|(key, field)| (key, field.name.span)));
        all.filter(|((meaning, of), _)| *of == direction && meaning.is_per_vertex())
            .map(|(_, span)| span)
            .min_by_key(|span| span.0)
    }

    fn agree_on_per_vertex(&mut self, new: &PerVertex, old: &PerVertex) -> Checked {
        // Shaders for Vulkan, as other compilers take them, declare it in just some stages.
        let is_strict = self.options.glsl.opengl || !self.link.version.at_least(420, 310);
        if new.members == old.members || !is_strict {
            return Ok(());
        }
        Err(self.clash(
            new.span,
            old.span,
            "all shaders that use a `gl_PerVertex` must declare it alike".into(),
        ))
    }

    /// Checks what the file that ends has made of the built-ins against the other files of its stage.
    pub fn finish_file_built_ins(&mut self) {
        let file = &self.file.built_ins;
        if let Some(span) = file
            .redeclared
            .get(&FRAG_COORD)
            .map(|field| field.name.span)
            .or(file.used.get(&FRAG_COORD).copied())
        {
            let origin = self.origin();
            let (first, other) = *self.glsl.built_ins.origin.get_or_insert((origin, span));
            if first != origin {
                self.clash(
                    span,
                    other,
                    "all files that use `gl_FragCoord` must declare it alike".into(),
                );
            }
        }
        for direction in
            [In, Out].into_iter().filter(|_| self.stage != Stage::Fragment).collect::<Vec<_>>()
        {
            let implicit =
                || self.first_per_vertex(direction).map(|span| PerVertex { members: None, span });
            if let Some(own) =
                self.file.built_ins.blocks[direction as usize].clone().or_else(implicit)
            {
                let first = self.glsl.built_ins.per_vertex[direction as usize]
                    .get_or_insert(own.clone())
                    .clone();
                // The error is reported, and nothing depends on it.
                let _ = self.agree_on_per_vertex(&own, &first);
            }
        }
    }

    /// Checks `gl_in` against the stage before, and offers the output's block to the next.
    pub(super) fn finish_per_vertex(&mut self) -> Checked {
        let [input, output] = std::mem::take(&mut self.glsl.built_ins.per_vertex);
        self.glsl.outputs.per_vertex = output;
        let before =
            self.link.previous.as_ref().and_then(|(_, outputs)| outputs.per_vertex.clone());
        input
            .zip(before)
            .map_or(Ok(()), |(input, before)| self.agree_on_per_vertex(&input, &before))
    }
}
