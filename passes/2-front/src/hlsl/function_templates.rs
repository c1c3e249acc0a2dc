//! The instances of templates of functions, and the bodies that are checked after their declarations.
//!
//! A body is checked between two items, since the builder writes one function at a time. That of an instance
//! waits for a call, and for the end of the file, where all that it may name is declared.

use super::deduction::Pattern;
use super::templates::{Template, TemplateArgument};
use crate::internal::*;
use crate::limits::MAX_OVERLOADS;
use std::collections::VecDeque;

/// What the body of a function is checked in.
#[derive(Clone, Copy)]
struct Setting {
    instance: Option<Instantiation>,
    within: Option<Type>,
}

/// Where an instance comes from.
struct Origin<'u> {
    template: &'u ast::Template,
    /// The overloads that the template is among.
    set: usize,
    arguments: Vec<TemplateArgument>,
}

type Key = (ast::Occurrence, Option<Instantiation>, Vec<Option<TemplateArgument>>);

#[derive(Default)]
pub struct Functions<'u> {
    /// The templates among each set of overloads.
    sets: FxHashMap<usize, Vec<Template<'u>>>,
    /// The function that a template gives for some arguments, if it takes them.
    instances: FxHashMap<Key, Option<usize>>,
    origins: FxHashMap<usize, Origin<'u>>,
    /// The bodies that nothing calls yet, those that wait for the end of the file, and those that wait for the end of an item.
    uncalled: FxHashMap<usize, Setting>,
    called: VecDeque<(usize, Setting)>,
    ready: VecDeque<(usize, Setting)>,
}

fn key(template: Template, arguments: impl IntoIterator<Item = Option<TemplateArgument>>) -> Key {
    (template.syntax.name.at, template.outer, arguments.into_iter().collect())
}

impl<'u> Checker<'u> {
    pub(super) fn declare_function_template(
        &mut self,
        mut template: Template<'u>,
        function: &'u ast::Function,
    ) -> Checked {
        let name = function.name;
        if let Some(scope) = self.unit[function.scopes].last() {
            if let Some(&Entity::Template(family)) = self.look_up(scope.at) {
                require!(
                    self,
                    !template.syntax.parameters.is_empty(),
                    name.span,
                    "specialising one method of a template is not supported"
                );
                self.hlsl.templates.families[family].methods.push(template.syntax);
                return Ok(());
            }
            self.allow_path(name.symbol, name.at, name.span)?;
            require!(
                self,
                self.names.meaning(name.at).is_some(),
                name.span,
                "`{}` is not declared in that scope",
                &self.unit[name]
            );
            template.within = self.struct_before(function);
        }
        let set = self.overload_set(name);
        if template.syntax.parameters.is_empty() {
            return self.specialize(template, set, function);
        }
        require!(
            self,
            self.unit.arguments_at(name.at).is_none(),
            name.span,
            "a function has no partial specialisations; overload it"
        );
        let templates = self.hlsl.templates.functions.sets.entry(set).or_default();
        templates.push(template);
        require!(
            self,
            templates.len() <= MAX_OVERLOADS,
            name.span,
            "too many overloads: the limit is {MAX_OVERLOADS}"
        );
        Ok(())
    }

    /// `template<> int f<int>(int x) { ... }` takes the place of the instance with its types.
    fn specialize(
        &mut self,
        special: Template<'u>,
        set: usize,
        function: &'u ast::Function,
    ) -> Checked {
        let span = function.name.span;
        let (instance, _) = self.bind_arguments(special, &[], false, span)?;
        let (given, prototype) = self.inside(Some(instance), false, |this| {
            let written = this.unit.arguments_at(function.name.at).unwrap_or_default();
            Ok((this.all(written, Self::template_argument)?, this.signature_of(function)?))
        })?;
        let terms: Vec<_> = prototype
            .0
            .iter()
            .map(|parameter| Term { ty: parameter.ty, ..Term::void(span) })
            .collect();
        let instances = self.instances_for(set, &given, &terms, span);
        let fitting = instances.into_iter().filter(|&index| self.has_prototype(index, &prototype));
        let Some(index) =
            fitting.reduce(|best, next| if self.is_more_special(next, best) { next } else { best })
        else {
            return fail!(
                self,
                span,
                "no template called `{}` has an instance like this",
                &self.unit[function.name]
            );
        };
        let is_unused = self.hlsl.templates.functions.uncalled.contains_key(&index);
        let is_promised = self.functions[index].syntax.body.is_none();
        require!(
            self,
            is_unused || is_promised,
            span,
            "this specialisation comes after a use or another definition of its instance"
        );
        self.adopt(
            index,
            function,
            prototype,
            Setting { instance: Some(instance), within: special.within },
        );
        if function.body.is_some() {
            self.demand_body(index);
        }
        Ok(())
    }

