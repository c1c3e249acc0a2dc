//! What an effect file tells the application: its parameters and its techniques.
//!
//! Its shaders, and the expressions that its states depend on, are programs of their own. Here each
//! is only a [`Code`].

use nanoshade_ir::Scalar;

/// The position of a program in the list that comes with an [`Effect`].
pub type Code = usize;

/// An effect of Direct3D 9.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// Its globals that are not `static`.
    pub parameters: Vec<Parameter>,
    /// Its techniques, each of some passes, each of some states.
    pub techniques: Vec<Group<Group<State>>>,
}

/// A global that the application can see.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its type and default value.
    pub variable: Variable,
    /// Whether the effects of a pool have one value for it.
    pub is_shared: bool,
    /// Its annotations.
    pub annotations: Vec<Variable>,
}

/// A technique or a pass.
#[derive(Clone, Debug)]
pub struct Group<T> {
    /// Its name, which may be empty.
    pub name: String,
    /// Its annotations.
    pub annotations: Vec<Variable>,
    /// Its passes or states.
    pub members: Vec<T>,
}

/// A parameter or an annotation.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name and type.
    pub declaration: Declaration,
    /// Its default value.
    pub contents: Contents,
}

/// The name and type of a variable or a field.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The name.
    pub name: String,
    /// The semantic, which may be empty.
    pub semantic: String,
    /// 0, unless it is an array. An array of arrays is one array.
    pub elements: u32,
    /// The type of one element.
    pub ty: Type,
}

/// A type that is no array.
#[derive(Clone, Debug)]
pub enum Type {
    /// One number.
    Scalar(Scalar),
    /// Some lanes.
    Vector(Scalar, u8),
    /// Rows and columns.
    Matrix(Scalar, u8, u8),
    /// Something that is no number.
    Object(Object),
    /// Fields.
    Struct(Vec<Declaration>),
}

/// The kinds of object, with Direct3D's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is the type of that name")]
pub enum Object {
    String = 4,
    Texture,
    Texture1D,
    Texture2D,
    Texture3D,
    TextureCube,
    Sampler,
    Sampler1D,
    Sampler2D,
    Sampler3D,
    SamplerCube,
    PixelShader,
    VertexShader,
}

impl Object {
    /// Whether it is a texture of any shape.
    pub fn is_texture(self) -> bool {
        (Self::Texture..=Self::TextureCube).contains(&self)
    }

    /// Whether it is a sampler of any shape.
    pub fn is_sampler(self) -> bool {
        (Self::Sampler..=Self::SamplerCube).contains(&self)
    }
}

/// What a variable starts as. Each list of objects has one for each element.
#[derive(Clone, Debug)]
pub enum Contents {
    /// The bits of its numbers, with matrices row by row.
    Words(Vec<u32>),
    /// Texts.
    Strings(Vec<String>),
    /// This many textures, which only the application can give.
    Textures(u32),
    /// The states of samplers.
    Samplers(Vec<Vec<State>>),
    /// Shaders, or `NULL`.
    Shaders(Vec<Option<Code>>),
}

/// One assignment in a pass or a sampler.
#[derive(Clone, Debug)]
pub struct State {
    /// The state's number in the format.
    pub operation: u32,
    /// Which light, stage or register it is for.
    pub index: u32,
    /// The type of its value.
    pub ty: Type,
    /// Its value.
    pub setting: Setting,
}

impl State {
    /// The operation that sets a texture.
    pub const TEXTURE: u32 = 164;
}

/// What a state is set to.
#[derive(Clone, Debug)]
pub enum Setting {
    /// The bits of constant numbers.
    Words(Vec<u32>),
    /// Whatever the parameter, or the element, of this name holds.
    Parameter(String),
    /// A shader, or the result of an expression.
    Code(Code),
    /// The element of an array that an expression chooses.
    Element(String, Code),
}
