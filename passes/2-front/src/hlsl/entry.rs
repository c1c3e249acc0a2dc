//! The entry point: its parameters and its result become the stage's inputs, outputs and uniforms.

use super::signature::End;
use super::wires::Connection;
use crate::internal::*;

/// What a call of a function needs of the interface.
pub struct Plan {
    pub function: usize,
    /// Where each parameter comes from and goes to, and where the result goes, as positions in [`Ends`].
    parameters: Vec<(Option<usize>, Option<usize>)>,
    /// The parameters that are payloads or numbered streams, by their positions.
    payloads: FxHashMap<usize, Term>,
    pub result: Option<usize>,
}

/// All inputs and all outputs, each with whether it can be one variable.
#[derive(Default)]
pub struct Ends {
    pub inputs: Vec<(End, bool)>,
    pub outputs: Vec<(End, bool)>,
}

pub struct Connections {
    pub inputs: Vec<Connection>,
    pub outputs: Vec<Connection>,
}

fn add(ends: &mut Vec<(End, bool)>, end: (End, bool)) -> Option<usize> {
    ends.push(end);
    Some(ends.len() - 1)
}

impl<'u> Checker<'u> {
    /// Completes the header, and calls the entry point on the stage's variables.
    pub fn hlsl_entry(&mut self, entry: usize) -> Checked {
        self.require_all(&self.functions[entry].qualifiers.clone());
        if self.stage == Stage::TessControl {
            return self.hull_entry(entry);
        }
        let (attributes, mut ends) = (self.entry_attributes(entry), Ends::default());
        let plan = self.plan(entry, None, &mut ends)?;
        let connections = self.connect_all(ends)?;
        for (at, &(input, _)) in plan.parameters.iter().enumerate() {
            let known = input.map(|input| ((entry, at), connections.inputs[input].clone()));
            self.hlsl.evaluations.connections.extend(known);
        }
        let result = self.call_planned(&plan, &connections, None)?;
        plan.result.map(|at| self.send(&connections.outputs[at], None, result)).transpose()?;
        self.define_stream_methods(&connections.outputs)?;
        attributes
    }

    pub(super) fn end(
        &mut self,
        name: &str,
        ty: Type,
        qualifiers: &Qualifiers,
        vertices: Option<u32>,
        span: Span,
    ) -> Checked<(End, bool)> {
        let parts = self.parts(ty, qualifiers, span)?;
        let needs_wires = self.is_fxc()
            || self.stage == Stage::TessControl
            || (self.stage == Stage::Fragment && super::evaluate::is_named(self.unit))
            || self.types.facts(ty).has_objects
            || parts.iter().any(|part| {
                part.is("VFACE")
                    || self.base_of(part).is_some()
                    || (self.stage == Stage::Fragment
                        && self.options.hlsl.dxc.has_direct3d_w
                        && part.is("SV_POSITION"))
                    || (self.stage == Stage::Fragment
                        && part.qualifiers.has(Tag::BuiltIn(BuiltIn::PointSize)))
            });
        Ok((End { name: name.into(), ty, vertices, parts, span }, !needs_wires))
    }

