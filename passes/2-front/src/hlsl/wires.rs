//! Connecting an entry point's parameters with the interface.
//!
//! Usually each parameter is one variable, which a pass takes apart. Where that cannot be, each
//! semantic gets a variable of its own, a *wire*, which the entry point's caller receives or sends:
//!
//! - fxc gives each register of an array or a matrix a semantic, and lets inputs share one;
//! - a hull shader's outputs are shared by its invocations, so no pass may copy them;
//! - objects among the parameters are resources.

use super::semantics::Route;
use super::signature::End;
use crate::internal::*;
use first::{Adaptation, Receive, Send, Wire};

/// Where the numbers of one parameter are.
#[derive(Clone)]
pub struct Connection {
    pub ty: Type,
    /// The variable, if it is the whole parameter.
    whole: Option<Term>,
    wires: Vec<Wire>,
    vertices: Option<u32>,
}

impl Connection {
    pub fn whole(&self) -> Option<Term> {
        self.whole
    }
}

impl Checker<'_> {
    /// Whether the vectors of a matrix that have semantics are its columns.
    fn has_column_semantics(&self, qualifiers: &Qualifiers) -> bool {
        self.is_fxc() && qualifiers.row_major().unwrap_or(!self.packs_rows())
    }

    /// How many indices of a semantic a type with no struct takes.
    pub fn semantic_count(&self, ty: Type, qualifiers: &Qualifiers) -> u32 {
        match (ty.number().map(|number| number.shape), self.types.array(ty)) {
            _ if !self.is_fxc() => self.location_count(ty),
            (Some(Shape::Matrix(rows, columns)), _) => {
                if self.has_column_semantics(qualifiers) { columns } else { rows }.into()
            }
            (_, Some((element, length))) => {
                self.semantic_count(element, qualifiers) * length.count().unwrap_or(0)
            }
            _ => 1,
        }
    }

    /// The wires of one part, each with the components of the part that it carries.
    fn split_part(
        &mut self,
        part: &Part,
        direction: Direction,
    ) -> Checked<Vec<(Part, Vec<usize>)>> {
        let (count, element) =
            (self.types.facts(part.ty).components as usize, self.types.innermost(part.ty));
        let number = element.number().ok_or(Reported)?;
        let levels = [("SV_TESSFACTOR", 4), ("SV_INSIDETESSFACTOR", 2)]
            .into_iter()
            .find(|(name, _)| part.is(name));
        if let Some((_, length)) = levels {
            let ty = self.array_of(F32.into(), Length::Fixed(length), part.span)?;
            require!(
                self,
                count <= length as usize,
                part.span,
                "there are at most {length} of these factors"
            );
            return Ok(vec![(Part { ty, ..part.clone() }, (0..count).collect())]);
        }
        if !self.is_fxc() || (part.is_distance() && !self.is_dxbc()) {
            let is_bool =
                number.scalar == Bool && element == part.ty && direction == Direction::Out;
            return Ok(vec![(
                Part { ty: if is_bool { number.of(U32).into() } else { part.ty }, ..part.clone() },
                (0..count).collect(),
            )]);
        }
        let size = usize::from(number.shape.count());
        let (lines, across, down) = match number.shape {
            Shape::Matrix(_, columns) if self.has_column_semantics(&part.qualifiers) => {
                (columns.into(), 1, columns.into())
            }
            Shape::Matrix(rows, columns) => (rows.into(), columns.into(), 1),
            _ => (1, 0, 1),
        };
        let scalar =
            if number.scalar == Bool && direction == Direction::Out { U32 } else { number.scalar };
        let wire = |at: usize| {
            let (mut wire, first) = (part.clone(), at / lines * size + at % lines * across);
            wire.ty = Type::vector(scalar, (size / lines) as u8);
            let numbers =
                wire.location.iter_mut().chain(wire.semantic.as_mut().map(|(_, index)| index));
            numbers.for_each(|number| *number = number.saturating_add(at as u32));
            (wire, (0..size / lines).map(|lane| first + lane * down).collect())
        };
        Ok((0..count / size * lines).map(wire).collect())
    }

    /// For each part of a type, whether fxc starts a register with it: the first field of a struct.
    fn first_fields(&self, ty: Type, is_first: bool, found: &mut Vec<bool>) {
        if !self.types.facts(ty).has_numbers {
            // An empty struct has no parts, and neither has an object.
        } else if let Type::Struct(_) = self.types.innermost(ty) {
            for (at, part) in self.part_types(ty).into_iter().enumerate() {
                self.first_fields(part, at == 0, found);
            }
        } else {
            found.push(is_first);
        }
    }

    /// Whether fxc starts a register with each of the `rows` wires of a part, whatever is before it.
    fn has_aligned_rows(&self, part: &Part, rows: usize) -> bool {
        // Distances have two registers in all, so a longer array of them can only be packed.
        let is_packed = part.is_distance() && rows > 2;
        !is_packed && (rows > 1 || self.types.array(part.ty).is_some())
    }

    /// Declares the variables of `ends`: as wires, except where `is_whole` says.
    pub(super) fn connect_ends(
        &mut self,
        ends: Vec<(End, bool)>,
        direction: Direction,
    ) -> Checked<Vec<Connection>> {
        let (mut variables, mut connections) = (Vec::<End>::new(), Vec::new());
        let mut shared = FxHashMap::default();
        for (end, is_whole) in ends {
            let (&End { ty, vertices, span, .. }, mut wires, mut first) = (&end, Vec::new(), 0);
            if is_whole {
                connections.push((ty, vertices, Some(variables.len()), Vec::new()));
                variables.push(end);
                continue;
            }
            self.allow_pieces(ty, span)?;
            let mut first_fields = Vec::new();
            self.first_fields(ty, false, &mut first_fields);
            for (part, is_first_field) in end.parts.iter().zip(first_fields) {
                let is_by_row = self
                    .types
                    .innermost(part.ty)
                    .number()
                    .is_some_and(|number| number.shape.is_matrix())
                    && !self.has_column_semantics(&part.qualifiers);
                let rows = self.split_part(part, direction)?;
                let are_aligned = self.has_aligned_rows(part, rows.len());
                for (row, (mut wire, components)) in rows.into_iter().enumerate() {
                    if are_aligned || (is_first_field && row == 0) {
                        wire.qualifiers.set(Tag::Align, 0, wire.span, None);
                    }
                    let layout = (
                        self.types.facts(wire.ty).components,
                        self.types.innermost(wire.ty).number().map(|of| of.scalar == F32),
                        is_by_row,
                    );
                    let key = wire
                        .semantic
                        .clone()
                        .filter(|_| direction == Direction::In)
                        .map(|semantic| (semantic, vertices));
                    let (at, earlier) = key.map_or((variables.len(), layout), |key| {
                        *shared.entry(key).or_insert((variables.len(), layout))
                    });
                    require!(
                        self,
                        earlier == layout,
                        part.span,
                        "this semantic is already taken, with another type"
                    );
                    wires.push((
                        at,
                        components
                            .into_iter()
                            .map(|component| (first + component) as u32)
                            .collect(),
                        self.types.facts(part.ty).has_bools,
                    ));
                    if at == variables.len() {
                        let name = wire
                            .semantic
                            .as_ref()
                            .map_or(end.name.clone(), |(name, index)| format!("{name}{index}"));
                        variables.push(End {
                            name,
                            ty: wire.ty,
                            vertices,
                            span: wire.span,
                            parts: vec![wire],
                        });
                    }
                }
                first += self.types.facts(part.ty).components as usize;
            }
            connections.push((ty, vertices, None, wires));
        }
        let (terms, routes) = self.signature(&mut variables, direction)?;
        self.all(
            connections,
            |this, (ty, vertices, whole, wires): (_, _, Option<usize>, Vec<(usize, _, bool)>)| {
                let wires = this.all(wires, |this, (at, components, is_bool)| {
                    let (Held::Place(place, _), End { ty, parts, .. }, route) =
                        (terms[at].held, &variables[at], routes[at][0])
                    else {
                        return Err(Reported);
                    };
                    let is_floats = this
                        .types
                        .innermost(*ty)
                        .number()
                        .is_some_and(|number| number.scalar == F32);
                    let adaptation =
                        this.adaptation(&parts[0], route, is_bool && direction == Direction::Out);
                    Ok(Wire {
                        variable: this
                            .base_of(&parts[0])
                            .filter(|_| direction == Direction::In)
                            .map(|base| this.without_base(place, base))
                            .or(place.as_var())
                            .ok_or(Reported)?,
                        components,
                        adaptation,
                        is_interpolated: route == Route::Located && is_floats,
                    })
                })?;
                Ok(Connection { ty, whole: whole.map(|at| terms[at]), wires, vertices })
            },
        )
    }

    /// How Direct3D's meaning of a wire differs from Vulkan's.
    fn adaptation(&mut self, part: &Part, route: Route, sends_bools: bool) -> Option<Adaptation> {
        let is_isolines = self.b.header().modes.contains(&Mode::Isolines);
        Some(match (route, self.stage) {
            (Route::BuiltIn(BuiltIn::TessLevelOuter), Stage::TessControl) if is_isolines => {
                Adaptation::LineFactors
            }
            (
                Route::BuiltIn(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner),
                Stage::TessControl,
            ) => Adaptation::Factors,
            (_, Stage::Fragment) if part.is("VFACE") && part.ty == F32.into() => Adaptation::Face,
            (Route::BuiltIn(BuiltIn::FragCoord), _)
                if (self.is_fxc() || self.options.hlsl.dxc.has_direct3d_w)
                    && !self.options.hlsl.for_direct3d =>
            {
                Adaptation::ReciprocalW
            }
            _ if sends_bools && self.is_fxc() && !self.is_direct3d_9() => Adaptation::AllBits,
            _ => return None,
        })
    }

    /// The value of a parameter, from its wires and its `objects`, perhaps interpolated at a `position`.
    pub(super) fn receive(
        &mut self,
        from: &Connection,
        objects: Vec<Term>,
        position: Option<Position>,
        span: Span,
    ) -> Checked<Term> {
        let Connection { whole: None, vertices, .. } = *from else {
            return from.whole.ok_or(Reported);
        };
        let ty = vertices
            .map_or(Ok(from.ty), |count| self.array_of(from.ty, Length::Fixed(count), span))?;
        let receive = |this: &mut Self, ty: TypeId| {
            this.b.emit(Receive { ty, wires: from.wires.clone(), vertices, position })
        };
        if objects.is_empty() {
            let lowered = self.lower(ty);
            return Ok(Term::value(ty, receive(self, lowered), span));
        }
        let types = self.piece_types(ty);
        let number = |&piece: &Type| StructField { name: "number".into(), ty: self.lower(piece) };
        let fields = types.iter().filter(|piece| !piece.is_object()).map(number).collect();
        let numbers = self.b.emit(Struct { name: "numbers".into(), fields });
        let (value, mut fields, mut objects) = (receive(self, numbers), 0.., objects.into_iter());
        let piece = |piece: Type| match piece.is_object() {
            true => objects.next(),
            false => fields
                .next()
                .map(|field| Term::value(piece, self.b.emit(ExtractField { value, field }), span)),
        };
        let pieces: Vec<_> = types.into_iter().filter_map(piece).collect();
        Ok(Term::value(ty, self.join_pieces(ty, &mut pieces.into_iter())?, span))
    }

    /// Interpolates the floats of a `parameter` again, except those that are built in.
    pub(super) fn receive_at(
        &mut self,
        from: &Connection,
        position: Position,
        parameter: Place,
        span: Span,
    ) -> Checked {
        let parameter = Term::place(from.ty, parameter, Storage::Private, span);
        let mut objects = if self.types.facts(from.ty).has_objects {
            self.pieces(parameter)?
        } else {
            Vec::new()
        };
        objects.retain(|piece| piece.ty.is_object());
        let value = self.receive(from, objects, Some(position), span)?;
        self.assign(parameter, value).map(drop)
    }

    /// Writes the value of a parameter, for one `vertex` if it is an array over them.
    pub(super) fn send(&mut self, to: &Connection, vertex: Option<Value>, value: Term) -> Checked {
        if let Some(whole) = to.whole {
            return self.assign(whole, value).map(drop);
        }
        let value = self.read(value)?;
        self.b.emit(Send { value, wires: to.wires.clone(), vertex });
        Ok(())
    }
}
