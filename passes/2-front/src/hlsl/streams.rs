//! The streams of a geometry shader.
//!
//! Under DXC's rules there is one, and it is the place of the vertex to emit. Under fxc's a stream holds its number,
//! and a vertex goes out on wires. Those are declared last, so a method calls a function that is defined with them.

use super::signature::End;
use super::wires::Connection;
use crate::internal::*;

/// The types of stream. [`Type::Stream`] has a position in this.
pub const STREAMS: [(&str, Mode); 3] = [
    ("PointStream", Mode::OutputPoints),
    ("LineStream", Mode::OutputLineStrip),
    ("TriangleStream", Mode::OutputTriangleStrip),
];

#[derive(Default)]
pub struct Streams {
    /// The function for `Append` of each type of vertex, and under `None` the one for `RestartStrip`.
    methods: Vec<(Option<Type>, Func)>,
    /// The number of each stream that has outputs.
    numbers: Vec<u32>,
}

/// A parameter of the entry point that is a stream with outputs.
#[derive(Clone, Copy)]
pub struct Stream {
    position: usize,
    number: u32,
    pub kind: u8,
    pub vertex: Type,
}

impl Checker<'_> {
    /// The stream that a type is. To fxc, an array or a struct of nothing but a stream is one too.
    pub fn stream_in(&self, ty: Type) -> Option<(u8, Type)> {
        match self.types.innermost(ty) {
            Type::Stream(kind, id) => Some((kind, self.types.element(id))),
            ty => self.stream_in(self.types.fields(ty)?.fields.first()?.ty),
        }
    }

    /// Checks a `part` of an array or a struct, which `is_alone` or not.
    pub fn allow_stream_as_part(&mut self, part: Type, is_alone: bool, span: Span) -> Checked {
        if self.stream_in(part).is_some() {
            require!(self, is_alone, span, "a stream must be alone in its array or struct");
            require!(
                self,
                self.is_fxc(),
                span,
                "a stream in an array or a struct is only supported under fxc's rules"
            );
        }
        Ok(())
    }

    /// The streams that an entry point uses, or else its first. The others only take up their numbers.
    pub(super) fn streams_of(&self, entry: usize) -> Vec<Stream> {
        let Function { syntax, ref parameters, .. } = self.functions[entry];
        let all =
            parameters.iter().enumerate().filter_map(|(at, of)| Some((at, self.stream_in(of.ty)?)));
        let all = (0..).zip(all).map(|(number, (position, (kind, vertex)))| Stream {
            position,
            number,
            kind,
            vertex,
        });
        let is_used = |stream: &Stream| {
            self.is_used(
                syntax.parameters[stream.position]
                    .name
                    .and_then(|name| self.names.meaning(name.at)),
            )
        };
        let (used, unused): (Vec<_>, Vec<_>) = all.partition(is_used);
        if used.is_empty() { unused.into_iter().take(1).collect() } else { used }
    }

    /// The outputs of a parameter that is a stream, if it has any, and under fxc's rules its argument.
    pub(super) fn stream_parameter(
        &mut self,
        (entry, position): (usize, usize),
        name: &str,
        &Parameter { ty, span, .. }: &Parameter,
    ) -> Checked<(Option<End>, Option<Term>)> {
        require!(self, self.stage == Stage::Geometry, span, "only a geometry shader has a stream");
        let stream = self.streams_of(entry).into_iter().find(|of| of.position == position);
        let number = stream.map_or(0, |stream| stream.number);
        require!(
            self,
            self.is_fxc() || stream.is_some_and(|stream| stream.number == 0),
            span,
            "more than one stream is only supported under fxc's rules"
        );
        let end = stream.map(|stream| self.stream_end(name, stream, span)).transpose()?;
        let argument = self.is_fxc().then(|| {
            let (lowered, number) = (self.lower(ty), self.b.constant(number));
            let variable = Place::from(self.b.local("stream", lowered));
            let mut place = variable;
            while self.b.type_at(place) != self.b.type_of(number) {
                place = self.b.expect_field(place, 0);
            }
            self.b.store(place, number);
            Term::place(ty, variable, Storage::Private, span)
        });
        Ok((end, argument))
    }

    fn stream_end(
        &mut self,
        name: &str,
        Stream { number, vertex, .. }: Stream,
        span: Span,
    ) -> Checked<End> {
        let (mut end, _) = self.end(name, vertex, &Qualifiers::default(), None, span)?;
        if number > 0 {
            require!(self, number < STREAM_LIMIT, span, "there are at most {STREAM_LIMIT} streams");
            self.needs_model_5("a second stream", span)?;
            end.parts
                .iter_mut()
                .for_each(|part| part.qualifiers.set(Tag::Stream, number, span, None));
        }
        self.hlsl.streams.numbers.push(number);
        Ok(end)
    }

    /// `Append` and `RestartStrip`.
    pub(super) fn stream_method(
        &mut self,
        site: &mut Site,
        stream: Term,
        id: u32,
    ) -> Checked<Term> {
        let ("Append" | "RestartStrip", Held::Place(place, _)) = (site.name, stream.held) else {
            return self.no_method(site, stream);
        };
        let is_emitted = self.is_in_stage(&[Stage::Geometry], site.name, site.span)?;
        let ty = (site.name == "Append").then(|| self.types.element(id));
        match ty.map(|ty| self.argument(site, ty)).transpose()? {
            _ if !is_emitted => {}
            vertex if self.is_fxc() => {
                let arguments: Values = [self.b.load(place)].into_iter().chain(vertex).collect();
                let known = self
                    .hlsl
                    .streams
                    .methods
                    .iter()
                    .find(|known| known.0 == ty)
                    .map(|known| known.1);
                let function = known.unwrap_or_else(|| {
                    let parameters = self.b.types_of(&arguments);
                    let function = self.b.declare_function(site.name, &parameters, &[], &[]);
                    self.hlsl.streams.methods.push_mut((ty, function)).1
                });
                self.b.emit(Call { function, arguments, references: Box::default() });
            }
            Some(vertex) => {
                self.b.store(place, vertex);
                self.b.emit(EmitVertex { stream: None });
            }
            None => self.b.emit(EndPrimitive { stream: None }),
        }
        Ok(Term::void(site.span))
    }

    /// Defines the methods of streams on their wires.
    pub(super) fn define_stream_methods(&mut self, streams: &[Connection]) -> Checked {
        let (Streams { methods, numbers }, span) =
            (std::mem::take(&mut self.hlsl.streams), self.b.span);
        for (ty, function) in methods {
            let parameters = self.b.define(function);
            let fitting = numbers
                .iter()
                .copied()
                .zip(streams)
                .filter(|(_, to)| ty.is_none_or(|ty| ty == to.ty));
            let sent = self.all(fitting, |this, (number, to)| {
                let stream = (number > 0).then_some(number);
                let act = |this: &mut Self| {
                    match ty {
                        Some(ty) => {
                            this.send(to, None, Term::value(ty, parameters[1], span))?;
                            this.b.emit(EmitVertex { stream })
                        }
                        None => this.b.emit(EndPrimitive { stream }),
                    }
                    Ok(())
                };
                if streams.len() == 1 {
                    return act(this);
                }
                let (block, done) = this.block(act);
                let is_meant = this.b.math_with(Op::Eq, parameters[0], number);
                this.b.when(is_meant, block);
                done
            });
            self.b.close(&[]);
            sent?;
        }
        Ok(())
    }
}
