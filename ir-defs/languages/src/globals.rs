//! HLSL's uniforms that are in no `cbuffer`.

use crate::internal::*;

/// A uniform that the source declares on its own, and that is a member of the buffer `$Globals`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct GlobalUniform {
    /// The buffer, whose type is only complete at the end of the source.
    pub buffer: Var,
    /// Its position there.
    pub member: u32,
    /// Its type, with its layout.
    pub ty: TypeId,
}

impl Declaration for GlobalUniform {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let record = typed(m.program.type_as::<Record>(m.program.type_at(self.buffer)))?;
        Ok(m.address(self.buffer).at(typed(record.members.get(self.member as usize))?.offset))
    }
}
