//! `GL_KHR_memory_scope_semantics`: the scopes and semantics of barriers and atomics.

use crate::internal::*;
use semantics::*;

impl Checker<'_> {
    fn scope_argument(&mut self, site: &mut Site) -> Checked<MemoryScope> {
        let number = self.count_argument(site, "a scope")?;
        MemoryScope::numbered(number)
            .map_or_else(|| fail!(self, site.span, "there is no scope {number}"), Ok)
    }

    /// The next two arguments: which memory is ordered, and how. That may not be as one of `forbidden`.
    fn semantics_arguments(&mut self, site: &mut Site, forbidden: u32) -> Checked<u32> {
        let (storage, order) = (
            self.count_argument(site, "the storage semantics")?,
            self.count_argument(site, "the semantics")?,
        );
        require!(
            self,
            storage & !STORAGE == 0 && order & STORAGE == 0,
            site.span,
            "`{}` takes the storage semantics first, and then the semantics",
            site.name
        );
        require!(
            self,
            order & forbidden == 0,
            site.span,
            "`{}` cannot have these semantics",
            site.name
        );
        // A relaxed access orders no storage.
        let bits = if order & ORDERS == 0 { order } else { order | storage };
        MemoryOrder::check(bits).map(|()| bits).map_err(|message| self.error(site.span, message))
    }

    fn memory_order(&mut self, site: &mut Site, forbidden: u32) -> Checked<MemoryOrder> {
        self.need(Feature::Scopes, site.span)?;
        let (scope, semantics) =
            (self.scope_argument(site)?, self.semantics_arguments(site, forbidden)?);
        require!(
            self,
            scope != MemoryScope::Invocation || semantics & ORDERS == 0,
            site.span,
            "there is nothing to order within one invocation"
        );
        match scope {
            MemoryScope::Workgroup if self.stage != Stage::TessControl => {
                self.is_in_stage(Stage::WORKGROUPS, "gl_ScopeWorkgroup", site.span)?
            }
            MemoryScope::ShaderCall => {
                self.is_in_stage(Stage::RAY_TRACING, "gl_ScopeShaderCallEXT", site.span)?
            }
            _ => true,
        };
        Ok(MemoryOrder { scope, semantics, unequal: None })
    }

    pub(super) fn order_of_atomic(
        &mut self,
        site: &mut Site,
        op: AtomicOp,
        compares: bool,
    ) -> Checked<Option<MemoryOrder>> {
        let forbidden = match op {
            AtomicOp::Load => RELEASE | ACQUIRE_RELEASE,
            AtomicOp::Store => ACQUIRE | ACQUIRE_RELEASE,
            _ if site.remaining() == 0 => return Ok(None),
            _ => 0,
        };
        let order = self.memory_order(site, forbidden)?;
        let unequal = compares
            .then(|| self.semantics_arguments(site, RELEASE | ACQUIRE_RELEASE))
            .transpose()?;
        Ok(Some(MemoryOrder { unequal, ..order }))
    }

    /// `controlBarrier`, or `memoryBarrier` with arguments.
    pub(super) fn scoped_barrier(&mut self, site: &mut Site) -> Checked<Term> {
        let waits_for =
            (site.name == "controlBarrier").then(|| self.scope_argument(site)).transpose()?;
        let order = self.memory_order(site, VOLATILE)?;
        match waits_for {
            Some(MemoryScope::Subgroup) => {}
            Some(MemoryScope::Workgroup) => {
                _ = self.is_in_stage(
                    &[Stage::Compute, Stage::Task, Stage::Mesh, Stage::TessControl],
                    site.name,
                    site.span,
                )?
            }
            Some(_) => {
                return fail!(
                    self,
                    site.span,
                    "a barrier waits for the subgroup or for the workgroup"
                );
            }
            None => require!(
                self,
                order.semantics != 0,
                site.span,
                "a memory barrier cannot be relaxed"
            ),
        }
        self.b.emit(ScopedBarrier { order, waits_for });
        Ok(Term::void(site.span))
    }
}
