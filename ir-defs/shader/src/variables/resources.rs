//! Variables that the application binds.

use crate::internal::*;
use crate::run::Bound;

/// A place in a descriptor set.
#[derive(Field, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The descriptor set.
    #[form(named)]
    pub set: u32,
    /// The number within it.
    #[form(named)]
    pub binding: u32,
}

impl Binding {
    /// Stands for the heaps of descriptors, which are in no set. See [`Qualifier::Heap`].
    pub const HEAP: Self = Self { set: u32::MAX, binding: 0 };
    /// Stands for all the memory that [addresses](Pointee) reach, which is one buffer in the interpreter.
    pub const DEVICE_MEMORY: Self = Self { set: u32::MAX, binding: 1 };
}

/// What the source says of how a buffer or an image is used.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Qualifier {
    /// It is never written.
    ReadOnly,
    /// It is never read.
    WriteOnly,
    /// Other invocations see what is written to it.
    Coherent,
    /// It may change at any time.
    Volatile,
    /// No other variable reaches its memory.
    Restrict,
    /// It is a structured buffer, whose elements have this many bytes.
    Stride(u32),
    /// The texture unit or binding point that it has in OpenGL, where each kind has its own numbers.
    Unit(u32),
    /// What it asks of Direct3D's registers.
    Claim(Claim),
    /// The shader reads nothing before this byte, so that other stages can have those push constants.
    Start(u32),
    /// The register that it has in shader models 4 and 5. The elements of an array take those after it.
    Register(RegisterClass, u32),
    /// It is `Coherent` among the invocations of this scope. Without this, that is the queue family.
    Scope(MemoryScope),
    /// Barriers order the accesses to it.
    NonPrivate,
    /// What is read from it may have less precision.
    Relaxed,
    /// It is an array over a heap of descriptors, which are so many bytes apart or else side by side.
    Heap(Option<u32>),
    /// The space of its registers in shader model 5.1, if that is not the first.
    Space(u32),
    /// It is a rasterizer-ordered view of Direct3D.
    Ordered,
    /// It is an array, and invocations that run together may choose different elements.
    NonUniform,
    /// The minimum precision that HLSL gives its elements.
    MinPrecision(MinPrecision),
}

impl Qualifier {
    /// Whether what it is said of may be written from outside while the shader runs.
    pub fn admits_other_writers(&self) -> bool {
        matches!(self, Qualifier::Coherent | Qualifier::Volatile)
    }
}

/// How a buffer is bound.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BufferKind {
    /// As a uniform buffer.
    Uniform(Binding),
    /// As a storage buffer.
    Storage(Binding),
    /// By the command that pushes constants.
    PushConstants,
    /// As the data after a shader in the binding table of a ray-tracing pipeline.
    ShaderRecord,
}

/// Storage for one descriptor, or a table of regions for an array of them.
fn bind(
    m: &mut Machine,
    ty: TypeId,
    mut one: impl FnMut(&mut Machine, u32) -> Result<Address, Trap>,
) -> Result<Address, Trap> {
    if one_descriptor(m.program, ty) == ty {
        return one(m, 0);
    }
    let table = m.memory.allocate(m.program.bytes(ty))?;
    for index in 0..m.program.words(ty) as u32 {
        let region = one(m, index)?.region;
        storage::set_words(m.memory, &table.at(4 * index), [region]);
    }
    Ok(table)
}

fn one_descriptor(p: &dyn Program, ty: TypeId) -> TypeId {
    match p.type_as::<NestedDescriptors>(ty) {
        Some(nested) => one_descriptor(p, nested.element),
        None => p.type_as::<Descriptors>(ty).map_or(ty, |descriptors| descriptors.element),
    }
}

/// A buffer, or an array of buffers. Each is a record, or a sequence that fills it.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Buffer {
    /// How it is bound.
    pub kind: BufferKind,
    /// Its type, with its layout.
    pub ty: TypeId,
    /// How it is used.
    #[form(named)]
    pub qualifiers: Vec<Qualifier>,
    /// Its members, once its type has become a row of words and no longer has them.
    pub members: Option<Arc<BlockLayout>>,
}

