//! OpenGL's uniforms and atomic counters, which stand in no block. Each is at an offset in a buffer
//! that the source never declares, and has a type with a layout.

use crate::internal::*;

/// The name of the buffer that holds the uniforms that are in no block.
pub const DEFAULT_BLOCK: &str = "gl_DefaultUniformBlock";

/// How the name of a buffer of atomic counters starts. OpenGL's binding follows.
pub const COUNTER_BLOCK: &str = "gl_AtomicCounters";

fn check_part(p: &dyn Program, ty: TypeId, offset: u32) -> Checked {
    ensure(crate::types::is_laid_out(ty, p), "expected a type with a layout")?;
    ensure(offset.is_multiple_of(4), "offsets are multiples of four bytes")
}

fn part_of_buffer(
    m: &mut Machine,
    kind: BufferKind,
    offset: u32,
    ty: TypeId,
) -> Result<Address, Trap> {
    let (bytes, is_shared) =
        (u64::from(offset) + m.program.bytes(ty), matches!(kind, BufferKind::Storage(_)));
    let (host, memory) = m.host_and_memory::<Host>()?;
    Ok(host.world().buffer(memory, (kind, 0), bytes, is_shared)?.at(offset))
}

/// A uniform that is in no block, or a part of OpenGL's fixed-function state.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Uniform {
    /// That of the block that it will be in.
    pub binding: Binding,
    /// In bytes, in that block.
    #[form(named)]
    pub offset: u32,
    /// Its type, with its layout.
    pub ty: TypeId,
}

impl Declaration for Uniform {
    fn ty(&self) -> TypeId {
        self.ty
    }
    fn check(&self, p: &dyn Program) -> Checked {
        check_part(p, self.ty, self.offset)
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        part_of_buffer(m, BufferKind::Uniform(self.binding), self.offset, self.ty)
    }
}

/// An atomic counter, or an array of them, in the buffer that OpenGL binds at `unit`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Counter {
    /// That of the buffer that it will be in.
    pub binding: Binding,
    /// Its `binding` in the source.
    #[form(named)]
    pub unit: u32,
    /// In bytes, in that buffer.
    #[form(named)]
    pub offset: u32,
    /// A `u32`, or arrays of them.
    pub ty: TypeId,
}

impl Declaration for Counter {
    fn ty(&self) -> TypeId {
        self.ty
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(p.numeric(p.innermost(self.ty)) == Some(Scalar::U32.times(1)), "expected u32")?;
        check_part(p, self.ty, self.offset)
    }
    fn is_shared(&self, _: &dyn Program) -> bool {
        true
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        part_of_buffer(m, BufferKind::Storage(self.binding), self.offset, self.ty)
    }
}
