//! The scopes and semantics of Vulkan's memory model.

use crate::internal::*;
use crate::run::Event;

/// A set of invocations.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryScope {
    /// All on the device.
    Device,
    /// Those of a workgroup, or of a patch.
    Workgroup,
    /// Those of a subgroup.
    Subgroup,
    /// This one alone.
    Invocation,
    /// All that the queues of one family run.
    QueueFamily,
    /// Those that call each other in ray tracing.
    ShaderCall,
}

impl MemoryScope {
    /// The number that GLSL and SPIR-V give it.
    pub fn number(self) -> u32 {
        self as u32 + 1
    }

    /// The scope with a number.
    pub fn numbered(number: u32) -> Option<Self> {
        use MemoryScope::*;
        [Device, Workgroup, Subgroup, Invocation, QueueFamily, ShaderCall]
            .into_iter()
            .find(|scope| scope.number() == number)
    }
}

/// The bits of [`MemoryOrder::semantics`], which are those of GLSL and SPIR-V.
#[allow(missing_docs)]
pub mod semantics {
    pub const ACQUIRE: u32 = 0x2;
    pub const RELEASE: u32 = 0x4;
    pub const ACQUIRE_RELEASE: u32 = 0x8;
    pub const BUFFER: u32 = 0x40;
    pub const SHARED: u32 = 0x100;
    pub const IMAGE: u32 = 0x800;
    pub const OUTPUT: u32 = 0x1000;
    pub const MAKE_AVAILABLE: u32 = 0x2000;
    pub const MAKE_VISIBLE: u32 = 0x4000;
    pub const VOLATILE: u32 = 0x8000;
    /// The bits that say how accesses are ordered, and those that say to what.
    pub const ORDERS: u32 = ACQUIRE | RELEASE | ACQUIRE_RELEASE;
    pub const STORAGE: u32 = BUFFER | SHARED | IMAGE | OUTPUT;
    /// The bits that only Vulkan's memory model has.
    pub const OF_VULKAN: u32 = OUTPUT | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE;
}

/// Which accesses a barrier or an atomic orders, and for whom.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryOrder {
    /// For whom.
    pub scope: MemoryScope,
    /// Some of the bits in [`semantics`].
    pub semantics: u32,
    /// Those of a comparison that fails.
    pub unequal: Option<u32>,
}

impl MemoryOrder {
    /// Whether only Vulkan's memory model has it.
    pub fn needs_vulkan_model(self) -> bool {
        let all = self.semantics | self.unequal.unwrap_or(0);
        self.scope == MemoryScope::QueueFamily || all & semantics::OF_VULKAN != 0
    }

    /// What Vulkan has against some semantics, if anything.
    pub fn check(bits: u32) -> Checked {
        use semantics::*;
        ensure(bits & !(ORDERS | STORAGE | OF_VULKAN) == 0, "there are no such semantics")?;
        ensure(
            (bits & ORDERS).count_ones() <= 1,
            "the semantics are only one of acquire, release and both",
        )?;
        ensure(
            (bits & ORDERS == 0) == (bits & STORAGE == 0),
            "semantics that are not relaxed go with some kind of storage",
        )?;
        ensure(
            bits & MAKE_AVAILABLE == 0 || bits & (RELEASE | ACQUIRE_RELEASE) != 0,
            "only a release makes writes available",
        )?;
        ensure(
            bits & MAKE_VISIBLE == 0 || bits & (ACQUIRE | ACQUIRE_RELEASE) != 0,
            "only an acquire makes writes visible",
        )
    }

    /// The interpreter runs one invocation at a time, so an order changes no result there. It is an event, so
    /// that no pass loses it, unless it orders nothing and all who can reach the memory see it.
    pub(super) fn announce(self, m: &mut Machine, is_in_workgroup: bool) -> Result<(), Trap> {
        let is_for_all = match self.scope {
            MemoryScope::Device | MemoryScope::QueueFamily => true,
            scope => scope == MemoryScope::Workgroup && is_in_workgroup,
        };
        if self.semantics != 0 {
            m.host::<Host>()?.world().hand_on(Event::Call(format!("{self:?}").into()));
        } else if !is_for_all {
            m.host::<Host>()?.world().hand_on(Event::NarrowAtomic(self.scope));
        }
        Ok(())
    }
}

/// A barrier with any scopes and semantics: GLSL's `controlBarrier`, or its `memoryBarrier` with arguments.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(())]
pub struct ScopedBarrier {
    /// What it orders.
    pub order: MemoryOrder,
    /// Whom it waits for.
    pub waits_for: Option<MemoryScope>,
}

impl ScopedBarrier {
    /// The plain barriers that together wait and order no less.
    pub fn plain(self) -> (Option<SubgroupBarrier>, Option<Barrier>) {
        use MemoryScope::*;
        let MemoryOrder { scope, semantics: bits, .. } = self.order;
        let [shared, buffers, images] =
            [semantics::SHARED, semantics::BUFFER, semantics::IMAGE].map(|bit| bits & bit != 0);
        let (waits, orders) = (self.waits_for.is_some(), shared || buffers || images);
        let is_near = self.waits_for == Some(Subgroup) || (!waits && scope == Subgroup);
        let near = is_near.then_some(SubgroupBarrier {
            wait: waits,
            shared: shared || !orders,
            buffers,
            images,
        });
        let (wait, device) =
            (waits && !is_near, orders && !matches!(scope, Workgroup | Subgroup | Invocation));
        let is_far = (wait || orders) && !(is_near && scope == Subgroup);
        (near, is_far.then_some(Barrier { wait, device, shared, buffers, images }))
    }
}

impl Operation for ScopedBarrier {
    fn typing(&self, p: &dyn Program) -> Typing {
        let has_group = p.stage().has_workgroups() || p.stage() == Stage::TessControl;
        let can_wait = |scope| {
            scope == MemoryScope::Subgroup || (scope == MemoryScope::Workgroup && has_group)
        };
        ensure(
            self.waits_for.is_none_or(can_wait),
            "a barrier waits for the subgroup, or for the workgroup of a stage that has one",
        )?;
        ensure(self.waits_for.is_some() || self.order.semantics != 0, "the barrier does nothing")?;
        MemoryOrder::check(self.order.semantics).map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects { steers: false, ..Effects::ANY }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        if self.order.semantics & semantics::OF_VULKAN != 0 {
            self.order.announce(m, false)?;
        }
        let (near, far) = self.plain();
        let far = far.map_or(Ok(Next::Done), |far| far.eval(m))?;
        near.map_or(Ok(far), |near| near.eval(m))
    }
}
