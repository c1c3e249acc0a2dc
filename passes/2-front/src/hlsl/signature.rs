//! A stage's inputs and outputs, and where their semantics send them.

use super::semantics::{self, Route, VULKAN_BUILT_INS};
use crate::internal::*;
use crate::limits::MAX_DISTANCES;

/// How many render targets Direct3D has.
const TARGETS: u32 = 8;

/// One variable of the interface.
pub struct End {
    pub name: String,
    /// Its type for one vertex.
    pub ty: Type,
    /// How many vertices it is for, if it is an array over them.
    pub vertices: Option<u32>,
    pub parts: Vec<Part>,
    pub span: Span,
}

impl Checker<'_> {
    /// Declares all inputs, or all outputs. Those of each vertex take their locations first.
    /// It gives the variable of each end, and the routes of its parts.
    pub(super) fn signature(
        &mut self,
        ends: &mut [End],
        direction: Direction,
    ) -> Checked<(Vec<Term>, Vec<Vec<Route>>)> {
        let has_position =
            ends.iter().flat_map(|end| &end.parts).any(|part| part.is("SV_POSITION"));
        let routes = self.all(&mut *ends, |this, end| {
            let per_vertex = end.vertices.is_some();
            this.all(&mut end.parts, |this, part| {
                this.route(part, direction, per_vertex, has_position)
            })
        })?;
        self.sort_locations(ends, &routes, direction);
        let all: Vec<_> = ends.iter().flat_map(|end| &end.parts).zip(routes.concat()).collect();
        let mut order: Vec<_> = ends.iter().zip(&routes).enumerate().collect();
        order.sort_by_key(|(_, (end, _))| end.vertices.is_none());
        let (mut semantics, mut built_ins) = (FxHashSet::default(), FxHashSet::default());
        let mut terms = self.all(order, |this, (position, (end, routes))| {
            if routes[..] == [Route::Unconnected] {
                let ty = this.lower(end.ty);
                let variable = this.b.declare(&*end.name, Private { ty });
                this.preset(variable, None);
                return Ok((position, Term::place(end.ty, variable, Storage::Input, end.span)));
            }
            let leaves = this.all(end.parts.iter().zip(routes), |this, (part, &route)| {
                let is_new = match route {
                    Route::BuiltIn(built_in) => built_ins.insert(built_in),
                    _ => {
                        semantics.insert((
                            &part.semantic,
                            end.vertices,
                            part.qualifiers.get(Tag::Stream),
                        )) || (route == Route::Located && direction == Direction::In)
                    }
                };
                require!(this, is_new, part.span, "this semantic is already taken");
                let mut port = match route {
                    Route::Located | Route::Target | Route::Unconnected => {
                        this.located_port(direction, part)?
                    }
                    Route::BuiltIn(built_in) => this.system_value(built_in, direction, part)?,
                    Route::Distances(kind) => match this.distances(kind, part, &all)? {
                        // DXBC gives each semantic a place of its own, as it does for any other.
                        _ if this.is_dxbc() => this.located_port(direction, part)?,
                        leaf => return Ok(leaf),
                    },
                };
                port.decorations.extend(part.qualifiers.get(Tag::Stream).map(Decoration::Stream));
                if this.is_dxbc() {
                    port.decorations.extend(this.dxbc_decorations(part, route));
                }
                Ok(Leaf::Port(port))
            })?;
            this.b.span = end.span;
            let ty = end.vertices.map_or(Ok(end.ty), |count| {
                this.array_of(end.ty, Length::Fixed(count), end.span)
            })?;
            let is_open = |(_, (part, leaf)): &(u32, (&Part, &Leaf))| {
                part.location.is_none()
                    && matches!(leaf, Leaf::Port(Port { link: Link::Location(_), .. }))
            };
            let run = |(first, (part, _)): (u32, (&Part, _))| {
                let key = format!("{}.{position}.{first}", end.name).into();
                first::Run {
                    key,
                    first,
                    leaves: 1,
                    locations: this.location_count(part.ty),
                    wanted: None,
                }
            };
            let runs = (0..).zip(end.parts.iter().zip(&leaves)).filter(is_open).map(run).collect();
            let variable = this.interface_variable(
                &end.name,
                direction,
                ty,
                leaves,
                runs,
                end.vertices.is_some(),
            );
            Ok((position, Term::place(ty, variable, Storage::from(direction), end.span)))
        })?;
        terms.sort_by_key(|&(position, _)| position);
        Ok((terms.into_iter().map(|(_, term)| term).collect(), routes))
    }

    pub(super) fn is_dxbc(&self) -> bool {
        self.options.hlsl.for_direct3d && !self.is_direct3d_9()
    }

    /// What DXBC's signatures say of a part, and Vulkan's interfaces do not.
    fn dxbc_decorations(&self, part: &Part, route: Route) -> Vec<Decoration> {
        // The outermost semantic comes first, and overrides those of fields.
        let written = part.qualifiers.0.iter().find_map(|entry| match entry.tag {
            Tag::Semantic(name) => Some(self.text(name)),
            _ => None,
        });
        let spelling = written
            .map(|text| text.trim_end_matches(|letter: char| letter.is_ascii_digit()))
            .filter(|name| name.contains(|letter: char| letter.is_ascii_lowercase()));
        let is_position = route == Route::BuiltIn(BuiltIn::FragCoord);
        let all = [
            spelling.map(|name| Decoration::Spelling(name.into())),
            part.qualifiers.has(Tag::Align).then_some(Decoration::Aligned),
            part.qualifiers
                .min_precision()
                .filter(|_| matches!(route, Route::Located | Route::Target))
                .map(Decoration::MinPrecision),
            (is_position && part.qualifiers.has(Word::Centroid)).then_some(Decoration::Centroid),
            (is_position && part.qualifiers.has(Word::Sample)).then_some(Decoration::Sample),
        ];
        all.into_iter().flatten().collect()
    }

    fn route(
        &mut self,
        part: &mut Part,
        direction: Direction,
        per_vertex: bool,
        has_position: bool,
    ) -> Checked<Route> {
        let (stage, end) =
            (self.stage, if direction == Direction::In { "an input" } else { "an output" });
        require!(
            self,
            !part.qualifiers.has(Tag::Index)
                || (stage, direction) == (Stage::Fragment, Direction::Out)
                    && (part.is("SV_TARGET") || part.is("COLOR")),
            part.span,
            "`vk::index` only applies to a render target of a pixel shader"
        );
        if let Some(indices) = part
            .qualifiers
            .find(|tag| if let Tag::BuiltIn(built_in) = tag { Some(built_in) } else { None })
            .filter(|built_in| built_in.stages(direction) == [Stage::Mesh])
        {
            return Ok(Route::BuiltIn(indices));
        }
        if let Some(&(name, built_in, of, at)) =
            VULKAN_BUILT_INS.iter().find(|row| part.qualifiers.has(Tag::BuiltIn(row.1)))
        {
            let is_point_size = built_in == BuiltIn::PointSize
                && (per_vertex || direction == Direction::Out)
                && !matches!(stage, Stage::Fragment | Stage::Compute);
            if (built_in, stage, direction) == (BuiltIn::PointSize, Stage::Fragment, Direction::In)
            {
                return Ok(Route::Unconnected);
            }
            require!(
                self,
                (of, at) == (stage, direction)
                    || is_point_size
                    || (matches!(built_in, BuiltIn::DrawIndex | BuiltIn::DeviceIndex)
                        && built_in.stages(direction).contains(&stage)),
                part.span,
                "`{name}` cannot be {end} of a {stage} shader"
            );
            return Ok(Route::BuiltIn(built_in));
        }
        let Some((written, index)) = &part.semantic else {
            return fail!(self, part.span, "{end} of the entry point needs a semantic");
        };
        // A vertex shader's `POSITION` becomes the system value, so the pixel shader's must too.
        let is_position = self.is_dxbc()
            && (&**written, *index, stage, direction)
                == ("POSITION", 0, Stage::Fragment, Direction::In);
        let name = semantics::modern(written, *index, stage, direction)
            .or(is_position.then_some("SV_POSITION"))
            .filter(|&name| self.takes_old_forms() && !(has_position && name == "SV_POSITION"))
            .unwrap_or(written);
        let route = match stage == Stage::Mesh && part.qualifiers.has(Word::PerPrimitive) {
            true => semantics::of_primitive(name),
            false => semantics::route(name, stage, direction, per_vertex),
        };
        let Some(route) = route else {
            return fail!(
                self,
                part.span,
                "{end} of a {stage} shader cannot have the semantic `{name}` here"
            );
        };
        // The IR has each built-in once, so those of later streams are data that keep their semantics.
        let route = if part.qualifiers.has(Tag::Stream) { Route::Located } else { route };
        let scalar = self.types.innermost(part.ty).number().map(|number| number.scalar);
        require!(
            self,
            route == Route::Located || scalar != Some(F64),
            part.span,
            "the system value `{name}` cannot be a `{}`",
            self.show(part.ty)
        );
        if route == Route::Target {
            let fits = index.saturating_add(self.location_count(part.ty)) <= TARGETS;
            require!(self, fits, part.span, "there are only {TARGETS} render targets");
            if self.options.hlsl.for_direct3d {
                // Direct3D's target is the semantic's index, whatever is said for Vulkan.
                part.location = None;
                part.qualifiers.remove(Tag::Index);
            }
            part.location = part.location.or(Some(*index));
        }
        if (route, direction) == (Route::Located, Direction::In) {
            let wanted = format!("{written}{index}");
            let mut given = self
                .options
                .hlsl
                .input_locations
                .iter()
                .filter(|(semantic, _)| semantic.eq_ignore_ascii_case(&wanted));
            let given = if per_vertex { given.next() } else { given.next_back() };
            part.location = part.location.or(given.map(|&(_, location)| location));
        }
        if !per_vertex
            && matches!(
                (stage, direction),
                (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
            )
            && !matches!(route, Route::BuiltIn(BuiltIn::TessCoord | BuiltIn::PrimitiveId))
        {
            part.qualifiers.set(Word::Patch, 0, part.span, None);
        }
        self.b.header().modes.extend(semantics::mode(name));
        Ok(route)
    }

    fn system_value(
        &mut self,
        built_in: BuiltIn,
        direction: Direction,
        part: &Part,
    ) -> Checked<Port> {
        let is_linear = built_in == BuiltIn::BaryCoord && part.qualifiers.has(Word::NoPerspective);
        let BuiltInType { element, length } = built_in.ty();
        let lanes = part
            .ty
            .number()
            .filter(|number| !number.shape.is_grid())
            .map(|number| number.shape.count());
        let fits = match length {
            Some(length @ 2..) => self.types.facts(part.ty).words <= length.into(),
            _ => {
                lanes.is_some_and(|lanes| {
                    lanes == element.lanes || (lanes < element.lanes && direction == Direction::In)
                }) && part.ty.number().is_some_and(|number| number.scalar != F64)
            }
        };
        require!(
            self,
            fits,
            part.span,
            "this system value is a `{}`, not a `{}`",
            self.show(Type::vector(element.scalar, element.lanes)),
            self.show(part.ty)
        );
        Ok(self.built_in_port(
            if is_linear { BuiltIn::BaryCoordNoPersp } else { built_in },
            direction,
            part,
        ))
    }

    /// Vulkan has one array of each kind, which holds the parts in the order of their indices.
    fn distances(
        &mut self,
        kind: DistanceKind,
        part: &Part,
        all: &[(&Part, Route)],
    ) -> Checked<Leaf> {
        let before = all.iter().filter(|(other, route)| {
            *route == Route::Distances(kind) && other.semantic < part.semantic
        });
        let first: u64 = before.map(|(other, _)| self.types.facts(other.ty).components).sum();
        let is_floats = self
            .types
            .innermost(part.ty)
            .number()
            .is_some_and(|number| number.scalar == F32 && !number.shape.is_matrix());
        require!(
            self,
            is_floats,
            part.span,
            "distances must be floats, not `{}`",
            self.show(part.ty)
        );
        let fits = first + self.types.facts(part.ty).components <= MAX_DISTANCES.into();
        require!(self, fits, part.span, "too many distances: the limit is {MAX_DISTANCES}");
        Ok(Leaf::Distances(kind, first as u32))
    }
}

impl Part {
    /// Whether it is a clip or a cull distance.
    pub fn is_distance(&self) -> bool {
        self.is("SV_CLIPDISTANCE") || self.is("SV_CULLDISTANCE")
    }

    /// Whether its semantic has this name, at any index.
    pub fn is(&self, name: &str) -> bool {
        self.semantic.as_ref().is_some_and(|(own, _)| own == name)
    }
}
