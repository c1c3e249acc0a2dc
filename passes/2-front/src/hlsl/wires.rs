//! Connecting an entry point's parameters with the interface.
//!
//! Usually each parameter is one variable, which a pass takes apart. Where that cannot be, each
//! semantic gets a variable of its own, a *wire*, and the entry point's caller moves the components:
//!
//! - fxc gives each register of an array or a matrix a semantic, and lets inputs share one;
//! - a hull shader's outputs are shared by its invocations, so no pass may copy them;
//! - objects among the parameters are resources.

use super::semantics::Route;
use super::signature::End;
use crate::internal::*;

/// Where the numbers of one parameter are.
#[derive(Clone)]
pub struct Connection {
    ty: Type,
    /// Each variable, with the component of the parameter that each of its own components is.
    /// With none of those, the variable is the whole parameter.
    wires: Vec<(Term, Vec<usize>)>,
    /// For each wire, where its first part goes.
    routes: Vec<Route>,
    vertices: Option<u32>,
}

impl Connection {
    /// The variable, if it is the whole parameter.
    pub fn whole(&self) -> Option<Term> {
        if let [(variable, components)] = &self.wires[..] {
            components.is_empty().then_some(*variable)
        } else {
            None
        }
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
        mut ends: Vec<(End, bool)>,
        direction: Direction,
    ) -> Checked<Vec<Connection>> {
        if (self.stage, direction) != (Stage::Geometry, Direction::Out) || !self.is_fxc() {
            return self.declare_ends(ends, direction);
        }
        // The stream is a private variable, which each `Append` sends down the wires.
        ends.iter_mut().for_each(|(_, is_whole)| *is_whole = false);
        let span = self.b.span;
        let wired = self.declare_ends(ends, direction)?;
        let streams = wired.iter().map(|to| {
            let ty = self.lower(to.ty);
            Term::place(to.ty, self.b.declare("stream", Private { ty }), Storage::Private, span)
        });
        let streams: Vec<_> = streams.collect();
        if let Some(function) = self.hlsl.emit_vertex {
            self.b.define(function);
            let sent = self
                .all(wired.iter().zip(&streams), |this, (to, &vertex)| this.send(to, None, vertex));
            self.b.emit(EmitVertex { stream: None });
            self.b.close(&[]);
            sent?;
        }
        let whole = |(to, stream)| Connection { wires: vec![(stream, Vec::new())], ..to };
        Ok(wired.into_iter().zip(streams).map(whole).collect())
    }

