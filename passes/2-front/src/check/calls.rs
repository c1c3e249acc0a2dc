//! Calls, and the choice among overloads.

use super::functions::{DefaultArgument, Parameter};
use super::outputs::Outputs;
use crate::internal::*;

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
        let (symbol, name, written) =
            (path.name, &*self.spelled(path), self.unit.arguments_at(path.at));
        let mut built_in = self.dialect.built_in_function(self, name);
        let entity = self.look_up_path(path, span)?;
        let set = match self.instantiated(entity, written, span)?.as_ref() {
            Some(&Entity::Type(ty, _)) => return self.construct(ty, arguments, span),
            Some(&Entity::Functions(set)) => Some(self.with_imported(set, path.at)),
            Some(entity @ (Entity::Term(_) | Entity::Field | Entity::Member { .. }))
                if let Some(call) =
                    self.unit.symbols.get("operator()").filter(|_| built_in.is_none()) =>
            {
                let (object, arguments) = (
                    self.entity_term(Some(entity.clone()), symbol, span)?,
                    self.pending(arguments)?,
                );
                return self.call_method(object, call, None, &arguments, span);
            }
            Some(Entity::Broken) => return self.pending(arguments).and(Err(Reported)),
            Some(_) if self.policy.calls_past_variables && built_in.is_some() => None,
            Some(_) => return fail!(self, span, "`{name}` is not a function"),
            None => None,
        };
        if let Some((_, feature)) = built_in.take_if(|(_, feature)| !self.has(*feature))
            && set.is_none()
        {
            self.silence(symbol);
            return Err(self.lacks(feature, &format!("`{name}`"), span));
        }
        let built_in = built_in.map(|(function, _)| function);
        if set.is_none() {
            match built_in {
                Some(BuiltInFunction::Unsupported) => {
                    self.silence(symbol);
                    return fail!(self, span, "`{name}` is not supported");
                }
                Some(BuiltInFunction::Written(check)) => return check(self, arguments, span),
                Some(BuiltInFunction::Generic(check)) => {
                    return check(self, name, written.unwrap_or_default(), arguments, span);
                }
                Some(_) => {}
                None => {
                    let ty = self
                        .dialect
                        .built_in_type(self, name, written.unwrap_or_default(), span)
                        .unwrap_or_else(|| self.undeclared(symbol, span));
                    return match ty {
                        Ok((ty, _)) => self.construct(ty, arguments, span),
                        Err(reported) => self.pending(arguments).and(Err(reported)),
                    };
                }
            }
        }
        let arguments = self.pending(arguments)?;
        self.b.span = span;
        let candidates =
            set.map_or(Vec::new(), |set| self.candidates(set, written, &arguments, span));
        let viable = self.viable(&candidates, &arguments);
        let is_close = viable
            .iter()
            .any(|(_, costs)| costs.iter().all(|&cost| cost & self.policy.distant_costs == 0));
        match built_in {
            Some(BuiltInFunction::Unsupported) | None => {}
            Some(built_in)
                if viable.is_empty()
                    || (!is_close
                        && self.takes(&built_in, arguments.iter().map(|&(_, term)| term))) =>
            {
                return self.call_built_in(name, built_in, &arguments, span);
            }
            Some(_) => {}
        }
        let index = self.choose_overload(name, &candidates, &arguments, span)?;
        self.call_on(self.body.object, index, &arguments, span)
    }

    /// The best of some overloads for some arguments.
    pub fn choose_overload(
        &mut self,
        name: &str,
        overloads: &[usize],
        arguments: &[Pending],
        span: Span,
    ) -> Checked<usize> {
        let viable = self.viable(overloads, arguments);
        let Some(index) = self.best(&viable) else {
            let terms: Vec<_> = arguments.iter().map(|&(_, term)| term).collect();
            let types = self.show_arguments(&terms);
            let (message, candidates) = match viable.is_empty() {
                true => (format!("no overload of `{name}` takes {types}"), overloads.to_vec()),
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
    pub fn viable(&self, overloads: &[usize], arguments: &[Pending]) -> Vec<(usize, List<u32>)> {
        let cost = |(parameter, (_, argument)): (&Parameter, &Pending)| {
            let (inward, outward) = (
                self.conversion_cost(argument.ty, parameter.ty),
                self.conversion_cost(parameter.ty, argument.ty),
            );
            match parameter.passing {
                Passing::In | Passing::Reference => inward,
                Passing::Out => outward.filter(|_| inward.is_some() || !self.is_fxc()),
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
        overloads.iter().filter_map(costs).collect()
    }

    /// The overload that beats all others: by its total, or on every argument.
    fn best(&self, viable: &[(usize, List<u32>)]) -> Option<usize> {
        let total = |costs: &[u32]| costs.iter().map(|&cost| u64::from(cost)).sum::<u64>();
        let lowest = viable.iter().map(|(_, costs)| total(costs)).min()?;
        let tied = viable.iter().filter(|(_, costs)| total(costs) == lowest);
        let (index, least) = tied
            .reduce(|best, next| if self.is_more_special(next.0, best.0) { next } else { best })?;
        let is_beaten = |costs: &[u32]| {
            (total(least) == 0 || self.has(Feature::RankedOverloads))
                && total(least) < total(costs)
                && (self.policy.ranks_by_total
                    || least.iter().zip(costs).all(|(one, other)| one <= other))
        };
        viable
            .iter()
            .all(|(other, costs)| {
                other == index
                    || is_beaten(costs)
                    || (costs == least && self.is_more_special(*index, *other))
            })
            .then_some(*index)
    }

    /// Calls an overload that can take `arguments`, on `object` if it is a method.
    pub fn call_function(
        &mut self,
        index: usize,
        object: Option<Place>,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        if let Some(call) = self.call_spirv(index, arguments, span) {
            return call;
        }
        let Function { func: function, result, .. } = self.functions[index];
        let (mut values, mut references) = (Values::new(), Vec::from_iter(object));
        let mut outputs = Outputs { shared: Vec::from_iter(object), ..Outputs::default() };
        for (position, parameter) in self.functions[index].parameters.clone().iter().enumerate() {
            let argument = arguments.get(position).map(|&(block, term)| {
                self.b.unnest(block);
                term
            });
            let argument = match (argument, parameter.default) {
                (Some(term), _) | (None, Some(DefaultArgument::Constant(term))) => term,
                (None, Some(DefaultArgument::Computed(written, instance))) => {
                    self.inside(instance, false, |this| {
                        this.computed_default(parameter.ty, written)
                    })?
                }
                (None, None) => return Err(Reported),
            };
            if parameter.passing == Passing::In && self.takes_handle(parameter.ty) {
                values.push(self.handle_argument(parameter, argument)?);
            } else if parameter.passing == Passing::In {
                values.push(self.convert(argument, parameter.ty)?);
            } else if parameter.passing.is_output() {
                self.output(&mut outputs, parameter, argument, &arguments[position + 1..])?;
            } else if let Held::Split(split) = argument.held {
                references.extend(self.split_places(split));
            } else if let Held::Place(place, _) = argument.held {
                references.push(place);
            } else {
                return fail!(
                    self,
                    argument.span,
                    "passing a copy of a `{}` is not supported",
                    self.show(argument.ty)
                );
            }
        }
        self.b.span = span;
        self.needs().calls.push((index, span));
        self.demand_body(index);
        let references = references.into();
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
        if let (Some(&value), true) =
            (results.first(), self.functions[index].qualifiers.is_relaxed())
        {
            self.glsl.precisions.note_relaxed(value);
        }
        Ok(results.first().map_or(Term::void(span), |&value| Term::value(result, value, span)))
    }

    /// The handle of a resource that is an argument.
    fn handle_argument(&mut self, parameter: &Parameter, argument: Term) -> Checked<Value> {
        let argument = self.out_of_heap(argument, parameter.ty)?;
        let rights = argument.rights();
        for (word, has) in
            [(Word::ReadOnly, rights.read_only), (Word::WriteOnly, rights.write_only)]
        {
            let is_lost = has
                && self.types.innermost(argument.ty).format().is_some()
                && !parameter.qualifiers.has(word);
            require!(
                self,
                !is_lost,
                argument.span,
                "the parameter must be `{word}`, as this image is"
            );
        }
        require!(
            self,
            self.types.same(argument.ty, parameter.ty),
            argument.span,
            "cannot convert `{}` to `{}`",
            self.show(argument.ty),
            self.show(parameter.ty)
        );
        self.handle(argument)
    }

    /// Calls a function, on `object` if it is a method.
    pub fn call_on(
        &mut self,
        object: Option<Term>,
        index: usize,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let Function { owner, syntax, .. } = self.functions[index];
        let Some(owner) = owner else { return self.call_function(index, None, arguments, span) };
        let Some(object) = object.filter(|object| self.derives(object.ty, owner)) else {
            return fail!(self, span, "`{}` needs an object", &self.unit[syntax.name]);
        };
        let (base, is_read_only) = match object.held {
            Held::Place(place, rights) if !self.is_read_in_pieces(object) => {
                (place, rights.protection().is_some())
            }
            _ => {
                let value = self.read(object)?;
                (self.b.local_with("this", value).into(), false)
            }
        };
        if !is_read_only {
            self.note_write(base);
        }
        let ty = self.lower(owner);
        let place = self.b.emit(first::ObjectOf { ty, base, is_read_only });
        self.call_function(index, Some(place), arguments, span)
    }
}
