//! The built-in variables and constants. A variable is declared when it is first used.

use super::BlockId;
use crate::internal::*;
use crate::limits::{MAX_DISTANCES, MAX_PATCH_VERTICES};

/// Sets of stages.
const VERT: u8 = 1 << Stage::Vertex as u8;
const TESC: u8 = 1 << Stage::TessControl as u8;
const TESE: u8 = 1 << Stage::TessEvaluation as u8;
const GEOM: u8 = 1 << Stage::Geometry as u8;
const FRAG: u8 = 1 << Stage::Fragment as u8;
const COMP: u8 = 1 << Stage::Compute as u8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Plain(BuiltIn),
    Distances(DistanceKind),
}

impl Meaning {
    fn is_per_vertex(self) -> bool {
        matches!(
            self,
            Meaning::Distances(_) | Meaning::Plain(BuiltIn::Position | BuiltIn::PointSize)
        )
    }
}

/// A variable, with the stages where it is an input and those where it is an output.
/// These leave out the stages that reach it through `gl_in` and `gl_out`.
#[rustfmt::skip]
fn variable(name: &str) -> Option<(Meaning, u8, u8)> {
    use BuiltIn::*;
    let (built_in, inputs, outputs) = match name.strip_prefix("gl_")? {
        "ClipDistance" => return Some((Meaning::Distances(DistanceKind::Clip), FRAG, VERT | TESE | GEOM)),
        "CullDistance" => return Some((Meaning::Distances(DistanceKind::Cull), FRAG, VERT | TESE | GEOM)),
        "Position" => (Position, 0, VERT | TESE | GEOM),
        "PointSize" => (PointSize, 0, VERT | TESE | GEOM),
        "VertexIndex" => (VertexIndex, VERT, 0),
        "InstanceIndex" => (InstanceIndex, VERT, 0),
        "BaseVertex" | "BaseVertexARB" => (BaseVertex, VERT, 0),
        "BaseInstance" | "BaseInstanceARB" => (BaseInstance, VERT, 0),
        "DrawID" | "DrawIDARB" => (DrawIndex, VERT, 0),
        "ViewIndex" => (ViewIndex, !COMP, 0),
        "PrimitiveID" => (PrimitiveId, TESC | TESE | FRAG, GEOM),
        "PrimitiveIDIn" => (PrimitiveId, GEOM, 0),
        "InvocationID" => (InvocationId, TESC | GEOM, 0),
        "Layer" => (Layer, FRAG, VERT | TESE | GEOM),
        "ViewportIndex" => (ViewportIndex, FRAG, VERT | TESE | GEOM),
        "PatchVerticesIn" => (PatchVertices, TESC | TESE, 0),
        "TessLevelOuter" => (TessLevelOuter, TESE, TESC),
        "TessLevelInner" => (TessLevelInner, TESE, TESC),
        "TessCoord" => (TessCoord, TESE, 0),
        "FragCoord" => (FragCoord, FRAG, 0),
        "PointCoord" => (PointCoord, FRAG, 0),
        "FrontFacing" => (FrontFacing, FRAG, 0),
        "HelperInvocation" => (HelperInvocation, FRAG, 0),
        "SampleID" => (SampleId, FRAG, 0),
        "SamplePosition" => (SamplePosition, FRAG, 0),
        "SampleMaskIn" => (SampleMask, FRAG, 0),
        "SampleMask" => (SampleMask, 0, FRAG),
        "FragDepth" => (FragDepth, 0, FRAG),
        "ShadingRateEXT" => (ShadingRate, FRAG, 0),
        "BaryCoordEXT" => (BaryCoord, FRAG, 0),
        "BaryCoordNoPerspEXT" => (BaryCoordNoPersp, FRAG, 0),
        "NumWorkGroups" => (NumWorkgroups, COMP, 0),
        "WorkGroupID" => (WorkgroupId, COMP, 0),
        "LocalInvocationID" => (LocalInvocationId, COMP, 0),
        "GlobalInvocationID" => (GlobalInvocationId, COMP, 0),
        "LocalInvocationIndex" => (LocalInvocationIndex, COMP, 0),
        _ => return None,
    };
    Some((Meaning::Plain(built_in), inputs, outputs))
}