impl Buffer {
    /// A buffer whose type has its members.
    pub fn new(kind: BufferKind, ty: TypeId, qualifiers: Vec<Qualifier>) -> Self {
        Self { kind, ty, qualifiers, members: None }
    }

    /// What the application must know of it.
    pub fn layout(&self, p: &dyn Program) -> Option<Arc<BlockLayout>> {
        self.members.clone().or_else(|| BlockLayout::of(p, self.contents(p)).map(Arc::new))
    }

    /// The bytes of each element, if Direct3D takes it as a structured buffer.
    pub fn stride(&self) -> Option<u32> {
        self.qualifiers.iter().find_map(|said| match *said {
            Qualifier::Stride(bytes @ 4..) => Some(bytes),
            _ => None,
        })
    }

    /// The first byte that the shader may read.
    pub fn start(&self) -> u32 {
        let start =
            |said: &Qualifier| if let Qualifier::Start(byte) = *said { Some(byte) } else { None };
        self.qualifiers.iter().find_map(start).unwrap_or(0)
    }

    /// The type of one of the buffers.
    pub fn contents(&self, p: &dyn Program) -> TypeId {
        one_descriptor(p, self.ty)
    }
}

impl Declaration for Buffer {
    fn ty(&self) -> TypeId {
        self.ty
    }
    fn check(&self, p: &dyn Program) -> Checked {
        let ty = self.contents(p);
        let is_bound = matches!(self.kind, BufferKind::Uniform(_) | BufferKind::Storage(_));
        ensure(is_bound || ty == self.ty, "push constants and shader records are not arrays")?;
        let is_block = p.type_as::<Record>(ty).is_some()
            || p.type_as::<Sequence>(ty).is_some_and(|of| of.stride.is_some());
        ensure(is_block, "expected a record, or a sequence with a stride")
    }
    fn is_shared(&self, _: &dyn Program) -> bool {
        matches!(self.kind, BufferKind::Storage(_))
            && (!self.qualifiers.contains(&Qualifier::ReadOnly)
                || self.qualifiers.iter().any(Qualifier::admits_other_writers))
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let (bytes, is_shared) =
            (m.program.bytes(self.contents(m.program)), self.is_shared(m.program));
        m.host::<Host>()?.world().declare(Bound::Buffer(self.kind), &self.qualifiers);
        bind(m, self.ty, |m, index| {
            let (host, memory) = m.host_and_memory::<Host>()?;
            host.world().buffer(memory, (self.kind, index), bytes, is_shared)
        })
    }
}

/// An image or a sampler, or an array of them. An input attachment has its index in `attachment`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Resource {
    /// Where it is bound.
    pub binding: Binding,
    /// An image, a sampler, both in one, or an array.
    pub ty: TypeId,
    /// How it is used.
    #[form(named)]
    pub qualifiers: Vec<Qualifier>,
    /// The index of an input attachment.
    pub attachment: Option<u32>,
}

impl Declaration for Resource {
    fn ty(&self) -> TypeId {
        self.ty
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(p.is_opaque(one_descriptor(p, self.ty)), "expected an image or a sampler")
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let (p, one) = (m.program, one_descriptor(m.program, self.ty));
        let words = p.words(one);
        if let Some(&image) =
            p.type_as(p.type_as::<SampledImage>(one).map_or(one, |pair| pair.image))
        {
            m.host::<Host>()?.world().declare(
                Bound::Image(self.binding, Image { depth: false, ..image }, self.attachment),
                &self.qualifiers,
            );
        }
        bind(m, self.ty, |m, index| {
            let (address, Binding { set, binding }) = (m.memory.allocate(4 * words)?, self.binding);
            storage::set_words(
                m.memory,
                &address,
                (0..words).map(|_| set << 28 ^ binding << 16 ^ index),
            );
            Ok(address)
        })
    }
}

/// The qualifiers of a variable, if it is a buffer or a resource.
pub fn qualifiers_of(p: &dyn Program, var: Var) -> Option<&[Qualifier]> {
    let of_buffer = p.variable_as::<Buffer>(var).map(|of| &of.qualifiers[..]);
    of_buffer.or_else(|| p.variable_as::<Resource>(var).map(|of| &of.qualifiers[..]))
}
