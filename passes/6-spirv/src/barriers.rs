//! Barriers, and the scopes and semantics that they share with atomics.

use crate::internal::*;

/// The bits for the kinds of memory that a plain barrier orders.
fn storage(shared: bool, buffers: bool, images: bool) -> u32 {
    let kinds =
        [(shared, semantics::SHARED), (buffers, semantics::BUFFER), (images, semantics::IMAGE)];
    kinds.into_iter().filter(|kind| kind.0).map(|kind| kind.1).sum()
}

instruction!(Barrier, |e, form| {
    // Only some stages have shared memory, or a workgroup to order memory within.
    let has_group = e.header.stage.has_workgroups();
    let mut kinds = storage(form.shared && has_group, form.buffers, form.images);
    // In the older model the wait orders the outputs of a patch by itself.
    let orders_outputs = form.wait && e.header.stage.shares_outputs() && e.survey.vulkan_model;
    kinds |= if orders_outputs { semantics::OUTPUT } else { 0 };
    let scope = match kinds {
        0 if !form.wait => return Ok(()),
        0 => MemoryScope::Invocation,
        semantics::OUTPUT => MemoryScope::Workgroup,
        _ if has_group && !form.device => MemoryScope::Workgroup,
        _ => e.widest_scope(),
    };
    let semantics = if kinds == 0 { 0 } else { kinds | semantics::ACQUIRE_RELEASE };
    e.barrier(form.wait.then_some(MemoryScope::Workgroup), scope, semantics);
    Ok(())
});

instruction!(SubgroupBarrier, |e, form| {
    let semantics = storage(form.shared, form.buffers, form.images) | semantics::ACQUIRE_RELEASE;
    e.barrier(form.wait.then_some(MemoryScope::Subgroup), MemoryScope::Subgroup, semantics);
    Ok(())
});

instruction!(ScopedBarrier, |e, &ScopedBarrier { order, waits_for }| {
    e.barrier(waits_for, order.scope, order.semantics);
    Ok(())
});

impl Emitter<'_> {
    fn barrier(&mut self, waits_for: Option<MemoryScope>, scope: MemoryScope, semantics: u32) {
        let operands = [self.scope(scope), self.uint(semantics)];
        match waits_for.map(|group| self.scope(group)) {
            Some(group) => self.out.code.push(Code::ControlBarrier, &[group], &operands),
            None => self.out.effect(Code::MemoryBarrier, &operands),
        }
    }

    /// The scope of what the source gives none. Vulkan's model has that of the device only as a further feature.
    pub(crate) fn widest_scope(&self) -> MemoryScope {
        if self.survey.vulkan_model { MemoryScope::QueueFamily } else { MemoryScope::Device }
    }

    pub(crate) fn scope(&mut self, scope: MemoryScope) -> Id {
        match scope {
            MemoryScope::Device if self.survey.vulkan_model => {
                self.out.require(Capability::VulkanMemoryModelDeviceScope)
            }
            MemoryScope::Subgroup => self.out.require(Capability::GroupNonUniform),
            _ => {}
        }
        self.uint(scope.number())
    }
}