    /// Adds a function's inputs and outputs to `ends`. Its result may be one of several `vertices`.
    pub(super) fn plan(
        &mut self,
        function: usize,
        vertices: Option<u32>,
        ends: &mut Ends,
    ) -> Checked<Plan> {
        let Function { syntax, result, .. } = self.functions[function];
        let (qualifiers, parameters) = (
            self.functions[function].qualifiers.clone(),
            self.functions[function].parameters.clone(),
        );
        self.for_fxc(
            qualifiers.semantic().is_none() || result != Type::Void,
            syntax.name.span,
            "a `void` function has no semantic",
        )?;
        let result = (result != Type::Void).then(|| {
            self.allow_output(result, syntax.name.span)?;
            self.end("result", result, &qualifiers, vertices, syntax.name.span)
        });
        let result = result.transpose().map(|end| add(&mut ends.outputs, end?));
        let mut payloads = FxHashMap::default();
        let parameters = self.all(
            parameters.iter().zip(&syntax.parameters).enumerate(),
            |this, (position, (parameter, written))| {
                let &Parameter { ty, passing, ref qualifiers, span, .. } = parameter;
                let name = written.name.map_or("", |name| this.text(name.symbol));
                if this.stage.is_ray_tracing() {
                    payloads.insert(position, this.ray_parameter(position, name, parameter)?);
                    return Ok((None, None));
                } else if qualifiers.has(Word::Payload) {
                    require!(
                        this,
                        this.stage == Stage::Mesh,
                        span,
                        "only a mesh shader has a `payload`"
                    );
                    payloads.insert(
                        position,
                        this.payload_like(
                            PayloadClass::Task,
                            name,
                            Term { ty, ..Term::void(span) },
                        )?,
                    );
                    return Ok((None, None));
                } else if let Some(end) = this.mesh_output(function, name, parameter)? {
                    return Ok((None, add(&mut ends.outputs, (end, true))));
                }
                if this.stream_in(ty).is_some() {
                    let (end, argument) =
                        this.stream_parameter((function, position), name, parameter)?;
                    let is_whole = argument.is_none();
                    payloads.extend(argument.map(|argument| (position, argument)));
                    let output = end.and_then(|end| add(&mut ends.outputs, (end, is_whole)));
                    return Ok((None, output.filter(|_| is_whole)));
                }
                if passing.is_output() {
                    this.allow_output(ty, span)?;
                }
                if qualifiers.has(Word::Uniform)
                    || !this.types.is_stored(ty)
                    || this.is_output_patch(qualifiers)
                {
                    return Ok((None, None));
                }
                let vertices = this.input_vertices(parameter)?;
                let ty = vertices.and(this.types.array(ty)).map_or(ty, |(element, _)| element);
                let mut end = |is_wanted: bool| {
                    is_wanted.then(|| this.end(name, ty, qualifiers, vertices, span)).transpose()
                };
                let (input, output) = (end(passing.is_input())?, end(passing.is_output())?);
                Ok((
                    input.and_then(|end| add(&mut ends.inputs, end)),
                    output.and_then(|end| add(&mut ends.outputs, end)),
                ))
            },
        );
        Ok(Plan { function, parameters: parameters?, payloads, result: result? })
    }

    fn allow_output(&mut self, ty: Type, span: Span) -> Checked {
        require!(
            self,
            self.stage != Stage::Geometry,
            span,
            "a geometry shader's only outputs are its streams"
        );
        require!(
            self,
            !matches!(self.stage, Stage::Mesh | Stage::Task) && !self.stage.is_ray_tracing(),
            span,
            "a {} shader has no such output",
            self.stage
        );
        require!(
            self,
            !self.types.facts(ty).has_objects,
            span,
            "an output cannot be a `{}`",
            self.show(ty)
        );
        Ok(())
    }

    /// Whether a parameter is the vertices that a hull shader has just made.
    fn is_output_patch(&self, qualifiers: &Qualifiers) -> bool {
        self.stage == Stage::TessControl && qualifiers.has(Tag::Patch(Direction::Out))
    }

    pub(super) fn connect_all(&mut self, ends: Ends) -> Checked<Connections> {
        let (inputs, outputs) = (
            self.connect_ends(ends.inputs, Direction::In),
            self.connect_ends(ends.outputs, Direction::Out),
        );
        Ok(Connections { inputs: inputs?, outputs: outputs? })
    }