    fn declare_ends(
        &mut self,
        ends: Vec<(End, bool)>,
        direction: Direction,
    ) -> Checked<Vec<Connection>> {
        let (mut variables, mut connections) = (Vec::<End>::new(), Vec::new());
        let mut shared = FxHashMap::default();
        for (end, is_whole) in ends {
            let (&End { ty, vertices, span, .. }, mut wires, mut first) = (&end, Vec::new(), 0);
            if is_whole {
                connections.push((ty, vertices, vec![(variables.len(), Vec::new())]));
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
                        components.into_iter().map(|component| first + component).collect(),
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
            connections.push((ty, vertices, wires));
        }
        let (mut terms, routes) = self.signature(&mut variables, direction)?;
        for (term, end) in terms.iter_mut().zip(&variables).filter(|_| direction == Direction::In) {
            *term = self.as_direct3d_has_it(*term, end)?;
        }
        let connection = |(ty, vertices, wires): (_, _, Vec<(usize, _)>)| Connection {
            ty,
            vertices,
            routes: wires.iter().filter_map(|&(at, _)| routes[at].first().copied()).collect(),
            wires: wires.into_iter().map(|(at, components)| (terms[at], components)).collect(),
        };
        Ok(connections.into_iter().map(connection).collect())
    }

    /// A pixel's position has `w` and not its reciprocal, and Direct3D 9's face is 1 or -1.
    fn as_direct3d_has_it(&mut self, input: Term, end: &End) -> Checked<Term> {
        let ([part], Stage::Fragment) = (&end.parts[..], self.stage) else { return Ok(input) };
        let value = if part.is("VFACE") && input.ty == F32.into() {
            let (is_front, front, back) =
                (self.convert(input, Bool.into())?, self.b.constant(1.0), self.b.constant(-1.0));
            self.b.select(is_front, front, back)
        } else if (part.is("SV_POSITION") || part.is("VPOS"))
            && self.is_fxc()
            && !self.options.hlsl.for_direct3d
            && input.ty == Type::vector(F32, 4)
        {
            let (position, one) = (self.read(input)?, self.b.constant(1.0));
            let (xyz, w) = (self.first_lanes(position, 3), self.b.extract(position, 3));
            let w = self.b.math(Op::Div, &[one, w]);
            self.b.vector(&[xyz, w])
        } else {
            return Ok(input);
        };
        Ok(Term::value(input.ty, value, input.span))
    }

    /// The value of a parameter, from its wires and its `objects`.
    pub(super) fn receive(
        &mut self,
        from: &Connection,
        objects: Vec<Term>,
        span: Span,
    ) -> Checked<Term> {
        if let Some(whole) = from.whole() {
            return Ok(whole);
        }
        let (mut objects, mut values) = (objects.into_iter(), Values::new());
        for vertex in 0..from.vertices.unwrap_or(1) {
            let (vertex, mut numbers) =
                (from.vertices.map(|_| self.b.constant(vertex)), Vec::new());
            for (wire, components) in &from.wires {
                let wire = self.at_vertex(*wire, vertex)?;
                numbers.extend(components.iter().copied().zip(self.pieces(wire)?));
            }
            numbers.sort_by_key(|&(component, _)| component);
            let (mut numbers, types) =
                (numbers.into_iter().map(|(_, piece)| piece), self.piece_types(from.ty));
            let mut pieces = types
                .into_iter()
                .filter_map(|ty| if ty.is_object() { objects.next() } else { numbers.next() });
            values.push(self.join_pieces(from.ty, &mut pieces)?);
        }
        let Some(count) = from.vertices else { return Ok(Term::value(from.ty, values[0], span)) };
        let ty = self.array_of(from.ty, Length::Fixed(count), span)?;
        Ok(Term::value(ty, self.assemble(ty, values), span))
    }

    /// Interpolates the floats of a `parameter` again, except those that are built in.
    pub(super) fn receive_at(
        &mut self,
        from: &Connection,
        position: Position,
        parameter: Place,
        span: Span,
    ) -> Checked {
        let mut targets = self.pieces(Term::place(from.ty, parameter, Storage::Private, span))?;
        targets.retain(|piece| !piece.ty.is_object());
        let at_position = |this: &mut Self, term: Term| match (term.held, term.ty.number()) {
            (Held::Place(place, _), Some(number))
                if number.scalar == F32 && !number.shape.is_matrix() =>
            {
                Term::value(term.ty, this.interpolated(place, position), span)
            }
            _ => term,
        };
        for ((wire, components), _) in
            from.wires.iter().zip(&from.routes).filter(|pair| *pair.1 == Route::Located)
        {
            let wire = at_position(self, *wire);
            for (&component, piece) in components.iter().zip(self.pieces(wire)?) {
                let piece = at_position(self, piece);
                self.assign(targets[component], piece)?;
            }
        }
        Ok(())
    }

    /// Writes the value of a parameter, for one `vertex` if it is an array over them.
    pub(super) fn send(&mut self, to: &Connection, vertex: Option<Value>, value: Term) -> Checked {
        if let Some(whole) = to.whole() {
            return self.assign(whole, value).map(drop);
        }
        let pieces = self.pieces(value)?;
        let pieces = self.all(pieces, Self::outgoing)?;
        for ((wire, components), route) in to.wires.iter().zip(&to.routes) {
            let (wire, mut own) = (
                self.at_vertex(*wire, vertex)?,
                components.iter().map(|&component| pieces[component]),
            );
            if wire.ty.number().is_some() {
                let joined = Term::value(wire.ty, self.join_pieces(wire.ty, &mut own)?, wire.span);
                self.assign(wire, joined)?;
            } else {
                let targets = self.pieces(wire)?;
                self.all(
                    targets.into_iter().zip(own).enumerate(),
                    |this, (at, (target, piece))| {
                        let piece = match *route {
                            Route::BuiltIn(
                                levels @ (BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner),
                            ) => this.finished_factor(levels, at, piece)?,
                            _ => piece,
                        };
                        this.assign(target, piece)
                    },
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn at_vertex(&mut self, array: Term, vertex: Option<Value>) -> Checked<Term> {
        vertex.map_or(Ok(array), |vertex| {
            self.element(array, Term::value(U32, vertex, array.span), array.span)
        })
    }
}
