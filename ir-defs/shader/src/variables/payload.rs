//! What the stages of ray tracing hand each other, and what a task shader hands its mesh shaders.
//!
//! Such data has no layout: both sides must declare the same struct. So its structs have a type of their
//! own, which no pass splits.

use crate::internal::*;
use crate::run::{Carrier, Manner, Pin, Wire};

/// A struct in a [`Payload`]. It is only ever accessed by field.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct PayloadStruct {
    /// Its name in the source.
    pub name: Name,
    /// In the order of their declarations.
    pub fields: Vec<StructField>,
}

impl TypeForm for PayloadStruct {
    fn bytes(&self, p: &dyn Program) -> u64 {
        self.fields.iter().map(|field| p.bytes(field.ty)).sum()
    }

    fn check(&self, p: &dyn Program) -> Checked {
        self.fields.iter().try_for_each(|field| check_exposed(p, field.ty))
    }

    fn has_values(&self) -> bool {
        false
    }

    fn is_defined_once(&self) -> bool {
        true
    }
}

/// Checks that a type is made of numbers with no layout, and that no pass will split it.
pub(crate) fn check_exposed(p: &dyn Program, ty: TypeId) -> Checked {
    let one = p.innermost(ty);
    let is_plain = p.column(one).is_some() && p.is_plain(ty);
    ensure(
        is_plain || p.type_as::<PayloadStruct>(one).is_some(),
        "expected numbers, or a payload's struct",
    )
}

/// A field of a [`PayloadStruct`].
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Place)]
pub struct PayloadField {
    /// The struct.
    pub base: PlaceOf<kind::PayloadStruct>,
    /// The field's index.
    pub field: u32,
}

impl PayloadStruct {
    /// The bytes before a field, in the interpreter.
    pub(crate) fn offset(&self, p: &dyn Program, field: u32) -> u32 {
        self.fields[..field as usize].iter().map(|field| p.bytes(field.ty) as u32).sum()
    }
}

impl Operation for PayloadField {
    fn typing(&self, p: &dyn Program) -> Typing {
        let of = p
            .type_as::<PayloadStruct>(p.type_at(self.base))
            .ok_or("expected a payload's struct")?;
        Ok(of.fields.get(self.field as usize).ok_or("there is no such field")?.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let of = m.program.type_as::<PayloadStruct>(m.program.type_at(self.base));
        Ok(m.address(self.base).at(of.map_or(0, |of| of.offset(m.program, self.field))).into())
    }
}

/// Who is at the other end of a [`Payload`].
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PayloadClass {
    /// The shaders of a ray that this one traces.
    Ray,
    /// The shader that traced this ray.
    IncomingRay,
    /// The intersection shader, or the hit shaders that come after it.
    HitAttribute,
    /// A callable shader that this one calls.
    Callable,
    /// The shader that called this one.
    IncomingCallable,
    /// The task shader, or the mesh shaders that it starts.
    Task,
}

impl PayloadClass {
    /// The stages that can have such a variable.
    pub fn stages(self) -> &'static [Stage] {
        use Stage::*;
        match self {
            Self::Ray => &[RayGeneration, ClosestHit, Miss],
            Self::IncomingRay => &[AnyHit, ClosestHit, Miss],
            Self::HitAttribute => &[Intersection, AnyHit, ClosestHit],
            Self::Callable => &[RayGeneration, ClosestHit, Miss, Callable],
            Self::IncomingCallable => &[Callable],
            Self::Task => &[Task, Mesh],
        }
    }

    /// Whether a stage may write to such a variable.
    pub fn is_writable_in(self, stage: Stage) -> bool {
        match self {
            Self::HitAttribute => stage == Stage::Intersection,
            Self::Task => stage == Stage::Task,
            _ => true,
        }
    }

    /// Whether it goes with the calls that the shader makes. A shader has at most one of any other class.
    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::Ray | Self::Callable)
    }
}

/// Data that the shader shares with one that it starts, or with the one that started it.
#[derive(Form, Clone, Copy)]
#[form(Var)]
pub struct Payload {
    /// Who is at the other end.
    pub class: PayloadClass,
    /// Numbers, a [`PayloadStruct`] or an array.
    pub ty: TypeId,
}

impl Declaration for Payload {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn check(&self, p: &dyn Program) -> Checked {
        ensure(self.class.stages().contains(&p.stage()), "this stage has no such payload")?;
        check_exposed(p, self.ty)
    }

    fn is_shared(&self, p: &dyn Program) -> bool {
        self.class.is_writable_in(p.stage())
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let (stage, bytes) = (m.program.stage(), m.program.bytes(self.ty));
        let (host, memory) = m.host_and_memory::<Host>()?;
        let address = if stage == Stage::Task {
            host.world().shared(memory, bytes)?
        } else {
            memory.allocate(bytes)?
        };
        let directions: &[_] = match self.class {
            class if class.is_outgoing() => &[],
            PayloadClass::IncomingRay | PayloadClass::IncomingCallable => {
                &[Direction::In, Direction::Out]
            }
            class if class.is_writable_in(stage) => &[Direction::Out],
            _ => &[Direction::In],
        };
        expose(m, &address, self.ty, self.class as u16, directions).map(|()| address)
    }
}

/// Ties the components of a variable to wires of their own `group`, past all that varyings use.
pub(crate) fn expose(
    m: &mut Machine,
    start: &Address,
    ty: TypeId,
    group: u16,
    directions: &[Direction],
) -> Result<(), Trap> {
    let pin = |((held, byte), at): ((Scalar, u32), u32)| {
        let wire = Wire::Location {
            location: (u32::from(group) | 1 << 15) << 16 | at,
            component: 0,
            index: 0,
        };
        Pin {
            byte,
            vertex: 0,
            held,
            carrier: Carrier { wire, scalar: held, manner: Manner::default() },
        }
    };
    let count = m.program.component_count(ty);
    m.host::<Host>()?.spend_on_wires(count)?;
    let components = m.program.components(ty);
    let (host, memory) = m.host_and_memory::<Host>()?;
    for &direction in directions {
        host.connect(
            memory,
            direction,
            start,
            components.iter().copied().zip(0..).map(pin).collect(),
        );
    }
    Ok(())
}
