//! Expressions.

use derive_more::Display;
use nanoshade_diagnostics::Span;

use super::{ExprId, List, Name, Path, TypeId};
use crate::Symbol;
use crate::symbol::sym;

/// An expression. Parentheses leave no node.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Its operator, the name that it calls or selects, or else its first token.
    pub span: Span,
}

/// The kinds of expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// An expression whose error is already reported.
    Error,
    /// A variable.
    Name(Path),
    /// `true` or `false`.
    Bool(bool),
    /// An integer literal, or an HLSL character literal.
    Int(IntLiteral),
    /// A floating-point literal.
    Float(FloatLiteral),
    /// The text between quotes, with escapes as written. Adjacent literals are joined.
    String(Symbol),
    /// `-a`, `a++` and so on.
    Unary(UnaryOp, ExprId),
    /// `a + b`. The left operand nests without limit: walk it with a loop.
    Binary(BinaryOp, ExprId, ExprId),
    /// `a = b`, or with an operator `a += b`.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `a ? b : c`.
    Ternary(ExprId, ExprId, ExprId),
    /// `a, b, c`: two or more.
    Sequence(List<ExprId>),
    /// `a.name`: a field or a swizzle.
    Member(ExprId, Symbol),
    /// `a[b]`.
    Index(ExprId, ExprId),
    /// `name(a, b)`, where the name is a function or a type. `f(void)` has no arguments.
    Call(Path, List<ExprId>),
    /// `a.length()`, `t.Sample(s, uv)`, `b.Load<float4>(0)`.
    Method {
        /// What stands before the dot.
        object: ExprId,
        /// The method.
        name: Symbol,
        /// Which of the unit's names that is.
        at: super::Occurrence,
        /// The arguments.
        arguments: List<ExprId>,
    },
    /// A constructor whose type is more than a name: `float[](a, b)`, `vector<int, 2>(a, b)`.
    /// A call through an array of GLSL subroutines has this shape too.
    Construct(TypeId, List<ExprId>),
    /// HLSL's `(type)a`.
    Cast(TypeId, ExprId),
    /// HLSL's `sizeof(type)`.
    SizeOfType(TypeId),
    /// HLSL's `sizeof(a)`.
    SizeOfValue(ExprId),
    /// `{a, b}`, only in an initialiser or as a state's value.
    List(List<ExprId>),
    /// HLSL's `sampler_state { ... }`, or the state block that follows a declarator.
    States(List<State>),
    /// HLSL's `compile ps_2_0 main()`: the profile and the call.
    Compile(Symbol, ExprId),
}

/// An integer literal, which is never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntLiteral {
    /// The value. Whether it fits its type is not checked.
    pub value: u64,
    /// Whether it is written in base 10.
    pub decimal: bool,
    /// Whether the suffix has a `u`.
    pub unsigned: bool,
    /// The rest of the suffix.
    pub size: IntSize,
}

/// The size in an integer's suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntSize {
    /// None.
    Plain,
    /// GLSL's `s`.
    Short,
    /// `l`.
    Long,
    /// HLSL's `ll`.
    LongLong,
}

/// A floating-point literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatLiteral {
    /// The nearest `f64`.
    pub value: f64,
    /// The nearest `f32`. Narrowing `value` would round twice.
    pub single: f32,
    /// The suffix.
    pub suffix: FloatSuffix,
}

/// The suffix of a floating-point literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    /// None.
    Plain,
    /// GLSL's `hf`, HLSL's `h`.
    Half,
    /// `f`.
    Float,
    /// GLSL's `lf`, HLSL's `l`.
    Double,
}

/// One entry of a state block or a pass: `Name[index] = value;`.
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// The state, or the function in an entry such as `SetPixelShader(s);`.
    pub name: Name,
    /// The index.
    pub index: Option<ExprId>,
    /// The value, without any `< >` around it, or the whole call.
    pub value: ExprId,
}

/// An operator with one operand. It displays as its spelling.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `+a`
    #[display("+")]
    Plus,
    /// `-a`
    #[display("-")]
    Negate,
    /// `!a`
    #[display("!")]
    Not,
    /// `~a`
    #[display("~")]
    BitNot,
    /// `++a`
    #[display("++")]
    PreIncrement,
    /// `--a`
    #[display("--")]
    PreDecrement,
    /// `a++`
    #[display("++")]
    PostIncrement,
    /// `a--`
    #[display("--")]
    PostDecrement,
}

macro_rules! binary_operators {
    ($($name:ident $text:literal $token:ident $precedence:literal $($assign:ident)?;)*) => {
        /// An operator with two operands. It displays as its spelling.
        #[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $(#[doc = concat!("`", $text, "`")] #[display($text)] $name,)*
        }

        impl BinaryOp {
            /// The operator that `token` spells, and how tightly it binds, from 1.
            pub(crate) fn infix(token: Symbol) -> Option<(Self, u8)> {
                match token {
                    $(sym::$token => Some((Self::$name, $precedence)),)*
                    _ => None,
                }
            }

            /// The operator in a compound assignment such as `+=`.
            pub(crate) fn compound(token: Symbol) -> Option<Self> {
                match token {
                    $($(sym::$assign => Some(Self::$name),)?)*
                    _ => None,
                }
            }
        }
    };
}

binary_operators! {
    LogicalOr "||" OR 1;
    LogicalXor "^^" XOR 2;
    LogicalAnd "&&" AND 3;
    BitOr "|" BAR 4 BAR_ASSIGN;
    BitXor "^" CARET 5 CARET_ASSIGN;
    BitAnd "&" AMPERSAND 6 AMPERSAND_ASSIGN;
    Equal "==" EQUAL 7;
    NotEqual "!=" NOT_EQUAL 7;
    Less "<" LESS 8;
    Greater ">" GREATER 8;
    LessEqual "<=" LESS_EQUAL 8;
    GreaterEqual ">=" GREATER_EQUAL 8;
    ShiftLeft "<<" SHIFT_LEFT 9 SHIFT_LEFT_ASSIGN;
    ShiftRight ">>" SHIFT_RIGHT 9 SHIFT_RIGHT_ASSIGN;
    Add "+" PLUS 10 PLUS_ASSIGN;
    Subtract "-" MINUS 10 MINUS_ASSIGN;
    Multiply "*" STAR 11 STAR_ASSIGN;
    Divide "/" SLASH 11 SLASH_ASSIGN;
    Remainder "%" PERCENT 11 PERCENT_ASSIGN;
}
