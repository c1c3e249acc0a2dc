//! The built-in variables and constants. A variable is declared when it is first used.

mod constants;
mod opengl;
mod redeclare;
mod state;
mod table;

pub use redeclare::PerVertex;
pub use state::field_names;

use super::interface::{Vertices, interface_rights};
use super::{BlockId, Owner};
use crate::internal::*;
use crate::limits::{MAX_DISTANCES, MAX_DRAW_BUFFERS};
use constants::FIXED_UNITS;
use table::{Meaning, Passed};

type Key = (Meaning, Direction);

/// SPIR-V's numbers for the built-ins that only OpenGL has.
const OPENGL_VERTEX_ID: u32 = 5;
const OPENGL_INSTANCE_ID: u32 = 6;

/// The built-in variables of a stage.
#[derive(Default)]
pub struct Variables {
    terms: FxHashMap<Key, Term>,
    /// Vulkan's own, which others may stand in for.
    plain: FxHashMap<(BuiltIn, Direction), Var>,
    state: FxHashMap<Name, (Type, Var)>,
    /// What the files so far have made of `gl_FragCoord`, and of each `gl_PerVertex`.
    origin: Option<(redeclare::Origin, Span)>,
    per_vertex: [Option<PerVertex>; 2],
}

/// The built-in variables that a file has used or declared again.
#[derive(Default)]
pub struct Declared {
    used: FxHashMap<Key, Span>,
    redeclared: FxHashMap<Key, Field>,
    /// The input's `gl_PerVertex` and the output's, if they are declared again.
    blocks: [Option<PerVertex>; 2],
}

