//! `in` and `out` variables.

use super::Owner;
use crate::internal::*;
use crate::limits::MAX_PATCH_VERTICES;
use Direction::{In, Out};

/// The outermost array of an input or an output, if that is over vertices.
#[derive(Clone, Copy)]
pub struct Vertices {
    pub count: u32,
    /// Whether the declaration leaves the count to a layout.
    pub is_open: bool,
}

pub fn word_for(direction: Direction) -> Word {
    if direction == In { Word::In } else { Word::Out }
}

impl Checker<'_> {
    /// The vertices that the inputs or the outputs of this stage are arrays over.
    pub(super) fn vertices(&self, direction: Direction) -> Option<Vertices> {
        match (self.stage, direction) {
            (Stage::TessControl | Stage::TessEvaluation, In) => {
                Some(Vertices { count: MAX_PATCH_VERTICES, is_open: false })
            }
            (Stage::Geometry, In) | (Stage::TessControl | Stage::Mesh, Out) => Some(Vertices {
                count: self.glsl.vertices.unwrap_or(MAX_PATCH_VERTICES),
                is_open: true,
            }),
            _ => None,
        }
    }

    /// The primitives that some outputs of a mesh shader are arrays over.
    pub(super) fn primitives(&self) -> Vertices {
        Vertices { count: self.glsl.primitives.unwrap_or(1), is_open: false }
    }

    /// What one vertex has of a declaration, and how many vertices there are.
    pub(super) fn split_vertices(
        &mut self,
        declared: &Field,
        direction: Direction,
    ) -> Checked<(Type, Option<Vertices>)> {
        let (&Field { name, ty, ref qualifiers }, text) =
            (declared, self.text(declared.name.symbol));
        let vertices = match self.types.array(ty).and_then(|(_, length)| length.count()) {
            _ if qualifiers.has(Word::PerPrimitive) && direction == Out => Some(self.primitives()),
            count if qualifiers.has(Word::PerVertex) => {
                Some(Vertices { count: count.unwrap_or(3).min(3), is_open: false })
            }
            _ => self.vertices(direction).filter(|_| !qualifiers.has(Word::Patch)),
        };
        let Some(vertices) = vertices else { return Ok((ty, None)) };
        let Some((element, length)) = self.types.array(ty) else {
            return fail!(
                self,
                name.span,
                "`{text}` must be an array, with an element for each vertex"
            );
        };
        let Some(written) = length.count() else { return Ok((element, Some(vertices))) };
        let is_known = !vertices.is_open || self.glsl.vertices.is_some();
        let count = if is_known {
            vertices.count
        } else {
            *self.file.sized_vertices.get_or_insert(written)
        };
        require!(
            self,
            written == count,
            name.span,
            "`{text}` must have {count} elements, one for each vertex"
        );
        Ok((element, Some(Vertices { count, is_open: false })))
    }

    /// Whether the application, and not another stage, is at the other end.
    pub(super) fn is_end(&self, direction: Direction) -> bool {
        matches!((self.stage, direction), (Stage::Vertex, In) | (Stage::Fragment, Out))
    }

    pub(super) fn allow_interface(&mut self, declared: &Field, direction: Direction) -> Checked {
        let (stage, word, is_end, span) =
            (self.stage, word_for(direction), self.is_end(direction), declared.name.span);
        require!(
            self,
            stage.has_varyings() && (stage, direction) != (Stage::Mesh, In),
            span,
            "a {stage} shader has no `{word}` variables"
        );
        self.allow(
            &declared.qualifiers,
            &format!("an `{word}` variable of a {stage} shader"),
            |tag| match tag {
                Tag::Location | Tag::Component | Tag::Word(Word::Invariant) => true,
                Tag::Index => (stage, direction) == (Stage::Fragment, Out),
                Tag::Word(Word::PerVertex) => (stage, direction) == (Stage::Fragment, In),
                Tag::Word(Word::PerPrimitive) => {
                    matches!((stage, direction), (Stage::Mesh, Out) | (Stage::Fragment, In))
                }
                Tag::XfbBuffer | Tag::XfbOffset | Tag::XfbStride => {
                    direction == Out && !matches!(stage, Stage::Fragment | Stage::Mesh)
                }
                Tag::Stream => (stage, direction) == (Stage::Geometry, Out),
                Tag::Word(Word::Patch) => matches!(
                    (stage, direction),
                    (Stage::TessControl, Out) | (Stage::TessEvaluation, In)
                ),
                tag => tag == word.into() || (tag.is_interpolation() && !is_end),
            },
        )?;
        if declared.qualifiers.has(Word::Invariant) {
            self.allow_invariant(declared.name, direction.into())?;
        }
        if declared.qualifiers.has(Tag::Location) && !is_end {
            self.need(Feature::VaryingLocations, span)?;
        }
        Ok(())
    }

    pub(super) fn allow_invariant(&mut self, name: ast::Name, storage: Storage) -> Checked {
        match (storage, self.stage) {
            (Storage::Output, Stage::Fragment) => self.need(Feature::InvariantFragments, name.span),
            (Storage::Output, _) => Ok(()),
            (Storage::Input, stage) if stage != Stage::Vertex => {
                self.need(Feature::InvariantInputs, name.span)?;
                self.allow_invariant_input(name)
            }
            _ => fail!(self, name.span, "only what passes between stages can be `invariant`"),
        }
    }

    /// Refuses a type that an input or an output cannot have, for one vertex.
    pub(super) fn allow_interface_type(
        &mut self,
        declared: &Field,
        direction: Direction,
    ) -> Checked {
        let (&Field { name: ast::Name { span, .. }, ty, ref qualifiers }, end) =
            (declared, (self.stage, direction));
        let (innermost, facts) = (self.types.innermost(ty), self.types.facts(ty));
        let (fields, is_matrix) = (
            self.types.fields(innermost),
            innermost.number().is_some_and(|one| one.shape.is_matrix()),
        );
        let is_nested = self.types.array(ty).is_some_and(|(element, _)| element != innermost)
            || fields.as_ref().is_some_and(|of| {
                ty != innermost || of.fields.iter().any(|field| field.ty.number().is_none())
            });
        let is_refused = match end {
            (Stage::Vertex, In) => fields.is_some(),
            (Stage::Fragment, Out) => {
                fields.is_some() || facts.has_doubles() || is_matrix || (is_nested && self.is_es())
            }
            (Stage::Vertex, Out) | (Stage::Fragment, In) => is_nested && self.is_es(),
            _ => false,
        };
        require!(
            self,
            !is_refused && !facts.has_bools && facts.is_flat() && self.is_carried(ty),
            span,
            "this input or output cannot be a `{}`",
            self.show(ty)
        );
        let needs = [
            (facts.has_integers, Feature::IntegerInterfaces),
            (fields.is_some(), Feature::StructInterfaces),
            (end == (Stage::Vertex, In) && facts.has_doubles(), Feature::DoubleAttributes),
            (end == (Stage::Vertex, In) && ty != innermost, Feature::AttributeArrays),
        ];
        needs
            .into_iter()
            .filter(|need| need.0)
            .try_for_each(|(_, feature)| self.need(feature, span))?;
        let is_interpolated = end == (Stage::Fragment, In)
            || (end == (Stage::Vertex, Out) && self.is_es() && self.unit.version.number == 300);
        require!(
            self,
            !(is_interpolated && (facts.has_integers || facts.has_doubles()))
                || qualifiers.has(Word::Flat)
                || qualifiers.has(Word::PerVertex),
            span,
            "{} {} shader must be `flat`",
            if facts.has_integers { "an integer" } else { "a `double`" },
            if direction == In { "input of a fragment" } else { "output of a vertex" }
        );
        require!(
            self,
            !qualifiers.has(Tag::Component) || !(fields.is_some() || is_matrix),
            span,
            "a `{}` cannot have a `component`",
            self.show(ty)
        );
        Ok(())
    }

    /// Whether a location can hold each scalar of a type.
    fn is_carried(&self, ty: Type) -> bool {
        let one = self.types.innermost(ty);
        let fields = self.types.fields(one);
        one.number().is_none_or(|number| number.scalar.is_varying())
            && fields.is_none_or(|of| of.fields.iter().all(|field| self.is_carried(field.ty)))
    }

    /// An `in` or `out` variable.
    pub(super) fn varying(&mut self, mut declared: Field, direction: Direction) -> Checked<Term> {
        self.allow_interface(&declared, direction)?;
        let (one, vertices) = self.split_vertices(&declared, direction)?;
        if vertices.is_none() {
            self.settle_length(Owner::Stage, &mut declared)?;
        }
        let one = Field { ty: if vertices.is_some() { one } else { declared.ty }, ..declared };
        self.allow_interface_type(&one, direction)?;
        let whole =
            Field { ty: self.over_vertices(one.ty, vertices, one.name.span)?, ..one.clone() };
        self.global_of_stage(&whole, Some(word_for(direction)), Initializer::None, |this| {
            this.connect(this.text(one.name.symbol), one.name, one, direction, vertices)
        })
    }

    pub(super) fn over_vertices(
        &mut self,
        one: Type,
        vertices: Option<Vertices>,
        span: Span,
    ) -> Checked<Type> {
        vertices.map_or(Ok(one), |vertices| self.array_of(one, Length::Fixed(vertices.count), span))
    }

    /// Declares a variable, of which each of `vertices` has what `declared` says. Other stages know
    /// it as `key`, and this one reaches it through the name `user`.
    pub(super) fn connect(
        &mut self,
        key: &str,
        user: ast::Name,
        mut declared: Field,
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let (ast::Name { symbol, span, .. }, qualifiers) =
            (declared.name, &mut declared.qualifiers);
        let is_placed = qualifiers.has(Tag::Location)
            || !(qualifiers.has(Tag::Component) || qualifiers.has(Tag::Index));
        require!(self, is_placed, span, "`component` and `index` need a `location`");
        if self.link.invariant.contains(&(self.stage, symbol)) {
            qualifiers.set(Word::Invariant, 0, span, None);
        }
        if direction == Out && !qualifiers.has(Tag::Stream) && self.file.stream > 0 {
            qualifiers.set(Tag::Stream, self.file.stream, span, None);
        }
        if direction == In && !self.feed(key, user, &mut declared) {
            return self.unconnected(self.text(symbol), &declared, direction, vertices);
        }
        let count = self.location_count(declared.ty);
        self.placed(key, self.text(symbol), declared, count, direction, vertices)
    }

    /// Declares a variable at its location, or else as one that needs `count` of them.
    pub(super) fn placed(
        &mut self,
        key: &str,
        name: &str,
        mut declared: Field,
        count: u32,
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let span = declared.name.span;
        let is_open = !declared.qualifiers.has(Tag::Location);
        if is_open {
            self.allow_unplaced(name, direction, span)?;
        }
        // Only the first stream is drawn.
        let stream = declared.qualifiers.get(Tag::Stream).filter(|&stream| stream > 0);
        if direction == Out && stream.is_none() {
            self.offer(key, &declared);
        }
        if self.file.all_invariant {
            declared.qualifiers.set(Word::Invariant, 0, span, None);
        }
        if is_open {
            declared.qualifiers.set(Tag::Location, 0, span, None);
            declared.qualifiers.set(Tag::Assigned, 0, span, None);
        }
        let parts = self.parts(declared.ty, &declared.qualifiers, span)?;
        let wanted = declared.qualifiers.get(Tag::Wanted);
        let run = is_open.then(|| first::Run {
            key: key.into(),
            first: 0,
            leaves: parts.len() as u32,
            locations: count,
            wanted,
        });
        let types: Vec<_> = parts.iter().map(|part| part.ty).collect();
        let mut captured = self.captured(&declared.qualifiers, &types, span)?.into_iter();
        let is_captured = captured.len() > 0;
        let leaves = self.all(&parts, |this, part| {
            let mut port = this.located_port(direction, part)?;
            port.decorations.extend(captured.next());
            port.decorations.extend(stream.map(Decoration::Stream));
            port.decorations.extend(this.glsl.open_block.clone());
            Ok(Leaf::Port(port))
        })?;
        let ty = self.over_vertices(declared.ty, vertices, span)?;
        self.b.span = span;
        let variable = self.interface_variable(
            name,
            direction,
            ty,
            leaves,
            Vec::from_iter(run),
            vertices.is_some(),
        );
        self.glsl.captures.variables.extend(is_captured.then_some(variable));
        Ok(Term::place(
            ty,
            variable,
            interface_rights(&declared.qualifiers, direction, vertices),
            span,
        ))
    }

    /// Refuses to choose a location that another stage, compiled apart, might choose otherwise.
    fn allow_unplaced(&mut self, name: &str, direction: Direction, span: Span) -> Checked {
        if self.options.glsl.auto_map_locations || self.goal == Goal::Part {
            return Ok(());
        }
        require!(
            self,
            !self.follows_glslc(),
            span,
            "`{name}` needs a `location`; `-fauto-map-locations` numbers those that have none in order"
        );
        let has_neighbour =
            if direction == In { self.link.previous.is_some() } else { self.link.next.is_some() };
        let is_whole = self.goal == Goal::Program && !self.options.glsl.separable;
        require!(
            self,
            self.is_end(direction) || has_neighbour || is_whole,
            span,
            "`{name}` has no `location`, so only its name ties it to the other stage: compile both with `--link`, or number them in order with `--auto-map-locations`"
        );
        Ok(())
    }

    /// An input or an output with nothing at its other end, which is no part of the interface.
    pub(super) fn unconnected(
        &mut self,
        name: &str,
        declared: &Field,
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Term> {
        let ty = self.over_vertices(declared.ty, vertices, declared.name.span)?;
        let lowered = self.lower(ty);
        let variable = self.b.declare(name, Private { ty: lowered });
        Ok(Term::place(
            ty,
            variable,
            interface_rights(&declared.qualifiers, direction, vertices),
            declared.name.span,
        ))
    }
}

pub fn interface_rights(
    qualifiers: &Qualifiers,
    direction: Direction,
    vertices: Option<Vertices>,
) -> Rights {
    Rights {
        vertices: vertices.map(|vertices| vertices.is_open),
        ..Rights::from(Storage::from(direction)).under(qualifiers)
    }
}
