//! A stage's inputs and outputs, and the locations that they name.

use crate::internal::*;
use crate::limits::MAX_LOCATIONS;
use first::{Interface, Run, Unplaced};

/// A part of an input or an output that holds no struct.
#[derive(Clone)]
pub struct Part {
    pub ty: Type,
    /// Its own qualifiers, and the interpolation of what it is part of.
    pub qualifiers: Qualifiers,
    pub location: Option<u32>,
    /// Its HLSL semantic, in upper case, and the semantic's index.
    pub semantic: Option<(String, u32)>,
    pub span: Span,
}

/// The locations that are in use.
#[derive(Default)]
pub struct Locations {
    /// The components that the source names, and their scalar, by location and blend source.
    named: FxHashMap<(Direction, u32, u32), (u32, Scalar)>,
}

/// What the next part takes from the declarations around it.
#[derive(Default)]
struct Running {
    location: Option<u32>,
    semantic: Option<(String, u32)>,
}

/// Splits `TexCoord3` into `TEXCOORD` and 3.
fn split_semantic(text: &str) -> (String, u32) {
    let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name.to_ascii_uppercase(), text[name.len()..].parse().unwrap_or(0))
}

impl Checker<'_> {
    /// The parts of a variable, in the order of [`Signature::leaves_of`].
    pub fn parts(&mut self, ty: Type, qualifiers: &Qualifiers, span: Span) -> Checked<Vec<Part>> {
        require!(
            self,
            self.types.facts(ty).is_flat()
                || (self.policy.has_resource_variables && self.types.facts(ty).has_objects),
            span,
            "an input or an output cannot be a `{}`",
            self.show(ty)
        );
        let mut parts = Vec::new();
        self.collect_parts(ty, qualifiers, span, &mut Running::default(), &mut parts)?;
        Ok(parts)
    }

    fn collect_parts(
        &mut self,
        ty: Type,
        qualifiers: &Qualifiers,
        span: Span,
        running: &mut Running,
        parts: &mut Vec<Part>,
    ) -> Checked {
        let outer = (running.location.is_some(), running.semantic.is_some());
        running.location = running.location.or(qualifiers.get(Tag::Location));
        running.semantic = running
            .semantic
            .take()
            .or(qualifiers.semantic().map(|name| split_semantic(self.text(name))));
        if !self.types.facts(ty).has_numbers {
            // An empty struct has no parts, and neither has an object.
        } else if let Some(of) = self.types.fields(ty) {
            for field in &of.fields {
                let inherited = |tag: Tag| {
                    tag.is_interpolation()
                        || matches!(
                            tag,
                            Tag::Word(
                                Word::Patch
                                    | Word::Invariant
                                    | Word::Precise
                                    | Word::PerPrimitive
                                    | Word::PerVertex
                            ) | Tag::Assigned
                                | Tag::Semantic(_)
                        )
                };
                self.collect_parts(
                    field.ty,
                    &field.qualifiers.inside(qualifiers, inherited),
                    field.name.span,
                    running,
                    parts,
                )?;
            }
        } else if let (Some((element, length)), Type::Struct(_)) =
            (self.types.array(ty), self.types.innermost(ty))
        {
            (0..length.count().unwrap_or(0))
                .try_for_each(|_| self.collect_parts(element, qualifiers, span, running, parts))?;
        } else {
            require!(
                self,
                parts.len() < Signature::LEAF_LIMIT,
                span,
                "an input or an output has too many parts: the limit is {}",
                Signature::LEAF_LIMIT
            );
            parts.push(Part {
                ty,
                qualifiers: qualifiers.clone(),
                location: running.location,
                semantic: running.semantic.clone(),
                span,
            });
            let count = self.semantic_count(ty, qualifiers);
            let numbers = running
                .location
                .iter_mut()
                .chain(running.semantic.as_mut().map(|(_, index)| index));
            numbers.for_each(|number| *number = number.saturating_add(count));
        }
        running.location = running.location.filter(|_| outer.0);
        running.semantic = running.semantic.take().filter(|_| outer.1);
        Ok(())
    }

    /// How many locations a type takes.
    pub fn location_count(&self, ty: Type) -> u32 {
        match (ty.number(), self.types.array(ty), self.types.fields(ty)) {
            (Some(Number { scalar, shape: Shape::Matrix(count, lanes @ 2..), .. }), ..) => {
                u32::from(count) * scalar.times(lanes).locations()
            }
            (Some(Number { scalar, shape, .. }), ..) => scalar.times(shape.count()).locations(),
            (_, Some((element, length)), _) => {
                self.location_count(element) * length.count().unwrap_or(0)
            }
            (.., Some(of)) => of.fields.iter().map(|field| self.location_count(field.ty)).sum(),
            _ => 1,
        }
    }

    /// What is said of a part. Nothing is interpolated into a vertex shader or out of a fragment shader.
    pub fn decorations(&self, direction: Direction, part: &Part) -> Vec<Decoration> {
        let (has, facts) = (|word: Word| part.qualifiers.has(word), self.types.facts(part.ty));
        let is_between = !matches!(
            (self.stage, direction),
            (Stage::Vertex, Direction::In)
                | (Stage::Fragment, Direction::Out)
                | (Stage::Compute, _)
        );
        // DXC also marks the integers that leave a vertex shader.
        let is_whole = (self.stage == Stage::Fragment
            || self.stage == Stage::Vertex && self.b.shader_header().hlsl)
            && !has(Word::PerVertex)
            && (facts.has_integers || facts.has_bools);
        let is_flat = has(Word::Flat) || has(Word::NoInterpolation) || is_whole;
        let flags = [
            (is_between && is_flat, Decoration::Flat),
            (is_between && !is_flat && has(Word::NoPerspective), Decoration::NoPerspective),
            (is_between && has(Word::Centroid), Decoration::Centroid),
            (is_between && has(Word::Sample), Decoration::Sample),
            (has(Word::Patch), Decoration::Patch),
            (has(Word::PerPrimitive), Decoration::PerPrimitive),
            (part.qualifiers.is_relaxed(), Decoration::Relaxed),
            (has(Word::Invariant) && direction == Direction::Out, Decoration::Invariant),
        ];
        let mut decorations: Vec<_> =
            flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag).collect();
        decorations.extend(part.qualifiers.get(Tag::Component).map(Decoration::Component));
        decorations.extend(part.qualifiers.get(Tag::Index).map(Decoration::Index));
        decorations.extend(
            part.semantic
                .as_ref()
                .map(|(name, index)| Decoration::Semantic(format!("{name}{index}").into())),
        );
        decorations
    }

    /// The port of a built-in. Only an integer that comes into a fragment says how it is interpolated.
    pub fn built_in_port(&self, built_in: BuiltIn, direction: Direction, part: &Part) -> Port {
        let mut decorations = self.decorations(direction, part);
        decorations.retain(|one| {
            matches!(
                one,
                Decoration::Patch
                    | Decoration::Invariant
                    | Decoration::PerPrimitive
                    | Decoration::Semantic(_)
            )
        });
        let is_flat = (self.stage, direction) == (Stage::Fragment, Direction::In)
            && built_in.ty().element.scalar.is_integer();
        decorations.extend(is_flat.then_some(Decoration::Flat));
        Port { link: Link::BuiltIn(built_in), decorations }
    }

    /// The port of a part that is not built in. One with no location counts from the start of its [`Run`].
    pub fn located_port(&mut self, direction: Direction, part: &Part) -> Checked<Port> {
        let (first, count) = (part.location.unwrap_or(0), self.location_count(part.ty));
        require!(
            self,
            first.saturating_add(count) <= MAX_LOCATIONS,
            part.span,
            "the location is too high: the limit is {MAX_LOCATIONS} locations"
        );
        if part.location.is_some() && !part.qualifiers.has(Tag::Assigned) {
            self.claim(direction, first..first + count, part)?;
        }
        Ok(Port { link: Link::Location(first), decorations: self.decorations(direction, part) })
    }

    fn claim(
        &mut self,
        direction: Direction,
        locations: std::ops::Range<u32>,
        part: &Part,
    ) -> Checked {
        let (scalar, lanes) = match self.types.innermost(part.ty).number() {
            Some(Number { scalar, shape: Shape::Matrix(_, lanes @ 2..), .. }) => (scalar, lanes),
            other => other.map_or((U32, 2), |number| (number.scalar, number.shape.count())),
        };
        let [component, source] =
            [Tag::Component, Tag::Index].map(|tag| part.qualifiers.get(tag).unwrap_or(0));
        let words = u32::from(lanes) * scalar.words();
        require!(
            self,
            component <= 4u32.saturating_sub(words) && component.is_multiple_of(scalar.words()),
            part.span,
            "a `{}` does not fit from component {component} on",
            self.show(part.ty)
        );
        require!(self, source <= 1, part.span, "the index of an output is 0 or 1");
        let all = ((1 << words) - 1) << component;
        // A long vector of doubles goes on in a second location.
        for (location, components) in
            locations.zip([all & 0xf, all >> 4].into_iter().filter(|&part| part != 0).cycle())
        {
            let taken =
                self.locations.named.entry((direction, location, source)).or_insert((0, scalar));
            let (before, kind) = std::mem::replace(taken, (taken.0 | components, scalar));
            require!(
                self,
                before & components == 0,
                part.span,
                "location {location} is already taken"
            );
            require!(
                self,
                kind == scalar,
                part.span,
                "location {location} already holds `{}` components",
                self.show(kind)
            );
        }
        Ok(())
    }

    /// Declares an input or an output, whose `runs` need locations. If it is `per_vertex`, `leaves` are
    /// those of one element.
    pub fn interface_variable(
        &mut self,
        name: &str,
        direction: Direction,
        ty: Type,
        leaves: Vec<Leaf>,
        runs: Vec<Run>,
        per_vertex: bool,
    ) -> Var {
        let ty = self.lower(ty);
        if !runs.is_empty() {
            return self.b.declare(name, Unplaced { direction, ty, leaves, runs, per_vertex });
        }
        match Interface::of(self.b.program(), Signature { direction, ty, leaves, per_vertex }) {
            Interface::Varying(form) => self.b.declare(name, form),
            Interface::Signature(form) => self.b.declare(name, form),
        }
    }
}

impl From<Direction> for Storage {
    fn from(direction: Direction) -> Self {
        if direction == Direction::In { Storage::Input } else { Storage::Output }
    }
}
