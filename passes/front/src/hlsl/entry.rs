//! The entry point: its parameters and its result become the stage's inputs and outputs.

use super::semantics::{self, Route, VULKAN_BUILT_INS};
use crate::internal::*;
use crate::limits::MAX_DISTANCES;

/// How many render targets Direct3D has.
const TARGETS: u32 = 8;

/// A parameter, or the result, as one end of the stage sees it.
struct Declared<'u> {
    name: &'u str,
    ty: Type,
    qualifiers: Qualifiers,
    span: Span,
}

impl<'u> Checker<'u> {
    /// Completes the header, and calls the entry point on the stage's variables.
    pub fn hlsl_entry(&mut self, entry: usize) -> Checked {
        let Function { syntax, result, .. } = self.functions[entry];
        let (parameters, span) = (self.functions[entry].parameters.clone(), syntax.name.span);
        let is_supported = matches!(self.stage, Stage::Vertex | Stage::Fragment | Stage::Compute);
        require!(self, is_supported, span, "HLSL is not supported for {} shaders", self.stage);
        let attributes = self.entry_attributes(syntax);
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        if result != Type::Void {
            outputs.push(Declared {
                name: "result",
                ty: result,
                qualifiers: self.functions[entry].qualifiers.clone(),
                span,
            });
        }
        for (parameter, written) in parameters.iter().zip(&syntax.parameters) {
            let is_uniform = parameter.qualifiers.has(Word::Uniform)
                || self.types.facts(parameter.ty).has_objects;
            require!(
                self,
                !is_uniform,
                parameter.span,
                "uniform parameters of an entry point are not supported"
            );
            let name = written.name.map_or("", |name| self.text(name.symbol));
            let declared = || Declared {
                name,
                ty: parameter.ty,
                qualifiers: parameter.qualifiers.clone(),
                span: parameter.span,
            };
            inputs.extend(parameter.passing.is_input().then(declared));
            outputs.extend(parameter.passing.is_output().then(declared));
        }
        let (inputs, outputs) =
            (self.signature(&inputs, Direction::In), self.signature(&outputs, Direction::Out));
        let (mut inputs, mut outputs) = (inputs?.into_iter(), outputs?.into_iter());
        let returned = (result != Type::Void).then(|| outputs.next()).flatten();
        let arguments = self.all(parameters.iter(), |this, parameter| {
            let input = parameter.passing.is_input().then(|| inputs.next()).flatten();
            let output = parameter.passing.is_output().then(|| outputs.next()).flatten();
            if let (Some(input), Some(output)) = (input, output) {
                this.assign(output, input)?;
            }
            Ok((this.b.nested(|_| {}), output.or(input).ok_or(Reported)?))
        })?;
        let value = self.call_function(entry, &arguments, span)?;
        returned.map(|returned| self.assign(returned, value)).transpose()?;
        attributes
    }

    fn entry_attributes(&mut self, syntax: &ast::Function) -> Checked {
        let named = |name| {
            syntax
                .attributes
                .iter()
                .find(|attribute| self.unit[attribute.path.name].eq_ignore_ascii_case(name))
        };
        let mode = match (self.stage, named("numthreads"), named("earlydepthstencil")) {
            (Stage::Compute, None, _) => {
                return fail!(
                    self,
                    syntax.name.span,
                    "a compute shader needs `[numthreads(x, y, z)]`"
                );
            }
            (Stage::Compute, Some(threads), _) => {
                let sizes = self.all(&self.unit[threads.arguments], |this, &size| {
                    this.length(size, "the number of threads")
                })?;
                let Ok([x, y, z]) = <[Length; 3]>::try_from(sizes) else {
                    return fail!(self, threads.span, "`numthreads` takes three numbers");
                };
                Mode::LocalSize(x, y, z)
            }
            (Stage::Fragment, _, Some(_)) => Mode::EarlyFragmentTests,
            _ => return Ok(()),
        };
        self.b.header().modes.push(mode);
        Ok(())
    }

    /// Declares all inputs, or all outputs.
    fn signature(&mut self, all: &[Declared], direction: Direction) -> Checked<Vec<Term>> {
        let mut groups =
            self.all(all, |this, one| this.parts(one.ty, &one.qualifiers, one.span))?;
        let routes =
            self.all(groups.iter_mut().flatten(), |this, part| this.route(part, direction))?;
        let parts: Vec<_> = groups.iter().flatten().zip(routes).collect();
        let (mut semantics, mut built_ins) = (FxHashSet::default(), FxHashSet::default());
        let leaves = self.all(&parts, |this, &(part, route)| {
            let is_new = match (route, &part.semantic) {
                (Route::BuiltIn(built_in), _) => built_ins.insert(built_in),
                (_, semantic) => {
                    semantics.insert(semantic)
                        || (route == Route::Located && direction == Direction::In)
                }
            };
            require!(this, is_new, part.span, "this semantic is already taken");
            match route {
                Route::Located | Route::Target => {
                    this.located_port(direction, part).map(Leaf::Port)
                }
                Route::BuiltIn(built_in) => {
                    this.system_value(built_in, direction, part).map(Leaf::Port)
                }
                Route::Distances(kind) => this.distances(kind, part, &parts),
            }
        })?;
        let mut leaves = leaves.into_iter();
        self.all(all.iter().zip(&groups), |this, (one, parts)| {
            this.b.span = one.span;
            let variable = this.interface_variable(
                one.name,
                direction,
                one.ty,
                leaves.by_ref().take(parts.len()).collect(),
                false,
            );
            Ok(Term::place(one.ty, variable, Storage::from(direction), one.span))
        })
    }

    fn route(&mut self, part: &mut Part, direction: Direction) -> Checked<Route> {
        let (stage, end) =
            (self.stage, if direction == Direction::In { "an input" } else { "an output" });
        if let Some(&(name, built_in, of, at)) =
            VULKAN_BUILT_INS.iter().find(|row| part.qualifiers.has(Tag::BuiltIn(row.1)))
        {
            require!(
                self,
                (of, at) == (stage, direction),
                part.span,
                "`{name}` cannot be {end} of a {stage} shader"
            );
            return Ok(Route::BuiltIn(built_in));
        }
        let Some((name, index)) = &part.semantic else {
            return fail!(self, part.span, "{end} of the entry point needs a semantic");
        };
        let Some(route) = semantics::route(name, stage, direction) else {
            return fail!(
                self,
                part.span,
                "the semantic `{name}` is not supported for {end} of a {stage} shader"
            );
        };
        if route == Route::Target {
            require!(
                self,
                index.saturating_add(self.location_count(part.ty)) <= TARGETS,
                part.span,
                "there are only {TARGETS} render targets"
            );
            part.location = part.location.or(Some(*index));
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
        let element = built_in.ty().element;
        let lanes = part
            .ty
            .number()
            .filter(|number| !number.shape.is_grid())
            .map(|number| number.shape.count());
        let fits = lanes.is_some_and(|lanes| {
            lanes == element.lanes || (lanes < element.lanes && direction == Direction::In)
        });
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
        require!(
            self,
            first + self.types.facts(part.ty).components <= MAX_DISTANCES.into(),
            part.span,
            "too many distances: the limit is {MAX_DISTANCES}"
        );
        Ok(Leaf::Distances(kind, first as u32))
    }
}
