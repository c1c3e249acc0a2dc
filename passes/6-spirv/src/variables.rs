//! Locals, shared variables, payloads and resources.

use crate::buffers::BufferBlock;
use crate::heaps::Heap;
use crate::internal::*;
use crate::memory::Sharing;

const GLOBAL_LIMIT: usize = 65_535;

/// A declared variable.
#[derive(Clone, Copy)]
pub struct Root {
    /// The variable, unless an address leads here.
    pub(crate) var: Option<Var>,
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    pub(crate) is_writable: bool,
    pub(crate) block: Option<BufferBlock>,
    pub(crate) member: Option<crate::blocks::BlockMember>,
    /// For an array of descriptors, the capabilities for a dynamic index and a non-uniform one.
    pub(crate) indexing: Option<[Capability; 2]>,
    pub(crate) heap: Option<Heap>,
    pub(crate) sharing: Sharing,
}

impl Root {
    /// One that is only read, and of which no more is said.
    pub(crate) fn new(var: Option<Var>, id: Id, class: StorageClass) -> Self {
        Self {
            var,
            id,
            class,
            is_writable: false,
            block: None,
            member: None,
            indexing: None,
            heap: None,
            sharing: Sharing::default(),
        }
    }
}

variable!(InMemory, |e, var, form| e.plain_variable(var, StorageClass::Function, *form.ty));
variable!(Private, |e, var, form| e.plain_variable(var, StorageClass::Private, form.ty));

variable!(Shared, |e, var, form| e.shared_variable(var, form.ty, false));
variable!(ZeroedShared, |e, var, form| e.shared_variable(var, form.ty, true));
variable!(Opaque, |e, var, form| e.ty(form.ty).map(|ty| e.variable(
    var,
    StorageClass::Private,
    ty
)));

variable!(Payload, |e, var, form| {
    let class = crate::opcodes::PAYLOADS[form.class as usize].1;
    let root = e.plain_variable(var, class, form.ty)?;
    if e.survey.has_nv_rays && form.class != PayloadClass::HitAttribute {
        e.out.decorate(root.id, Mark::Location, &[var.index() as u32]);
    }
    Ok(Root { is_writable: form.class.is_writable_in(e.header.stage), ..root })
});