/// A member of `gl_PerVertex`.
fn vertex_member(name: &str) -> Option<Meaning> {
    Some(variable(name)?.0).filter(|meaning| meaning.is_per_vertex())
}

/// The integer constants. Each limit is the least that GLSL 4.60 allows.
#[rustfmt::skip]
fn constant(name: &str) -> Option<&'static [i32]> {
    Some(match name.strip_prefix("gl_")? {
        "ShadingRateFlag2VerticalPixelsEXT" => &[1],
        "ShadingRateFlag4VerticalPixelsEXT" => &[2],
        "ShadingRateFlag2HorizontalPixelsEXT" | "MaxSamples" => &[4],
        "ShadingRateFlag4HorizontalPixelsEXT" | "MaxDrawBuffers" | "MaxImageUnits" | "MaxComputeImageUniforms" => &[8],
        "MaxClipDistances" | "MaxCullDistances" | "MaxCombinedClipAndCullDistances" => &[MAX_DISTANCES as i32],
        "MaxPatchVertices" => &[MAX_PATCH_VERTICES as i32],
        "MinProgramTexelOffset" => &[-8],
        "MaxProgramTexelOffset" => &[7],
        "MaxVaryingVectors" => &[15],
        "MaxVertexAttribs" | "MaxViewports" | "MaxTextureImageUnits" | "MaxVertexTextureImageUnits"
        | "MaxGeometryTextureImageUnits" | "MaxComputeTextureImageUnits" => &[16],
        "MaxVaryingComponents" => &[60],
        "MaxTessGenLevel" | "MaxVertexOutputComponents" | "MaxGeometryInputComponents" => &[64],
        "MaxCombinedTextureImageUnits" => &[96],
        "MaxTessPatchComponents" => &[120],
        "MaxFragmentInputComponents" | "MaxGeometryOutputComponents" => &[128],
        "MaxGeometryOutputVertices" | "MaxVertexUniformVectors" | "MaxFragmentUniformVectors" => &[256],
        "MaxVertexUniformComponents" | "MaxFragmentUniformComponents" | "MaxComputeUniformComponents"
        | "MaxGeometryUniformComponents" | "MaxGeometryTotalOutputComponents" => &[1024],
        "MaxComputeWorkGroupCount" => &[65535; 3],
        "MaxComputeWorkGroupSize" => &[1024, 1024, 64],
        _ => return None,
    })
}

/// The built-in variables that the shader has used or declared again.
#[derive(Default)]
pub struct Declared {
    used: FxHashMap<(Meaning, Direction), Term>,
    redeclared: FxHashMap<(Meaning, Direction), Field>,
    /// Whether the input's `gl_PerVertex` is declared again, and the output's.
    has_block: [bool; 2],
}

