//! What a resource asks of Direct3D's registers. fxc gives them out by what the optimised shader
//! uses, so a front end can only say what each one wants.

use crate::internal::*;

/// A kind of register.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterClass {
    /// Constant buffers.
    B,
    /// Textures and other read-only views.
    T,
    /// Samplers.
    S,
    /// Writable views.
    U,
    /// Direct3D 9's `c` registers.
    Floats,
    /// Direct3D 9's `i` registers, which count the rounds of loops.
    Integers,
    /// Direct3D 9's `b` registers, which decide branches.
    Bools,
}

impl RegisterClass {
    /// The letter that its registers are written with.
    pub fn letter(self) -> char {
        ['b', 't', 's', 'u', 'c', 'i', 'b'][self as usize]
    }
}

/// What a variable is to the object that the source declares.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The object itself.
    Own,
    /// The texture that a sampler of Direct3D 9 brings, combined with it.
    Companion,
    /// The counter of a structured buffer.
    Counter,
    /// The counter of an append or a consume buffer.
    Cursor,
}

impl Role {
    /// Whether it is either kind of counter.
    pub fn counts(self) -> bool {
        matches!(self, Role::Counter | Role::Cursor)
    }
}

/// The place of a variable among the objects of one class in one declaration, which get registers
/// in a row.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// The class of the object.
    pub class: RegisterClass,
    /// What the variable is to the object.
    pub role: Role,
    /// The number of the declaration.
    #[form(named)]
    pub group: u32,
    /// The position of its first object in the row.
    #[form(named)]
    pub first: u32,
    /// The length of the row.
    #[form(named)]
    pub size: u32,
    /// The register that the source names for the start of the row.
    pub wish: Option<u32>,
    /// Whether the source places the declaration by hand, so that a use needs a `wish`.
    pub needs_wish: bool,
    /// What the source says of its texels, if it is a texture or a typed buffer.
    pub texels: Option<Texels>,
}

/// What HLSL's type of a texture says, and Vulkan's does not.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texels {
    /// How many components each has.
    #[form(named)]
    pub lanes: u8,
    /// The range of its floats, if they are stored as integers.
    pub normalized: Option<Normalized>,
    /// How many samples each has, if the type says.
    pub samples: Option<u32>,
}

/// The range of floats that are stored as integers.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalized {
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
}

/// One of HLSL's minimum precisions. A number of it has 32 bits, and only Direct3D's interfaces tell it apart.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MinPrecision {
    /// `min16float`
    Min16Float,
    /// `min10float`
    Min10Float,
    /// `min16int`
    Min16Int,
    /// `min12int`
    Min12Int,
    /// `min16uint`
    Min16Uint,
}

impl MinPrecision {
    /// All of them.
    pub const ALL: [Self; 5] =
        [Self::Min16Float, Self::Min10Float, Self::Min16Int, Self::Min12Int, Self::Min16Uint];

    /// How HLSL spells it.
    pub fn name(self) -> &'static str {
        ["min16float", "min10float", "min16int", "min12int", "min16uint"][self as usize]
    }
}

impl Buffer {
    /// Whether it is a `tbuffer`: uniforms that Direct3D reads through a `t` register.
    pub fn is_texture_buffer(&self) -> bool {
        matches!(self.kind, BufferKind::Uniform(_))
            && Claim::first(&self.qualifiers).is_some_and(|claim| claim.class == RegisterClass::T)
    }
}

impl Claim {
    /// The first among a variable's qualifiers.
    pub fn first(qualifiers: &[Qualifier]) -> Option<Self> {
        qualifiers
            .iter()
            .find_map(|said| if let Qualifier::Claim(claim) = *said { Some(claim) } else { None })
    }
}
