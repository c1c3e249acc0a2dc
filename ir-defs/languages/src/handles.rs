//! Buffers, storage images and arrays of resources as values, which variables hold and functions take and give.

use crate::internal::*;

/// Says which resource is meant. In the interpreter it is the resource's address.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Handle {
    /// The type of the resource. That of a storage image has no format.
    pub target: TypeId,
}

impl TypeForm for Handle {
    fn bytes(&self, _: &dyn Program) -> u64 {
        8
    }
}

/// Whether two types differ at most in the format of a storage image.
pub fn is_same_but_for_format(p: &dyn Program, one: TypeId, other: TypeId) -> bool {
    let plain = |ty| {
        p.type_as::<Image>(ty)
            .map(|&image| Image { storage: image.storage.map(|_| Format::Unknown), ..image })
    };
    match p.array(one).zip(p.array(other)) {
        _ if one == other => true,
        Some((one, other)) => {
            one.1 == other.1
                && p.is_opaque(p.innermost(one.0))
                && is_same_but_for_format(p, one.0, other.0)
        }
        None => plain(one).is_some() && plain(one) == plain(other),
    }
}

fn check_target(p: &dyn Program, handle: TypeId, resource: TypeId) -> Checked {
    let fits = p
        .type_as::<Handle>(handle)
        .is_some_and(|handle| is_same_but_for_format(p, handle.target, resource));
    ensure(fits, "the handle is for another kind of resource")
}

/// The handle of a resource.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct HandleOf {
    /// The type of the handle.
    pub ty: TypeId,
    /// A global, what a handle stands for, or an element of either.
    pub resource: Place,
}

impl Operation for HandleOf {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_target(p, self.ty, p.type_at(self.resource)).map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let address = m.address(self.resource);
        Ok(Datum::from_iter([address.region, address.offset]).into())
    }
}

/// The resource that a handle stands for.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct Deref {
    /// Its type, which may name the format that an atomic needs.
    pub ty: TypeId,
    /// The handle.
    pub handle: Value,
    /// Whether it is accessed as `coherent`, so that the resource must be declared so.
    pub coherent: bool,
    /// The same for `volatile`.
    pub volatile: bool,
}

impl Operation for Deref {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_target(p, p.type_of(self.handle), self.ty).map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let handle = m.get(self.handle);
        let address = |(region, offset)| Address { region, offset, ..Address::default() };
        Ok(handle[0].word().zip(handle[1].word()).map_or_else(Address::nowhere, address).into())
    }
}

/// Says where the counter of a structured buffer is. As a variable it is that counter.
#[derive(Form, Clone)]
#[form(Var)]
pub struct CounterLink {
    /// The structured buffer.
    pub buffer: Var,
    /// A buffer whose first member is the count.
    pub counter: Var,
    /// The type of that.
    pub ty: TypeId,
}

impl Declaration for CounterLink {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        Ok(m.address(self.counter).clone())
    }
}

/// The count of a structured buffer, which a [`CounterLink`] leads to.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Place, needs(scalar::U32))]
pub struct CounterOf {
    /// The structured buffer.
    pub buffer: Place,
}

impl Operation for CounterOf {
    fn typing(&self, _: &dyn Program) -> Typing {
        Ok(Typed::new(Scalar::U32.times(1)))
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let mut links =
            m.program.globals().iter().filter_map(|&var| m.program.variable_as::<CounterLink>(var));
        let link = links.find(|link| m.address(link.buffer) == m.address(self.buffer));
        Ok(link.map_or_else(Address::nowhere, |link| m.address(link.counter).clone()).into())
    }
}
