//! The names in templates. They are resolved once, and each instance gives them its own meanings.

use super::scopes::{Open, Resolver};
use super::*;
use ast::{Item, TypeKind};

impl<'u> Resolver<'u> {
    pub(super) fn arguments_at(&mut self, name: Occurrence) {
        self.names
            .unit
            .arguments_at(name)
            .into_iter()
            .flatten()
            .for_each(|argument| self.type_argument(argument));
    }

    /// Puts a template's name in scope. A specialisation or a second declaration has the name of the first.
    pub(super) fn declare_template(&mut self, template: &'u ast::Template) {
        let name = template.name;
        let earlier = self
            .look_up_here(name.symbol)
            .filter(|&id| matches!(self.names[id].syntax, Syntax::Template));
        match template.item.function() {
            Some(function) if function.scopes.is_empty() => self.declare_function(name),
            Some(_) => {}
            None if earlier.is_some() => self.mean(name.at, earlier),
            None => drop(self.declare(name, Syntax::Template, None)),
        }
    }

    /// Resolves the rest of a template, which may be a member of the struct `owner`.
    pub(super) fn template(&mut self, template: &'u ast::Template, owner: Option<SpaceId>) {
        let (first, was_in_template) =
            (self.names.count(), std::mem::replace(&mut self.is_in_template, true));
        self.scoped(|this| {
            for parameter in &template.parameters {
                parameter.ty.iter().for_each(|ty| _ = this.qualified_type(ty));
                parameter.default.iter().for_each(|default| this.type_argument(default));
                let syntax =
                    if parameter.ty.is_some() { Syntax::Parameter } else { Syntax::Typedef };
                parameter.name.map(|name| this.declare(name, syntax, None));
            }
            this.arguments_at(template.name.at);
            this.pattern(template, owner);
        });
        self.is_in_template = was_in_template;
        self.names.templates.insert(template.name.at, (first..self.names.count(), template));
    }

    fn pattern(&mut self, template: &'u ast::Template, owner: Option<SpaceId>) {
        match &template.item {
            Item::Function(function) if function.scopes.is_empty() => {
                self.parameters_and_result(function);
                self.body(function, owner);
            }
            Item::Function(function) => self.pattern_elsewhere(function),
            Item::Variables(variables)
                if let TypeKind::Struct(definition) = &variables.ty.ty.kind =>
            {
                let space = self.structure(definition);
                if let (Some(id), None) = (
                    self.names.meaning(template.name.at),
                    self.names.unit.arguments_at(template.name.at),
                ) {
                    self.names.declarations[id.index()].space = Some(space);
                }
                self.methods(definition, space);
            }
            Item::Variables(variables) | Item::Typedef(variables)
                if !variables.declarators.is_empty() =>
            {
                self.variables(variables, |_, _, _| {});
            }
            _ => {}
        }
    }

    /// `T S::f(T x) { ... }`, or `T S<T>::f() { ... }`.
    fn pattern_elsewhere(&mut self, function: &'u ast::Function) {
        let (name, unit) = (function.name, self.names.unit);
        let of_template =
            |this: &Self| this.names[this.names.meaning(unit[function.scopes].last()?.at)?].space;
        let Some(space) = self
            .spaces(function.scopes, name.at)
            .map_or_else(|| of_template(self), |mut spaces| spaces.pop())
        else {
            return;
        };
        self.mean(name.at, self.names.own_member(space, name.symbol));
        self.inside(&[Open::Members(space)], |this| {
            this.parameters_and_result(function);
            this.body(function, Some(space));
        });
    }
}
