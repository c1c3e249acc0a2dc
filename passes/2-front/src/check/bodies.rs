//! The bodies of functions.

use super::functions::Body;
use crate::internal::*;

impl<'u> Checker<'u> {
    pub(super) fn define_function(&mut self, index: usize, statements: &'u [ast::Stmt]) {
        let Function { syntax, func, owner, result, .. } = self.functions[index];
        self.functions[index].is_defined = true;
        let (values, mut references) =
            (self.b.define(func), self.b.function(func).references.to_vec());
        let object = owner.map(|owner| {
            Term::place(owner, references.remove(0), Storage::Private, syntax.name.span)
        });
        self.body = Body { function: Some(index), result, object, ..Body::default() };
        self.scoped(|this| this.function_body(index, values, references, statements));
    }

    fn function_body(
        &mut self,
        index: usize,
        values: Values,
        mut references: Vec<Place>,
        statements: &'u [ast::Stmt],
    ) {
        let Function { syntax, result, .. } = self.functions[index];
        let (parameters, mut values) =
            (self.functions[index].parameters.clone(), values.into_iter());
        let mut outputs = references
            .split_off(
                references.len() - parameters.iter().filter(|one| one.passing.is_output()).count(),
            )
            .into_iter();
        let mut references = references.into_iter();
        for (&Parameter { ty, passing, ref qualifiers, span, .. }, written) in
            parameters.iter().zip(&syntax.parameters)
        {
            self.b.span = span;
            let value = (passing == Passing::In).then(|| values.next()).flatten();
            let name = written.name.map_or("", |name| self.text(name.symbol));
            let storage = if qualifiers.has(Word::Const) || qualifiers.has(Word::Payload) {
                Storage::Constant
            } else {
                Storage::Private
            };
            let is_fixed = written.name.is_none_or(|name| {
                !self.policy.has_resource_variables || !self.is_reassigned(name)
            });
            let place = |this: &mut Self, place: Option<Place>, storage: Storage| {
                let place =
                    place.unwrap_or_else(|| this.b.expected("a reference for each parameter"));
                Term::place(ty, place, Rights::from(storage).under(qualifiers), span)
            };
            let term = match (passing, value) {
                (_, Some(handle)) if self.takes_handle(ty) && (is_fixed || !self.is_handle(ty)) => {
                    self.behind(handle, ty, qualifiers, span)
                }
                (_, Some(value)) if ty.is_object() && is_fixed => Term::value(
                    ty,
                    self.marked(value, Rights::from(storage).under(qualifiers)),
                    span,
                ),
                (_, Some(value)) => {
                    let variable = self.b.local_with(name, value);
                    place(self, Some(variable.into()), storage)
                }
                (Passing::Reference, _) if self.is_split(ty) => {
                    Term { ty, held: self.split_parameter(ty, &mut references), span }
                }
                (Passing::Reference, _) => place(self, references.next(), Storage::Buffer),
                _ => place(self, outputs.next(), storage),
            };
            written.name.into_iter().for_each(|name| self.bind(name, Ok(Entity::Term(term))));
        }
        self.statements(statements);
        if self.body.returns && result != Type::Void {
            self.allow_ending(statements, syntax.name.span);
        }
        if !std::mem::take(&mut self.body).returns && result != Type::Void && !self.must_stop() {
            self.error(
                syntax.name.span,
                format!("`{}` must return a `{}`", &self.unit[syntax.name], self.show(result)),
            );
        }
        self.end_function(result, syntax.name.span);
    }

    fn end_function(&mut self, result: Type, span: Span) {
        self.b.span = span;
        if !self.b.has_diverged()
            && let Held::Value(value) = self.undefined(result, span).held
        {
            self.b.emit(Return { values: Values::from_slice(&[value]) });
        }
        self.b.close(&[]);
    }

    /// Makes the functions that are only declared well formed. Nothing that runs calls them.
    pub(super) fn fill_undefined_functions(&mut self) {
        for index in 0..self.functions.len() {
            let Function { syntax, result, func, is_defined, .. } = self.functions[index];
            if !is_defined {
                self.b.define(func);
                self.end_function(result, syntax.name.span);
            }
        }
    }
}