    fn has_prototype(&self, index: usize, (parameters, result, _): &Prototype) -> bool {
        let own = &self.functions[index];
        own.result == *result
            && own
                .parameters
                .iter()
                .map(|one| (one.ty, one.passing))
                .eq(parameters.iter().map(|one| (one.ty, one.passing)))
    }

    /// Gives a function the body of another declaration, which has its types.
    fn adopt(
        &mut self,
        index: usize,
        syntax: &'u ast::Function,
        (parameters, ..): Prototype,
        setting: Setting,
    ) {
        let function = &mut self.functions[index];
        let merged =
            |(new, old): (Parameter, &Parameter)| Parameter { default: old.default, ..new };
        (function.syntax, function.parameters) =
            (syntax, parameters.into_iter().zip(&*function.parameters).map(merged).collect());
        let Functions { uncalled, called, .. } = &mut self.hlsl.templates.functions;
        let waiting = uncalled
            .get_mut(&index)
            .or_else(|| called.iter_mut().find(|one| one.0 == index).map(|one| &mut one.1));
        waiting.into_iter().for_each(|old| *old = setting);
    }

    /// The overloads of a set, and the instances of its templates that fit a call.
    pub fn candidates(
        &mut self,
        set: usize,
        written: Option<&[ast::TypeArgument]>,
        arguments: &[Pending],
        span: Span,
    ) -> Vec<usize> {
        let mut all = if written.is_some() { Vec::new() } else { self.overloads[set].clone() };
        if self.hlsl.templates.functions.sets.contains_key(&set)
            && let Ok(given) = self.all(written.unwrap_or_default(), Self::template_argument)
        {
            let terms: Vec<_> = arguments.iter().map(|&(_, term)| term).collect();
            all.extend(self.instances_for(set, &given, &terms, span));
        }
        all
    }

    /// A set of overloads, with those that a `using` brings to the name at `at`.
    pub fn with_imported(&mut self, set: usize, at: ast::Occurrence) -> usize {
        let of_name = |&id: &DeclarationId| match self.entity(id) {
            Some(&Entity::Functions(other)) if other != set => Some(other),
            _ => None,
        };
        let mut sets: Vec<_> = self.names.imported(at).iter().filter_map(of_name).collect();
        if sets.is_empty() {
            return set;
        }
        sets.push(set);
        sets.sort_unstable();
        sets.dedup();
        let all = &mut self.hlsl.templates.functions.sets;
        let templates = sets.iter().filter_map(|set| all.get(set)).flatten().copied().collect();
        all.insert(self.overloads.len(), templates);
        self.overloads.push(sets.iter().flat_map(|&set| &self.overloads[set]).copied().collect());
        self.overloads.len() - 1
    }

