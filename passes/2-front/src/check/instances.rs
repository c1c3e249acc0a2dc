//! The instances of templates. Each is the same syntax, with its own meaning for each declaration inside.

use super::entities::Slot;
use crate::internal::*;
use crate::limits::{MAX_INSTANTIATION_DEPTH, MAX_INSTANTIATIONS};
use std::ops::Range;

/// How many of the instances that led to an error it shows, at each end of their chain.
const SHOWN: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instantiation(usize);

pub struct Instance {
    /// The declarations inside its template, and what they are.
    declarations: Range<usize>,
    pub(super) slots: FxHashMap<DeclarationId, Slot>,
    /// The instance that its template is a member of.
    pub outer: Option<Instantiation>,
    /// The template and its arguments, as the source would write them.
    pub name: String,
    /// Where it is first needed, the instance that needs it there, and how many are in that chain.
    request: (Span, Option<Instantiation>),
    depth: u32,
}

#[derive(Default)]
pub struct Instances {
    all: Vec<Instance>,
    /// The one whose syntax is being checked.
    pub current: Option<Instantiation>,
    /// Whether an error only means that a template does not fit its arguments.
    pub is_trying: bool,
    /// Whether one of the limits has been passed.
    pub is_exhausted: bool,
}

impl std::ops::Index<Instantiation> for Instances {
    type Output = Instance;

    fn index(&self, id: Instantiation) -> &Instance {
        &self.all[id.0]
    }
}

impl std::ops::IndexMut<Instantiation> for Instances {
    fn index_mut(&mut self, id: Instantiation) -> &mut Instance {
        &mut self.all[id.0]
    }
}

impl Instances {
    /// An instance, and those that it is a member of.
    pub fn around(&self, inner: Option<Instantiation>) -> impl Iterator<Item = Instantiation> {
        std::iter::successors(inner, |&id| self[id].outer)
    }

    /// The one around `inner` that has its own of a declaration.
    #[inline]
    pub fn owner(
        &self,
        inner: Option<Instantiation>,
        declaration: DeclarationId,
    ) -> Option<Instantiation> {
        self.around(inner).find(|&id| self[id].declarations.contains(&declaration.index()))
    }

    /// Adds to an error the chain of instances that led to it.
    pub fn explain(&self, mut error: Diagnostic) -> Diagnostic {
        let chain: Vec<_> = std::iter::successors(self.current, |&id| self[id].request.1).collect();
        for (position, &id) in chain.iter().enumerate() {
            let Instance { name, request: (span, _), .. } = &self[id];
            if position < SHOWN || position + SHOWN >= chain.len() {
                error = error.note(*span, format!("in `{name}`, which is instantiated here"));
            } else if position == SHOWN {
                error =
                    error.note(*span, format!("and in {} more instances", chain.len() - 2 * SHOWN));
            }
        }
        error
    }
}

impl Checker<'_> {
    /// An instance in which nothing has a meaning yet, for a use at `span`.
    pub fn new_instance(
        &mut self,
        template: &ast::Template,
        outer: Option<Instantiation>,
        span: Span,
    ) -> Checked<Instantiation> {
        let Instances { all, current, .. } = &self.instances;
        let depth = current.map_or(0, |id| self.instances[id].depth) + 1;
        let limit = match () {
            _ if depth > MAX_INSTANTIATION_DEPTH => {
                format!("templates nest deeper than the limit of {MAX_INSTANTIATION_DEPTH}")
            }
            _ if all.len() == MAX_INSTANTIATIONS => {
                format!("too many instances of templates: the limit is {MAX_INSTANTIATIONS}")
            }
            _ => {
                let (declarations, name) =
                    (self.names.inside_template(template), self.unit[template.name].into());
                self.instances.all.push(Instance {
                    declarations,
                    slots: FxHashMap::default(),
                    outer,
                    name,
                    request: (span, *current),
                    depth,
                });
                return Ok(Instantiation(self.instances.all.len() - 1));
            }
        };
        self.diagnostics.push(self.instances.explain(Diagnostic::error(span, limit)));
        self.instances.is_exhausted = true;
        Err(Reported)
    }

    /// Checks some syntax as part of an instance. If it `is_trying`, no error is reported.
    pub fn inside<T>(
        &mut self,
        instance: Option<Instantiation>,
        is_trying: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.instances.current, self.instances.is_trying, self.b.span);
        (self.instances.current, self.instances.is_trying) = (instance, is_trying);
        let outcome = self.scoped(check);
        (self.instances.current, self.instances.is_trying, self.b.span) = outer;
        outcome
    }
}
