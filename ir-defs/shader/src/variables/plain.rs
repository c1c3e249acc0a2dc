//! Variables that nothing outside the shader sees. All start undefined.

use crate::internal::*;

/// The parts of `Declaration` that these share.
macro_rules! plain {
    () => {
        fn ty(&self) -> TypeId {
            TypeId::from(self.ty)
        }
        fn check(&self, p: &dyn Program) -> Checked {
            ensure(p.is_plain(self.ty()), "only a buffer has a layout")
        }
    };
}

/// A variable of one call of a function.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Local {
    /// What it holds.
    pub ty: TypeId,
}

impl Declaration for Local {
    plain!();
    fn is_local(&self) -> bool {
        true
    }
}

/// A local that SSA leaves in memory: an array, or a matrix that is accessed by column.
#[derive(Form, Clone)]
#[form(Var)]
pub struct InMemory {
    /// What it holds.
    pub ty: TypeOf<kind::Array>,
}

impl Declaration for InMemory {
    plain!();
    fn is_local(&self) -> bool {
        true
    }
}

/// A global variable of one invocation.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Private {
    /// What it holds.
    pub ty: TypeId,
}

impl Declaration for Private {
    plain!();
}

/// A variable of a whole workgroup.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Shared {
    /// What it holds.
    pub ty: TypeId,
}

impl Declaration for Shared {
    plain!();
    fn is_shared(&self, _: &dyn Program) -> bool {
        true
    }
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let bytes = m.program.bytes(self.ty);
        let (host, memory) = m.host_and_memory::<Host>()?;
        host.world().shared(memory, bytes)
    }
}
