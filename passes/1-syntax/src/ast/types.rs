//! Types as they are written, and their qualifiers.

use derive_more::Display;
use nanoshade_diagnostics::Span;

use super::{ExprId, Item, Name, Path};
use crate::Language;

/// A type with the qualifiers before it.
#[derive(Debug)]
pub struct QualifiedType {
    /// In the order written. Repeats and conflicts are not checked.
    pub qualifiers: Vec<Qualifier>,
    /// The type.
    pub ty: Type,
}

impl QualifiedType {
    /// Whether one of its qualifiers is `word`.
    pub fn has(&self, word: Word) -> bool {
        word.is_among(&self.qualifiers)
    }
}

/// A type.
#[derive(Debug)]
pub struct Type {
    /// What it is, apart from array sizes.
    pub kind: TypeKind,
    /// Its first token.
    pub span: Span,
    /// The sizes in `float[2][3]`, outermost first. A declarator's sizes are outside these.
    pub arrays: Vec<ArraySize>,
}

/// The kinds of type.
#[derive(Debug)]
pub enum TypeKind {
    /// A name, with any arguments in angle brackets. `void` is a name, `unsigned int3` is
    /// given as `uint3`.
    Named(Path, Vec<TypeArgument>),
    /// HLSL's `struct S`, with no body.
    StructName(Name),
    /// A struct defined in place.
    Struct(Box<Struct>),
    /// HLSL's `enum`, defined in place.
    Enum(Box<Enum>),
    /// GLSL's `spirv_type(...)`.
    Spirv(Box<Spirv>),
}

/// One argument of `vector<float, 3>` or `Texture2D<unorm float4>`.
#[derive(Debug)]
pub enum TypeArgument {
    /// A type.
    Type(QualifiedType),
    /// A value.
    Value(ExprId),
}

/// `[size]` or `[]`.
#[derive(Clone, Copy, Debug)]
pub struct ArraySize {
    /// The size, if one is written.
    pub size: Option<ExprId>,
    /// The opening bracket.
    pub span: Span,
}

/// The definition of a struct, or of an HLSL class or interface.
#[derive(Debug)]
pub struct Struct {
    /// Whether the keyword is `interface`.
    pub interface: bool,
    /// Its name.
    pub name: Option<Name>,
    /// What it inherits from.
    pub bases: Vec<Type>,
    /// Fields, and in HLSL methods and types.
    pub members: Vec<Item>,
}

/// `enum class Name : type { a, b = 2 }`
#[derive(Debug)]
pub struct Enum {
    /// Whether it has `class` or `struct`, so that its enumerators need its name before them.
    pub is_scoped: bool,
    /// Its name.
    pub name: Option<Name>,
    /// The type of its values.
    pub base: Option<Type>,
    /// Each enumerator, and its value if that is written.
    pub enumerators: Vec<(Name, Option<ExprId>)>,
}

impl Word {
    /// Whether it is one of some qualifiers.
    pub fn is_among(self, qualifiers: &[Qualifier]) -> bool {
        qualifiers.iter().any(|one| matches!(one.kind, QualifierKind::Word(word) if word == self))
    }
}

/// One qualifier.
#[derive(Debug)]
pub struct Qualifier {
    /// Which.
    pub kind: QualifierKind,
    /// Its first token.
    pub span: Span,
}

/// The kinds of qualifier.
#[derive(Debug)]
pub enum QualifierKind {
    /// One word.
    Word(Word),
    /// GLSL's `layout(...)`.
    Layout(Vec<LayoutId>),
    /// GLSL's `subroutine` or `subroutine(A, B)`.
    Subroutine(Vec<Name>),
    /// GLSL's `spirv_instruction(...)` and its kin.
    Spirv(Box<Spirv>),
}

/// `spirv_decorate(extensions = ["SPV_X"], 11, 5)`: a part of SPIR-V that the source gives by number.
#[derive(Debug)]
pub struct Spirv {
    /// The word before the parentheses.
    pub keyword: Name,
    /// Each `name = value` or `name = [values]`.
    pub named: Vec<(Name, Vec<ExprId>)>,
    /// The other arguments, each after whether `spirv_id` stands before it.
    pub operands: Vec<(bool, TypeArgument)>,
}

/// `name` or `name = value` in a `layout`.
#[derive(Clone, Copy, Debug)]
pub struct LayoutId {
    /// The name, in the case written.
    pub name: Name,
    /// The value.
    pub value: Option<ExprId>,
}

macro_rules! words {
    ($($languages:pat => { $($name:ident $text:literal $(| $other:literal)*)* })*) => {
        /// A qualifier of one word, from either language. It displays as its spelling.
        /// Whether the version of GLSL has it is not checked.
        #[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Word {
            $($(
                #[doc = concat!("`", $text, "`" $(, ", `", $other, "`")*)]
                #[display($text)]
                $name,
            )*)*
        }

        impl Word {
            pub(crate) fn spelled(text: &str, language: Language) -> Option<Self> {
                match (text, language) {
                    $($(($text $(| $other)*, $languages) => Some(Self::$name),)*)*
                    _ => None,
                }
            }
        }
    };
}

words! {
    _ => {
        Const "const" In "in" Out "out" InOut "inout" Uniform "uniform" Shared "shared"
        Volatile "volatile" Precise "precise" Centroid "centroid" Sample "sample"
        NoPerspective "noperspective"
    }
    Language::Glsl => {
        Attribute "attribute" Varying "varying" Buffer "buffer" Patch "patch" Flat "flat"
        Smooth "smooth" Invariant "invariant" Coherent "coherent" Restrict "restrict"
        ReadOnly "readonly" WriteOnly "writeonly" HighP "highp" MediumP "mediump" LowP "lowp"

        // Extensions.
        NonUniform "nonuniformEXT" PerVertex "pervertexEXT" | "pervertexNV"
        PerPrimitive "perprimitiveEXT" | "perprimitiveNV" TaskPayloadShared "taskPayloadSharedEXT"
        RayPayload "rayPayloadEXT" | "rayPayloadNV" RayPayloadIn "rayPayloadInEXT" | "rayPayloadInNV"
        HitAttribute "hitAttributeEXT" | "hitAttributeNV"
        CallableData "callableDataEXT" | "callableDataNV"
        CallableDataIn "callableDataInEXT" | "callableDataInNV" DeviceCoherent "devicecoherent"
        QueueFamilyCoherent "queuefamilycoherent" WorkgroupCoherent "workgroupcoherent"
        SubgroupCoherent "subgroupcoherent" ShaderCallCoherent "shadercallcoherent" NonPrivate "nonprivate"
        SpirvByReference "spirv_by_reference" SpirvLiteral "spirv_literal"
    }
    Language::Hlsl => {
        Static "static" Extern "extern" Inline "inline" Export "export" GroupShared "groupshared"
        GloballyCoherent "globallycoherent" RowMajor "row_major" ColumnMajor "column_major"
        SNorm "snorm" UNorm "unorm" Linear "linear" NoInterpolation "nointerpolation" Point "point"
        Line "line" Triangle "triangle" LineAdj "lineadj" TriangleAdj "triangleadj"
        Vertices "vertices" Indices "indices" Primitives "primitives" Payload "payload"
    }
}