impl Checker<'_> {
    /// What a name that starts with `gl_` stands for.
    pub fn built_in_variable(&mut self, symbol: Symbol, span: Span) -> Checked<Term> {
        let text = self.text(symbol);
        let block = |block| {
            Ok(Term {
                ty: Type::Void,
                held: Held::Interface { block, vertex: None, foreign: false },
                span,
            })
        };
        if let Some((literal, feature)) = constants::flag(text) {
            return self.need_for(feature, text, span).map(|()| self.literal_term(literal, span));
        }
        if let Some((numbers, feature)) = constants::constant(text) {
            self.need_for(feature, text, span)?;
            let numbers = self.options.limit(text, numbers);
            let parts: Values = numbers.iter().map(|&number| self.b.constant(number)).collect();
            let value = self.b.vector(&parts);
            return Ok(self.numeric_term(value, span));
        }
        match text {
            // To name a variable would declare it.
            _ if self.is_peeking() && text != "gl_WorkGroupSize" => Err(Reported),
            "gl_in" if self.vertices(Direction::In).is_some() => {
                block(BlockId::BuiltIn(Direction::In))
            }
            "gl_out" if self.stage == Stage::TessControl => block(BlockId::BuiltIn(Direction::Out)),
            "gl_ClusterIDNV" => self.cluster_id(ast::Name::implied(symbol, span)),
            "gl_MeshVerticesEXT" if self.stage == Stage::Mesh => {
                block(BlockId::BuiltIn(Direction::Out))
            }
            "gl_MeshPrimitivesEXT" if self.stage == Stage::Mesh => block(BlockId::Primitives),
            "gl_WorkGroupSize" if self.stage.has_workgroups() => {
                let Some(sizes) = self.glsl.modes.local_size().filter(|_| self.file.has_local_size)
                else {
                    return fail!(
                        self,
                        span,
                        "`gl_WorkGroupSize` cannot be used before the local size is declared"
                    );
                };
                let sizes = sizes.map(|size| self.b.count(&size));
                Ok(Term::value(Type::vector(U32, 3), self.b.vector(&sizes), span))
            }
            _ => self.named_state(text, span).unwrap_or_else(|| {
                let name = ast::Name::implied(symbol, span);
                let key = self.built_in_here(name)?;
                let term = self.use_built_in(
                    text,
                    name,
                    key,
                    key.0.is_indices().then(|| self.primitives()),
                )?;
                self.as_in_source(text, key.0, term)
            }),
        }
    }

    /// A built-in with the type that GLSL gives it under `name`, where the IR has another.
    fn as_in_source(&mut self, name: &str, meaning: Meaning, term: Term) -> Checked<Term> {
        if name.ends_with("MaskARB") {
            let words = self.read(term).map(|all| self.first_lanes(all, 2))?;
            return Ok(Term::value(U64, self.b.repack(U64, words), term.span));
        }
        let (
            Meaning::Plain(BuiltIn::ObjectToWorld | BuiltIn::WorldToObject),
            Held::Place(place, _),
        ) = (meaning, term.held)
        else {
            return Ok(term);
        };
        let column = |index| {
            let column = self.b.expect_nth(place, index);
            self.b.load(column)
        };
        let (columns, ty) = ((0..4).map(column).collect(), Number::new(F32, Shape::Matrix(4, 3)));
        let matrix = self.assemble(ty.into(), columns);
        Ok(match name.contains("3x4") {
            true => Term::value(
                ty.shaped(Shape::Matrix(3, 4)),
                self.b.emit(Transpose { matrix }),
                term.span,
            ),
            false => Term::value(ty, matrix, term.span),
        })
    }

    /// What a member of `gl_MeshPrimitivesEXT` stands for.
    pub(super) fn primitive_member(&mut self, name: ast::Name) -> Checked<BuiltIn> {
        let text = self.text(name.symbol);
        match table::of_primitives(text).filter(|_| self.stage == Stage::Mesh) {
            Some((built_in, feature)) => self.need_for(feature, text, name.span).map(|()| built_in),
            None => fail!(self, name.span, "`gl_MeshPerPrimitiveEXT` has no member `{text}`"),
        }
    }

    /// That member, as an array over primitives.
    pub(super) fn per_primitive_member(&mut self, name: ast::Name) -> Checked<Term> {
        let key = (Meaning::Plain(self.primitive_member(name)?), Direction::Out);
        self.use_built_in(self.text(name.symbol), name, key, Some(self.primitives()))
    }

    /// The variable that a name stands for in this stage.
    pub(super) fn built_in_here(&mut self, name: ast::Name) -> Checked<Key> {
        let text = self.text(name.symbol);
        let key = match (table::variable(text, self.stage), text) {
            (Some((meaning, Some(direction), feature)), _) => {
                self.need_for(feature, text, name.span).map(|()| (meaning, direction))
            }
            (Some(_), _) | (_, "gl_in" | "gl_out" | "gl_WorkGroupSize") => {
                fail!(self, name.span, "a {} shader has no `{text}`", self.stage)
            }
            _ if ["EXT", "NV", "AMD", "ARB", "ARM", "KHR", "OVR"]
                .iter()
                .any(|vendor| text.ends_with(vendor)) =>
            {
                fail!(self, name.span, "the built-in variable `{text}` is not supported")
            }
            _ => fail!(self, name.span, "there is no built-in variable `{text}`"),
        };
        key.inspect_err(|_| self.silence(name.symbol))
    }

    /// Whether this file has used the built-in variable called `name`.
    pub(super) fn is_built_in_used(&self, name: &str) -> bool {
        let key = table::variable(name, self.stage)
            .and_then(|(meaning, direction, _)| Some((meaning, direction?)));
        key.is_some_and(|key| self.file.built_ins.used.contains_key(&key))
    }

    /// A member of `gl_PerVertex`.
    fn vertex_member(&mut self, name: ast::Name) -> Checked<Meaning> {
        let text = self.text(name.symbol);
        match table::variable(text, self.stage).filter(|(meaning, ..)| meaning.is_per_vertex()) {
            Some((meaning, _, feature)) => {
                self.need_for(feature, text, name.span).map(|()| meaning)
            }
            None => fail!(self, name.span, "`gl_PerVertex` has no member `{text}`"),
        }
    }

    /// A member of `gl_in` or `gl_out`, as an array over vertices.
    pub(super) fn per_vertex_member(
        &mut self,
        name: ast::Name,
        direction: Direction,
    ) -> Checked<Term> {
        let meaning = self.vertex_member(name)?;
        self.use_built_in(
            self.text(name.symbol),
            name,
            (meaning, direction),
            self.vertices(direction),
        )
    }

    /// `gl_Vertex`, for a function that reads it.
    pub(super) fn vertex_position(&mut self, name: ast::Name) -> Checked<Term> {
        self.use_built_in("gl_Vertex", name, (Meaning::Attribute(0, 4), Direction::In), None)
    }

    /// The type of a built-in variable. Some arrays have no length.
    fn built_in_shape(&mut self, meaning: Meaning, span: Span) -> Checked<Type> {
        let vector = Type::vector(F32, 4);
        let (element, length) = match meaning {
            Meaning::Plain(built_in) => {
                let BuiltInType { element, length } = built_in.ty();
                (Type::vector(element.scalar, element.lanes), length.map(Length::Fixed))
            }
            Meaning::Distances(_) => (F32.into(), Some(Length::Runtime)),
            Meaning::Passed(Passed::TexCoord) => (vector, Some(Length::Runtime)),
            Meaning::Passed(Passed::FogFragCoord) => (F32.into(), None),
            Meaning::Passed(_) | Meaning::FragColor => (vector, None),
            Meaning::FragData => (vector, Some(Length::Fixed(MAX_DRAW_BUFFERS))),
            Meaning::Attribute(_, lanes) => (Type::vector(F32, lanes), None),
            Meaning::InstanceId => (I32.into(), None),
        };
        length.map_or(Ok(element), |length| self.array_of(element, length, span))
    }

    /// Gives an array of distances or of texture coordinates its length, which has a limit.
    fn settle_built_in(&mut self, (meaning, direction): Key, declared: &mut Field) -> Checked {
        let (what, limit) = match meaning {
            Meaning::Distances(_) => ("distances", MAX_DISTANCES),
            Meaning::Passed(Passed::TexCoord) => ("texture coordinates", FIXED_UNITS),
            _ => return Ok(()),
        };
        self.settle_length(Owner::BuiltIn(Some(direction)), declared)?;
        let (span, length) =
            (declared.name.span, self.types.array(declared.ty).map(|(_, length)| length));
        let Some(Length::Fixed(count)) = length else {
            return fail!(self, span, "the number of {what} cannot be a specialisation constant");
        };
        require!(self, count <= limit, span, "too many {what}: the limit is {limit}");
        Ok(())
    }

    fn use_built_in(
        &mut self,
        text: &str,
        name: ast::Name,
        key: Key,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let ((meaning, direction), span, file) = (key, name.span, &mut self.file.built_ins);
        file.used.entry(key).or_insert(span);
        let again = file.redeclared.get(&key).cloned();
        let is_left_out = again.is_none()
            && file.blocks[direction as usize].is_some()
            && meaning.is_per_vertex()
            && self.stage != Stage::Fragment;
        require!(self, !is_left_out, span, "`{text}` is not in this shader's `gl_PerVertex`");
        let mut declared = match again {
            Some(again) => Field { name, ..again },
            None => Field {
                name,
                ty: self.built_in_shape(meaning, span)?,
                qualifiers: Qualifiers::default(),
            },
        };
        self.settle_built_in(key, &mut declared)?;
        let rights = interface_rights(&declared.qualifiers, direction, vertices);
        let term = match self.glsl.built_ins.terms.get(&key) {
            Some(&term) => term,
            None => self.declare_built_in(text, declared, key, vertices)?,
        };
        self.glsl.built_ins.terms.insert(key, term);
        let Held::Place(place, _) = term.held else { return Err(Reported) };
        Ok(Term::place(term.ty, place, rights, span))
    }

    fn declare_built_in(
        &mut self,
        text: &str,
        mut declared: Field,
        (meaning, direction): Key,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let ast::Name { symbol, span, .. } = declared.name;
        if self.file.all_invariant || self.link.invariant.contains(&(self.stage, symbol)) {
            declared.qualifiers.set(Word::Invariant, 0, span, None);
        }
        let ty = self.over_vertices(declared.ty, vertices, span)?;
        let variable = match meaning {
            Meaning::Plain(BuiltIn::VertexIndex) if self.options.glsl.targets_opengl => {
                return self.numbered_input(declared.name, OPENGL_VERTEX_ID);
            }
            Meaning::Plain(built_in) => {
                let own = self.plain_built_in(
                    text,
                    built_in,
                    direction,
                    &declared.qualifiers,
                    vertices,
                    span,
                )?;
                self.as_in_opengl(text, built_in, direction, own, span)?
            }
            Meaning::Distances(kind) => {
                require!(
                    self,
                    !declared.qualifiers.has(Tag::XfbOffset),
                    span,
                    "capturing `{text}` is not supported"
                );
                let lowered = self.lower(ty);
                let own = self.b.declare(
                    text,
                    Distances { direction, kind, ty: lowered, per_vertex: vertices.is_some() },
                );
                if (meaning, direction) == (Meaning::CLIP, Direction::Out) {
                    self.enabled_distances(own)
                } else {
                    own
                }
            }
            Meaning::Passed(passed) => return self.passed(passed, declared, direction, vertices),
            Meaning::Attribute(location, _) => {
                return self.at_location(text, declared, location, direction);
            }
            Meaning::FragData => {
                return self
                    .fragment_colors(span)
                    .and_then(|()| self.at_location(text, declared, 0, direction));
            }
            Meaning::FragColor => self.frag_color(declared)?,
            Meaning::InstanceId if self.options.glsl.targets_opengl => {
                return self.numbered_input(declared.name, OPENGL_INSTANCE_ID);
            }
            Meaning::InstanceId => self.instance_id(span)?,
        };
        Ok(Term::place(ty, variable, Storage::from(direction), span))
    }

    /// One of Vulkan's own built-in variables.
    fn plain_built_in(
        &mut self,
        text: &str,
        built_in: BuiltIn,
        direction: Direction,
        qualifiers: &Qualifiers,
        vertices: Option<Vertices>,
        span: Span,
    ) -> Checked<Var> {
        if let Some(&known) = self.glsl.built_ins.plain.get(&(built_in, direction)) {
            return Ok(known);
        }
        let (one, mut qualifiers) =
            (self.built_in_shape(Meaning::Plain(built_in), span)?, qualifiers.clone());
        if matches!(built_in, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) {
            qualifiers.set(Word::Patch, 0, span, None);
        }
        if self.stage == Stage::Mesh
            && direction == Direction::Out
            && !Meaning::Plain(built_in).is_per_vertex()
        {
            qualifiers.set(Word::PerPrimitive, 0, span, None);
        }
        let captured = self.captured(&qualifiers, &[one], span)?;
        let stream = qualifiers.get(Tag::Stream).filter(|&stream| stream > 0);
        let mut port = self.built_in_port(
            built_in,
            direction,
            &Part { ty: one, qualifiers, location: None, semantic: None, span },
        );
        port.decorations.extend(captured.iter().cloned().chain(stream.map(Decoration::Stream)));
        let ty = self.over_vertices(one, vertices, span)?;
        let variable = self.interface_variable(
            text,
            direction,
            ty,
            vec![Leaf::Port(port)],
            Vec::new(),
            vertices.is_some(),
        );
        self.glsl.captures.variables.extend(captured.first().map(|_| variable));
        Ok(*self.glsl.built_ins.plain.entry((built_in, direction)).or_insert(variable))
    }

    fn at_location(
        &mut self,
        text: &str,
        mut declared: Field,
        location: u32,
        direction: Direction,
    ) -> Checked<Term> {
        declared.qualifiers.set(Tag::Location, location, declared.name.span, None);
        self.placed(text, text, declared, 1, direction, None)
    }
}
