//! The bodies of functions.

use super::functions::Body;
use crate::internal::*;

impl<'u> Checker<'u> {
    pub(super) fn define_function(&mut self, index: usize, statements: &'u [ast::Stmt]) {
        let Function { syntax, func, owner, .. } = self.functions[index];
        let (values, mut references) =
            (self.b.define(func), self.b.function(func).references.to_vec());
        match owner.map(|owner| (owner, references.remove(0))) {
            Some((owner, place)) => self.scoped(|this| {
                this.with_object(owner, place, syntax.name.span, |this| {
                    this.function_body(index, values, references, statements)
                })
            }),
            None => self.scoped(|this| this.function_body(index, values, references, statements)),
        }
        self.functions[index].is_checked = true;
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
            let (place, storage) = match (passing, value) {
                (Passing::In, Some(value)) if ty.is_object() && !self.is_hlsl() => {
                    let value =
                        self.marked(value, Rights::from(Storage::Private).under(qualifiers));
                    written.name.into_iter().for_each(|name| {
                        self.bind(name, Ok(Entity::Term(Term::value(ty, value, span))))
                    });
                    continue;
                }
                (Passing::In, Some(value)) => {
                    let storage = if qualifiers.has(Word::Const) {
                        Storage::Constant
                    } else {
                        Storage::Private
                    };
                    (Some(self.b.local_with(name, value).into()), storage)
                }
                (Passing::Reference, _) if self.is_split(ty) => {
                    let held = self.split_parameter(ty, &mut references);
                    written.name.into_iter().for_each(|name| {
                        self.bind(name, Ok(Entity::Term(Term { ty, held, span })))
                    });
                    continue;
                }
                (Passing::Reference, _) => (references.next(), Storage::Buffer),
                _ if qualifiers.has(Word::Const) => (outputs.next(), Storage::Constant),
                _ => (outputs.next(), Storage::Private),
            };
            let place = place.unwrap_or_else(|| self.b.expected("a reference for each parameter"));
            if passing == Passing::Reference {
                self.note_caution(place, qualifiers);
            }
            let rights = self.resource_rights(ty, storage).under(qualifiers);
            written.name.into_iter().for_each(|name| {
                self.bind(name, Ok(Entity::Term(Term::place(ty, place, rights, span))))
            });
        }
        self.body = Body { function: Some(index), result, ..Body::default() };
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
            let Function { syntax, result, func, .. } = self.functions[index];
            if syntax.body.is_none() {
                self.b.define(func);
                self.end_function(result, syntax.name.span);
            }
        }
    }
}