    fn instances_for(
        &mut self,
        set: usize,
        given: &[TemplateArgument],
        terms: &[Term],
        span: Span,
    ) -> Vec<usize> {
        let templates = self.hlsl.templates.functions.sets.get(&set).cloned().unwrap_or_default();
        let instance = |template: Template<'u>| {
            let (patterns, mut found) = (
                self.parameter_patterns(template.syntax),
                Vec::from_iter(given.iter().copied().map(Some)),
            );
            found.resize(template.syntax.parameters.len().max(given.len()), None);
            // A literal has no type of its own, so it only says what the others leave open.
            let (literals, typed): (Vec<_>, _) =
                patterns.iter().zip(terms).partition(|&(_, &term)| self.is_bare_literal(term));
            let mut deduce = |(pattern, term): (&Pattern, &Term)| {
                self.deduce(pattern, TemplateArgument::Type(term.ty), given.len(), &mut found)
            };
            if terms.len() > patterns.len() || !typed.into_iter().all(&mut deduce) {
                return None;
            }
            let (floats, integers): (Vec<_>, _) =
                literals.into_iter().partition(|&(_, &term)| self.is_untyped(term));
            floats.into_iter().chain(integers).for_each(|pair| _ = deduce(pair));
            self.function_instance(template, set, found, span)
        };
        templates.into_iter().filter_map(instance).collect()
    }

    fn function_instance(
        &mut self,
        template: Template<'u>,
        set: usize,
        found: Vec<Option<TemplateArgument>>,
        span: Span,
    ) -> Option<usize> {
        let asked = key(template, found);
        if let Some(&known) = self.hlsl.templates.functions.instances.get(&asked) {
            return known;
        }
        let index = self.bind_arguments(template, &asked.2, true, span).ok().and_then(
            |(instance, arguments)| {
                let whole = key(template, arguments.iter().copied().map(Some));
                if let Some(&known) = self.hlsl.templates.functions.instances.get(&whole) {
                    return known;
                }
                let (syntax, setting) = (
                    template.syntax.item.function()?,
                    Setting { instance: Some(instance), within: template.within },
                );
                let prototype =
                    self.in_setting(setting, true, |this| this.signature_of(syntax)).ok()?;
                // Only the first declaration of a method says that it is static.
                let is_static = |one: &Template| {
                    one.syntax.name.symbol == syntax.name.symbol
                        && one
                            .syntax
                            .item
                            .function()
                            .is_some_and(|function| function.result.has(Word::Static))
                };
                let is_static = is_static(&template)
                    || (!syntax.scopes.is_empty()
                        && self.hlsl.templates.functions.sets[&set].iter().any(is_static));
                let index =
                    self.declare_alone(syntax, prototype, template.within.filter(|_| !is_static));
                let functions = &mut self.hlsl.templates.functions;
                functions.uncalled.insert(index, setting);
                functions
                    .origins
                    .insert(index, Origin { template: template.syntax, set, arguments });
                functions.instances.insert(whole, Some(index));
                Some(index)
            },
        );
        self.b.span = span;
        self.hlsl.templates.functions.instances.insert(asked, index);
        index
    }

    /// Whether one function wins over another that takes some arguments just as well.
    pub fn is_more_special(&self, one: usize, other: usize) -> bool {
        let origins = &self.hlsl.templates.functions.origins;
        let (Some(own), Some(rival)) = (origins.get(&one), origins.get(&other)) else {
            return origins.contains_key(&other);
        };
        let [own, rival] = [own, rival].map(|origin| self.parameter_patterns(origin.template));
        // Of two declarations of one template, the first is the one that calls have used so far.
        let is_repeated = || {
            one < other
                && [one, other].iter().any(|index| {
                    origins[index]
                        .template
                        .item
                        .function()
                        .is_some_and(|function| function.body.is_none())
                })
        };
        Pattern::cover(&rival, &own) && (!Pattern::cover(&own, &rival) || is_repeated())
    }

    fn in_setting<T>(
        &mut self,
        setting: Setting,
        is_trying: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.hlsl.within, setting.within);
        let outcome = self.inside(setting.instance, is_trying, check);
        self.hlsl.within = outer;
        outcome
    }

    /// Has the body of a method that has just been declared checked later. In an instance that takes a call.
    pub(super) fn postpone_body(&mut self, index: usize) {
        let (setting, functions) = (
            Setting { instance: self.instances.current, within: self.hlsl.within },
            &mut self.hlsl.templates.functions,
        );
        if setting.instance.is_some() {
            functions.uncalled.insert(index, setting);
        } else if self.functions[index].syntax.body.is_some() {
            functions.ready.push_back((index, setting));
        }
    }

    /// Notes that a function is called.
    pub fn demand_body(&mut self, index: usize) {
        let Functions { uncalled, called, .. } = &mut self.hlsl.templates.functions;
        called.extend(uncalled.remove_entry(&index));
    }

    /// Checks the bodies that wait for the end of an item, and `at_end` of the file the others too.
    pub(super) fn check_bodies(&mut self, at_end: bool) {
        while !self.must_stop() {
            let Functions { ready, called, .. } = &mut self.hlsl.templates.functions;
            let Some((index, mut setting)) =
                ready.pop_front().or_else(|| called.pop_front_if(|_| at_end))
            else {
                return;
            };
            if self.functions[index].syntax.body.is_none() {
                setting = self.find_definition(index, setting).unwrap_or(setting);
            }
            let syntax = self.functions[index].syntax;
            self.in_setting(setting, false, |this| this.finish_function(syntax, Ok(index)));
        }
    }

    /// Looks for the body of an instance in another declaration of its template, or outside its struct.
    fn find_definition(&mut self, index: usize, setting: Setting) -> Option<Setting> {
        let (templates, name) = (&self.hlsl.templates, self.functions[index].syntax.name);
        let definitions: Vec<(Template, Vec<_>)> = match templates.functions.origins.get(&index) {
            Some(Origin { set, arguments, .. }) => templates.functions.sets[set]
                .iter()
                .map(|&template| (template, arguments.iter().copied().map(Some).collect()))
                .collect(),
            None => {
                let (family, arguments) = templates.structs.get(&setting.within?)?;
                let deduced = |&syntax: &&'u ast::Template| {
                    let written = self
                        .unit
                        .arguments_at(self.unit[syntax.item.function()?.scopes].last()?.at)?;
                    Some((
                        Template { syntax, outer: setting.instance, within: setting.within },
                        self.deduce_all(syntax, written, arguments)?,
                    ))
                };
                templates.families[*family].methods.iter().filter_map(deduced).collect()
            }
        };
        definitions.into_iter().find_map(|(template, found)| {
            let syntax = template.syntax.item.function().filter(|function| {
                function.body.is_some() && function.name.symbol == name.symbol
            })?;
            let (instance, _) = self
                .inside(setting.instance, true, |this| {
                    this.bind_arguments(template, &found, true, name.span)
                })
                .ok()?;
            let setting = Setting { instance: Some(instance), ..setting };
            let prototype = self
                .in_setting(setting, true, |this| this.signature_of(syntax))
                .ok()
                .filter(|prototype| self.has_prototype(index, prototype))?;
            self.adopt(index, syntax, prototype, setting);
            Some(setting)
        })
    }
}
