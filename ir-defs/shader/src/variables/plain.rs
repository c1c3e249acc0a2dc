//! Variables that nothing outside the shader sees. They start undefined, unless their names say otherwise.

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

/// A variable of a whole workgroup that starts as zeros.
#[derive(Form, Clone, Copy)]
#[form(Var)]
pub struct ZeroedShared {
    /// What it holds.
    pub ty: TypeId,
}

impl Declaration for ZeroedShared {
    plain!();

    fn is_shared(&self, _: &dyn Program) -> bool {
        true
    }

    /// All invocations start before any runs, so each may clear it.
    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let address = Shared { ty: self.ty }.allocate(m)?;
        let count = m.program.component_count(self.ty);
        m.host::<Host>()?.spend(count)?;
        for component in m.program.components(self.ty) {
            m.memory.poke(&address, storage::bytes_at(component), 0.into());
        }
        Ok(address)
    }
}

/// A variable of one invocation that only the driver can look into: a ray query, or a foreign type.
#[derive(Form, Clone, Copy)]
#[form(Var)]
pub struct Opaque {
    /// What it holds, or an array of that.
    pub ty: TypeId,
}

impl Declaration for Opaque {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn check(&self, p: &dyn Program) -> Checked {
        let one = p.innermost(self.ty);
        let fits =
            p.type_as::<RayQueryState>(one).is_some() || p.type_as::<ForeignType>(one).is_some();
        ensure(fits, "expected a ray query or a foreign type")
    }
}