impl Checker<'_> {
    /// What a name that starts with `gl_` stands for.
    pub fn built_in_variable(&mut self, symbol: Symbol, span: Span) -> Checked<Term> {
        let text = self.text(symbol);
        if let Some(numbers) = constant(text) {
            let parts: Values = numbers.iter().map(|&number| self.b.constant(number)).collect();
            let value = self.b.vector(&parts);
            return Ok(self.numeric_term(value, span));
        }
        let block = |direction| {
            Ok(Term {
                ty: Type::Void,
                held: Held::Interface { block: BlockId::BuiltIn(direction), vertex: None },
                span,
            })
        };
        match text {
            "gl_in" if self.vertex_count(Direction::In).is_some() => block(Direction::In),
            "gl_out" if self.vertex_count(Direction::Out).is_some() => block(Direction::Out),
            "gl_WorkGroupSize" if self.stage == Stage::Compute => {
                let Some(sizes) = self.glsl.modes.local_size() else {
                    return fail!(
                        self,
                        span,
                        "`gl_WorkGroupSize` cannot be used before the local size is declared"
                    );
                };
                let sizes = sizes.map(|size| self.b.count(&size));
                Ok(Term::value(Type::vector(U32, 3), self.b.vector(&sizes), span))
            }
            _ => {
                let name = ast::Name { symbol, span };
                let (meaning, direction) = self.built_in_here(name)?;
                self.use_built_in(name, meaning, direction, None)
            }
        }
    }

    /// The variable that a name stands for in this stage.
    fn built_in_here(&mut self, name: ast::Name) -> Checked<(Meaning, Direction)> {
        let (text, stage) = (self.text(name.symbol), 1 << self.stage as u8);
        let error = match (variable(text), text) {
            (Some((meaning, inputs, _)), _) if inputs & stage != 0 => {
                return Ok((meaning, Direction::In));
            }
            (Some((meaning, _, outputs)), _) if outputs & stage != 0 => {
                return Ok((meaning, Direction::Out));
            }
            (Some(_), _) | (_, "gl_in" | "gl_out" | "gl_WorkGroupSize") => {
                format!("a {} shader has no `{text}`", self.stage)
            }
            (_, "gl_VertexID") => {
                "`gl_VertexID` is not supported: Vulkan has `gl_VertexIndex`".into()
            }
            (_, "gl_InstanceID") => {
                "`gl_InstanceID` is not supported: Vulkan has `gl_InstanceIndex`".into()
            }
            _ => format!("the built-in variable `{text}` is not supported"),
        };
        self.bind_broken([name]);
        Err(self.error(name.span, error))
    }

    /// A member of `gl_in` or `gl_out`, as an array over vertices.
    pub(super) fn per_vertex_member(
        &mut self,
        name: ast::Name,
        direction: Direction,
    ) -> Checked<Term> {
        match vertex_member(&self.unit[name]) {
            Some(meaning) => {
                self.use_built_in(name, meaning, direction, self.vertex_count(direction))
            }
            None => fail!(self, name.span, "`gl_PerVertex` has no member `{}`", &self.unit[name]),
        }
    }

    /// The type of a built-in variable. That of distances has no length.
    fn built_in_shape(&mut self, meaning: Meaning, span: Span) -> Checked<Type> {
        let Meaning::Plain(built_in) = meaning else {
            return self.array_of(F32.into(), Length::Runtime, span);
        };
        let BuiltInType { element, length } = built_in.ty();
        let element = Type::vector(element.scalar, element.lanes);
        length.map_or(Ok(element), |length| self.array_of(element, Length::Fixed(length), span))
    }

    fn use_built_in(
        &mut self,
        name: ast::Name,
        meaning: Meaning,
        direction: Direction,
        vertices: Option<u32>,
    ) -> Checked<Term> {
        let (text, span, declared) = (self.text(name.symbol), name.span, &self.glsl.built_ins);
        if let Some(&term) = declared.used.get(&(meaning, direction)) {
            return Ok(Term { span, ..term });
        }
        let again = declared.redeclared.get(&(meaning, direction)).cloned();
        let is_left_out = again.is_none()
            && declared.has_block[direction as usize]
            && vertex_member(text).is_some();
        require!(self, !is_left_out, span, "`{text}` is not in this shader's `gl_PerVertex`");
        let (mut one, mut rights) =
            (self.built_in_shape(meaning, span)?, Rights::from(Storage::from(direction)));
        if let Meaning::Distances(_) = meaning {
            match again.as_ref().filter(|again| again.ty != one) {
                Some(again) => one = again.ty,
                None => (one, rights.grows) = self.growing(F32.into(), name, direction)?,
            }
            self.check_distances(one, span)?;
        }
        let ty =
            vertices.map_or(Ok(one), |count| self.array_of(one, Length::Fixed(count), span))?;
        let variable = match meaning {
            Meaning::Distances(kind) => {
                let ty = self.lower(ty);
                self.b.declare(
                    text,
                    Distances { direction, kind, ty, per_vertex: vertices.is_some() },
                )
            }
            Meaning::Plain(built_in) => {
                let mut qualifiers = again.map(|again| again.qualifiers).unwrap_or_default();
                let is_level =
                    matches!(built_in, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner);
                for (word, _) in
                    [(Word::Patch, is_level), (Word::Invariant, self.is_invariant(name.symbol))]
                        .into_iter()
                        .filter(|pair| pair.1)
                {
                    qualifiers.set(word, 0, span, None);
                }
                let port = self.built_in_port(
                    built_in,
                    direction,
                    &Part { ty: one, qualifiers, location: None, semantic: None, span },
                );
                self.interface_variable(
                    text,
                    direction,
                    ty,
                    vec![Leaf::Port(port)],
                    vertices.is_some(),
                )
            }
        };
        Ok(*self
            .glsl
            .built_ins
            .used
            .entry((meaning, direction))
            .or_insert(Term::place(ty, variable, rights, span)))
    }

    fn check_distances(&mut self, ty: Type, span: Span) -> Checked {
        let facts = self.types.facts(ty);
        require!(
            self,
            !facts.has_specialized,
            span,
            "the number of distances cannot be a specialisation constant"
        );
        require!(
            self,
            facts.components <= MAX_DISTANCES.into(),
            span,
            "too many distances: the limit is {MAX_DISTANCES}"
        );
        Ok(())
    }

    /// `out float gl_ClipDistance[2];` and the like.
    pub(super) fn redeclare_built_in(&mut self, declared: &Field, direction: Direction) -> Checked {
        let (text, (meaning, actual)) =
            (self.text(declared.name.symbol), self.built_in_here(declared.name)?);
        require!(
            self,
            direction == actual,
            declared.name.span,
            "`{text}` is an {}",
            if actual == Direction::In { "input" } else { "output" }
        );
        self.allow(&declared.qualifiers, &format!("`{text}`"), |tag| {
            matches!(tag, Tag::Word(Word::In | Word::Out | Word::Invariant) | Tag::Mode(_))
        })?;
        let is_in_block =
            self.glsl.built_ins.has_block[direction as usize] && meaning.is_per_vertex();
        require!(
            self,
            !is_in_block,
            declared.name.span,
            "`{text}` belongs in this shader's `gl_PerVertex`"
        );
        self.set_modes(&declared.qualifiers, direction, Some(text))?;
        self.restate(declared, meaning, direction)
    }

    fn restate(&mut self, declared: &Field, meaning: Meaning, direction: Direction) -> Checked {
        let (text, span) = (self.text(declared.name.symbol), declared.name.span);
        let ty = self.built_in_shape(meaning, span)?;
        let fits = match (self.types.array(ty), self.types.array(declared.ty)) {
            (Some((element, length)), Some((other, count))) => {
                element == other
                    && (length == count || length == Length::Runtime || count == Length::Runtime)
            }
            _ => ty == declared.ty,
        };
        require!(self, fits, span, "`{text}` must be a `{}`", self.show(ty));
        self.check_distances(declared.ty, span)?;
        let built_ins = &mut self.glsl.built_ins;
        let is_repeat = built_ins
            .redeclared
            .insert((meaning, direction), declared.clone())
            .is_some_and(|earlier| earlier.ty == declared.ty);
        require!(
            self,
            is_repeat || !built_ins.used.contains_key(&(meaning, direction)),
            span,
            "`{text}` cannot be declared again after it is used"
        );
        Ok(())
    }

    /// `out gl_PerVertex { ... };`, which `is_single` unless it has more arrays than that over vertices.
    pub(super) fn redeclare_per_vertex(
        &mut self,
        block: &ast::Block,
        fields: &[Field],
        direction: Direction,
        is_single: bool,
    ) -> Checked {
        let (span, is_arrayed) = (block.name.span, self.vertex_count(direction).is_some());
        require!(
            self,
            self.stage != Stage::Fragment,
            span,
            "a fragment shader has no `gl_PerVertex`"
        );
        let instance =
            is_arrayed.then_some(if direction == Direction::In { "gl_in" } else { "gl_out" });
        require!(
            self,
            is_single && block.instance.map(|name| self.text(name.symbol)) == instance,
            span,
            "this `gl_PerVertex` must have {}",
            instance
                .map_or("no instance name".into(), |name| format!("the instance name `{name}[]`"))
        );
        let built_ins = &mut self.glsl.built_ins;
        let is_late = built_ins
            .used
            .keys()
            .chain(built_ins.redeclared.keys())
            .any(|&(meaning, of)| of == direction && meaning.is_per_vertex());
        built_ins.has_block[direction as usize] = !is_late;
        require!(self, !is_late, span, "`gl_PerVertex` must come before any use of its members");
        self.all(fields, |this, field| match vertex_member(&this.unit[field.name]) {
            Some(meaning) => {
                this.allow(&field.qualifiers, "a built-in variable", |tag| {
                    matches!(tag, Tag::Word(Word::In | Word::Out | Word::Invariant))
                })?;
                this.restate(field, meaning, direction)
            }
            None => fail!(
                this,
                field.name.span,
                "`gl_PerVertex` has no member `{}`",
                &this.unit[field.name]
            ),
        })
        .map(drop)
    }
}
