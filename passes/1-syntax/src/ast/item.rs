//! Declarations and directives.

use nanoshade_diagnostics::Span;

use super::{
    ArraySize, ExprId, List, Name, Path, QualifiedType, Qualifier, State, Stmt, TypeArgument,
};

/// What the top level, a namespace, a struct or a buffer holds, and what a statement may declare.
/// Whether an item is allowed where it stands is not checked.
#[derive(Debug)]
pub enum Item {
    /// Variables or fields. `struct S { ... };` is this, with no declarators.
    Variables(Variables),
    /// A function, a method or a prototype.
    Function(Box<Function>),
    /// A GLSL interface block.
    Block(Box<Block>),
    /// GLSL's `precision highp float;`. The one qualifier is the precision.
    Precision(QualifiedType),
    /// GLSL's qualifiers with no type: `layout(...) in;` has no names, `invariant a, b;` has two.
    Qualify(Vec<Qualifier>, Vec<Name>),
    /// HLSL's `typedef`, or its `using name = type;`. Each declarator names a type.
    Typedef(Variables),
    /// HLSL's `cbuffer` or `tbuffer`.
    Buffer(Box<Buffer>),
    /// HLSL's `namespace name { ... }`.
    Namespace(Name, Vec<Item>),
    /// HLSL's `template<...> item`.
    Template(Box<Template>),
    /// HLSL's `using a::b;`, or with `true` its `using namespace a::b;`.
    Using(Path, bool, Span),
    /// HLSL's `static_assert(condition, "message");`, with its arguments.
    Assertion(List<ExprId>, Span),
    /// A technique of an HLSL effect. Those in an `fxgroup` are given as a namespace.
    Technique(Box<Technique>),
    /// A `#pragma` or `#extension`. It stands before the first item or statement that follows it.
    Directive(Directive),
    /// Text whose syntax error is already reported, with the names that it may have declared.
    /// A use of one of them that finds no declaration deserves no error.
    Broken(Span, Vec<Name>),
}

impl Item {
    /// The function that it declares, if it is one or a template of one.
    pub fn function(&self) -> Option<&Function> {
        match self {
            Self::Function(function) => Some(function),
            Self::Template(template) => template.item.function(),
            _ => None,
        }
    }

    /// The item's name, or else where it starts.
    pub fn span(&self) -> Span {
        match self {
            Self::Variables(variables) | Self::Typedef(variables) => {
                variables.declarators.first().map_or(variables.ty.ty.span, |first| first.name.span)
            }
            Self::Function(function) => function.name.span,
            Self::Block(block) => block.name.span,
            Self::Precision(precision) => precision.ty.span,
            Self::Qualify(qualifiers, _) => {
                qualifiers.first().map_or(Span::NONE, |first| first.span)
            }
            Self::Buffer(buffer) => buffer.name.span,
            Self::Namespace(name, _) => name.span,
            Self::Technique(technique) => technique.span,
            Self::Directive(Directive::Pragma { name, .. } | Directive::Extension { name, .. }) => {
                name.span
            }
            Self::Template(template) => template.name.span,
            Self::Broken(span, _) | Self::Using(.., span) | Self::Assertion(_, span) => *span,
        }
    }
}

/// A function, a struct, a type's alias or a constant that has parameters, or a specialisation of one.
#[derive(Debug)]
pub struct Template {
    /// The name that it declares. A specialisation has [arguments](super::Unit::arguments_at) there.
    pub name: Name,
    /// The parameters. An explicit specialisation has none.
    pub parameters: Vec<TemplateParameter>,
    /// What it declares.
    pub item: Item,
}

/// `typename T = float` or `int N = 2`.
#[derive(Debug)]
pub struct TemplateParameter {
    /// The name, which may be left out.
    pub name: Option<Name>,
    /// The type of its value, unless it stands for a type.
    pub ty: Option<QualifiedType>,
    /// The default argument.
    pub default: Option<TypeArgument>,
}

/// `type a, b[2] = ...;`
#[derive(Debug)]
pub struct Variables {
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// The type that the declarators share.
    pub ty: QualifiedType,
    /// What is declared.
    pub declarators: Vec<Declarator>,
}

/// One name of a declaration, and all that follows it.
#[derive(Debug)]
pub struct Declarator {
    /// The `S` in HLSL's `int S::count = 0;`.
    pub scopes: List<Name>,
    /// The name.
    pub name: Name,
    /// Array sizes, outermost first.
    pub arrays: Vec<ArraySize>,
    /// What HLSL writes after colons.
    pub bindings: Vec<Binding>,
    /// HLSL's annotations, `< string name = "value"; >`.
    pub annotations: Vec<Item>,
    /// HLSL's state block, or its list of them.
    pub states: Option<ExprId>,
    /// The initialiser.
    pub initializer: Option<ExprId>,
}