    /// The `uniform` parameters that have numbers are the members of a buffer called `$Params`.
    fn uniform_parameters(&mut self, function: usize) -> Checked<Vec<Option<Term>>> {
        if let Some(call) = self.options.hlsl.effect_call {
            return self.effect_arguments(function, call);
        }
        let (syntax, parameters) =
            (self.functions[function].syntax, self.functions[function].parameters.clone());
        let field = |(parameter, written): (&Parameter, &ast::Parameter)| {
            let mut qualifiers = parameter.qualifiers.clone();
            qualifiers.remove(Word::In);
            if !self.is_direct3d_9() {
                qualifiers.remove(Tag::Register('c'));
            }
            let is_uniform = qualifiers.has(Word::Uniform)
                || (!self.types.is_stored(parameter.ty) && self.stream_in(parameter.ty).is_none());
            is_uniform.then(|| {
                self.with_majority(Field {
                    name: written.name.unwrap_or(syntax.name),
                    ty: parameter.ty,
                    qualifiers,
                })
            })
        };
        let fields: Vec<_> = parameters.iter().zip(&syntax.parameters).map(field).collect();
        let stored: Vec<_> = fields
            .iter()
            .flatten()
            .filter(|field| self.types.is_stored(field.ty) && !self.is_direct3d_9())
            .cloned()
            .collect();
        let buffer = stored.first().map(|first| first.name).map(|name| {
            require!(
                self,
                !self.follows_glslc(),
                name.span,
                "a `uniform` parameter is not supported with glslc's layout; make it a global"
            );
            let ty = self.struct_of("$Params", stored, name.span)?;
            self.uniform_buffer(
                "$Params",
                &Field { name, ty, qualifiers: Qualifiers::default() },
                false,
            )
        });
        let (buffer, mut members) = (buffer.transpose()?, 0..);
        self.all(fields, |this, field| {
            let Some(field) = field else { return Ok(None) };
            if this.is_one_binding(field.ty) {
                return this.bound_object(&field).map(Some);
            }
            let name = this.text(field.name.symbol);
            let member = match buffer {
                _ if !this.types.is_stored(field.ty) => None,
                Some((buffer, _)) => members.next().map(|member| (buffer, member)),
                None => Some((this.lone_uniform(&format!("${name}"), &field)?.0, 0)),
            };
            let numbers = member.map(|(buffer, member)| this.b.expect_member(buffer, member));
            this.gathered(name, &field, numbers).map(Some)
        })
    }

    /// Calls a function on the interface, and gives its result. `patch` is for an `OutputPatch`.
    pub(super) fn call_planned(
        &mut self,
        plan: &Plan,
        connections: &Connections,
        patch: Option<Term>,
    ) -> Checked<Term> {
        let (syntax, parameters) = (
            self.functions[plan.function].syntax,
            self.functions[plan.function].parameters.clone(),
        );
        let (uniforms, mut sent) = (self.uniform_parameters(plan.function)?, Vec::new());
        let all = parameters.iter().zip(&syntax.parameters).zip(&plan.parameters).zip(
            uniforms
                .into_iter()
                .enumerate()
                .map(|(at, uniform)| plan.payloads.get(&at).copied().or(uniform)),
        );
        let arguments =
            self.all(all, |this, (((parameter, written), &(input, output)), uniform)| {
                let &Parameter { ty, span, ref qualifiers, .. } = parameter;
                let input = input.map(|at| {
                    let (name, has_objects) =
                        (written.name.unwrap_or(syntax.name), this.types.facts(ty).has_objects);
                    let declared = Field { name, ty, qualifiers: qualifiers.clone() };
                    let objects = has_objects
                        .then(|| this.separate_objects(this.text(name.symbol), &declared))
                        .transpose()?;
                    this.receive(&connections.inputs[at], objects.unwrap_or_default(), None, span)
                });
                let output = output.map(|at| &connections.outputs[at]).map(|connection| {
                    match connection.whole() {
                        // All invocations write the outputs of a mesh, so they are passed as they are.
                        Some(Term { held: Held::Place(place, _), .. })
                            if this.stage == Stage::Mesh =>
                        {
                            Term::place(ty, place, Storage::Shared, span)
                        }
                        Some(whole) => Term { ty, ..whole },
                        None => {
                            let lowered = this.lower(ty);
                            sent.push_mut((
                                connection,
                                Term::place(
                                    ty,
                                    this.b.local("output", lowered),
                                    Storage::Private,
                                    span,
                                ),
                            ))
                            .1
                        }
                    }
                });
                let input = input.transpose()?;
                input.zip(output).map(|(input, output)| this.assign(output, input)).transpose()?;
                let argument = output.or(input).or(uniform).or(patch).ok_or(Reported)?;
                Ok((this.b.nested(|_| {}), argument))
            })?;
        let result = self.call_function(plan.function, None, &arguments, syntax.name.span)?;
        self.all(sent, |this, (connection, value)| this.send(connection, None, value))?;
        Ok(result)
    }
}
