//! What must be known of the whole program before any of it is written.

use crate::internal::*;
use crate::narrow::NarrowUse;
use nanopass::Program;
use rustc_hash::FxHashSet;

/// The facts that decide how a module starts, and how its variables are declared.
#[derive(Default)]
pub(crate) struct Survey {
    /// Whether it needs Vulkan's memory model.
    pub vulkan_model: bool,
    /// Whether it has something that the `BufferBlock` way of declaring a storage buffer lacks.
    pub needs_storage_class: bool,
    /// Whether the code says where its interlock begins. If not, that is around all of it.
    pub begins_interlock: bool,
    /// The texels whose residency is asked.
    pub sparse: FxHashSet<Value>,
    /// The buffers that are also reached as other scalars, through variables of their own.
    pub aliased: FxHashSet<Var>,
    pub narrow: NarrowUse,
    /// Whether it traces rays as NVIDIA's older extension does, which names a payload by its location.
    pub has_nv_rays: bool,
}

impl Survey {
    pub fn of(p: &dyn Program, header: &Header) -> Self {
        let mut this = Self {
            vulkan_model: header.vulkan_memory_model,
            narrow: NarrowUse::of(p),
            ..Self::default()
        };
        this.has_nv_rays = header.requirements.iter().any(
            |one| matches!(one, Requirement::Extension(name) if &**name == "SPV_NV_ray_tracing"),
        );
        p.walk_all(&mut |inst| {
            let op = p.op(inst);
            let order = op
                .to::<Atomic>()
                .and_then(|atomic| atomic.order)
                .or_else(|| op.to::<TexelAtomic>()?.order)
                .or_else(|| Some(op.to::<ScopedBarrier>()?.order));
            this.vulkan_model |=
                order.is_some_and(MemoryOrder::needs_vulkan_model) || is_cooperative(p, inst);
            this.begins_interlock |=
                op.to::<DriverCall>().is_some_and(|call| call.op == DriverOp::BeginInterlock);
            this.sparse.extend(op.to::<Residency>().map(|of| of.texel));
            this.aliased.extend(op.to::<ScalarAt>().and_then(|of| p.root(of.base)));
        });
        this.needs_storage_class = this.vulkan_model || this.narrow.has_bytes;
        this
    }

    /// The lowest version that the program can be written in, and what needs that.
    pub fn floor(&self, p: &dyn Program) -> (Version, &'static str) {
        let is_heap =
            |&var: &Var| qualifiers_of(p, var).is_some_and(|of| crate::heaps::stride(of).is_some());
        match p.stage() {
            Stage::Task | Stage::Mesh => (Version::WHOLE_INTERFACES, "task and mesh shaders need"),
            stage if stage.is_ray_tracing() && !self.has_nv_rays => {
                (Version::WHOLE_INTERFACES, "ray-tracing pipelines need")
            }
            _ if p.globals().iter().any(|&var| is_per_primitive(p, var)) => {
                (Version::WHOLE_INTERFACES, "inputs for each primitive need")
            }
            _ if p.globals().iter().any(is_heap) => {
                (Version::WHOLE_INTERFACES, "descriptor heaps need")
            }
            _ if self.vulkan_model => {
                (Version::SUBGROUPS, "Vulkan's memory model and cooperative matrices need")
            }
            _ => (Version::FIRST, ""),
        }
    }
}

fn is_per_primitive(p: &dyn Program, var: Var) -> bool {
    let says = |port: &Port| port.decorations.contains(&Decoration::PerPrimitive);
    let mut leaves = p.variable_as::<Signature>(var).into_iter().flat_map(|of| of.leaves.iter());
    p.variable_as::<Varying>(var).is_some_and(|of| says(&of.port))
        || leaves.any(|leaf| matches!(leaf, Leaf::Port(port) if says(port)))
}

fn is_cooperative(p: &dyn Program, inst: Inst) -> bool {
    let op = p.op(inst);
    let has_matrix =
        |def: nanopass::Def| p.type_as::<CooperativeMatrix>(p.type_of(def.value())).is_some();
    op.to::<CooperativeLength>().is_some()
        || op.to::<ComponentOf>().is_some()
        || p.result(inst, 0).is_some_and(has_matrix)
}