impl Declarator {
    /// One with only a name and array sizes.
    pub(crate) fn plain(name: Name, arrays: Vec<ArraySize>) -> Self {
        Self {
            scopes: List::EMPTY,
            name,
            arrays,
            bindings: Vec::new(),
            annotations: Vec::new(),
            states: None,
            initializer: None,
        }
    }
}

/// A function.
#[derive(Debug)]
pub struct Function {
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// Its qualifiers and the type that it returns.
    pub result: QualifiedType,
    /// The `S` in HLSL's `float S::name() { ... }`.
    pub scopes: List<Name>,
    /// The name.
    pub name: Name,
    /// The parameters. `(void)` is none.
    pub parameters: Vec<Parameter>,
    /// The semantic of the result.
    pub bindings: Vec<Binding>,
    /// The statements, unless this is a prototype.
    pub body: Option<Vec<Stmt>>,
}

/// A parameter of a function.
#[derive(Debug)]
pub struct Parameter {
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// The type.
    pub ty: QualifiedType,
    /// The name, which may be left out.
    pub name: Option<Name>,
    /// Array sizes after the name, outermost first.
    pub arrays: Vec<ArraySize>,
    /// The semantic.
    pub bindings: Vec<Binding>,
    /// HLSL's default argument.
    pub default: Option<ExprId>,
}

/// GLSL's `uniform Name { ... } instance[2];`
#[derive(Debug)]
pub struct Block {
    /// The qualifiers: at least one.
    pub qualifiers: Vec<Qualifier>,
    /// The block's name.
    pub name: Name,
    /// The members.
    pub members: Vec<Item>,
    /// The instance's name.
    pub instance: Option<Name>,
    /// The instance's array sizes, outermost first.
    pub arrays: Vec<ArraySize>,
}

/// HLSL's `cbuffer Name : register(b0) { ... }`
#[derive(Debug)]
pub struct Buffer {
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// The qualifiers before it, such as `shared`.
    pub qualifiers: Vec<Qualifier>,
    /// Whether it is a `tbuffer`.
    pub texture: bool,
    /// The name. Its text is empty if none is written.
    pub name: Name,
    /// The registers.
    pub bindings: Vec<Binding>,
    /// The annotations.
    pub annotations: Vec<Item>,
    /// The members.
    pub members: Vec<Item>,
}

/// `[name(arguments)]` or `[[vk::name(arguments)]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// The name, in the case written.
    pub path: Path,
    /// Where the name starts.
    pub span: Span,
    /// The arguments.
    pub arguments: List<ExprId>,
}

/// What follows a colon in an HLSL declaration.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// A semantic, with its index still attached: `TEXCOORD3`.
    Semantic(Name),
    /// `register(...)`.
    Register(Register),
    /// The width of a bit-field.
    Bits(ExprId),
    /// `packoffset(c2.y)`.
    PackOffset {
        /// The keyword.
        span: Span,
        /// The 2.
        register: u32,
        /// 0 to 3, for `x` to `w`.
        component: u32,
    },
}

/// `register(profile, t3[offset], space1)`, of which any part may be missing.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The keyword.
    pub span: Span,
    /// The profile or stage that it applies to, such as `ps_5_0` or `vs`.
    pub profile: Option<Name>,
    /// The letter, in lower case, and the number: 0 if none is written, and `u32::MAX` if it is spoilt.
    pub slot: Option<(char, u32)>,
    /// The value in brackets.
    pub offset: Option<ExprId>,
    /// The number of the space.
    pub space: Option<u32>,
}

/// `technique Name { pass ... }`
#[derive(Debug)]
pub struct Technique {
    /// The keyword.
    pub span: Span,
    /// 9, 10 or 11, for `technique`, `technique10` or `technique11`.
    pub version: u32,
    /// The name.
    pub name: Option<Name>,
    /// The annotations.
    pub annotations: Vec<Item>,
    /// The passes.
    pub passes: Vec<Pass>,
}

/// `pass Name { ... }`
#[derive(Debug)]
pub struct Pass {
    /// The keyword.
    pub span: Span,
    /// The name.
    pub name: Option<Name>,
    /// The annotations.
    pub annotations: Vec<Item>,
    /// The states that it sets.
    pub states: List<State>,
}

/// A directive that the preprocessor hands on.
#[derive(Debug)]
pub enum Directive {
    /// Any `#pragma` but `once`. Macros in it are not expanded.
    Pragma {
        /// Its first token.
        name: Name,
        /// The spelling of each later token: `(`, `row_major`, `)`.
        tokens: Vec<Name>,
    },
    /// `#extension name : behavior`
    Extension {
        /// The extension, or `all`.
        name: Name,
        /// What is asked of it.
        behavior: Behavior,
    },
}

/// What `#extension` asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behavior {
    /// `require`
    Require,
    /// `enable`
    Enable,
    /// `warn`
    Warn,
    /// `disable`
    Disable,
}
