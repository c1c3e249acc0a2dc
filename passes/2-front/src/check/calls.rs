//! Calls, and the choice among overloads.

use super::functions::Parameter;
use super::outputs::Outputs;
use crate::internal::*;
use crate::{glsl, hlsl};

/// An argument whose code waits in a block, until it is known whether its value or its place is wanted.
pub type Pending = (Block, Term);

impl Checker<'_> {
    pub fn pending(&mut self, arguments: &[ExprId]) -> Checked<Vec<Pending>> {
        self.all(arguments, |this, &argument| {
            let (block, term) = this.block(|this| {
                this.cast_argument(argument).unwrap_or_else(|| this.expression(argument))
            });
            Ok((block, term?))
        })
    }

    /// `name(arguments)`
    pub(super) fn call(
        &mut self,
        path: ast::Path,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        let (symbol, name) = (path.name, self.text(path.name));
        let set = match self.look_up_path(path, span)?.as_ref() {
            Some(&Entity::Type(ty, _)) => return self.construct(ty, arguments, span),
            Some(&Entity::Functions(set)) => Some(set),
            Some(Entity::Broken) => return self.pending(arguments).and(Err(Reported)),
            // HLSL keeps functions and variables apart.
            Some(_)
                if self.is_hlsl()
                    && hlsl::intrinsic(name, self.options.hlsl.shader_model).is_some() =>
            {
                None
            }
            Some(_) => return fail!(self, span, "`{name}` is not a function"),
            None => None,
        };
        let mut built_in = if self.is_hlsl() {
            hlsl::intrinsic(name, self.options.hlsl.shader_model)
        } else {
            glsl::function(name)
        };
        if built_in.is_some() && !self.has_function(name) {
            if set.is_none() {
                self.bind_broken([ast::Name { symbol, span }]);
                return Err(self.lacks(
                    glsl::feature_of(name, self.stage),
                    &format!("`{name}`"),
                    span,
                ));
            }
            built_in = None;
        }
        if set.is_none() {
            match built_in {
                Some(Intrinsic::Unsupported) => {
                    self.bind_broken([ast::Name { symbol, span }]);
                    return fail!(self, span, "`{name}` is not supported");
                }
                Some(_) => {}
                None => {
                    let ty = self
                        .built_in_type(name, &[], span)
                        .unwrap_or_else(|| self.undeclared(symbol, span));
                    return match ty {
                        Ok(ty) => self.construct(ty, arguments, span),
                        Err(reported) => self.pending(arguments).and(Err(reported)),
                    };
                }
            }
        }
        let arguments = self.pending(arguments)?;
        self.b.span = span;
        let viable = set.map_or(Vec::new(), |set| self.viable(set, &arguments));
        // The shader's own overload wins if it fits exactly, in HLSL 2021 if it fits in shape, and
        // for fxc if it fits at all.
        let slack = match (self.is_hlsl(), self.options.hlsl_2021) {
            (false, _) => 1,
            (true, true) => super::convert::RESHAPE,
            (true, false) => u32::MAX,
        };
        let is_close = viable.iter().any(|(_, costs)| costs.iter().all(|&cost| cost < slack));
        match built_in {
            Some(Intrinsic::Unsupported) | None => {}
            Some(built_in)
                if viable.is_empty()
                    || (!is_close
                        && self.takes(&built_in, arguments.iter().map(|&(_, term)| term))) =>
            {
                return self.call_built_in(name, built_in, &arguments, span);
            }
            Some(_) => {}
        }
        let index = self.choose_overload(name, set, &arguments, span)?;
        self.call_on(self.hlsl.object, index, &arguments, span)
    }

    /// The best of a `set` of overloads for some arguments.
    pub fn choose_overload(
        &mut self,
        name: &str,
        set: Option<usize>,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<usize> {
        let viable = set.map_or(Vec::new(), |set| self.viable(set, arguments));
        let Some(index) = self.best(&viable) else {
            let terms: Vec<_> = arguments.iter().map(|&(_, term)| term).collect();
            let types = self.show_arguments(&terms);
            let (message, candidates) = match viable.is_empty() {
                true => (
                    format!("no overload of `{name}` takes {types}"),
                    set.map_or(Vec::new(), |set| self.overloads[set].clone()),
                ),
                false => (
                    format!("the call of `{name}` with {types} is ambiguous"),
                    viable.iter().map(|&(index, _)| index).collect(),
                ),
            };
            let places =
                candidates.iter().take(4).map(|&index| self.functions[index].syntax.name.span);
            let error = places.fold(Diagnostic::error(span, message), |error, place| {
                error.note(place, "this is a candidate")
            });
            return Err(self.report(error));
        };
        Ok(index)
    }

    /// The types of some arguments, as `(int, vec2)`.
    pub fn show_arguments(&self, arguments: &[Term]) -> String {
        format!(
            "`({})`",
            arguments.iter().map(|term| self.show(term.ty)).collect::<Vec<_>>().join(", ")
        )
    }

    /// The overloads that can take some arguments, each with the cost of each conversion.
    fn viable(&self, set: usize, arguments: &[Pending]) -> Vec<(usize, List<u32>)> {
        let cost = |(parameter, (_, argument)): (&Parameter, &Pending)| {
            let (inward, outward) = (
                self.conversion_cost(argument.ty, parameter.ty),
                self.conversion_cost(parameter.ty, argument.ty),
            );
            match parameter.passing {
                Passing::In | Passing::Reference => inward,
                Passing::Out => outward,
                Passing::InOut => Some(inward?.max(outward?)),
            }
        };
        let costs = |&index: &usize| {
            let parameters = &self.functions[index].parameters;
            parameters
                .get(arguments.len()..)
                .filter(|rest| rest.iter().all(|one| one.default.is_some()))?;
            Some((index, parameters.iter().zip(arguments).map(cost).collect::<Option<_>>()?))
        };
        self.overloads[set].iter().filter_map(costs).collect()
    }

    /// The overload that beats all others: in HLSL by its total, in GLSL on every argument.
    fn best(&self, viable: &[(usize, List<u32>)]) -> Option<usize> {
        let total = |costs: &[u32]| costs.iter().map(|&cost| u64::from(cost)).sum::<u64>();
        let (index, least) = viable.iter().min_by_key(|(_, costs)| total(costs))?;
        let is_beaten = |costs: &[u32]| {
            (total(least) == 0 || self.has(Feature::RankedOverloads))
                && total(least) < total(costs)
                && (self.is_hlsl() || least.iter().zip(costs).all(|(one, other)| one <= other))
        };
        viable.iter().all(|(other, costs)| other == index || is_beaten(costs)).then_some(*index)
    }

    /// Calls an overload that can take `arguments`, on `object` if it is a method.
    pub fn call_function(
        &mut self,
        index: usize,
        object: Option<Place>,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let Function { func: function, result, .. } = self.functions[index];
        let (mut values, mut references) = (Values::new(), Vec::from_iter(object.map(Some)));
        let mut outputs = Outputs { shared: Vec::from_iter(object), ..Outputs::default() };
        for (position, parameter) in self.functions[index].parameters.clone().iter().enumerate() {
            let argument = arguments.get(position).map(|&(block, term)| {
                self.b.unnest(block);
                term
            });
            let argument = argument.or(parameter.default).ok_or(Reported)?;
            if parameter.passing == Passing::In {
                values.push(self.convert(argument, parameter.ty)?);
            } else if parameter.passing.is_output() {
                self.output(&mut outputs, parameter, argument, &arguments[position + 1..])?;
            } else if let Held::Split(split) = argument.held {
                references.extend(self.split_places(split).map(Some));
            } else if parameter.passing == Passing::Reference {
                references.push(self.reference(
                    (self.stage, index, position),
                    parameter,
                    argument,
                )?);
            }
        }
        self.b.span = span;
        self.needs().calls.push((index, span));
        let Some(references) = references.into_iter().collect::<Option<Box<_>>>() else {
            return Ok(self.undefined(result, span));
        };
        self.note_references(function, &references);
        let results = match outputs.arguments.is_empty() {
            true => self.b.emit(Call { function, arguments: values, references }),
            false => self.b.emit(CallWithOutputs {
                function,
                arguments: values[..].into(),
                references,
                outputs: outputs.arguments.into(),
            }),
        };
        self.all(outputs.copies, |this, (target, source)| this.assign(target, source))?;
        Ok(results.first().map_or(Term::void(span), |&value| Term::value(result, value, span)))
    }

    /// The place of a resource that is an argument, unless its parameter has yet to learn its format.
    fn reference(
        &mut self,
        id: (Stage, usize, usize),
        parameter: &Parameter,
        argument: Term,
    ) -> Checked<Option<Place>> {
        let Held::Place(place, rights) = argument.held else {
            return fail!(
                self,
                argument.span,
                "passing a copy of a `{}` is not supported",
                self.show(argument.ty)
            );
        };
        for (word, has) in
            [(Word::ReadOnly, rights.read_only), (Word::WriteOnly, rights.write_only)]
        {
            require!(
                self,
                !has || self.is_hlsl() || parameter.qualifiers.has(word),
                argument.span,
                "the parameter must be `{word}`, as this image is"
            );
        }
        let [given, wanted] =
            [argument.ty, parameter.ty].map(|ty| self.types.innermost(ty).format());
        require!(
            self,
            argument.ty.is_object() || !self.is_hlsl() || self.is_descriptor_array(place),
            argument.span,
            "passing an array of resources that is not a global is not supported"
        );
        let Some(format) = given.filter(|_| given != wanted) else { return Ok(Some(place)) };
        let known = self.known.formats.get(&id).copied();
        if known.is_none() && format != Format::Unknown {
            self.known.formats.insert(id, format);
            self.known.is_new = true;
        }
        require!(
            self,
            self.known.is_new,
            argument.span,
            "passing images of different formats to one parameter is not supported"
        );
        Ok(None)
    }
}
