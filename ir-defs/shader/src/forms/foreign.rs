//! SPIR-V that the source spells out by number, with `GL_EXT_spirv_intrinsics`. Nothing is known of what it
//! means, so it is a [call of the driver](super::driver) that may do anything.

use super::driver::{call_out, reply, reply_in, typed_cells, typed_contents};
use crate::internal::*;
use std::hash::{Hash, Hasher};

/// An operand of a foreign type, decoration or mode.
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub enum ForeignOperand {
    /// A number that stands in the instruction itself.
    Literal(Literal),
    /// The id of a constant.
    Constant(Arc<Spec>),
    /// A string.
    Text(Name),
    /// The id of a type.
    Type(TypeId),
}

/// An opcode, a decoration or a mode, with its operands.
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Numbered {
    /// The number that SPIR-V gives it.
    pub number: u32,
    /// What follows that.
    #[form(named)]
    pub operands: Vec<ForeignOperand>,
}

/// Something that the source asks to have in its module.
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Requirement {
    /// An `OpExtension`.
    Extension(Name),
    /// An `OpCapability`.
    Capability(u32),
    /// An `OpExecutionMode`, which names no type.
    Mode(Numbered),
}

/// A number that depends on all of `what`.
fn digest(what: impl Hash) -> u32 {
    let mut hasher = rustc_hash::FxHasher::default();
    what.hash(&mut hasher);
    hasher.finish() as u32
}

/// A type that only the driver understands.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct ForeignType {
    /// The instruction that declares it.
    pub instruction: Numbered,
}

impl TypeForm for ForeignType {
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

/// A variable of a storage class, or with decorations, that the source gives by number.
#[derive(Form, Clone)]
#[form(Var)]
pub struct ForeignVariable {
    /// Numbers, a [`PayloadStruct`], an opaque type or an array.
    pub ty: TypeId,
    /// The number of its storage class.
    #[form(named)]
    pub class: u32,
    /// All its decorations, which name no type.
    #[form(named)]
    pub decorations: Vec<Numbered>,
}

impl Declaration for ForeignVariable {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn check(&self, p: &dyn Program) -> Checked {
        if p.is_opaque(p.innermost(self.ty)) { Ok(()) } else { check_exposed(p, self.ty) }
    }

    fn is_shared(&self, _: &dyn Program) -> bool {
        true
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let address = m.memory.allocate(m.program.bytes(self.ty))?;
        let group = digest((self.class, &self.decorations)) as u16 | 8;
        expose(m, &address, self.ty, group, &[Direction::In, Direction::Out]).map(|()| address)
    }
}

/// An operand of an [`Intrinsic`].
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A value.
    Value(Value),
    /// A pointer, through which it may read and write.
    Reference(Place),
    /// A number that stands in the instruction itself.
    Literal(Literal),
}

/// An instruction that the source gives by number.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct Intrinsic {
    /// Its opcode, or its number in `set`.
    pub opcode: u32,
    /// Its operands.
    pub arguments: Box<[Argument]>,
    /// The extended instruction set that it is in.
    pub set: Option<Name>,
    /// The type of its result.
    pub result: Option<TypeId>,
}

impl Operation for Intrinsic {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(self.set.is_some() || self.opcode <= u16::MAX.into(), "an opcode has 16 bits")?;
        ensure(self.result.is_none_or(|ty| p.has_values(ty)), "the result must be a value")?;
        Ok(self.result.map_or(Typed::Nothing, Typed::Known))
    }

    fn effects(&self) -> Effects {
        Effects::ANY
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let mut operands = Vec::new();
        for &argument in &self.arguments {
            match argument {
                Argument::Value(value) => operands.extend(typed_cells(m, &[value])),
                Argument::Reference(place) => operands.extend(typed_contents(m, place)?),
                Argument::Literal(literal) => {
                    operands.push((literal.scalar(), Cells.number(literal)))
                }
            }
        }
        call_out(
            m,
            format!("{} {}", self.set.as_deref().unwrap_or("opcode"), self.opcode).into(),
            &operands,
        )?;
        for (salt, &argument) in (3..).zip(&self.arguments) {
            if let Argument::Reference(place) = argument
                && !memory::is_constant(m.program, place)
            {
                reply_in(m, salt, place)?;
            }
        }
        let Some(result) = self.result else { return Ok(Next::Done) };
        Ok(reply(m, 2, m.program.components(result).into_iter().map(|(scalar, _)| scalar))?.into())
    }
}
