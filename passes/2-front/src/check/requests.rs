//! What each resource asks of the pass that gives out bindings.

use crate::Conventions;
use crate::internal::*;
use first::{Bindable, Request, ResourceClass, Sharing, Unbound};

/// The numbers that the declarations so far ask for.
#[derive(Default)]
pub struct Requests {
    /// The number of each resource that several files may declare.
    numbers: FxHashMap<(ResourceClass, Name), u32>,
    count: u32,
    /// The first specialisation constant with each id.
    pub constant_ids: FxHashMap<u32, Arc<Spec>>,
}

impl Checker<'_> {
    /// Declares a resource, with what the language and the options add to its `request`.
    pub fn declare_unbound(&mut self, name: &str, mut unbound: Unbound, span: Span) -> Var {
        if self.follows_glslc() {
            self.options.binding_map.apply(self.b.program(), self.stage, &mut unbound);
        }
        let (request, requests) = (&mut unbound.request, &mut self.requests);
        request.number = match self.policy.links_by_name {
            true => *requests
                .numbers
                .entry((request.class, request.label.clone()))
                .or_insert(requests.count),
            false => requests.count,
        };
        let is_new = request.number == requests.count;
        requests.count += u32::from(is_new);
        (request.sharing, request.clash) = self.dialect.binding_rules(self);
        match self.options.conventions {
            Conventions::Native => {
                request.after = request.after.filter(|&after| after >= crate::hlsl::AFTER_ALL)
            }
            // DXC gives just what the source names, even if another resource has that.
            Conventions::Dxc => {
                request.after = request.after.filter(|&after| after >= crate::hlsl::AFTER_ALL);
                request.exact = request.exact.or(request.preferred.take());
            }
            // glslc gives just what the source names. Unless it is asked to, it gives anything else 0.
            Conventions::Glslc { auto_bind_uniforms } => {
                let written = request.exact.or(request.preferred.take());
                if written.is_none() && !auto_bind_uniforms && is_new && self.policy.links_by_name {
                    self.demand_binding(request, span);
                }
                (request.sharing, request.if_used) = (Sharing::Any, written.is_none());
                request.exact = written.or((!auto_bind_uniforms).then_some(0));
            }
        }
        let outer = std::mem::replace(&mut self.b.span, span);
        let variable = self.b.declare(name, unbound);
        self.b.span = outer;
        variable
    }

    /// The same for a resource with no qualifiers.
    pub fn declare_plain(
        &mut self,
        name: &str,
        kind: Bindable,
        ty: TypeId,
        request: Request,
        span: Span,
    ) -> Var {
        self.declare_unbound(name, Unbound { kind, ty, request, qualifiers: Vec::new() }, span)
    }

    fn demand_binding(&mut self, Request { label, .. }: &Request, span: Span) {
        let what = if &**label == DEFAULT_BLOCK {
            "a uniform needs a block with".into()
        } else {
            format!("`{label}` needs")
        };
        self.error(
            span,
            format!("{what} a `binding`; `-fauto-bind-uniforms` assigns those that are missing"),
        );
    }
}