variable!(Resource, |e, var, form| {
    use Capability::*;
    let (p, one) = (e.program, e.program.innermost(form.ty));
    let mut root = match crate::heaps::stride(&form.qualifiers) {
        Some(stride) => e.resource_heap(var, one, stride)?,
        None => {
            e.ty(form.ty).map(|ty| e.bound(var, StorageClass::UniformConstant, ty, form.binding))?
        }
    };
    root.sharing = e.sharing(&form.qualifiers);
    let image = p.type_as::<Image>(p.type_as::<SampledImage>(one).map_or(one, |of| of.image));
    let is_storage = image.is_some_and(|image| image.storage.is_some());
    if is_storage && root.heap.is_none() {
        e.marks(&form.qualifiers).for_each(|mark| e.out.decorate(root.id, mark, &[]));
    }
    if form.qualifiers.contains(&Qualifier::Relaxed) && root.heap.is_none() {
        e.out.decorate(root.id, Mark::RelaxedPrecision, &[]);
    }
    if let Some(index) = form.attachment {
        e.out.decorate(root.id, Mark::InputAttachmentIndex, &[index]);
    }
    let indexing = match (image.map(|image| image.dimension), is_storage) {
        (Some(Dimension::Subpass), _) => {
            [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
        }
        (Some(Dimension::Buffer), true) => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        (Some(Dimension::Buffer), false) => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        (_, true) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        (_, false) => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
    };
    Ok(Root { indexing: (one != form.ty).then_some(indexing), ..root })
});

impl Emitter<'_> {
    /// Declares globals in order, used or not, since they are the shader's interface.
    pub(crate) fn declare_globals(&mut self) -> Result<()> {
        let used = self.options.strip_unused.then(|| self.program.named_variables());
        for (position, &var) in self.program.globals().iter().enumerate() {
            self.span = self.program.declared_at(var);
            if position == GLOBAL_LIMIT {
                return Err(self.too_large(&format!("{GLOBAL_LIMIT} global variables")));
            }
            let is_varying = self.program.variable_as::<Varying>(var).is_some()
                || self.program.variable_as::<Distances>(var).is_some();
            if is_varying || used.as_ref().is_none_or(|used| used[var.index()]) {
                self.root(var)?;
            }
            self.check_limits()?;
        }
        Ok(())
    }

    /// A variable, which is declared when it is first needed.
    pub(crate) fn root(&mut self, var: Var) -> Result<Root> {
        let known =
            self.roots.get(var.index()).ok_or_else(|| self.ill_formed("a variable is missing"))?;
        if let Some(root) = *known {
            return Ok(root);
        }
        self.var = Some(var);
        let root = self.forms.declare_variable(var, self)?;
        if let Some(spans) = &mut self.out.spans {
            spans.variables.insert(root.id, self.program.declared_at(var));
        }
        self.roots[var.index()] = Some(root);
        Ok(root)
    }

    /// Writes an `OpVariable`.
    pub(crate) fn variable(&mut self, var: Var, class: StorageClass, ty: Id) -> Root {
        self.named_variable(var, class, ty, self.program.name(var))
    }

    pub(crate) fn named_variable(
        &mut self,
        var: Var,
        class: StorageClass,
        ty: Id,
        name: &str,
    ) -> Root {
        self.initialized_variable(var, class, ty, name, None)
    }

    fn initialized_variable(
        &mut self,
        var: Var,
        class: StorageClass,
        ty: Id,
        name: &str,
        initial: Option<Id>,
    ) -> Root {
        let (pointer, id) = (self.pointer_type(class, ty), self.out.id());
        let is_local = class == StorageClass::Function;
        let section = if is_local { &mut self.out.locals } else { &mut self.out.globals };
        section.push(Code::Variable, &[pointer, id, class as u32], initial.as_slice());
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.insert(id);
        }
        let is_internal =
            is_local || matches!(class, StorageClass::Workgroup | StorageClass::Private);
        if self.options.debug.is_some() || !is_internal {
            self.out.name(id, name);
        }
        let is_writable = is_internal || class == StorageClass::Output;
        Root { is_writable, ..Root::new(Some(var), id, class) }
    }

    fn plain_variable(&mut self, var: Var, class: StorageClass, ty: TypeId) -> Result<Root> {
        self.refuse_handles(ty)?;
        self.require_storage(class, ty);
        self.ty(ty).map(|ty| self.variable(var, class, ty))
    }

    fn shared_variable(&mut self, var: Var, ty: TypeId, is_zeroed: bool) -> Result<Root> {
        let (stage, class) = (self.header.stage, StorageClass::Workgroup);
        if !stage.has_workgroups() {
            return Err(self.error(format!("a {stage} shader cannot have a shared variable")));
        }
        self.refuse_handles(ty)?;
        self.require_storage(class, ty);
        let ty = self.ty(ty)?;
        let zero = is_zeroed.then(|| self.out.constant(Code::ConstantNull, ty, &[]));
        let root = self.initialized_variable(var, class, ty, self.program.name(var), zero);
        Ok(Root {
            sharing: self.sharing(&[Qualifier::Coherent, Qualifier::Scope(MemoryScope::Workgroup)]),
            ..root
        })
    }

    pub(crate) fn bound(
        &mut self,
        var: Var,
        class: StorageClass,
        ty: Id,
        Binding { set, binding }: Binding,
    ) -> Root {
        let root = self.variable(var, class, ty);
        if !self.options.opengl {
            self.out.decorate(root.id, Mark::DescriptorSet, &[set]);
        }
        self.out.decorate(root.id, Mark::Binding, &[binding]);
        root
    }
}
