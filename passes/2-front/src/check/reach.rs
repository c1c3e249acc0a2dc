//! The entry point, and the errors that only matter in code that it reaches.

use crate::internal::*;

/// What some code needs, which only matters if the entry point reaches it.
#[derive(Default)]
pub struct Needs {
    pub calls: Vec<(usize, Span)>,
    /// The globals that it names.
    pub(super) globals: Vec<DeclarationId>,
    /// Its uses of what this stage lacks.
    errors: Vec<Diagnostic>,
}

/// The message for a uniform's initialiser. `keyword` would make the variable the shader's own.
pub fn lost_initializer(name: &str, keyword: &str) -> String {
    format!(
        "only the application can give the uniform `{name}` its initial value: `compile --reflect` reports it, or `{keyword}` makes it the shader's own"
    )
}

impl Checker<'_> {
    /// What the code being checked needs.
    pub fn needs(&mut self) -> &mut Needs {
        self.body.function.map_or(&mut self.start_needs, |index| &mut self.functions[index].needs)
    }

    /// Whether the shader is of one of `stages`, as `what` needs. If not, that is an error, now or once the
    /// entry point reaches it.
    pub fn is_in_stage(&mut self, stages: &[Stage], what: &str, span: Span) -> Checked<bool> {
        if stages.contains(&self.stage) {
            return Ok(true);
        }
        let message = format!("a {} shader cannot use `{what}`", self.stage);
        require!(self, self.policy.mixes_stages, span, "{message}");
        self.defer(span, message);
        Ok(false)
    }

    /// Reports an error if the entry point turns out to reach the code being checked.
    pub fn defer(&mut self, span: Span, message: String) {
        self.needs().errors.push(Diagnostic::error(span, message));
    }

    /// Reports an error if the entry point turns out to reach a use of the global that `name` declares.
    pub fn forbid(&mut self, name: ast::Name, error: Diagnostic) {
        self.unusable.extend(self.names.meaning(name.at).map(|id| (id, error)));
    }

    /// Lets the calls from number `first` on, which can never run, name functions with no definition.
    pub(super) fn excuse_undefined(&mut self, first: usize) {
        let mut calls = self.needs().calls.split_off(first);
        calls.retain(|&(callee, _)| self.functions[callee].syntax.body.is_some());
        self.needs().calls.append(&mut calls);
    }

    /// Reports what the code that the entry point reaches needs and does not have.
    pub(super) fn report_needs(&mut self) {
        let (mut work, mut said) =
            (vec![std::mem::take(&mut self.start_needs)], FxHashSet::default());
        while let Some(Needs { calls, globals, mut errors }) = work.pop() {
            errors.extend(globals.iter().filter_map(|id| self.unusable.remove(id)));
            self.diagnostics.extend(
                errors.into_iter().filter(|error| said.insert((error.span, error.message.clone()))),
            );
            for (callee, span) in calls {
                let Function { syntax, needs, .. } = &mut self.functions[callee];
                if syntax.body.is_none() {
                    self.diagnostics.error(
                        span,
                        format!("`{}` is declared but never defined", &self.unit[syntax.name]),
                    );
                }
                work.push(std::mem::take(needs));
            }
        }
    }

    /// Whether anything calls a function, besides the module's entry.
    pub fn is_called(&self, function: usize) -> bool {
        self.functions
            .iter()
            .flat_map(|caller| &caller.needs.calls)
            .any(|&(callee, _)| callee == function)
    }

    pub(super) fn entry_function(&mut self, start: Span) -> Checked<usize> {
        let (name, symbol) = (&self.options.entry, self.unit.symbols.get(&self.options.entry));
        let Some(overloads) = symbol.and_then(|symbol| self.all_overloads.get(&symbol)) else {
            return match symbol
                .and_then(|symbol| self.names.global(symbol))
                .map(|id| self.entity(id))
            {
                Some(None | Some(Entity::Broken)) if self.diagnostics.has_errors() => Err(Reported),
                _ => fail!(self, start, "there is no entry point called `{name}`"),
            };
        };
        let defined =
            overloads.iter().copied().filter(|&index| self.functions[index].syntax.body.is_some());
        match defined.collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => fail!(self, start, "the entry point `{name}` is declared but never defined"),
            [_, second, ..] => fail!(
                self,
                self.functions[second].syntax.name.span,
                "the entry point `{name}` cannot be overloaded"
            ),
        }
    }
}
