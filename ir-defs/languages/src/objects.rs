//! The objects of HLSL's methods.

use crate::internal::*;

/// What a method of the struct `ty` is called on. That is the memory at `base` itself, whatever its
/// layout and whatever fields follow those of `ty`, unless it cannot be written. Then it is a copy.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct ObjectOf {
    /// The struct that has the method.
    pub ty: TypeId,
    /// A struct of that type, or of one derived from it.
    pub base: Place,
    /// Whether what the method writes is lost.
    pub is_read_only: bool,
}

impl ObjectOf {
    /// The memory itself.
    pub fn view(&self) -> ViewOf {
        ViewOf { ty: self.ty, base: self.base }
    }
}

impl Operation for ObjectOf {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.view().typing(p)
    }

    fn effects(&self) -> Effects {
        Effects::reads(self.base)
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let p = m.program;
        match self.view().eval(m)? {
            Next::Place(address) if self.is_read_only => {
                let (value, copy) = (
                    storage::read(p, m.memory, &address, self.ty)?,
                    m.memory.allocate(p.bytes(self.ty))?,
                );
                storage::write(p, m.memory, &copy, self.ty, &value).map(|()| copy.into())
            }
            itself => Ok(itself),
        }
    }
}
